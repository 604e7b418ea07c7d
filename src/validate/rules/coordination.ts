import { atLeast } from './checks.ts';
import { on, rule, type Rule } from './rule.ts';

export const COORDINATION_RULES: Rule[] = [
  rule('lease', [
    on('coordination.v1.LeaseSpec leaseDurationSeconds', atLeast(1)),
    on('coordination.v1.LeaseSpec leaseTransitions', atLeast(0)),
  ]),
];
