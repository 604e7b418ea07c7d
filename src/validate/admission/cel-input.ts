// An object as a policy's expressions see it: the server's Go value, turned back into plain maps.
import { celList, celMap, type CelValue } from '@bufbuild/cel';
import { isPlainStruct, zeroOf } from '../../schema/normal/go-types.ts';
import { childSchema, type KindSchema, type Schema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { own, type Json, type JsonObject } from '../../util/json.ts';

/** Is told of each field that an expression asks for, set or not. */
export type Observer = (path: FieldPath) => void;

/** The object must be in normal form. */
export function celInput(object: JsonObject, kind?: KindSchema, observer?: Observer): CelValue {
  return convert(object, kind?.custom ? undefined : kind?.schema, observer && { observer, path: [] });
}

interface Trace {
  observer: Observer;
  path: FieldPath;
}

function convert(value: Json, schema: Schema | undefined, trace: Trace | undefined): CelValue {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value)) return celMap(new LazyFields(value, schema, trace));
  return celList(value.map((item, index) => convert(item, schema?.items, below(trace, index))));
}

function below(trace: Trace | undefined, step: string | number): Trace | undefined {
  return trace && { observer: trace.observer, path: [...trace.path, step] };
}

const implicitFields = new WeakMap<Schema, JsonObject>();

/** What Go writes even when it is unset: a struct that is no pointer, such as `resources`, and a required scalar. */
function implicitIn(schema: Schema): JsonObject {
  if (!implicitFields.has(schema)) {
    const fields = Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
      const zero = isPlainStruct(field) ? {} : schema.required?.includes(key) ? zeroOf(field) : undefined;
      return zero === undefined ? [] : [[key, zero]];
    });
    implicitFields.set(schema, Object.fromEntries(fields));
  }
  return implicitFields.get(schema)!;
}

/** Converts a field when it is first read. Policies read few of them. */
class LazyFields implements ReadonlyMap<string, CelValue> {
  readonly #written: JsonObject;
  readonly #schema: Schema | undefined;
  readonly #trace: Trace | undefined;
  readonly #converted = new Map<string, CelValue>();

  constructor(written: JsonObject, schema: Schema | undefined, trace: Trace | undefined) {
    this.#written = written;
    this.#schema = schema;
    this.#trace = trace;
  }

  get(key: string): CelValue | undefined {
    this.#trace?.observer([...this.#trace.path, key]);
    const known = this.#converted.get(key);
    if (known !== undefined) return known;
    const written = own(this.#written, key);
    const value = written === undefined && this.#schema ? own(implicitIn(this.#schema), key) : written;
    if (value === undefined) return undefined;
    const converted = convert(value, childSchema(this.#schema, key), below(this.#trace, key));
    this.#converted.set(key, converted);
    return converted;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  get size(): number {
    return this.#whole().size;
  }

  keys(): MapIterator<string> {
    return this.#whole().keys();
  }

  values(): MapIterator<CelValue> {
    return this.#whole().values();
  }

  entries(): MapIterator<[string, CelValue]> {
    return this.#whole().entries();
  }

  [Symbol.iterator](): MapIterator<[string, CelValue]> {
    return this.entries();
  }

  forEach(visit: (value: CelValue, key: string, map: ReadonlyMap<string, CelValue>) => void): void {
    this.#whole().forEach(visit);
  }

  #whole(): Map<string, CelValue> {
    const keys = Object.keys({ ...this.#written, ...(this.#schema && implicitIn(this.#schema)) });
    return new Map(keys.map((key) => [key, this.get(key)!]));
  }
}
