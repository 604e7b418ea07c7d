import * as assert from 'uvu/assert';
import {
  annotated,
  application,
  claim,
  configMap,
  deployment,
  object,
  withOptions,
} from '../../../../scripts/differential/argocd/manifests.ts';
import { jsonMerge } from '../../../../src/util/json.ts';

const REVIEWS = ['review --cluster', 'review --offline'];
const FINALIZER = { finalizers: ['resources-finalizer.argocd.argoproj.io'] };
const options = (...syncOptions) => ({ syncPolicy: { syncOptions } });
const named = (suffix, spec, metadata) => application(spec, { name: `$NAME-${suffix}`, ...metadata });
const from = (path) => ({ source: { path } });

const STORES = [
  withOptions(claim('unpruned'), 'Prune=false'),
  withOptions(claim('undeleted'), 'Delete=false'),
  annotated(claim('helm'), { 'helm.sh/resource-policy': 'keep' }),
];

/** One Application for each of these folders. */
function set(folders, syncPolicy, name = '$NAME') {
  const template = { metadata: { name: '$NAME-{{folder}}' }, spec: application(from('{{folder}}')).spec };
  const generators = [{ list: { elements: folders.map((folder) => ({ folder })) } }];
  const spec = { generators, template, ...(syncPolicy && { syncPolicy }) };
  return object('argoproj.io/v1alpha1', 'ApplicationSet', name, { metadata: { namespace: 'argocd' }, spec });
}

const dropsFromSet = (syncPolicy) => ({
  a: {
    'argocd/set.yaml': set(['east', 'west'], syncPolicy),
    'east/a.yaml': configMap('east'),
    'west/a.yaml': claim('west'),
  },
  b: { 'argocd/set.yaml': set(['east'], syncPolicy) },
  ask: REVIEWS,
});

const exitWith = (code) => (played) => {
  for (const [question, prediction] of Object.entries(played.predictions)) assert.is(prediction.code, code, question);
};

/** The old parent syncs first. */
const changesParent = (child) => ({
  a: {
    'argocd/apps.yaml': [named('a', from('a')), named('b', from('b'))],
    'a/rest.yaml': configMap('a'),
    'a/child.yaml': child,
    'b/rest.yaml': configMap('b'),
    'app/a.yaml': claim('orders'),
  },
  b: { 'a/child.yaml': null, 'b/child.yaml': child },
  ask: REVIEWS,
});

const LOSES_ORDERS = { expect: { objects: { 'PersistentVolumeClaim/orders': 'recreate' } }, check: exitWith(3) };

