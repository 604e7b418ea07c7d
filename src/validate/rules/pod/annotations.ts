// Annotations of a pod that the server reads. Upstream: ValidatePodSpecificAnnotations.
import { own } from '../../../util/json.ts';
import type { Field } from '../field.ts';
import { fields, on, rule, type Violations, type Rule } from '../rule.ts';
import { containersOf } from './parts.ts';

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP =
  /^(seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;
const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';

export const POD_ANNOTATION_RULES: Rule[] = [
  rule('pod-annotation', [
    on(fields(['core.v1.Pod', 'core.v1.PodTemplateSpec'], 'metadata.annotations'), (annotations) => {
      const pod = annotations.parent!.parent!.at('spec');
      const containers = new Set(containersOf(pod).map((container) => container.at('name').text));
      return annotations.entries.map((annotation) => {
        if (annotation.name.startsWith(APP_ARMOR)) return appArmor(annotation, containers);
        if (SECCOMP.test(annotation.name)) return seccomp(annotation) || seccompMismatch(annotation, pod);
        return annotation.name === DELETION_COST && deletionCost(annotation);
      });
    }),
  ]),
];

function appArmor(annotation: Field, containers: Set<string>): Violations {
  const container = annotation.name.slice(APP_ARMOR.length);
  if (!containers.has(container)) return annotation.keyProblem(`the pod has no container named ${container}`);
  return (
    !/^(runtime\/default|unconfined|localhost\/.*|)$/s.test(annotation.text) &&
    annotation.problem('this is not an AppArmor profile', 'use runtime/default, unconfined or localhost/NAME')
  );
}

function seccomp(annotation: Field): Violations {
  return (
    !/^((runtime|docker)\/default|unconfined|localhost\/(?!\/|(.*\/)?\.\.(\/|$)).*)$/s.test(annotation.text) &&
    annotation.problem('this is not a seccomp profile', 'use runtime/default, unconfined or localhost/PATH')
  );
}

/** Upstream: validateSeccompAnnotationsAndFields. */
function seccompMismatch(annotation: Field, pod: Field): Violations {
  const name = annotation.name.split('/')[1];
  const owner = annotation.name.startsWith('container.')
    ? containersOf(pod).find((it) => it.at('name').text === name)
    : pod;
  const profile = owner?.at('securityContext', 'seccompProfile');
  const allowed = {
    Unconfined: ['unconfined'],
    RuntimeDefault: ['runtime/default', 'docker/default'],
    Localhost: [`localhost/${profile?.at('localhostProfile').text}`],
  };
  return (
    own(allowed, profile?.at('type').text ?? '')?.includes(annotation.text) === false &&
    annotation.problem('this differs from the seccompProfile in securityContext', 'remove the annotation')
  );
}

function deletionCost(annotation: Field): Violations {
  const cost = Number(annotation.text);
  const isValid = /^(0|[1-9]\d*|-\d+)$/.test(annotation.text) && cost >= -(2 ** 31) && cost < 2 ** 31;
  return !isValid && annotation.problem('a deletion cost must be a 32-bit integer, with no "+" or leading zero');
}
