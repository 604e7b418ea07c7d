// Upstream: ValidateDeploymentSpec, ValidateStatefulSetSpec, ValidateDaemonSetSpec and ValidateReplicaSetSpec.
import { all, atLeast, forbidden, oneOf, required, since } from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, validName } from './names.ts';
import { fields, on, rule, type Check, type Rule } from './rule.ts';
import { amountOf, countOrPercentage, selectsTemplate, countOrPercentageUpTo100 } from './workload-checks.ts';

const DEPLOYMENT = 'apps.v1.DeploymentSpec';
const STATEFUL_SET = 'apps.v1.StatefulSetSpec';
const DAEMON_SET = 'apps.v1.DaemonSetSpec';
const REPLICA_SET = 'apps.v1.ReplicaSetSpec';
const CONTROLLER = 'core.v1.ReplicationControllerSpec';
const WITH_LABEL_SELECTOR = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET];
const WORKLOADS = [...WITH_LABEL_SELECTOR, CONTROLLER];

const nonEmptySelector: Check = (selector) =>
  selector.entries.length === 0 &&
  selector.problem('the selector must name at least one label', "put the template's labels in selector.matchLabels");

const rollingUpdateMatchesType: Check = (strategy) => {
  const type = strategy.at('type').text;
  return (
    (type === 'Recreate' || type === 'OnDelete') && forbidden(`when type is ${type}`)(strategy.at('rollingUpdate'))
  );
};

const notBothZero: Check = (rolling) =>
  surgeAndUnavailable(rolling).every((amount) => amount === 0) &&
  rolling.problem('maxSurge and maxUnavailable cannot both be 0, or no pod could be replaced', 'raise one of them');

const notBothNonZero: Check = (rolling) =>
  surgeAndUnavailable(rolling).every(Boolean) &&
  rolling
    .at('maxSurge')
    .problem(
      'a DaemonSet cannot have both maxSurge and maxUnavailable above 0',
      'set maxUnavailable, which is 1 by default, to 0',
    );

function surgeAndUnavailable(rolling: Field): (number | undefined)[] {
  return [amountOf(rolling.at('maxSurge')), amountOf(rolling.at('maxUnavailable'))];
}

export const APPS_RULES: Rule[] = [
  rule('workload-count', [
    on(
      [
        ...fields([DEPLOYMENT, STATEFUL_SET, REPLICA_SET, CONTROLLER], 'replicas'),
        ...fields(WORKLOADS, 'minReadySeconds'),
        ...fields([DEPLOYMENT, DAEMON_SET], 'revisionHistoryLimit'),
        `${STATEFUL_SET} ordinals.start`,
        `${STATEFUL_SET} updateStrategy.rollingUpdate.partition`,
      ],
      atLeast(0),
    ),
  ]),
  rule('workload-selector', [
    on(WITH_LABEL_SELECTOR, (spec) => nonEmptySelector(spec.at('selector'))),
    on(CONTROLLER, required('selector', 'template')),
  ]),
  rule('selector-mismatch', [
    on(WITH_LABEL_SELECTOR, (spec) => selectsTemplate(spec, spec.at('selector').value)),
    on(
      CONTROLLER,
      (spec) => spec.at('template').isSet && selectsTemplate(spec, { matchLabels: spec.at('selector').value ?? {} }),
    ),
  ]),
  rule('workload-restart-policy', [
    on(
      fields(WORKLOADS, 'template.spec.restartPolicy'),
      (policy) =>
        policy.text !== 'Always' &&
        policy.problem(
          `the restartPolicy of a ${policy.context.object.kind} must be Always, not ${policy.text}`,
          'remove it, or use a Job for pods that finish',
        ),
    ),
    on(
      fields(WORKLOADS, 'template.spec.activeDeadlineSeconds'),
      forbidden('on pods that are kept running', 'remove it, or use a Job for pods that finish'),
    ),
  ]),
  rule('update-strategy', [
    on(['apps.v1.DeploymentStrategy', 'apps.v1.StatefulSetUpdateStrategy'], rollingUpdateMatchesType),
  ]),
  rule('rolling-update', [
    on('apps.v1.RollingUpdateDeployment', notBothZero),
    on('apps.v1.RollingUpdateDeployment maxSurge', countOrPercentage),
    on('apps.v1.RollingUpdateDeployment maxUnavailable', countOrPercentageUpTo100),
    on(
      'apps.v1.DaemonSetUpdateStrategy',
      (strategy) =>
        strategy.at('type').text === 'RollingUpdate' &&
        all(notBothZero, notBothNonZero, (rolling) => rolling.entries.map(countOrPercentageUpTo100))(
          strategy.at('rollingUpdate'),
        ),
    ),
  ]),
  rule('progress-deadline', [
    on(DEPLOYMENT, (spec) => {
      const [deadline, ready] = [spec.at('progressDeadlineSeconds'), spec.at('minReadySeconds').number ?? 0];
      return (
        deadline.number! <= ready &&
        deadline.problem(
          `progressDeadlineSeconds (${deadline.number}) must be more than minReadySeconds (${ready})`,
          'raise progressDeadlineSeconds, which is 600 by default',
        )
      );
    }),
  ]),
  rule('claim-retention', [
    on(
      ['whenDeleted', 'whenScaled'].map((key) => `${STATEFUL_SET} persistentVolumeClaimRetentionPolicy.${key}`),
      oneOf('Retain', 'Delete'),
    ),
  ]),
  rule('governing-service', [on(`${STATEFUL_SET} serviceName`, since(33, validName(dnsLabel)))]),
];
