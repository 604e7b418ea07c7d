// A snapshot is committed or passed around, so it holds no secret, nor anything against which to test a guess.
import { LAST_APPLIED, lastApplied } from '../../kube/last-applied.ts';
import { annotationOf, groupKindOf, groupOf, isSecret, type KubeObject } from '../../kube/object.ts';
import { isCrd } from '../../schema/crd.ts';
import type { KindSchema } from '../../schema/schema.ts';
import { HIDDEN, type Masker } from '../../secrets/masker.ts';
import { holdsPrivateKey } from '../../secrets/recordable.ts';
import { INSTANCE_LABELS } from '../../sync/tracking.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, mapsIn, type Json, type JsonObject, type Scalar } from '../../util/json.ts';
import { tryParseJson, writeJson } from '../../yaml/json-text.ts';
import { mapLeaves, type Leaf } from './leaves.ts';

/** The annotations that say who owns an object and how it is synced. */
export const SYNC_ANNOTATION =
  /^(argocd\.argoproj\.io\/(tracking-id|installation-id|hook.*|sync-.*|compare-options)|helm\.sh\/(hook.*|resource-policy)|meta\.helm\.sh\/release-name|keelson\/(create-once|ignore|partial|no-downgrade|skip-rules))$/;

const DIGEST_KEY = /checksum|hash|digest|fingerprint|sha-?(1|256|512)|md5/i;
const DIGEST = /^(\w+:)?[\da-f]{32,}$/i;
/** The built-in templates compute these from certificates alone. */
const PUBLIC_DIGEST_KEY = /^checksum\.certificates\//;
/** An update of these kinds is judged by their status too. */
const KINDS_WITH_STATUS = new Set(['CustomResourceDefinition.apiextensions.k8s.io', 'PersistentVolumeClaim']);

/** A live object as a snapshot may hold it: `(hidden)` for each secret, and nothing that changes by itself. */
export function withoutSecrets(
  live: KubeObject,
  desired: KubeObject | undefined,
  kind: KindSchema | undefined,
  masker: Masker,
): KubeObject {
  const isSecretText = (value: Json | undefined): boolean => {
    if (typeof value === 'object' && value !== null) return Object.values(value).some(isSecretText);
    const text = String(value ?? '');
    return masker.text(text) !== text || holdsPrivateKey(text);
  };
  const secretLists = new Map<Json[], Set<Json> | undefined>();
  const isDroppedFromSecretList = (value: Scalar, list: Json[]): boolean => {
    if (!secretLists.has(list)) secretLists.set(list, isSecretText(list) ? new Set(list) : undefined);
    return secretLists.get(list)?.has(value) === false;
  };
  const mustHide = (value: Scalar, { path, wanted, among }: Leaf): boolean => {
    if (value === null || isStructural(live, path)) return false;
    if (isSecret(live) && isSecretPart(path, value === wanted)) return true;
    if (isDigest(path, value) || isChartValue(live, path) || isSecretText(value)) return true;
    // What stands where a secret is about to go is that secret's former value.
    return isSecretText(wanted) || (among !== undefined && isDroppedFromSecretList(value, among));
  };
  const values = new Set<Json | undefined>();
  const hide = <T extends JsonObject>(object: T): T =>
    mapLeaves(object, desired, kind, (value, leaf) => {
      if (!mustHide(value, leaf)) return value;
      values.add(value);
      return HIDDEN;
    });

  const hidden = hide(steadyPart(live));
  if (annotationOf(live, LAST_APPLIED)) {
    const last = lastApplied(live);
    hidden.metadata.annotations![LAST_APPLIED] = last ? writeJson(hide(last)) : HIDDEN;
  }
  const { managedFields } = hidden.metadata;
  if (managedFields) hidden.metadata.managedFields = withoutMembers(managedFields, values);
  return hidden;
}

/** `managedFields` repeats each member of a set, as the key `v:"member"`. */
function withoutMembers(fields: Json, values: ReadonlySet<Json | undefined>): Json {
  if (Array.isArray(fields)) return fields.map((entry) => withoutMembers(entry, values));
  if (!isObject(fields)) return fields;
  return Object.fromEntries(
    Object.entries(fields).map(([key, below]) => [
      key.startsWith('v:') && values.has(tryParseJson(key.slice(2))) ? `v:"${HIDDEN}"` : key,
      withoutMembers(below, values),
    ]),
  );
}

function steadyPart(live: KubeObject): KubeObject {
  const { status, ...object } = live;
  const metadata = { ...live.metadata };
  for (const field of ['creationTimestamp', 'generation', 'resourceVersion', 'uid']) delete metadata[field];
  if (metadata.managedFields) {
    metadata.managedFields = mapsIn(metadata.managedFields).map(({ time: _time, ...entry }) => entry);
  }
  const { conditions: _conditions, ...steadyStatus } = (status ?? {}) as JsonObject;
  return { ...object, metadata, ...(KINDS_WITH_STATUS.has(groupKindOf(live)) && { status: steadyStatus }) };
}

/** What names an object, its owners or its schema. A Secret that holds its own app's name must not erase these. */
function isStructural(live: KubeObject, [first, second, key]: FieldPath): boolean {
  if (first !== 'metadata') return first === 'apiVersion' || first === 'kind' || isCrd(live);
  if (second === 'annotations') return SYNC_ANNOTATION.test(String(key));
  return second !== 'labels' || INSTANCE_LABELS.includes(String(key));
}

/** Controllers note digests and copies of a Secret in annotations of their own. */
function isSecretPart([first, second]: FieldPath, isAsRendered: boolean): boolean {
  if (first === 'metadata') return second === 'annotations' && !isAsRendered;
  return first !== 'type' && first !== 'immutable';
}

/** Nothing shows what a checksum was computed from, so any may be of a secret. */
function isDigest(path: FieldPath, value: Scalar): boolean {
  const [parent, key] = [path.at(-2), String(path.at(-1))];
  if (path.includes('env')) return DIGEST.test(String(value));
  if ((parent !== 'annotations' && parent !== 'labels') || PUBLIC_DIGEST_KEY.test(key)) return false;
  return DIGEST_KEY.test(key) || DIGEST.test(String(value));
}

/** Values for a chart or a plugin have no schema that says which are secret. */
function isChartValue({ apiVersion, kind }: KubeObject, path: FieldPath): boolean {
  if (kind === 'HelmRelease') return path[1] === 'values';
  return groupOf(apiVersion) === 'argoproj.io' && (path.includes('helm') || path.includes('plugin'));
}
