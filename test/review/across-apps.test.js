import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { claim, object, widget, widgetDefinition } from '../../scripts/differential/argocd/manifests.ts';
import { replaced } from '../../scripts/differential/argocd/scenario.ts';
import { application, configMap, reviewChange, URL } from '../support/review.js';

const REMOVED = '# Removed.\n';
const finalized = (app) => ({
  ...app,
  metadata: { ...app.metadata, finalizers: ['resources-finalizer.argocd.argoproj.io'] },
});
const app = (name, more, path = name) => application(name, { path }, more);
const to = (namespace) => ({ destination: { name: 'in-cluster', namespace } });
const ours = (kind, name, spec, metadata) =>
  object('argoproj.io/v1alpha1', kind, name, { metadata: { namespace: 'argocd', ...metadata }, spec });
const project = (spec, name = 'team', metadata) =>
  ours('AppProject', name, { sourceRepos: ['*'], destinations: [{ name: '*', namespace: '*' }], ...spec }, metadata);
const set = (name, spec, more) =>
  ours('ApplicationSet', name, {
    generators: [{ list: { elements: [{ it: 'web' }] } }],
    template: { metadata: { name: '{{it}}' }, spec: app('web', spec).spec },
    ...more,
  });
const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader', { rules: [] });
const shop = (it) => replaced(it, { $NAME: 'shop' });
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const WEB = { 'argo/web.yaml': app('web'), 'web/a.yaml': configMap('theme') };
const inBoth = (it) => ({ 'argo/db.yaml': app('db'), 'db/common.yaml': it, 'web/common.yaml': it });
const INSISTS = { syncPolicy: { syncOptions: ['FailOnSharedResource=true'] } };
const IN_TEAM = { ...WEB, 'argo/web.yaml': app('web', { project: 'team' }), 'argo/team.yaml': project() };

/** The exit code, and then each finding and each risk. */
async function verdictOf(files, change) {
  const { code, apps } = await reviewChange(files, change, '--offline');
  const findings = apps.flatMap((it) => it.findings.map(({ severity, rule }) => `${severity} ${rule}`));
  return [code, ...findings, ...apps.flatMap(({ changes }) => changes.flatMap(({ risks }) => risks))];
}

