// Upstream: validateContainerPorts and AccumulateUniqueHostPorts.
import { flatMap } from '../../../util/group.ts';
import { between, duplicatesBy, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { validName, portName } from '../names.ts';
import { fields, on, rule, type Violations, type Rule } from '../rule.ts';

export const PORT_RULES: Rule[] = [
  rule('container-port', [on(fields('core.v1.ContainerPort', ['containerPort', 'hostPort']), between(1, 65535))]),
  rule('container-port-name', [
    on('core.v1.ContainerPort name', validName(portName)),
    on('core.v1.Container ports', unique('name')),
  ]),
  rule('host-port', [
    on('core.v1.PodSpec', (pod) => {
      const ports = flatMap(pod.at('containers').items, (container) => container.at('ports').items).filter((port) =>
        port.has('hostPort'),
      );
      return (
        ports.length > 0 && [
          hostPortConflicts(ports),
          pod.at('hostNetwork').value === true && ports.map(hostNetworkPort),
        ]
      );
    }),
    // Init containers run one at a time.
    on('core.v1.PodSpec initContainers[].ports', (ports) => hostPortConflicts(ports.items)),
  ]),
];

function hostPortConflicts(ports: Field[]): Violations {
  const addressOf = (port: Field): string =>
    `${port.at('protocol').text} ${port.at('hostIP').text}:${port.at('hostPort').number}`;
  const hostPorts = ports.filter((port) => port.at('hostPort').number);
  return duplicatesBy(hostPorts, addressOf)
    .map((port) => port.at('hostPort'))
    .map((it) => it.problem(`host port ${it.number} is taken twice in this pod`));
}

function hostNetworkPort(port: Field): Violations {
  const hostPort = port.at('hostPort');
  return (
    hostPort.number !== port.at('containerPort').number &&
    hostPort.problem('hostPort must equal containerPort when hostNetwork is true', 'remove hostPort')
  );
}
