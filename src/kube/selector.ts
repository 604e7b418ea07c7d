import { isObject, mapsIn, own, type Json, type JsonObject } from '../util/json.ts';

/** The key of the first term of a LabelSelector that the labels do not meet; undefined if it selects them. */
export function unmetKey(selector: Json | undefined, labels: Json | undefined): string | undefined {
  const { matchLabels, matchExpressions } = asMap(selector);
  const [wanted, present] = [asMap(matchLabels), asMap(labels)];
  for (const key in wanted) if (own(present, key) !== wanted[key]) return key;
  return mapsIn(matchExpressions).find((term) => !isMet(term, present))?.key as string | undefined;
}

/** A malformed term counts as met: the label-selector rule reports it. */
function isMet({ key, operator, values }: JsonObject, labels: JsonObject): boolean {
  if (typeof key !== 'string') return true;
  const label = own(labels, key);
  if (operator === 'Exists') return label !== undefined;
  if (operator === 'DoesNotExist') return label === undefined;
  if (!Array.isArray(values)) return true;
  const isListed = label !== undefined && values.includes(label);
  return operator === 'In' ? isListed : operator !== 'NotIn' || !isListed;
}

function asMap(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}
