// Upstream: validateValidatingWebhook, validateMutatingWebhook and validateValidatingAdmissionPolicySpec.
import { all, between, exactlyOne, isEmpty, maxItems, oneOf, required, unique, wildcardAlone } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, dns1035Label, validName, pathSegment, qualifiedName, type NameValidator } from './names.ts';
import { fields, on, rule, type Violations, type Rule } from './rule.ts';
import { clientConfig, reviewVersions } from './webhook-client.ts';

const V1 = 'admissionregistration.v1';
const POLICY = `${V1}.ValidatingAdmissionPolicySpec`;
const BINDING = `${V1}.ValidatingAdmissionPolicyBindingSpec`;
const WEBHOOKS = [`${V1}.ValidatingWebhook`, `${V1}.MutatingWebhook`];

const webhookName: NameValidator = (text) =>
  dnsSubdomain(text) ??
  (text.split('.').length < 3 ? 'must have three parts or more, as in check.example.com' : undefined);

const celIdentifier: NameValidator = (text) =>
  /^[A-Za-z_]\w*$/.test(text) ? undefined : 'must have only letters, digits and "_", and not start with a digit';

function matchRule(rule: Field): Violations {
  return [
    required('operations', 'apiGroups', 'apiVersions', 'resources')(rule),
    ['operations', 'apiGroups', 'apiVersions'].map((key) => wildcardAlone(rule.at(key))),
    [...rule.at('apiVersions').items, ...rule.at('resources').items].map(
      (item) => isEmpty(item) && item.problem(`${item.name} cannot hold an empty string`),
    ),
    rule.at('operations').items.map(oneOf('CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*')),
    overlaps(rule.at('resources').items),
    oneOf('Cluster', 'Namespaced', '*')(rule.at('scope')),
  ];
}

/** The server notices only some overlaps, and which ones depends on the order. */
function overlaps(resources: readonly Field[]): Violations {
  const covered = (it: Field, by: string): Violations =>
    it.problem(`${by} already covers ${it.text}`, 'remove one of them');
  const names = resources.map(({ text }) => text);
  if (names.includes('*/*')) return resources.map((it) => it.text !== '*/*' && covered(it, '*/*'));
  const lastPlain = resources.findLast(({ text }) => !text.includes('/'));
  const earlier = new Set<string>();
  return [
    names.includes('*') && lastPlain!.text !== '*' && covered(lastPlain!, '*'),
    resources.map((it) => {
      const [resource, subresource] = it.text.split('/');
      const wildcard = subresource && [`${resource}/*`, `*/${subresource}`].find((name) => earlier.has(name));
      earlier.add(it.text);
      return wildcard ? covered(it, wildcard) : undefined;
    }),
  ];
}

function paramKind(it: Field): Violations {
  const apiVersion = it.at('apiVersion');
  const [version = '', group, ...more] = apiVersion.text.split('/').reverse();
  const isValid = more.length === 0 && !dns1035Label(version) && !(group && dnsSubdomain(group));
  return [
    required('apiVersion', 'kind')(it),
    apiVersion.isSet && !isValid && apiVersion.problem(`${apiVersion.text} is not a group and version`),
    validName((text) => dns1035Label(text.toLowerCase()))(it.at('kind')),
  ];
}

export const ADMISSION_RULES: Rule[] = [
  rule('webhook', [
    on(
      [`${V1}.ValidatingWebhookConfiguration webhooks`, `${V1}.MutatingWebhookConfiguration webhooks`],
      unique('name'),
    ),
    on(fields(WEBHOOKS, 'name'), validName(webhookName)),
    on(fields(WEBHOOKS, 'sideEffects'), oneOf('None', 'NoneOnDryRun')),
    on(fields(WEBHOOKS, 'timeoutSeconds'), between(1, 30)),
    on(WEBHOOKS, (it) => reviewVersions(it.at('admissionReviewVersions'))),
    on(`${V1}.MutatingWebhook reinvocationPolicy`, oneOf('Never', 'IfNeeded')),
  ]),
  rule('webhook-client', [
    on(WEBHOOKS, (it) => clientConfig(it.at('clientConfig'))),
    on('apiextensions.v1.WebhookClientConfig', clientConfig),
  ]),
  rule('admission-match', [
    on([`${V1}.RuleWithOperations`, `${V1}.NamedRuleWithOperations`], matchRule),
    on(
      `${V1}.NamedRuleWithOperations resourceNames`,
      all(unique(), (list) => list.items.map(validName(pathSegment))),
    ),
    on(fields([...WEBHOOKS, POLICY], 'matchConditions'), all(unique('name'), maxItems(64))),
    on(`${V1}.MatchCondition`, required('name', 'expression')),
    on(`${V1}.MatchCondition name`, validName(qualifiedName)),
  ]),
  rule('admission-policy', [
    on(`${V1}.ValidatingAdmissionPolicy`, (policy) => required('resourceRules')(policy.at('spec', 'matchConstraints'))),
    on(
      POLICY,
      (spec) =>
        isEmpty(spec.at('validations')) &&
        isEmpty(spec.at('auditAnnotations')) &&
        spec.problem('the policy needs validations or auditAnnotations'),
    ),
    on(`${POLICY} auditAnnotations`, unique('key')),
    on(
      `${V1}.AuditAnnotation key`,
      validName((key) => qualifiedName(`policy/${key}`)),
    ),
    on(`${V1}.ParamKind`, paramKind),
    on(`${V1}.Variable name`, validName(celIdentifier)),
    on(`${V1}.Validation reason`, oneOf('Unauthorized', 'Forbidden', 'Invalid', 'RequestEntityTooLarge')),
    on(`${V1}.Validation message`, (it) => it.text.trim().includes('\n') && it.problem('message must be one line')),
  ]),
  rule('admission-binding', [
    on(`${V1}.ValidatingAdmissionPolicyBinding`, (it) => required('policyName', 'validationActions')(it.at('spec'))),
    on(`${BINDING} policyName`, validName(dnsSubdomain)),
    on(`${BINDING} validationActions`, (list) => [
      unique()(list),
      list.items.map(oneOf('Deny', 'Warn', 'Audit')),
      ['Deny', 'Warn'].every((action) => list.items.some(({ text }) => text === action)) &&
        list.problem('Deny and Warn cannot be combined', 'keep one of them'),
    ]),
    on(`${V1}.ParamRef`, all(exactlyOne('name', 'selector'), required('parameterNotFoundAction'))),
    on(`${V1}.ParamRef name`, validName(pathSegment)),
    on(`${V1}.ParamRef parameterNotFoundAction`, oneOf('Allow', 'Deny')),
  ]),
];
