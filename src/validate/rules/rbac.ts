// Upstream: ValidatePolicyRule, ValidateRoleBinding and ValidateRoleBindingSubject.
import { forbidden, isEmpty, oneOf, required } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, validName, pathSegment } from './names.ts';
import { on, rule, type Violations, type Rule } from './rule.ts';

const RBAC = 'rbac.authorization.k8s.io';

function policyRule(rule: Field): Violations {
  const urls = rule.at('nonResourceURLs');
  if (isEmpty(urls)) {
    const groups = rule.at('apiGroups');
    return [
      isEmpty(groups) && groups.problem('apiGroups is required', 'for the core group, write apiGroups: [""]'),
      required('resources')(rule),
    ];
  }
  if (rule.context.object.kind === 'Role') return forbidden('in a Role', 'move the rule to a ClusterRole')(urls);
  return ['apiGroups', 'resources', 'resourceNames'].map((key) =>
    forbidden('beside nonResourceURLs', 'split the rule in two')(rule.at(key)),
  );
}

function subject(it: Field): Violations {
  const [kind, group] = [it.at('kind'), it.at('apiGroup')];
  if (kind.text === 'User' || kind.text === 'Group') return oneOf(RBAC)(group);
  if (kind.text !== 'ServiceAccount') return oneOf('ServiceAccount', 'User', 'Group')(kind);
  return [
    validName(dnsSubdomain)(it.at('name')),
    forbidden('for a ServiceAccount')(group),
    it.context.object.kind === 'ClusterRoleBinding' && required('namespace')(it),
  ];
}

export const RBAC_RULES: Rule[] = [
  rule('role-rule', [
    on('rbac.v1.PolicyRule', (rule) => [required('verbs')(rule), policyRule(rule)]),
    on('rbac.v1.AggregationRule', required('clusterRoleSelectors')),
  ]),
  rule('role-ref', [
    on('rbac.v1.RoleRef apiGroup', oneOf(RBAC)),
    on('rbac.v1.RoleRef name', validName(pathSegment)),
    on('rbac.v1.RoleBinding roleRef.kind', oneOf('Role', 'ClusterRole')),
    on('rbac.v1.ClusterRoleBinding roleRef.kind', oneOf('ClusterRole')),
  ]),
  rule('binding-subject', [on('rbac.v1.Subject', subject)]),
];
