import { atMostOne } from './checks.ts';
import { on, type Rule } from './rule.ts';
import { shareOfPods } from './workload-checks.ts';

const BUDGET = 'policy.v1.PodDisruptionBudgetSpec';

export const POLICY_RULES: Rule[] = [
  {
    id: 'disruption-budget',
    checks: {
      [BUDGET]: atMostOne('minAvailable', 'maxUnavailable'),
      ...on([`${BUDGET} minAvailable`, `${BUDGET} maxUnavailable`], shareOfPods),
    },
  },
];
