// Small valid manifests for scenarios. Each takes a merge patch last.
import type { KubeObject } from '../../../src/kube/object.ts';
import { jsonMerge, type JsonObject } from '../../../src/util/json.ts';
import type { Files } from './scenario.ts';

export function object(apiVersion: string, kind: string, name: string, ...patches: JsonObject[]): KubeObject {
  return patches.reduce(jsonMerge, { apiVersion, kind, metadata: { name } }) as KubeObject;
}

export function annotated(manifest: KubeObject, annotations: Record<string, string>): KubeObject {
  return jsonMerge(manifest, { metadata: { annotations } }) as KubeObject;
}

export function withOptions(manifest: KubeObject, options: string): KubeObject {
  return annotated(manifest, { 'argocd.argoproj.io/sync-options': options });
}

export function hook(manifest: KubeObject, phase: string, deletePolicy?: string): KubeObject {
  return annotated(manifest, {
    'argocd.argoproj.io/hook': phase,
    ...(deletePolicy && { 'argocd.argoproj.io/hook-delete-policy': deletePolicy }),
  });
}

/** The Application `$NAME`, which syncs the folder `app` to the namespace `$NAME`. */
export function application(spec: JsonObject = {}, metadata: JsonObject = {}): KubeObject {
  const usual = {
    project: 'default',
    source: { repoURL: '$REPO', targetRevision: 'main', path: 'app' },
    destination: { server: 'https://kubernetes.default.svc', namespace: '$NAME' },
  };
  return object(
    'argoproj.io/v1alpha1',
    'Application',
    '$NAME',
    { metadata: { namespace: 'argocd' }, spec: usual },
    { metadata, spec },
  );
}

/** The files of a keelson app that renders these objects. */
export function keelsonApp(objects: KubeObject[], settings: JsonObject = {}): Files {
  const components = { all: { manifests: ['all.yaml'] } };
  return {
    'app/keelson.yaml': { version: 1, name: '$NAME', namespace: '$NAME', components, ...settings },
    'app/all.yaml': objects,
  };
}

export function configMap(name: string, data: JsonObject = { colour: 'red' }, patch: JsonObject = {}): KubeObject {
  return object('v1', 'ConfigMap', name, { data }, patch);
}

export function claim(name: string, patch: JsonObject = {}): KubeObject {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object('v1', 'PersistentVolumeClaim', name, { spec }, patch);
}

export function service(name: string, patch: JsonObject = {}): KubeObject {
  return object(
    'v1',
    'Service',
    name,
    { spec: { selector: { app: name }, ports: [{ name: 'http', port: 80 }] } },
    patch,
  );
}

/** `container` is a patch for the one container. */
export function deployment(name: string, container: JsonObject = {}, patch: JsonObject = {}): KubeObject {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: podSpec(container) };
  return object(
    'apps/v1',
    'Deployment',
    name,
    { spec: { replicas: 2, selector: { matchLabels: labels }, template } },
    patch,
  );
}

export function job(name: string, container: JsonObject = {}, patch: JsonObject = {}): KubeObject {
  const spec = { template: { spec: { ...podSpec(container), restartPolicy: 'Never' } } };
  return object('batch/v1', 'Job', name, { spec }, patch);
}

export function roleBinding(name: string, role: string, patch: JsonObject = {}): KubeObject {
  const apiGroup = 'rbac.authorization.k8s.io';
  const binding = {
    roleRef: { apiGroup, kind: 'Role', name: role },
    subjects: [{ apiGroup, kind: 'User', name: 'auditor' }],
  };
  return object(`${apiGroup}/v1`, 'RoleBinding', name, binding, patch);
}

/** The CRD of `Widget`, in the group `$NAME.example.com`, whose `spec` has these properties. */
export function widgetDefinition(properties: JsonObject, patch: JsonObject = {}): KubeObject {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
  const spec = {
    group: '$NAME.example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.$NAME.example.com', { spec }, patch);
}

export function widget(name: string, spec: JsonObject, patch: JsonObject = {}): KubeObject {
  return object('$NAME.example.com/v1', 'Widget', name, { spec }, patch);
}

function podSpec(container: JsonObject): JsonObject {
  return { containers: [jsonMerge({ name: 'main', image: 'registry.example.com/shop:1.0.0' }, container)] };
}
