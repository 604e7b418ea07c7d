// The forms of name that Kubernetes knows.
import { memoised } from '../../util/memoised.ts';
import type { Check } from './rule.ts';

/** What is wrong with a text, as the rest of a sentence about it; undefined if nothing is. */
export type NameForm = (text: string) => string | undefined;

function form(maxLength: number, pattern: RegExp, requirement: string): NameForm {
  return upTo(maxLength, (text) => (pattern.test(text) ? undefined : `must ${requirement}`));
}

const ENDS = 'and start and end with a letter or digit';

export const dnsLabel = form(
  63,
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  `have only lower-case letters, digits and "-", ${ENDS}`,
);

export const dnsSubdomain = form(
  253,
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  `have only lower-case letters, digits, "-" and ".", ${ENDS}`,
);

/** A DNS label as RFC 1035 has it. */
export const letterFirstLabel: NameForm = (text) =>
  dnsLabel(text) ?? (/^\d/.test(text) ? 'must start with a letter' : undefined);

const labelPart = form(
  63,
  /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/,
  `have only letters, digits, "-", "_" and ".", ${ENDS}`,
);

export const labelValue: NameForm = (text) => (text === '' ? undefined : labelPart(text));

/** A label's key: a name, after an optional `example.com/`. */
export const qualifiedName: NameForm = memoised((text: string) => {
  const parts = text.split('/');
  if (parts.length > 2) return 'must have at most one "/"';
  const prefixFault = parts.length === 2 ? dnsSubdomain(parts[0]!) : undefined;
  return prefixFault ? `has a prefix that ${prefixFault}` : labelPart(parts.at(-1)!);
});

export const portName = form(
  15,
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  'have only lower-case letters, digits and single "-" between them, and at least one letter',
);

/** A key of a ConfigMap or Secret, which becomes a file's name. */
export const dataKey = form(
  253,
  /^(?!\.$|\.\.)[-\w.]+$/,
  'have only letters, digits, "-", "_" and ".", and not be "." or start with ".."',
);

export const pathSegment = form(Infinity, /^(?!\.\.?$)[^/%]*$/, 'not be "." or "..", nor hold "/" or "%"');

/** Such as `example.com/controller`. */
export const domainPrefixedPath: NameForm = (text) => {
  const [, domain] = /^([^/]+)\/[-\w/.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  if (domain === undefined) return 'must be a path below a domain, such as example.com/controller';
  const fault = dnsSubdomain(domain);
  return fault && `has a domain that ${fault}`;
};

/** A form, with a limit on its length. */
export function upTo(maxLength: number, nameForm: NameForm): NameForm {
  return (text) =>
    text.length > maxLength ? `is ${text.length} characters long, and the limit is ${maxLength}` : nameForm(text);
}

/** The start of a name, which may end in "-". */
export function prefixOf(nameForm: NameForm): NameForm {
  return (text) => nameForm(text.endsWith('-') ? text.replace(/.-$/, 'a') : text);
}

export function named(nameForm: NameForm): Check {
  return (field) => {
    const fault = typeof field.value === 'string' ? nameForm(field.value) : undefined;
    return (
      fault !== undefined && field.problem(`${field.name} ${quoted(field.text)} ${fault}`, repair(field.text, nameForm))
    );
  };
}

/** For a map's entry: its key has this form. */
export function keyNamed(nameForm: NameForm): Check {
  return (entry) => {
    const fault = nameForm(entry.name);
    return (
      fault !== undefined && entry.keyProblem(`the key ${quoted(entry.name)} ${fault}`, repair(entry.name, nameForm))
    );
  };
}

export function keysNamed(nameForm: NameForm): Check {
  const check = keyNamed(nameForm);
  return (map) => map.entries.map(check);
}

function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}…` : text);
}

/** The least change that makes a name valid, if it is only its case or punctuation that is wrong. */
function repair(text: string, nameForm: NameForm): string | undefined {
  if (text.length > 253) return undefined;
  const dashed = (from: string, foreign: RegExp): string => from.replace(foreign, '-').replace(/^\W+|\W+$/g, '');
  const lower = text.toLowerCase();
  const candidates = [dashed(text, /[^\w.-]+/g), dashed(lower, /[^a-z0-9.]+/g), dashed(lower, /[^a-z0-9]+/g)];
  const repaired = candidates.find((candidate) => candidate !== '' && nameForm(candidate) === undefined);
  return repaired && `did you mean ${repaired}?`;
}