const CASES = {
  'a kind that the repository file names loses data, even as the branch unlists it': [
    {
      ...WEB,
      'web/b.yaml': shop(widget('a', {})),
      'keelson.repo.yaml': { version: 1, dataLossKinds: ['Widget.shop.example.com'] },
    },
    { 'web/b.yaml': REMOVED, 'keelson.repo.yaml': { version: 1 } },
    [3, 'data-loss'],
  ],
  "an operator's database loses data": [
    { ...WEB, 'web/b.yaml': object('kafka.strimzi.io/v1beta2', 'KafkaTopic', 'orders') },
    { 'web/b.yaml': REMOVED },
    [3, 'data-loss'],
  ],
  'a renamed ApplicationSet deletes the apps that it makes again': [
    { 'argo/set.yaml': set('old'), 'web/a.yaml': claim('data') },
    { 'argo/set.yaml': set('new') },
    [3, 'recreate', 'data-loss'],
  ],
  'a parent that is renamed without the finalizer leaves its children alone': [
    {
      'root.yaml': app('old', to('argocd'), 'argo'),
      'argo/web.yaml': finalized(app('web')),
      'web/a.yaml': claim('data'),
    },
    { 'root.yaml': app('new', to('argocd'), 'argo') },
    [0, 'adopt'],
  ],
  'a parent that is renamed with the finalizer takes its children along': [
    {
      'root.yaml': finalized(app('old', to('argocd'), 'argo')),
      'argo/web.yaml': finalized(app('web')),
      'web/a.yaml': claim('data'),
    },
    { 'root.yaml': finalized(app('new', to('argocd'), 'argo')) },
    [3, 'recreate', 'recreate', 'data-loss'],
  ],
  'a claim moves safely out of an app that never prunes by itself': [
    {
      ...WEB,
      'argo/db.yaml': app('db', { syncPolicy: { automated: {} } }),
      'db/a.yaml': claim('data'),
      'db/b.yaml': configMap('b'),
    },
    { 'db/a.yaml': REMOVED, 'web/b.yaml': claim('data') },
    [0, 'adopt'],
  ],
  'an old fault does not fail a renamed app': [
    { ...WEB, 'web/a.yaml': configMap('Theme') },
    { 'argo/web.yaml': app('store', {}, 'web') },
    [0, 'warning object-name', 'adopt'],
  ],
  'an object in two apps warns': [
    { ...WEB, 'argo/db.yaml': app('db'), 'db/a.yaml': configMap('db') },
    { 'db/b.yaml': configMap('theme', 'other') },
    [0, 'warning shared-object', 'adopt'],
  ],
  'a Namespace in common excuses no other object': [
    { ...WEB, ...inBoth(object('v1', 'Namespace', 'shop')), 'db/a.yaml': configMap('db') },
    { 'db/b.yaml': configMap('theme', 'other') },
    [0, 'warning shared-object', 'adopt'],
  ],
  'two copies of one app are taken to be on two clusters': [
    { ...WEB, ...inBoth(configMap('common')) },
    { 'db/b.yaml': configMap('theme', 'other') },
    [0],
  ],
  'so are two that hold only Namespaces': [
    { ...WEB, 'argo/db.yaml': app('db', {}, 'web'), 'web/a.yaml': object('v1', 'Namespace', 'a') },
    { 'web/b.yaml': object('v1', 'Namespace', 'b') },
    [0],
  ],
  'in a declared instance they are not': [
    {
      ...WEB,
      ...inBoth(configMap('common')),
      'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'argo' }] } } },
    },
    { 'db/b.yaml': configMap('theme', 'other') },
    [0, 'warning shared-object', 'adopt'],
  ],
  "an app that moves to another's cluster takes its object": [
    {
      ...WEB,
      'argo/db.yaml': app('db', { destination: { name: 'far', namespace: 'shop' } }),
      'db/a.yaml': configMap('theme', 'other'),
    },
    { 'argo/db.yaml': app('db') },
    [0, 'warning shared-object', 'adopt'],
  ],
  'FailOnSharedResource fails such a move': [
    {
      ...WEB,
      'argo/db.yaml': app('db', { ...INSISTS, destination: { name: 'far', namespace: 'shop' } }),
      'db/a.yaml': configMap('theme'),
    },
    { 'argo/db.yaml': app('db', INSISTS) },
    [3, 'error shared-object', 'adopt'],
  ],
  'FailOnSharedResource fails an app that already shares an object': [
    { ...WEB, ...inBoth(configMap('common')) },
    { 'argo/web.yaml': app('web', INSISTS) },
    [3, 'error shared-object'],
  ],
  "FailOnSharedResource has nothing against an app's own objects": [
    { ...WEB, 'argo/web.yaml': app('web', INSISTS) },
    { 'web/a.yaml': configMap('theme', 'new') },
    [0],
  ],
  'one name in two namespaces is not shared': [
    { ...WEB, 'argo/db.yaml': app('db', to('data')), 'db/a.yaml': configMap('db') },
    { 'db/b.yaml': configMap('theme') },
    [0],
  ],
  'what the project already forbade fails nothing': [
    { ...IN_TEAM, 'web/role.yaml': role },
    { 'web/second.yaml': { ...role, metadata: { name: 'writer' } } },
    [0, 'warning project', 'warning project'],
  ],
  'a project that changes with its app permits the new object': [
    IN_TEAM,
    { 'web/role.yaml': role, 'argo/team.yaml': project({ clusterResourceWhitelist: [{ group: '*', kind: '*' }] }) },
    [0],
  ],
  'a global project lends its lists': [
    {
      ...IN_TEAM,
      'argo/all.yaml': project({ clusterResourceWhitelist: [{ group: '*', kind: '*' }] }, 'all'),
      'install/kustomization.yaml': { configMapGenerator: [{ name: 'argocd-cm', files: ['globalProjects'] }] },
      'install/globalProjects': '[{projectName: all, labelSelector: {}}]',
    },
    { 'web/role.yaml': role },
    [0],
  ],
  'a project that nothing deploys only warns': [
    { ...WEB, 'argo/web.yaml': IN_TEAM['argo/web.yaml'], 'elsewhere/team.yaml': project() },
    { 'web/role.yaml': role },
    [0, 'warning project'],
  ],
  'a repository matches in any case, and without .git': [
    IN_TEAM,
    { 'argo/team.yaml': project({ sourceRepos: [URL.slice(0, -4).toUpperCase()] }) },
    [0],
  ],
  'an Application outside the namespace of its project needs leave': [
    IN_TEAM,
    { 'argo/team.yaml': project({}, 'team', { namespace: 'gitops' }), 'web/a.yaml': configMap('theme', 'new') },
    [3, 'error project'],
  ],
  'a project that its app prunes fails the apps that are in it': [
    { ...IN_TEAM, 'root.yaml': app('root', to('argocd'), 'argo') },
    { 'argo/team.yaml': REMOVED },
    [3, 'error missing-project'],
  ],
  'removing a project that was applied by hand warns of the apps that are in it': [
    IN_TEAM,
    { 'argo/team.yaml': REMOVED },
    [0, 'warning missing-project'],
  ],
  'a new app needs no proof of what others use': [
    { ...WEB, 'argo/web.yaml': IN_TEAM['argo/web.yaml'], 'web/b.yaml': shop(widget('a', {})) },
    { 'argo/db.yaml': app('db', { project: 'team' }), 'db/a.yaml': list(shop(widget('b', {})), claim('data')) },
    [0],
  ],
  'a new app warns of all that nothing shows to exist': [
    WEB,
    {
      'argo/db.yaml': app('db', { project: 'team', ...to('data') }),
      'db/a.yaml': list(shop(widget('b', {})), claim('data')),
    },
    [0, 'warning missing-project', 'warning missing-kind', 'warning missing-namespace'],
  ],
  'another app of the change may bring the namespace and the CRD': [
    WEB,
    {
      'web/b.yaml': list(object('v1', 'Namespace', 'data'), shop(widgetDefinition({ size: { type: 'integer' } }))),
      'argo/db.yaml': app('db', to('data')),
      'db/a.yaml': list(shop(widget('b', {})), claim('data')),
    },
    [0],
  ],
  'a CRD cannot drop the version that it stored': [
    { ...WEB, 'web/crd.yaml': shop(widgetDefinition({ size: { type: 'integer' } })) },
    { 'web/crd.yaml': replaced(shop(widgetDefinition({ size: { type: 'integer' } })), { '"v1"': '"v2"' }) },
    [3],
  ],
  'a server-side apply cannot use a field that comes with the same sync': [
    {
      'argo/web.yaml': app('web', { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }),
      'web/a.yaml': shop(list(widgetDefinition({ size: { type: 'integer' } }), widget('a', {}))),
    },
    { 'web/a.yaml': shop(list(widgetDefinition({ shape: { type: 'string' } }), widget('a', { shape: 'round' }))) },
    [3, 'error crd-first'],
  ],
  'a new partial object warns if no app renders the whole': [
    WEB,
    { 'web/b.yaml': object('v1', 'ConfigMap', 'dns', { metadata: { annotations: { 'keelson/partial': 'true' } } }) },
    [0, 'warning missing-object'],
  ],
  'a hand-applied ApplicationSet is validated': [
    { 'argo/set.yaml': set('all'), 'web/a.yaml': configMap('theme') },
    { 'argo/set.yaml': set('all', {}, { preserveResourcesOnDeletion: true }) },
    [3, 'error unknown-field'],
  ],
  'a set that may not update its apps deletes nothing, and says so': [
    {
      'argo/set.yaml': set('all', {}, { syncPolicy: { applicationsSync: 'create-only' } }),
      'web/a.yaml': claim('data'),
    },
    { 'argo/set.yaml': set('all', to('default'), { syncPolicy: { applicationsSync: 'create-only' } }) },
    [0, 'warning lost-change'],
  ],
};

for (const [name, [files, change, expected]] of Object.entries(CASES))
  test(name, async () => assert.equal(await verdictOf(files, change), expected));

test('a new object in a pruned Namespace is refused, unless its kind is unknown and may be cluster-scoped', async () => {
  const { apps } = await reviewChange(
    { ...WEB, 'web/b.yaml': object('v1', 'Namespace', 'shop') },
    { 'web/b.yaml': list(shop(widget('a', {})), shop(object('v1', 'ConfigMap', 'b'))) },
    '--offline',
  );
  const actionOf = (name) => apps.flatMap(({ changes }) => changes).find((it) => it.name === name).action;
  assert.equal([actionOf('a'), actionOf('b')], ['create', 'rejected']);
});

test.run();
