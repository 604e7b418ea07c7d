// Upstream: ValidateJob and validateJobSpec.
import { unmetKey } from '../../kube/selector.ts';
import { all, atLeast, atMost, exactlyOne, forbidden, maxItems, oneOf, required, since } from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, domainPrefixedPath, validName, qualifiedName, withMaxLength } from './names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from './rule.ts';
import { selectsTemplate } from './workload-checks.ts';

const JOB = 'batch.v1.JobSpec';
const MANY_COMPLETIONS = 100_000;
const NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];
const UID_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid'];

const isIndexed = (spec: Field): boolean => spec.at('completionMode').text === 'Indexed';
const onlyIndexed = forbidden('unless completionMode is Indexed', 'set completionMode: Indexed, or remove it');

const restartPolicy: Check = (spec) => {
  const policy = spec.at('template', 'spec', 'restartPolicy');
  if (policy.text === 'Always')
    return policy.problem(
      "a Job's restartPolicy cannot be Always, which is the default",
      'set it to Never or OnFailure',
    );
  return (
    policy.text === 'OnFailure' &&
    spec.at('podFailurePolicy').isSet &&
    policy.problem('restartPolicy must be Never in a Job with a podFailurePolicy')
  );
};

/** The server labels a Job's pods with its name and UID, and selects them by these, unless told not to. */
const jobSelector: Check = (job) => {
  const spec = job.at('spec');
  const selector = spec.at('selector');
  if (spec.at('manualSelector').value === true)
    return [required('selector')(spec), selectsTemplate(spec, selector.value)];
  const name = job.at('metadata', 'name').text;
  const labels = spec.at('template', 'metadata', 'labels');
  const generated = Object.fromEntries([
    ...NAME_LABELS.map((key) => [key, name]),
    ...UID_LABELS.map((key) => [key, '?']),
  ]);
  const taken = [...UID_LABELS, ...NAME_LABELS.filter((key) => labels.at(key).text !== name)];
  return [
    unmetKey(selector.value, generated) !== undefined &&
      selector.keyProblem("the server writes a Job's selector", 'remove it, or set manualSelector: true'),
    taken.map(
      (key) => labels.at(key).isSet && labels.at(key).keyProblem(`the server sets the label ${key}`, 'remove it'),
    ),
  ];
};

const indexes: Check = (spec) => {
  const [perIndex, maxFailed] = [spec.at('backoffLimitPerIndex'), spec.at('maxFailedIndexes')];
  if (!isIndexed(spec)) return [perIndex, maxFailed].map(onlyIndexed);
  const completions = spec.at('completions').number;
  if (completions === undefined) return spec.at('completions').problem('an Indexed Job needs completions');
  const isHuge = completions > MANY_COMPLETIONS && perIndex.isSet;
  return [
    atMost(isHuge ? 10_000 : MANY_COMPLETIONS)(spec.at('parallelism')),
    atMost(isHuge ? 10_000 : completions)(maxFailed),
    isHuge && required('maxFailedIndexes')(spec),
    !perIndex.isSet && forbidden('without backoffLimitPerIndex')(maxFailed),
  ];
};

const indexedHostname: Check = (job) => {
  const [name, completions = 0] = [job.at('metadata', 'name'), job.at('spec', 'completions').number];
  if (!isIndexed(job.at('spec')) || !name.isSet || completions < 1) return false;
  const hostname = `${name.text}-${completions - 1}`;
  const error = dnsLabel(hostname);
  return error !== undefined && name.problem(`the last pod's hostname, ${hostname}, ${error}`, 'rename the Job');
};

const failureRules: Check = (spec) => {
  const pod = spec.at('template', 'spec');
  const containers = [...pod.at('containers').items, ...pod.at('initContainers').items];
  const isContainer = oneOf(...containers.map((container) => container.at('name').text));
  const replacement = spec.at('podReplacementPolicy');
  return [
    spec.at('podFailurePolicy').isSet &&
      replacement.text === 'TerminatingOrFailed' &&
      replacement.problem('podReplacementPolicy must be Failed in a Job with a podFailurePolicy'),
    spec
      .at('podFailurePolicy', 'rules')
      .items.map((rule) => [
        isContainer(rule.at('onExitCodes', 'containerName')),
        rule.at('action').text === 'FailIndex' &&
          !spec.at('backoffLimitPerIndex').isSet &&
          rule.at('action').problem('the action FailIndex needs backoffLimitPerIndex'),
      ]),
  ];
};

