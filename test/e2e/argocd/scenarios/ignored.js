// Ignored fields in lists whose items come, go or move.
import * as assert from 'uvu/assert';
import { application, configMap, deployment, object } from '../../../../scripts/differential/argocd/manifests.ts';
import { jsonMerge } from '../../../../src/util/json.ts';

const ignoring = (expression, syncPolicy) =>
  application({
    ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jqPathExpressions: [`.spec.template.spec${expression}`] }],
    syncPolicy,
  });
const LIVE = ['diff', 'review --cluster'];
const RESPECTING = { syncOptions: ['RespectIgnoreDifferences=true'] };
const pod = (spec) => ({ spec: { template: { spec } } });
const web = (spec) => deployment('web', {}, pod(spec));
const tolerating = (...keys) => ({ tolerations: keys.map((key) => ({ key, operator: 'Exists' })) });
const running = (...containers) => web({ containers });

const besideInjected = (syncPolicy) => ({
  a: {
    'argocd/app.yaml': ignoring('.tolerations[] | select(.key == "spot")', syncPolicy),
    'app/web.yaml': web(tolerating('a')),
  },
  drift: [{ object: 'Deployment/web', patch: pod(tolerating('a', 'spot')) }],
  b: { 'app/web.yaml': web(tolerating('a', 'gpu')) },
  ask: LIVE,
});

const WEB = { name: 'web', image: 'web:1' };
const PROXY = { name: 'proxy', image: 'proxy:1' };

const setting = (...names) => running({ ...WEB, env: names.map((name) => ({ name, value: 'a' })) });

const ignoringIn = (kind, expression, syncPolicy) =>
  application({ ignoreDifferences: [{ group: '*', kind, jqPathExpressions: [expression] }], syncPolicy });
const opening = (...ports) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', 'open', {
    spec: { podSelector: {}, ingress: ports.map((port) => ({ ports: [{ port }] })) },
  });

const secretOf = (key) => object('v1', 'Secret', 'db', { stringData: { key } });

/** The test's patches are those of the manager `other`. */
const trusting = (syncPolicy) =>
  application({ ignoreDifferences: [{ group: '*', kind: '*', managedFieldsManagers: ['other'] }], syncPolicy });
const SCALED = { object: 'Deployment/web', patch: { spec: { replicas: 7 } } };

