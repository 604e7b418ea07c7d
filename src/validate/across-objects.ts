// What the server accepts one object at a time, and still cannot work.
import type { Problem } from '../manifest/finding.ts';
import { groupKindOf, type KubeObject } from '../manifest/object.ts';
import { didYouMean } from '../manifest/suggest.ts';
import { Neighbours, podIn } from './neighbours.ts';
import { Field, type Complaint } from './rules/field.ts';
import { containersOf } from './rules/pod/parts.ts';

export const ACROSS_OBJECTS = {
  'service-selects-nothing': "A Service's selector matches a pod of the app.",
  'missing-port': 'A port that a Service, an Ingress or a probe names exists.',
  'missing-key': 'A key that a pod takes from a rendered ConfigMap or Secret exists.',
};

type Warning = Complaint & { rule: keyof typeof ACROSS_OBJECTS };

/** `isWhole`: these are all the objects of an app, so what is not among them is missing. */
export function checkerAcross(objects: readonly KubeObject[], isWhole: boolean): (object: KubeObject) => Problem[] {
  const neighbours = new Neighbours(objects);
  return (object) => {
    const root = new Field(object, { object, minor: Infinity });
    const pod = podIn(root)?.at('spec');
    const kind = groupKindOf(object);
    const warnings = [
      ...(kind === 'Service' ? checkService(root.at('spec'), neighbours, isWhole) : []),
      ...(kind === 'Ingress.networking.k8s.io' ? checkIngress(root.at('spec'), neighbours) : []),
      ...(pod ? [...checkProbes(pod), ...checkKeys(pod, neighbours)] : []),
    ];
    return warnings.map((warning) => ({ ...warning, severity: 'warning' }));
  };
}

function checkService(spec: Field, neighbours: Neighbours, isWhole: boolean): Warning[] {
  const selector = spec.at('selector');
  if (selector.entries.length === 0 || spec.at('type').text === 'ExternalName') return [];
  const pods = neighbours.podsSelectedBy(selector);
  if (pods.length === 0) {
    if (!isWhole && !neighbours.hasPods) return [];
    const hint = "compare it with the pod template's labels; if something else makes the pods, skip this rule";
    return [
      {
        rule: 'service-selects-nothing',
        ...selector.problem('the selector matches no pod that is rendered with it', hint),
      },
    ];
  }
  const names = pods.flatMap((pod) => containersOf(pod.at('spec'))).flatMap(portNames);
  return spec.at('ports').items.flatMap((port) => missingPort(port.at('targetPort'), names, 'the selected pods have'));
}

function checkIngress(spec: Field, neighbours: Neighbours): Warning[] {
  const paths = spec.at('rules').items.flatMap((rule) => rule.at('http', 'paths').items);
  return [spec.at('defaultBackend'), ...paths.map((path) => path.at('backend'))].flatMap((backend): Warning[] => {
    const name = backend.at('service', 'name');
    const service = neighbours.find('Service', name)?.at('spec');
    if (!service || service.at('ports').items.length === 0) return [];
    const number = backend.at('service', 'port', 'number');
    if (number.number && !service.at('ports').items.some((port) => port.at('port').number === number.number)) {
      return [{ rule: 'missing-port', ...number.problem(`Service ${name.text} has no port ${number.number}`) }];
    }
    return missingPort(backend.at('service', 'port', 'name'), portNames(service), `Service ${name.text} has`);
  });
}

function checkProbes(pod: Field): Warning[] {
  return containersOf(pod).flatMap((container) =>
    ['livenessProbe', 'readinessProbe', 'startupProbe']
      .flatMap((probe) => [container.at(probe, 'httpGet', 'port'), container.at(probe, 'tcpSocket', 'port')])
      .filter((port) => port.text !== '')
      .flatMap((port) => missingPort(port, portNames(container), 'the container has')),
  );
}

function missingPort(port: Field, names: readonly string[], owner: string): Warning[] {
  if (!/[a-z]/.test(port.text) || names.includes(port.text)) return [];
  const hint =
    didYouMean(port.text, names) ?? (names.length > 0 ? `the names are ${[...new Set(names)].join(', ')}` : undefined);
  return [{ rule: 'missing-port', ...port.problem(`${owner} no port named ${port.text}`, hint) }];
}

function checkKeys(pod: Field, neighbours: Neighbours): Warning[] {
  const fromEnv = containersOf(pod).flatMap((container) =>
    container.at('env').items.map((variable) => variable.at('valueFrom')),
  );
  const volumes = pod.at('volumes').items.flatMap((volume) => [volume, ...volume.at('projected', 'sources').items]);
  const references = (kind: 'ConfigMap' | 'Secret', source: Field): Warning[] => {
    if (!source.isSet || source.at('optional').value === true) return [];
    const name = source.at('secretName').isSet ? source.at('secretName') : source.at('name');
    const known = neighbours.keysOf(kind, name);
    if (!known) return [];
    return [source, ...source.at('items').items]
      .map((user) => user.at('key'))
      .filter((key) => key.text !== '' && !known.has(key.text))
      .map((key) => ({
        rule: 'missing-key',
        ...key.problem(`${kind} ${name.text} has no key ${key.text}`, didYouMean(key.text, known)),
      }));
  };
  return [
    ...fromEnv.flatMap((it) => [
      ...references('ConfigMap', it.at('configMapKeyRef')),
      ...references('Secret', it.at('secretKeyRef')),
    ]),
    ...volumes.flatMap((it) => [
      ...references('ConfigMap', it.at('configMap')),
      ...references('Secret', it.at('secret')),
    ]),
  ];
}

function portNames(owner: Field): string[] {
  return owner
    .at('ports')
    .items.map((port) => port.at('name').text)
    .filter(Boolean);
}
