import {
  celMap,
  celMethod,
  CelScalar,
  isCelMap,
  mapType,
  type CelFunc,
  type CelMap,
  type CelValue,
} from '@bufbuild/cel';

const { DYN } = CelScalar;
const OPAQUE = mapType(DYN, DYN);

/** A value of one of Kubernetes' own types. The evaluator has no opaque types, so it is a map with the one key `@TYPE`. */
export function opaque(type: string, content: CelValue): CelMap {
  return celMap(new Map([[`@${type}`, content]]));
}

export function contentOf(type: string, value: CelValue): CelValue {
  const content = isCelMap(value) ? value.get(`@${type}`) : undefined;
  if (content === undefined) throw new Error(`found no matching overload: expected a ${type}`);
  return content;
}

export function isOpaque(type: string, value: CelValue): boolean {
  return isCelMap(value) && value.has(`@${type}`);
}

/** Methods of an opaque type, which take its content and up to one argument. */
export function methods<T>(
  read: (value: CelValue) => T,
  table: Record<string, (self: T, argument: CelValue) => CelValue>,
): CelFunc[] {
  return Object.entries(table).map(([name, method]) =>
    method.length > 1
      ? celMethod(name, OPAQUE, [DYN], DYN, function (argument) {
          return method(read(this), argument);
        })
      : celMethod(name, OPAQUE, [], DYN, function () {
          return method(read(this), null);
        }),
  );
}

export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`the value is not ${what}`);
  return value;
}

export function textOf(value: CelValue): string {
  if (typeof value !== 'string') throw new Error('found no matching overload: expected a string');
  return value;
}
