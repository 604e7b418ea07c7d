import { describeType, isObject, own, type Json } from '../util/json.ts';
import { entriesOf, sourced, writtenText, type Entry, type Sourced, type Span } from '../yaml/sourced.ts';
import type { TemplateValue } from './ast.ts';
import { errorIn } from './error.ts';

/** False for unset, null, `false`, `""`, `[]` and `{}`. Zero is true. */
export function isTruthy(node: TemplateValue): node is Sourced {
  if (!isSet(node)) return false;
  const { value } = node;
  if (Array.isArray(value)) return value.length > 0;
  if (isObject(value)) return (node.entries?.size ?? Object.keys(value).length) > 0;
  return value !== false && value !== '';
}

export function isSet(node: TemplateValue): node is Sourced {
  return node !== undefined && node.value !== null;
}

export function isNumber(value: Json | undefined): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** A map's entry or a list's item, in constant time. Nothing else has fields: no `length`, no `constructor`. */
export function childOf(node: TemplateValue, step: string): TemplateValue {
  if (node === undefined) return undefined;
  if (node.entries) return node.entries.get(step)?.node;
  const { value } = node;
  let child: Json | undefined;
  if (Array.isArray(value) && /^\d+$/.test(step)) {
    if (node.items) return node.items[Number(step)];
    child = value[Number(step)];
  } else if (isObject(value)) child = own(value, step);
  return child === undefined ? undefined : sourced(child, node);
}

export function sortedEntries(node: TemplateValue): [string, Entry][] {
  return [...entriesOf(node)].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A value as it reads beside other text. `at` is the expression that gave it. */
export function textOf(node: TemplateValue, at: Span): string {
  const value = node?.value;
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  if (node && isNumber(value)) return numberText(node, String(value), at);
  const hint = isSet(node)
    ? 'let it stand alone, or make text of it with join, toJson or toYaml'
    : 'give it a default, require it in the schema, or put this inside #if';
  throw errorIn(at, 'not-text', `${describe(at)} is ${describeType(value)}, so it cannot be used as text`, hint);
}

function numberText(node: Sourced, text: string, at: Span): string {
  const written = writtenText(node);
  // A computed number's span is the expression that made it, which does not look like a number.
  if (written === text || !/^[-+]?\.?\d[\w.+-]*$/.test(written)) return text;
  const message = `${describe(at)} is used as text, and this number would not print as it is written`;
  throw errorIn(node, 'number-as-text', message, 'put it in quotes');
}

/** An expression as messages name it: as the template has it, on one line. */
export function describe(at: Span): string {
  const text = writtenText(at).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}
