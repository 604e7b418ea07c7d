// What the server accepts, and a controller then cannot carry out. Each check stays quiet unless the harm is near certain.
import type { Problem } from '../findings/finding.ts';
import { describeObject, groupKindOf, identityOf, type KubeObject } from '../kube/object.ts';
import { unmetKey } from '../kube/selector.ts';
import { rulesFor, type SyncPolicy } from '../sync/application.ts';
import { pointersLeftToOthers } from '../sync/ignore-differences.ts';
import { nodePortsOf, type RelatedObjects } from './related-objects.ts';
import type { Field } from './rules/field.ts';

/** A label holds 63 characters, and the controller adds a hyphen and a hash of up to ten. */
const MAX_STATEFUL_SET_NAME = 52;

export function willNotRun(root: Field, related: RelatedObjects, policy: SyncPolicy | undefined): Problem[] {
  switch (groupKindOf(root.context.object)) {
    case 'Deployment.apps':
      return [...autoscaledReplicas(root, related, policy), ...blockedRollingUpdate(root, related)];
    case 'StatefulSet.apps':
      return [...autoscaledReplicas(root, related, policy), ...longName(root.at('metadata', 'name'))];
    case 'Rollout.argoproj.io':
      return autoscaledReplicas(root, related, policy);
    case 'PodDisruptionBudget.policy':
      return blockedDrain(root.at('spec'), related);
    case 'Service':
      return takenNodePorts(root, related);
    default:
      return [];
  }
}

function autoscaledReplicas(root: Field, related: RelatedObjects, policy: SyncPolicy | undefined): Problem[] {
  const replicas = root.at('spec', 'replicas');
  // An autoscaler leaves a workload at zero alone.
  const autoscaler = replicas.number ? related.autoscalerOf(root) : undefined;
  if (!autoscaler || ignoresReplicas(root.context.object, policy)) return [];
  if (autoscaler.min === replicas.number && autoscaler.max === replicas.number) return [];
  const message = `${describeObject(autoscaler.object)} scales it, and each sync sets it back to ${replicas.number}`;
  const hint = 'leave replicas out, or have the Application ignore /spec/replicas with RespectIgnoreDifferences=true';
  return [{ rule: 'replicas-autoscaled', ...replicas.problem(message, hint) }];
}

function ignoresReplicas(object: KubeObject, policy: SyncPolicy | undefined): boolean {
  const rules = policy ? rulesFor(object, policy) : [];
  const paths = rules.flatMap((rule) => [...(rule.jsonPointers ?? []), ...(rule.jqPathExpressions ?? [])]);
  return (
    rules.some((rule) => rule.managedFieldsManagers?.length) ||
    [...paths, ...pointersLeftToOthers(object)].some((path) => /^[./]spec([./]replicas)?\??$/.test(path))
  );
}

/** With no pod allowed to be unavailable, the new pod must be ready before the old one gives up the claim. */
function blockedRollingUpdate(root: Field, related: RelatedObjects): Problem[] {
  const spec = root.at('spec');
  const volumes = spec.at('template', 'spec', 'volumes').items.filter((it) => it.has('persistentVolumeClaim'));
  if (volumes.length === 0 || !keepsEveryPod(spec)) return [];
  return volumes.flatMap((volume): Problem[] => {
    const name = volume.at('persistentVolumeClaim', 'claimName');
    const modes = related.find('PersistentVolumeClaim', name)?.at('spec', 'accessModes').items ?? [];
    const mode = modes.length === 1 ? modes[0]!.text : '';
    // Two pods on one node can share a ReadWriteOnce claim.
    if (mode !== 'ReadWriteOncePod' && !(mode === 'ReadWriteOnce' && avoidsItself(spec.at('template')))) return [];
    const message = `a rolling update never ends: the new pod waits for this ${mode} claim, which the old pod holds`;
    return [{ rule: 'rollout-needs-claim', ...name.problem(message, 'set strategy.type to Recreate') }];
  });
}

