import type { KubeObject } from '../kube/object.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { isObject, put, type Json, type JsonObject } from '../util/json.ts';
import { appliesServerSide, isSet, type DiffOptions } from './options.ts';

/**
 * Unlike kubectl, Argo CD does not ask the server to refuse a field that the schema lacks, so the server drops it.
 * A server-side apply refuses it all the same, and so does the one behind a server-side diff.
 */
export function dropsUnknownFields(object: KubeObject, options: Pick<DiffOptions, 'serverSide' | 'policy'>): boolean {
  const { policy } = options;
  const isRefused = appliesServerSide(object, options) && !isSet('Replace=true', object, policy);
  return policy !== undefined && !policy.serverSideDiff && !isRefused;
}

export function withoutUnknownFields(object: KubeObject, schema: Schema | undefined): KubeObject {
  return { ...(known(object, schema) as KubeObject), apiVersion: object.apiVersion, kind: object.kind };
}

function known(value: Json, schema: Schema | undefined): Json {
  if (schema === undefined || schema['x-kubernetes-preserve-unknown-fields']) return value;
  if (Array.isArray(value)) return value.map((item) => known(item, schema.items));
  if (!isObject(value) || schema['x-kubernetes-embedded-resource']) return value;
  const kept: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    const field = childSchema(schema, key);
    if (field || !schema.properties || schema.additionalProperties) put(kept, key, known(item, field));
  }
  return kept;
}
