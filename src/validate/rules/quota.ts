// Upstream: ValidateResourceQuotaSpec.
import { forbidden, oneOf, required } from './checks.ts';
import type { Field } from './field.ts';
import { validKeys } from './names.ts';
import {
  COUNTED_RESOURCES,
  isExtendedResource,
  isQuotaResource,
  notNegative,
  quantityIn,
  quotaResource,
} from './resource-names.ts';
import { on, rule, type Check, type Violations, type Rule } from './rule.ts';

const POD_RESOURCES = ['pods', 'cpu', 'memory', 'requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];
/** Scopes that a pod is either in or not, and the standard resources that each can limit. */
const BOOLEAN_SCOPES = new Map([
  ['BestEffort', ['pods']],
  ['NotBestEffort', POD_RESOURCES],
  ['Terminating', POD_RESOURCES],
  ['NotTerminating', POD_RESOURCES],
  ['CrossNamespacePodAffinity', POD_RESOURCES],
]);
const SCOPES = new Map([
  ...BOOLEAN_SCOPES,
  ['PriorityClass', POD_RESOURCES],
  ['VolumeAttributesClass', ['persistentvolumeclaims', 'requests.storage']],
]);

const hardLimit: Check = (limit) => {
  const isCount = COUNTED_RESOURCES.includes(limit.name) || isExtendedResource(limit.name);
  const isFraction = (quantityIn(limit)?.exponent ?? 0) < 0;
  return notNegative(limit) || (isCount && isFraction && limit.problem(`${limit.name} must be a whole number`));
};

function scopesFit(scopes: Field[], hard: Field): Violations {
  const byName = new Map(scopes.map((scope) => [scope.text, scope]));
  const standard = hard.entries.filter(({ name }) => isQuotaResource(name));
  return [...SCOPES].map(
    ([scope, limitable]) =>
      byName.has(scope) && [
        byName.get(`Not${scope}`)?.problem(`no pod is both ${scope} and Not${scope}`, 'keep one of them'),
        standard
          .filter(({ name }) => !limitable.includes(name))
          .map((limit) =>
            limit.keyProblem(
              `a quota with the scope ${scope} cannot limit ${limit.name}`,
              'move it to a quota with no scope',
            ),
          ),
      ],
  );
}

const scopeExpression: Check = (expression) => {
  const [scope, operator] = [expression.at('scopeName').text, expression.at('operator')];
  if (BOOLEAN_SCOPES.has(scope) && operator.text !== 'Exists')
    return operator.problem(`the scope ${scope} takes only the operator Exists`);
  if (operator.text === 'In' || operator.text === 'NotIn') return required('values')(expression);
  return operator.text.includes('Exist') && forbidden(`when operator is ${operator.text}`)(expression.at('values'));
};

export const QUOTA_RULES: Rule[] = [
  rule('quota-resource', [
    on('core.v1.ResourceQuotaSpec hard', validKeys(quotaResource)),
    on('core.v1.ResourceQuotaSpec hard.*', hardLimit),
  ]),
  rule('quota-scope', [
    on('core.v1.ResourceQuotaSpec', (spec) => {
      const selected = spec.at('scopeSelector', 'matchExpressions').items.map((it) => it.at('scopeName'));
      return [spec.at('scopes').items, selected].map((scopes) => scopesFit(scopes, spec.at('hard')));
    }),
    on('core.v1.ResourceQuotaSpec scopes[]', oneOf(...SCOPES.keys())),
    on('core.v1.ScopedResourceSelectorRequirement', scopeExpression),
  ]),
];
