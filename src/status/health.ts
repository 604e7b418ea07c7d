// Argo CD's health checks: GetResourceHealth in gitops-engine's pkg/health, and the health.lua files in its
// resource_customizations. In each, the first case that matches decides.
import { annotationOf, groupKindOf, type KubeObject } from '../kube/object.ts';
import { mapsAt, textAt } from '../util/field-path.ts';
import { mapsIn, own, type JsonObject } from '../util/json.ts';
import { tryParseJson } from '../yaml/json-text.ts';
import { conditionOf, degraded, healthy, progressing, withMessage, type HealthStatus } from './health-status.ts';
import {
  backendTlsPolicyHealth,
  gatewayClassHealth,
  gatewayHealth,
  grpcRouteHealth,
  httpRouteHealth,
} from './gateway-health.ts';
import { podHealth } from './pod-health.ts';
import {
  cronJobHealth,
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from './workload-health.ts';

const RULES: Record<string, (live: KubeObject) => HealthStatus> = {
  'APIService.apiregistration.k8s.io': apiServiceHealth,
  'BackendTLSPolicy.gateway.networking.k8s.io': backendTlsPolicyHealth,
  'Certificate.cert-manager.io': certificateHealth,
  'ClusterIssuer.cert-manager.io': issuerHealth,
  'CronJob.batch': cronJobHealth,
  'CustomResourceDefinition.apiextensions.k8s.io': crdHealth,
  'DaemonSet.apps': daemonSetHealth,
  'Deployment.apps': deploymentHealth,
  'Gateway.gateway.networking.k8s.io': gatewayHealth,
  'GatewayClass.gateway.networking.k8s.io': gatewayClassHealth,
  'GRPCRoute.gateway.networking.k8s.io': grpcRouteHealth,
  'HorizontalPodAutoscaler.autoscaling': autoscalerHealth,
  'HTTPRoute.gateway.networking.k8s.io': httpRouteHealth,
  'Ingress.networking.k8s.io': loadBalancerHealth,
  'Issuer.cert-manager.io': issuerHealth,
  'Job.batch': jobHealth,
  PersistentVolumeClaim: claimHealth,
  Pod: podHealth,
  'PodDisruptionBudget.policy': disruptionBudgetHealth,
  'ReplicaSet.apps': replicaSetHealth,
  'Route.route.openshift.io': routeHealth,
  Service: serviceHealth,
  'StatefulSet.apps': statefulSetHealth,
};

/** Undefined for a kind that has no rule. */
export function healthOf(live: KubeObject): HealthStatus | undefined {
  if (live.metadata.deletionTimestamp) return progressing('it is being deleted');
  return own(RULES, groupKindOf(live))?.(live);
}

function apiServiceHealth({ status }: KubeObject): HealthStatus {
  if (conditionOf(status, 'Available', 'True')) return healthy('available');
  return progressing(withMessage('not available', conditionOf(status, 'Available')));
}

function certificateHealth({ status }: KubeObject): HealthStatus {
  const issuing = conditionOf(status, 'Issuing', 'True');
  if (issuing) return progressing(withMessage('being issued', issuing));
  if (conditionOf(status, 'Ready', 'True')) return healthy('issued');
  const failure = conditionOf(status, 'Ready', 'False');
  return failure ? degraded(withMessage('not issued', failure)) : progressing('cert-manager has not seen it');
}

function issuerHealth({ status }: KubeObject): HealthStatus {
  if (conditionOf(status, 'Ready', 'True')) return healthy('ready to issue');
  const failure = conditionOf(status, 'Ready', 'False');
  return failure ? degraded(withMessage('it cannot issue', failure)) : progressing('cert-manager has not set it up');
}

/** A budget that allows no disruption for want of pods is doing its job. */
function disruptionBudgetHealth({ status }: KubeObject): HealthStatus {
  const conditions = mapsAt(status, 'conditions');
  const failure = conditions.find((it) => it.status === 'False' && it.reason !== 'InsufficientPods');
  if (failure) return degraded(withMessage('it cannot be computed', failure));
  return conditions.length > 0 ? healthy('in force') : progressing('its controller has not seen it');
}

function crdHealth({ status }: KubeObject): HealthStatus {
  if (mapsAt(status, 'conditions').length === 0) return progressing('the server has not seen it');
  const clash = conditionOf(status, 'NamesAccepted', 'False');
  if (clash) return degraded(withMessage('its names are refused', clash));
  if (!conditionOf(status, 'Established', 'True')) return degraded('not established');
  const violation = conditionOf(status, 'NonStructuralSchema', 'True');
  return violation ? degraded(withMessage('its schema is not structural', violation)) : healthy('established');
}

const SCALING_FAILURES = new Set([
  'AbleToScale FailedGetScale',
  'AbleToScale FailedUpdateScale',
  'ScalingActive FailedGetResourceMetric',
  'ScalingActive InvalidSelector',
]);

function autoscalerHealth(live: KubeObject): HealthStatus {
  for (const condition of scalingConditions(live)) {
    const type = textAt(condition, 'type');
    if (SCALING_FAILURES.has(`${type} ${textAt(condition, 'reason')}`))
      return degraded(withMessage('it cannot scale', condition));
    if ((type === 'AbleToScale' || type === 'ScalingLimited') && condition.status === 'True')
      return healthy('able to scale');
  }
  return progressing('not able to scale yet');
}

/** `autoscaling/v1` has no field for conditions, so the server writes them into an annotation. */
function scalingConditions(live: KubeObject): JsonObject[] {
  if (live.apiVersion !== 'autoscaling/v1') return mapsAt(live.status, 'conditions');
  return mapsIn(tryParseJson(annotationOf(live, 'autoscaling.alpha.kubernetes.io/conditions') ?? '[]'));
}

function serviceHealth(live: KubeObject): HealthStatus {
  return textAt(live.spec, 'type') === 'LoadBalancer' ? loadBalancerHealth(live) : healthy('exists');
}

function loadBalancerHealth({ status }: KubeObject): HealthStatus {
  const hasAddress = mapsAt(status, 'loadBalancer', 'ingress').length > 0;
  return hasAddress ? healthy('it has an address') : progressing('its load balancer has no address');
}

function claimHealth({ status }: KubeObject): HealthStatus {
  const phase = textAt(status, 'phase');
  if (phase === 'Bound') return healthy('bound');
  return phase === 'Lost' ? degraded('its volume is lost') : progressing('not bound to a volume');
}

function routeHealth({ status }: KubeObject): HealthStatus {
  const routers = mapsAt(status, 'ingress');
  const refusal = routers.map((router) => conditionOf(router, 'Admitted', 'False')).find(Boolean);
  if (refusal) return degraded(withMessage('a router refused it', refusal));
  const isAdmitted = routers.length > 0 && routers.every((router) => conditionOf(router, 'Admitted', 'True'));
  return isAdmitted ? healthy('admitted') : progressing('not admitted by every router');
}
