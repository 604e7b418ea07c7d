// What Argo CD does around an apply, on saved live state. test/e2e/argocd puts the same to a real one.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diff } from '../../src/index.ts';
import { edited } from '../support/rule-cases.js';
import { scratch } from '../support/scratch.js';

const ID = 'argocd.argoproj.io/tracking-id';
const OPTIONS = 'argocd.argoproj.io/sync-options';
const INSTANCE = 'app.kubernetes.io/instance';

const map = (name, metadata, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'shop', ...metadata },
  data,
});
const annotated = (name, more, metadata) =>
  map(name, { annotations: { [ID]: `web:/ConfigMap:shop/${name}`, ...more }, ...metadata });
const labelled = (name, key = INSTANCE) => map(name, { labels: { [key]: 'web' } });
const settings = (data) => map('argocd-cm', { namespace: 'argocd' }, data);
const application = (spec) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'web', namespace: 'argocd' },
  spec,
});

function run(desired, live, options) {
  const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });
  const cwd = scratch({ 'desired.json': list(desired), 'live.json': list(live) });
  return diff({ cwd, path: 'desired.json', live: 'live.json', app: 'web', ...options });
}

const namespace = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'old', annotations: { [ID]: 'web:/Namespace:shop/old' } },
};
const installed = (name, more) =>
  map(name, { labels: { [INSTANCE]: 'web' }, annotations: { 'meta.helm.sh/release-name': 'web' }, ...more });
const claim = (name) => ({ ...labelled(name), kind: 'PersistentVolumeClaim' });
const set = (spec) => ({ ...labelled('my-db'), apiVersion: 'apps/v1', kind: 'StatefulSet', spec });
const token = {
  ...annotated('a', { [ID]: 'web:/Secret:shop/a', 'kubernetes.io/service-account.uid': '1' }),
  kind: 'Secret',
};
const method = (name) => settings({ 'application.resourceTrackingMethod': name });

for (const [title, live, expected, options] of [
  ['what the annotation names', [annotated('a'), namespace], ['delete a', 'delete old']],
  ["another app's object", [annotated('a')], [], { app: 'we' }],
  ['nothing without an app', [annotated('a')], [], { app: undefined }],
  [
    'an object with a copied annotation',
    [annotated('a', { [ID]: 'web:apps/Deployment:shop/a' }), annotated('b', { [ID]: 'web:/ConfigMap:other/b' })],
    [],
  ],
  ['an owned object', [annotated('a', {}, { ownerReferences: [{ kind: 'Pod', name: 'p' }] })], []],
  [
    'hooks',
    [annotated('a', { 'argocd.argoproj.io/hook': 'PreSync' }), annotated('b', { 'helm.sh/hook': 'pre-install' })],
    [],
  ],
  [
    'Prune=false and Delete=false',
    [annotated('a', { [OPTIONS]: 'Prune=false' }), annotated('b', { [OPTIONS]: 'Delete=false' })],
    ['kept a', 'delete b'],
  ],
  ['labels, where nothing is annotated', [labelled('a')], ['delete a']],
  ['a release that only Helm installed, and its claims', [installed('a'), claim('data-db-0')], []],
  ['one that Argo CD took over', [installed('a', { managedFields: [{ manager: 'argocd-controller' }] })], ['delete a']],
  ['one that argocd-cm gives to the app', [method('label'), installed('a')], ['delete a']],
  [
    'the claims of a StatefulSet',
    [
      set({ volumeClaimTemplates: [{ metadata: { name: 'my-data' } }] }),
      claim('my-data-my-db-0'),
      claim('logs-my-db-0'),
    ],
    ['delete logs-my-db-0', 'delete my-db'],
  ],
  ['those of one known by its metadata', [set(), claim('data-my-db-12')], ['delete my-db']],
  ["a service account's token", [token], []],
  ["a chart's own label, where annotations are used", [annotated('a'), labelled('b')], ['delete a']],
  ["the label of Argo CD's chart", [labelled('a', 'argocd.argoproj.io/instance'), labelled('b')], ['delete a']],
  ['labels, as argocd-cm says', [method('label'), annotated('a'), labelled('b')], ['delete b']],
  [
    'both marks, of which the annotation decides',
    [method('annotation+label'), annotated('a'), labelled('b')],
    ['delete a'],
  ],
  [
    'a label key of its own',
    [settings({ 'application.instanceLabelKey': 'team/app' }), labelled('a', 'team/app'), labelled('b')],
    ['delete a'],
  ],
  ['a stated method', [labelled('a')], [], { tracking: 'annotation' }],
  [
    'another installation',
    [settings({ installationID: 'one' }), annotated('a', { 'argocd.argoproj.io/installation-id': 'two' })],
    [],
  ],
]) {
  test(`pruning: ${title}`, async () => {
    assert.equal(
      (await run([], live, options)).changes.map(({ action, name }) => `${action} ${name}`),
      expected,
    );
  });
}

