import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import { tryParseJson } from '../yaml/json-text.ts';

/** Finds the fields of a value that an expression names. */
export type Selector = (root: Json) => FieldPath[];

type Step = (root: Json, path: FieldPath) => FieldPath[];

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const KEY = new RegExp(String.raw`^(?:\.([A-Za-z_]\w*)|\.(${STRING})|\.?\[(${STRING}|\d+)\])\??`);
const EACH = /^\.?\[\]\??/;
const SELECT = new RegExp(String.raw`^select\(\s*(\.[^\s=!]*)\s*(==|!=)\s*(${STRING}|[\w.-]+)\s*\)`);

/**
 * The part of jq that `jqPathExpressions` are written in: keys, positions, `[]`, pipes and `select(.a == "b")`.
 * Undefined for anything more.
 */
export function parseJqPath(expression: string): Selector | undefined {
  const steps: Step[] = [];
  for (let rest = expression.trim(); rest !== '';) {
    const [text, step] = readStep(rest) ?? [];
    if (!text || !step) return undefined;
    steps.push(step);
    rest = rest.slice(text.length).replace(/^\s*\|?\s*/, '');
  }
  return (root) => steps.reduce<FieldPath[]>((paths, step) => paths.flatMap((path) => step(root, path)), [[]]);
}

function readStep(text: string): [string, Step] | undefined {
  const key = KEY.exec(text);
  if (key) {
    const name = key[1] ?? tryParseJson(key[2] ?? key[3]!);
    if (typeof name !== 'string' && typeof name !== 'number') return undefined;
    return [key[0], (_, path) => [[...path, name]]];
  }
  const each = EACH.exec(text);
  if (each) return [each[0], (root, path) => stepsInto(valueAt(root, path)).map((step) => [...path, step])];

  const [whole, subject = '', operator, literal = ''] = SELECT.exec(text) ?? [];
  const [field, wanted] = [subject === '.' ? (): FieldPath[] => [[]] : parseJqPath(subject), tryParseJson(literal)];
  if (!whole || !field || wanted === undefined) return undefined;
  const matches = (item: Json): boolean =>
    field(item).some((path) => isEqual(valueAt(item, path) ?? null, wanted) === (operator === '=='));
  return [whole, (root, path) => (matches(valueAt(root, path) ?? null) ? [path] : [])];
}

function stepsInto(value: Json | undefined): (string | number)[] {
  if (Array.isArray(value)) return [...value.keys()];
  return isObject(value) ? Object.keys(value) : [];
}
