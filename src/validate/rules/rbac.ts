import { forbidden, isEmpty, oneOf, required } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, named, pathSegment } from './names.ts';
import type { Outcome, Rule } from './rule.ts';

const RBAC = 'rbac.authorization.k8s.io';

function policyRule(rule: Field): Outcome {
  const urls = rule.at('nonResourceURLs');
  if (isEmpty(urls)) {
    const groups = rule.at('apiGroups');
    return [
      isEmpty(groups) && groups.problem('apiGroups is required', 'for the core group, write apiGroups: [""]'),
      required('resources')(rule),
    ];
  }
  if (rule.subject.object.kind === 'Role') return forbidden('in a Role', 'move the rule to a ClusterRole')(urls);
  return ['apiGroups', 'resources', 'resourceNames'].map((key) =>
    forbidden('beside nonResourceURLs', 'split the rule in two')(rule.at(key)),
  );
}

function subject(it: Field): Outcome {
  const [kind, group] = [it.at('kind'), it.at('apiGroup')];
  if (kind.text === 'User' || kind.text === 'Group') return oneOf(RBAC)(group);
  if (kind.text !== 'ServiceAccount') return oneOf('ServiceAccount', 'User', 'Group')(kind);
  return [
    named(dnsSubdomain)(it.at('name')),
    forbidden('for a ServiceAccount')(group),
    it.subject.object.kind === 'ClusterRoleBinding' && required('namespace')(it),
  ];
}

export const RBAC_RULES: readonly Rule[] = [
  {
    id: 'role-rule',
    checks: {
      'rbac.v1.PolicyRule': (rule) => [required('verbs')(rule), policyRule(rule)],
      'rbac.v1.AggregationRule': required('clusterRoleSelectors'),
    },
  },
  {
    id: 'role-ref',
    checks: {
      'rbac.v1.RoleRef apiGroup': oneOf(RBAC),
      'rbac.v1.RoleRef name': named(pathSegment),
      'rbac.v1.RoleBinding roleRef.kind': oneOf('Role', 'ClusterRole'),
      'rbac.v1.ClusterRoleBinding roleRef.kind': oneOf('ClusterRole'),
    },
  },
  {
    id: 'binding-subject',
    checks: { 'rbac.v1.Subject': subject },
  },
];
