// Upstream: ValidatePersistentVolumeClaimSpec, ValidatePersistentVolumeSpec, ValidateStorageClass, ValidateCSIDriver.
import { parseQuantity } from '../../kube/quantity.ts';
import { fingerprint } from '../../schema/fingerprint.ts';
import { asWarnings, between, exactlyOne, isEmpty, oneOf, required, since, unique } from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, dnsSubdomain, validName, qualifiedName, withMaxLength, type NameValidator } from './names.ts';
import { fields, on, rule, type Check, type FieldCheck, type Violations, type Rule } from './rule.ts';

const VOLUME = 'core.v1.PersistentVolume spec';
const SOURCES =
  `csi hostPath local nfs iscsi fc awsElasticBlockStore azureDisk azureFile cephfs cinder flexVolume flocker
  gcePersistentDisk glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume`.split(
    /\s+/,
  );
const CSI_SECRETS = ['controllerPublish', 'controllerExpand', 'nodePublish', 'nodeExpand'].map(
  (call) => `core.v1.CSIPersistentVolumeSource ${call}SecretRef`,
);
const ACCESS_MODES = ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'];
const MAX_PARAMETERS = 512;
export const ISCSI_NAME = /^(iqn\.\d{4}-\d{2}\.[-.A-Za-z0-9]+:[^,;*&$|\s]+|eui.[A-Za-z0-9]{16}|naa.[A-Za-z0-9]{32})$/;

const className: NameValidator = (text) => (text === '' ? undefined : dnsSubdomain(text));
export const driverName = withMaxLength(63, (text) => dnsSubdomain(text.toLowerCase()));

/** Runs a check on every claim's spec, in templates too. Before 1.34 a StatefulSet is admitted, and then cannot create its claims. */
function onClaims(check: Check): FieldCheck[] {
  return [
    on('core.v1.PersistentVolumeClaimTemplate', (template) => check(template.at('spec'))),
    on('core.v1.PersistentVolumeClaim', (claim) => {
      const isAdmitted = claim.context.object.kind === 'StatefulSet' && claim.context.minor < 34;
      return isAdmitted ? asWarnings(check(claim.at('spec'))) : check(claim.at('spec'));
    }),
  ];
}

function accessModes(spec: Field): Violations {
  const modes = spec.at('accessModes');
  const exclusive = modes.items.find(({ text }) => text === 'ReadWriteOncePod');
  if (isEmpty(modes)) return modes.problem('accessModes is required', 'add one, such as [ReadWriteOnce]');
  return [
    modes.items.map(oneOf(...ACCESS_MODES)),
    modes.items.some(({ text }) => text !== 'ReadWriteOncePod' && ACCESS_MODES.includes(text)) &&
      exclusive?.problem('ReadWriteOncePod cannot be combined with another access mode', 'keep one of them'),
  ];
}

function size(storage: Field): Violations {
  if (!storage.isSet) return storage.problem('the size of the storage is required', 'add one, such as storage: 1Gi');
  const quantity = parseQuantity(storage.text);
  return quantity && quantity.coefficient <= 0n && storage.problem(`storage must be more than 0, not ${storage.text}`);
}

function classNames(spec: Field): Violations {
  return [
    validName(className)(spec.at('storageClassName')),
    since(34, validName(className))(spec.at('volumeAttributesClassName')),
  ];
}

function dataSources(spec: Field): Violations {
  const [source, ref] = [spec.at('dataSource'), spec.at('dataSourceRef')];
  // A feature gate decides whether the server keeps a reference to another namespace.
  if (!isEmpty(ref.at('namespace'))) return undefined;
  const isDropped = spec.context.object.kind === 'PersistentVolumeClaim' && !ref.isSet;
  if (isDropped) return asWarnings(dataSource(source));
  const differ = ['apiGroup', 'kind', 'name'].some((key) => source.at(key).text !== ref.at(key).text);
  return [
    dataSource(source),
    dataSource(ref),
    source.isSet && ref.isSet && differ && source.problem('dataSource differs from dataSourceRef', 'keep one of them'),
  ];
}

function dataSource(source: Field): Violations {
  const kind = source.at('kind');
  if (!isEmpty(source.at('apiGroup'))) return validName(dnsSubdomain)(source.at('apiGroup'));
  return (
    kind.isSet &&
    kind.text !== 'PersistentVolumeClaim' &&
    kind.problem(
      `a ${kind.text} needs its apiGroup to be a data source`,
      'for a snapshot, it is snapshot.storage.k8s.io',
    )
  );
}

function parameters(map: Field): Violations {
  const bytes = map.entries.reduce((sum, { name, text }) => sum + Buffer.byteLength(name + text), 0);
  return [
    map.at('').isSet && map.at('').keyProblem('a parameter needs a name'),
    map.entries.length > MAX_PARAMETERS && map.keyProblem(`there can be at most ${MAX_PARAMETERS} parameters`),
    bytes > 256 * 1024 && map.keyProblem('the parameters are larger than 256 KiB'),
  ];
}

