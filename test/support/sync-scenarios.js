// Each scenario applies `first`, lets another manager send the merge patch `drift`, and then applies `second`.
import { object, service, sparseObjects, widget, workload } from './sparse-objects.js';

const api = (fields) => ({ name: 'api', image: 'api:1', ...fields });
const pod = (spec) => workload('Deployment', spec);
const running = (fields) => pod({ containers: [api(fields)] });
const env = (names) => running({ env: names.split('').map((name) => ({ name, value: name })) });
const inPod = (spec) => ({ spec: { template: { spec } } });
const inApi = (fields) => inPod({ containers: [{ name: 'api', ...fields }] });
const secret = (body) => object('v1', 'Secret', body);
const map = (data, metadata) => object('v1', 'ConfigMap', { data }, metadata);
const budget = (matchLabels) => object('policy/v1', 'PodDisruptionBudget', { spec: { selector: { matchLabels } } });
const account = (token) => object('v1', 'ServiceAccount', { secrets: [token] });
const dns = [
  { name: 'tcp', port: 53 },
  { name: 'udp', port: 53, protocol: 'UDP' },
];
export const edit = (first, second, drift) => ({ first, second, drift });
const resync = (manifest, drift) => edit(manifest, manifest, drift);

export const scenarios = {
  ...Object.fromEntries(Object.entries(sparseObjects).map(([name, it]) => [`same-${name}`, resync(it)])),

  'env-inserted': edit(env('AC'), env('ABC')),
  'env-reordered': edit(env('ABC'), env('CAB')),
  'env-all-removed': edit(env('AB'), running()),
  'env-emptied': edit(env('AB'), env('')),
  'env-nulled': edit(env('AB'), running({ env: null }), inApi({ env: [{ name: 'X' }] })),
  'env-foreign': resync(env('AB'), inApi({ env: [{ name: 'X', value: 'x' }] })),
  'env-foreign-reordered': edit(env('ABC'), env('CDA'), inApi({ env: [{ name: 'B' }, { name: 'X' }, { name: 'C' }] })),
  'env-foreign-replaced': edit(env('AB'), env('CB'), inApi({ env: [{ name: 'B' }, { name: 'X' }] })),
  'env-edited-then-dropped': edit(env('AB'), env('A'), inApi({ env: [{ name: 'B', value: 'x' }] })),
  'sidecar-kept': edit(running(), running({ image: 'api:2' }), inPod({ containers: [{ name: 'mesh', image: 'm:1' }] })),
  'pull-policy-kept': edit(running(), running({ image: 'api:latest' })),
  'probe-removed': edit(running({ livenessProbe: { httpGet: { port: 80 } } }), running()),
  'probe-emptied-of-period': edit(
    running({ livenessProbe: { httpGet: { port: 80 }, periodSeconds: 3 } }),
    running({ livenessProbe: { httpGet: { port: 80 } } }),
  ),
  'context-emptied': edit(running({ securityContext: { runAsUser: 1 } }), running({ securityContext: {} })),
  'context-nulled': edit(running({ securityContext: { runAsUser: 1 } }), running({ securityContext: null })),
  'context-shared': edit(
    running({ securityContext: { runAsUser: 1 } }),
    running(),
    inApi({ securityContext: { runAsGroup: 2 } }),
  ),
  'pointer-zero': edit(running(), running({ securityContext: { runAsUser: 0, privileged: false } })),
  'plain-zero': edit(running(), running({ stdin: false, workingDir: '', resources: {}, args: [] })),
  'quantity-respelled': edit(
    running({ resources: { limits: { cpu: 1 } } }),
    running({ resources: { limits: { cpu: '1000m' } } }),
  ),
  'quantity-rounded': edit(
    running({ resources: { limits: { cpu: '1m' } } }),
    running({ resources: { limits: { cpu: '100u' } } }),
  ),
  'pull-policy-of-bad-image': edit(pod(), pod({ initContainers: [{ name: 'init', image: 'Init' }] })),
  'volume-swapped': edit(
    pod({ volumes: [{ name: 'a', configMap: { name: 'a' } }] }),
    pod({ volumes: [{ name: 'a', secret: { secretName: 'a' } }] }),
  ),
  'account-renamed': edit(pod({ serviceAccountName: 'a' }), pod({ serviceAccountName: 'b' })),
  'node-selector-drift': resync(pod({ nodeSelector: { a: '1' } }), inPod({ nodeSelector: { b: '2' } })),
  'replicas-handed-over': edit(workload('Deployment', {}, { replicas: 2 }), pod(), { spec: { replicas: 5 } }),
  'strategy-drift': resync(workload('Deployment', {}, { strategy: { type: 'RollingUpdate' } }), {
    spec: { strategy: { rollingUpdate: { maxSurge: 3 } } },
  }),
  'strategy-dropped': edit(workload('Deployment', {}, { strategy: { rollingUpdate: { maxSurge: 3 } } }), pod()),

  'ports-share-number': resync(service({ ports: dns })),
  'port-retargeted': edit(service({ ports: [{ port: 80, targetPort: 'http' }] }), service()),
  'port-renumbered': edit(service({ type: 'NodePort' }), service({ type: 'NodePort', ports: [{ port: 81 }] })),
  'balancer-to-internal': edit(service({ type: 'LoadBalancer', externalTrafficPolicy: 'Local' }), service()),
  'balancer-to-node-port': edit(service({ type: 'LoadBalancer' }), service({ type: 'NodePort' })),
  'affinity-dropped': edit(service({ sessionAffinity: 'ClientIP' }), service()),
  'address-dropped': edit(service({ clusterIP: 'None', ipFamilyPolicy: 'PreferDualStack' }), service()),

  'secret-changed': edit(secret({ stringData: { a: '1', b: '2' } }), secret({ stringData: { a: '3' } })),
  'secret-key-removed': edit(secret({ data: { a: 'YQ==', b: 'Yg==' } }), secret({ data: { a: 'YQ==' } })),
  'secret-to-string-data': edit(secret({ data: { a: 'YQ==' } }), secret({ stringData: { a: 'a' } })),
  'labels-dropped': edit(map({}, { labels: { a: '1' } }), map({}), { metadata: { labels: { b: '2' } } }),
  'annotations-dropped': edit(map({}, { annotations: { a: '1' } }), map({}), { metadata: { annotations: { b: '2' } } }),
  'finalizer-swapped': edit(map({}, { finalizers: ['a.io/a'] }), map({}, { finalizers: ['a.io/b'] }), {
    metadata: { finalizers: ['a.io/other'] },
  }),
  'account-secret-typed': edit(account({ name: 'a' }), account({ name: 'a', kind: 'Secret' })),
  'key-nulled': edit(map({ a: '1', b: '2' }), map({ a: '1', b: null })),
  'odd-keys': edit(map({ constructor: '1' }), map({ ['__proto__']: '1' })),
  'budget-selector': resync(budget({ a: '1' }), { spec: { selector: { matchLabels: { b: '2' } } } }),

  'widget-defaults': resync(widget({ ports: [{ name: 'a' }] })),
  'widget-zero': edit(widget({ size: 2 }), widget({ paused: false })),
  'widget-lists': resync(widget({ tags: ['a'], ports: [{ name: 'a' }] }), {
    spec: { tags: ['b', 'a'], ports: [{ name: 'a' }, { name: 'b' }] },
  }),
  'widget-list-emptied': edit(widget({ tags: ['a'] }), widget({ tags: [] })),
  'widget-maps': edit(
    widget({ selector: { a: '1' }, options: { a: { b: 1 }, $patch: 'delete' } }),
    widget({ selector: { a: '1' }, options: { c: [], $patch: 'delete' } }),
    { spec: { selector: { b: '2' }, options: { d: 1 } } },
  ),
};
