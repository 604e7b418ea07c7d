// Kinds with one rule each. Upstream: ValidatePodDisruptionBudgetSpec, ValidateLeaseSpec, ValidateRuntimeClass and
// ValidatePriorityClass.
import { all, atLeast, atMostOne, between, required } from './checks.ts';
import type { Field } from './field.ts';
import { validLabels } from './meta.ts';
import { dnsLabel, validKeys, validName } from './names.ts';
import { containerResource } from './resource-names.ts';
import { fields, on, rule, type Rule, type Violations } from './rule.ts';
import { countOrPercentageUpTo100 } from './workload-checks.ts';

const BUDGET = 'policy.v1.PodDisruptionBudgetSpec';
const SYSTEM_CLASSES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

function priorityClass(it: Field): Violations {
  const [name, value] = [it.at('metadata', 'name'), it.at('value')];
  if (!name.text.startsWith('system-')) return between(-(2 ** 31), 1_000_000_000)(value);
  const fixed = SYSTEM_CLASSES.get(name.text);
  if (fixed === undefined) return name.problem('names that start with system- are reserved', 'choose another name');
  return value.number !== fixed && value.problem(`the value of ${name.text} is always ${fixed}`);
}

export const OTHER_KIND_RULES: Rule[] = [
  rule('disruption-budget', [
    on(BUDGET, atMostOne('minAvailable', 'maxUnavailable')),
    on(fields(BUDGET, ['minAvailable', 'maxUnavailable']), countOrPercentageUpTo100),
  ]),
  rule('lease', [
    on('coordination.v1.LeaseSpec leaseDurationSeconds', atLeast(1)),
    on('coordination.v1.LeaseSpec leaseTransitions', atLeast(0)),
  ]),
  rule('runtime-class', [
    on('node.v1.RuntimeClass handler', validName(dnsLabel)),
    on(
      'node.v1.Overhead podFixed.*',
      (it) => it.text.startsWith('-') && it.problem(`the overhead of ${it.name} cannot be negative`),
    ),
    on('node.v1.Overhead podFixed', validKeys(containerResource)),
    on('node.v1.Scheduling nodeSelector', validLabels),
  ]),
  rule('priority-class', [on('scheduling.v1.PriorityClass', all(priorityClass, required('preemptionPolicy')))]),
];
