// Upstream: validateContainers, validateInitContainers and validateResizePolicy.
import { all, before, warnOnly, forbidden, oneOf, noDuplicates, required, since, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsLabel, validName } from '../names.ts';
import { on, rule, type Check, type Rule, type Violations } from '../rule.ts';
import { containersOf, isSidecar, podOf } from './parts.ts';

const onlyInSidecars = forbidden(
  'on an init container',
  'remove it, or make this a sidecar with restartPolicy: Always',
);

/** From 1.34 the server drops any other restartPolicy, or behind a feature gate, obeys it. */
const restartPolicyByVersion = (check: Check): Check => all(before(34, check), since(34, warnOnly(check)));

export const CONTAINER_RULES: Rule[] = [
  rule('pod-containers', [
    on('core.v1.PodSpec', required('containers')),
    on(
      'core.v1.PodSpec ephemeralContainers',
      forbidden('in a manifest', 'add them to a running pod with kubectl debug'),
    ),
  ]),
  rule('container-name', [
    on('core.v1.Container name', validName(dnsLabel)),
    on('core.v1.PodSpec', (pod) => noDuplicates(containersOf(pod).map((container) => container.at('name')))),
  ]),
  rule('container-image', [
    on('core.v1.Container', required('image')),
    on('core.v1.Container image', (image) => {
      if (image.text === image.text.trim()) return false;
      const message = 'image starts or ends with white space';
      return image.context.object.kind === 'Pod'
        ? image.problem(message, 'remove it')
        : image.warning(`${message}, so its pods will be refused`, 'remove it');
    }),
  ]),
  rule('init-container', [
    on(
      'core.v1.PodSpec containers[].restartPolicy',
      restartPolicyByVersion(forbidden('on a regular container', 'set it on the pod')),
    ),
    on('core.v1.PodSpec initContainers[].restartPolicy', restartPolicyByVersion(oneOf('Always'))),
    on(
      'core.v1.PodSpec initContainers[]',
      (container) =>
        !isSidecar(container) &&
        ['lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'].map((key) =>
          onlyInSidecars(container.at(key)),
        ),
    ),
  ]),
  rule('resize-policy', [
    on('core.v1.Container resizePolicy[].resourceName', since(33, oneOf('cpu', 'memory'))),
    on('core.v1.Container resizePolicy[].restartPolicy', since(33, oneOf('NotRequired', 'RestartContainer'))),
    on('core.v1.Container resizePolicy', since(33, all(unique('resourceName'), noRestartIfNever))),
  ]),
];

function noRestartIfNever(policies: Field): Violations {
  if (podOf(policies.parent!).at('restartPolicy').text !== 'Never') return false;
  const message = "a resize cannot restart a container when the pod's restartPolicy is Never";
  return policies.items
    .map((policy) => policy.at('restartPolicy'))
    .map((it) => it.text === 'RestartContainer' && it.problem(message, 'use NotRequired'));
}
