import { atLeast } from './checks.ts';
import type { Rule } from './rule.ts';

export const COORDINATION_RULES: readonly Rule[] = [
  {
    id: 'lease',
    checks: {
      'coordination.v1.LeaseSpec leaseDurationSeconds': atLeast(1),
      'coordination.v1.LeaseSpec leaseTransitions': atLeast(0),
    },
  },
];