const exitCodes: Check = (requirement) =>
  requirement.at('values').items.map((code, index, codes) => {
    if (code.number === 0 && requirement.at('operator').text === 'In')
      return code.problem('exit code 0 is a success, so the operator In cannot list it');
    return (
      index > 0 &&
      code.number! <= codes[index - 1]!.number! &&
      code.problem('exit codes must rise, with none repeated', 'sort them')
    );
  });

/** How many indexes a list such as `0,2-4` names; undefined unless they rise and are all below `completions`. */
function countIndexes(text: string, completions: number): number | undefined {
  let [count, previous] = [0, -1];
  for (const interval of text === '' ? [] : text.split(',')) {
    const [, from, to] = /^(\+?\d+)(?:-(\+?\d+))?$/.exec(interval) ?? [];
    const [first, last] = [Number(from), Number(to ?? from)];
    if (!(first > previous && last < completions && (to === undefined || first < last))) return undefined;
    [count, previous] = [count + last - first + 1, last];
  }
  return count;
}

function successRule(rule: Field, completions: number): Violations {
  const [listed, count] = [rule.at('succeededIndexes'), rule.at('succeededCount')];
  if (!listed.isSet && !count.isSet) return rule.problem('a rule needs succeededIndexes or succeededCount');
  const most = listed.isSet ? countIndexes(listed.text, completions) : completions;
  if (most !== undefined) return all(atLeast(0), atMost(most))(count);
  return listed.problem(
    `succeededIndexes must list rising indexes below completions (${completions})`,
    'write them like "0,2-4"',
  );
}

const successPolicy: Check = (spec) => {
  const policy = spec.at('successPolicy');
  if (!policy.isSet || !isIndexed(spec)) return onlyIndexed(policy);
  const completions = spec.at('completions').number ?? Infinity;
  const rules = policy.at('rules');
  return [required('rules')(policy), maxItems(20)(rules), rules.items.map((rule) => successRule(rule, completions))];
};

const COUNTS = [
  'parallelism',
  'completions',
  'activeDeadlineSeconds',
  'backoffLimit',
  'backoffLimitPerIndex',
  'maxFailedIndexes',
  'ttlSecondsAfterFinished',
];

export const JOB_RULES: Rule[] = [
  rule('job-count', [on(fields(JOB, COUNTS), atLeast(0))]),
  rule('job-restart-policy', [on(JOB, restartPolicy)]),
  rule('job-selector', [
    on('batch.v1.Job', jobSelector),
    on('batch.v1.JobTemplateSpec spec.selector', forbidden('in a CronJob, since each Job gets its own')),
    on(
      'batch.v1.JobTemplateSpec spec.manualSelector',
      (manual) => manual.value === true && forbidden('in a CronJob')(manual),
    ),
  ]),
  rule('indexed-job', [on(JOB, indexes), on('batch.v1.Job', indexedHostname)]),
  rule('pod-failure-policy', [
    on(JOB, failureRules),
    on(['batch.v1.PodFailurePolicy rules', 'batch.v1.PodFailurePolicyRule onPodConditions'], maxItems(20)),
    on('batch.v1.PodFailurePolicyRule', exactlyOne('onExitCodes', 'onPodConditions')),
    on('batch.v1.PodFailurePolicyOnExitCodesRequirement', all(required('values'), exitCodes)),
    on('batch.v1.PodFailurePolicyOnExitCodesRequirement values', maxItems(255)),
    on('batch.v1.PodFailurePolicyOnPodConditionsPattern', required('type')),
    on('batch.v1.PodFailurePolicyOnPodConditionsPattern type', validName(qualifiedName)),
    on('batch.v1.PodFailurePolicyOnPodConditionsPattern status', oneOf('True', 'False', 'Unknown')),
  ]),
  rule('success-policy', [on(JOB, since(31, successPolicy))]),
  rule('job-manager', [on(`${JOB} managedBy`, since(32, validName(withMaxLength(63, domainPrefixedPath))))]),
];
