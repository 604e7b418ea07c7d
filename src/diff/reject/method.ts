// What is refused because of how it is sent, whatever it would change.
import type { FieldPath } from '../../manifest/field-path.ts';
import { stringifyJson } from '../../manifest/json-text.ts';
import { isObject, type Json } from '../../manifest/json.ts';
import type { KubeObject } from '../../manifest/object.ts';
import { applyKeys, hasUniqueKeys } from '../../schema/list-items.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { LAST_APPLIED } from '../last-applied.ts';
import type { Refusal } from './transition.ts';

const KIB = 1024;
const MAX_ANNOTATION_BYTES = 256 * KIB;

/** A client-side apply keeps a copy of the manifest among the annotations of the `stored` object. */
export function oversizedCopy(desired: KubeObject, stored: KubeObject): Refusal[] {
  // Go writes each of these characters as a six-byte escape.
  const copy = `${stringifyJson(desired)}\n`.replace(/[<>&]/g, '\\u0000');
  const annotations = Object.entries({ ...stored.metadata.annotations, [LAST_APPLIED]: copy });
  const bytes = Buffer.byteLength(annotations.flat().join(''));
  if (bytes <= MAX_ANNOTATION_BYTES) return [];
  return [
    {
      path: ['metadata', 'annotations'],
      message: `a client-side apply copies the object into an annotation, which makes ${Math.ceil(bytes / KIB)} KiB where 256 are allowed`,
      hint: 'add the annotation argocd.argoproj.io/sync-options: ServerSideApply=true',
    },
  ];
}

/** A server-side apply must be able to tell the items of a keyed list apart. */
export function repeatedKeys(value: Json, schema: Schema | undefined, path: FieldPath = []): Refusal[] {
  if (schema === undefined) return [];
  const keys = applyKeys(schema);
  if (Array.isArray(value) && keys !== undefined && !hasUniqueKeys(value, keys, schema)) {
    const message = `a server-side apply refuses two items with the same ${keys.join(' and ') || 'value'}`;
    return [{ path, message, hint: 'remove one of them' }];
  }
  const children = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return children.flatMap(([step, child]) => repeatedKeys(child, childSchema(schema, step), [...path, step]));
}
