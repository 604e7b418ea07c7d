// Snapshots are committed and shared, so they hold no secrets and no hashes of secrets.
import { LAST_APPLIED, lastApplied } from '../../kube/last-applied.ts';
import { annotationOf, groupKindOf, groupOf, isSecret, type KubeObject } from '../../kube/object.ts';
import { isCrd } from '../../schema/crd.ts';
import type { KindSchema } from '../../schema/schema.ts';
import { embeddedSecrets, isInSecretData } from '../../secrets/embedded.ts';
import { HIDDEN, type Masker } from '../../secrets/masker.ts';
import { holdsUrlPassword, holdsPrivateKey } from '../../secrets/recordable.ts';
import { INSTANCE_LABELS } from '../../sync/tracking.ts';
import { formatPath, textAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { isObject, mapsIn, stringsIn, type Json, type JsonObject, type Scalar } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { tryParseJson, writeJson } from '../../yaml/json-text.ts';
import { mapLeaves, type Leaf } from './leaves.ts';

/** The annotations that say who owns an object and how it is synced. */
export const SYNC_ANNOTATION =
  /^(argocd\.argoproj\.io\/(tracking-id|installation-id|hook.*|sync-.*|compare-options)|helm\.sh\/(hook.*|resource-policy)|meta\.helm\.sh\/release-name|keelson\/(create-once|ignore|partial|no-downgrade|skip-rules))$/;

const DIGEST_KEY = /checksum|hash|digest|fingerprint|sha-?(1|256|512)|md5/i;
const DIGEST_VARIABLE = /(checksum|hash|digest|fingerprint|sha(1|256|512)|md5)$|^checksum/i;
/** By itself, or under such a key in JSON. A commit in a URL or an image's tag is none. */
const DIGEST = /^(\w+[:-])?[\da-f]{32,}$|(checksum|hash)": ?"[\da-f]{32}/i;
const SETS_VALUES = /\b(valuesObject|parameters|plugin|extVars|tlas)\b|\bhelm\b.{0,4096}\bvalues\b/;
const TARGETS_SECRET = /"target":\{[^{}]*\bSecret\b/;
const SOURCE_VALUES = new Set<string | number>(['helm', 'plugin', 'extVars', 'tlas']);
const GENERATOR_VALUES = new Set<string | number>(['elements', 'elementsYaml', 'values']);
/** The built-in templates compute these from certificates alone. */
const PUBLIC_DIGEST_KEY = /^checksum\.certificates\//;
/** The server also reads the status of these kinds when it validates an update. */
const KINDS_WITH_STATUS = new Set(['CustomResourceDefinition.apiextensions.k8s.io', 'PersistentVolumeClaim']);

/** A live object as a snapshot may hold it: `(hidden)` for each secret, without status, timestamps and other volatile fields. */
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
  // A list that gets a new secret may also be in another order, so any text that leaves it may be the old one.
  const displacedIn = memoised(({ live: before, desired: after }: NonNullable<Leaf['byPlace']>): Set<Json> => {
    const [old, now] = [new Set(stringsIn(before)), new Set(stringsIn(after))];
    const gainsSecret = [...now].some((it) => !old.has(it) && isSecretText(it));
    return new Set(gainsSecret ? [...old].filter((it) => !now.has(it)) : []);
  });
  const isChartValue = chartValueMatcher(live);
  const mustHide = (object: JsonObject, value: Scalar, { path, wanted, desiredList, byPlace }: Leaf): boolean => {
    if (value === null) return false;
    if (isStructural(live, path)) return path[1] === 'annotations' && holdsUrlPassword(value);
    if (isSecret(live) && isSecretPart(path, value === wanted)) return true;
    if (isDigest(object, path, value) || isChartValue(path, value) || isSecretText(value)) return true;
    if (byPlace && value !== wanted && displacedIn(byPlace).has(value)) return true;
    // Where the render puts a secret, the live value is that secret's old value.
    return isSecretText(wanted) || (desiredList !== undefined && isDroppedFromSecretList(value, desiredList));
  };
  const values = new Set<Json | undefined>();
  const hide = <T extends JsonObject>(object: T): T => {
    const embedded = new Set(embeddedSecrets(object));
    return mapLeaves(object, desired, kind, (value, leaf) => {
      const isEmbedded = value !== null && isInSecretData(embedded, object, leaf.path);
      if (!isEmbedded && !mustHide(object, value, leaf)) return value;
      values.add(value);
      return HIDDEN;
    });
  };

  const hidden = hide(withoutVolatileFields(live));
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

function withoutVolatileFields(live: KubeObject): KubeObject {
  const { status, ...object } = live;
  const metadata = { ...live.metadata };
  for (const field of ['creationTimestamp', 'generation', 'resourceVersion', 'uid']) delete metadata[field];
  if (metadata.managedFields) {
    metadata.managedFields = mapsIn(metadata.managedFields).map(({ time: _time, ...entry }) => entry);
  }
  const { conditions: _conditions, ...stableStatus } = (status ?? {}) as JsonObject;
  return { ...object, metadata, ...(KINDS_WITH_STATUS.has(groupKindOf(live)) && { status: stableStatus }) };
}

/** What names an object, its owners or its schema. A Secret that holds its own app's name must not erase these. */
function isStructural(live: KubeObject, [first, second, key]: FieldPath): boolean {
  if (first !== 'metadata') return first === 'apiVersion' || first === 'kind' || isCrd(live);
  if (second === 'annotations') return SYNC_ANNOTATION.test(String(key));
  return second !== 'labels' || INSTANCE_LABELS.includes(String(key));
}

/** Controllers store digests and copies of a Secret in annotations of their own. */
function isSecretPart([first, second]: FieldPath, isAsRendered: boolean): boolean {
  if (first === 'metadata') return second === 'annotations' && !isAsRendered;
  return first !== 'type' && first !== 'immutable';
}

/** Nothing shows what a checksum was computed from, so any may be of a secret. */
function isDigest(object: JsonObject, path: FieldPath, value: Scalar): boolean {
  const [parent, key] = [String(path.at(-2)), String(path.at(-1))];
  if (path.includes('env')) {
    const name = key === 'value' ? textAt(valueAt(object, path.slice(0, -1)), 'name') : '';
    return (DIGEST_VARIABLE.test(name) && /^[\w+/=:-]{7,}$/.test(String(value))) || DIGEST.test(String(value));
  }
  if (!/^(pod)?(annotations|labels)$/i.test(parent) || PUBLIC_DIGEST_KEY.test(key)) return false;
  return DIGEST_KEY.test(key) || DIGEST.test(String(value));
}

/** Values for a chart or a plugin have no schema that says which are secret. */
function chartValueMatcher({ apiVersion, kind, spec }: KubeObject): (path: FieldPath, value: Scalar) => boolean {
  if (kind === 'HelmRelease') return (path) => path[1] === 'values';
  if (groupOf(apiVersion) !== 'argoproj.io') return () => false;
  // A Secret stands in the text of a patch. The bare word may be a kind to ignore.
  const patchesSecret = stringsIn(spec).some((it) => it !== 'Secret' && /\b(stringData|Secret)\b/.test(it));
  const written = writeJson(spec ?? null);
  const areFilledIn = patchesSecret || SETS_VALUES.test(written) || TARGETS_SECRET.test(written);
  return (path, value) => {
    if (path.includes('templatePatch')) return /helm|plugin/.test(String(value));
    const isOfGenerator = path[1] === 'generators' && path.some((step) => GENERATOR_VALUES.has(step));
    return path.some((step) => SOURCE_VALUES.has(step)) || (areFilledIn && isOfGenerator);
  };
}

/**
 * A snapshot's object with the desired value in place of each hidden one, so that only keys are compared there.
 * `hiddenPaths` names those places: the caller must report them.
 */
export function assumeUnchanged(
  saved: KubeObject,
  desired: KubeObject,
  kind: KindSchema | undefined,
): { object: KubeObject; hiddenPaths: string[] } {
  const hiddenPaths: string[] = [];
  const object = mapLeaves(saved, desired, kind, (value, { path, wanted }) => {
    if (value !== HIDDEN) return value;
    if (wanted === undefined || typeof wanted === 'object') return placeholder(saved, path);
    hiddenPaths.push(formatPath(path));
    return wanted;
  });
  return { object, hiddenPaths };
}

/** A placeholder that does not make the predicted object invalid. */
function placeholder(saved: KubeObject, path: FieldPath): string {
  if (isSecret(saved) && path[0] === 'data') return Buffer.from(HIDDEN).toString('base64');
  return ['labels', 'matchLabels', 'selector'].includes(String(path.at(-2))) ? 'hidden' : HIDDEN;
}
