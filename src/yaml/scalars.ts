import { isBase64 } from '../util/base64.ts';
import type { Scalar } from '../util/json.ts';
import type { YamlNode, YamlScalar } from './syntax.ts';

const STANDARD_TAG = 'tag:yaml.org,2002:';
const INT64_LIMIT = 2n ** 63n;
const LAST_DIGIT = '9'.charCodeAt(0);
const LONGEST_WORD = 'false'.length;

const KEYWORDS = new Map<string, Scalar>([
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(null, '~ null Null NULL'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ['', null],
]);

function spellings(value: Scalar, words: string): [string, Scalar][] {
  return words.split(' ').map((word) => [word, value]);
}

/**
 * A scalar's value to kubectl, which follows neither YAML 1.1 nor 1.2: `on` is true and `0644` is 420,
 * but `1:30` and dates are strings. See `resolve` in go-yaml v2.
 * The value is meaningless if `scalarProblem` returns a problem.
 */
export function resolveScalar(node: YamlScalar): Scalar {
  if (node.tag === undefined && (!node.plain || isSurelyText(node.text))) return node.text;
  if (node.tag === undefined && SMALL_INTEGER.test(node.text)) return Number(node.text);
  const value = decode(node);
  return typeof value === 'number' || typeof value === 'bigint' ? throughJson(value) : value;
}

/** The string that kubectl makes of a key: `true` of `on`, `1.1` of `1.10` (sigs.k8s.io/yaml's `convertToJSONableObject`). Undefined if it refuses the key. */
export function resolveKey(node: YamlScalar): string | undefined {
  if (node.tag === undefined && isSurelyText(node.text)) return node.text;
  const value = decode(node);
  if (value === null || (typeof value === 'bigint' && value >= INT64_LIMIT)) return undefined;
  return typeof value === 'number' ? formatFloat32(value) : String(value);
}

// These two tests decide nearly every scalar without `decode`.
const SMALL_INTEGER = /^[1-9]\d{0,14}$/;

/** It starts with a letter, or the like, and is no keyword. */
function isSurelyText(text: string): boolean {
  return text.charCodeAt(0) > LAST_DIGIT && (text.length > LONGEST_WORD || !KEYWORDS.has(text));
}

export function isMergeKey(node: YamlNode): boolean {
  if (node.kind !== 'scalar' || node.text !== '<<') return false;
  return node.tag === undefined ? node.plain : node.tag === '!' || node.tag === `${STANDARD_TAG}merge`;
}

/** Why kubectl refuses a scalar as a value, if it does. */
export function scalarProblem(node: YamlScalar): { message: string; hint: string } | undefined {
  if (node.tag === undefined && !KEYWORDS.has(node.text)) return undefined;
  const value = decode(node);
  if (typeof value === 'number' && !Number.isFinite(value)) {
    return {
      message: 'Kubernetes has no infinite or undefined numbers',
      hint: 'put the value in quotes if it is text',
    };
  }
  const type = typeOf(node);
  if (type === undefined || fitsType(value, type, node.text)) return undefined;
  return { message: `the value does not fit its tag !!${type}`, hint: 'correct the value, or remove the tag' };
}

function typeOf({ tag }: YamlScalar): string | undefined {
  return tag?.startsWith(STANDARD_TAG) ? tag.slice(STANDARD_TAG.length) : undefined;
}

const TIMESTAMP =
  /^\d{4}-\d\d?-\d\d?(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?$/;

function fitsType(value: Decoded, type: string, text: string): boolean {
  switch (type) {
    case 'null':
      return value === null;
    case 'bool':
      return typeof value === 'boolean';
    case 'int':
      return typeof value === 'bigint';
    case 'float':
      return typeof value === 'number';
    case 'timestamp':
      return TIMESTAMP.test(text);
    case 'binary':
      return isBase64(text);
    default:
      return true;
  }
}

/** A scalar before kubectl turns it into JSON: every integer is a `bigint`, and every float a `number`. */
type Decoded = Scalar;

function decode(node: YamlScalar): Decoded {
  const { text } = node;
  if (node.tag === undefined) return node.plain ? decodePlain(text) : text;
  switch (typeOf(node)) {
    case 'null':
    case 'bool':
    case 'int':
      return decodePlain(text);
    case 'float': {
      const value = decodePlain(text);
      return typeof value === 'bigint' && value < INT64_LIMIT ? Number(value) : value;
    }
    case 'binary':
      return Buffer.from(text, 'base64').toString();
    default:
      return text;
  }
}

const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

function decodePlain(text: string): Decoded {
  const keyword = KEYWORDS.get(text);
  if (keyword !== undefined) return keyword;
  if (!/^[-+.\d]/.test(text)) return text;
  // Underscores may stand anywhere in a number, except that after a leading point they must lie between digits.
  const bare = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  return decodeInteger(bare) ?? (FLOAT.test(bare) && Number.isFinite(Number(bare)) ? Number(bare) : text);
}

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;

function decodeInteger(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text.replace(/^0b([-+])(?=[01]+$)/, '$10b')) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  if (sign === '-') return size <= INT64_LIMIT ? -size : undefined;
  return size < (sign === '+' ? INT64_LIMIT : 2n * INT64_LIMIT) ? size : undefined;
}

/** kubectl prints a number as JSON, then reads that as a 64-bit integer if it can, and else as a float. */
function throughJson(value: number | bigint): number | bigint {
  const rounded = Number(value);
  if (rounded === 0) return 0;
  if (Number.isSafeInteger(rounded) || !Number.isInteger(rounded) || Math.abs(rounded) > 2 ** 63) return rounded;
  const exact = BigInt(String(value));
  return exact >= -INT64_LIMIT && exact < INT64_LIMIT ? exact : rounded;
}

/** Go's shortest `%g` of a 32-bit float. */
function formatFloat32(value: number): string {
  const single = Math.fround(value);
  if (Number.isNaN(single)) return '.nan';
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  if (Object.is(single, -0)) return '-0';
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const shortest = Number(single.toPrecision(digits));
  const isModerate = shortest === 0 || (Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6);
  return isModerate ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}
