import { all, before, doubted, forbidden, oneOf, repeats, required, since, unique } from '../checks.ts';
import { dnsLabel, named } from '../names.ts';
import { on, rule, type Check, type Rule } from '../rule.ts';
import { containersOf, inPodsOnly, isSidecar, podOf } from './parts.ts';

const notInPlainInit = forbidden(
  'on an init container',
  'remove it, or make this a sidecar with restartPolicy: Always',
);

/** From 1.34 the server drops any other restartPolicy, or behind a feature gate, obeys it. */
const ownRestart = (check: Check): Check => all(before(34, check), since(34, doubted(check)));

export const CONTAINER_RULES: Rule[] = [
  rule('pod-containers', [
    on('core.v1.PodSpec', required('containers')),
    on(
      'core.v1.PodSpec ephemeralContainers',
      forbidden('in a manifest', 'add them to a running pod with kubectl debug'),
    ),
  ]),
  rule('container-name', [
    on('core.v1.Container name', named(dnsLabel)),
    on('core.v1.PodSpec', (pod) => repeats(containersOf(pod).map((container) => container.at('name')))),
  ]),
  rule('container-image', [
    on('core.v1.Container', required('image')),
    on('core.v1.Container image', (image) => {
      if (image.text === image.text.trim()) return false;
      const message = 'image starts or ends with white space';
      return (
        inPodsOnly(() => image.problem(message, 'remove it'))(image) ||
        image.doubt(`${message}, so its pods will be refused`, 'remove it')
      );
    }),
  ]),
  rule('init-container', [
    on(
      'core.v1.PodSpec containers[].restartPolicy',
      ownRestart(forbidden('on a regular container', 'set it on the pod')),
    ),
    on('core.v1.PodSpec initContainers[].restartPolicy', ownRestart(oneOf('Always'))),
    on(
      'core.v1.PodSpec initContainers[]',
      (container) =>
        !isSidecar(container) &&
        ['lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'].map((key) =>
          notInPlainInit(container.at(key)),
        ),
    ),
  ]),
  rule('resize-policy', [
    on('core.v1.Container resizePolicy[].resourceName', since(33, oneOf('cpu', 'memory'))),
    on('core.v1.Container resizePolicy[].restartPolicy', since(33, oneOf('NotRequired', 'RestartContainer'))),
    on(
      'core.v1.Container resizePolicy',
      since(
        33,
        all(
          unique('resourceName'),
          (policies) =>
            podOf(policies.parent!).at('restartPolicy').text === 'Never' &&
            policies.items
              .map((policy) => policy.at('restartPolicy'))
              .filter(({ text }) => text === 'RestartContainer')
              .map((it) =>
                it.problem(
                  "a resize cannot restart a container when the pod's restartPolicy is Never",
                  'use NotRequired',
                ),
              ),
        ),
      ),
    ),
  ]),
];
