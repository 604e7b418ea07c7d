import { annotationOf, type KubeObject } from '../kube/object.ts';
import {
  INSTALLATION_ID,
  INSTANCE_LABELS,
  isTracked,
  TRACKING_ID,
  wasWrittenByArgocd,
  withInstanceLabel,
  type Tracking,
} from '../sync/tracking.ts';
import { own } from '../util/json.ts';

/** The desired object as Argo CD applies it: with the marks that it adds after the render, copied from the live one. */
export function withTracking(desired: KubeObject, live: KubeObject): KubeObject {
  const metadata = { ...desired.metadata };
  for (const key of [TRACKING_ID, INSTALLATION_ID]) {
    const value = annotationOf(live, key);
    if (value !== undefined) metadata.annotations = { ...metadata.annotations, [key]: value };
  }
  for (const key of INSTANCE_LABELS) {
    const value = own(live.metadata.labels ?? {}, key);
    if (typeof value === 'string' && isTrackingLabel(value, live, own(metadata.labels ?? {}, key) !== undefined)) {
      metadata.labels = { ...metadata.labels, [key]: value };
    }
  }
  return { ...desired, metadata };
}

/** Tracking by label overwrites whatever the manifest or the live object has there. */
export function withAppLabel(desired: KubeObject, live: KubeObject, tracking: Tracking | undefined): KubeObject {
  // That an adopted object gains the label goes without saying.
  const hasLabel = tracking && own(live.metadata.labels ?? {}, tracking.labelKey) !== undefined;
  return tracking && (hasLabel || isTracked(live, tracking)) ? withInstanceLabel(desired, tracking) : desired;
}

/** Charts write the instance label too, so the live object has to show that this one is Argo CD's. */
function isTrackingLabel(value: string, live: KubeObject, rendered: boolean): boolean {
  const app = annotationOf(live, TRACKING_ID)?.split(':')[0];
  if (app !== undefined) return !rendered && value === app.slice(0, 63).replace(/[^a-z\d]+$/i, '');
  // Tracking by label alone overwrites the rendered value.
  return wasWrittenByArgocd(live) || (!rendered && live.metadata.managedFields === undefined);
}
