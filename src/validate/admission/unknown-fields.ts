// The fields of a policy's inputs that only the server knows. An expression is skipped if its result depends on one.
import type { KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { isNamespaced, unknownNamespace } from './matching.ts';
import { allocatesNodePorts } from './quota-usage.ts';
import type { AdmissionRequest } from './request.ts';

/** For each map that has such fields, their names, and why each is not known. */
export type UnknownFields = Map<JsonObject, Map<string, string>>;

export const ON_USER = 'it depends on the user';

/** Stands for a Namespace that is not known. The evaluator would say that an unbound variable has no field. */
export const UNKNOWN_NAMESPACE: JsonObject = {};

const METADATA = ['uid', 'creationTimestamp', 'generation', 'resourceVersion', 'managedFields'];

/** The name of each field that may be unknown, with the one kind that this holds for. */
const KIND_WITH = new Map(
  Object.entries({
    '*': `${METADATA.join(' ')} status finalizers userInfo options namespace`,
    Job: 'selector',
    Pod: 'priority preemptionPolicy overhead',
    Service: 'clusterIP clusterIPs ipFamilies ipFamilyPolicy healthCheckNodePort nodePort',
  }).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind] as const)),
);

/** A quick test of whether an expression names a field that may be unknown. Undefined if it never does. */
export function namesUnknownField(expression: string): ((request: AdmissionRequest) => boolean) | undefined {
  const names = expression.split(/\W+/).filter((word) => KIND_WITH.has(word));
  if (names.length === 0) return undefined;
  const kinds = names.filter((name) => name !== 'namespace').map((name) => KIND_WITH.get(name));
  const [inAny, hasNamespace] = [kinds.includes('*'), names.includes('namespace')];
  return ({ object, namespace }) => inAny || kinds.includes(object.kind) || (hasNamespace && namespace === '');
}

/** `inputs` holds CEL's variables. */
export function unknownFieldsOf(request: AdmissionRequest, inputs: JsonObject): UnknownFields {
  const unknown: UnknownFields = new Map();
  const add = (owner: Json | undefined, key: string, why: string): void => {
    if (isObject(owner)) unknown.set(owner, (unknown.get(owner) ?? new Map()).set(key, why));
  };
  for (const name of ['object', 'oldObject', 'params', 'namespaceObject']) {
    const object = inputs[name] as KubeObject | null | undefined;
    if (!object) continue;
    for (const path of filledIn(object)) {
      const field = path.filter((step) => typeof step === 'string').join('.');
      add(valueAt(object, path.slice(0, -1)), path.at(-1) as string, `it reads ${field}, which the server fills in`);
    }
  }
  if (inputs.namespaceObject === undefined)
    for (const key of ['metadata', 'spec', 'status']) add(UNKNOWN_NAMESPACE, key, unknownNamespace(request));
  add(inputs.request, 'userInfo', ON_USER);
  for (const key of ['options', 'uid']) add(inputs.request, key, 'it depends on the client');
  if (isNamespaced(request) && request.namespace === '')
    for (const owner of [inputs.request, request.object.metadata, request.old?.metadata])
      add(owner, 'namespace', unknownNamespace(request));
  return unknown;
}

/** What the server or a controller sets, to values that cannot be foreseen. */
function filledIn(object: KubeObject): (string | number)[][] {
  return [
    ['status'],
    ...METADATA.map((key) => ['metadata', key]),
    ...(object.kind === 'PersistentVolumeClaim' ? [['metadata', 'finalizers']] : []),
    ...filledInSpec(object).map((key) => ['spec', key]),
    ...(object.kind === 'Service' && allocatesNodePorts(object) ? mapsAt(object, 'spec', 'ports') : []).flatMap(
      ({ nodePort }, index) => (nodePort ? [] : [['spec', 'ports', index, 'nodePort']]),
    ),
  ];
}

function filledInSpec(object: KubeObject): string[] {
  const stated = (key: string): Json | undefined => valueAt(object, ['spec', key]);
  const unstated = (...keys: string[]): string[] => keys.filter((key) => stated(key) === undefined);
  switch (object.kind) {
    case 'Namespace':
      return ['finalizers'];
    case 'Job':
      return stated('manualSelector') ? [] : ['selector'];
    case 'Pod':
      return unstated('priority', 'preemptionPolicy', ...(stated('runtimeClassName') ? ['overhead'] : []));
    case 'Service': {
      // The server may add a second family and address to those that are stated.
      const lists = ['clusterIPs', 'ipFamilies'];
      const isDual = textAt(object, 'spec', 'ipFamilyPolicy').endsWith('DualStack');
      const checks = stated('type') === 'LoadBalancer' && stated('externalTrafficPolicy') === 'Local';
      return [
        ...(isDual ? lists : unstated(...lists)),
        ...unstated('clusterIP', 'ipFamilyPolicy', ...(checks ? ['healthCheckNodePort'] : [])),
      ];
    }
    default:
      return [];
  }
}
