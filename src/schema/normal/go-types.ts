// What a built-in schema tells about the Go type behind it.
import { isObject, type Scalar } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import type { Schema } from '../schema.ts';

const ZEROS = new Map<unknown, Scalar>([
  ['string', ''],
  ['boolean', false],
  ['integer', 0],
  ['number', 0],
]);

/** `core.v1.Container`; empty for a type without a name. */
export function typeName(schema: Schema): string {
  return schema.definition === undefined ? '' : shortName(schema.definition);
}

const shortName = memoised((definition: string) => definition.split('.').slice(-3).join('.'));

export function isQuantity(schema: Schema): boolean {
  return schema.definition === 'io.k8s.apimachinery.pkg.api.resource.Quantity';
}

/** A map of quantities. */
export function isResourceList(schema: Schema | undefined): boolean {
  return typeof schema?.additionalProperties === 'object' && isQuantity(schema.additionalProperties);
}

/** A scalar type's zero value. */
export function zeroOf(schema: Schema): Scalar | undefined {
  if (isQuantity(schema)) return '0';
  if (schema.format === 'date-time') return undefined;
  return schema.format === 'int-or-string' ? 0 : ZEROS.get(schema.type);
}

/** A struct that is held by value: it is there, with its defaults, even when it is not written. */
export function isPlainStruct(schema: Schema): boolean {
  return schema.properties !== undefined && isObject(schema.default);
}
