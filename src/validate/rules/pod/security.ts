// Upstream: ValidateSecurityContext, validatePodSpecSecurityContext and validateWindowsHostProcessPod.
import { between, forbidden, isEmpty, oneOf, required, since, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsSubdomain, validName, type NameValidator } from '../names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from '../rule.ts';
import { containersOf, localDescendingPath, inContainers } from './parts.ts';

const IDS = [
  ...fields('core.v1.SecurityContext', ['runAsUser', 'runAsGroup']),
  ...fields('core.v1.PodSecurityContext', ['runAsUser', 'runAsGroup', 'fsGroup', 'supplementalGroups[]']),
];

/** The fields of a security context, a pod's or a container's, that each operating system refuses. */
const FORBIDDEN_BY_OS = new Map([
  ['linux', ['windowsOptions']],
  [
    'windows',
    'allowPrivilegeEscalation appArmorProfile capabilities fsGroup fsGroupChangePolicy privileged procMount readOnlyRootFilesystem runAsGroup runAsUser seLinuxOptions seccompProfile supplementalGroups sysctls'.split(
      ' ',
    ),
  ],
]);

const NETWORK_SYSCTL = /^net[./]/;
const IPC_SYSCTL = /^(kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)$|fs[./]mqueue[./])/;

const sysctlName: NameValidator = (text) =>
  text.length <= 253 && text.split(/[./]/).every((part) => /^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$/.test(part))
    ? undefined
    : 'must be lower-case words joined by "." or "/"';

const localProfile: Check = (profile) =>
  profile.at('type').text === 'Localhost'
    ? !profile.at('localhostProfile').isSet && required('localhostProfile')(profile)
    : forbidden('unless type is Localhost')(profile.at('localhostProfile'));

export const SECURITY_RULES: Rule[] = [
  rule('user-id', [on(IDS, between(0, 2 ** 31 - 1))]),
  rule('privilege-escalation', [
    on(
      'core.v1.SecurityContext',
      (context) =>
        context.at('allowPrivilegeEscalation').value === false &&
        [context.at('privileged'), ...context.at('capabilities', 'add').items]
          .filter(({ value }) => value === true || value === 'CAP_SYS_ADMIN')
          .map((it) =>
            it.problem(`${it.text || it.name} contradicts allowPrivilegeEscalation: false`, 'remove one of them'),
          ),
    ),
  ]),
  rule('security-profile', [
    on(['core.v1.SeccompProfile', 'core.v1.AppArmorProfile'], localProfile),
    on('core.v1.SeccompProfile localhostProfile', localDescendingPath),
    on(
      'core.v1.AppArmorProfile localhostProfile',
      (name) =>
        !/^\S(.*\S)?$/s.test(name.text) &&
        name.problem('localhostProfile cannot be empty, or have white space around it'),
    ),
    on(
      'core.v1.PodSecurityContext seLinuxChangePolicy',
      since(33, (policy) =>
        policy.text === 'MountOption'
          ? policy.warning('MountOption needs the SELinuxMount feature gate', 'remove it, or use Recursive')
          : oneOf('Recursive')(policy),
      ),
    ),
  ]),
  rule('sysctl', [
    on('core.v1.Sysctl name', validName(sysctlName)),
    on('core.v1.PodSpec securityContext.sysctls', (sysctls) => {
      const pod = sysctls.parent!.parent!;
      const shared = (key: string, pattern: RegExp): Violations =>
        pod.at(key).value === true &&
        sysctls.items
          .map((sysctl) => sysctl.at('name'))
          .map((name) => pattern.test(name.text) && name.problem(`${name.text} cannot be set when ${key} is true`));
      return [unique('name')(sysctls), shared('hostNetwork', NETWORK_SYSCTL), shared('hostIPC', IPC_SYSCTL)];
    }),
  ]),
  rule('host-namespaces', [
    on('core.v1.PodSpec', (pod) => [
      pod.at('shareProcessNamespace').value === true && forbidden('beside shareProcessNamespace')(pod.at('hostPID')),
      since(33, userNamespace)(pod),
    ]),
  ]),
  rule('pod-os', [on('core.v1.PodOS name', oneOf('linux', 'windows')), on('core.v1.PodSpec os', fieldsOfOtherOs)]),
  rule('windows-options', [
    on('core.v1.WindowsSecurityContextOptions gmsaCredentialSpecName', validName(dnsSubdomain)),
    on(
      'core.v1.WindowsSecurityContextOptions runAsUserName',
      (user) =>
        !/^([^\\\p{Cc}]*\\)?(?![. ]+$)[^"/\\:;|=,+*?<>@[\]\p{Cc}]{1,104}$/u.test(user.text) &&
        user.problem('runAsUserName is not a Windows user name', String.raw`write USER or DOMAIN\USER`),
    ),
    on('core.v1.PodSpec', hostProcesses),
  ]),
];

function userNamespace(pod: Field): Violations {
  if (pod.at('hostUsers').value === false) {
    return ['hostNetwork', 'hostPID', 'hostIPC'].map((key) => forbidden('when hostUsers is false')(pod.at(key)));
  }
  return inContainers(pod, 'securityContext')
    .map((context) => context.at('procMount'))
    .map((it) => it.text === 'Unmasked' && it.problem('procMount can be Unmasked only when hostUsers is false'));
}

function fieldsOfOtherOs(os: Field): Violations {
  const pod = os.parent!;
  const name = os.at('name').text;
  const keys = FORBIDDEN_BY_OS.get(name) ?? [];
  const unsupported = [pod, ...containersOf(pod)].flatMap((owner) =>
    keys.map((key) => owner.at('securityContext', key)),
  );
  if (name === 'windows') unsupported.push(pod.at('hostPID'), pod.at('hostIPC'), pod.at('shareProcessNamespace'));
  return unsupported.map(forbidden(`when os.name is ${name}`));
}

function hostProcesses(pod: Field): Violations {
  const hasOptions = (context: Field): boolean => context.has('windowsOptions');
  if (!hasOptions(pod.at('securityContext')) && !inContainers(pod, 'securityContext').some(hasOptions)) return false;
  const flagOf = (owner: Field): Field => owner.at('securityContext', 'windowsOptions', 'hostProcess');
  const inherited = flagOf(pod);
  const flags = containersOf(pod)
    .map(flagOf)
    .map((flag) => (flag.isSet ? flag : inherited));
  const first = [inherited, ...flags].find(({ value }) => value === true);
  if (!first) return false;
  if (inherited.value === false || flags.some(({ value }) => value !== true)) {
    return first.problem('hostProcess must be the same for the pod and all its containers');
  }
  return isEmpty(pod.at('hostNetwork')) && first.problem('a host process needs hostNetwork: true');
}
