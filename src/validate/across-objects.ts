// Mistakes between objects, such as a Service that selects no pod. The server checks none of these.
import type { Problem } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { flatMap } from '../util/group.ts';
import { didYouMean } from '../util/suggest.ts';
import { RelatedObjects, podIn } from './related-objects.ts';
import { Field } from './rules/field.ts';
import { containersOf, inContainers } from './rules/pod/parts.ts';
import { willNotRun } from './will-not-run.ts';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];

/** `isWhole`: these are all the objects of an app, so what is not among them is missing. */
export function crossObjectChecker(
  objects: readonly KubeObject[],
  isWhole: boolean,
  policy: SyncPolicy | undefined,
): (object: KubeObject) => Problem[] {
  const related = new RelatedObjects(objects);
  return (object) => {
    const root = new Field(object, { object, minor: Infinity });
    const warnings = warningsFor(root, related, isWhole).concat(willNotRun(root, related, policy));
    return warnings.map((warning) => ({ ...warning, severity: 'warning' }));
  };
}

function warningsFor(root: Field, related: RelatedObjects, isWhole: boolean): Problem[] {
  const kind = groupKindOf(root.context.object);
  if (kind === 'Service') return checkService(root.at('spec'), related, isWhole);
  if (kind === 'Ingress.networking.k8s.io') return checkIngress(root.at('spec'), related);
  const pod = podIn(root)?.at('spec');
  return pod ? checkProbes(pod).concat(checkKeys(pod, related)) : [];
}

function checkService(spec: Field, related: RelatedObjects, isWhole: boolean): Problem[] {
  const selector = spec.at('selector');
  if (selector.entries.length === 0 || spec.at('type').text === 'ExternalName') return [];
  const pods = related.podsSelectedBy(selector);
  if (pods.length === 0) {
    if (!isWhole && !related.hasPods) return [];
    const hint = "compare it with the pod template's labels; if something else makes the pods, skip this rule";
    return [
      {
        rule: 'service-selects-nothing',
        ...selector.problem('the selector matches no pod that is rendered with it', hint),
      },
    ];
  }
  const names = flatMap(pods, (pod) => flatMap(containersOf(pod.at('spec')), portNames));
  return flatMap(spec.at('ports').items, (port) => missingPort(port.at('targetPort'), names, 'the selected pods have'));
}

function checkIngress(spec: Field, related: RelatedObjects): Problem[] {
  const paths = spec.at('rules').items.flatMap((rule) => rule.at('http', 'paths').items);
  return [spec.at('defaultBackend'), ...paths.map((path) => path.at('backend'))].flatMap((backend): Problem[] => {
    const name = backend.at('service', 'name');
    const service = related.find('Service', name)?.at('spec');
    if (!service || service.at('ports').items.length === 0) return [];
    const number = backend.at('service', 'port', 'number');
    if (number.number && !service.at('ports').items.some((port) => port.at('port').number === number.number)) {
      return [{ rule: 'missing-port', ...number.problem(`Service ${name.text} has no port ${number.number}`) }];
    }
    return missingPort(backend.at('service', 'port', 'name'), portNames(service), `Service ${name.text} has`);
  });
}

function checkProbes(pod: Field): Problem[] {
  const probes = flatMap(containersOf(pod), (container) =>
    PROBES.filter((key) => container.has(key)).map((key) => container.at(key)),
  );
  return flatMap(probes, (probe) =>
    flatMap(['httpGet', 'tcpSocket'], (action) => {
      const port = probe.at(action, 'port');
      return port.text === '' ? [] : missingPort(port, portNames(probe.parent!), 'the container has');
    }),
  );
}

function missingPort(port: Field, names: readonly string[], owner: string): Problem[] {
  if (!/[a-z]/.test(port.text) || names.includes(port.text)) return [];
  const hint =
    didYouMean(port.text, names) ?? (names.length > 0 ? `the names are ${[...new Set(names)].join(', ')}` : undefined);
  return [{ rule: 'missing-port', ...port.problem(`${owner} no port named ${port.text}`, hint) }];
}

function checkKeys(pod: Field, related: RelatedObjects): Problem[] {
  const variables = flatMap(inContainers(pod, 'env'), (env) => env.items).filter((it) => it.has('valueFrom'));
  const volumes = flatMap(pod.at('volumes').items, (volume) => [volume, ...volume.at('projected', 'sources').items]);
  const missing = (owners: Field[], configMap: string, secret: string): Problem[] =>
    flatMap(owners, (it) => [
      ...missingKeys('ConfigMap', it.at(configMap), related),
      ...missingKeys('Secret', it.at(secret), related),
    ]);
  return [
    ...missing(
      variables.map((it) => it.at('valueFrom')),
      'configMapKeyRef',
      'secretKeyRef',
    ),
    ...missing(volumes, 'configMap', 'secret'),
  ];
}

function missingKeys(kind: 'ConfigMap' | 'Secret', source: Field, related: RelatedObjects): Problem[] {
  if (!source.isSet || source.at('optional').value === true) return [];
  const name = source.at(source.has('secretName') ? 'secretName' : 'name');
  const known = related.keysOf(kind, name);
  if (!known) return [];
  return [source, ...source.at('items').items]
    .map((user) => user.at('key'))
    .filter((key) => key.text !== '' && !known.has(key.text))
    .map((key) => ({
      rule: 'missing-key',
      ...key.problem(`${kind} ${name.text} has no key ${key.text}`, didYouMean(key.text, known)),
    }));
}

function portNames(owner: Field): string[] {
  return owner
    .at('ports')
    .items.map((port) => port.at('name').text)
    .filter(Boolean);
}
