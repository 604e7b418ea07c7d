// A pod reads its variables and its subPath mounts once, when it starts.
import type { Change } from '../diff/change.ts';
import type { Write } from '../diff/write.ts';
import type { Finding, Problem } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { whereEditable } from '../sources/components.ts';
import { skippedRules } from '../sync/ownership.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { isEqual, isObject, own, type Json, type JsonObject } from '../util/json.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import { findingFor } from '../yaml/sourced.ts';
import type { ObjectResults } from './objects.ts';

const LONG_RUNNING = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps']);
/** The annotations of Reloader and Wave, which restart a workload when its configuration changes. */
const RESTARTER = /reloader\.stakater\.com\/(auto|search|reload)$|^wave\.pusher\.com\/update-on-config-change$/;
const MAX_NAMED = 3;

/** What a pod takes from a ConfigMap or Secret: one key, or without it, all. */
interface Read {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  key?: string;
}

/** A warning for each changed ConfigMap or Secret whose old values stay in pods that the sync does not restart. */
export function staleConfigWarnings({ manifests, origins }: RenderedApp, writes: ObjectResults['writes']): Finding[] {
  const problems = staleConfigProblems(writes);
  if (problems.size === 0) return [];
  return manifests.flatMap((manifest, index) => {
    const problem = problems.get(manifest.value);
    if (!problem || skippedRules(manifest.value).includes(problem.rule)) return [];
    const finding = { ...findingFor(manifest, problem), ...about(manifest.value) };
    return origins ? whereEditable(finding, origins[index]!) : finding;
  });
}

function staleConfigProblems(writes: ObjectResults['writes']): Map<KubeObject, Problem> {
  const problems = new Map<KubeObject, Problem>();
  const configs = writes.filter(({ change }) => change.action === 'update' && /^(ConfigMap|Secret)$/.test(change.kind));
  if (configs.length === 0) return problems;
  const reads = groupBy(
    writes
      .filter(keepsItsPods)
      .flatMap(({ change, write }) => readsAtStart(write.desired).map((it) => ({ ...it, change }))),
    ({ kind, name, change }) => `${kind}/${change.namespace}/${name}`,
  );
  for (const { write, change } of configs) {
    const keys = changedKeys(write);
    const stale = (reads.get(`${change.kind}/${change.namespace}/${change.name}`) ?? []).filter(({ key }) =>
      key === undefined ? keys.length > 0 : keys.includes(key),
    );
    const readers = [...new Set(stale.map((it) => `${it.change.kind} ${it.change.name}`))];
    if (readers.length === 0) continue;
    problems.set(write.rendered, {
      rule: 'stale-config',
      severity: 'warning',
      path: ['metadata', 'name'],
      message: `this change does not restart ${firstOf(readers, MAX_NAMED, String).join(', ')}, whose pods keep the old values`,
      hint: 'put a checksum of it in an annotation of the pod template, or run kubectl rollout restart after the sync',
    });
  }
  return problems;
}

function keepsItsPods({ write: { desired, live, verb }, change }: { write: Write; change: Change }): boolean {
  if (!live || verb === 'recreate' || !LONG_RUNNING.has(groupKindOf(desired))) return false;
  const annotations = [desired, valueAt(desired, ['spec', 'template'])].map((it) =>
    mapAt(it, 'metadata', 'annotations'),
  );
  return (
    !change.risks.includes('restart') &&
    valueAt(desired, ['spec', 'replicas']) !== 0 &&
    !annotations.flatMap(Object.entries<Json>).some(([key, value]) => RESTARTER.test(key) && value !== 'false')
  );
}

function changedKeys({ update }: Write): string[] {
  return ['data', 'binaryData'].flatMap((field) => {
    const [before, after] = [mapAt(update?.before, field), mapAt(update?.after, field)];
    return Object.keys({ ...before, ...after }).filter((key) => !isEqual(own(before, key), own(after, key)));
  });
}

/** Init containers are left out: they have ended, and may use a value only to set something up. */
function readsAtStart(workload: KubeObject): Read[] {
  const pod = valueAt(workload, ['spec', 'template', 'spec']);
  const volumes = new Map(mapsAt(pod, 'volumes').map((volume) => [volume.name, volume]));
  return mapsAt(pod, 'containers').flatMap((container) => [
    ...mapsAt(container, 'envFrom').flatMap((it) => referenceIn(it, 'configMapRef', 'secretRef')),
    ...mapsAt(container, 'env').flatMap((it) => referenceIn(it.valueFrom, 'configMapKeyRef', 'secretKeyRef')),
    ...mapsAt(container, 'volumeMounts').flatMap((it) => subPathRead(textAt(it, 'subPath'), volumes.get(it.name))),
  ]);
}

function subPathRead(subPath: string, volume: JsonObject | undefined): Read[] {
  if (subPath === '') return [];
  const items = [...mapsAt(volume, 'configMap', 'items'), ...mapsAt(volume, 'secret', 'items')];
  const item = items.find(({ path }) => path === subPath);
  return referenceIn(volume, 'configMap', 'secret').map((it) => ({ ...it, key: textAt(item, 'key') || subPath }));
}

function referenceIn(owner: Json | undefined, configMap: string, secret: string): Read[] {
  const [kind, field] = valueAt(owner, [configMap])
    ? (['ConfigMap', configMap] as const)
    : (['Secret', secret] as const);
  const [name, key] = [textAt(owner, field, 'name') || textAt(owner, field, 'secretName'), textAt(owner, field, 'key')];
  return name ? [{ kind, name, ...(key && { key }) }] : [];
}

function mapAt(value: Json | undefined, ...path: string[]): JsonObject {
  const map = valueAt(value, path);
  return isObject(map) ? map : {};
}
