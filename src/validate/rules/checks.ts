// The checks that rules are made of. Each passes over a field that is unset, unless being unset is its subject.
import { alternatives, didYouMean } from '../../util/suggest.ts';
import type { Field } from './field.ts';
import { named, portName } from './names.ts';
import type { Check, Violations } from './rule.ts';

export function all(...checks: Check[]): Check {
  return (field) => {
    let outcomes: Violations[] | undefined;
    for (let index = 0; index < checks.length; index++) {
      const outcome = checks[index]!(field);
      if (outcome) (outcomes ??= []).push(outcome);
    }
    return outcomes;
  };
}

/** For a rule that the server gained in Kubernetes 1.`minor`. */
export function since(minor: number, check: Check): Check {
  return (field) => field.subject.minor >= minor && check(field);
}

/** For a rule that the server dropped in Kubernetes 1.`minor`. */
export function before(minor: number, check: Check): Check {
  return (field) => field.subject.minor < minor && check(field);
}

/** For where the server may well accept what a check finds. */
export function doubted(check: Check): Check {
  return (field) => asWarnings(check(field));
}

export function asWarnings(outcome: Violations): Violations {
  return outcome && ('path' in outcome ? { ...outcome, severity: 'warning' } : outcome.map(asWarnings));
}

/** The server drops a field whose feature gate is off before it looks, so with one of these set it may not object. */
export function unlessGated(keys: readonly string[], check: Check): Check {
  return (field) => (keys.some((key) => field.at(key).isSet) ? doubted(check) : check)(field);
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
    : between(1, 65_535)(port) || named(portName)(port);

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
    return set.length > 1 && besideTheFirst(field, set);
  };
}

export function exactlyOne(...keys: string[]): Check {
  return (field) => {
    const set = keysSetIn(field, keys);
    if (set.length === 0) return field.problem(`${field.name} needs one of ${alternatives(keys)}`);
    return set.length > 1 && besideTheFirst(field, set);
  };
}

function keysSetIn(field: Field, keys: readonly string[]): string[] {
  return keys.filter((key) => field.has(key) && !isEmpty(field.at(key)));
}

function besideTheFirst(field: Field, [first, ...others]: readonly string[]): Violations {
  return others.map((key) => field.at(key).keyProblem(`${key} cannot be set beside ${first}`, 'keep one of them'));
}

/** For a list: no two items have the same `key`, or without one, are the same. */
export function unique(key?: string): Check {
  return (list) => repeats(list.items.map((item) => (key === undefined ? item : item.at(key))));
}

/** Complains of each field that has the text of an earlier one. */
export function repeats(fields: readonly Field[]): Violations {
  if (fields.length < 2) return false;
  const seen = new Set<string>();
  return fields.map((field) => {
    const isRepeat = field.text !== '' && seen.has(field.text);
    seen.add(field.text);
    return isRepeat && field.problem(`${field.name} ${field.text} appears more than once`);
  });
}

/** For a list: `*` means everything, so it has no company. */
export function wildcardAlone(list: Field): Violations {
  const wildcard = list.items.find(({ text }) => text === '*');
  return (
    list.items.length > 1 && wildcard?.problem(`"*" must be the only item of ${list.name}`, 'remove it or the others')
  );
}

export function isEmpty({ value }: Field): boolean {
  return value === undefined || value === '' || (Array.isArray(value) && value.length === 0);
}
