import { mapsAt, textsAt } from '../../util/field-path.ts';
import { isEqual, mapsIn } from '../../util/json.ts';
import { immutable, type Refusals, type Transition, type TransitionRule, type TransitionRules } from './transition.ts';

function immutableData(object: Transition): Refusals {
  const message = 'the live object has immutable: true';
  return (
    object.at('immutable').from === true &&
    ['immutable', 'data', 'binaryData'].map((field) => object.at(field).immutable(message))
  );
}

const quota: TransitionRule = (object) => {
  const scopes = object.at('spec', 'scopes');
  const [from, to] = [scopes.from, scopes.to].map((list) => [...new Set(textsAt(list))].sort());
  return !isEqual(from, to) && scopes.refuse('it is immutable');
};

/** Follows ValidateCustomResourceDefinitionUpdate. */
const definition: TransitionRule = (object, { live }) => {
  const spec = object.at('spec');
  const isEstablished = mapsAt(live, 'status', 'conditions').some(
    ({ type, status }) => type === 'Established' && status === 'True',
  );
  const fixed = [['group'], ['names', 'plural'], ...(isEstablished ? [['scope'], ['names', 'kind']] : [])];
  const versions = spec.at('versions');
  const stillStored = textsAt(live, 'status', 'storedVersions').filter(
    (stored) => !mapsIn(versions.to).some(({ name }) => name === stored),
  );
  const hint = 'revert it, or define a new resource; deleting a CRD deletes all its objects';
  return [
    fixed.map((field) => spec.at(...field).immutable('it is immutable', hint)),
    stillStored.map((name) =>
      versions.refuse(
        `objects may still be stored as ${name}`,
        `keep ${name} with served: false, or migrate the objects and take it out of status.storedVersions`,
      ),
    ),
  ];
};

/** Holds for every kind. */
export const finalizers: TransitionRule = (object, { live }) => {
  const list = object.at('metadata', 'finalizers');
  const gainsOne = textsAt(list.to).some((name) => !textsAt(list.from).includes(name));
  return (
    gainsOne &&
    Boolean(live.metadata.deletionTimestamp) &&
    list.refuse('an object that is being deleted cannot gain a finalizer', 'sync again once it is gone')
  );
};

export const CLUSTER: TransitionRules = {
  ConfigMap: immutableData,
  Secret: (object) => [object.at('type').immutable(), immutableData(object)],
  ResourceQuota: quota,
  Node: (object) => ['podCIDR', 'podCIDRs', 'providerID'].map((field) => object.at('spec', field).immutableOnceSet()),
  'RoleBinding.rbac.authorization.k8s.io': immutable('roleRef'),
  'ClusterRoleBinding.rbac.authorization.k8s.io': immutable('roleRef'),
  'PriorityClass.scheduling.k8s.io': immutable('value', 'preemptionPolicy'),
  'RuntimeClass.node.k8s.io': immutable('handler'),
  'CustomResourceDefinition.apiextensions.k8s.io': definition,
  'ResourceClaim.resource.k8s.io': immutable('spec'),
  'ResourceClaimTemplate.resource.k8s.io': immutable('spec'),
  'ResourceSlice.resource.k8s.io': immutable('spec.driver', 'spec.nodeName', 'spec.pool.name'),
};
