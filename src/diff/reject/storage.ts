import { groupKindOf } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import type { Prediction } from '../predict.ts';
import {
  immutable,
  Transition,
  type Circumstances,
  type Ruling,
  type TransitionRule,
  type TransitionRules,
} from './transition.ts';

// The usual way out, deleting the object, would lose the data.
const NEW_CLAIM = 'revert it, or add a claim with another name and copy the data over';
const NEW_VOLUME = 'revert it, or add a volume with another name';
const CLASS_ANNOTATION = ['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class'];
const SIZE = ['spec', 'resources', 'requests', 'storage'];

const claim: TransitionRule = (object, circumstances) => {
  const spec = object.at('spec');
  const fixed = (field: Transition): Ruling => field.frozen('it is immutable', NEW_CLAIM);
  return [
    spec.frozenExcept(
      ['resources', 'volumeName', 'storageClassName', 'volumeAttributesClassName'],
      'it is immutable',
      NEW_CLAIM,
    ),
    spec.at('volumeName').from !== undefined && fixed(spec.at('volumeName')),
    !adoptsClass(object) && [fixed(spec.at('storageClassName')), fixed(object.at(...CLASS_ANNOTATION))],
    fixed(spec.at('resources', 'limits')),
    spec.at('resources', 'requests').frozenExcept(['storage'], 'it is immutable', NEW_CLAIM),
    resize(object, circumstances),
    attributesClass(spec.at('volumeAttributesClassName'), circumstances),
  ];
};

/** A claim without a class may be given one, which must be that of its old annotation, if it has one. */
function adoptsClass(object: Transition): boolean {
  const [field, annotation] = [object.at('spec', 'storageClassName'), object.at(...CLASS_ANNOTATION)];
  const agrees = [annotation.from, annotation.to].every((name) => name === undefined || name === field.to);
  return field.from === undefined && field.to !== undefined && agrees;
}

function resize(object: Transition, { live, minor }: Circumstances): Ruling {
  const size = object.at(...SIZE);
  if (!size.trend) return undefined;
  if (size.trend < 0) {
    // A growth that has not happened yet can be taken back in part.
    const capacity = valueAt(live, ['status', 'capacity', 'storage']) ?? '0';
    const isRetreat = minor >= 32 && isBound(live) && new Transition(capacity, size.to, undefined).trend === 1;
    return !isRetreat && size.refuse('a claim cannot shrink', NEW_CLAIM);
  }
  if (!isBound(live)) return size.refuse('a claim cannot grow until it is bound', 'revert it until the claim is bound');
  return !classOf(object) && size.refuse('a claim without a StorageClass cannot grow', NEW_CLAIM);
}

function attributesClass(name: Transition, { live, minor }: Circumstances): Ruling {
  if (!isBound(live)) return name.frozen('it cannot change until the claim is bound', 'revert it until then');
  const isInForce = minor < 34 || valueAt(live, ['status', 'currentVolumeAttributesClassName']) !== undefined;
  return isInForce && keepsAttributesClass(name);
}

function keepsAttributesClass(name: Transition): Ruling {
  return Boolean(name.from) && !name.to && name.refuse('once set, it cannot be removed', 'name another class instead');
}

function isBound(live: Circumstances['live']): boolean {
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

const volume: TransitionRule = (object) => {
  const spec = object.at('spec');
  const onceSet = [spec.at('nodeAffinity'), spec.at('csi', 'controllerExpandSecretRef')];
  return [
    spec.frozenExcept([...MUTABLE_IN_A_VOLUME, 'nodeAffinity', 'csi'], 'it is immutable', NEW_VOLUME),
    spec.at('csi').frozenExcept(['controllerExpandSecretRef'], 'it is immutable', NEW_VOLUME),
    onceSet.map((field) => field.from !== undefined && field.frozen('it is immutable once set', NEW_VOLUME)),
    keepsAttributesClass(spec.at('volumeAttributesClassName')),
  ];
};

const driver: TransitionRule = (object, circumstances) => [
  immutable('spec.attachRequired', 'spec.volumeLifecycleModes')(object, circumstances),
  circumstances.minor < 30 && immutable('spec.fsGroupPolicy', 'spec.podInfoOnMount')(object, circumstances),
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
