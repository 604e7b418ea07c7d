// Upstream: ValidateEnv and ValidateEnvFrom.
import { canonicalQuantity } from '../../../kube/quantity.ts';
import { all, atMostOne, exactlyOne, oneOf, required, unlessGated } from '../checks.ts';
import type { Field } from '../field.ts';
import { annotationKey } from '../meta.ts';
import { dataKey, dnsSubdomain, validName, asPrefix, qualifiedName, type NameValidator } from '../names.ts';
import { quantityIn } from '../resource-names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from '../rule.ts';

const OWN_FIELDS = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const FILE_FIELDS = [...OWN_FIELDS, 'metadata.labels', 'metadata.annotations'];
const ENV_FIELDS = [
  ...OWN_FIELDS,
  'spec.nodeName',
  'spec.serviceAccountName',
  'status.hostIP',
  'status.hostIPs',
  'status.podIP',
  'status.podIPs',
];
const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'].flatMap((name) => [`limits.${name}`, `requests.${name}`]);
const BYTE_DIVISORS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

const printableName: NameValidator = (text) =>
  /^[ -<>-~]+$/.test(text) ? undefined : 'must have only printable ASCII characters other than "="';

const strictName: NameValidator = (text) =>
  /^(?!\.$|\.\.)[-._a-zA-Z][-.\w]*$/.test(text)
    ? undefined
    : 'must have only letters, digits, "-", "_" and ".", and not start with a digit, before Kubernetes 1.32';

const sourceName = validName(asPrefix(dnsSubdomain));

export const ENV_RULES: Rule[] = [
  rule('env-name', [
    on(['core.v1.EnvVar name', 'core.v1.EnvFromSource prefix'], (name) =>
      validName(name.context.minor >= 32 ? printableName : strictName)(name),
    ),
  ]),
  rule('env-source', [
    on('core.v1.EnvVar', atMostOne('value', 'valueFrom')),
    on(
      'core.v1.EnvVarSource',
      unlessGated(
        ['fileKeyRef'],
        exactlyOne('configMapKeyRef', 'secretKeyRef', 'fieldRef', 'resourceFieldRef', 'fileKeyRef'),
      ),
    ),
    on('core.v1.EnvFromSource', exactlyOne('configMapRef', 'secretRef')),
  ]),
  rule('env-reference', [
    on(fields('core.v1.EnvVarSource', ['configMapKeyRef', 'secretKeyRef']), (reference) => [
      required('name')(reference),
      validName(dnsSubdomain)(reference.at('name')),
      validName(dataKey)(reference.at('key')),
    ]),
    on(fields('core.v1.EnvFromSource', ['configMapRef', 'secretRef']), (reference) => [
      required('name')(reference),
      sourceName(reference.at('name')),
    ]),
  ]),
  rule('field-ref', [
    on('core.v1.ObjectFieldSelector apiVersion', oneOf('v1')),
    // The server still takes the old name of spec.nodeName.
    on('core.v1.EnvVarSource fieldRef.fieldPath', (path) => path.text !== 'spec.host' && fieldPath(ENV_FIELDS)(path)),
    on('core.v1.DownwardAPIVolumeFile fieldRef.fieldPath', fieldPath(FILE_FIELDS)),
  ]),
  rule('resource-field-ref', [
    on(
      'core.v1.ResourceFieldSelector',
      all(divisor, (selector) => {
        const resource = selector.at('resource');
        return !/^(limits|requests)\.hugepages-/.test(resource.text) && oneOf(...RESOURCES)(resource);
      }),
    ),
    on('core.v1.DownwardAPIVolumeFile resourceFieldRef', required('containerName')),
  ]),
];

function fieldPath(offered: string[]): Check {
  return (path) => {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(path.text) ?? [];
    if (key === undefined) return oneOf(...offered, "metadata.labels['KEY']", "metadata.annotations['KEY']")(path);
    const error = (map === 'labels' ? qualifiedName : annotationKey)(key);
    return error !== undefined && path.problem(`the key in fieldPath ${error}`);
  };
}

function divisor(selector: Field): Violations {
  const field = selector.at('divisor');
  const amount = quantityIn(field);
  if (!amount?.coefficient) return false;
  const allowed = selector.at('resource').text.endsWith('.cpu') ? ['1m', '1'] : BYTE_DIVISORS;
  const text = canonicalQuantity(amount);
  return (
    !allowed.includes(text) &&
    field.problem(`divisor cannot be ${text} for this resource`, `use one of ${allowed.join(', ')}`)
  );
}
