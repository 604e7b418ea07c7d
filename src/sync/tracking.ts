import { annotationOf, groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { mapsIn, own } from '../util/json.ts';
import { isHook } from './options.ts';
import { statefulSetClaimMatcher, looksLikeClaimOfSet, hasOwner } from './owners.ts';

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const INSTALLATION_ID = 'argocd.argoproj.io/installation-id';
/** Argo CD's default, and that of its Helm chart. */
export const INSTANCE_LABELS = ['app.kubernetes.io/instance', 'argocd.argoproj.io/instance'];
export const FIELD_MANAGER = 'argocd-controller';
/** Argo CD names no field manager unless it applies, so the server takes the program's name. */
export const UNNAMED_MANAGER = 'argocd-application-controller';
/** `helm install` writes it, and `helm template` does not. */
const HELM_RELEASE = 'meta.helm.sh/release-name';
export const TRACKING_METHODS = ['annotation', 'label', 'annotation+label'] as const;

export type TrackingMethod = (typeof TRACKING_METHODS)[number];

/** How Argo CD marks one app's objects. */
export interface Tracking {
  app: string;
  method: TrackingMethod;
  /** Nothing states the method: it is what the live objects suggest. */
  isGuessed?: boolean;
  labelKey: string;
  /** Empty if argocd-cm sets none; undefined if that could not be read. */
  installationId?: string | undefined;
}

/** What argocd-cm says of tracking, as far as that is known. */
export interface TrackingSettings {
  trackingMethod: TrackingMethod | undefined;
  labelKey: string | undefined;
  installationId: string | undefined;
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
  settings: TrackingSettings,
  stated?: TrackingMethod,
): Tracking {
  const configured = settings.trackingMethod;
  const usedKey = INSTANCE_LABELS.findLast((key) => live.some((object) => labelOf(object, key) === app));
  const labelKey = settings.labelKey ?? usedKey ?? INSTANCE_LABELS[0]!;
  // One annotated object settles it: charts write the instance label themselves.
  const looksLabelled =
    live.every((object) => annotationOf(object, TRACKING_ID) === undefined) &&
    live.some((object) => labelOf(object, labelKey) === app && mayBeSynced(object));
  return {
    app,
    method: stated ?? configured ?? (looksLabelled ? 'label' : 'annotation'),
    isGuessed: !stated && !configured,
    labelKey,
    installationId: settings.installationId,
  };
}

/** False for what Helm installed or a controller made, whose labels say nothing about Argo CD. */
function mayBeSynced(object: KubeObject): boolean {
  if (wasWrittenByArgocd(object)) return true;
  return isPrunable(object) && !looksLikeClaimOfSet(object) && annotationOf(object, HELM_RELEASE) === undefined;
}

export function wasWrittenByArgocd({ metadata }: KubeObject): boolean {
  return mapsIn(metadata.managedFields).some(({ manager }) => manager === FIELD_MANAGER);
}

/** The object with the marks that Argo CD adds after the render (SetAppInstance). A CRD gets none, so is never pruned. */
export function withMarks(object: KubeObject, tracking: Tracking): KubeObject {
  const { app, method, installationId } = tracking;
  const labelled = withInstanceLabel(object, tracking);
  if (method === 'label' || object.kind === 'CustomResourceDefinition') return labelled;
  const marks = {
    [TRACKING_ID]: trackingIdOf(object, app),
    ...(installationId && { [INSTALLATION_ID]: installationId }),
  };
  return { ...labelled, metadata: { ...labelled.metadata, annotations: { ...object.metadata.annotations, ...marks } } };
}

/** The label overwrites whatever the manifest has there. Beside the annotation, it is cut to a valid length. */
export function withInstanceLabel(object: KubeObject, { app, method, labelKey }: Tracking): KubeObject {
  if (method === 'annotation' || object.kind === 'CustomResourceDefinition') return object;
  const value = method === 'label' ? app : app.slice(0, 63).replace(/[^a-z\d]+$/i, '');
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, [labelKey]: value } } };
}

export function trackingIdOf({ apiVersion, kind, metadata }: KubeObject, app: string): string {
  return `${app}:${groupOf(apiVersion)}/${kind}:${metadata.namespace ?? ''}/${metadata.name}`;
}

/** Follows GetAppName and isSelfReferencedObj in Argo CD. */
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

/**
 * Tells whether Argo CD would count one of the `live` objects as left over, once the render no longer holds it.
 * A removed app takes its hooks along.
 */
export function pruneMatcher(
  tracking: Tracking,
  live: readonly KubeObject[],
  isRemoved = false,
): (object: KubeObject) => boolean {
  const isClaimOfSet = statefulSetClaimMatcher(live);
  return (object) => isTracked(object, tracking) && isPrunable(object, isRemoved) && !isClaimOfSet(object);
}

function isPrunable(object: KubeObject, withHooks = false): boolean {
  return !hasOwner(object) && (withHooks || !isHook(object)) && !isExcludedKind(object);
}

function labelOf(object: KubeObject, key: string): string | undefined {
  return own(object.metadata.labels ?? {}, key);
}
