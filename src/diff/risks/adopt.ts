import { annotationOf, type KubeObject } from '../../kube/object.ts';
import { isCrd } from '../../schema/crd.ts';
import { isHook } from '../../sync/options.ts';
import { isTracked, TRACKING_ID, type Tracking } from '../../sync/tracking.ts';
import { own } from '../../util/json.ts';
import type { RiskDetail } from '../change.ts';

/** Argo CD marks no CRD and compares no hook, so neither is ever adopted. */
export function adoptions(desired: KubeObject, live: KubeObject, tracking: Tracking): RiskDetail[] {
  if (isCrd(desired) || isHook(desired) || isTracked(live, tracking)) return [];
  const owner = otherOwner(live, tracking);
  const state = owner ? `Argo CD tracks it for the app ${owner}` : 'it exists, and Argo CD does not track it';
  return [{ risk: 'adopt', message: `${state}; a sync takes it over for ${tracking.app}`, blocks: false }];
}

export function otherOwner(live: KubeObject, tracking: Tracking): string | undefined {
  const app =
    tracking.method === 'label'
      ? own(live.metadata.labels ?? {}, tracking.labelKey)
      : annotationOf(live, TRACKING_ID)?.split(':')[0];
  return app && isTracked(live, { ...tracking, app }) ? app : undefined;
}
