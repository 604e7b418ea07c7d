import { celList, celMethod, CelScalar, isCelError, isCelList, isCelMap, listType } from '@bufbuild/cel';
import type { CelFunc, CelValue } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { chargeForText } from './cost.ts';

const { DYN, INT, STRING } = CelScalar;

/** As Go's `strings.Replace`. It is charged before it runs, since one call could fill the memory. */
function replace(this: string, old: string, replacement: string, most = -1n): string {
  chargeForText(this.length);
  const parts = old === '' ? ['', ...Array.from(this), ''] : this.split(old);
  const kept = most < 0n ? [] : parts.splice(Number(most) + 1);
  chargeForText((parts.length - 1) * replacement.length);
  return [parts.join(replacement), ...kept].join(old);
}

/** As Go's `strings.SplitN`: the last part holds the rest. */
function split(this: string, separator: string, most = -1n): string[] {
  if (most === 0n) return [];
  const parts = separator === '' ? Array.from(this) : this.split(separator);
  const rest = most < 0n ? [] : parts.splice(Number(most) - 1);
  return rest.length > 0 ? [...parts, rest.join(separator)] : parts;
}

function charactersOf(text: string): string[] {
  chargeForText(text.length);
  return Array.from(text);
}

function substring(this: string, start: bigint, end?: bigint): string {
  const characters = charactersOf(this);
  const [from, to] = [Number(start), Number(end ?? characters.length)];
  if (from < 0 || from > to || to > characters.length) throw new Error(`${from} to ${to} is out of range`);
  return characters.slice(from, to).join('');
}

function search(direction: 'indexOf' | 'lastIndexOf') {
  return function (this: string, wanted: string, offset?: bigint): bigint {
    const characters = charactersOf(this);
    if (wanted === '') return offset ?? BigInt(direction === 'indexOf' ? 0 : characters.length);
    if (offset !== undefined && offset < 0n) throw new Error(`the index ${offset} is out of range`);
    if (offset !== undefined && offset >= characters.length) return -1n;
    const from = offset === undefined ? undefined : characters.slice(0, Number(offset)).join('').length;
    const found = this[direction](wanted, from);
    return BigInt(found < 0 ? found : Array.from(this.slice(0, found)).length);
  };
}

const libraryFormat = strings.find(({ name }) => name === 'format')!;

function format(text: string, values: Iterable<CelValue>): string {
  const shown = Array.from(values, (value) => (isCelList(value) || isCelMap(value) ? asLiteral(value) : value));
  const result = libraryFormat.call(0, text, [celList(shown)]);
  if (isCelError(result)) throw result;
  return result as string;
}

/** Kubernetes keeps to version 2 of `format`, which quotes the strings inside a list or map. */
function asLiteral(value: CelValue): string {
  if (isCelList(value)) return `[${Array.from(value, asLiteral).join(', ')}]`;
  if (!isCelMap(value))
    return typeof value === 'string' ? JSON.stringify(value) : format(typeof value === 'number' ? '%f' : '%s', [value]);
  const entries = Array.from(value, (entry) => entry.map(asLiteral).join(':'));
  return `{${entries.sort().join(', ')}}`;
}

/** Upstream: `ext.Strings` in cel-go. The library's own functions count UTF-16 units where Go counts characters. */
export const STRINGS: CelFunc[] = [
  ...strings,
  celMethod('charAt', STRING, [INT], STRING, function (index) {
    return charactersOf(substring.call(this, index))[0] ?? '';
  }),
  ...(['indexOf', 'lastIndexOf'] as const).flatMap((name) => [
    celMethod(name, STRING, [STRING], INT, search(name)),
    celMethod(name, STRING, [STRING, INT], INT, search(name)),
  ]),
  celMethod('format', STRING, [listType(DYN)], STRING, function (values) {
    return format(this, values);
  }),
  celMethod('replace', STRING, [STRING, STRING], STRING, replace),
  celMethod('replace', STRING, [STRING, STRING, INT], STRING, replace),
  celMethod('split', STRING, [STRING], listType(STRING), split),
  celMethod('split', STRING, [STRING, INT], listType(STRING), split),
  celMethod('substring', STRING, [INT], STRING, substring),
  celMethod('substring', STRING, [INT, INT], STRING, substring),
];
