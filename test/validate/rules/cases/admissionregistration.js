import { variants } from '../../../support/rule-cases.js';

const object = (kind, fields) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind,
  metadata: { name: 'example' },
  ...fields,
});
const rule = { operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] };
const webhook = {
  name: 'check.example.com',
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
  clientConfig: { url: 'https://127.0.0.1:1/a' },
  rules: [rule],
};
const webhooks = object('MutatingWebhookConfiguration', { webhooks: [webhook] });
const policy = object('ValidatingAdmissionPolicy', {
  spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'true' }] },
});
const set = (path, ...values) => values.map((value) => ({ [`webhooks[0].${path}`]: value }));
const service = (...fields) =>
  set('clientConfig', ...fields.map((it) => ({ service: { name: 'a', namespace: 'a', ...it } })));
const condition = { name: 'a', expression: 'true' };
const annotation = { key: 'a', valueExpression: '"a"' };

export const cases = {
  webhook: variants(
    webhooks,
    [
      { 'webhooks[1]': webhook },
      ...set('name', 'example.com'),
      ...set('sideEffects', 'Some'),
      ...set('timeoutSeconds', 0, 31),
      ...set('admissionReviewVersions', ['v2'], ['v1', 'v1'], ['v1', 'V2']),
      ...set('reinvocationPolicy', 'Always'),
    ],
    [...set('timeoutSeconds', 30), ...set('admissionReviewVersions', ['v2', 'v1beta1'])],
  ),
  'webhook-client': variants(
    webhooks,
    [
      ...set('clientConfig', {}),
      ...set('clientConfig.service', { name: 'a', namespace: 'a' }),
      ...set(
        'clientConfig.url',
        'http://127.0.0.1',
        'https://a@127.0.0.1',
        'https:///a',
        'https://127.0.0.1:a',
        'https://127.0.0.1?a',
        'https://127.0.0.1#a',
      ),
      ...service({ port: 0 }, { path: 'a' }, { path: '/a//b' }, { path: '/a_b' }),
    ],
    [...service({ path: '/a.b/c/' }, { path: '/' }), ...set('clientConfig.url', 'https://[::1]:1/A_b')],
  ),
  'admission-match': variants(
    webhooks,
    [
      ...set('rules[0].apiGroups', [], ['*', 'apps']),
      ...set('rules[0].apiVersions', ['']),
      ...set('rules[0].scope', 'All'),
      ...set('rules[0].resources', ['*', 'pods'], ['*/*', 'pods'], ['pods/*', 'pods/log'], ['*/scale', 'pods/scale']),
      ...set(
        'matchConditions',
        [condition, condition],
        [{ ...condition, name: 'a b' }],
        Array.from({ length: 65 }, (_, index) => ({ ...condition, name: `c${index}` })),
      ),
    ],
    set('rules[0].resources', ['*', 'pods/log'], ['pods', '*'], ['pods/log', 'pods/*']),
  ),
  'admission-policy': variants(
    policy,
    [
      { 'spec.matchConstraints': undefined },
      { 'spec.validations': [] },
      { 'spec.auditAnnotations': [annotation, annotation] },
      { 'spec.auditAnnotations': [{ ...annotation, key: 'a/b' }] },
      { 'spec.paramKind': { kind: 'A' } },
      { 'spec.paramKind': { apiVersion: 'a/b/c', kind: 'A' } },
      { 'spec.variables': [{ ...condition, name: 'a-b' }] },
      { 'spec.validations[0].reason': 'Denied' },
      { 'spec.validations[0].message': 'a\nb' },
    ],
    [
      { 'spec.paramKind': { apiVersion: 'v1', kind: 'ConfigMap' } },
      { 'spec.validations[0].message': 'a\n' },
      { 'spec.validations': [], 'spec.auditAnnotations': [annotation] },
    ],
  ),
  'admission-binding': variants(
    object('ValidatingAdmissionPolicyBinding', {
      spec: {
        policyName: 'a',
        validationActions: ['Deny', 'Audit'],
        paramRef: { name: 'a', parameterNotFoundAction: 'Deny' },
      },
    }),
    [
      { 'spec.policyName': undefined },
      { 'spec.policyName': 'A' },
      { 'spec.validationActions[1]': 'Warn' },
      { 'spec.validationActions[1]': 'Deny' },
      { 'spec.paramRef.selector': {} },
      { 'spec.paramRef.name': 'a/b' },
      { 'spec.paramRef.parameterNotFoundAction': 'Warn' },
      { 'spec.paramRef.parameterNotFoundAction': undefined },
    ],
  ),
};
