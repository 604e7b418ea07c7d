// Upstream: PodMutateLimitFunc, PodValidateLimitFunc and PersistentVolumeClaimValidateLimitFunc in limitranger.
import { describeObject, type KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt, type FieldPath } from '../../util/field-path.ts';
import { flatMap } from '../../util/group.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { canOvercommit } from '../rules/resource-names.ts';
import {
  amountsAt,
  containersIn,
  containersTotal,
  formatAmount,
  largestShare,
  podTotal,
  type Amounts,
  type Side,
} from './amounts.ts';
import type { AdmissionRequest, Objection } from './request.ts';

/** What is held to one limit: a container, a whole pod or a claim. */
interface Consumer extends Record<Side, Amounts> {
  name: string;
  pathOf(side: Side, resource: string): FieldPath;
}

type Breach = Pick<Objection, 'reason' | 'path' | 'hint'>;

const SINGULAR = { requests: 'request', limits: 'limit' };

function limitsOf(range: KubeObject, type: string): JsonObject[] {
  return mapsAt(range, 'spec', 'limits').filter((limit) => limit.type === type);
}

/** Gives each container the default amounts that it lacks, in place. The ranges must be in normal form. */
export function applyLimitDefaults(pod: KubeObject, ranges: readonly KubeObject[]): void {
  for (const limit of flatMap(ranges, (range) => limitsOf(range, 'Container'))) {
    for (const { container } of containersIn(pod)) {
      for (const [side, defaults] of Object.entries({ limits: limit.default, requests: limit.defaultRequest })) {
        const resources = isObject(container.resources) ? container.resources : {};
        if (isObject(defaults))
          container.resources = { ...resources, [side]: { ...defaults, ...(resources[side] as JsonObject) } };
      }
    }
  }
}

export function checkLimitRange({ object, old }: AdmissionRequest, range: KubeObject): Objection[] {
  const breaches = object.kind === 'Pod' ? (old ? [] : checkPod(object, range)) : checkClaim(object, range);
  return breaches.map((it) => ({ rule: 'limit-range', policies: [range], by: describeObject(range), ...it }));
}

function checkPod(pod: KubeObject, range: KubeObject): Breach[] {
  const containers = containersIn(pod).map(({ container, path }): Consumer => ({
    name: `the container ${textAt(container, 'name')}`,
    requests: amountsAt(container, 'resources', 'requests'),
    limits: amountsAt(container, 'resources', 'limits'),
    pathOf: (side, resource) => [...path, 'resources', side, resource],
  }));
  const whole = (): Consumer => ({
    name: 'the pod',
    requests: podTotal(pod, 'requests'),
    limits: podTotal(pod, 'limits'),
    pathOf: (side, resource) => largestShare(pod, side, resource),
  });
  return [
    ...flatMap(limitsOf(range, 'Container'), (limit) =>
      flatMap(containers, (container) => {
        // The server validates the pod before it holds it to the range.
        const invalid = aboveDefault(container, limit);
        return invalid.length > 0 ? invalid : outOfRange(container, limit);
      }),
    ),
    ...(limitsOf(range, 'Container').length > 0 ? [...aboveOwnRequest(pod), ...aboveOwnLimit(pod, containers)] : []),
    ...flatMap(limitsOf(range, 'Pod'), (limit) => outOfRange(whole(), limit)),
  ];
}

/** A claim's limits are not the user's to set, so its request is held to both ends. */
function checkClaim(claim: KubeObject, range: KubeObject): Breach[] {
  const requests = amountsAt(claim, 'spec', 'resources', 'requests');
  const consumer: Consumer = {
    name: 'the claim',
    requests,
    limits: new Map(),
    pathOf: (side, resource) => ['spec', 'resources', side, resource],
  };
  return limitsOf(range, 'PersistentVolumeClaim').flatMap((limit) => [
    ...beyond(consumer, limit, 'min', 'requests'),
    ...beyond(consumer, limit, 'max', 'requests'),
  ]);
}

function breachesOf(amounts: Amounts, check: (amount: bigint, resource: string) => Breach | undefined): Breach[] {
  const breaches: (Breach | undefined)[] = [];
  amounts.forEach((amount, resource) => breaches.push(check(amount, resource)));
  return breaches.filter((it) => it !== undefined);
}

