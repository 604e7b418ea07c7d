// The Pod Security Standards, in every version. Upstream: the check_*.go files of pod-security-admission.
import type { KubeObject } from '../../kube/object.ts';
import { flatMap } from '../../util/group.ts';
import { own } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { Field, type Violation } from '../rules/field.ts';

export type Level = 'baseline' | 'restricted';

interface Pod {
  spec: Field;
  annotations: Field[];
  containers: Field[];
  /** The securityContext of each container. */
  contexts: Field[];
  /** The pod's own, and then those. */
  allContexts: Field[];
  /** Of the standard: 34 for v1.34. */
  version: number;
}

type Check = (pod: Pod) => Violation[];

const DEFAULT_CAPABILITIES = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID
  SETPCAP SETUID SYS_CHROOT`.split(/\s+/);
const VOLUME_TYPES = 'configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret';
const CONFINED = ['RuntimeDefault', 'Localhost'];
const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];

/** Each with the version that first allowed it. */
const SELINUX_TYPES = { container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 };
const SYSCTLS = {
  'kernel.shm_rmid_forced': 0,
  'net.ipv4.ip_local_port_range': 0,
  'net.ipv4.ip_unprivileged_port_start': 0,
  'net.ipv4.ping_group_range': 0,
  'net.ipv4.tcp_syncookies': 0,
  'net.ipv4.ip_local_reserved_ports': 27,
  'net.ipv4.tcp_fin_timeout': 29,
  'net.ipv4.tcp_keepalive_intvl': 29,
  'net.ipv4.tcp_keepalive_probes': 29,
  'net.ipv4.tcp_keepalive_time': 29,
  'net.ipv4.tcp_rmem': 32,
  'net.ipv4.tcp_wmem': 32,
  'net.ipv4.tcp_notsent_lowat': 37,
  'net.ipv4.tcp_slow_start_after_idle': 37,
};

const BASELINE: Check[] = [
  ({ spec }) => notTrue(['hostNetwork', 'hostPID', 'hostIPC'].map((key) => spec.at(key))),
  ({ contexts }) => notTrue(each(contexts, 'privileged')),
  ({ allContexts }) => notTrue(each(allContexts, 'windowsOptions.hostProcess')),
  ({ contexts }) => only(addedCapabilities(contexts), 'the capability', (it) => DEFAULT_CAPABILITIES.includes(it)),
  ({ spec }) => unset(each(spec.at('volumes').items, 'hostPath')),
  ({ containers }) =>
    unset(
      flatMap(containers, (it) => each(it.at('ports').items, 'hostPort')),
      'remove it; with hostNetwork, every port is a host port',
    ),
  ({ containers, version }) => {
    const handlers = version < 34 ? [] : flatMap(HANDLERS, (handler) => each(containers, handler));
    return unset([...each(handlers, 'httpGet.host'), ...each(handlers, 'tcpSocket.host')]);
  },
  ({ allContexts, annotations }) => [
    ...only(each(allContexts, 'appArmorProfile.type'), 'the AppArmor profile', (it) => CONFINED.includes(it)),
    ...only(
      annotations.filter(({ name }) => name.startsWith('container.apparmor.security.beta.kubernetes.io/')),
      'the AppArmor profile',
      (it) => /^(runtime\/default$|localhost\/|$)/.test(it),
    ),
  ],
  ({ allContexts, version }) => [
    ...only(each(allContexts, 'seLinuxOptions.type'), 'the SELinux type', allowedIn(SELINUX_TYPES, version)),
    ...unset([...each(allContexts, 'seLinuxOptions.user'), ...each(allContexts, 'seLinuxOptions.role')]),
  ],
  (pod) => (hasUserNamespace(pod) ? [] : maskedProc(pod)),
  (pod) =>
    pod.version < 19
      ? only(seccompAnnotations(pod), 'the seccomp profile', (it) =>
          /^((runtime|docker)\/default$|localhost\/)/.test(it),
        )
      : only(each(pod.allContexts, 'seccompProfile.type'), 'the seccomp profile', (it) => CONFINED.includes(it)),
  ({ spec, version }) =>
    only(each(spec.at('securityContext', 'sysctls').items, 'name'), 'the sysctl', allowedIn(SYSCTLS, version)),
];

const RESTRICTED: Check[] = [
  ({ spec }) =>
    spec
      .at('volumes')
      .items.flatMap((volume) => volume.entries)
      .filter(({ name }) => name !== 'name' && !VOLUME_TYPES.split(' ').includes(name))
      .map((source) => source.problem(`a volume of the type ${source.name} is not allowed`)),
  maskedProc,
  onLinuxSince(8, ({ contexts }) =>
    contexts
      .map((context) => context.at('allowPrivilegeEscalation'))
      .filter(({ value }) => value !== false)
      .map((field) => missing(field, 'allowPrivilegeEscalation: false')),
  ),
  (pod) => (hasUserNamespace(pod) ? [] : nonRoot(pod)),
  onLinuxSince(19, (pod) =>
    unsetAtBothLevels(pod, 'seccompProfile').map((it) => missing(it, 'seccompProfile: {type: RuntimeDefault}', true)),
  ),
  onLinuxSince(22, ({ contexts }) => [
    ...contexts
      .map((context) => context.at('capabilities', 'drop'))
      .filter((drop) => !drop.items.some(({ text }) => text === 'ALL'))
      .map((drop) => missing(drop, 'capabilities: {drop: [ALL]}')),
    ...only(addedCapabilities(contexts), 'the capability', (it) => it === 'NET_BIND_SERVICE'),
  ]),
];

/** What a pod in normal form violates of one level, in the standard's version `v1.VERSION`. */
export function violationsOf(object: KubeObject, level: Level, version: number): Violation[] {
  const root = new Field(object, { object, minor: version });
  const spec = root.at('spec');
  const containers = flatMap(['initContainers', 'containers', 'ephemeralContainers'], (list) => spec.at(list).items);
  const contexts = containers.map((container) => container.at('securityContext'));
  const annotations = root.at('metadata', 'annotations').entries;
  const pod = {
    spec,
    annotations,
    containers,
    contexts,
    allContexts: [spec.at('securityContext'), ...contexts],
    version,
  };
  return flatMap(level === 'baseline' ? BASELINE : [...BASELINE, ...RESTRICTED], (check) => check(pod));
}

const stepsOf = memoised((path: string) => path.split('.'));

/** The field at a dotted path below each parent, where it is set. */
function each(parents: readonly Field[], path: string): Field[] {
  const steps = stepsOf(path);
  const fields: Field[] = [];
  for (let index = 0; index < parents.length; index++) {
    const parent = parents[index]!;
    const field = parent.isSet && parent.has(steps[0]!) ? parent.at(steps[0]!, steps[1]) : undefined;
    if (field?.isSet) fields.push(field);
  }
  return fields;
}

function notTrue(fields: readonly Field[]): Violation[] {
  return fields.filter(({ value }) => value === true).map((field) => field.problem(`${field.name} must not be true`));
}

function unset(fields: readonly Field[], hint?: string): Violation[] {
  return fields.map((field) => field.problem(`${field.name} must not be set`, hint));
}

function only(fields: readonly Field[], what: string, isAllowed: (text: string) => boolean): Violation[] {
  return fields.filter(({ text }) => !isAllowed(text)).map((it) => it.problem(`${what} ${it.text} is not allowed`));
}

function allowedIn(firstAllowed: Record<string, number>, version: number): (text: string) => boolean {
  return (text) => (own(firstAllowed, text) ?? Infinity) <= version;
}

function missing(field: Field, setting: string, mayInherit = false): Violation {
  let container = field;
  while (typeof container.step !== 'number') container = container.parent!;
  const hint = `set it in ${mayInherit ? "the pod's or " : ''}the container's securityContext`;
  return field.problem(`the container ${container.at('name').text} needs ${setting}`, hint);
}