export default [
  {
    name: 'an item in the place of an ignored one is a difference',
    ...besideInjected({ automated: {} }),
    expect: { objects: { 'Deployment/web': 'update' } },
  },
  {
    name: 'a respected item holds back its whole list',
    ...besideInjected(RESPECTING),
    expect: { status: 'OutOfSync' },
  },
  {
    name: "a new item does not get another's respected value",
    a: {
      'argocd/app.yaml': ignoring('.containers[] | select(.name == "proxy") | .workingDir', RESPECTING),
      'app/web.yaml': running({ ...WEB, workingDir: '/web' }),
    },
    b: { 'app/web.yaml': running({ ...PROXY, workingDir: '/proxy' }, { ...WEB, workingDir: '/web' }) },
    expect: { objects: { 'Deployment/web': 'update' } },
  },
  {
    name: 'a new item loses its respected image',
    a: {
      'argocd/app.yaml': ignoring('.containers[] | select(.name == "proxy") | .image', RESPECTING),
      'app/web.yaml': running(WEB),
    },
    b: { 'app/web.yaml': running(PROXY, WEB) },
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'items with respected values keep their order',
    a: { 'argocd/app.yaml': ignoring('.containers[].image', RESPECTING), 'app/web.yaml': running(WEB, PROXY) },
    b: { 'app/web.yaml': running({ ...PROXY, image: 'proxy:2' }, { ...WEB, image: 'web:2' }) },
    expect: { status: 'OutOfSync' },
  },
  {
    name: 'an item with a respected value outlasts its removal',
    a: {
      'argocd/app.yaml': ignoring('.containers[].image', RESPECTING),
      'app/web.yaml': running(WEB, { ...PROXY, workingDir: '/proxy' }),
    },
    b: { 'app/web.yaml': running(WEB) },
    expect: { objects: { 'Deployment/web': 'update' }, status: 'OutOfSync' },
  },
  {
    name: 'an item that takes an ignored position is a difference',
    a: { 'argocd/app.yaml': ignoring('.containers[1]', { automated: {} }), 'app/web.yaml': running(WEB, PROXY) },
    b: { 'app/web.yaml': running(WEB, { name: 'new', image: 'new:1' }, PROXY) },
    expect: { objects: { 'Deployment/web': 'update' } },
  },
  {
    name: 'the order of ignored items is no difference',
    a: { 'argocd/app.yaml': ignoring('.containers[].env[]', { automated: {} }), 'app/web.yaml': setting('A', 'B') },
    b: { 'app/web.yaml': setting('B', 'A') },
  },
  {
    name: 'an item that holds only ignored fields is a difference',
    a: {
      'argocd/app.yaml': ignoringIn('NetworkPolicy', '.spec.ingress[].ports', { automated: {} }),
      'app/a.yaml': opening(80),
    },
    b: { 'app/a.yaml': opening(80, 22) },
    expect: { objects: { 'NetworkPolicy/open': 'update' } },
  },
  {
    name: 'an empty map equals one of ignored fields',
    a: {
      'argocd/app.yaml': ignoringIn('NetworkPolicy', '.spec.podSelector.matchLabels', {
        syncOptions: ['ServerSideApply=true', 'RespectIgnoreDifferences=true'],
      }),
      'app/a.yaml': [opening(80), configMap('theme')],
    },
    drift: [{ object: 'NetworkPolicy/open', patch: { spec: { podSelector: { matchLabels: { a: 'b' } } } } }],
    b: { 'app/a.yaml': [opening(80), configMap('theme', { colour: 'blue' })] },
    ask: LIVE,
    expect: { objects: { 'ConfigMap/theme': 'update' } },
  },
  {
    name: "a trusted manager's value is respected, and its own fields hold back no item",
    a: { 'argocd/app.yaml': trusting(RESPECTING), 'app/web.yaml': running(WEB, PROXY) },
    drift: [
      SCALED,
      {
        object: 'Deployment/web',
        patch: [{ op: 'add', path: '/spec/template/spec/containers/1/workingDir', value: '/a' }],
      },
    ],
    b: { 'app/web.yaml': running(WEB) },
    ask: LIVE,
    expect: { objects: { 'Deployment/web': 'update' } },
  },
  {
    name: "a trusted manager's field is not ignored once it leaves the manifest",
    a: { 'argocd/app.yaml': trusting(RESPECTING), 'app/web.yaml': running(WEB) },
    drift: [SCALED],
    b: { 'app/web.yaml': jsonMerge(running(WEB), { spec: { replicas: null } }) },
    ask: LIVE,
    expect: { objects: { 'Deployment/web': 'update' } },
  },
  ...[{ automated: {} }, RESPECTING].map((syncPolicy) => ({
    name: `an ignored stringData is ${syncPolicy.automated ? 'compared as data' : 'not sent'}`,
    a: { 'argocd/app.yaml': ignoringIn('Secret', '.stringData', syncPolicy), 'app/a.yaml': secretOf('first-value') },
    b: { 'app/a.yaml': secretOf('second-value') },
    expect: syncPolicy.automated ? { objects: { 'Secret/db': 'update' } } : { status: 'OutOfSync' },
  })),
  {
    name: 'a respected value follows its item to another place',
    a: {
      'argocd/app.yaml': ignoring('.containers[].workingDir', RESPECTING),
      'app/web.yaml': running({ ...WEB, workingDir: '/web' }),
    },
    b: { 'app/web.yaml': running(PROXY, { ...WEB, workingDir: '/other' }) },
    expect: { objects: { 'Deployment/web': 'update' } },
    check({ after, predictions }) {
      assert.equal(
        after
          .find(({ kind }) => kind === 'Deployment')
          .spec.template.spec.containers.map((it) => it.workingDir)
          .sort(),
        ['/web', undefined],
      );
      assert.not.match(JSON.stringify(predictions.diff.changes), 'workingDir');
    },
  },
];
