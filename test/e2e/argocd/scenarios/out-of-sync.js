import * as assert from 'uvu/assert';
import {
  application,
  claim,
  configMap,
  deployment,
  object,
  service,
  widget,
  widgetDefinition,
  withOptions,
} from '../../../../scripts/differential/argocd/manifests.ts';
import { LAST_APPLIED } from '../../../../src/kube/last-applied.ts';

const SERVER_SIDE_APPLY = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } };
const SERVER_SIDE_DIFF = { annotations: { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true' } };

const step = { type: 'object', properties: { name: { type: 'string' }, retries: { type: 'integer', default: 3 } } };
const definition = widgetDefinition({ first: step, steps: { type: 'array', items: step } });

function statefulSet(name, type) {
  const { selector, template } = deployment(name).spec;
  const { metadata, spec } = claim('data');
  const volumeClaimTemplates = [{ ...type, metadata, spec }];
  return object('apps/v1', 'StatefulSet', name, {
    spec: { serviceName: name, selector, template, volumeClaimTemplates },
  });
}

const role = (name, rest) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', `$NAME-${name}`, rest);
const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { into: '$NAME' } }] };
const rules = [{ apiGroups: [''], resources: ['events'], verbs: ['list'] }];

/** Which of these stay out of sync depends on how they are applied and compared. */
const DOUBTFUL = [
  statefulSet('bare-claim', {}),
  statefulSet('typed-claim', { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }),
  deployment('no-divisor', { env: [{ name: 'CPUS', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } }] }),
  deployment('other-spelling', { args: [], resources: { limits: { cpu: '1000m', memory: '1024Mi' } } }),
  service('empty-address', { spec: { clusterIP: '' } }),
  { ...configMap('null-value'), data: { kept: 'yes', lost: null } },
  widget('default-in-list', { steps: [{ name: 'build' }] }),
  widget('default-in-map', { first: { name: 'build' } }),
  widget('empty-list', { steps: [] }),
  widget('no-finalizers', {}, { metadata: { finalizers: [] } }),
  role('part', { metadata: { labels: { into: '$NAME' } }, rules }),
  role('emptied', { aggregationRule, rules: [] }),
  role('left-open', { aggregationRule }),
];

/** Every question must warn of just the objects that Argo CD then calls OutOfSync, which must be these. */
const differing =
  (...names) =>
  ({ predictions, syncs }) => {
    const resources = syncs.flatMap(({ application }) => application.status.resources);
    assert.equal(
      resources
        .filter(({ status }) => status === 'OutOfSync')
        .map(({ name }) => name)
        .sort(),
      names,
    );
    for (const { findings } of Object.values(predictions))
      assert.equal(
        findings
          .filter(({ rule }) => rule === 'stays-out-of-sync')
          .map(({ object }) => object.split(/[ /]/).at(-1))
          .sort(),
        names,
      );
  };

function adding(name, app, objects, ...names) {
  return {
    name,
    a: { 'argocd/app.yaml': app, 'app/widgets.yaml': definition },
    b: { 'app/new.yaml': objects },
    expect: {
      objects: Object.fromEntries(objects.map(({ kind, metadata }) => [`${kind}/${metadata.name}`, 'create'])),
      status: 'OutOfSync',
    },
    check: differing(...names),
  };
}

const MANAGED = {
  manager: 'a',
  operation: 'Update',
  apiVersion: 'v1',
  fieldsType: 'FieldsV1',
  fieldsV1: { 'f:data': {} },
};

function pod(name, tolerations) {
  const { spec } = deployment(name).spec.template;
  return object('v1', 'Pod', name, {
    spec: { ...spec, serviceAccountName: 'runner', ...(tolerations && { tolerations }) },
  });
}

const ignoring = (name) => ({
  group: 'apps',
  kind: 'Deployment',
  name,
  jqPathExpressions: ['.spec.template.spec.containers[].imagePulPolicy'],
});

