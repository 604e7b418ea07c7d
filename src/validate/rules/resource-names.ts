// Resource names in containers and quotas. Upstream: validateContainerResourceName, ValidateResourceQuotaResourceName.
import { parseQuantity, type Quantity } from '../../kube/quantity.ts';
import { memoised } from '../../util/memoised.ts';
import type { Field } from './field.ts';
import { qualifiedName, type NameValidator } from './names.ts';
import type { Check } from './rule.ts';

const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];

export const COUNTED_RESOURCES = [
  'configmaps',
  'persistentvolumeclaims',
  'pods',
  'replicationcontrollers',
  'resourcequotas',
  'secrets',
  'services',
  'services.loadbalancers',
  'services.nodeports',
];

const QUOTA_RESOURCES = new Set([
  ...COMPUTE.flatMap((name) => [name, `requests.${name}`, `limits.${name}`]),
  'requests.storage',
  ...COUNTED_RESOURCES,
]);

const isNative = (name: string): boolean => !name.includes('/') || name.includes('kubernetes.io/');

export function isHugePages(name: string): boolean {
  return name.startsWith('hugepages-');
}

export function isExtendedResource(name: string): boolean {
  return !isNative(name) && !name.startsWith('requests.') && qualifiedName(`requests.${name}`) === undefined;
}

/** Whether a request may be less than its limit. */
export function canOvercommit(name: string): boolean {
  return isNative(name) && !isHugePages(name);
}

export function isQuotaResource(name: string): boolean {
  return QUOTA_RESOURCES.has(name) || /^(requests\.)?hugepages-/.test(name);
}

export const containerResource: NameValidator = memoised((name: string) => {
  const isKnown = name.includes('/')
    ? isNative(name) || isExtendedResource(name)
    : COMPUTE.includes(name) || isHugePages(name);
  const choices = `${COMPUTE.join(', ')}, hugepages-SIZE or an extended resource such as example.com/gpu`;
  return qualifiedName(name) ?? (isKnown ? undefined : `must be ${choices}`);
});

export const quotaResource: NameValidator = (name) => {
  const choices = 'a standard resource such as requests.cpu or pods, or have a prefix, as count/jobs.batch has';
  return qualifiedName(name) ?? (name.includes('/') || isQuotaResource(name) ? undefined : `must be ${choices}`);
};

export const anyResource: NameValidator = (name) => (name === 'storage' ? undefined : quotaResource(name));

export function quantityIn(field: Field): Quantity | undefined {
  return typeof field.value === 'string' ? parseQuantity(field.value) : undefined;
}

export const notNegative: Check = (amount) =>
  (quantityIn(amount)?.coefficient ?? 0n) < 0n && amount.problem(`${amount.name} cannot be negative`);
