// The whole object that a report shows for a creation or a deletion.
import { lastApplied } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { embeddedSecrets, isMeantAsSecret } from '../secrets/credentials.ts';
import { HIDDEN, type Masker } from '../secrets/masker.ts';
import { TRACKING_ID } from '../sync/tracking.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { withoutServerFields } from './predict.ts';

const PUBLIC_IN_SECRET = new Set(['apiVersion', 'kind', 'metadata', 'name', 'type', 'immutable']);

/** A live object as it was last applied, where it records that: a cluster gives only the metadata of what is pruned. */
export function contentOfLive(live: KubeObject): KubeObject {
  const { apiVersion, kind, metadata } = live;
  const content = withoutServerFields({ ...(lastApplied(live) ?? live), apiVersion, kind, metadata });
  const { [TRACKING_ID]: _mark, ...annotations } = content.metadata.annotations ?? {};
  if (Object.keys(annotations).length > 0) content.metadata.annotations = annotations;
  else delete content.metadata.annotations;
  return content;
}

/** A Secret keeps its keys, and loses every value, however short. What names the object is public. */
export function maskedContent(object: KubeObject, masker: Masker, former?: Masker): KubeObject {
  const secrets = new Set<Json>(isMeantAsSecret(object) ? [object] : embeddedSecrets(object));
  const plain = secrets.size > 0 ? (withoutValuesOf(secrets, object) as KubeObject) : object;
  const shown = masker.value({ ...plain, metadata: withoutServerFields(object).metadata }, former) as KubeObject;
  const { name, namespace } = object.metadata;
  const metadata = { ...shown.metadata, ...(name && { name }), ...(namespace && { namespace }) };
  return { ...shown, apiVersion: object.apiVersion, kind: object.kind, metadata };
}

function withoutValuesOf(secrets: ReadonlySet<Json>, value: Json): Json {
  if (Array.isArray(value)) return value.map((item) => withoutValuesOf(secrets, item));
  if (!isObject(value)) return value;
  if (!secrets.has(value)) return mapValues(value, (child) => withoutValuesOf(secrets, child));
  return mapValues(value, (child, key) => {
    if (PUBLIC_IN_SECRET.has(key)) return child;
    return isObject(child) ? mapValues(child, () => HIDDEN) : HIDDEN;
  });
}

function mapValues(map: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
