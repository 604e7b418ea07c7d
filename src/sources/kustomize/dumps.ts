// Some of kustomize's errors print whole objects, as patches and generators have left them. Any value there may be secret.
import { HIDDEN } from '../../secrets/hidden.ts';

/** What each such error says before the objects, which take up the rest of it. */
const BEFORE_DUMP = new RegExp(
  [
    'node contents:',
    'produces ID conflict:',
    'found multiple objects',
    'Too many possible referral targets to referrer:',
    '(?:roleRef|apiGroup|kind) cannot be found in(?: roleRef)?',
    'no implemented strategic merge patch strategy for',
    'must specify one of patch and path in',
    "patch and path can't be set at the same time",
    'is not a string:',
    'content summary:',
    String.raw`empty item at \S+ in object`,
    String.raw`(?=map\[string\]interface \{\}\{)`,
  ].join('|'),
);
const KIND_AND_NAME = /"kind":"(\w+)","metadata":\{(?:.{1,8192}?\},)??"name":"([^"]{1,253})"/;
const FIRST_KEY = /^\s*(?:- )?\{?([\w./-]{1,80}):\s/;
/** A value that cannot be printed as JSON is said after the dump. */
const CAUSE = /: json: unsupported [^\n]*$/;

/** The error with no more of its dump than tells where to look: the first object's name, or the first key. */
export function withoutDump(error: string): string {
  const match = BEFORE_DUMP.exec(error);
  if (!match) return error;
  const end = match.index + match[0].length;
  const dump = error.slice(end);
  const [, kind, name] = KIND_AND_NAME.exec(dump) ?? [];
  const [, key] = FIRST_KEY.exec(dump) ?? [];
  const shown = kind ? `${kind} ${name}` : key ? `${key}: ${HIDDEN}` : HIDDEN;
  return `${error.slice(0, end)} ${shown}${CAUSE.exec(dump.trimEnd())?.[0] ?? ''}`;
}
