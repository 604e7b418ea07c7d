import { celFunc, celList, celMap, CelScalar, isCelList, isCelMap, isCelUint, listType } from '@bufbuild/cel';
import { celMethod, mapType, type CelFunc, type CelList, type CelMap, type CelValue } from '@bufbuild/cel';
import { contentOf, isOpaque, methods, opaque, required } from './opaque.ts';
import { holds } from './values.ts';

const { DYN } = CelScalar;
const LIST = listType(DYN);

/** A field or item of an optional is an optional too, so the map that stands for one answers for what it holds. */
export function optional(value: CelValue | undefined): CelMap {
  const self = opaque('optional', celList(value === undefined ? [] : [value]));
  const own = self.get.bind(self);
  self.get = (key) => (key === '@optional' ? own(key) : optional(lookUp(value, key)));
  self.has = (key) => key === '@optional' || (value !== undefined && isCelMap(value) && value.has(key));
  return self;
}

function valueOf(value: CelValue): CelValue | undefined {
  return (contentOf('optional', value) as CelList).get(0);
}

function lookUp(container: CelValue | undefined, key: CelValue): CelValue | undefined {
  if (container === undefined) return undefined;
  if (isOpaque('optional', container)) return lookUp(valueOf(container), key);
  if (isCelList(container) && typeof key === 'bigint') return container.get(Number(key));
  if (isCelMap(container)) return holds(container, key as string) ? container.get(key as string) : undefined;
  // To the server, a value with no fields lacks this one.
  if (typeof key === 'string' && !isCelList(container)) return undefined;
  throw new Error('found no matching overload: expected a map or list');
}

function isZero(value: CelValue): boolean {
  if (isCelList(value) || isCelMap(value)) return value.size === 0;
  if (value instanceof Uint8Array) return value.length === 0;
  if (isCelUint(value)) return value.value === 0n;
  if (typeof value !== 'object' || value === null) return !value && !Number.isNaN(value);
  const duration = 'message' in value && value.desc.name === 'Duration' ? value : undefined;
  return duration?.fields.every((field) => !duration.isSet(field)) ?? false;
}

function unwrap(list: CelList): CelList {
  return celList([...list].map(valueOf).filter((value) => value !== undefined));
}

/** Upstream: `OptionalTypes` in cel-go. Its macros call the functions that start with `@`. */
export const OPTIONALS: CelFunc[] = [
  celFunc('optional.of', [DYN], DYN, optional),
  celFunc('optional.ofNonZeroValue', [DYN], DYN, (value) => optional(isZero(value) ? undefined : value)),
  celFunc('optional.none', [], DYN, () => optional(undefined)),
  celFunc('optional.unwrap', [LIST], LIST, unwrap),
  celMethod('unwrapOpt', LIST, [], LIST, function () {
    return unwrap(this);
  }),
  celMethod('first', LIST, [], DYN, function () {
    return optional(this.get(0));
  }),
  celMethod('last', LIST, [], DYN, function () {
    return optional(this.get(this.size - 1));
  }),
  ...methods(valueOf, {
    hasValue: (value) => value !== undefined,
    value: (value) => required(value, 'present: the optional is empty'),
  }),
  celFunc('@optionalStep', [DYN, DYN], DYN, (container, key) => optional(lookUp(container, key))),
  celFunc('@unwrapEntries', [mapType(DYN, DYN)], DYN, (map) => {
    const entries = Array.from(map, ([key, value]) => [key, valueOf(value)] as const);
    return celMap(new Map(entries.flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const]))));
  }),
];
