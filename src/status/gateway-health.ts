// Follows the health.lua files of gateway.networking.k8s.io in Argo CD's resource_customizations.
import type { KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { conditionOf, degraded, healthy, progressing, withMessage, type HealthStatus } from './health-status.ts';

const UNSEEN = progressing('its controller has not reported on it');

export function gatewayClassHealth(live: KubeObject): HealthStatus {
  const accepted = conditionsOf(live.status).find((it) => it.type === 'Accepted' && isCurrent(it, live));
  if (accepted?.status === 'True') return healthy('accepted');
  return accepted?.status === 'False' ? degraded(withMessage('not accepted', accepted)) : UNSEEN;
}

export function gatewayHealth({ status }: KubeObject): HealthStatus {
  const listeners = mapsAt(status, 'listeners');
  const trouble = [troubleOf('it', status), ...listeners.map((it) => troubleOf(`listener ${textAt(it, 'name')}`, it))];
  const isSeen = valueAt(status, ['conditions']) !== undefined || listeners.length > 0;
  return trouble.find(Boolean) ?? (isSeen ? healthy('programmed') : UNSEEN);
}

export function httpRouteHealth(live: KubeObject): HealthStatus {
  const parents = mapsAt(live.status, 'parents');
  return healthAmong(parents.filter((parent) => conditionsOf(parent).every((it) => isCurrent(it, live))));
}

/** Unlike for an HTTPRoute, Argo CD also believes what a parent said of an earlier generation. */
export function grpcRouteHealth({ status }: KubeObject): HealthStatus {
  return healthAmong(mapsAt(status, 'parents'));
}

export function backendTlsPolicyHealth(live: KubeObject): HealthStatus {
  const conditions = mapsAt(live.status, 'ancestors').flatMap(conditionsOf);
  if (!conditions.every((it) => isCurrent(it, live))) return UNSEEN;
  const unmet = conditions.find((it) => (it.type === 'Accepted' || it.type === 'ResolvedRefs') && it.status !== 'True');
  if (unmet) return degraded(withMessage('a gateway cannot use it', unmet));
  return conditions.some(({ type }) => type === 'Accepted') ? healthy('accepted') : UNSEEN;
}

function healthAmong(parents: readonly JsonObject[]): HealthStatus {
  const trouble = parents.map((it) => troubleOf(`its route on ${textAt(it, 'parentRef', 'name')}`, it));
  return trouble.find(Boolean) ?? (parents.flatMap(conditionsOf).length > 0 ? healthy('accepted') : UNSEEN);
}

/** Gateways, their listeners and the parents of a route all report these three conditions. */
function troubleOf(subject: string, status: Json | undefined): HealthStatus | undefined {
  const unresolved = conditionOf(status, 'ResolvedRefs', 'False');
  if (unresolved) return degraded(withMessage(`${subject} has a broken reference`, unresolved));
  const refusal = conditionOf(status, 'Accepted', 'False');
  if (refusal) return degraded(withMessage(`${subject} is not accepted`, refusal));
  const pending = conditionsOf(status).find((it) => it.type === 'Programmed' && it.status !== 'True');
  return pending && progressing(withMessage(`${subject} is not programmed`, pending));
}

function conditionsOf(status: Json | undefined): JsonObject[] {
  return mapsAt(status, 'conditions');
}

function isCurrent({ observedGeneration }: JsonObject, { metadata: { generation } }: KubeObject): boolean {
  return observedGeneration === undefined || generation === undefined || observedGeneration === generation;
}