export default [
  adding(
    'a client-side apply',
    application(),
    DOUBTFUL,
    '$NAME-emptied',
    'empty-address',
    'no-finalizers',
    'null-value',
  ),
  adding(
    'a server-side apply',
    application(SERVER_SIDE_APPLY),
    DOUBTFUL,
    '$NAME-emptied',
    'bare-claim',
    'default-in-list',
    'empty-address',
    'no-divisor',
    'no-finalizers',
  ),
  adding('a server-side diff', application(SERVER_SIDE_APPLY, SERVER_SIDE_DIFF), DOUBTFUL, '$NAME-emptied'),
  adding(
    'objects are committed as kubectl printed them',
    application(),
    [
      configMap('versioned', undefined, { metadata: { resourceVersion: '12' } }),
      configMap('identified', undefined, { metadata: { uid: '0b0b0b0b-0b0b-0b0b-0b0b-0b0b0b0b0b0b' } }),
      configMap('linked', undefined, { metadata: { selfLink: '/api/v1' } }),
      configMap('dated', undefined, { metadata: { creationTimestamp: '2020-01-01T00:00:00Z' } }),
      configMap('managed', undefined, { metadata: { managedFields: [MANAGED] } }),
      configMap('applied', undefined, { metadata: { annotations: { [LAST_APPLIED]: '{}' } } }),
      deployment('first', {}, { metadata: { generation: 1 } }),
      deployment('seventh', {}, { metadata: { generation: 7 } }),
    ],
    'applied',
    'identified',
    'linked',
    'managed',
    'seventh',
    'versioned',
  ),
  adding(
    'the server adds to the tolerations of a pod',
    application(),
    [
      object('v1', 'ServiceAccount', 'runner'),
      pod('some', [{ key: 'spot', operator: 'Exists' }]),
      pod('all', [{ operator: 'Exists' }]),
      pod('other-effect', [{ operator: 'Exists', effect: 'NoSchedule' }]),
      pod('none'),
    ],
    'other-effect',
    'some',
  ),
  adding(
    'the server drops unknown fields',
    application({ ignoreDifferences: [ignoring('ignored')] }),
    [
      deployment('misspelt', { imagePulPolicy: 'Always' }),
      deployment('ignored', { imagePulPolicy: 'Always' }),
      widget('extra', { colour: 'red' }),
      withOptions(widget('replaced', { colour: 'red' }), 'Replace=true'),
    ],
    'extra',
    'misspelt',
    'replaced',
  ),
  {
    name: 'an unknown field updates nothing, and a CRD loses its zero values',
    a: { 'argocd/app.yaml': application(), 'app/all.yaml': [deployment('api'), definition] },
    b: {
      'app/all.yaml': [
        deployment('api', { enviroment: [], workdir: '/srv' }),
        { ...definition, spec: { ...definition.spec, preserveUnknownFields: false } },
      ],
    },
    expect: { status: 'OutOfSync' },
    check: differing('api', 'widgets.$NAME.example.com'),
  },
  {
    name: 'a null annotation stops the whole app',
    a: { 'argocd/app.yaml': application(), 'app/theme.yaml': configMap('theme') },
    b: { 'app/theme.yaml': { ...configMap('theme'), metadata: { name: 'theme', annotations: { owner: null } } } },
    expect: { result: 'Failed', status: 'Unknown' },
  },
  {
    name: 'a chart makes up a token',
    rendersAgain: true,
    a: {
      'argocd/app.yaml': application(),
      'app/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '0.1.0' },
      'app/templates/theme.yaml': configMap('theme'),
    },
    b: {
      'app/templates/token.yaml':
        'apiVersion: v1\nkind: Secret\nmetadata: {name: token}\nstringData:\n  id: {{ uuidv4 }}\n',
    },
    expect: { objects: { 'Secret/token': 'create' }, status: 'OutOfSync' },
    check: differing('token'),
  },
  {
    name: 'Validate=false does not store an unknown field',
    a: {
      'argocd/app.yaml': application({ syncPolicy: { syncOptions: ['Validate=false'] } }),
      'app/api.yaml': deployment('api'),
    },
    b: { 'app/api.yaml': deployment('api', { args: ['--verbose'], workdir: '/srv' }) },
    expect: { objects: { 'Deployment/api': 'update' }, status: 'OutOfSync' },
    check: differing('api'),
  },
];
