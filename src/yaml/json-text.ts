import { isObject, put, type Json, type JsonObject } from '../util/json.ts';
import { parseJsonStream } from './json.ts';
import { canonicalKeys } from './write.ts';
import { escapeForYaml, quote } from './quote.ts';
import { resolveScalar } from './scalars.ts';
import type { YamlNode, YamlScalar } from './syntax.ts';

/** JSON with keys in canonical order, so that equal values give equal bytes. There is no final newline. */
export function writeJson(value: Json, indent = 0): string {
  return serialize(value, canonicalKeys, indent);
}

/** `JSON.stringify` for plain data that may hold a `bigint`. */
export function stringifyJson(value: unknown, indent = 0): string {
  try {
    return escapeForYaml(JSON.stringify(value ?? null, undefined, indent));
  } catch (error) {
    if (error instanceof TypeError) return serialize(value, Object.keys, indent);
    throw error;
  }
}

function serialize(root: unknown, keysOf: (object: JsonObject) => string[], indent: number): string {
  const step = ' '.repeat(indent);
  const colon = indent > 0 ? ': ' : ':';

  function write(value: unknown, margin: string): string {
    if (typeof value === 'string') return quote(value);
    if (typeof value === 'bigint') return String(value);
    const inner = margin + step;
    const enclose = (open: string, parts: string[], close: string): string =>
      parts.length === 0 ? open + close : open + inner + parts.join(`,${inner}`) + margin + close;
    if (Array.isArray(value))
      return enclose(
        '[',
        value.map((item) => write(item, inner)),
        ']',
      );
    if (!isObject(value)) return JSON.stringify(value ?? null);
    const keys = keysOf(value).filter((key) => value[key] !== undefined);
    return enclose(
      '{',
      keys.map((key) => quote(key) + colon + write(value[key], inner)),
      '}',
    );
  }

  return write(root, indent > 0 ? '\n' : '');
}

// 2^53 has sixteen digits. A match inside a string only costs time.
const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;

/** `JSON.parse`, except that a 64-bit integer keeps every digit. Throws a `SyntaxError`. */
export function parseJson(text: string): Json {
  const rounded = JSON.parse(text) as Json;
  if (!LONG_INTEGER.test(text)) return rounded;
  const { documents, problems } = parseJsonStream(text);
  if (problems[0]) throw new SyntaxError(problems[0].message);
  return exactValue(documents[0]!);
}

/** Undefined if the text is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function exactValue(node: YamlNode): Json {
  if (node.kind === 'scalar') return resolveScalar(node);
  if (node.kind === 'list') return node.items.map(exactValue);
  const object: JsonObject = {};
  for (const { key, value } of node.pairs) put(object, (key as YamlScalar).text, exactValue(value));
  return object;
}
