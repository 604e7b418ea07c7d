// Name formats. Upstream: IsDNS1123Label, IsDNS1123Subdomain and the others in apimachinery's util/validation.
import { memoised } from '../../util/memoised.ts';
import type { Check } from './rule.ts';

/** What is wrong with a text, as the rest of a sentence about it; undefined if nothing is. */
export type NameValidator = (text: string) => string | undefined;

function matching(maxLength: number, pattern: RegExp, requirement: string): NameValidator {
  return withMaxLength(maxLength, (text) => (pattern.test(text) ? undefined : `must ${requirement}`));
}

const ENDS = 'and start and end with a letter or digit';

export const dnsLabel = matching(
  63,
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  `have only lower-case letters, digits and "-", ${ENDS}`,
);

export const dnsSubdomain = matching(
  253,
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  `have only lower-case letters, digits, "-" and ".", ${ENDS}`,
);

export const dns1035Label: NameValidator = (text) =>
  dnsLabel(text) ?? (/^\d/.test(text) ? 'must start with a letter' : undefined);

const labelPart = matching(
  63,
  /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/,
  `have only letters, digits, "-", "_" and ".", ${ENDS}`,
);

export const labelValue: NameValidator = (text) => (text === '' ? undefined : labelPart(text));

/** A label's key: a name, after an optional `example.com/`. */
export const qualifiedName: NameValidator = memoised((text: string) => {
  const parts = text.split('/');
  if (parts.length > 2) return 'must have at most one "/"';
  const prefixError = parts.length === 2 ? dnsSubdomain(parts[0]!) : undefined;
  return prefixError ? `has a prefix that ${prefixError}` : labelPart(parts.at(-1)!);
});

export const portName = matching(
  15,
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  'have only lower-case letters, digits and single "-" between them, and at least one letter',
);

/** A key of a ConfigMap or Secret, which becomes a file's name. */
export const dataKey = matching(
  253,
  /^(?!\.$|\.\.)[-\w.]+$/,
  'have only letters, digits, "-", "_" and ".", and not be "." or start with ".."',
);

export const pathSegment = matching(Infinity, /^(?!\.\.?$)[^/%]*$/, 'not be "." or "..", nor hold "/" or "%"');

/** Such as `example.com/controller`. */
export const domainPrefixedPath: NameValidator = (text) => {
  const [, domain] = /^([^/]+)\/[-\w/.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  if (domain === undefined) return 'must be a path below a domain, such as example.com/controller';
  const error = dnsSubdomain(domain);
  return error && `has a domain that ${error}`;
};

export function withMaxLength(maxLength: number, validator: NameValidator): NameValidator {
  return (text) =>
    text.length > maxLength ? `is ${text.length} characters long, and the limit is ${maxLength}` : validator(text);
}

/** The start of a name, which may end in "-". Upstream: maskTrailingDash. */
export function asPrefix(validator: NameValidator): NameValidator {
  return (text) => validator(text.endsWith('-') ? text.replace(/.-$/, 'a') : text);
}

export function validName(validator: NameValidator): Check {
  return (field) => {
    const error = typeof field.value === 'string' ? validator(field.value) : undefined;
    return (
      error !== undefined &&
      field.problem(`${field.name} ${quoted(field.text)} ${error}`, suggestName(field.text, validator))
    );
  };
}

/** For a map's entry: its key is valid. */
export function validKey(validator: NameValidator): Check {
  return (entry) => {
    const error = validator(entry.name);
    return (
      error !== undefined &&
      entry.keyProblem(`the key ${quoted(entry.name)} ${error}`, suggestName(entry.name, validator))
    );
  };
}

export function validKeys(validator: NameValidator): Check {
  const check = validKey(validator);
  return (map) => map.entries.map(check);
}

function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}…` : text);
}

/** The least change that makes a name valid, if it is only its case or punctuation that is wrong. */
function suggestName(text: string, validator: NameValidator): string | undefined {
  if (text.length > 253) return undefined;
  const dashed = (from: string, invalid: RegExp): string => from.replace(invalid, '-').replace(/^\W+|\W+$/g, '');
  const lower = text.toLowerCase();
  const candidates = [dashed(text, /[^\w.-]+/g), dashed(lower, /[^a-z0-9.]+/g), dashed(lower, /[^a-z0-9]+/g)];
  const repaired = candidates.find((candidate) => candidate !== '' && validator(candidate) === undefined);
  return repaired && `did you mean ${repaired}?`;
}
