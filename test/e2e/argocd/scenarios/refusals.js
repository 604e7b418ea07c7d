import {
  annotated,
  application,
  configMap,
  hook,
  keelsonApp,
  object,
  service,
  widget,
  widgetDefinition,
} from '../../../../scripts/differential/argocd/manifests.ts';

const REVIEWS = ['review --cluster', 'review --offline'];
const FAILS = { result: 'Failed', status: 'OutOfSync' };
const NEVER_COMPARED = { result: 'Failed', status: 'Unknown' };
const options = (...syncOptions) => ({ syncPolicy: { syncOptions } });
const OLD_WIDGET = widget('one', {}, { apiVersion: '$NAME.example.com/v1beta1' });
function servingOld(served) {
  const [current] = widgetDefinition({}).spec.versions;
  return widgetDefinition(
    {},
    { spec: { versions: [current, { ...current, name: 'v1beta1', served, storage: false }] } },
  );
}
const CHART = { apiVersion: 'v2', name: 'app', version: '1.0.0' };
const withValuesFrom = (ref) => {
  const { spec, ...rest } = application();
  const { source, ...others } = spec;
  const helm = { ignoreMissingValueFiles: true, valueFiles: [`${ref}/prod.yaml`] };
  const sources = [
    { ...source, helm },
    { repoURL: source.repoURL, targetRevision: 'main', ref: 'values' },
  ];
  return { 'argocd/app.yaml': { ...rest, spec: { ...others, sources } } };
};
const elsewhere = configMap('stray', undefined, { metadata: { namespace: '$NAME-annex' } });
const role = (name) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', name, { rules: [] });
const ours = (kind, spec) => object('argoproj.io/v1alpha1', kind, '$NAME', { metadata: { namespace: 'argocd' }, spec });
const project = (spec) =>
  ours('AppProject', { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '$NAME' }], ...spec });

const inProject = (spec) => ({
  'argocd/project.yaml': project(spec),
  'argocd/app.yaml': application({ project: '$NAME' }),
  'app/a.yaml': configMap('theme'),
});
const plain = (spec) => ({ 'argocd/app.yaml': application(spec), 'app/a.yaml': configMap('theme') });
const twoApps = (spec) => ({
  'argocd/apps.yaml': [
    application({ source: { path: 'a' } }, { name: '$NAME-a' }),
    application({ source: { path: 'b' }, ...spec }, { name: '$NAME-b' }),
  ],
  'a/a.yaml': configMap('theme'),
  'b/b.yaml': configMap('rest'),
});
const set = (...names) =>
  ours('ApplicationSet', {
    generators: [{ list: { elements: names.map((name) => ({ name })) } }],
    template: { metadata: { name: '$NAME-{{name}}' }, spec: application({ source: { path: '{{name}}' } }).spec },
  });

/** The server gives out ports from 30086 upwards first, so lower ones stay free in a cluster that scenarios share. */
function renamingService(nodePort, spec) {
  const exposed = (name) => service(name, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort }] } });
  return { a: { ...plain(spec), 'app/b.yaml': exposed('front') }, b: { 'app/b.yaml': exposed('shop') } };
}

