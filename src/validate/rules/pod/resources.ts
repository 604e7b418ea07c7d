// Upstream: validateResourceRequirements, validatePodResources and validatePodResourceClaims.
import {
  canonicalQuantity,
  compareQuantities,
  inUnitsOf,
  parseQuantity,
  type Quantity,
} from '../../../kube/quantity.ts';
import { flatMap } from '../../../util/group.ts';
import { all, exactlyOne, forbidden, since, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsLabel, dnsSubdomain, validKeys, validName } from '../names.ts';
import {
  canOvercommit,
  containerResource,
  isExtendedResource,
  isHugePages,
  notNegative,
  quantityIn,
} from '../resource-names.ts';
import { on, rule, type Violations, type Rule } from '../rule.ts';
import { containersOf, inContainers, inPodsOnly, isSidecar } from './parts.ts';

const LISTS = [
  'core.v1.Container resources.limits',
  'core.v1.Container resources.requests',
  'core.v1.PodSpec overhead',
];

export const RESOURCE_RULES: Rule[] = [
  rule('resource-name', [on(LISTS, validKeys(containerResource))]),
  rule('resource-amount', [
    on(
      LISTS.map((list) => `${list}.*`),
      all(notNegative, wholeUnits),
    ),
  ]),
  rule('request-over-limit', [
    on('core.v1.Container resources.requests', (requests) => requests.entries.map(withinLimit)),
  ]),
  rule('huge-pages', [
    on('core.v1.Container resources', (resources) => {
      const covers = (list: Field): boolean => list.has('cpu') || list.has('memory');
      return (
        !covers(resources.at('requests')) &&
        !covers(resources.at('limits')) &&
        amountsIn(resources)
          .find(({ name }) => isHugePages(name))
          ?.keyProblem('huge pages need a cpu or memory request or limit beside them')
      );
    }),
  ]),
  rule('pod-resources', [
    on(
      'core.v1.PodSpec resources',
      since(34, (resources) => [
        amountsIn(resources).map(all(podResourceName, notNegative)),
        resources.at('requests').entries.map(all(withinLimit, coversRequests)),
        resources.at('limits').entries.map(coversLimits),
        forbidden("in a pod's resources", 'move it to a container')(resources.at('claims')),
      ]),
    ),
    on(
      'core.v1.PodSpec overhead',
      inPodsOnly(
        (overhead) =>
          !overhead.parent!.at('runtimeClassName').isSet && forbidden('without a runtimeClassName')(overhead),
      ),
    ),
  ]),
  rule('resource-claim', [
    on('core.v1.PodSpec resourceClaims', since(34, unique('name'))),
    on(
      'core.v1.PodSpec resourceClaims[]',
      since(34, (claim) => [
        validName(dnsLabel)(claim.at('name')),
        exactlyOne('resourceClaimName', 'resourceClaimTemplateName')(claim),
        ['resourceClaimName', 'resourceClaimTemplateName'].map((key) => validName(dnsSubdomain)(claim.at(key))),
      ]),
    ),
    on(
      'core.v1.PodSpec',
      since(34, (pod) => {
        const claims = flatMap(inContainers(pod, 'resources'), (resources) => resources.at('claims').items);
        if (claims.length === 0) return false;
        const declared = new Set(pod.at('resourceClaims').items.map((claim) => claim.at('name').text));
        return claims
          .map((claim) => claim.at('name'))
          .map(
            (name) =>
              !declared.has(name.text) &&
              name.problem(`the pod has no resource claim named ${name.text}`, 'add it to resourceClaims'),
          );
      }),
    ),
  ]),
];

function amountsIn(resources: Field): Field[] {
  return [...resources.at('limits').entries, ...resources.at('requests').entries];
}

function podResourceName(amount: Field): Violations {
  const { name } = amount;
  return (
    !['cpu', 'memory'].includes(name) &&
    !isHugePages(name) &&
    amount.keyProblem(`${name} cannot be set for a whole pod`, 'move it to a container')
  );
}

function wholeUnits(amount: Field): Violations {
  const { name } = amount;
  if (isExtendedResource(name))
    return (quantityIn(amount)?.exponent ?? 0) < 0 && amount.problem(`${name} must be a whole number`);
  if (!isHugePages(name)) return false;
  const size = name.slice('hugepages-'.length);
  const [page, total] = [toNanos(parseQuantity(size)), toNanos(quantityIn(amount))];
  if (page <= 0n) return amount.keyProblem(`${size} is not a page size`, 'write it as in hugepages-2Mi');
  return total % page !== 0n && amount.problem(`${name} must be a multiple of ${size}`);
}

/** Zero for an amount that is missing or too large to expand. */
function toNanos(amount: Quantity | undefined): bigint {
  return amount && amount.exponent < 30 ? inUnitsOf(amount, -9) : 0n;
}

function withinLimit(request: Field): Violations {
  const { name } = request;
  const limitField = request.parent!.parent!.at('limits', name);
  const isExact = !canOvercommit(name);
  if (!limitField.isSet)
    return (
      isExact &&
      request.problem(`${name} cannot be overcommitted, so it needs a limit`, 'set the same amount in limits')
    );
  const [asked, limit] = [quantityIn(request), quantityIn(limitField)];
  if (!asked || !limit) return false;
  const order = compareQuantities(asked, limit);
  if (order === 0 || (order < 0 && !isExact)) return false;
  const about = `the ${name} request of ${canonicalQuantity(asked)}`;
  if (isExact) return request.problem(`${about} must equal its limit of ${canonicalQuantity(limit)}`);
  return request.problem(
    `${about} is above its limit of ${canonicalQuantity(limit)}`,
    'lower the request or raise the limit',
  );
}

function podSpecOf(amount: Field): Field {
  return amount.parent!.parent!.parent!;
}

/** Sidecars keep running beside whatever starts after them; other init containers run alone. */
function coversRequests(request: Field): Violations {
  const pod = podSpecOf(request);
  const available = toNanos(quantityIn(request));
  let running = 0n;
  for (const container of containersOf(pod)) {
    const peak = running + toNanos(quantityIn(container.at('resources', 'requests', request.name)));
    if (peak > available)
      return request.problem(`the containers together request more ${request.name} than the pod does`);
    if (container.parent!.step === 'containers' || isSidecar(container)) running = peak;
  }
  return false;
}

function coversLimits(podLimit: Field): Violations {
  const most = quantityIn(podLimit);
  return podSpecOf(podLimit)
    .at('containers')
    .items.map((container) => {
      const field = container.at('resources', 'limits', podLimit.name);
      const limit = quantityIn(field);
      return (
        most &&
        limit &&
        compareQuantities(limit, most) > 0 &&
        field.problem(`the ${field.name} limit is above the pod's own`)
      );
    });
}
