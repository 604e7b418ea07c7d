// How Argo CD's verdict on an object differs from the server's: what it never sees in sync, and what it cannot read.
import { appliesServerSide } from '../../diff/options.ts';
import { dropsUnknownFields, withoutUnknownFields } from '../../diff/unknown-fields.ts';
import type { Problem } from '../../findings/finding.ts';
import type { RuleId } from '../../findings/rules.ts';
import { groupKindOf, isSecret, type KubeObject } from '../../kube/object.ts';
import { normalForm } from '../../schema/normal/normal-form.ts';
import { rulesFor, type SyncPolicy } from '../../sync/application.ts';
import { parseJqPath } from '../../sync/jq-path.ts';
import { needsOf } from '../../sync/needs.ts';
import { hasSyncOption, isHook } from '../../sync/options.ts';
import type { TrackingMethod } from '../../sync/tracking.ts';
import { fromPointer, startsWith, valueAt, type FieldPath } from '../../util/field-path.ts';
import { groupBy } from '../../util/group.ts';
import { isEqual, isObject, type Json } from '../../util/json.ts';
import type { ClusterContext } from '../../validate/context.ts';
import { errorsIn } from '../../validate/validate.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { lastingDifferences, type Comparison, type Difference } from './lasting-differences.ts';

/** One Application's sync, as far as it does not depend on live state. */
export interface PlannedSync {
  parts: readonly RenderedApp[];
  /** Those of their objects that Argo CD applies. */
  desired: readonly KubeObject[];
  policy: SyncPolicy;
  serverSide: boolean;
  trackingMethod: TrackingMethod;
}

const UNKNOWN_TO_SERVER = new Set<RuleId>(['unknown-field', 'too-new', 'removed-field']);

/** Turns the problems that validation found in an object into those that it has when Argo CD syncs it. */
export function outOfSyncCheck(
  sync: PlannedSync,
  cluster: ClusterContext,
): (object: KubeObject, problems: readonly Problem[]) => Promise<Problem[]> {
  const { parts, desired, policy } = sync;
  const twins = new Map(parts.flatMap(twinsIn));
  const autoscalers = desired.filter((it) => groupKindOf(it) === 'HorizontalPodAutoscaler.autoscaling');

  return async (object, problems) => {
    const dropped = await droppedFields(object, problems, sync, cluster);
    const kept = problems.map((it): Problem => (dropped.includes(it) ? { ...it, severity: 'warning' } : it));
    const all = [...kept, ...unmarkable(object, sync.trackingMethod)];
    if (isHook(object) || all.some(({ severity }) => severity !== 'warning')) return all;

    const differences = [
      ...dropped
        .filter(({ path }) => valueAt(object, path) !== null && path[0] !== 'status')
        .map(({ path }) => ({ path, cause: 'the server drops this field', fix: 'correct its name, or remove it' })),
      ...lastingDifferences({
        object,
        kind: cluster.catalog.find(object.apiVersion, object.kind),
        comparison: comparisonOf(object, sync),
        isServerSideApply: appliesServerSide(object, sync),
      }),
      ...autoscalers.flatMap((autoscaler) => scaledAway(object, autoscaler)),
      ...madeUpFields(object, twins.get(object)),
    ].filter((it) => !mayBeIgnored(it, object, policy));
    // One warning for a field is enough, and this one says more.
    const others = all.filter(
      ({ rule, path }) => rule !== 'replicas-autoscaled' || !differences.some((it) => isEqual([...it.path], [...path])),
    );
    return [...others, ...Array.from(groupBy(differences, ({ cause }) => cause).values(), warningOf)];
  };
}

function comparisonOf(object: KubeObject, { policy, serverSide }: PlannedSync): Comparison {
  if (policy.serverSideDiff) return 'server-side';
  const option = 'ServerSideApply=true';
  return serverSide || policy.options.includes(option) || hasSyncOption(object, option) ? 'structured' : 'three-way';
}

/** The errors for unknown fields, if the object is valid once the server has dropped those. */
async function droppedFields(
  object: KubeObject,
  problems: readonly Problem[],
  sync: PlannedSync,
  cluster: ClusterContext,
): Promise<Problem[]> {
  const unknown = problems.filter(({ rule }) => UNKNOWN_TO_SERVER.has(rule));
  const kind = cluster.catalog.find(object.apiVersion, object.kind);
  if (unknown.length === 0 || !kind || !dropsUnknownFields(object, sync)) return [];
  // keelson's plugin refuses them before the server sees them.
  if (sync.parts.some(({ app }) => app)) return [];
  // The error for a misspelt field also stands for the lack of the field that was meant.
  const stored = withoutUnknownFields(kind.custom ? normalForm(object, kind) : object, kind.schema);
  return (await errorsIn(stored, cluster)).length === 0 ? unknown : [];
}

