// Upstream: ValidateTolerations, validateAffinity and validateTopologySpreadConstraints.
import { all, atLeast, between, duplicatesBy, forbidden, since, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsLabel, dnsSubdomain, labelValue, validName, qualifiedName } from '../names.ts';
import { fields, on, rule, type Violations, type Rule } from '../rule.ts';
import { inPodsOnly } from './parts.ts';

export const POD_SCHEDULING_RULES: Rule[] = [
  rule('toleration', [on('core.v1.Toleration', toleration), on('core.v1.Toleration key', validName(qualifiedName))]),
  rule('affinity', [
    on(fields(['core.v1.PreferredSchedulingTerm', 'core.v1.WeightedPodAffinityTerm'], 'weight'), between(1, 100)),
    on('core.v1.PodAffinityTerm topologyKey', validName(qualifiedName)),
    on('core.v1.PodAffinityTerm namespaces[]', validName(dnsLabel)),
    on(fields('core.v1.PodAffinityTerm', ['matchLabelKeys', 'mismatchLabelKeys']), since(31, labelKeys)),
    on(
      'core.v1.PodAffinityTerm',
      since(31, (term) => {
        const mismatched = new Set(term.at('mismatchLabelKeys').items.map(({ text }) => text));
        return term
          .at('matchLabelKeys')
          .items.map((key) => mismatched.has(key.text) && key.problem(`${key.text} is in mismatchLabelKeys too`));
      }),
    ),
  ]),
  rule('topology-spread', [
    on(fields('core.v1.TopologySpreadConstraint', ['maxSkew', 'minDomains']), atLeast(1)),
    on(
      'core.v1.TopologySpreadConstraint',
      (constraint) =>
        constraint.at('whenUnsatisfiable').text === 'ScheduleAnyway' &&
        forbidden('unless whenUnsatisfiable is DoNotSchedule')(constraint.at('minDomains')),
    ),
    on('core.v1.TopologySpreadConstraint matchLabelKeys', all(labelKeys, notInSelector)),
    on('core.v1.PodSpec topologySpreadConstraints', ({ items }) =>
      duplicatesBy(items, keyAndAction).map((it) =>
        it.at('topologyKey').problem(`there is already a constraint with ${keyAndAction(it)}`),
      ),
    ),
  ]),
  rule('pod-gate', [
    on(['core.v1.PodReadinessGate conditionType', 'core.v1.PodSchedulingGate name'], validName(qualifiedName)),
    on(
      'core.v1.PodSpec schedulingGates',
      all(
        unique('name'),
        inPodsOnly((gates) => forbidden('while the pod has schedulingGates')(gates.parent!.at('nodeName'))),
      ),
    ),
  ]),
  rule('pod-reference', [
    on(
      fields('core.v1.PodSpec', ['serviceAccountName', 'nodeName', 'priorityClassName', 'runtimeClassName']),
      validName(dnsSubdomain),
    ),
    on(
      'core.v1.PodSpec',
      (pod) =>
        (pod.has('priority') || pod.has('preemptionPolicy')) &&
        !pod.has('priorityClassName') &&
        [pod.at('priority'), pod.at('preemptionPolicy')]
          .filter(({ number, text }) => number || text === 'Never')
          .map((it) =>
            it.warning(
              `a pod is refused unless its ${it.name} is that of its priority class`,
              'set priorityClassName instead',
            ),
          ),
    ),
  ]),
  rule('pod-deadline', [on('core.v1.PodSpec activeDeadlineSeconds', between(1, 2 ** 31 - 1))]),
];

function toleration(field: Field): Violations {
  const operator = field.at('operator');
  const value = field.at('value');
  return [
    operator.text === 'Exists'
      ? forbidden('when operator is Exists', 'remove it, or use Equal')(value)
      : [
          field.at('key').text === '' && operator.problem('a toleration without a key needs operator: Exists'),
          validName(labelValue)(value),
        ],
    field.at('effect').text !== 'NoExecute' && forbidden('unless effect is NoExecute')(field.at('tolerationSeconds')),
  ];
}

function keyAndAction(constraint: Field): string {
  return `${constraint.at('topologyKey').text} and ${constraint.at('whenUnsatisfiable').text}`;
}

function labelKeys(keys: Field): Violations {
  return keys.parent!.at('labelSelector').isSet
    ? keys.items.map(validName(qualifiedName))
    : forbidden('without a labelSelector', 'add a labelSelector')(keys);
}

function notInSelector(keys: Field): Violations {
  const selector = keys.parent!.at('labelSelector');
  const selected = new Set([
    ...selector.at('matchLabels').entries.map(({ name }) => name),
    ...selector.at('matchExpressions').items.map((it) => it.at('key').text),
  ]);
  // From 1.34 the server merges these keys into a Pod's selector, and the clash depends on the Pod's labels.
  const severity = keys.context.minor < 34 ? 'problem' : 'warning';
  return keys.items.map(
    (key) => selected.has(key.text) && key[severity](`${key.text} is in the labelSelector too`, 'remove one of them'),
  );
}
