import { own } from '../manifest/json.ts';
import { annotationOf, groupKindOf, groupOf, type KubeObject } from '../manifest/object.ts';
import { isHook } from './hooks.ts';

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const INSTALLATION_ID = 'argocd.argoproj.io/installation-id';
/** Argo CD's default, and that of its Helm chart. */
export const INSTANCE_LABELS = ['app.kubernetes.io/instance', 'argocd.argoproj.io/instance'];
export const TRACKING_METHODS = ['annotation', 'label', 'annotation+label'] as const;

export type TrackingMethod = (typeof TRACKING_METHODS)[number];

/** How Argo CD marks one app's objects. */
export interface Tracking {
  app: string;
  method: TrackingMethod;
  labelKey: string;
  /** Empty if argocd-cm sets none; undefined if that could not be read. */
  installationId?: string | undefined;
}

/** Kinds that Argo CD does not watch, always or in its stock installation. */
const EXCLUDED_KINDS = new Set([
  'Event',
  'Event.events.k8s.io',
  'Lease.coordination.k8s.io',
  'Endpoints',
  'EndpointSlice.discovery.k8s.io',
  'CertificateSigningRequest.certificates.k8s.io',
  'CertificateRequest.cert-manager.io',
  'CiliumEndpoint.cilium.io',
  'CiliumIdentity.cilium.io',
]);

export function isExcludedKind(type: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return EXCLUDED_KINDS.has(groupKindOf(type));
}

/** What was stated, else what argocd-cm says, else what the marks on the live objects show. */
export function trackingFor(
  app: string,
  live: readonly KubeObject[],
  settings: KubeObject | undefined,
  stated?: TrackingMethod,
): Tracking {
  const setting = (key: string): string | undefined =>
    own(settings?.data as Record<string, string> | undefined, key) || undefined;
  const configured = TRACKING_METHODS.find((method) => method === setting('application.resourceTrackingMethod'));
  // One annotated object settles it: charts write the instance label themselves, and pass it on to claims.
  const seen = live.some((object) => annotationOf(object, TRACKING_ID) !== undefined) ? 'annotation' : 'label';
  const usedKey = INSTANCE_LABELS.findLast((key) => live.some((object) => labelOf(object, key) === app));
  return {
    app,
    method: stated ?? configured ?? seen,
    labelKey: setting('application.instanceLabelKey') ?? usedKey ?? INSTANCE_LABELS[0]!,
    installationId: settings && (setting('installationID') ?? ''),
  };
}

export function trackingIdOf({ apiVersion, kind, metadata }: KubeObject, app: string): string {
  return `${app}:${groupOf(apiVersion)}/${kind}:${metadata.namespace ?? ''}/${metadata.name}`;
}

export function isTracked(object: KubeObject, { app, method, labelKey, installationId }: Tracking): boolean {
  if (method === 'label') return labelOf(object, labelKey) === app;
  if (installationId && annotationOf(object, INSTALLATION_ID) !== installationId) return false;
  // Controllers copy annotations to the objects that they make, so the id has to name the object itself.
  const [, owner, type, namespace, name] =
    /^([^:]*):([^:]*):([^/]*)\/(.*)$/s.exec(annotationOf(object, TRACKING_ID) ?? '') ?? [];
  const { apiVersion, kind, metadata } = object;
  return (
    owner === app &&
    type === `${groupOf(apiVersion)}/${kind}` &&
    name === metadata.name &&
    (!metadata.namespace || namespace === metadata.namespace)
  );
}

/** Whether any tracking method could take the object for one of this app's. */
export function mentionsApp(object: KubeObject, app: string): boolean {
  return (
    Boolean(annotationOf(object, TRACKING_ID)?.startsWith(`${app}:`)) ||
    Object.values(object.metadata.labels ?? {}).includes(app)
  );
}

/** Whether Argo CD would count the object as left over, once the render no longer holds it. */
export function isPruneCandidate(object: KubeObject, tracking: Tracking): boolean {
  const { ownerReferences } = object.metadata;
  const isOwned = Array.isArray(ownerReferences) && ownerReferences.length > 0;
  return isTracked(object, tracking) && !isOwned && !isHook(object) && !isExcludedKind(object);
}

function labelOf(object: KubeObject, key: string): string | undefined {
  return own(object.metadata.labels ?? {}, key);
}
