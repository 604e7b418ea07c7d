import { casesOf, container, joined, pod, podSpec } from '../../../support/pod-cases.js';

const second = { name: 'second', image: 'second:1' };
const init = (fields) => podSpec({ initContainers: [{ ...second, ...fields }] });
const ports = (list, edits) => container({ ports: list.map((port) => ({ containerPort: 80, ...port })) }, edits);
const valueFrom = (source) => container({ env: [{ name: 'A', valueFrom: source }] });
const envFrom = (source) => container({ envFrom: [source] });
const exec = { command: ['true'] };
const probe = (kind) => (fields) => container({ [kind]: { exec, ...fields } });
const readiness = (readinessProbe) => container({ readinessProbe });
const preStop = (hook) => container({ lifecycle: { preStop: hook } });
const resources = (it) => container({ resources: it });
const limits = (it) => resources({ limits: it });
const resize = (resourceName, restartPolicy = 'NotRequired') => ({ resourceName, restartPolicy });
const context = (securityContext, edits) => container({ securityContext }, edits);
const podContext = (securityContext, edits) => podSpec({ securityContext, ...edits });
const sysctls = (names, edits) => podContext({ sysctls: names.map((name) => ({ name, value: '1' })) }, edits);
const windows = { os: { name: 'windows' } };
const hostProcess = { windowsOptions: { hostProcess: true } };
const claim = { name: 'gpu', resourceClaimName: 'gpu' };

