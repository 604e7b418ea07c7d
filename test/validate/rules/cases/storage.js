import { joined, variants } from '../../../support/rule-cases.js';

const metadata = { name: 'data' };
const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec };
const template = { metadata: { labels: { app: 'db' } }, spec: { containers: [{ name: 'db', image: 'db:1' }] } };
const statefulSet = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata,
  spec: { selector: { matchLabels: { app: 'db' } }, template, volumeClaimTemplates: [{ metadata, spec }] },
};
const ephemeral = {
  apiVersion: 'v1',
  kind: 'PodTemplate',
  metadata,
  template: { spec: { ...template.spec, volumes: [{ name: 'data', ephemeral: { volumeClaimTemplate: { spec } } }] } },
};
const volume = {
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  metadata,
  spec: {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    csi: { driver: 'Disk.example.com', volumeHandle: 'a' },
  },
};
const storage = (kind, fields) => ({ apiVersion: 'storage.k8s.io/v1', kind, metadata, ...fields });
const source = (fields) => ({
  'spec.csi': undefined,
  ...Object.fromEntries(Object.entries(fields).map(([key, it]) => [`spec.${key}`, it])),
});
const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'disk', operator: 'Exists' }] }] } };
const iscsi = { targetPortal: '127.0.0.1', iqn: 'iqn.2024-01.com.example:disk', lun: 255 };
const zone = { key: 'zone', values: ['a'] };
const topologies = (...terms) => ({
  allowedTopologies: terms.map((matchLabelExpressions) => ({ matchLabelExpressions })),
});
const other = { kind: 'PersistentVolumeClaim', name: 'other' };

export const cases = {
  'access-modes': joined(
    variants(
      claim,
      [{ 'spec.accessModes': [] }, { 'spec.accessModes': [null] }, { 'spec.accessModes[1]': 'ReadWriteOncePod' }],
      [{ 'spec.accessModes': ['ReadWriteOncePod'] }],
    ),
    variants(volume, [{ 'spec.accessModes': undefined }]),
    variants(statefulSet, [{ 'spec.volumeClaimTemplates[0].spec.accessModes': undefined }]),
    variants(ephemeral, [{ 'template.spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes': [] }]),
  ),
  'storage-size': joined(
    variants(
      claim,
      [{ 'spec.resources': undefined }, { 'spec.resources.requests.storage': 0 }],
      [{ 'spec.resources.requests.storage': 1 }],
    ),
    variants(volume, [{ 'spec.capacity': undefined }, { 'spec.capacity.storage': '-1Gi' }, { 'spec.capacity.cpu': 1 }]),
  ),
  'storage-class-name': joined(
    variants(
      claim,
      [{ 'spec.storageClassName': 'Fast' }, { 'spec.volumeAttributesClassName': 'Fast' }],
      [{ 'spec.storageClassName': '' }],
    ),
    variants(volume, [{ 'spec.storageClassName': 'a_b' }]),
  ),
  'claim-data-source': variants(
    claim,
    [
      { 'spec.dataSourceRef': { kind: 'VolumeSnapshot', name: 'a' } },
      { 'spec.dataSourceRef': { ...other, apiGroup: 'a/v1' } },
      { 'spec.dataSourceRef': other, 'spec.dataSource': { ...other, name: 'b' } },
    ],
    [
      { 'spec.dataSource': { kind: 'VolumeSnapshot', name: 'a' } },
      { 'spec.dataSourceRef': other, 'spec.dataSource': other },
    ],
  ),
  'persistent-volume-source': variants(
    volume,
    [
      source({}),
      { 'spec.hostPath.path': '/data' },
      source({ local: { path: '/data' } }),
      source({ local: { path: '/a/../b' }, nodeAffinity }),
      { 'spec.nodeAffinity': {} },
      source({ hostPath: { path: '/' }, persistentVolumeReclaimPolicy: 'Recycle' }),
      source({ hostPath: { path: '/a' }, volumeAttributesClassName: 'fast' }),
      { 'spec.csi.driver': 'a_b' },
      { 'spec.csi.nodePublishSecretRef': { name: 'a' } },
      { 'spec.csi.controllerExpandSecretRef': { name: 'A', namespace: 'a' } },
      source({ cinder: { volumeID: 'a', secretRef: { name: 'a' } } }),
      source({ storageos: {} }),
      source({ scaleIO: { gateway: 'a', system: 'a', secretRef: { name: 'a' } } }),
      source({ iscsi: { ...iscsi, lun: 256 } }),
      source({ iscsi: { ...iscsi, iqn: 'disk' } }),
      source({ iscsi: { ...iscsi, chapAuthSession: true } }),
    ],
    [
      source({ local: { path: '/data' }, nodeAffinity }),
      source({ iscsi }),
      { 'spec.csi.nodeStageSecretRef': { name: 'a' } },
    ],
  ),
  'storage-class': joined(
    variants(
      storage('StorageClass', { provisioner: 'Example.com/Disk' }),
      [
        { provisioner: 'a b' },
        { reclaimPolicy: 'Recycle' },
        { parameters: { '': 'a' } },
        { parameters: { a: 'a'.repeat(256 * 1024) } },
        topologies([zone], [zone]),
        topologies([zone, zone]),
        topologies([]),
        topologies([{ ...zone, values: [] }]),
        topologies([{ ...zone, values: ['a', 'a'] }]),
        topologies([{ ...zone, key: 'a b' }]),
      ],
      [{ reclaimPolicy: '' }, topologies([zone], [{ ...zone, values: ['b'] }])],
    ),
    variants(
      storage('VolumeAttributesClass', { driverName: 'disk', parameters: { iops: '1' } }),
      [{ parameters: {} }],
      [{ 'parameters.iops': '' }],
    ),
  ),
  'csi-driver': variants(
    storage('CSIDriver', { spec: { tokenRequests: [{ audience: 'a', expirationSeconds: 600 }] } }),
    [
      { 'spec.fsGroupPolicy': 'Always' },
      { 'spec.volumeLifecycleModes': ['Inline'] },
      { 'spec.tokenRequests[1].audience': 'a' },
      { 'spec.tokenRequests[0].expirationSeconds': 599 },
    ],
  ),
};
