import { all, before, doubted, forbidden, oneOf, repeats, required, since, unique } from '../checks.ts';
import { dnsLabel, named } from '../names.ts';
import type { Check, Rule } from '../rule.ts';
import { containersOf, inPodsOnly, isSidecar, podOf } from './parts.ts';

const notInPlainInit = forbidden(
  'on an init container',
  'remove it, or make this a sidecar with restartPolicy: Always',
);

/** From 1.34 the server drops any other restartPolicy, or behind a feature gate, obeys it. */
const ownRestart = (check: Check): Check => all(before(34, check), since(34, doubted(check)));

export const CONTAINER_RULES: Rule[] = [
  {
    id: 'pod-containers',
    checks: {
      'core.v1.PodSpec': required('containers'),
      'core.v1.PodSpec ephemeralContainers': forbidden('in a manifest', 'add them to a running pod with kubectl debug'),
    },
  },
  {
    id: 'container-name',
    checks: {
      'core.v1.Container name': named(dnsLabel),
      'core.v1.PodSpec': (pod) => repeats(containersOf(pod).map((container) => container.at('name'))),
    },
  },
  {
    id: 'container-image',
    checks: {
      'core.v1.Container': required('image'),
      'core.v1.Container image': (image) => {
        if (image.text === image.text.trim()) return false;
        const message = 'image starts or ends with white space';
        return (
          inPodsOnly(() => image.problem(message, 'remove it'))(image) ||
          image.doubt(`${message}, so its pods will be refused`, 'remove it')
        );
      },
    },
  },
  {
    id: 'init-container',
    checks: {
      'core.v1.PodSpec containers[].restartPolicy': ownRestart(
        forbidden('on a regular container', 'set it on the pod'),
      ),
      'core.v1.PodSpec initContainers[].restartPolicy': ownRestart(oneOf('Always')),
      'core.v1.PodSpec initContainers[]': (container) =>
        !isSidecar(container) &&
        ['lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'].map((key) =>
          notInPlainInit(container.at(key)),
        ),
    },
  },
  {
    id: 'resize-policy',
    checks: {
      'core.v1.Container resizePolicy[].resourceName': since(33, oneOf('cpu', 'memory')),
      'core.v1.Container resizePolicy[].restartPolicy': since(33, oneOf('NotRequired', 'RestartContainer')),
      'core.v1.Container resizePolicy': since(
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
    },
  },
];
