import type { KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import type { JsonObject } from '../util/json.ts';
import {
  conditionOf,
  countAt,
  degraded,
  healthy,
  progressing,
  withMessage,
  type HealthStatus,
} from './health-status.ts';

/** Follows getCorev1PodHealth in gitops-engine. */
export function podHealth(pod: KubeObject): HealthStatus {
  const { spec, status } = pod;
  const containers = mapsAt(status, 'containerStatuses');
  const restarts = textAt(spec, 'restartPolicy') === 'Always';
  const stuck = restarts && stuckContainer(containers);
  if (stuck) return degraded(stuck);

  switch (textAt(status, 'phase')) {
    case 'Pending':
      return progressing(whyPodIsStuck(pod) ?? 'pending');
    case 'Succeeded':
      return healthy('complete');
    case 'Failed':
      return degraded(failedContainer(pod) ?? withMessage('the pod failed', status));
    case 'Running':
      if (!restarts) return progressing('the pod has not finished');
      if (conditionOf(status, 'Ready', 'True')) return healthy('running');
      return containers.some((it) => valueAt(it, ['lastState', 'terminated']))
        ? degraded('not ready since a container restarted')
        : progressing('running, but not ready');
    default:
      return { health: 'Unknown', reason: withMessage('its node does not report', status) };
  }
}

/** What keeps a pod from starting, which is what a stalled workload's own status does not say. */
export function whyPodIsStuck(pod: KubeObject): string | undefined {
  const unscheduled = conditionOf(pod.status, 'PodScheduled', 'False');
  return unscheduled ? withMessage('not scheduled', unscheduled) : stuckContainer(containerStatusesOf(pod));
}

export function containerStatusesOf({ status }: KubeObject): JsonObject[] {
  return [...mapsAt(status, 'initContainerStatuses'), ...mapsAt(status, 'containerStatuses')];
}

function stuckContainer(statuses: readonly JsonObject[]): string | undefined {
  const stuck = statuses.find((it) => /^Err|Error$|BackOff$/.test(textAt(it, 'state', 'waiting', 'reason')));
  return stuck && `container ${textAt(stuck, 'name')} is in ${textAt(stuck, 'state', 'waiting', 'reason')}`;
}

/** Without the termination message, which may be the end of the container's log. */
function failedContainer(pod: KubeObject): string | undefined {
  const exitCode = (container: JsonObject): number => countAt(container, 'state', 'terminated', 'exitCode');
  const failed = containerStatusesOf(pod).find((it) => exitCode(it) !== 0);
  return failed && `container ${textAt(failed, 'name')} exited with code ${exitCode(failed)}`;
}