export const cases = {
  'pod-containers': casesOf(
    podSpec,
    [{ containers: [] }, { ephemeralContainers: [second] }],
    [{ ephemeralContainers: [] }],
  ),
  'container-name': joined(casesOf(init, [{ name: 'web' }, { name: 'a.b' }], [{ name: '1' }]), {
    refused: [podSpec({ 'containers[1]': { ...second, name: 'web' } })],
  }),
  'container-image': {
    refused: [container({ image: undefined }), init({ image: '' }), pod({ 'spec.containers[0].image': 'web ' })],
    accepted: [container({ image: 'web ' })],
  },
  'init-container': casesOf(
    init,
    [{ readinessProbe: { exec } }, { lifecycle: { preStop: { exec } } }],
    [{ restartPolicy: 'Never' }, { restartPolicy: 'Always', startupProbe: { exec } }],
  ),
  'resize-policy': joined(
    casesOf(
      (resizePolicy) => container({ resizePolicy }),
      [[resize('gpu')], [resize('cpu', 'Never')], [resize('cpu'), resize('cpu')]],
      [[resize('cpu'), resize('memory', 'RestartContainer')]],
    ),
    { refused: [container({ resizePolicy: [resize('cpu', 'RestartContainer')] }, { restartPolicy: 'Never' })] },
  ),
  'container-port': casesOf(
    (port) => ports([port]),
    [{ containerPort: 65536 }, { containerPort: -1 }, { hostPort: 65536 }],
    [{ containerPort: 65535, hostPort: 0 }],
  ),
  'container-port-name': casesOf(
    (names) => ports(names.map((name) => ({ name }))),
    [['a'.repeat(16)], ['80'], ['a--b'], ['a', 'a']],
    [['a'.repeat(15), '8a', '', '']],
  ),
  'host-port': {
    refused: [
      ports([{ hostPort: 80 }, { hostPort: 80 }]),
      ports([{ hostPort: 81 }], { hostNetwork: true }),
      init({ ports: [1, 2].map((containerPort) => ({ containerPort, hostPort: 80 })) }),
    ],
    accepted: [ports([{ hostPort: 80 }, { hostPort: 80, protocol: 'UDP' }]), ports([{}, {}], { hostNetwork: true })],
  },
  'env-name': joined(
    casesOf((name) => container({ env: [{ name }] }), ['A=B', 'É'], ['1 a:b']),
    { refused: [envFrom({ prefix: '=', secretRef: { name: 'a' } })] },
  ),
  'env-source': {
    refused: [
      container({ env: [{ name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }),
      valueFrom({}),
      valueFrom({ fieldRef: { fieldPath: 'metadata.name' }, secretKeyRef: { name: 'a', key: 'a' } }),
      envFrom({ prefix: 'A' }),
      envFrom({ secretRef: { name: 'a' }, configMapRef: { name: 'a' } }),
    ],
    accepted: [
      valueFrom({ fieldRef: { fieldPath: 'metadata.name' }, fileKeyRef: { volumeName: 'a', path: 'a', key: 'a' } }),
      container({
        env: [{ name: 'A', value: '', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }, { name: 'A' }],
      }),
    ],
  },
  'env-reference': joined(
    casesOf(
      (secretKeyRef) => valueFrom({ secretKeyRef }),
      [{ key: 'a' }, { name: 'A', key: 'a' }, { name: 'a', key: 'a/b' }],
      [{ name: 'a.b', key: '.A_b' }],
    ),
    casesOf((configMapRef) => envFrom({ configMapRef }), [{}, { name: 'A' }], [{ name: 'a-' }]),
  ),
  'field-ref': joined(
    casesOf(
      (fieldPath) => valueFrom({ fieldRef: { fieldPath } }),
      ['metadata.labels', 'status.phase', 'metadata.labels.app', "metadata.labels['a b']"],
      ['spec.host', 'status.hostIPs', "metadata.annotations['A.io/b']"],
    ),
    { refused: [valueFrom({ fieldRef: { apiVersion: 'v2', fieldPath: 'metadata.name' } })] },
    casesOf(
      (fieldPath) =>
        podSpec({ volumes: [{ name: 'a', downwardAPI: { items: [{ path: 'a', fieldRef: { fieldPath } }] } }] }),
      ['spec.nodeName'],
      ['metadata.labels'],
    ),
  ),
  'resource-field-ref': joined(
    casesOf(
      (resourceFieldRef) => valueFrom({ resourceFieldRef }),
      [{ resource: 'cpu' }, { resource: 'limits.cpu', divisor: '1Mi' }, { resource: 'limits.memory', divisor: '2Mi' }],
      [
        { resource: 'limits.cpu', divisor: '0.001' },
        { resource: 'limits.memory', divisor: '0' },
        { resource: 'limits.hugepages-2Mi', divisor: '1024Ki' },
      ],
    ),
    {
      refused: [
        podSpec({
          volumes: [
            { name: 'a', downwardAPI: { items: [{ path: 'a', resourceFieldRef: { resource: 'limits.cpu' } }] } },
          ],
        }),
      ],
    },
  ),
  handler: joined(
    casesOf(
      readiness,
      [
        {},
        { exec, tcpSocket: { port: 80 } },
        { exec: {} },
        { httpGet: { port: 80, httpHeaders: [{ name: 'a_b', value: 'c' }] } },
      ],
      [{ httpGet: { port: 80, path: 'a' } }],
    ),
    casesOf(
      (startupProbe) =>
        container({}, { initContainers: [{ name: 'proxy', image: 'proxy:1', restartPolicy: 'Always', startupProbe }] }),
      [{ tcpSocket: {} }],
    ),
    casesOf(preStop, [{}, { exec, sleep: { seconds: 1 } }], [{ tcpSocket: { port: 80 } }]),
  ),
  'handler-port': joined(
    casesOf((port) => readiness({ httpGet: { port } }), [-1, 65536, '80', 'HTTP'], [65535, 'unlisted']),
    casesOf(readiness, [{ tcpSocket: { port: 'a_b' } }, { grpc: { port: 65536 } }]),
  ),
  'probe-timing': joined(
    casesOf(
      probe('livenessProbe'),
      [{ periodSeconds: -1 }, { successThreshold: 2 }, { terminationGracePeriodSeconds: 0 }],
      [{ periodSeconds: 0, successThreshold: 0, terminationGracePeriodSeconds: 1 }],
    ),
    casesOf(probe('startupProbe'), [{ successThreshold: 2 }]),
    casesOf(probe('readinessProbe'), [{ terminationGracePeriodSeconds: 1 }], [{ successThreshold: 2 }]),
  ),
  'sleep-hook': casesOf((seconds) => preStop({ sleep: { seconds } }), [-1, 31], [0, 30]),
  'resource-name': casesOf(
    (name) => limits({ [name]: 1 }),
    ['gpu', 'storage', 'a b/c', 'requests.a.io/b'],
    ['ephemeral-storage', 'a.io/b', 'kubernetes.io/a'],
  ),
  'resource-amount': casesOf(
    limits,
    [{ cpu: -1 }, { 'a.io/b': '500m' }, { cpu: 1, 'hugepages-2Mi': '3Mi' }, { cpu: 1, 'hugepages-big': 1 }],
    [{ cpu: 0, 'hugepages-2Mi': '4Mi', 'a.io/b': '2000m', memory: '100m' }],
  ),
  'request-over-limit': casesOf(
    resources,
    [
      { requests: { memory: '1Gi' }, limits: { memory: '1G' } },
      { requests: { cpu: 1 }, limits: { cpu: 0 } },
      { requests: { 'a.io/b': 1 } },
      { requests: { 'a.io/b': 1 }, limits: { 'a.io/b': 2 } },
    ],
    [{ requests: { cpu: '1000m', memory: '1Gi' }, limits: { cpu: 1 } }],
  ),
  'huge-pages': casesOf(limits, [{ 'hugepages-2Mi': '2Mi' }], [{ 'hugepages-2Mi': '2Mi', memory: '1Gi' }]),
  'pod-resources': joined(
    casesOf(
      (it) => container({ resources: { requests: { cpu: 2 }, limits: { cpu: 3 } } }, { resources: it }),
      [
        { limits: { 'ephemeral-storage': 1 } },
        { limits: { memory: -1 } },
        { requests: { cpu: 1 } },
        { limits: { cpu: 2 } },
        { requests: { cpu: 5 }, limits: { cpu: 4 } },
        { claims: [{ name: 'a' }] },
      ],
      [{ requests: { cpu: 2 }, limits: { cpu: 3 } }],
    ),
    { refused: [pod({ 'spec.overhead': { cpu: 1 } })], accepted: [podSpec({ overhead: { cpu: 1 } })] },
  ),
  'resource-claim': casesOf(
    (resourceClaims) => container({ resources: { claims: [{ name: 'gpu' }] } }, { resourceClaims }),
    [[], [claim, claim], [{ name: 'gpu' }], [claim, { ...claim, name: 'A' }], [{ ...claim, resourceClaimName: 'A' }]],
    [[claim]],
  ),
  'user-id': joined(
    casesOf(context, [{ runAsUser: -1 }, { runAsGroup: 2 ** 31 }], [{ runAsUser: 0 }]),
    casesOf(podContext, [{ fsGroup: -1 }, { supplementalGroups: [-1] }], [{ runAsUser: 2 ** 31 - 1 }]),
  ),
  'privilege-escalation': casesOf(
    (it) => context({ allowPrivilegeEscalation: false, ...it }),
    [{ privileged: true }, { capabilities: { add: ['CAP_SYS_ADMIN'] } }],
    [{ privileged: false, capabilities: { add: ['SYS_ADMIN'] } }],
  ),
  'security-profile': joined(
    casesOf(
      (seccompProfile) => context({ seccompProfile }),
      [
        { type: 'Localhost' },
        { type: 'RuntimeDefault', localhostProfile: 'a' },
        { type: 'Localhost', localhostProfile: '/a' },
      ],
      [{ type: 'Localhost', localhostProfile: 'a/b' }],
    ),
    casesOf(
      (appArmorProfile) => podContext({ appArmorProfile }),
      [{ type: 'Localhost' }, { type: 'Localhost', localhostProfile: ' a' }],
      [{ type: 'Localhost', localhostProfile: 'a' }],
    ),
    casesOf((seLinuxChangePolicy) => podContext({ seLinuxChangePolicy }), ['Never'], ['Recursive']),
  ),
  sysctl: {
    refused: [
      sysctls(['Net.a']),
      sysctls(['a.b', 'a.b']),
      sysctls(['net.core.somaxconn'], { hostNetwork: true }),
      sysctls(['kernel.shmmax'], { hostIPC: true }),
    ],
    accepted: [sysctls(['net/ipv4/ip_forward'], { hostIPC: true })],
  },
  'host-namespaces': {
    refused: [
      podSpec({ hostPID: true, shareProcessNamespace: true }),
      podSpec({ hostUsers: false, hostNetwork: true }),
      context({ procMount: 'Unmasked' }),
    ],
    accepted: [
      podSpec({ hostPID: false, shareProcessNamespace: true }),
      context({ procMount: 'Unmasked' }, { hostUsers: false }),
    ],
  },
  'pod-os': {
    refused: [
      podSpec({ os: { name: 'Linux' } }),
      context({ runAsUser: 1 }, windows),
      podContext({ fsGroup: 1 }, windows),
      podSpec({ hostPID: true, ...windows }),
      context({ windowsOptions: {} }, { os: { name: 'linux' } }),
    ],
    accepted: [context({ runAsNonRoot: true }, windows)],
  },
  'windows-options': joined(
    casesOf(
      (windowsOptions) => context({ windowsOptions }),
      [{ gmsaCredentialSpecName: 'A' }, { runAsUserName: 'a:b' }, { hostProcess: true }],
      [{ runAsUserName: 'NT AUTHORITY\\SYSTEM' }],
    ),
    {
      refused: [context(hostProcess, { hostNetwork: true, 'containers[1]': second })],
      accepted: [podContext(hostProcess, { hostNetwork: true })],
    },
  ),
};