export default [
  {
    name: 'a project permits what its globs and names match',
    a: inProject({ clusterResourceWhitelist: [{ group: 'rbac.*', kind: 'ClusterRole', name: '*-reader' }] }),
    b: { 'app/b.yaml': role('$NAME-reader') },
    expect: { objects: { 'ClusterRole/$NAME-reader': 'create' } },
  },
  {
    name: 'a project permits no cluster-scoped kind by default',
    a: inProject(),
    b: { 'app/b.yaml': role('$NAME-reader') },
    expect: FAILS,
  },
  {
    name: 'a project denies a namespace that another entry permits',
    a: inProject({ destinations: ['*', '!*-annex'].map((namespace) => ({ server: '*', namespace })) }),
    existing: [object('v1', 'Namespace', '$NAME-annex')],
    b: { 'app/b.yaml': elsewhere },
    expect: FAILS,
  },
  {
    name: 'a project that newly forbids a kind fails an app that did not change',
    a: { ...inProject(), 'app/b.yaml': service('web') },
    b: { 'argocd/project.yaml': project({ namespaceResourceBlacklist: [{ group: '', kind: 'Service' }] }) },
    expect: FAILS,
  },
  {
    name: 'a project forbids a repository',
    a: inProject(),
    b: { 'argocd/project.yaml': project({ sourceRepos: ['https://git.example.com/*'] }) },
    expect: NEVER_COMPARED,
  },
  {
    name: 'a project does not exist',
    a: plain(),
    b: { 'argocd/app.yaml': application({ project: '$NAME-unheard-of' }) },
    offlineWarns: 'missing-project',
    expect: NEVER_COMPARED,
  },
  {
    name: 'CreateNamespace makes only the destination',
    a: plain(options('CreateNamespace=true')),
    b: { 'app/b.yaml': elsewhere },
    offlineWarns: 'missing-namespace',
    expect: FAILS,
  },
  {
    name: 'an object has no namespace at all',
    a: { 'argocd/app.yaml': application({ destination: { namespace: null } }), 'app/a.yaml': role('$NAME') },
    b: { 'app/b.yaml': configMap('homeless') },
    expect: FAILS,
  },
  {
    name: 'a hook is of a kind that is not served',
    a: plain(),
    b: { 'app/b.yaml': hook(widget('check', {}), 'PostSync'), 'app/a.yaml': configMap('theme', { colour: 'blue' }) },
    offlineWarns: 'missing-kind',
    expect: FAILS,
  },
  {
    name: 'a server-side apply cannot use a field in the sync that adds it to the CRD',
    a: {
      'argocd/app.yaml': application({ syncPolicy: { automated: {}, syncOptions: ['ServerSideApply=true'] } }),
      'app/a.yaml': [widgetDefinition({ size: { type: 'integer' } }), widget('one', { size: 1 })],
    },
    existing: [widgetDefinition({ size: { type: 'integer' } })],
    // Argo CD may load the schemas before the server has published a new one. Another CRD has it load them again.
    drift: [
      widgetDefinition(
        {},
        { metadata: { name: 'gadgets.$NAME.example.com' }, spec: { names: { kind: 'Gadget', plural: 'gadgets' } } },
      ),
    ],
    b: {
      'app/a.yaml': [
        widgetDefinition({ size: { type: 'integer' }, shape: { type: 'string' } }),
        widget('one', { size: 1, shape: 'round' }),
      ],
    },
    expect: NEVER_COMPARED,
  },
  {
    name: 'a CRD stops serving a version that its own app uses',
    existing: [servingOld(true)],
    a: { 'argocd/app.yaml': application(), 'app/crd.yaml': servingOld(true), 'app/a.yaml': OLD_WIDGET },
    b: {
      'app/crd.yaml': servingOld(false),
      'app/a.yaml': annotated(OLD_WIDGET, { 'argocd.argoproj.io/sync-wave': '1' }),
    },
    expect: {
      result: 'Failed',
      objects: { 'CustomResourceDefinition/widgets.$NAME.example.com': 'update' },
      status: 'OutOfSync',
    },
  },
  {
    name: "another app's CRD stops serving a version",
    existing: [servingOld(true)],
    a: {
      'argocd/apps.yaml': [
        application({ source: { path: 'crds' } }, { name: '$NAME-a' }),
        application({}, { name: '$NAME-b' }),
      ],
      'crds/crd.yaml': servingOld(true),
      'app/a.yaml': OLD_WIDGET,
    },
    b: { 'crds/crd.yaml': servingOld(false) },
    ask: REVIEWS,
    expect: {
      result: 'Failed',
      objects: { 'CustomResourceDefinition/widgets.$NAME.example.com': 'update' },
      status: 'OutOfSync',
    },
  },
  {
    name: 'the last of two equal objects is synced',
    a: plain(),
    b: { 'app/b.yaml': [configMap('twice'), configMap('twice', { colour: 'blue' })] },
    expect: { objects: { 'ConfigMap/twice': 'create' } },
  },
  {
    name: 'FailOnSharedResource stops at the object of another app',
    a: twoApps(options('FailOnSharedResource=true')),
    b: { 'b/theme.yaml': configMap('theme', { colour: 'blue' }) },
    ask: REVIEWS,
    expect: FAILS,
  },
  {
    name: 'the plugin refuses an app without objects',
    a: { 'argocd/app.yaml': application({ source: { plugin: { name: 'keelson' } } }), ...keelsonApp([configMap('a')]) },
    b: { 'app/all.yaml': '# Nothing is left.\n' },
    expect: NEVER_COMPARED,
  },
  {
    name: 'an automatic sync does not prune everything',
    a: { ...plain({ syncPolicy: { automated: { prune: true } } }), 'app/README.md': 'Retired.\n' },
    b: { 'app/a.yaml': null },
    expect: FAILS,
  },
  {
    name: 'a set generates a name that no object can have',
    a: { 'argocd/set.yaml': set('east'), 'east/a.yaml': configMap('east'), 'West_1/a.yaml': configMap('west') },
    b: { 'argocd/set.yaml': set('east', 'West_1') },
    ask: REVIEWS,
    expect: { result: 'Failed' },
  },
  {
    name: 'a value file that may be missing names no ref',
    a: { ...withValuesFrom('$values'), 'app/Chart.yaml': CHART, 'app/templates/theme.yaml': configMap('theme') },
    b: withValuesFrom('$value'),
    ask: REVIEWS,
    expect: NEVER_COMPARED,
  },
  {
    name: 'an Application names its cluster twice',
    a: plain(),
    b: { 'argocd/app.yaml': application({ destination: { name: 'in-cluster' } }) },
    ask: REVIEWS,
    expect: NEVER_COMPARED,
  },
  {
    name: 'a new destination does not exist',
    a: plain(),
    b: { 'argocd/app.yaml': application({ destination: { namespace: '$NAME-annex' } }) },
    ask: REVIEWS,
    offlineWarns: 'missing-namespace',
    expect: { ...FAILS, objects: { 'ConfigMap/theme': 'delete' } },
  },
  {
    name: 'an object is of a kind that is not served',
    a: plain(),
    b: { 'app/b.yaml': widget('edge', {}) },
    offlineWarns: 'missing-kind',
    expect: FAILS,
  },
  {
    name: 'an object of another app is overwritten',
    a: twoApps(),
    b: { 'b/theme.yaml': configMap('theme', { colour: 'blue' }) },
    ask: REVIEWS,
    expect: { objects: { 'ConfigMap/theme': 'update' } },
    warnsInstead: 'shared-object',
  },
  {
    name: 'a renamed Service takes its node port along',
    ...renamingService(30011),
    expect: { objects: { 'Service/front': 'delete', 'Service/shop': 'create' } },
  },
  {
    name: 'under PruneLast, a renamed Service finds its node port taken',
    ...renamingService(30012, options('PruneLast=true')),
    expect: FAILS,
  },
  {
    name: 'a hook that the sync does not run needs no kind, namespace or permission',
    a: inProject({
      destinations: [{ server: '*', namespace: '$NAME*' }],
      namespaceResourceBlacklist: [{ group: '', kind: 'Service' }],
    }),
    b: {
      'app/a.yaml': configMap('theme', { colour: 'blue' }),
      'app/b.yaml': [
        annotated(widget('check', {}), { 'helm.sh/hook': 'test' }),
        annotated(service('check'), { 'helm.sh/hook': 'test' }),
        hook(elsewhere, 'SyncFail'),
      ],
    },
    expect: { objects: { 'ConfigMap/theme': 'update' } },
  },
  {
    name: 'an automatic sync does not prune everything but hooks',
    a: plain({ syncPolicy: { automated: { prune: true } } }),
    b: { 'app/a.yaml': hook(configMap('notice'), 'PostSync') },
    expect: FAILS,
  },
  {
    name: 'a deny window never ends',
    a: inProject(),
    b: {
      'argocd/project.yaml': project({
        syncWindows: [{ kind: 'deny', schedule: '* * * * *', duration: '1h', namespaces: ['$NAME*'] }],
      }),
      'app/a.yaml': configMap('theme', { colour: 'blue' }),
    },
    expect: { result: 'Waits', status: 'OutOfSync' },
  },
];
