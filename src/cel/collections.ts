import {
  celFunc,
  celMethod,
  CelScalar,
  isCelList,
  isCelMap,
  listType,
  mapType,
  type CelFunc,
  type CelList,
  type CelValue,
} from '@bufbuild/cel';
import { contentOf, optional } from './opaque.ts';
import { standard, unordered } from './values.ts';

const { BOOL, DYN, INT } = CelScalar;
const LIST = listType(DYN);
const OPTIONAL = mapType(DYN, DYN);

const same = standard('a == b');
const less = standard('a < b');
const plus = standard('a + b');

/** CEL's equality, but a `set` or `map` list on the left ignores order. */
function equal(a: CelValue, b: CelValue | undefined): boolean {
  if (isCelList(a) && isCelList(b)) {
    if (a.size !== b.size) return false;
    return [...a].every((item, index) => equal(item, b.get(index))) || (unordered.has(a) && containsAll(b, a));
  }
  if (isCelMap(a) && isCelMap(b)) return a.size === b.size && [...a].every(([key, item]) => equal(item, b.get(key)));
  return typeof a === 'string' ? a === b : b !== undefined && same(a, b) === true;
}

function memberOf(list: CelList): (item: CelValue) => boolean {
  const items = new Set(list);
  return (item) => items.has(item) || (typeof item !== 'string' && [...items].some((other) => equal(item, other)));
}

function containsAll(list: CelList, wanted: CelList): boolean {
  return [...wanted].every(memberOf(list));
}

function extreme(list: CelList, beats: (a: CelValue, b: CelValue) => CelValue): CelValue {
  if (list.size === 0) throw new Error('an empty list has no minimum or maximum');
  return [...list].reduce((best, item) => (beats(item, best) ? item : best));
}

function optionalValue(value: CelValue): CelValue | undefined {
  return [...(contentOf('optional', value) as CelList)][0];
}

/** Equality, and Kubernetes' functions on lists, sets and optional values. */
export const COLLECTIONS: CelFunc[] = [
  celFunc('_==_', [DYN, DYN], BOOL, equal),
  celFunc('_!=_', [DYN, DYN], BOOL, (a, b) => !equal(a, b)),
  celFunc('sets.contains', [LIST, LIST], BOOL, containsAll),
  celFunc('sets.equivalent', [LIST, LIST], BOOL, (a, b) => containsAll(a, b) && containsAll(b, a)),
  celFunc('sets.intersects', [LIST, LIST], BOOL, (a, b) => [...a].some(memberOf(b))),
  celMethod('isSorted', LIST, [], BOOL, function () {
    return [...this].every((item, index, items) => index === 0 || !less(item, items[index - 1]));
  }),
  celMethod('sum', LIST, [], DYN, function () {
    return this.size === 0 ? 0n : [...this].reduce((sum, item) => plus(sum, item));
  }),
  celMethod('min', LIST, [], DYN, function () {
    return extreme(this, less);
  }),
  celMethod('max', LIST, [], DYN, function () {
    return extreme(this, (a, b) => less(b, a));
  }),
  celMethod('indexOf', LIST, [DYN], INT, function (wanted) {
    return BigInt([...this].findIndex((item) => equal(item, wanted)));
  }),
  celMethod('lastIndexOf', LIST, [DYN], INT, function (wanted) {
    return BigInt([...this].findLastIndex((item) => equal(item, wanted)));
  }),
  celFunc('optional.of', [DYN], DYN, optional),
  celFunc('optional.none', [], DYN, () => optional(undefined)),
  celMethod('hasValue', OPTIONAL, [], BOOL, function () {
    return optionalValue(this) !== undefined;
  }),
  celMethod('or', OPTIONAL, [DYN], DYN, function (other) {
    return optionalValue(this) === undefined ? other : this;
  }),
  celMethod('orValue', OPTIONAL, [DYN], DYN, function (fallback) {
    return optionalValue(this) ?? fallback;
  }),
  celMethod('value', OPTIONAL, [], DYN, function () {
    const value = optionalValue(this);
    if (value === undefined) throw new Error('the optional has no value');
    return value;
  }),
];
