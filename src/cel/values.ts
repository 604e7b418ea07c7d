import { celEnv, celList, celMap, isCelError, parse, plan, type CelMap, type CelValue } from '@bufbuild/cel';
import { parseDuration } from '../schema/formats.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { own, type Json } from '../util/json.ts';

const RESERVED = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);
const ESCAPES: Record<string, string> = { __: '__underscores__', '.': '__dot__', '-': '__dash__', '/': '__slash__' };
const UNESCAPES = new Map(Object.entries(ESCAPES).map(([text, escaped]) => [escaped, text]));

/** Lists of type `set` or `map`, which are equal in any order, with the fields that are a `map` list's keys. */
export const unordered = new WeakMap<object, readonly string[]>();

const standardEnv = celEnv();

/** An expression of standard CEL as a function of `a` and `b`. It throws CEL's errors. */
export function standard(expression: string): (a: CelValue, b?: CelValue) => CelValue {
  let evaluate: ReturnType<typeof plan> | undefined;
  return (a, b = null) => {
    const result = (evaluate ??= plan(standardEnv, parse(expression)))({ a, b });
    if (isCelError(result)) throw result;
    return result;
  };
}

const timestamp = standard('timestamp(a)');
const duration = standard('duration(a)');

/** Gives values the CEL types that their schemas state. It remembers them: rules at every level see the same data. */
export function typedValues(): (schema: Schema | undefined, value: Json) => CelValue {
  const known = new Map<Json, { schema: Schema | undefined; result: CelValue }>();

  function typed(schema: Schema | undefined, value: Json): CelValue {
    if (typeof value !== 'object' || value === null) return typedScalar(schema, value);
    const earlier = known.get(value);
    if (earlier && earlier.schema === schema) return earlier.result;
    const result = Array.isArray(value)
      ? celList(value.map((item) => typed(schema?.items, item)))
      : celMap(new Map(Object.entries(value).flatMap(([key, item]) => fields(schema, key, item))));
    if ((schema?.['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic')
      unordered.set(result, schema?.['x-kubernetes-list-map-keys']?.map(escapeName) ?? []);
    known.set(value, { schema, result });
    return result;
  }

  /** A property is absent when null, and goes by its escaped name. A map's entry is as it is. */
  function fields(parent: Schema | undefined, key: string, value: Json): [string, CelValue][] {
    const result = typed(childSchema(parent, key), value);
    if (!own(parent?.properties, key)) return [[key, result]];
    if (value === null) return [];
    const names = RESERVED.has(key) ? [key, `__${key}__`] : [escapeName(key)];
    return names.map((name) => [name, result]);
  }

  return typed;
}

function escapeName(name: string): string {
  return name.replace(/__|[-./]/g, (text) => ESCAPES[text]!);
}

/** The property that a rule means by `a__dash__b` or `__namespace__`. */
export function unescapeName(name: string): string {
  return name.replace(
    /__([a-z]+)__/g,
    (escaped, word: string) => UNESCAPES.get(escaped) ?? (RESERVED.has(word) ? word : escaped),
  );
}

function typedScalar(schema: Schema | undefined, value: string | number | bigint | boolean | null): CelValue {
  if (typeof value === 'number' || typeof value === 'bigint') {
    return schema?.type !== 'number' && Number.isInteger(Number(value)) ? BigInt(value) : Number(value);
  }
  if (typeof value !== 'string') return value;
  try {
    if (schema?.format === 'byte') return new Uint8Array(Buffer.from(value, 'base64'));
    if (schema?.format === 'duration') return duration(`${parseDuration(value)}ns`);
    if (schema?.format === 'date') return timestamp(`${value}T00:00:00Z`);
    return schema?.format === 'date-time' ? timestamp(value.toUpperCase()) : value;
  } catch {
    // The schema check reports the format. As text, the value fits no overload, and its rules count as skipped.
    return value;
  }
}

/** The library's `has` takes a key whose value is null for a missing one. */
export function holds(map: CelMap, key: string): boolean {
  return map.has(key) || map.get(key) === null;
}