export default [
  {
    name: 'a prune heeds only Prune=false',
    a: { 'argocd/app.yaml': application(), 'app/stores.yaml': STORES, 'app/rest.yaml': configMap('rest') },
    b: { 'app/stores.yaml': null },
    expect: {
      objects: { 'PersistentVolumeClaim/undeleted': 'delete', 'PersistentVolumeClaim/helm': 'delete' },
      status: 'OutOfSync',
    },
    check: exitWith(3),
  },
  {
    name: "an object outranks its Application's Prune=false",
    a: {
      'argocd/app.yaml': application(options('Prune=false')),
      'app/old.yaml': [claim('orders'), withOptions(configMap('scratch'), 'Prune=true')],
      'app/rest.yaml': configMap('rest'),
    },
    b: { 'app/old.yaml': null },
    expect: { objects: { 'ConfigMap/scratch': 'delete' }, status: 'OutOfSync' },
  },
  {
    name: 'a pruned Namespace takes what Prune=false would keep',
    a: {
      'argocd/app.yaml': application(),
      'app/annex.yaml': [
        object('v1', 'Namespace', '$NAME-annex'),
        withOptions(configMap('inside', undefined, { metadata: { namespace: '$NAME-annex' } }), 'Prune=false'),
      ],
      'app/rest.yaml': configMap('rest'),
    },
    b: { 'app/annex.yaml': null },
    expect: { objects: { 'Namespace/$NAME-annex': 'delete', 'ConfigMap/$NAME-annex/inside': 'delete' } },
  },
  {
    name: 'a pruned Namespace takes what is still rendered',
    a: {
      'argocd/app.yaml': application(options('CreateNamespace=true')),
      'app/namespace.yaml': object('v1', 'Namespace', '$NAME'),
      'app/rest.yaml': configMap('rest'),
    },
    b: { 'app/namespace.yaml': null },
    expect: { objects: { 'Namespace/$NAME': 'delete', 'ConfigMap/rest': 'delete' }, status: 'OutOfSync' },
  },
  {
    name: 'a folder without manifests prunes everything',
    a: { 'argocd/app.yaml': application(), 'app/a.yaml': configMap('last'), 'app/README.md': 'Retired.\n' },
    b: { 'app/a.yaml': null },
    expect: { objects: { 'ConfigMap/last': 'delete' } },
  },
  {
    name: "a removed app's finalizer heeds Delete=false and Helm's keep, and not Prune=false",
    a: { 'argocd/app.yaml': application({}, FINALIZER), 'app/stores.yaml': STORES },
    b: { 'argocd/app.yaml': null },
    ask: REVIEWS,
    expect: { objects: { 'PersistentVolumeClaim/unpruned': 'delete' } },
    check: exitWith(3),
  },
  {
    name: 'a removed app with Delete=false leaves its objects',
    a: { 'argocd/app.yaml': application(options('Delete=false'), FINALIZER), 'app/a.yaml': claim('orders') },
    b: { 'argocd/app.yaml': null },
    ask: REVIEWS,
    check: exitWith(0),
  },
  {
    name: 'a removed app without the finalizer leaves its objects',
    a: { 'argocd/app.yaml': application(), 'app/a.yaml': claim('orders') },
    b: { 'argocd/app.yaml': null },
    ask: REVIEWS,
    check: exitWith(0),
  },
  {
    name: 'a child that its parent does not prune keeps its objects',
    a: {
      'argocd/app.yaml': application(from('apps')),
      'apps/child.yaml': withOptions(named('child', {}, FINALIZER), 'Prune=false'),
      'apps/rest.yaml': configMap('rest'),
      'app/a.yaml': claim('orders'),
    },
    b: { 'apps/child.yaml': null },
    ask: REVIEWS,
    expect: { status: 'OutOfSync' },
    check: exitWith(0),
  },
  {
    name: 'a renamed app without the finalizer adopts and updates its objects',
    a: { 'argocd/app.yaml': named('old'), 'app/a.yaml': [claim('orders'), configMap('theme')] },
    b: { 'argocd/app.yaml': named('new'), 'app/a.yaml': [claim('orders'), configMap('theme', { colour: 'blue' })] },
    ask: REVIEWS,
    expect: { objects: { 'ConfigMap/theme': 'update' } },
    check: exitWith(0),
  },
  {
    name: 'a renamed app cannot change a selector',
    a: { 'argocd/app.yaml': named('old'), 'app/a.yaml': deployment('web') },
    b: { 'argocd/app.yaml': named('new'), 'app/a.yaml': deployment('shop', {}, { metadata: { name: 'web' } }) },
    ask: REVIEWS,
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'a renamed app with the finalizer loses its claim',
    a: { 'argocd/app.yaml': named('old', {}, FINALIZER), 'app/a.yaml': [claim('orders'), STORES[1]] },
    b: { 'argocd/app.yaml': named('new', {}, FINALIZER) },
    ask: REVIEWS,
    expect: { objects: { 'PersistentVolumeClaim/orders': 'recreate' } },
    check: exitWith(3),
  },
  {
    name: 'an object that moves is recreated when its old app syncs first',
    a: {
      'argocd/apps.yaml': [named('a', from('a')), named('b', from('b'))],
      'a/rest.yaml': configMap('a'),
      'a/moved.yaml': configMap('moved'),
      'b/rest.yaml': configMap('b'),
    },
    b: { 'a/moved.yaml': null, 'b/moved.yaml': configMap('moved') },
    ask: REVIEWS,
    expect: { objects: { 'ConfigMap/moved': 'recreate' } },
  },
  {
    name: 'a claim with Prune=false moves safely, and leaves both apps Synced',
    a: {
      'argocd/apps.yaml': [named('a', from('new')), named('b', from('old'))],
      'old/rest.yaml': configMap('old'),
      'old/moved.yaml': STORES[0],
      'new/rest.yaml': configMap('new'),
    },
    b: { 'old/moved.yaml': null, 'new/moved.yaml': STORES[0] },
    ask: REVIEWS,
    check: exitWith(0),
  },
  {
    name: 'an app that leaves its set takes its objects along',
    ...dropsFromSet(),
    expect: { objects: { 'PersistentVolumeClaim/west': 'delete' } },
    check: exitWith(3),
  },
  {
    name: 'preserveResourcesOnDeletion keeps the objects of a dropped app',
    ...dropsFromSet({ preserveResourcesOnDeletion: true }),
    check: exitWith(0),
  },
  {
    name: 'applicationsSync keeps a dropped app',
    ...dropsFromSet({ applicationsSync: 'create-update' }),
    check: exitWith(0),
  },
  {
    name: 'a deleted set with the finalizer lets its apps go under applicationsSync',
    a: {
      'argocd/set.yaml': jsonMerge(set(['west'], { applicationsSync: 'create-update' }), { metadata: FINALIZER }),
      'west/a.yaml': claim('west'),
    },
    b: { 'argocd/set.yaml': null },
    ask: REVIEWS,
    check: exitWith(0),
  },
  {
    name: "a renamed app's Namespace takes along what Delete=false would keep",
    a: {
      'argocd/app.yaml': named('old', {}, FINALIZER),
      'app/a.yaml': [
        object('v1', 'Namespace', '$NAME-annex'),
        withOptions(claim('orders', { metadata: { namespace: '$NAME-annex' } }), 'Delete=false'),
      ],
    },
    b: { 'argocd/app.yaml': named('new', {}, FINALIZER) },
    ask: REVIEWS,
    expect: {
      objects: { 'Namespace/$NAME-annex': 'recreate', 'PersistentVolumeClaim/$NAME-annex/orders': 'recreate' },
    },
    check: exitWith(3),
  },
  {
    name: 'a renamed app loses its claim to a finalizer that is only in the cluster',
    a: { 'argocd/app.yaml': named('old'), 'app/a.yaml': claim('orders') },
    drift: [named('old', {}, FINALIZER)],
    b: { 'argocd/app.yaml': named('new') },
    ask: ['review --cluster'],
    ...LOSES_ORDERS,
  },
  {
    name: 'a child that changes its parent loses its claim',
    ...changesParent(named('child', {}, FINALIZER)),
    ...LOSES_ORDERS,
  },
  {
    name: 'a child without the finalizer keeps its claim under a new parent',
    ...changesParent(named('child')),
    check: exitWith(0),
  },
  {
    name: "a set that changes its parent loses its apps' claims",
    ...changesParent(set(['app'])),
    ...LOSES_ORDERS,
  },
  {
    name: "Prune=false does not save what a renamed set's app drops",
    a: { 'argocd/set.yaml': set(['app']), 'app/a.yaml': STORES[0], 'app/rest.yaml': configMap('rest') },
    b: { 'argocd/set.yaml': set(['app'], undefined, '$NAME-new'), 'app/a.yaml': null },
    ask: REVIEWS,
    expect: { objects: { 'PersistentVolumeClaim/unpruned': 'delete', 'ConfigMap/rest': 'recreate' } },
    check: exitWith(3),
  },
  {
    name: 'of two copies of a child, the last decides',
    a: {
      'argocd/app.yaml': application(from('apps')),
      'apps/a.yaml': named('child'),
      'app/a.yaml': claim('orders'),
      'web/a.yaml': configMap('web'),
    },
    b: { 'apps/b.yaml': named('child', from('web')) },
    ask: REVIEWS,
    expect: { objects: { 'PersistentVolumeClaim/orders': 'delete', 'ConfigMap/web': 'create' } },
    check: exitWith(3),
  },
];
