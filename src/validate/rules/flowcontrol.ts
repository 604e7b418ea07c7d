// Upstream: ValidateFlowSchema and ValidatePriorityLevelConfiguration.
import { all, atLeast, between, forbidden, isEmpty, oneOf, required, union, wildcardAlone } from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, dnsSubdomain, validName } from './names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from './rule.ts';

const VERBS = ['get', 'list', 'create', 'update', 'delete', 'deletecollection', 'patch', 'watch', 'proxy', '*'];

function urlPattern(url: Field): Violations {
  const isValid = url.text === '*' || (url.text.startsWith('/') && !/ |\/\/|\*.|[^/]\*/.test(url.text));
  return !isValid && url.problem(`${url.text} is not a path pattern`, 'write it as /healthz or /healthz/*');
}

function queuing(it: Field): Violations {
  const [hand, queues] = [it.at('handSize').number ?? 0, it.at('queues').number ?? 0];
  if (queues < 1) return undefined;
  if (hand > queues) return it.at('handSize').problem(`handSize ${hand} is more than the ${queues} queues`);
  return (
    Math.ceil(Math.log2(queues) * hand) > 60 &&
    it.at('handSize').problem(`dealing ${hand} of ${queues} queues takes more than 60 bits`, 'lower one of them')
  );
}

/** Some values belong to the built-in object of this name. */
function reservedForExempt(value: string | number): Check {
  return (field) =>
    field.value === value &&
    field.context.object.metadata.name !== 'exempt' &&
    field.problem(`${field.name} ${value} is reserved for the object named exempt`);
}

export const FLOWCONTROL_RULES: Rule[] = [
  rule('flow-schema', [
    on('flowcontrol.v1.FlowSchema', (it) => required('name')(it.at('spec', 'priorityLevelConfiguration'))),
    on('flowcontrol.v1.FlowSchemaSpec matchingPrecedence', all(between(1, 10000), reservedForExempt(1))),
    on('flowcontrol.v1.FlowDistinguisherMethod type', oneOf('ByUser', 'ByNamespace')),
    on('flowcontrol.v1.PriorityLevelConfigurationReference name', validName(dnsSubdomain)),
    on('flowcontrol.v1.PolicyRulesWithSubjects', (rule) => [
      required('subjects')(rule),
      isEmpty(rule.at('resourceRules')) &&
        isEmpty(rule.at('nonResourceRules')) &&
        rule.problem('the rule needs resourceRules or nonResourceRules'),
    ]),
    on('flowcontrol.v1.Subject', union('kind', { ServiceAccount: 'serviceAccount', User: 'user', Group: 'group' })),
    on(['flowcontrol.v1.UserSubject', 'flowcontrol.v1.GroupSubject'], required('name')),
    on('flowcontrol.v1.ServiceAccountSubject', required('name', 'namespace')),
    on('flowcontrol.v1.ServiceAccountSubject name', (name) => name.text !== '*' && validName(dnsSubdomain)(name)),
    on('flowcontrol.v1.ServiceAccountSubject namespace', validName(dnsLabel)),
    on('flowcontrol.v1.ResourcePolicyRule', (rule) => [
      required('verbs', 'apiGroups', 'resources')(rule),
      ['verbs', 'apiGroups', 'resources', 'namespaces'].map((key) => wildcardAlone(rule.at(key))),
      isEmpty(rule.at('namespaces')) &&
        rule.at('clusterScope').value !== true &&
        rule.problem('the rule needs namespaces or clusterScope: true'),
    ]),
    on(
      fields(['flowcontrol.v1.ResourcePolicyRule', 'flowcontrol.v1.NonResourcePolicyRule'], 'verbs[]'),
      oneOf(...VERBS),
    ),
    on('flowcontrol.v1.ResourcePolicyRule namespaces[]', (name) => name.text !== '*' && validName(dnsLabel)(name)),
    on('flowcontrol.v1.NonResourcePolicyRule', (rule) =>
      ['verbs', 'nonResourceURLs'].map((key) => [required(key)(rule), wildcardAlone(rule.at(key))]),
    ),
    on('flowcontrol.v1.NonResourcePolicyRule nonResourceURLs[]', urlPattern),
  ]),
  rule('priority-level', [
    on('flowcontrol.v1.PriorityLevelConfiguration', required('spec')),
    on(
      'flowcontrol.v1.PriorityLevelConfigurationSpec',
      (spec) =>
        spec.at('type').text === 'Limited' && [
          required('limited')(spec),
          forbidden('when type is Limited')(spec.at('exempt')),
        ],
    ),
    on(
      'flowcontrol.v1.PriorityLevelConfigurationSpec type',
      all(oneOf('Limited', 'Exempt'), reservedForExempt('Exempt')),
    ),
    on('flowcontrol.v1.LimitedPriorityLevelConfiguration', (limited) =>
      union('type', { Queue: 'queuing', Reject: undefined })(limited.at('limitResponse')),
    ),
    on('flowcontrol.v1.LimitedPriorityLevelConfiguration nominalConcurrencyShares', atLeast(0)),
    on('flowcontrol.v1.LimitedPriorityLevelConfiguration borrowingLimitPercent', atLeast(0)),
    on('flowcontrol.v1.LimitedPriorityLevelConfiguration lendablePercent', between(0, 100)),
    on('flowcontrol.v1.QueuingConfiguration', queuing),
    on('flowcontrol.v1.QueuingConfiguration queues', between(1, 10_000_000)),
    on('flowcontrol.v1.QueuingConfiguration handSize', atLeast(1)),
    on('flowcontrol.v1.QueuingConfiguration queueLengthLimit', atLeast(1)),
  ]),
];
