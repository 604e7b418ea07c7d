import { flatMap } from '../../../util/group.ts';
import { between, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { named, portName } from '../names.ts';
import { on, rule, type Violations, type Rule } from '../rule.ts';

export const PORT_RULES: Rule[] = [
  rule('container-port', [
    on(['core.v1.ContainerPort containerPort', 'core.v1.ContainerPort hostPort'], between(1, 65535)),
  ]),
  rule('container-port-name', [
    on('core.v1.ContainerPort name', named(portName)),
    on('core.v1.Container ports', unique('name')),
  ]),
  rule('host-port', [
    on('core.v1.PodSpec', (pod) => {
      const ports = flatMap(pod.at('containers').items, (container) => container.at('ports').items).filter((port) =>
        port.has('hostPort'),
      );
      return ports.length > 0 && [takenTwice(ports), pod.at('hostNetwork').value === true && ports.map(unmapped)];
    }),
    // Init containers run one at a time.
    on('core.v1.PodSpec initContainers[].ports', (ports) => takenTwice(ports.items)),
  ]),
];

function takenTwice(ports: Field[]): Violations {
  const taken = new Set<string>();
  return ports.map((port) => {
    const hostPort = port.at('hostPort');
    if (!hostPort.number) return false;
    const address = `${port.at('protocol').text} ${port.at('hostIP').text}:${hostPort.number}`;
    if (taken.has(address)) return hostPort.problem(`host port ${hostPort.number} is taken twice in this pod`);
    taken.add(address);
    return false;
  });
}

function unmapped(port: Field): Violations {
  const hostPort = port.at('hostPort');
  return (
    hostPort.number !== port.at('containerPort').number &&
    hostPort.problem('hostPort must equal containerPort when hostNetwork is true', 'remove hostPort')
  );
}
