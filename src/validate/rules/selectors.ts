// Upstream: ValidateLabelSelector and ValidateNodeSelector.
import { all, warnOnly, forbidden, isEmpty, oneOf, required, since } from './checks.ts';
import type { Field } from './field.ts';
import { validLabels } from './meta.ts';
import { dnsSubdomain, labelValue, validName, qualifiedName } from './names.ts';
import { on, rule, type Check, type Violations, type Rule } from './rule.ts';

const labelValues: Check = (requirement) => requirement.at('values').items.map(validName(labelValue));

const labelRequirement: Check = (requirement) => [
  validName(qualifiedName)(requirement.at('key')),
  oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')(requirement.at('operator')),
  valuesSuitOperator(requirement),
  labelValues(requirement),
];

const labelSelector: Check = (selector) => [
  validLabels(selector.at('matchLabels')),
  selector.at('matchExpressions').items.map(labelRequirement),
];

export const SELECTOR_RULES: Rule[] = [
  rule('label-selector', [
    // The server stores a metric's selector unread; the autoscaler fails on it later.
    on('meta.v1.LabelSelector', (selector) =>
      (selector.parent?.step === 'metric' ? warnOnly(labelSelector) : labelSelector)(selector),
    ),
  ]),
  rule('node-selector', [
    on('core.v1.PodSpec nodeSelector', validLabels),
    on('core.v1.NodeSelector', required('nodeSelectorTerms')),
    on('core.v1.NodeSelector nodeSelectorTerms[].matchExpressions[]', since(33, labelValues)),
    on('core.v1.NodeSelectorTerm matchExpressions[]', valuesSuitOperator),
    on('core.v1.NodeSelectorTerm matchExpressions[].key', validName(qualifiedName)),
    on(
      'core.v1.NodeSelectorTerm matchFields[]',
      all(oneValue, (it) => it.at('values').items.map(validName(dnsSubdomain))),
    ),
    on('core.v1.NodeSelectorTerm matchFields[].key', oneOf('metadata.name')),
    on('core.v1.NodeSelectorTerm matchFields[].operator', oneOf('In', 'NotIn')),
  ]),
];

function valuesSuitOperator(requirement: Field): Violations {
  const operator = requirement.at('operator').text;
  const values = requirement.at('values');
  if (operator === 'Exists' || operator === 'DoesNotExist') return forbidden(`when operator is ${operator}`)(values);
  if (operator === 'Gt' || operator === 'Lt') return oneValue(requirement);
  return (
    (operator === 'In' || operator === 'NotIn') &&
    isEmpty(values) &&
    values.problem(`the operator ${operator} needs at least one value`, 'add values, or use Exists or DoesNotExist')
  );
}

function oneValue(requirement: Field): Violations {
  const values = requirement.at('values');
  return (
    values.items.length !== 1 && values.problem(`values must hold exactly one value here, not ${values.items.length}`)
  );
}