/** The default limit makes the pod invalid. A limit that the container states is checked by validation. */
function aboveDefault(container: Consumer, limit: JsonObject): Breach[] {
  return breachesOf(amountsAt(limit, 'default'), (amount, resource) => {
    const request = container.requests.get(resource) ?? amount;
    const fits = canOvercommit(resource) ? request <= amount : request === amount;
    if (fits || container.limits.get(resource) !== amount) return undefined;
    const [asked, given] = [request, amount].map((it) => formatAmount(resource, it));
    return {
      reason: `${container.name} requests ${asked} of ${resource}, and gets the default limit of ${given}`,
      path: container.pathOf('requests', resource),
      hint: `give it a ${resource} limit of its own`,
    };
  });
}

/** With their defaults, the containers may ask for more than a pod that states an amount for all of them. */
function aboveOwnRequest(pod: KubeObject): Breach[] {
  return breachesOf(amountsAt(pod, 'spec', 'resources', 'requests'), (stated, resource) => {
    const total = containersTotal(pod, 'requests').get(resource) ?? 0n;
    if (total <= stated) return undefined;
    const [all, own] = [total, stated].map((it) => formatAmount(resource, it));
    const reason = `with its defaults the containers request ${all} of ${resource}, and the pod only ${own}`;
    return { reason, path: ['spec', 'resources', 'requests', resource] };
  });
}

/** Nor may a container's default limit be above the pod's. Init containers are exempt. */
function aboveOwnLimit(pod: KubeObject, containers: readonly Consumer[]): Breach[] {
  return breachesOf(amountsAt(pod, 'spec', 'resources', 'limits'), (stated, resource) => {
    const running = containers.slice(0, mapsAt(pod, 'spec', 'containers').length);
    const above = running.find(({ limits }) => (limits.get(resource) ?? 0n) > stated);
    if (!above) return undefined;
    const [given, own] = [above.limits.get(resource)!, stated].map((it) => formatAmount(resource, it));
    const reason = `${above.name} gets the default ${resource} limit of ${given}, and the pod's is only ${own}`;
    return { reason, path: above.pathOf('limits', resource), hint: `give it a ${resource} limit of its own` };
  });
}

function outOfRange(consumer: Consumer, limit: JsonObject): Breach[] {
  return [
    ...beyond(consumer, limit, 'min', 'requests'),
    ...beyond(consumer, limit, 'max', 'limits'),
    ...aboveRatio(consumer, limit),
  ];
}

/** `needed` must be stated. The other side is held to the bound only if it is. */
function beyond(consumer: Consumer, limit: JsonObject, end: 'min' | 'max', needed: Side): Breach[] {
  return breachesOf(amountsAt(limit, end), (bound, resource) => {
    const side = ([needed, needed === 'limits' ? 'requests' : 'limits'] as const).find((it) => {
      const amount = consumer[it].get(resource);
      return amount === undefined ? it === needed : end === 'min' ? amount < bound : amount > bound;
    });
    if (!side) return undefined;
    const amount = consumer[side].get(resource);
    const what = `${resource} ${SINGULAR[side]}`;
    const has = amount === undefined ? `no ${what}` : `a ${what} of ${formatAmount(resource, amount)}`;
    const reason = `${consumer.name} has ${has}, and the ${end}imum is ${formatAmount(resource, bound)}`;
    return { reason, path: consumer.pathOf(side, resource) };
  });
}

function aboveRatio(consumer: Consumer, limit: JsonObject): Breach[] {
  return breachesOf(amountsAt(limit, 'maxLimitRequestRatio'), (ratio, resource) => {
    const [request, most] = [consumer.requests.get(resource), consumer.limits.get(resource)];
    // In floating point, as the server does it.
    if (request && most && (Number(most) / Number(request)) * 1000 <= Number(ratio)) return undefined;
    const side = request ? 'limits' : 'requests';
    const has =
      request && most
        ? `a ${resource} limit of ${formatAmount(resource, most)} for a request of ${formatAmount(resource, request)}`
        : `no ${resource} ${SINGULAR[side]}`;
    const written = Number(ratio) / 1000;
    return {
      reason: `${consumer.name} has ${has}, and the largest ratio is ${written}`,
      path: consumer.pathOf(side, resource),
    };
  });
}
