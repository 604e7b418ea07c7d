// Metadata. Upstream: ValidateObjectMeta, ValidateLabels, ValidateAnnotations and ValidateOwnerReferences.
import { groupKindOf, MAX_ANNOTATION_BYTES } from '../../kube/object.ts';
import { fingerprint } from '../../schema/fingerprint.ts';
import { all, warnOnly, oneOf, required } from './checks.ts';
import type { Field, RuleContext } from './field.ts';
import {
  dataKey,
  dnsLabel,
  dnsSubdomain,
  validKey,
  validKeys,
  labelValue,
  dns1035Label,
  validName,
  pathSegment,
  asPrefix,
  qualifiedName,
  type NameValidator,
} from './names.ts';
import { on, rule, type Check, type Violations, type Rule } from './rule.ts';

/** The kinds whose names are not DNS subdomains. */
const NAME_VALIDATORS = new Map<string, NameValidator>([
  ['Namespace', dnsLabel],
  ['Service', dns1035Label],
  ['StatefulSet.apps', dnsLabel],
  ['LeaseCandidate.coordination.k8s.io', dataKey],
  ...[
    'APIService.apiregistration.k8s.io',
    'CertificateSigningRequest.certificates.k8s.io',
    'ClusterRole.rbac.authorization.k8s.io',
    'ClusterRoleBinding.rbac.authorization.k8s.io',
    'ClusterTrustBundle.certificates.k8s.io',
    'Event',
    'IPAddress.networking.k8s.io',
    'PodDisruptionBudget.policy',
    'Role.rbac.authorization.k8s.io',
    'RoleBinding.rbac.authorization.k8s.io',
  ].map((kind) => [kind, pathSegment] as const),
]);

/** Built-in groups that, like custom ones, take a finalizer without a domain. */
const ANY_FINALIZER = /^(admissionregistration|apiextensions|apiregistration|coordination|node)\.k8s\.io\/|^policy\//;
const STANDARD_FINALIZERS = new Set(['kubernetes', 'orphan', 'foregroundDeletion']);
const POD_SECURITY = 'pod-security.kubernetes.io/';

/** The metadata whose labels and annotations the server checks. */
const METADATA = [
  'Object metadata',
  'core.v1.PodTemplateSpec metadata',
  'core.v1.PersistentVolumeClaimTemplate metadata',
];
const inMetadata = (key: string): string[] => METADATA.map((target) => `${target}.${key}`);

/** The server writes this one itself, from metadata.name, which is checked there. */
const isNamespaceName = ({ step, context }: Field): boolean =>
  step === 'kubernetes.io/metadata.name' && context.object.kind === 'Namespace';

const validLabelValue = validName(labelValue);
const validLabel: Check = all(validKey(qualifiedName), (label) => !isNamespaceName(label) && validLabelValue(label));

export const validLabels: Check = (labels) => labels.entries.map(validLabel);

export const annotationKey: NameValidator = (text) => qualifiedName(text.toLowerCase());