function distinctTopologies({ items }: Field): Violations {
  const last = new Map(items.map((term) => [fingerprint(term.value), term]));
  return items.map(
    (term) => last.get(fingerprint(term.value)) !== term && term.problem('this topology appears more than once'),
  );
}

export const STORAGE_RULES: Rule[] = [
  rule('access-modes', [...onClaims(accessModes), on(VOLUME, accessModes)]),
  rule('storage-size', [
    ...onClaims((spec) => size(spec.at('resources', 'requests', 'storage'))),
    on('core.v1.PersistentVolume', (volume) => size(volume.at('spec', 'capacity', 'storage'))),
    on(
      `${VOLUME}.capacity.*`,
      (it) => it.name !== 'storage' && it.keyProblem(`a volume has no ${it.name}, only storage`),
    ),
  ]),
  rule('storage-class-name', [...onClaims(classNames), on(VOLUME, classNames)]),
  rule('claim-data-source', onClaims(dataSources)),
  rule('persistent-volume-source', [
    on(VOLUME, (spec) =>
      SOURCES.some((key) => spec.at(key).isSet)
        ? exactlyOne(...SOURCES)(spec)
        : spec.problem('the volume has no source', 'add one, such as csi, nfs, local or hostPath'),
    ),
    on(
      `${VOLUME}.local`,
      (local) =>
        !local.parent!.at('nodeAffinity').isSet &&
        local.keyProblem('a local volume needs nodeAffinity', 'select the node that has the disk'),
    ),
    on(`${VOLUME}.local.path`, (path) => path.text.split('/').includes('..') && path.problem('path cannot hold ".."')),
    on(
      `${VOLUME}.nodeAffinity`,
      (it) => !it.at('required').isSet && it.problem('nodeAffinity needs its required terms'),
    ),
    on(
      `${VOLUME}.persistentVolumeReclaimPolicy`,
      (policy) =>
        policy.text === 'Recycle' &&
        /^\/[/.]*$/.test(policy.parent!.at('hostPath', 'path').text) &&
        policy.problem("Recycle would erase the node's root folder", 'use Retain'),
    ),
    on(
      `${VOLUME}.volumeAttributesClassName`,
      since(
        34,
        (name) => !name.parent!.at('csi').isSet && name.keyProblem('only a csi volume can have an attributes class'),
      ),
    ),
    on('core.v1.CSIPersistentVolumeSource driver', validName(driverName)),
    on(CSI_SECRETS, (secret) => [
      required('name', 'namespace')(secret),
      validName(dnsSubdomain)(secret.at('name')),
      validName(dnsLabel)(secret.at('namespace')),
    ]),
    on('core.v1.CinderPersistentVolumeSource secretRef', required('name', 'namespace')),
    on('core.v1.ScaleIOPersistentVolumeSource', required('volumeName')),
    on('core.v1.StorageOSPersistentVolumeSource', required('volumeName')),
    on('core.v1.ISCSIPersistentVolumeSource lun', between(0, 255)),
    on(
      fields('core.v1.ISCSIPersistentVolumeSource', ['iqn', 'initiatorName']),
      (name) =>
        !ISCSI_NAME.test(name.text) &&
        name.problem(`${name.name} is not an iSCSI name`, 'write it as iqn.2024-01.com.example:disk'),
    ),
    on(
      fields('core.v1.ISCSIPersistentVolumeSource', ['chapAuthDiscovery', 'chapAuthSession']),
      (chap) => chap.value === true && required('secretRef')(chap.parent!),
    ),
  ]),
  rule('storage-class', [
    on(
      'storage.v1.StorageClass provisioner',
      validName((text) => qualifiedName(text.toLowerCase())),
    ),
    on('storage.v1.StorageClass reclaimPolicy', (policy) => !isEmpty(policy) && oneOf('Delete', 'Retain')(policy)),
    on('storage.v1.StorageClass parameters', parameters),
    on('storage.v1.StorageClass allowedTopologies', distinctTopologies),
    on('core.v1.TopologySelectorTerm', required('matchLabelExpressions')),
    on('core.v1.TopologySelectorTerm matchLabelExpressions', unique('key')),
    on('core.v1.TopologySelectorLabelRequirement', required('values')),
    on('core.v1.TopologySelectorLabelRequirement key', validName(qualifiedName)),
    on('core.v1.TopologySelectorLabelRequirement values', unique()),
    on('storage.v1.VolumeAttributesClass', required('parameters')),
    on('storage.v1.VolumeAttributesClass parameters', parameters),
  ]),
  rule('csi-driver', [
    on('storage.v1.CSIDriverSpec fsGroupPolicy', oneOf('ReadWriteOnceWithFSType', 'File', 'None')),
    on('storage.v1.CSIDriverSpec volumeLifecycleModes[]', oneOf('Persistent', 'Ephemeral')),
    on('storage.v1.CSIDriverSpec tokenRequests', unique('audience')),
    on('storage.v1.TokenRequest expirationSeconds', between(600, 2 ** 32)),
  ]),
];
