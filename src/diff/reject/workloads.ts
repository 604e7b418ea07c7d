import { valueAt } from '../../util/field-path.ts';
import { isEqual, mapsIn, type JsonObject } from '../../util/json.ts';
import { immutable, type Refusals, type Transition, type TransitionRule, type TransitionRules } from './transition.ts';

const ORPHAN =
  'revert it, or delete the StatefulSet with kubectl delete --cascade=orphan, which keeps its pods and claims, and sync again';

/** Follows ValidateStatefulSetUpdate. */
const statefulSet: TransitionRule = (object, { minor }) => {
  const spec = object.at('spec');
  return [
    ['selector', 'serviceName', 'podManagementPolicy', 'volumeClaimTemplates'].map((field) =>
      spec.at(field).immutable('it is immutable', ORPHAN),
    ),
    minor < 33 && spec.at('revisionHistoryLimit').immutable('it is immutable before Kubernetes 1.33', ORPHAN),
  ];
};

/** Follows ValidateJobSpecUpdate. */
const job: TransitionRule = (object, { live }) => {
  const spec = object.at('spec');
  const isWaiting = spec.at('suspend').from === true && !valueAt(live, ['status', 'startTime']);
  return [
    ['selector', 'completionMode', 'podFailurePolicy', 'successPolicy', 'backoffLimitPerIndex', 'managedBy'].map(
      (field) => spec.at(field).immutable(),
    ),
    completions(spec),
    isWaiting ? waitingTemplate(spec.at('template')) : spec.at('template').immutable("a Job's template is immutable"),
  ];
};

function completions(spec: Transition): Refusals {
  const count = spec.at('completions');
  if (spec.at('completionMode').to !== 'Indexed') return count.immutable();
  return (
    count.to !== spec.at('parallelism').to &&
    count.immutable('it can change only together with parallelism', 'set parallelism to the same number')
  );
}

/** A suspended Job that has never started may still be told where to run. */
function waitingTemplate(template: Transition): Refusals {
  const message = "only the labels, annotations and scheduling of a suspended Job's template can change";
  return [
    template.at('metadata').immutableExcept(['labels', 'annotations'], message),
    template.at('spec').immutableExcept(['affinity', 'nodeSelector', 'tolerations', 'schedulingGates'], message),
    template.at('spec', 'affinity').immutableExcept(['nodeAffinity'], message),
  ];
}

const IN_A_POD = 'it is immutable in a Pod';
const CONTAINERS = ['containers', 'initContainers'];

/** Follows ValidatePodUpdate. */
const pod: TransitionRule = (object) => {
  const spec = object.at('spec');
  const isGated = spec.at('schedulingGates').from !== undefined;
  const placement = isGated ? ['nodeSelector', 'affinity'] : [];
  return [
    spec.immutableExcept(
      [...CONTAINERS, ...placement, 'activeDeadlineSeconds', 'tolerations', 'schedulingGates'],
      IN_A_POD,
    ),
    CONTAINERS.map((list) => imagesOnly(spec.at(list))),
    deadline(spec.at('activeDeadlineSeconds')),
    tolerations(spec.at('tolerations')),
    schedulingGates(spec.at('schedulingGates')),
    isGated && narrowedPlacement(spec),
  ];
};

function imagesOnly(containers: Transition): Refusals {
  if (mapsIn(containers.from).length !== mapsIn(containers.to).length)
    return containers.refuse('a Pod cannot gain or lose containers');
  return containers.children.map((container) => container.immutableExcept(['image'], IN_A_POD));
}

function deadline(seconds: Transition): Refusals {
  const { from, to } = seconds;
  return from !== undefined && !(Number(to) <= Number(from)) && seconds.refuse('once set, it can only fall');
}

function tolerations(list: Transition): Refusals {
  const untimed = ({ tolerationSeconds: _seconds, ...rest }: JsonObject): JsonObject => rest;
  return (
    !includesAll(mapsIn(list.to).map(untimed), mapsIn(list.from).map(untimed)) &&
    list.refuse("a Pod's tolerations can only be added to")
  );
}

function schedulingGates(list: Transition): Refusals {
  return !includesAll(mapsIn(list.from), mapsIn(list.to)) && list.refuse("a Pod's gates can only be removed");
}

/** A Pod that waits at a scheduling gate may be held to fewer nodes. */
function narrowedPlacement(spec: Transition): Refusals {
  const terms = spec.at(
    'affinity',
    'nodeAffinity',
    'requiredDuringSchedulingIgnoredDuringExecution',
    'nodeSelectorTerms',
  );
  const requirements = terms.children.flatMap((term) => term.children).flatMap((list) => list.children);
  const termCount = mapsIn(terms.from).length;
  return [
    spec.at('nodeSelector').children.map((label) => label.immutableOnceSet()),
    spec.at('affinity').immutableExcept(['nodeAffinity'], IN_A_POD),
    termCount > 0 && termCount !== mapsIn(terms.to).length
      ? terms.refuse('a Pod cannot gain or lose terms')
      : requirements.map((requirement) => requirement.immutableOnceSet()),
  ];
}

function includesAll(list: readonly JsonObject[], items: readonly JsonObject[]): boolean {
  return items.every((item) => list.some((other) => isEqual(item, other)));
}

export const WORKLOADS: TransitionRules = {
  'Deployment.apps': immutable('spec.selector'),
  'DaemonSet.apps': immutable('spec.selector'),
  'ReplicaSet.apps': immutable('spec.selector'),
  'StatefulSet.apps': statefulSet,
  'ControllerRevision.apps': immutable('data'),
  'Job.batch': job,
  Pod: pod,
};