test('the same object in another version is not left over', async () => {
  const scaler = (version) => ({
    apiVersion: `autoscaling/${version}`,
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'a', namespace: 'shop', annotations: { [ID]: 'web:autoscaling/HorizontalPodAutoscaler:shop/a' } },
    spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' } },
  });
  assert.is((await run([scaler('v2')], [scaler('v1')])).changes.length, 1);
});

const containers = [{ name: 'web', image: 'web:1' }];
const web = (edits = {}) =>
  edited(
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web', namespace: 'shop' },
      spec: {
        replicas: 2,
        selector: { matchLabels: { app: 'web' } },
        template: { metadata: { labels: { app: 'web' } }, spec: { containers } },
      },
    },
    edits,
  );
const IMAGE = 'spec.template.spec.containers[0].image';
const IMAGE_PATH = 'spec.template.spec.containers[name=web].image';
const IGNORE = { 'metadata.annotations[keelson/ignore]': '/spec/replicas' };
const ONCE = { 'metadata.annotations[keelson/create-once]': 'true' };
const HOOK = { 'metadata.annotations[argocd.argoproj.io/hook]': 'Sync' };
const SCALED = { 'spec.replicas': 7 };
const HPA = {
  'metadata.managedFields': [{ manager: 'hpa', operation: 'Update', fieldsV1: { 'f:spec': { 'f:replicas': {} } } }],
};
const ignoring = (rule, ...syncOptions) =>
  application({ ignoreDifferences: [{ group: 'apps', kind: 'Deploy*', ...rule }], syncPolicy: { syncOptions } });
const REPLICAS = { jsonPointers: ['/spec/replicas'] };
const RESPECT = 'RespectIgnoreDifferences=true';
const withOptions = (options) => ({ [`metadata.annotations[${OPTIONS}]`]: options });