/** Follows ResolveFenceposts in the Deployment controller. */
function keepsEveryPod(spec: Field): boolean {
  const replicas = spec.at('replicas').number ?? 1;
  if (replicas === 0 || spec.at('strategy', 'type').text === 'Recreate') return false;
  const limit = (key: string, round: (count: number) => number): number =>
    round(podCount(spec.at('strategy', 'rollingUpdate', key), replicas) ?? replicas / 4);
  return limit('maxUnavailable', Math.floor) === 0 && limit('maxSurge', Math.ceil) > 0;
}

function avoidsItself(template: Field): boolean {
  const antiAffinity = template.at('spec', 'affinity', 'podAntiAffinity');
  return antiAffinity
    .at('requiredDuringSchedulingIgnoredDuringExecution')
    .items.some((term) => term.has('labelSelector') && selects(term.at('labelSelector'), template));
}

/** Follows getExpectedPodCount in the disruption controller, which rounds percentages up. */
function blockedDrain(spec: Field, related: RelatedObjects): Problem[] {
  const selector = spec.at('selector');
  // An empty selector also takes in the pods of other apps.
  if (!selector.at('matchLabels').entries.length && !selector.at('matchExpressions').items.length) return [];
  const templates = related.podsSelectedBy(selector.at('matchLabels')).filter((it) => selects(selector, it));
  const pods = templates.reduce((sum, template) => sum + mostReplicas(template, related), 0);
  const limit = spec.at(spec.has('maxUnavailable') ? 'maxUnavailable' : 'minAvailable');
  const isMost = limit.name === 'maxUnavailable';
  const blocks = (total: number): boolean => {
    const count = podCount(limit, total);
    return count !== undefined && (isMost ? count === 0 : Math.ceil(count) >= total);
  };
  // Some budgets allow no eviction however many pods there are. A drain passes over a DaemonSet's.
  const blocksAny = (isMost ? blocks(1) : limit.text === '100%') && templates.some(isScalable);
  if (Number.isNaN(pods) ? !blocksAny : pods === 0 || !blocks(pods)) return [];
  const which = pods === 1 ? 'its one pod never' : `none of its ${pods ? `${pods} ` : ''}pods`;
  const message = `it lets ${which} be evicted, so a node that runs one cannot be drained`;
  const hint = 'set maxUnavailable: 1 instead, or run more replicas than must stay available';
  return [{ rule: 'budget-blocks-drain', ...limit.problem(message, hint) }];
}

function isScalable(template: Field): boolean {
  return ['Deployment', 'StatefulSet'].includes(template.context.object.kind);
}

/** NaN where the manifests do not say, as for a DaemonSet or a workload that something else scales. */
function mostReplicas(template: Field, related: RelatedObjects): number {
  const root = template.parent?.parent;
  return (root && (related.autoscalerOf(root)?.max ?? root.at('spec', 'replicas').number)) ?? Number.NaN;
}

/** A number of pods, or a percentage of `total`, not yet rounded. */
function podCount({ number, text }: Field, total: number): number | undefined {
  return number ?? (/^\d+%$/.test(text) ? (Number.parseInt(text) * total) / 100 : undefined);
}

function selects(selector: Field, template: Field): boolean {
  return unmetKey(selector.value, template.at('metadata', 'labels').value) === undefined;
}

function longName(name: Field): Problem[] {
  if (name.text.length <= MAX_STATEFUL_SET_NAME) return [];
  const message = 'its pods cannot be created: their label controller-revision-hash would exceed 63 characters';
  const hint = `shorten the name from ${name.text.length} to ${MAX_STATEFUL_SET_NAME} characters`;
  return [{ rule: 'statefulset-name-length', ...name.problem(message, hint) }];
}

/** The server allocates a node port once for the whole cluster, whatever the protocol. */
function takenNodePorts(root: Field, related: RelatedObjects): Problem[] {
  return nodePortsOf(root).flatMap((port): Problem[] => {
    const first = related.firstServiceOn(port.number!);
    if (!first || identityOf(first) === identityOf(root.context.object)) return [];
    const message = `${describeObject(first)} asks for node port ${port.number} too, and the server gives it to only one`;
    return [{ rule: 'node-port-taken', ...port.problem(message, 'choose another port, or leave it out') }];
  });
}
