// The checks that rules are made of. All but those for required fields accept a field that is unset.
import { alternatives, didYouMean } from '../../util/suggest.ts';
import type { Field } from './field.ts';
import { validName, portName } from './names.ts';
import type { Check, Violations } from './rule.ts';

export function all(...checks: Check[]): Check {
  return (field) => {
    let found: Violations[] | undefined;
    for (let index = 0; index < checks.length; index++) {
      const violations = checks[index]!(field);
      if (violations) (found ??= []).push(violations);
    }
    return found;
  };
}

/** For a rule that the server gained in Kubernetes 1.`minor`. */
export function since(minor: number, check: Check): Check {
  return (field) => field.context.minor >= minor && check(field);
}

/** For a rule that the server dropped in Kubernetes 1.`minor`. */
export function before(minor: number, check: Check): Check {
  return (field) => field.context.minor < minor && check(field);
}

/** Turns a check's errors into warnings, for what some servers accept. */
export function warnOnly(check: Check): Check {
  return (field) => asWarnings(check(field));
}

export function asWarnings(violations: Violations): Violations {
  return violations && ('path' in violations ? { ...violations, severity: 'warning' } : violations.map(asWarnings));
}

/** Only warns if one of these fields is set: the server drops it before validation while its feature gate is off. */
export function unlessGated(keys: readonly string[], check: Check): Check {
  return (field) => (keys.some((key) => field.at(key).isSet) ? warnOnly(check) : check)(field);
}

export function between(least: number, most: number): Check {
  return (field) =>
    field.number !== undefined &&
    (field.number < least || field.number > most) &&
    field.problem(`${field.name} must be between ${least} and ${most}, not ${field.number}`);
}

export function atLeast(least: number): Check {
  return (field) =>
    field.number !== undefined &&
    field.number < least &&
    field.problem(`${field.name} must be at least ${least}, not ${field.number}`);
}

export function atMost(most: number): Check {
  return (field) => field.number! > most && field.problem(`${field.name} must be at most ${most}, not ${field.number}`);
}

export function maxItems(most: number): Check {
  return (list) =>
    list.items.length > most && list.problem(`${list.name} has ${list.items.length} items, and the limit is ${most}`);
}

export const portNumberOrName: Check = (port) =>
  /^\d+$/.test(port.text)
    ? port.problem(`${port.name} "${port.text}" is read as a port's name`, `write ${port.text} without quotes`)
    : between(1, 65_535)(port) || validName(portName)(port);

export function oneOf(...allowed: string[]): Check {
  return (field) =>
    typeof field.value === 'string' &&
    !allowed.includes(field.value) &&
    field.problem(
      `${field.name} cannot be ${JSON.stringify(field.value)}`,
      didYouMean(field.value, allowed) ?? `use ${alternatives(allowed)}`,
    );
}

/** An empty string or list counts as missing, as it does to the server. */
export function required(...keys: string[]): Check {
  return (field) => keys.map((key) => isEmpty(field.at(key)) && field.at(key).problem(`${key} is required`));
}

export function forbidden(why: string, hint = 'remove it'): Check {
  return (field) => !isEmpty(field) && field.keyProblem(`${field.name} cannot be set ${why}`, hint);
}

export function atMostOne(...keys: string[]): Check {
  return (field) => {
    const set = keysSetIn(field, keys);
    return set.length > 1 && conflictsWithFirst(field, set);
  };
}

export function exactlyOne(...keys: string[]): Check {
  return (field) => {
    const set = keysSetIn(field, keys);
    if (set.length === 0) return field.problem(`${field.name} needs one of ${alternatives(keys)}`);
    return set.length > 1 && conflictsWithFirst(field, set);
  };
}

/** A union: the value of `key` says which of the other fields is set. */
export function union(key: string, members: Readonly<Record<string, string | undefined>>): Check {
  return (field) => {
    const chosen = field.at(key);
    if (!Object.hasOwn(members, chosen.text)) return [required(key)(field), oneOf(...Object.keys(members))(chosen)];
    const member = members[chosen.text];
    const others = Object.values(members).filter((it) => it !== undefined && it !== member);
    return [
      member !== undefined && required(member)(field),
      others.map((it) => forbidden(`when ${key} is ${chosen.text}`)(field.at(it!))),
    ];
  };
}

function keysSetIn(field: Field, keys: readonly string[]): string[] {
  return keys.filter((key) => field.has(key) && !isEmpty(field.at(key)));
}

function conflictsWithFirst(field: Field, [first, ...others]: readonly string[]): Violations {
  return others.map((key) => field.at(key).keyProblem(`${key} cannot be set beside ${first}`, 'keep one of them'));
}

/** For a list: no two items have the same `key`, or without one, are the same. */
export function unique(key?: string): Check {
  return (list) => noDuplicates(list.items.map((item) => (key === undefined ? item : item.at(key))));
}

/** Reports each field that has the text of an earlier one. */
export function noDuplicates(fields: readonly Field[]): Violations {
  return duplicatesBy(fields, ({ text }) => text).map((it) =>
    it.problem(`${it.name} ${it.text} appears more than once`),
  );
}

/** The fields that have the key of an earlier one. An empty key is never a duplicate. */
export function duplicatesBy(fields: readonly Field[], keyOf: (field: Field) => string): Field[] {
  if (fields.length < 2) return [];
  const seen = new Set<string>();
  return fields.filter((field) => {
    const key = keyOf(field);
    const isDuplicate = key !== '' && seen.has(key);
    seen.add(key);
    return isDuplicate;
  });
}

/** For a list: `*` must be its only item. */
export function wildcardAlone(list: Field): Violations {
  const wildcard = list.items.find(({ text }) => text === '*');
  return (
    list.items.length > 1 && wildcard?.problem(`"*" must be the only item of ${list.name}`, 'remove it or the others')
  );
}

export function isEmpty({ value }: Field): boolean {
  return value === undefined || value === '' || (Array.isArray(value) && value.length === 0);
}
