import { groupKindOf } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import type { Prediction } from '../predict.ts';
import {
  immutable,
  Transition,
  type UpdateContext,
  type Refusals,
  type TransitionRule,
  type TransitionRules,
} from './transition.ts';

// The usual fix, deleting the object, would lose the data.
const NEW_CLAIM = 'revert it, or add a claim with another name and copy the data over';
const NEW_VOLUME = 'revert it, or add a volume with another name';
const CLASS_ANNOTATION = ['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class'];
const SIZE = ['spec', 'resources', 'requests', 'storage'];

/** Follows ValidatePersistentVolumeClaimUpdate. */
const claim: TransitionRule = (object, context) => {
  const spec = object.at('spec');
  const fixed = (field: Transition): Refusals => field.immutable('it is immutable', NEW_CLAIM);
  return [
    spec.immutableExcept(
      ['resources', 'volumeName', 'storageClassName', 'volumeAttributesClassName'],
      'it is immutable',
      NEW_CLAIM,
    ),
    spec.at('volumeName').from !== undefined && fixed(spec.at('volumeName')),
    !adoptsClass(object) && [fixed(spec.at('storageClassName')), fixed(object.at(...CLASS_ANNOTATION))],
    fixed(spec.at('resources', 'limits')),
    spec.at('resources', 'requests').immutableExcept(['storage'], 'it is immutable', NEW_CLAIM),
    resize(object, context),
    attributesClass(spec.at('volumeAttributesClassName'), context),
  ];
};

/** A claim without a class may be given one, which must be that of its old annotation, if it has one. */
function adoptsClass(object: Transition): boolean {
  const [field, annotation] = [object.at('spec', 'storageClassName'), object.at(...CLASS_ANNOTATION)];
  const agrees = [annotation.from, annotation.to].every((name) => name === undefined || name === field.to);
  return field.from === undefined && field.to !== undefined && agrees;
}

function resize(object: Transition, { live, minor }: UpdateContext): Refusals {
  const size = object.at(...SIZE);
  if (!size.trend) return undefined;
  if (size.trend < 0) {
    // RecoverVolumeExpansionFailure: a pending expansion may be reduced, but not to the present capacity.
    const capacity = valueAt(live, ['status', 'capacity', 'storage']) ?? '0';
    const isRecovery = minor >= 32 && isBound(live) && new Transition(capacity, size.to, undefined).trend === 1;
    return !isRecovery && size.refuse('a claim cannot shrink', NEW_CLAIM);
  }
  if (!isBound(live)) return size.refuse('a claim cannot grow until it is bound', 'revert it until the claim is bound');
  return !classOf(object) && size.refuse('a claim without a StorageClass cannot grow', NEW_CLAIM);
}

function attributesClass(name: Transition, { live, minor }: UpdateContext): Refusals {
  if (!isBound(live)) return name.immutable('it cannot change until the claim is bound', 'revert it until then');
  const isInForce = minor < 34 || valueAt(live, ['status', 'currentVolumeAttributesClassName']) !== undefined;
  return isInForce && keepsAttributesClass(name);
}

function keepsAttributesClass(name: Transition): Refusals {
  return Boolean(name.from) && !name.to && name.refuse('once set, it cannot be removed', 'name another class instead');
}

function isBound(live: UpdateContext['live']): boolean {
  return valueAt(live, ['status', 'phase']) === 'Bound';
}

function classOf(object: Transition): string {
  const name = object.at(...CLASS_ANNOTATION).from ?? object.at('spec', 'storageClassName').from;
  return typeof name === 'string' ? name : '';
}

/** Whether a claim may grow is up to another object, so it is no ground for a rejection. */
export function expansionNotes({ before, after }: Prediction): string[] {
  const object = new Transition(before, after, undefined);
  if (groupKindOf(after) !== 'PersistentVolumeClaim' || object.at(...SIZE).trend !== 1) return [];
  return [`the claim can grow only if StorageClass ${classOf(object)} has allowVolumeExpansion: true`];
}

const MUTABLE_IN_A_VOLUME = [
  'accessModes',
  'capacity',
  'claimRef',
  'mountOptions',
  'persistentVolumeReclaimPolicy',
  'storageClassName',
  'volumeAttributesClassName',
];

/** Follows ValidatePersistentVolumeUpdate. */
const volume: TransitionRule = (object) => {
  const spec = object.at('spec');
  const onceSet = [spec.at('nodeAffinity'), spec.at('csi', 'controllerExpandSecretRef')];
  return [
    spec.immutableExcept([...MUTABLE_IN_A_VOLUME, 'nodeAffinity', 'csi'], 'it is immutable', NEW_VOLUME),
    spec.at('csi').immutableExcept(['controllerExpandSecretRef'], 'it is immutable', NEW_VOLUME),
    onceSet.map((field) => field.from !== undefined && field.immutable('it is immutable once set', NEW_VOLUME)),
    keepsAttributesClass(spec.at('volumeAttributesClassName')),
  ];
};

const driver: TransitionRule = (object, context) => [
  immutable('spec.attachRequired', 'spec.volumeLifecycleModes')(object, context),
  context.minor < 30 && immutable('spec.fsGroupPolicy', 'spec.podInfoOnMount')(object, context),
];

export const STORAGE: TransitionRules = {
  PersistentVolumeClaim: claim,
  PersistentVolume: volume,
  'StorageClass.storage.k8s.io': immutable('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'),
  'CSIDriver.storage.k8s.io': driver,
  'CSIStorageCapacity.storage.k8s.io': immutable('nodeTopology', 'storageClassName'),
  'VolumeAttachment.storage.k8s.io': immutable('spec'),
  'VolumeAttributesClass.storage.k8s.io': immutable('driverName', 'parameters'),
};