for (const [title, desired, live, app, expected] of [
  ['an ignored field is no change', IGNORE, { ...IGNORE, ...SCALED }, [], ['unchanged']],
  [
    'it stays out of another change',
    { ...IGNORE, [IMAGE]: 'web:2' },
    { ...IGNORE, ...SCALED },
    [],
    ['update', IMAGE_PATH],
  ],
  ['a create-once object is kept', ONCE, { ...ONCE, ...SCALED }, [], ['kept', 'spec.replicas']],
  ['an equal one is unchanged', ONCE, ONCE, [], ['unchanged']],
  ['a hook is not compared', HOOK, { ...HOOK, ...SCALED }, [], ['kept']],
  [
    'an Application that ignores nothing overrules the annotation',
    IGNORE,
    { ...IGNORE, ...SCALED },
    [application({})],
    ['update', 'spec.replicas'],
  ],
  ['an Application ignores by pointer', {}, SCALED, [ignoring(REPLICAS)], ['unchanged']],
  ['by manager', {}, { ...SCALED, ...HPA }, [ignoring({ managedFieldsManagers: ['hpa'] })], ['unchanged']],
  [
    'by jq',
    {},
    { [IMAGE]: 'web:9' },
    [ignoring({ jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "web") | .image'] })],
    ['unchanged'],
  ],
  ['but not for another name', {}, SCALED, [ignoring({ ...REPLICAS, name: 'other' })], ['update', 'spec.replicas']],
  [
    'a sync still overwrites what is only ignored',
    { [IMAGE]: 'web:2' },
    SCALED,
    [ignoring(REPLICAS)],
    ['update', 'spec.replicas', IMAGE_PATH],
  ],
  ['unless it respects that', { [IMAGE]: 'web:2' }, SCALED, [ignoring(REPLICAS, RESPECT)], ['update', IMAGE_PATH]],
  [
    "a replace drops others' fields",
    { ...withOptions('Replace=true'), [IMAGE]: 'web:2' },
    { ...withOptions('Replace=true'), 'spec.paused': true },
    [],
    ['update', 'spec.paused', IMAGE_PATH],
  ],
  ['but only once something differs', {}, { 'spec.paused': true }, [ignoring({}, 'Replace=true')], ['unchanged']],
]) {
  test(`ownership: ${title}`, async () => {
    const [{ action, fields }] = (await run([web(desired)], [web(live), app].flat())).changes;
    assert.equal([action, ...fields.map(({ path }) => path)], expected);
  });
}

test('an object that is in sync says what the next sync would do to it', async () => {
  const notes = async (edits, app) => (await run([web(edits)], [web({ ...edits, ...SCALED }), app])).changes[0].notes;
  assert.equal(await notes({}, ignoring(REPLICAS)), ['the next sync overwrites spec.replicas']);
  assert.is(await notes({}, ignoring(REPLICAS, 'ApplyOutOfSyncOnly=true')), undefined);
  assert.equal(await notes(withOptions('Force=true,Replace=true'), ignoring(REPLICAS)), [
    'the next sync deletes it and creates it again',
  ]);
});

test('an Application that keeps sync options from a create-once object is a finding', async () => {
  const object = web({ ...ONCE, ...withOptions('Prune=false') });
  const app = ignoring({ jsonPointers: ['/metadata/annotations', '/metadata/labels', '/spec'] }, RESPECT);
  const { findings } = await run([object], [web(ONCE), app]);
  assert.equal(
    findings.map(({ rule }) => rule),
    ['application-mismatch'],
  );
  assert.match(findings[0].message, 'never reaches the live object');
});

test('a field can be ignored in a list only where Argo CD pairs the items', async () => {
  const rules = async (pointers) => {
    const object = web({
      'metadata.annotations[keelson/ignore]': pointers,
      'spec.template.spec.tolerations': [{ key: 'a', operator: 'Exists' }],
    });
    return (await run([object], [object])).findings.map(({ rule }) => rule);
  };
  const [pod, key] = ['/spec/template/spec', '/spec/template/spec/tolerations/0/key'];
  assert.equal(await rules(key), ['ignored-list-item']);
  assert.equal(await rules(`${key},${pod}/tolerations,${pod}/containers/0/image`), []);
});

test('an Application that does not repeat the annotations is a finding', async () => {
  const rules = async (app) => (await run([web(IGNORE)], [web(IGNORE), app])).findings.map(({ rule }) => rule);
  assert.equal(await rules(ignoring(REPLICAS)), ['application-mismatch']);
  assert.equal(await rules(ignoring(REPLICAS, RESPECT)), []);
});

test('a diff rule can be lowered, or skipped for one object', async () => {
  const found = async (edits, rules) => (await run([web(edits)], [web(edits), ignoring(REPLICAS)], { rules })).findings;
  assert.equal(await found(IGNORE, { 'application-mismatch': 'off' }), []);
  assert.equal(await found({ ...IGNORE, 'metadata.annotations[keelson/skip-rules]': 'application-mismatch' }), []);
});

test('a deletion says when it rests on a guess', async () => {
  const notes = async (...more) => (await run([], [labelled('a'), ...more])).changes[0].notes;
  assert.match((await notes())[0], '--tracking annotation');
  assert.is(await notes(method('label')), undefined);
});

test("the instance label is Argo CD's only where it tracks by it", async () => {
  const fields = async (desired, live, options) => (await run([desired], [live], options)).changes[0].fields.length;
  const live = labelled('a');
  assert.is(await fields(map('a', { labels: { [INSTANCE]: 'release' } }), live), 0);
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(live) };
  const applied = map('a', { ...live.metadata, annotations, managedFields: [{ manager: 'kubectl' }] });
  assert.equal([await fields(map('a'), applied), await fields(map('a'), applied, { app: undefined })], [0, 1]);
});

test('a Namespace is never deleted to be created again', async () => {
  const forced = { ...namespace, metadata: { name: 'old', annotations: { [OPTIONS]: 'Force=true,Replace=true' } } };
  const [{ action, risks, notes }] = (await run([forced], [namespace])).changes;
  assert.equal([action, risks, notes], ['update', [], undefined]);
});

test('of an object in two files, the last counts', async () => {
  const files = { 'd/a.json': map('a', {}, { n: '1' }), 'd/b.json': map('a', {}, { n: '2' }) };
  const cwd = scratch({ ...files, 'live.json': files['d/b.json'] });
  const [{ action, notes }, ...rest] = (await diff({ cwd, path: 'd', live: 'live.json' })).changes;
  assert.equal([action, rest], ['unchanged', []]);
  assert.match(notes[0], 'defined 2 times');
});

test('objects saved from one namespace are the counterparts of those that name none', async () => {
  const action = async (live, options) =>
    (await run([map('a', { namespace: undefined })], live, options)).changes[0].action;
  assert.is(await action([map('a')]), 'unchanged');
  assert.is(await action([map('a')], { namespace: 'other' }), 'create');
  assert.is(await action([map('a'), map('a', { namespace: 'other' })]), 'create');
});

test('only what a manifest leaves out is excused by the live object', async () => {
  const { findings } = await run([web({ 'spec.selector': undefined, 'metadata.labels': { a: '!' } })], [web()]);
  assert.equal(findings.map(({ rule, severity }) => `${rule} ${severity}`).sort(), ['label error', 'required warning']);
});

test('a jq expression that cannot be followed is reported', async () => {
  const { skipped } = await run([web()], [web(), ignoring({ jqPathExpressions: ['.. | .replicas?'] })]);
  assert.match(skipped[0].reason, 'cannot follow the jqPathExpression');
});

const exposed = (name, annotations) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, namespace: 'shop', annotations: { [ID]: `web:/Service:shop/${name}`, ...annotations } },
  spec: { type: 'NodePort', ports: [{ port: 80, nodePort: 30080 }] },
});

for (const [title, holder, action, isRendered] of [
  ['is pruned first', exposed('old'), 'create'],
  ['is pruned last', exposed('old', { [OPTIONS]: 'PruneLast=true' }), 'rejected'],
  ['is pruned in a later wave', exposed('old', { 'argocd.argoproj.io/sync-wave': '1' }), 'rejected'],
  ['is never pruned', exposed('old', { [OPTIONS]: 'Prune=false' }), 'rejected'],
  ['is still rendered', exposed('old'), 'rejected', true],
]) {
  test(`a Service asks for the node port of one that ${title}`, async () => {
    const { changes } = await run([exposed('new'), ...(isRendered ? [holder] : [])], [holder]);
    assert.equal(
      changes.filter((it) => it.name === 'new' || it.action === 'rejected').map((it) => it.action),
      [action],
    );
  });
}

test.run();
