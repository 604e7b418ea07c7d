// The fields in which Argo CD finds a difference right after it has applied an object. Which ones depends on how it
// compares, in gitops-engine's Diff.
import { LAST_APPLIED } from '../../kube/last-applied.ts';
import { annotationOf, groupKindOf, groupOf, type KubeObject } from '../../kube/object.ts';
import { podPathOf } from '../../kube/workload.ts';
import { applyKeys } from '../../schema/list-items.ts';
import { normalForm } from '../../schema/normal/normal-form.ts';
import { childSchema, type KindSchema, type Schema } from '../../schema/schema.ts';
import { itemsAt } from '../../sync/needs.ts';
import { formatPath, mapsAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { isObject, type Json } from '../../util/json.ts';

/** By the last applied manifest; by a local merge, under ServerSideApply=true; or by a dry run. */
export type Comparison = 'three-way' | 'structured' | 'server-side';

export interface Difference {
  path: FieldPath;
  cause: string;
  fix: string;
  /** Another field manager owns the live value. */
  isByController?: true;
}

interface Applied {
  object: KubeObject;
  kind: KindSchema | undefined;
  comparison: Comparison;
  isServerSideApply: boolean;
}

const REMOVE = 'remove the field';
const SERVER_SIDE_DIFF = 'annotate the Application with argocd.argoproj.io/compare-options: ServerSideDiff=true';

export function lastingDifferences(applied: Applied): Difference[] {
  const { object, kind, comparison, isServerSideApply } = applied;
  // Argo CD has Go types for the other built-in kinds, which tidy a manifest up before it is compared.
  const isUntyped = !kind || kind.custom || object.kind === 'CustomResourceDefinition';
  return [
    ...undoneByController(object).map((it) => ({ ...it, isByController: true as const })),
    ...exportedMetadata(applied),
    ...(comparison === 'server-side' ? [] : addedTolerations(object)),
    ...(isServerSideApply || isUntyped ? [] : nullsInMaps(object)),
    ...(comparison === 'server-side' ? [] : isUntyped ? droppedValues(applied) : allocatedValues(object)),
    ...(comparison !== 'structured' ? [] : isUntyped ? defaultsInAtomicValues(object, kind) : unknownDefaults(object)),
  ];
}

function undoneByController(object: KubeObject): Difference[] {
  const kind = groupKindOf(object);
  if (kind === 'ClusterRole.rbac.authorization.k8s.io' && object.aggregationRule && object.rules !== undefined)
    return [{ path: ['rules'], cause: 'Kubernetes overwrites the rules of an aggregated role', fix: REMOVE }];
  if (kind === 'Job.batch' && typeof valueAt(object, ['spec', 'ttlSecondsAfterFinished']) === 'number') {
    const cause = 'Kubernetes deletes the Job after it has finished';
    return [{ path: ['spec', 'ttlSecondsAfterFinished'], cause, fix: `${REMOVE}, or make the Job a hook` }];
  }
  if (!['', '-secret'].some((suffix) => annotationOf(object, `cert-manager.io/inject-ca-from${suffix}`))) return [];
  const clients = [...itemsAt(object, [[]], 'webhooks'), ['spec', 'conversion', 'webhook']];
  return [...clients.map((it) => [...it, 'clientConfig', 'caBundle']), ['spec', 'caBundle']]
    .filter((path) => typeof valueAt(object, path) === 'string')
    .map((path) => ({ path, cause: 'cert-manager overwrites this CA bundle', fix: REMOVE }));
}

/** What `kubectl get` prints, and the server or kubectl sets anew. */
function exportedMetadata({ object, comparison, isServerSideApply }: Applied): Difference[] {
  const paths = [
    ['resourceVersion'],
    ['uid'],
    ['deletionTimestamp'],
    ...(comparison === 'server-side' ? [] : [['selfLink']]),
    ...(comparison !== 'server-side' && Number(object.metadata.generation) > 1 ? [['generation']] : []),
    ...(isServerSideApply || comparison === 'server-side' ? [] : [['managedFields'], ['annotations', LAST_APPLIED]]),
  ];
  return paths
    .filter((path) => valueAt(object.metadata, path))
    .map((path) => ({ path: ['metadata', ...path], cause: 'the cluster sets this field itself', fix: REMOVE }));
}

/** Admission adds two for a node that is not ready, and the list is compared whole. */
function addedTolerations(object: KubeObject): Difference[] {
  const own = groupKindOf(object) === 'Pod' ? mapsAt(object, 'spec', 'tolerations') : [];
  const isCovered = (taint: string): boolean =>
    own.some(
      ({ key, effect }) => (!key || key === `node.kubernetes.io/${taint}`) && (!effect || effect === 'NoExecute'),
    );
  if (own.length === 0 || ['not-ready', 'unreachable'].every(isCovered)) return [];
  const fix = 'also tolerate node.kubernetes.io/not-ready and node.kubernetes.io/unreachable';
  return [{ path: ['spec', 'tolerations'], cause: 'the server adds tolerations to this list', fix }];
}

/** A client-side apply leaves such a key out, and Argo CD expects it to be empty. */
function nullsInMaps(object: KubeObject): Difference[] {
  const maps = [['metadata', 'labels'], ...(['ConfigMap', 'Secret'].includes(object.kind) ? [['data']] : [])];
  return maps.flatMap((path) => {
    const map = valueAt(object, path);
    return Object.keys(isObject(map) ? map : {})
      .filter((key) => valueAt(map, [key]) === null)
      .map((key) => ({
        path: [...path, key],
        cause: 'a key whose value is null is not stored',
        fix: `write "", or ${REMOVE}`,
      }));
  });
}

/** An empty value asks the server to choose one, and then goes on asking. */
function allocatedValues(object: KubeObject): Difference[] {
  if (groupKindOf(object) !== 'Service') return [];
  const type = valueAt(object, ['spec', 'type']);
  const hasNodePorts =
    type === 'NodePort' ||
    (type === 'LoadBalancer' && valueAt(object, ['spec', 'allocateLoadBalancerNodePorts']) !== false);
  return [
    ...(type === 'ExternalName' ? [] : [['spec', 'clusterIP']]),
    ...(hasNodePorts ? itemsAt(object, [['spec']], 'ports').map((port) => [...port, 'nodePort']) : []),
  ]
    .filter((path) => valueAt(object, path) === '' || valueAt(object, path) === 0)
    .map((path) => ({ path, cause: 'the server fills this empty value in', fix: REMOVE }));
}

/** Empty values that the server does not store. A three-way diff takes null for a removal, except inside a list. */
function droppedValues({ object, kind, comparison }: Applied): Difference[] {
  const stored = normalForm(object, kind);
  const found: Difference[] = [];
  const visit = (value: Json, schema: Schema | undefined, path: FieldPath): void => {
    for (const [step, child] of childrenOf(value)) {
      const [field, at] = [childSchema(schema, step), [...path, step]];
      if (path.length === 0 && step !== 'spec' && step !== 'metadata') continue;
      // Argo CD writes into the annotations, or else leaves empty ones out.
      if (path[0] === 'metadata' && step === 'annotations') continue;
      const isKnown = field !== undefined || path[0] === 'metadata';
      const isCompared = child !== null || (comparison === 'three-way' && at.some((it) => typeof it === 'number'));
      // A field without `omitempty` has its zero as a default in the schema.
      const isOptional = !schema?.required?.includes(String(step)) && field?.default !== child;
      if (!isEmpty(child, field)) visit(child, field, at);
      else if (isKnown && isCompared && isOptional && isLost(child, valueAt(stored, at)))
        found.push({ path: at, cause: 'the server does not store this empty value', fix: REMOVE });
    }
  };
  visit(object, kind?.schema, []);
  return found;
}

/** A null may give way to a default. */
function isLost(written: Json, stored: Json | undefined): boolean {
  return stored === undefined || (written === null && stored !== null);
}

/** Go leaves these out where a field has `omitempty`. A struct is written even when it is empty. */
function isEmpty(value: Json, schema: Schema | undefined): boolean {
  if (isObject(value)) return Object.keys(value).length === 0 && !schema?.properties;
  return Array.isArray(value) ? value.length === 0 : !value;
}

/** A structured merge replaces an atomic list or map whole, and so loses the defaults that the server put inside it. */
function defaultsInAtomicValues(object: KubeObject, kind: KindSchema | undefined): Difference[] {
  const missing = kind
    ? missingDefaults(object.spec, childSchema(kind.schema, 'spec'), ['spec'], false)
    : routeDefaults(object);
  return defaultsLeftOut(missing);
}

function missingDefaults(
  value: Json | undefined,
  schema: Schema | undefined,
  path: FieldPath,
  isInAtomic: boolean,
): FieldPath[] {
  if (schema === undefined || value === undefined) return [];
  const isAtomic =
    isInAtomic ||
    (Array.isArray(value) ? applyKeys(schema) === undefined : schema['x-kubernetes-map-type'] === 'atomic');
  const unset = Object.entries(isAtomic && isObject(value) ? (schema.properties ?? {}) : {})
    .filter(([key, field]) => field.default !== undefined && valueAt(value, [key]) === undefined)
    .map(([key]) => [...path, key]);
  return [
    ...unset,
    ...childrenOf(value).flatMap(([step, child]) =>
      missingDefaults(child, childSchema(schema, step), [...path, step], isAtomic),
    ),
  ];
}

/** Gateway API's CRDs are seldom in the repository, and its routes are where most people meet this. */
function routeDefaults(route: KubeObject): FieldPath[] {
  if (groupOf(route.apiVersion) !== 'gateway.networking.k8s.io' || !route.kind.endsWith('Route')) return [];
  const backends = itemsAt(route, itemsAt(route, [['spec']], 'rules'), 'backendRefs');
  return [
    ...unsetIn(route, itemsAt(route, [['spec']], 'parentRefs'), 'group', 'kind'),
    ...unsetIn(route, backends, 'group', 'kind', 'weight'),
  ];
}

/** What the server adds inside atomic values of built-in kinds, beyond the defaults that Argo CD knows. */
function unknownDefaults(object: KubeObject): Difference[] {
  const pod = [...(podPathOf(object) ?? []), 'spec'];
  const containers = ['initContainers', 'containers'].flatMap((list) => itemsAt(object, [pod], list));
  const references = itemsAt(object, containers, 'env').map((it) => [...it, 'valueFrom', 'resourceFieldRef']);
  return defaultsLeftOut([
    ...unsetIn(object, itemsAt(object, [['spec']], 'volumeClaimTemplates'), 'apiVersion', 'kind'),
    ...unsetIn(object, references, 'divisor'),
  ]);
}

function defaultsLeftOut(paths: readonly FieldPath[]): Difference[] {
  const cause = 'the server adds a default that Argo CD does not expect under ServerSideApply=true';
  return paths.map((path) => ({ path, cause, fix: `write out ${formatPath(path)}, or ${SERVER_SIDE_DIFF}` }));
}

function unsetIn(object: KubeObject, maps: readonly FieldPath[], ...keys: string[]): FieldPath[] {
  return maps
    .filter((path) => isObject(valueAt(object, path)))
    .flatMap((path) => keys.map((key) => [...path, key]))
    .filter((path) => valueAt(object, path) === undefined);
}

function childrenOf(value: Json): [string | number, Json][] {
  return Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
}