export const META_RULES: Rule[] = [
  rule('object-name', [
    on(
      'Object',
      (object) =>
        object.at('metadata', 'name').text === '' &&
        // A TokenReview or SubjectAccessReview is not stored, so it needs no name.
        object.context.kind !== undefined &&
        !object.at('kind').text.endsWith('Review') &&
        // The server makes up a name for a LimitRange.
        groupKindOf(object.context.object) !== 'LimitRange' &&
        object.at('metadata', 'generateName').text === '' &&
        required('name')(object.at('metadata')),
    ),
    on('Object metadata.name', (name) => checkName(name, nameValidatorOf(name.context))),
    on('Object metadata.generateName', (prefix) => checkName(prefix, prefixValidatorOf(prefix.context))),
  ]),
  rule('job-name-length', [
    on('batch.v1.CronJob metadata.name', (name) => tooLong(name, 52, "its Jobs' names add 11 more")),
    on(
      'batch.v1.Job',
      (job) =>
        job.at('spec', 'manualSelector').value !== true &&
        tooLong(job.at('metadata', 'name'), 63, 'it becomes a label of its pods'),
    ),
  ]),
  rule('namespace-name', [
    // The server discards the namespace of a cluster-scoped object.
    on(
      'Object metadata.namespace',
      (namespace) =>
        namespace.text !== '' && namespace.context.kind?.namespaced !== false && validName(dnsLabel)(namespace),
    ),
  ]),
  // Label by label, so that those of a partial object are checked too.
  rule('label', [on(inMetadata('labels.*'), validLabel)]),
  rule('pod-security-label', [on('core.v1.Namespace metadata.labels.*', podSecurityLabel)]),
  rule('annotation-key', [on(inMetadata('annotations'), validKeys(annotationKey))]),
  rule('annotations-size', [
    on(inMetadata('annotations'), (annotations) => {
      const bytes = annotations.entries.reduce((sum, it) => sum + Buffer.byteLength(it.name + it.text), 0);
      const message = `the annotations hold ${bytes} bytes, and the limit is ${MAX_ANNOTATION_BYTES}`;
      return bytes > MAX_ANNOTATION_BYTES && annotations.keyProblem(message, 'move large data to a ConfigMap');
    }),
  ]),
  rule('finalizer', [
    on(
      ['Object metadata.finalizers[]', 'core.v1.NamespaceSpec finalizers[]'],
      (finalizer) => validName(qualifiedName)(finalizer) || finalizerDomain(finalizer),
    ),
    on(
      'Object metadata.finalizers',
      (list) =>
        ['orphan', 'foregroundDeletion'].every((name) => list.items.some(({ text }) => text === name)) &&
        list.problem('the finalizers orphan and foregroundDeletion contradict each other', 'keep one of them'),
    ),
  ]),
  rule('owner-reference', [
    on(
      'Object metadata.ownerReferences[]',
      all(
        required('apiVersion', 'kind', 'name', 'uid'),
        (owner) =>
          owner.at('apiVersion').text === 'v1' &&
          owner.at('kind').text === 'Event' &&
          owner.at('kind').problem('an Event cannot own an object'),
      ),
    ),
    on(
      'Object metadata.ownerReferences[].apiVersion',
      (version) =>
        /\/$|\/.*\//.test(version.text) && version.problem(`${version.text} is not a version or a group/version`),
    ),
    on('Object metadata.ownerReferences', (owners) =>
      // The server first drops exact repeats.
      [...new Map(owners.items.map((owner) => [fingerprint(owner.value), owner])).values()]
        .map((owner) => owner.at('controller'))
        .filter(({ value }) => value === true)
        .slice(1)
        .map((extra) => extra.problem('only one owner can be the controller')),
    ),
  ]),
];

function nameValidatorOf({ object }: RuleContext): NameValidator {
  return NAME_VALIDATORS.get(groupKindOf(object)) ?? dnsSubdomain;
}

function prefixValidatorOf(context: RuleContext): NameValidator {
  const validator = nameValidatorOf(context);
  // With a suffix, "." and ".." are path segments like any other.
  return validator === pathSegment ? (text) => pathSegment(`${text}a`) : asPrefix(validator);
}

function checkName(name: Field, validator: NameValidator): Violations {
  if (name.text === '' || validator(name.text) === undefined) return false;
  // A kind without a schema may belong to an aggregated API, which is free to allow any name that fits in a URL.
  const isCertain = name.context.kind !== undefined || pathSegment(name.text) !== undefined;
  return (isCertain ? validName(validator) : warnOnly(validName(validator)))(name);
}

function tooLong(name: Field, limit: number, why: string): Violations {
  const message = `the name is ${name.text.length} characters long, and the limit is ${limit} because ${why}`;
  return name.text.length > limit && name.problem(message, 'shorten it');
}

function podSecurityLabel(label: Field): Violations {
  if (!label.name.startsWith(POD_SECURITY)) return false;
  const setting = label.name.slice(POD_SECURITY.length);
  if (/^(enforce|audit|warn)$/.test(setting)) return oneOf('privileged', 'baseline', 'restricted')(label);
  if (!/^(enforce|audit|warn)-version$/.test(setting))
    return label.warning(
      `pod security has no setting ${setting}`,
      'use enforce, audit or warn, or one of them with -version',
    );
  return (
    !/^(latest|v1\.(0|[1-9]\d*))$/.test(label.text) &&
    label.problem(`${label.name} must be latest, or a version such as v1.34`)
  );
}

function finalizerDomain(finalizer: Field): Violations {
  const { text, context } = finalizer;
  if (text.includes('/') || STANDARD_FINALIZERS.has(text)) return false;
  if (groupKindOf(context.object) === 'Event') return false;
  if (!context.kind || context.kind.custom || ANY_FINALIZER.test(context.object.apiVersion)) return false;
  return finalizer.problem(`the finalizer ${text} needs a domain`, `write it as in example.com/${text}`);
}
