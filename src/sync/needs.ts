// What an object cannot become healthy without.
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { podPathOf } from '../kube/workload.ts';
import { mapsAt, textAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { own } from '../util/json.ts';

export interface Need {
  /** As `Kind.group`. */
  kind: string;
  name: string;
  /** That of the needing object, which a cluster-scoped kind ignores. */
  namespace: string | undefined;
  /** The one key of a ConfigMap or Secret that is read. */
  key?: string;
  /** Where the name is written. */
  path: FieldPath;
}

const GATEWAY_API = 'gateway.networking.k8s.io';

const NEEDS: Record<string, (object: KubeObject) => Need[]> = {
  PersistentVolumeClaim: (it) => named(it, 'StorageClass.storage.k8s.io', ['spec', 'storageClassName']),
  'APIService.apiregistration.k8s.io': (it) => referenced(it, ['spec', 'service'], 'Service'),
  'Certificate.cert-manager.io': (it) => referenced(it, ['spec', 'issuerRef'], 'Issuer', 'cert-manager.io'),
  'Issuer.cert-manager.io': (it) => named(it, 'Secret', ['spec', 'ca', 'secretName']),
  'ExternalSecret.external-secrets.io': (it) =>
    referenced(it, ['spec', 'secretStoreRef'], 'SecretStore', 'external-secrets.io'),
  'HorizontalPodAutoscaler.autoscaling': (it) => {
    const target = valueAt(it, ['spec', 'scaleTargetRef']);
    const kind = groupKindOf({ apiVersion: textAt(target, 'apiVersion'), kind: textAt(target, 'kind') });
    return named(it, kind, ['spec', 'scaleTargetRef', 'name']);
  },
  [`Gateway.${GATEWAY_API}`]: (it) => named(it, `GatewayClass.${GATEWAY_API}`, ['spec', 'gatewayClassName']),
  [`HTTPRoute.${GATEWAY_API}`]: needsOfRoute,
  [`GRPCRoute.${GATEWAY_API}`]: needsOfRoute,
};

export function needsOf(object: KubeObject): Need[] {
  const kind = groupKindOf(object);
  const template = podPathOf(object);
  if (!template) return own(NEEDS, kind)?.(object) ?? [];
  const runsNoPod = kind === 'CronJob.batch' || valueAt(object, ['spec', 'replicas']) === 0;
  return runsNoPod ? [] : needsOfPod(object, [...template, 'spec']);
}

/** The name of the Secret that a controller makes from this object, if it is of such a kind. */
export function secretMadeFrom(object: KubeObject): string | undefined {
  switch (groupKindOf(object)) {
    case 'Certificate.cert-manager.io':
      return textAt(object, 'spec', 'secretName');
    case 'ExternalSecret.external-secrets.io':
      return textAt(object, 'spec', 'target', 'name') || object.metadata.name;
    case 'SealedSecret.bitnami.com':
      return object.metadata.name;
    default:
      return undefined;
  }
}

/** A missing image pull secret is not among them: the kubelet tries without it. */
function needsOfPod(object: KubeObject, pod: FieldPath): Need[] {
  const each = (parents: readonly FieldPath[], ...list: string[]): FieldPath[] => itemsAt(object, parents, ...list);
  const containers = [...each([pod], 'initContainers'), ...each([pod], 'containers')];
  const volumes = each([pod], 'volumes');
  const [projected, envFrom] = [each(volumes, 'projected', 'sources'), each(containers, 'envFrom')];
  const values = each(containers, 'env').map((it) => [...it, 'valueFrom']);
  const required = (kind: string, parents: readonly FieldPath[], field: string, nameField = 'name'): Need[] =>
    parents.flatMap((parent) => {
      const reference = valueAt(object, [...parent, field]);
      if (valueAt(reference, ['optional']) === true) return [];
      const key = textAt(reference, 'key');
      return named(object, kind, [...parent, field, nameField]).map((need) => (key ? { ...need, key } : need));
    });
  return [
    ...named(object, 'ServiceAccount', [...pod, 'serviceAccountName']).filter(({ name }) => name !== 'default'),
    ...named(object, 'PriorityClass.scheduling.k8s.io', [...pod, 'priorityClassName']),
    ...named(object, 'RuntimeClass.node.k8s.io', [...pod, 'runtimeClassName']),
    ...required('PersistentVolumeClaim', volumes, 'persistentVolumeClaim', 'claimName'),
    ...required('ConfigMap', [...volumes, ...projected], 'configMap'),
    ...required('ConfigMap', envFrom, 'configMapRef'),
    ...required('ConfigMap', values, 'configMapKeyRef'),
    ...required('Secret', volumes, 'secret', 'secretName'),
    ...required('Secret', projected, 'secret'),
    ...required('Secret', envFrom, 'secretRef'),
    ...required('Secret', values, 'secretKeyRef'),
  ];
}

function needsOfRoute(route: KubeObject): Need[] {
  const backends = itemsAt(route, itemsAt(route, [['spec']], 'rules'), 'backendRefs');
  return [
    ...itemsAt(route, [['spec']], 'parentRefs').flatMap((it) => referenced(route, it, 'Gateway', GATEWAY_API)),
    ...backends.flatMap((it) => referenced(route, it, 'Service')),
  ];
}

/** The path of each item of a list that lies below each of `parents`. */
export function itemsAt(object: KubeObject, parents: readonly FieldPath[], ...list: string[]): FieldPath[] {
  return parents.flatMap((parent) => mapsAt(object, ...parent, ...list).map((_, index) => [...parent, ...list, index]));
}

function named(object: KubeObject, kind: string, path: FieldPath): Need[] {
  const name = textAt(object, ...path);
  return name ? [{ kind, name, namespace: object.metadata.namespace, path }] : [];
}

/** For a reference with a `name`, which may also state its `kind`, `group` and `namespace`. */
function referenced(object: KubeObject, path: FieldPath, usualKind: string, usualGroup = ''): Need[] {
  const field = (key: string): string => textAt(object, ...path, key);
  const kind = [field('kind') || usualKind, field('group') || usualGroup].filter(Boolean).join('.');
  return named(object, kind, [...path, 'name']).map((it) => ({ ...it, namespace: field('namespace') || it.namespace }));
}