function unsetAtBothLevels({ spec, contexts }: Pod, key: string): Field[] {
  if (spec.at('securityContext').has(key)) return [];
  return contexts.filter((context) => !context.has(key)).map((context) => context.at(key));
}

function addedCapabilities(contexts: readonly Field[]): Field[] {
  return each(contexts, 'capabilities.add').flatMap(({ items }) => items);
}

function seccompAnnotations({ annotations, containers }: Pod): Field[] {
  const domain = 'seccomp.security.alpha.kubernetes.io';
  const keys = [`${domain}/pod`, ...containers.map((it) => `container.${domain}/${it.at('name').text}`)];
  return annotations.filter(({ name }) => keys.includes(name));
}

function maskedProc({ contexts }: Pod): Violation[] {
  return only(each(contexts, 'procMount'), 'the procMount', (it) => it === 'Default');
}

function nonRoot(pod: Pod): Violation[] {
  const { allContexts, version } = pod;
  return [
    ...each(allContexts, 'runAsNonRoot')
      .filter(({ value }) => value === false)
      .map((field) => field.problem('runAsNonRoot must not be false')),
    ...unsetAtBothLevels(pod, 'runAsNonRoot').map((field) => missing(field, 'runAsNonRoot: true', true)),
    ...each(allContexts, 'runAsUser')
      .filter(({ value }) => value === 0 && version >= 23)
      .map((field) => field.problem('runAsUser must not be 0')),
  ];
}

/** Root in such a pod is not root on the node. */
function hasUserNamespace({ spec, version }: Pod): boolean {
  return version >= 35 && spec.at('hostUsers').value === false;
}

/** Windows pods are exempt from v1.25 on. */
function onLinuxSince(first: number, check: Check): Check {
  return (pod) =>
    pod.version < first || (pod.version >= 25 && pod.spec.at('os', 'name').text === 'windows') ? [] : check(pod);
}
