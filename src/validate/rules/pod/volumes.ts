// Upstream: ValidateVolumes and validateVolumeSource.
import {
  all,
  atLeast,
  atMostOne,
  between,
  exactlyOne,
  forbidden,
  noDuplicates,
  required,
  since,
  unique,
  unlessGated,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsLabel, dnsSubdomain, validName } from '../names.ts';
import { notNegative } from '../resource-names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from '../rule.ts';
import { driverName, ISCSI_NAME } from '../storage.ts';
import { localDescendingPath, noBacksteps } from './parts.ts';

const MODES = [
  ...['secret', 'configMap', 'downwardAPI', 'projected'].map((source) => `core.v1.Volume ${source}.defaultMode`),
  'core.v1.KeyToPath mode',
  'core.v1.DownwardAPIVolumeFile mode',
];

/** The kubelet keeps its own files in a volume under names that start with two dots. */
const filePath: Check = (path) =>
  localDescendingPath(path) || (path.text.startsWith('..') && path.problem('path cannot start with ".."'));

const oneSource: Check = (owner) =>
  atMostOne(...owner.entries.map(({ name }) => name).filter((key) => key !== 'name'))(owner);

export const VOLUME_RULES: Rule[] = [
  rule('volume-name', [on('core.v1.Volume name', validName(dnsLabel)), on('core.v1.PodSpec volumes', unique('name'))]),
  rule('volume-source', [
    on('core.v1.Volume', unlessGated(['image'], oneSource)),
    on('core.v1.Volume configMap', required('name')),
    on('core.v1.Volume secret', required('secretName')),
    on('core.v1.Volume emptyDir.sizeLimit', notNegative),
    on('core.v1.Volume hostPath.path', noBacksteps),
    on('core.v1.Volume gitRepo.directory', localDescendingPath),
    on('core.v1.DownwardAPIVolumeFile', exactlyOne('fieldRef', 'resourceFieldRef')),
  ]),
  rule('volume-file', [
    on(fields(['core.v1.KeyToPath', 'core.v1.DownwardAPIVolumeFile'], 'path'), filePath),
    on('core.v1.ServiceAccountTokenProjection path', since(30, filePath)),
    on(MODES, fileMode),
  ]),
  rule('projected-volume', [
    on('core.v1.VolumeProjection', unlessGated(['clusterTrustBundle', 'podCertificate'], oneSource)),
    on(fields('core.v1.VolumeProjection', ['configMap', 'secret']), required('name')),
    on('core.v1.ServiceAccountTokenProjection expirationSeconds', between(600, 2 ** 32)),
    on('core.v1.ProjectedVolumeSource sources', (sources) =>
      noDuplicates(
        sources.items
          .flatMap((source) => ['configMap', 'secret', 'downwardAPI'].flatMap((key) => source.at(key, 'items').items))
          .map((item) => item.at('path')),
      ),
    ),
  ]),
  rule('ephemeral-volume', [
    on('core.v1.EphemeralVolumeSource', required('volumeClaimTemplate')),
    on('core.v1.PersistentVolumeClaimTemplate metadata', (metadata) =>
      metadata.entries
        .filter(({ name }) => name !== 'labels' && name !== 'annotations')
        .map(forbidden("in an ephemeral volume's template")),
    ),
  ]),
  rule('volume-driver', [
    on(
      'core.v1.Volume nfs.path',
      (path) => !path.text.startsWith('/') && path.problem('path must be absolute', 'start it with "/"'),
    ),
    on('core.v1.Volume csi.driver', validName(driverName)),
    on(
      'core.v1.Volume csi.nodePublishSecretRef',
      all(required('name'), (it) => validName(dnsSubdomain)(it.at('name'))),
    ),
    on('core.v1.Volume cinder.secretRef', required('name')),
    on(
      fields('core.v1.Volume', [
        'awsElasticBlockStore.partition',
        'gcePersistentDisk.partition',
        'iscsi.lun',
        'fc.lun',
      ]),
      between(0, 255),
    ),
    on(
      'core.v1.Volume iscsi',
      (iscsi) =>
        (iscsi.at('chapAuthDiscovery').isSet || iscsi.at('chapAuthSession').isSet) && required('secretRef')(iscsi),
    ),
    on(fields('core.v1.Volume', ['iscsi.iqn', 'iscsi.initiatorName']), iscsiName),
    on(
      'core.v1.Volume fc',
      all(exactlyOne('targetWWNs', 'wwids'), (fc) => fc.at('targetWWNs').isSet && required('lun')(fc)),
    ),
    on('core.v1.Volume flocker', exactlyOne('datasetName', 'datasetUUID')),
    on('core.v1.Volume azureDisk', azureDiskUri),
    on(
      'core.v1.Volume flexVolume.options.*',
      (option) =>
        /^([^/]*\.)?(kubernetes|k8s)\.io(\/|$)/i.test(option.name) &&
        option.keyProblem('options under kubernetes.io and k8s.io are reserved'),
    ),
    on(
      'core.v1.Volume quobyte.registry',
      (registry) =>
        !registry.text.split(',').every((address) => address.includes(':')) &&
        registry.problem('registry must be host:port pairs, joined by commas'),
    ),
    on('core.v1.Volume scaleIO', required('volumeName')),
    on('core.v1.Volume storageos', required('volumeName')),
    on(fields('core.v1.Volume', ['storageos.volumeName', 'storageos.volumeNamespace']), validName(dnsLabel)),
  ]),
];

function fileMode(mode: Field): Violations {
  if ((mode.number ?? 0) <= 0o777) return atLeast(0)(mode);
  const hint = /^[0-7]{3}$/.test(String(mode.number)) ? `did you mean 0${mode.number}, in octal?` : undefined;
  return mode.problem(`${mode.name} ${mode.number} is above 0777, which is 511 in decimal`, hint);
}

function iscsiName(name: Field): Violations {
  return (
    !ISCSI_NAME.test(name.text) &&
    name.problem(`${name.name} is not an iSCSI name`, 'write it as in iqn.2001-04.com.example:disk1')
  );
}

function azureDiskUri(disk: Field): Violations {
  const kind = disk.at('kind').text;
  const start = kind === 'Managed' ? '/subscriptions/' : 'https://';
  const uri = disk.at('diskURI');
  return !uri.text.startsWith(start) && uri.problem(`diskURI must start with ${start} when kind is ${kind}`);
}
