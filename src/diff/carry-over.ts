import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { textsAt, valueAt } from '../util/field-path.ts';
import { clone, isEqual, isObject, mapsIn, type Json, type JsonObject } from '../util/json.ts';

type Rule = (spec: JsonObject, old: JsonObject) => void;

const RULES = new Map<string, Rule>([
  ['Service', carryOverService],
  ['Namespace', (spec, old) => copy(spec, old, 'finalizers')],
  ['PersistentVolumeClaim', syncDataSource],
  ['Pod', carryOverTolerations],
]);

/** Changes an updated object as the server does when it compares it with the old one. Both are in normal form. */
export function carryOver(updated: KubeObject, old: KubeObject): void {
  const rule = RULES.get(groupKindOf(old));
  if (rule === undefined || !isObject(old.spec)) return;
  const spec = (updated.spec ??= {});
  if (isObject(spec)) rule(spec, old.spec);
}

const JOB_LABEL = /^(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/;

const CONTROLLERS_MARK = /^(deployment\.kubernetes\.io\/revision|kubernetes\.io\/pvc?-protection)$/;
const BINDERS_MARK = /^(pv|volume(\.beta)?)\.kubernetes\.io\//;

/** A replace drops what controllers noted on the object, and they note it again at once. */
export function restoreControllersMarks(replaced: KubeObject, old: KubeObject, marks = CONTROLLERS_MARK): void {
  const annotations = Object.entries(old.metadata.annotations ?? {}).filter(([key]) => marks.test(key));
  if (annotations.length > 0)
    replaced.metadata.annotations = { ...Object.fromEntries(annotations), ...replaced.metadata.annotations };
  const written = textsAt(replaced, 'metadata', 'finalizers');
  const finalizers = textsAt(old, 'metadata', 'finalizers').filter((it) => marks.test(it) || written.includes(it));
  if (finalizers.length > 0) replaced.metadata.finalizers = [...new Set([...finalizers, ...written])];
}

/** Fills in what the cluster gives a new object, as it did for the old one. That the values are new goes without saying. */
export function regenerate(created: KubeObject, old: KubeObject): void {
  if (groupKindOf(old) === 'Job.batch') regenerateJob(created, old);
  if (groupKindOf(old) !== 'PersistentVolumeClaim' || !isObject(created.spec) || !isObject(old.spec)) return;
  for (const field of ['storageClassName', 'volumeName'])
    if (created.spec[field] === undefined) copy(created.spec, old.spec, field);
  restoreControllersMarks(created, old, BINDERS_MARK);
}

/** The server gives a new Job a selector and labels, which differ from the old one's only by its uid. */
function regenerateJob(created: KubeObject, old: KubeObject): void {
  const { spec } = created;
  if (!isObject(spec) || spec.manualSelector || !isObject(spec.template)) return;
  const generated = Object.entries(labelsOf(valueAt(old, ['spec', 'template']))).filter(([key]) => JOB_LABEL.test(key));
  if (generated.length === 0) return;
  const labels = { ...labelsOf(spec.template), ...Object.fromEntries(generated) };
  spec.template.metadata = { ...(spec.template.metadata as JsonObject | undefined), labels };
  copy(spec, old.spec as JsonObject, 'selector');
  // A Job without labels of its own takes those of its pods.
  if (isEqual(labelsOf(created), {}) || isEqual(labelsOf(created), labelsOf(spec.template, JOB_LABEL)))
    created.metadata.labels = labels as Record<string, string>;
}

function labelsOf(owner: Json | undefined, except?: RegExp): JsonObject {
  const labels = valueAt(owner, ['metadata', 'labels']);
  return Object.fromEntries(Object.entries(isObject(labels) ? labels : {}).filter(([key]) => !except?.test(key)));
}

const hasClusterIP = (spec: JsonObject): boolean => spec.type !== 'ExternalName';
const isLoadBalancer = (spec: JsonObject): boolean => spec.type === 'LoadBalancer';
const hasNodePorts = (spec: JsonObject): boolean => spec.type === 'NodePort' || isLoadBalancer(spec);
const hasHealthCheck = (spec: JsonObject): boolean => isLoadBalancer(spec) && spec.externalTrafficPolicy === 'Local';
const isExternal = (spec: JsonObject): boolean =>
  hasNodePorts(spec) || (spec.type === 'ClusterIP' && spec.externalIPs !== undefined);

/** Fields that only some Services have. The server keeps `allocated` ones for as long as they apply. */
const SERVICE_FIELDS = [
  { applies: hasClusterIP, allocated: true, fields: ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'] },
  { applies: hasClusterIP, allocated: false, fields: ['internalTrafficPolicy'] },
  { applies: hasHealthCheck, allocated: true, fields: ['healthCheckNodePort'] },
  { applies: isLoadBalancer, allocated: false, fields: ['allocateLoadBalancerNodePorts', 'loadBalancerClass'] },
  { applies: isExternal, allocated: false, fields: ['externalTrafficPolicy'] },
];

/** Follows patchAllocatedValues and dropTypeDependentFields in the Service registry. */
function carryOverService(spec: JsonObject, old: JsonObject): void {
  for (const { applies, allocated, fields } of SERVICE_FIELDS) {
    if (!applies(old)) continue;
    for (const field of fields) {
      if (!applies(spec) && isEqual(spec[field], old[field])) delete spec[field];
      if (applies(spec) && allocated && spec[field] === undefined) copy(spec, old, field);
    }
  }
  if (spec.clusterIP !== undefined && spec.clusterIP !== old.clusterIP && isEqual(spec.clusterIPs, old.clusterIPs))
    spec.clusterIPs = [spec.clusterIP];
  if (hasNodePorts(old)) carryOverNodePorts(spec, old);
}

function carryOverNodePorts(spec: JsonObject, old: JsonObject): void {
  const [ports, oldPorts] = [mapsIn(spec.ports), mapsIn(old.ports)];
  if (hasNodePorts(spec)) {
    const taken = new Set(ports.map((port) => port.nodePort));
    const free = new Map(oldPorts.filter((port) => !taken.has(port.nodePort)).map((port) => [port.name, port]));
    for (const port of ports) if (port.nodePort === undefined) copy(port, free.get(port.name) ?? {}, 'nodePort');
    return;
  }
  const allocated = new Set(oldPorts.map((port) => port.nodePort));
  if (ports.every((port) => port.nodePort === undefined || allocated.has(port.nodePort))) {
    for (const port of ports) delete port.nodePort;
  }
}

/** Stands for an address or port that only the server can choose. */
export const ALLOCATED = '(allocated)';

const allocatesNodePorts = (spec: JsonObject): boolean =>
  hasNodePorts(spec) && spec.allocateLoadBalancerNodePorts !== false;

/**
 * An updated object as it is shown: with a mark where the server will allocate something that it did not hold.
 * An old object that is only a render lacks what was allocated for it, so a missing value alone proves nothing.
 */
export function withAllocations(updated: KubeObject, old: KubeObject): KubeObject {
  if (groupKindOf(old) !== 'Service' || !isObject(updated.spec) || !isObject(old.spec)) return updated;
  const [spec, before] = [clone(updated.spec), old.spec];
  if (hasClusterIP(spec) && !hasClusterIP(before)) {
    spec.clusterIP ??= ALLOCATED;
    spec.clusterIPs ??= [spec.clusterIP];
  }
  if (hasHealthCheck(spec) && !hasHealthCheck(before)) spec.healthCheckNodePort ??= ALLOCATED;
  const held = new Set(mapsIn(before.ports).flatMap(({ port, nodePort }) => (nodePort ? port : [])));
  for (const port of allocatesNodePorts(spec) ? mapsIn(spec.ports) : [])
    if (!allocatesNodePorts(before) || held.has(port.port)) port.nodePort ??= ALLOCATED;
  return { ...updated, spec };
}

/** The server fills in either of a claim's two names for its source from the other. */
function syncDataSource(spec: JsonObject): void {
  const source = spec.dataSource ?? spec.dataSourceRef;
  if (!isObject(source) || source.namespace !== undefined) return;
  spec.dataSource ??= source;
  spec.dataSourceRef ??= source;
}

/** Admission gives every Pod these tolerations, and gives them back when an apply replaces the list. */
function carryOverTolerations(spec: JsonObject, old: JsonObject): void {
  const written = mapsIn(spec.tolerations);
  const added = mapsIn(old.tolerations).filter(
    ({ key }) =>
      (key === 'node.kubernetes.io/not-ready' || key === 'node.kubernetes.io/unreachable') &&
      !written.some((toleration) => toleration.key === key),
  );
  if (added.length > 0) spec.tolerations = [...written, ...added];
}

function copy(to: JsonObject, from: JsonObject, field: string): void {
  const value = from[field];
  if (value === undefined) delete to[field];
  else to[field] = value;
}
