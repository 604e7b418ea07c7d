import { unmetKey } from '../../kube/selector.ts';
import { NoAnswerError } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { optionalList, optionalMap, optionalMaps, optionalString } from './data.ts';

/** A LabelSelector as a test. A malformed one is refused, since it would otherwise select everything. */
export function selectorOf(value: Json | undefined): (labels: JsonObject) => boolean {
  const selector = optionalMap(value, 'selector');
  for (const [key, label] of Object.entries(optionalMap(selector.matchLabels, 'matchLabels')))
    optionalString(label, `matchLabels.${key}`);
  for (const term of optionalMaps(selector.matchExpressions, 'matchExpressions')) checkTerm(term);
  return (labels) => unmetKey(selector, labels) === undefined;
}

function checkTerm(term: JsonObject): void {
  if (!optionalString(term.key, 'key')) throw new NoAnswerError('a term of a selector has no key');
  const operator = optionalString(term.operator, 'operator');
  const needsValues = operator === 'In' || operator === 'NotIn';
  if (!needsValues && operator !== 'Exists' && operator !== 'DoesNotExist')
    throw new NoAnswerError(`a selector's operator must be In, NotIn, Exists or DoesNotExist, not "${operator}"`);
  const hasValues = optionalList(term.values, 'values').length > 0;
  if (hasValues !== needsValues)
    throw new NoAnswerError(`a selector's ${operator} ${needsValues ? 'needs' : 'takes no'} values`);
}
