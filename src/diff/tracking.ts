import { annotationOf, type KubeObject } from '../kube/object.ts';
import { isCrd } from '../schema/crd.ts';
import {
  INSTALLATION_ID,
  INSTANCE_LABELS,
  isTracked,
  TRACKING_ID,
  wasWrittenByArgocd,
  withInstanceLabel,
  type Tracking,
} from '../sync/tracking.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { own } from '../util/json.ts';

/** The desired object as Argo CD applies it: with the annotations that it adds after the render, copied from the live one. */
export function withTracking(desired: KubeObject, live: KubeObject): KubeObject {
  const metadata = { ...desired.metadata };
  for (const key of [TRACKING_ID, INSTALLATION_ID]) {
    const value = annotationOf(live, key);
    if (value !== undefined) metadata.annotations = { ...metadata.annotations, [key]: value };
  }
  return { ...desired, metadata };
}

/** Tracking by label overwrites whatever the manifest or the live object has there. */
export function withAppLabel(desired: KubeObject, live: KubeObject, tracking: Tracking | undefined): KubeObject {
  // That an adopted object gains the label goes without saying.
  const hasLabel = tracking && own(live.metadata.labels ?? {}, tracking.labelKey) !== undefined;
  let labelled = tracking && (hasLabel || isTracked(live, tracking)) ? withInstanceLabel(desired, tracking) : desired;
  for (const key of INSTANCE_LABELS.filter((it) => mayTrackBy(it, tracking))) {
    const { metadata } = labelled;
    const [value, rendered] = [live.metadata, metadata].map(({ labels }) => own(labels ?? {}, key));
    if (typeof value === 'string' && value !== rendered && isTrackingLabel(value, live, rendered !== undefined))
      labelled = { ...labelled, metadata: { ...metadata, labels: { ...metadata.labels, [key]: value } } };
  }
  return labelled;
}

/** An Argo CD that tracks by annotation takes it for its own old mark, so it does not see that the label goes (Normalize). */
export function droppedInstanceLabel(
  before: KubeObject,
  after: KubeObject,
  tracking: Tracking | undefined,
): FieldPath | undefined {
  if (tracking?.method !== 'annotation' || isCrd(after)) return undefined;
  const path = ['metadata', 'labels', tracking.labelKey];
  return valueAt(before, path) !== undefined && valueAt(after, path) === undefined ? path : undefined;
}

/** No chart writes Argo CD's own key, so only the common one needs ruling out. */
function mayTrackBy(key: string, tracking: Tracking | undefined): boolean {
  if (!tracking || key !== INSTANCE_LABELS[0]) return true;
  return tracking.method === 'annotation' ? tracking.isGuessed === true : tracking.labelKey === key;
}

/** Charts write the instance label too, so the live object has to show that this one is Argo CD's. */
function isTrackingLabel(value: string, live: KubeObject, rendered: boolean): boolean {
  const app = annotationOf(live, TRACKING_ID)?.split(':')[0];
  if (app !== undefined) return !rendered && value === app.slice(0, 63).replace(/[^a-z\d]+$/i, '');
  // Tracking by label alone overwrites the rendered value.
  return wasWrittenByArgocd(live) || (!rendered && live.metadata.managedFields === undefined);
}
