// Sums of resources, in whole thousandths, which is how the server keeps them.
import { canonicalQuantity, inUnitsOf, parseQuantity, quantityOf, roundedToMilli } from '../../kube/quantity.ts';
import { mapsAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';

export type Amounts = Map<string, bigint>;
export type Side = 'requests' | 'limits';

export const ONE = 1000n;
/** Beyond any real amount. A larger power of ten would take long to write out. */
const MAX_EXPONENT = 30;

const toMilli = memoised((text: string): bigint | undefined => {
  const parsed = parseQuantity(text);
  if (!parsed || parsed.coefficient < 0n) return undefined;
  const quantity = roundedToMilli(parsed);
  return inUnitsOf({ ...quantity, exponent: Math.min(quantity.exponent, MAX_EXPONENT) }, -3);
});

/** A ResourceList. What is no quantity is left out: validation reports it. */
export function amountsAt(root: Json | undefined, ...path: FieldPath): Amounts {
  const list = valueAt(root, path);
  const amounts: Amounts = new Map();
  if (!isObject(list)) return amounts;
  for (const name in list) {
    const value = list[name];
    const amount = typeof value === 'object' ? undefined : toMilli(String(value));
    if (amount !== undefined) amounts.set(name, amount);
  }
  return amounts;
}

export function formatAmount(name: string, amount: bigint): string {
  const isBinary = /memory|storage|hugepages/.test(name) && amount % (1024n * 1024n * ONE) === 0n;
  return canonicalQuantity(quantityOf(amount, -3, isBinary ? 'binary' : 'decimal'));
}

export function addTo(total: Amounts, more: Amounts, times = 1): Amounts {
  more.forEach((amount, name) => total.set(name, (total.get(name) ?? 0n) + amount * BigInt(times)));
  return total;
}

function raiseTo(total: Amounts, least: Amounts): Amounts {
  for (const [name, amount] of least) if (amount >= (total.get(name) ?? 0n)) total.set(name, amount);
  return total;
}

export interface Container {
  container: JsonObject;
  path: FieldPath;
}

export function containersIn(pod: JsonObject): Container[] {
  const listed = (list: string): Container[] =>
    mapsAt(pod, 'spec', list).map((container, index) => ({ container, path: ['spec', list, index] }));
  return [...listed('containers'), ...listed('initContainers')];
}

/** The most that a pod's containers use at any one time. Upstream: AggregateContainerRequests. */
export function containersTotal(pod: JsonObject, side: Side): Amounts {
  const running: Amounts = new Map();
  const peak: Amounts = new Map();
  for (const container of mapsAt(pod, 'spec', 'initContainers')) {
    const own = amountsAt(container, 'resources', side);
    if (container.restartPolicy === 'Always') addTo(running, own);
    else raiseTo(peak, addTo(own, running));
  }
  for (const container of mapsAt(pod, 'spec', 'containers')) addTo(running, amountsAt(container, 'resources', side));
  return raiseTo(running, peak);
}

/** The same, unless the pod states an amount for all of them. Upstream: PodRequests and PodLimits. */
export function podTotal(pod: JsonObject, side: Side): Amounts {
  const total = containersTotal(pod, side);
  amountsAt(pod, 'spec', 'resources', side).forEach((amount, name) => total.set(name, amount));
  return total;
}

/** The line that adds most to a pod's total. */
export function largestShare(pod: JsonObject, side: Side, name: string): FieldPath {
  let largest = { path: ['spec', 'containers', 0] as FieldPath, amount: -1n };
  for (const path of [['spec'], ...containersIn(pod).map((it) => it.path)]) {
    const amount = amountsAt(pod, ...path, 'resources', side).get(name) ?? -1n;
    if (amount > largest.amount) largest = { path, amount };
  }
  return [...largest.path, 'resources', side, name];
}