/** Argo CD cannot add its mark to a map that holds a null, and then renders nothing of the app (SetAppInstance). */
function unmarkable(object: KubeObject, method: TrackingMethod): Problem[] {
  if (object.kind === 'CustomResourceDefinition') return [];
  const maps = [...(method === 'label' ? [] : ['annotations']), ...(method === 'annotation' ? [] : ['labels'])];
  return maps.flatMap((map) =>
    Object.entries(object.metadata[map] ?? {})
      .filter(([, value]) => value === null)
      .map(([key]) => ({
        rule: 'wrong-type' as const,
        path: ['metadata', map, key],
        message: `Argo CD cannot read ${map} with a null value, and stops syncing the whole app`,
        hint: 'write "", or remove the key',
      })),
  );
}

/** Within the autoscaler's range the two may agree for a long time. */
function scaledAway(object: KubeObject, autoscaler: KubeObject): Difference[] {
  const { name, namespace } = object.metadata;
  const [target] = needsOf(autoscaler);
  if (target?.kind !== groupKindOf(object) || target.name !== name || target.namespace !== namespace) return [];
  const path = ['spec', 'replicas'];
  const replicas = Number(valueAt(object, path) ?? 0);
  const [least, most] = ['minReplicas', 'maxReplicas'].map((key) => Number(valueAt(autoscaler, ['spec', key]) ?? 1));
  // An autoscaler leaves a workload with no replicas alone.
  if (replicas === 0 || (replicas >= least! && replicas <= most!)) return [];
  const cause = `the autoscaler ${autoscaler.metadata.name} moves replicas into its own range`;
  return [{ path, cause, fix: 'remove the field', isByController: true }];
}

/** Each object with its like from a second render. They pair up by position, since a name may be made up too. */
function twinsIn({ manifests, again }: RenderedApp): [KubeObject, KubeObject][] {
  return again?.length === manifests.length ? manifests.map(({ value }, index) => [value, again[index]!]) : [];
}

function madeUpFields(object: KubeObject, twin: KubeObject | undefined): Difference[] {
  if (!twin) return [];
  const cause = 'the chart makes this value up again for each commit';
  const fix =
    "give the chart a fixed value, or list the field in the Application's ignoreDifferences, with RespectIgnoreDifferences=true";
  // Only the first render has been given the cluster's default namespace.
  return differingPaths(object, { ...twin, metadata: { ...twin.metadata, namespace: object.metadata.namespace! } }).map(
    (path) => ({ path, cause, fix }),
  );
}

function differingPaths(a: Json | undefined, b: Json | undefined, path: FieldPath = []): FieldPath[] {
  if (isEqual(a, b)) return [];
  const steps = Array.isArray(a) ? [...a.keys()] : isObject(a) ? Object.keys(a) : undefined;
  return steps?.flatMap((step) => differingPaths(valueAt(a, [step]), valueAt(b, [step]), [...path, step])) ?? [path];
}

/** True as well where keelson cannot tell what a rule ignores. */
function mayBeIgnored({ path, isByController }: Difference, object: KubeObject, policy: SyncPolicy): boolean {
  const compared = isSecret(object) && path[0] === 'stringData' ? ['data', ...path.slice(1)] : path;
  return rulesFor(object, policy).some(({ jsonPointers = [], jqPathExpressions = [], managedFieldsManagers = [] }) => {
    const ignored = [
      ...jsonPointers.map((pointer) => fromPointer(pointer, object)),
      ...jqPathExpressions.flatMap((expression) => parseJqPath(expression)?.(object) ?? [[]]),
    ];
    return ignored.some((it) => startsWith(compared, it)) || (isByController && managedFieldsManagers.length > 0);
  });
}

function warningOf([first, ...others]: Difference[]): Problem {
  const more = others.length > 0 ? ` (and ${others.length} more like it)` : '';
  return {
    rule: 'stays-out-of-sync',
    severity: 'warning',
    path: first!.path,
    part: 'key',
    message: `${first!.cause}, so the app stays OutOfSync`,
    hint: first!.fix + more,
  };
}
