import { atMostOne } from './checks.ts';
import { on, rule, type Rule } from './rule.ts';
import { shareOfPods } from './workload-checks.ts';

const BUDGET = 'policy.v1.PodDisruptionBudgetSpec';

export const POLICY_RULES: Rule[] = [
  rule('disruption-budget', [
    on(BUDGET, atMostOne('minAvailable', 'maxUnavailable')),
    on([`${BUDGET} minAvailable`, `${BUDGET} maxUnavailable`], shareOfPods),
  ]),
];
