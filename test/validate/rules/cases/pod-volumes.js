import { casesOf, claimSpec, container, joined, podSpec, workload } from '../../../support/pod-cases.js';

const volume = (source) => podSpec({ volumes: [{ name: 'data', ...source }] });
const file = (item) => volume({ configMap: { name: 'a', items: [{ key: 'a', path: 'a', ...item }] } });
const projected = (sources) => volume({ projected: { sources } });
const withFile = { name: 'a', items: [{ key: 'a', path: 'a' }] };
const volumes = [{ name: 'data' }, { name: 'disk', persistentVolumeClaim: { claimName: 'disk' } }];
const mounts = (list) =>
  container({ volumeMounts: list.map((it) => ({ name: 'data', mountPath: '/data', ...it })) }, { volumes });
const mount = (fields) => mounts([fields]);
const device = { name: 'disk', devicePath: '/dev/a' };
const iscsi = { targetPortal: '127.0.0.1', iqn: 'iqn.2001-04.com.example:a', lun: 0 };
const statefulSet = (name) =>
  workload('StatefulSet', {
    'spec.volumeClaimTemplates': [{ metadata: { name: 'data' }, spec: claimSpec }],
    'spec.template.spec.containers[0].volumeMounts': [{ name, mountPath: '/data' }],
  });

export const cases = {
  'volume-name': casesOf(
    (names) => podSpec({ volumes: names.map((name) => ({ name })) }),
    [['a.b'], ['a', 'a']],
    [['a', '1']],
  ),
  'volume-source': casesOf(
    volume,
    [
      { emptyDir: {}, secret: { secretName: 'a' } },
      { configMap: {} },
      { secret: {} },
      { emptyDir: { sizeLimit: -1 } },
      { hostPath: { path: '/a/../b' } },
      { gitRepo: { repository: 'a', directory: '/a' } },
      { downwardAPI: { items: [{ path: 'a' }] } },
    ],
    [{}, { configMap: { name: 'Any_Name' } }, { hostPath: { path: 'a..b' } }, { emptyDir: { medium: 'any' } }],
  ),
  'volume-file': joined(
    casesOf(
      file,
      [{ path: '/a' }, { path: 'a/../b' }, { path: '..a' }, { mode: 644 }, { mode: -1 }],
      [{ path: 'a/..b', mode: 511 }],
    ),
    {
      refused: [
        volume({ secret: { secretName: 'a', defaultMode: 512 } }),
        projected([{ serviceAccountToken: { path: '/a' } }]),
      ],
    },
  ),
  'projected-volume': casesOf(
    projected,
    [
      [{ secret: { name: 'a' }, configMap: { name: 'a' } }],
      [{ secret: {} }],
      [{ serviceAccountToken: { path: 'a', expirationSeconds: 599 } }],
      [{ secret: withFile }, { configMap: withFile }],
    ],
    [
      [{ secret: withFile, clusterTrustBundle: { name: 'a', path: 'b' } }],
      [{ clusterTrustBundle: { path: 'a', labelSelector: { matchLabels: { a: '*' } } } }],
      [{}],
      [{ serviceAccountToken: { path: 'a', expirationSeconds: 600 } }, { secret: withFile }],
    ],
  ),
  'ephemeral-volume': joined(
    { refused: [volume({ ephemeral: {} })] },
    casesOf(
      (metadata) => volume({ ephemeral: { volumeClaimTemplate: { metadata, spec: claimSpec } } }),
      [{ name: 'a' }],
      [{ labels: { a: 'b' }, creationTimestamp: null }],
    ),
  ),
  'volume-driver': casesOf(
    volume,
    [
      { nfs: { server: 'localhost', path: 'a' } },
      { csi: { driver: 'a_b' } },
      { csi: { driver: 'a', nodePublishSecretRef: {} } },
      { cinder: { volumeID: 'a', secretRef: {} } },
      { gcePersistentDisk: { pdName: 'a', partition: 256 } },
      { iscsi: { ...iscsi, chapAuthSession: true } },
      { iscsi: { ...iscsi, iqn: 'a' } },
      { fc: {} },
      { fc: { targetWWNs: ['a'] } },
      { flocker: {} },
      { azureDisk: { diskName: 'a', diskURI: 'a', kind: 'Managed' } },
      { flexVolume: { driver: 'a', options: { 'kubernetes.io/a': 'b' } } },
      { quobyte: { registry: 'localhost', volume: 'a' } },
      { scaleIO: { gateway: 'a', system: 'a', secretRef: { name: 'a' } } },
      { storageos: {} },
      { storageos: { volumeName: 'A' } },
    ],
    [
      { csi: { driver: 'A.io' } },
      { iscsi },
      { fc: { targetWWNs: ['a'], lun: 0 } },
      { azureDisk: { diskName: 'a', diskURI: 'https://localhost/a' } },
      { azureDisk: { diskName: 'a', diskURI: 'a' }, image: { reference: 'a' } },
    ],
  ),
  'mount-without-volume': {
    refused: [mount({ name: 'dta' }), container({ volumeDevices: [device] }), statefulSet('other')],
    accepted: [mount({}), statefulSet('data')],
  },
  'mount-path': joined(
    casesOf(
      mount,
      [{ subPath: '/a' }, { subPathExpr: '../a' }, { subPath: 'a', subPathExpr: 'b' }],
      [{ mountPath: 'a:b', subPath: '..a' }],
    ),
    casesOf(mounts, [[{}, { name: 'disk' }]], [[{}, { mountPath: '/data/' }]]),
  ),
  'mount-options': casesOf(
    mount,
    [
      { mountPropagation: 'Bidirectional' },
      { recursiveReadOnly: 'Yes' },
      { recursiveReadOnly: 'Enabled' },
      { recursiveReadOnly: 'Enabled', readOnly: true, mountPropagation: 'HostToContainer' },
    ],
    [{ recursiveReadOnly: 'IfPossible', readOnly: true }],
  ),
  'volume-device': casesOf(
    (fields) => container(fields, { volumes }),
    [
      { volumeDevices: [{ ...device, name: 'data' }] },
      { volumeDevices: [{ ...device, devicePath: '/dev/../a' }] },
      { volumeDevices: [device, { ...device, devicePath: '/dev/b' }] },
      { volumeDevices: [device], volumeMounts: [{ name: 'disk', mountPath: '/a' }] },
    ],
    [{ volumeDevices: [device] }],
  ),
};
