import type { KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import {
  conditionOf,
  countAt,
  degraded,
  healthy,
  progressing,
  withMessage,
  suspended,
  type HealthStatus,
} from './health-status.ts';

const UNOBSERVED = progressing('its controller has not seen the latest change');

export function deploymentHealth({ metadata, spec, status }: KubeObject): HealthStatus {
  if (valueAt(spec, ['paused']) === true) return suspended('the rollout is paused');
  if (countAt(status, 'observedGeneration') < countAt(metadata, 'generation')) return UNOBSERVED;
  const progress = conditionOf(status, 'Progressing');
  if (progress?.reason === 'ProgressDeadlineExceeded') return degraded(withMessage('the rollout timed out', progress));

  const wanted = countAt(spec, 'replicas');
  const updated = countAt(status, 'updatedReplicas');
  const available = countAt(status, 'availableReplicas');
  const old = countAt(status, 'replicas') - updated;
  if (updated < wanted)
    return progressing(withMessage(share(updated, wanted, 'updated'), conditionOf(status, 'ReplicaFailure', 'True')));
  if (old > 0) return progressing(`old pods yet to stop: ${old}`);
  return (available < updated ? progressing : healthy)(share(available, updated, 'available'));
}

export function statefulSetHealth({ metadata, spec, status }: KubeObject): HealthStatus {
  if (countAt(status, 'observedGeneration') < countAt(metadata, 'generation')) return UNOBSERVED;
  const wanted = countAt(spec, 'replicas');
  const ready = countAt(status, 'readyReplicas');
  if (ready < wanted) return progressing(share(ready, wanted, 'ready'));

  const strategy = valueAt(spec, ['updateStrategy']);
  if (valueAt(strategy, ['rollingUpdate'])) {
    const updated = countAt(status, 'updatedReplicas');
    const due = wanted - countAt(strategy, 'rollingUpdate', 'partition');
    if (updated < due) return progressing(share(updated, due, 'updated'));
  } else if (textAt(strategy, 'type') !== 'OnDelete') {
    const revision = textAt(status, 'updateRevision');
    if (revision !== textAt(status, 'currentRevision')) return progressing(`rolling out revision ${revision}`);
  }
  return healthy(share(ready, wanted, 'ready'));
}

export function daemonSetHealth({ metadata, spec, status }: KubeObject): HealthStatus {
  if (countAt(status, 'observedGeneration') < countAt(metadata, 'generation')) return UNOBSERVED;
  const wanted = countAt(status, 'desiredNumberScheduled');
  const updated = countAt(status, 'updatedNumberScheduled');
  const available = countAt(status, 'numberAvailable');
  const rolls = textAt(spec, 'updateStrategy', 'type') !== 'OnDelete';
  if (rolls && updated < wanted) return progressing(share(updated, wanted, 'updated'));
  return (rolls && available < wanted ? progressing : healthy)(share(available, wanted, 'available'));
}

export function replicaSetHealth({ metadata, spec, status }: KubeObject): HealthStatus {
  if (countAt(status, 'observedGeneration') < countAt(metadata, 'generation')) return UNOBSERVED;
  const failure = conditionOf(status, 'ReplicaFailure', 'True');
  if (failure) return degraded(withMessage('it cannot create its pods', failure));
  const wanted = countAt(spec, 'replicas');
  const available = countAt(status, 'availableReplicas');
  return (available < wanted ? progressing : healthy)(share(available, wanted, 'available'));
}

export function jobHealth({ status }: KubeObject): HealthStatus {
  const failure = conditionOf(status, 'Failed');
  if (failure) return degraded(withMessage('the job failed', failure));
  if (conditionOf(status, 'Suspended', 'True')) return suspended('the job is suspended');
  if (conditionOf(status, 'Complete')) return healthy('complete');
  // Argo CD takes any Suspended condition for an end, even the false one of a job that was resumed.
  return conditionOf(status, 'Suspended') ? healthy('resumed') : progressing('the job has not finished');
}

/** Argo CD calls it degraded only once it has succeeded before: a first run may simply not have ended. */
export function cronJobHealth({ spec, status }: KubeObject): HealthStatus {
  if (valueAt(spec, ['suspend']) === true) return healthy('suspended');
  if (!status) return progressing('the server has not seen it');
  const [scheduled, succeeded] = [textAt(status, 'lastScheduleTime'), textAt(status, 'lastSuccessfulTime')];
  if (!scheduled) return healthy('not scheduled yet');
  if (!succeeded) return healthy('no run has succeeded yet');
  if (mapsAt(status, 'active').length > 0) return healthy('a job is running');
  return succeeded < scheduled
    ? degraded(`its run of ${scheduled} did not succeed`)
    : healthy('its last run succeeded');
}

function share(part: number, whole: number, state: string): string {
  return `${part}/${whole} pods ${state}`;
}
