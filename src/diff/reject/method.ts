// What is refused because of how it is sent, whatever it would change.
import { LAST_APPLIED } from '../../kube/last-applied.ts';
import { MAX_ANNOTATION_BYTES, type KubeObject } from '../../kube/object.ts';
import { applyKeys, hasUniqueKeys } from '../../schema/list-items.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { isHook } from '../../sync/options.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { flatMap } from '../../util/group.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { stringifyJson } from '../../yaml/json-text.ts';
import { MISSING_NAME } from '../change.ts';
import { isForced, writeMethodOf, type DiffOptions, type WriteMethod } from '../options.ts';
import { applyServerSide } from '../server-side.ts';
import type { Refusal } from './transition.ts';

const KIB = 1024;

const FORCED_SERVER_SIDE: Refusal = {
  path: [],
  message: 'Argo CD cannot combine Force=true with a server-side apply',
  hint: 'add Replace=true or ServerSideApply=false beside it, or remove it from the manifest and the live object',
};

export function methodRefusals(desired: KubeObject, live: KubeObject | undefined, options: DiffOptions): Refusal[] {
  const method = writeMethodOf(desired, live, options);
  return [
    ...missingName(desired, method),
    ...copiedMetadata(desired, method === 'recreate' ? undefined : live, method),
    ...(method === 'client-side' ? oversizedCopy(desired, live) : []),
    ...(method === 'server-side' ? serverSideRefusals(desired, live, options) : []),
    ...(method === 'server-side' && isForced(desired, live) ? [FORCED_SERVER_SIDE] : []),
  ];
}

function missingName(desired: KubeObject, method: WriteMethod): Refusal[] {
  if (desired.metadata.name || isHook(desired) || method === 'replace' || method === 'recreate') return [];
  const hint = 'give it a name, or make it a hook with the annotation argocd.argoproj.io/hook';
  return [{ path: ['metadata', 'generateName'], message: MISSING_NAME, hint }];
}

/** A manifest that was saved from a cluster holds fields that the server takes for preconditions. */
function copiedMetadata({ metadata }: KubeObject, live: KubeObject | undefined, method: WriteMethod): Refusal[] {
  const refuse = (field: string, message: string): Refusal[] => [
    { path: ['metadata', field], message, hint: 'remove uid, resourceVersion and managedFields from the manifest' },
  ];
  const differs = (field: string): boolean =>
    Boolean(metadata[field] && live?.metadata[field]) && metadata[field] !== live!.metadata[field];
  if (differs('uid')) return refuse('uid', 'the live object has another');
  if (differs('resourceVersion')) return refuse('resourceVersion', 'the live object has changed since');
  if (method !== 'server-side') return [];
  if (metadata.managedFields) return refuse('managedFields', 'a server-side apply may not hold them');
  return metadata.uid && !live ? refuse('uid', 'no object has it') : [];
}

function serverSideRefusals(desired: KubeObject, live: KubeObject | undefined, options: DiffOptions): Refusal[] {
  const kind = options.catalog.find(desired.apiVersion, desired.kind);
  if (kind === undefined) return [];
  const {
    metadata: _metadata,
    status: _status,
    ...merged
  } = live && kind.custom ? applyServerSide(desired, live, kind) : desired;
  return [
    ...refusalsBelow(desired, kind.schema, repeatedKey),
    ...(kind.custom ? refusalsBelow(merged, kind.schema, strayNull) : []),
  ];
}

/** A client-side apply keeps a copy of the manifest among the annotations of the object. */
export function oversizedCopy(desired: KubeObject, live: KubeObject | undefined): Refusal[] {
  // Go writes each of these characters as a six-byte escape.
  const copy = `${stringifyJson(desired)}\n`.replace(/[<>&]/g, '\\u0000');
  const annotations = Object.entries({
    ...live?.metadata.annotations,
    ...desired.metadata.annotations,
    [LAST_APPLIED]: copy,
  });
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

/** It is asked only about collections and nulls. */
type ValueCheck = (value: Json, schema: Schema) => Omit<Refusal, 'path'> | undefined;

const repeatedKey: ValueCheck = (value, schema) => {
  const keys = applyKeys(schema);
  if (!Array.isArray(value) || keys === undefined || hasUniqueKeys(value, keys, schema)) return undefined;
  return {
    message: `a server-side apply refuses two items with the same ${keys.join(' and ') || 'value'}`,
    hint: 'remove one of them',
  };
};

/** Every other write drops a custom resource's nulls before it validates. */
const strayNull: ValueCheck = (value, schema) => {
  if (value !== null || schema.nullable || schema.definition || schema.default !== undefined) return undefined;
  return {
    message: 'a server-side apply leaves null here, which the CRD does not allow',
    hint: 'leave the field out, instead of writing null or {}',
  };
};

function refusalsBelow(value: Json, schema: Schema | undefined, check: ValueCheck, path: FieldPath = []): Refusal[] {
  if (schema === undefined) return [];
  const refusal = check(value, schema);
  if (refusal) return [{ path, ...refusal }];
  if (typeof value !== 'object' || value === null) return [];
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return flatMap<string | number, Refusal>(steps, (step) => {
    const child = (value as JsonObject)[step]!;
    return typeof child === 'object' ? refusalsBelow(child, childSchema(schema, step), check, [...path, step]) : [];
  });
}
