// Upstream: ValidateLimitRange.
import { compareQuantities, quantityOf } from '../../kube/quantity.ts';
import { forbidden, oneOf, required, unique } from './checks.ts';
import type { Field } from './field.ts';
import { validKeys, validName, qualifiedName } from './names.ts';
import { anyResource, canOvercommit, containerResource, quantityIn } from './resource-names.ts';
import { on, rule, type Check, type Violations, type Rule } from './rule.ts';

/** From the least to the greatest. */
const BOUNDS = ['min', 'defaultRequest', 'default', 'max'];
const ONE = quantityOf(1n, 0, 'decimal');

const fieldsOfItsType: Check = (item) => {
  const type = item.at('type').text;
  const resourceNames = validKeys(type === 'Pod' || type === 'Container' ? containerResource : anyResource);
  // The defaults inherit the keys of min and max, so the first map with a bad key is the one that was written.
  const maps = ['max', 'min', 'default', 'defaultRequest', 'maxLimitRequestRatio'].map((key) => item.at(key));
  return [
    required('type')(item),
    maps.map(resourceNames).find((errors) => Array.isArray(errors) && errors.some(Boolean)),
    type === 'Pod' &&
      [item.at('default'), item.at('defaultRequest')].map(
        forbidden('when type is Pod', 'move it to a limit of type Container'),
      ),
    type === 'PersistentVolumeClaim' &&
      !item.at('min', 'storage').isSet &&
      !item.at('max', 'storage').isSet &&
      item.problem('a limit on claims needs min.storage or max.storage'),
  ];
};

function inOrder(item: Field, resource: string): Violations {
  const bounds = BOUNDS.map((key) => item.at(key, resource)).filter(quantityIn);
  const label = (bound: Field): string => `${bound.parent!.name} (${bound.text})`;
  return bounds.slice(1).map((upper, index) => {
    const lower = bounds[index]!;
    const order = compareQuantities(quantityIn(lower)!, quantityIn(upper)!);
    if (order > 0) return lower.problem(`for ${resource}, ${label(lower)} is more than ${label(upper)}`);
    const mustEqual =
      lower.parent!.name === 'defaultRequest' && upper.parent!.name === 'default' && !canOvercommit(resource);
    return mustEqual && order < 0 && lower.problem(`for ${resource}, ${label(lower)} must equal ${label(upper)}`);
  });
}

function ratioFits(item: Field, ratio: Field): Violations {
  const amount = quantityIn(ratio);
  if (!amount) return false;
  if (compareQuantities(amount, ONE) < 0) return ratio.problem(`the ratio for ${ratio.name} must be at least 1`);
  const [min, max] = [quantityIn(item.at('min', ratio.name)), quantityIn(item.at('max', ratio.name))];
  if (!min || !max) return false;
  const largest = quantityOf(min.coefficient * amount.coefficient, min.exponent + amount.exponent, 'decimal');
  return (
    compareQuantities(largest, max) > 0 && ratio.problem(`the ratio for ${ratio.name} is more than max divided by min`)
  );
}

export const LIMIT_RANGE_RULES: Rule[] = [
  rule('limit-range-type', [
    on('core.v1.LimitRangeSpec limits', unique('type')),
    on('core.v1.LimitRangeItem', fieldsOfItsType),
    on('core.v1.LimitRangeItem type', (type) =>
      (type.text.includes('/') ? validName(qualifiedName) : oneOf('Container', 'Pod', 'PersistentVolumeClaim'))(type),
    ),
  ]),
  rule('limit-range-order', [
    on('core.v1.LimitRangeItem', (item) => {
      const resources = new Set(BOUNDS.flatMap((key) => item.at(key).entries.map(({ name }) => name)));
      return [
        [...resources].map((resource) => inOrder(item, resource)),
        item.at('maxLimitRequestRatio').entries.map((ratio) => ratioFits(item, ratio)),
      ];
    }),
  ]),
];
