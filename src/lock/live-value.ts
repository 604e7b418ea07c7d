import { describeLiveReference, type LiveReference, type LiveUse } from '../app/live-reference.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { errorAt, type Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { describeObject, type KubeObject } from '../kube/object.ts';
import { embeddedSecrets, withoutValuesOf } from '../secrets/embedded.ts';
import type { Masker } from '../secrets/masker.ts';
import {
  holdsPrivateKey,
  holdsSecret,
  holdsUrlPassword,
  holdsWriteOnly,
  isOnlyCertificates,
} from '../secrets/recordable.ts';
import { formatPath, parsePath, valueAt } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { locationOf } from '../yaml/sourced.ts';

const MOUNT_IT = 'a lock is committed; have the workload mount the value instead';

/** The cluster answered, and its answer cannot be recorded. */
class NotRecordable extends Error {
  readonly rule: RuleId;
  readonly hint: string | undefined;

  constructor(rule: 'live-missing' | 'live-secret' | 'reference', message: string, hint?: string) {
    super(message);
    this.rule = rule;
    this.hint = hint;
  }
}

/** The current value of a `$live` reference, or a finding if it has none to record. Throws if the cluster cannot be read. */
export async function readLiveValue(use: LiveUse, cluster: Cluster): Promise<{ value: Json } | { finding: Finding }> {
  const { reference } = use;
  try {
    const object = await readObject(use, cluster);
    const value = reference.key === undefined ? fieldOf(object, reference.field!) : keyOf(object, reference.key);
    expectPublic(value, object, reference);
    return { value };
  } catch (error) {
    if (!(error instanceof NotRecordable)) throw error;
    return { finding: errorAt(locationOf(use.at), error.rule, error.message, error.hint) };
  }
}

async function readObject({ reference, component }: LiveUse, cluster: Cluster): Promise<KubeObject> {
  const { kind, name, namespace } = reference;
  const resource = await findResource(reference, cluster);
  // The context's namespace would make the lock depend on whose kubeconfig wrote it.
  if (resource.namespaced && !namespace) {
    throw new NotRecordable(
      'reference',
      `${kind} ${name} needs a namespace`,
      'state one in the reference, or for the app',
    );
  }
  const object = await cluster.get(resource, name, namespace);
  if (object) return object;
  throw new NotRecordable(
    'live-missing',
    `the cluster has no ${kind} ${resource.namespaced ? `${namespace}/` : ''}${name}`,
    `if this app creates it, keep ${component} at enabled: false until the first sync has, then enable it and lock again`,
  );
}

async function findResource({ apiVersion, kind }: LiveReference, cluster: Cluster): Promise<Resource> {
  // As in kubectl, the core group wins.
  const exact = await cluster.resource(apiVersion ?? 'v1', kind);
  if (exact) return exact;
  const { resources, failed } = await cluster.listableResources();
  const candidates = resources.filter((resource) => resource.kind === kind);
  const choices = `set apiVersion to ${candidates.map((it) => it.apiVersion).join(' or ')}`;
  if (apiVersion !== undefined) {
    const hint = candidates.length > 0 ? choices : undefined;
    throw new NotRecordable('live-missing', `the cluster does not serve ${kind} in ${apiVersion}`, hint);
  }
  if (candidates.length > 1) throw new NotRecordable('reference', `several API groups have the kind ${kind}`, choices);
  if (candidates[0]) return candidates[0];
  if (failed[0]) throw failed[0].error;
  const kinds = resources.map((resource) => resource.kind);
  throw new NotRecordable('live-missing', `the cluster has no kind ${kind}`, didYouMean(kind, kinds));
}

function keyOf(object: KubeObject, key: string): string {
  const value = valueAt(object, ['data', key]);
  if (typeof value === 'string') return object.kind === 'Secret' ? Buffer.from(value, 'base64').toString() : value;
  if (valueAt(object, ['binaryData', key]) !== undefined) {
    const hint = `for its base64, use field: ${formatPath(['binaryData', key])}`;
    throw new NotRecordable('reference', `key ${key} of ${describeObject(object)} is not text`, hint);
  }
  throw new NotRecordable('live-missing', `${describeObject(object)} has no key ${key}`, suggestKey(key, object.data));
}

function fieldOf(object: KubeObject, field: string): Json {
  const path = parsePath(field)!;
  return path.reduce<Json>((parent, step, index) => {
    const child = valueAt(parent, [step]) ?? null;
    if (child !== null) return child;
    const message = `${describeObject(object)} has no field ${formatPath(path.slice(0, index + 1))}`;
    throw new NotRecordable('live-missing', message, suggestKey(String(step), parent));
  }, object);
}

const MOST_KEYS_LISTED = 10;

function suggestKey(wanted: string, map: Json | undefined): string | undefined {
  const keys = isObject(map) ? Object.keys(map).sort() : [];
  const canList = keys.length > 0 && keys.length <= MOST_KEYS_LISTED;
  return didYouMean(wanted, keys) ?? (canList ? `it has ${keys.join(', ')}` : undefined);
}

function expectPublic(value: Json, object: KubeObject, reference: LiveReference): void {
  const isCertificates = typeof value === 'string' && isOnlyCertificates(value);
  const what = describeLiveReference(reference);
  const refusal = (why: string): NotRecordable => new NotRecordable('live-secret', `${what} ${why}`, MOUNT_IT);
  if (isCertificates) return;
  if (holdsPrivateKey(value)) throw refusal('holds a private key');
  if (holdsUrlPassword(value)) throw refusal('holds a URL with a password');
  if (reference.kind === 'Secret') throw refusal('is not just certificates, which are all that a Secret may give');
  if (holdsSecret(value, object) || isOfEmbeddedSecret(value, object, reference)) throw refusal('holds a secret');
}

/** Known by its place, since the masker does not look for a very short value. */
function isOfEmbeddedSecret(value: Json, object: KubeObject, { field }: LiveReference): boolean {
  if (field === undefined) return false;
  const withoutSecrets = withoutValuesOf(new Set(embeddedSecrets(object)), object);
  return !isEqual(valueAt(withoutSecrets, parsePath(field)!), value);
}

/** Only a render with the value tells whether it is `writeOnly`. `masker` has seen that render. */
export function refuseWriteOnly({ reference, at }: LiveUse, value: Json, masker: Masker): Finding[] {
  if (!holdsWriteOnly(value, masker)) return [];
  const message = `${describeLiveReference(reference)} holds a value that is marked writeOnly`;
  return [errorAt(locationOf(at), 'live-secret', message, MOUNT_IT)];
}
