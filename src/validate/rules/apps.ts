import { atLeast, forbidden } from './checks.ts';
import { on, type Rule } from './rule.ts';

export const APPS_RULES: Rule[] = [
  {
    id: 'workload-count',
    summary: "A workload's replicas, history and waiting times are not negative.",
    checks: on(
      ['apps.v1.DeploymentSpec replicas', 'apps.v1.StatefulSetSpec replicas', 'apps.v1.ReplicaSetSpec replicas'],
      atLeast(0),
    ),
  },
  {
    id: 'update-strategy',
    summary: 'Only a rolling update has rollingUpdate settings.',
    checks: {
      'apps.v1.DeploymentStrategy': (strategy) =>
        strategy.at('type').text === 'Recreate' && forbidden('when type is Recreate')(strategy.at('rollingUpdate')),
    },
  },
];
