import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { helmSource } from '../../src/sources/helm/helm.ts';
import { Dependencies } from '../../src/workspace/dependencies.ts';
import { suiteNeeding } from '../support/binaries.js';
import { chartServer, helmIn } from '../support/chart-server.js';
import { application, branchOf, configMap, reviewOf } from '../support/review.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { AT, treeOf } from '../support/tools.js';

const test = suiteNeeding('helm in a review', 'helm');

const metadata = (name, version, dependencies) => ({ apiVersion: 'v2', name, version, dependencies });
const showing = (value) => configMap('"{{ .Chart.Name }}"', `"${value}"`);
const db = (version, value = '{{ .Chart.Version }}') => ({
  'Chart.yaml': metadata('db', version),
  'templates/map.yaml': showing(value),
});
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const web = (...dependencies) => ({ 'web/Chart.yaml': metadata('web', '1.0.0', dependencies) });

/** A branch from an empty chart to `head`. */
function branchTo(head, source = { path: 'web' }) {
  const repo = branchOf({ 'app.json': application('web', source), ...web() });
  writeFiles(repo.path, head);
  return repo;
}

/** What the ConfigMaps that the change adds hold, by name; or else why there are none. */
async function valuesIn(repo, ...flags) {
  const { apps, skipped } = await reviewOf(repo, ...flags);
  const changes = apps.flatMap((app) => app.changes).filter((it) => it.kind === 'ConfigMap' && it.action === 'create');
  if (changes.length === 0) return apps[0]?.error ?? skipped[0].reason;
  return Object.fromEntries(changes.map((it) => [it.name, it.content.data.key]));
}

const dependingOn = (dependencies, more) => branchTo({ ...web(...[dependencies].flat()), ...more });

async function lockOf(files) {
  const folder = scratch(files);
  await helmIn(folder, folder, 'dependency', 'update', 'web');
  return { 'web/Chart.lock': readFileSync(join(folder, 'web/Chart.lock')) };
}

test('a chart sees every built-in kind and the stated APIs, unless its source lists its own', async () => {
  const apis = ['policy/v1/PodDisruptionBudget', 'example.com/v1/Echo', 'other.com/v1'];
  const head = {
    'web/templates/map.yaml': showing(apis.map((it) => `{{ .Capabilities.APIVersions.Has "${it}" }}`).join()),
  };
  assert.equal(await valuesIn(branchTo(head)), { web: 'true,false,false' });
  assert.equal(await valuesIn(branchTo(head), '--api-versions=example.com/v1'), { web: 'true,true,false' });
  const own = branchTo(head, { path: 'web', helm: { apiVersions: ['other.com/v1'] } });
  assert.equal(await valuesIn(own, '--api-versions=example.com/v1'), { web: 'false,false,true' });
});

test("a chart's question is answered and named, also from its values or through a helper", async () => {
  const question = '{{ .Capabilities.APIVersions.Has "example.com/v1/Echo" }}';
  const running = { 'web/templates/map.yaml': showing('{{ tpl .Values.a . }}') };
  const values = JSON.stringify({ a: question });
  const inflated = { helmGlobals: { chartHome: '.' }, helmCharts: [{ name: 'web', valuesInline: { a: question } }] };
  for (const [head, source] of [
    [{ ...running, 'web/values.yaml': values }],
    [running, { path: 'web', helm: { values } }],
    [
      { ...running, 'web/values.yaml': '{}', 'kustomization.yaml': inflated },
      { path: '.', kustomize: { namespace: 'shop' } },
    ],
    [
      {
        'web/templates/map.yaml': `{{ $api := "example.com/v1/Echo" }}\n${showing('{{ .Capabilities.APIVersions.Has $api }}')}`,
      },
    ],
  ]) {
    const repo = branchTo(head, source);
    assert.equal(await valuesIn(repo, '--api-versions=example.com/v1'), { web: 'true' });
    assert.match((await reviewOf(repo)).assumptions.join(), 'asks which APIs');
  }
  const commented = branchTo({ ...running, 'web/values.yaml': `# ${question}\na: .Capabilities.KubeVersion` });
  assert.not.match((await reviewOf(commented)).assumptions.join(), 'a chart asks');
});

test('a lock that helm wrote pins each version, and fails the app once it is out of sync', async () => {
  const server = await chartServer();
  await server.publish(db('1.0.0'), db('2.0.0'));
  const imports = ['data', { parent: 'b', child: 'a' }];
  const dependencies = [
    { name: 'db', alias: 'old', version: '>=1 <2', repository: server.url, tags: ['a&b'], 'import-values': imports },
    { name: 'db', alias: 'new', version: 2, repository: `${server.url}/`, condition: 'new.enabled', enabled: true },
  ];
  const lock = await lockOf(web(...dependencies));
  await server.publish(db('1.1.0'));
  assert.equal(await valuesIn(dependingOn(dependencies, lock)), { old: '1.0.0', new: '2.0.0' });
  assert.equal(await valuesIn(dependingOn(dependencies)), { old: '1.1.0', new: '2.0.0' });
  const stale = dependingOn(dependencies.slice(1), lock);
  assert.match(await valuesIn(stale, '--offline'), /^web\/Chart.lock:\d+:\d+: the lock is out of sync/);
});

test('the lock counts only if a dependency is missing, and then the archives in charts do not', async () => {
  const server = await chartServer();
  await server.publish(db('1.0.0'));
  const packed = scratch(db('1.0.0', 'vendored'));
  await helmIn(packed, packed, 'package', '.');
  const vendored = { 'web/charts/db-1.0.0.tgz': readFileSync(join(packed, 'db-1.0.0.tgz')) };
  const remote = { name: 'db', version: '1.0.0', repository: server.url };
  const stale = { 'web/Chart.lock': 'digest: sha256:0\ndependencies: []\n' };
  assert.equal(await valuesIn(dependingOn(remote, { ...vendored, ...stale })), { db: 'vendored' });

  const local = { name: 'lib', version: '*', repository: 'file://../lib' };
  const lib = (version) => below('lib', { ...db(version), 'Chart.yaml': metadata('lib', version) });
  const lock = await lockOf({ ...web(remote, local), ...lib('0.1.0') });
  const both = (version) => dependingOn([remote, local], { ...vendored, ...lock, ...lib(version) });
  assert.equal(await valuesIn(both('0.1.0')), { db: '1.0.0', lib: '0.1.0' });
  assert.match(await valuesIn(both('0.2.0')), 'the lock has lib 0.1.0, but another version is at its path');
});

test("the user's login is used, by the repository's URL or name, and its index is read anew", async () => {
  const server = await chartServer({ login: 'user:hunter2' });
  await server.publish(db('1.0.0'));
  const repo = dependingOn({ name: 'db', version: '*', repository: server.url });
  assert.match(await valuesIn(repo), /cannot be fetched: .*401/);
  const login = ['--username=user', '--password=hunter2'];
  await helmIn(repo.path, `${repo.path}/.git`, 'repo', 'add', 'private', server.url, ...login);
  await server.publish(db('1.1.0'));
  assert.equal(await valuesIn(repo), { db: '1.1.0' });
  writeFiles(repo.path, web({ name: 'db', version: '1.0.0', repository: '@private' }));
  assert.equal(await valuesIn(repo), { db: '1.0.0' });
});

test('a cached chart is not downloaded again, until its version is published anew or its range moves', async () => {
  const server = await chartServer();
  await server.publish(db('1.0.0', 'first'));
  const repo = dependingOn({ name: 'db', version: '^1', repository: server.url });
  const run = async (...flags) => [(await valuesIn(repo, ...flags)).db, ...server.requests.splice(0)];
  assert.equal(await run(), ['first', '/index.yaml', '/db-1.0.0.tgz']);
  assert.equal(await run(), ['first', '/index.yaml']);
  assert.equal(await run('--no-cache'), ['first', '/index.yaml', '/db-1.0.0.tgz']);
  assert.match(await valuesIn(repo, '--offline'), 'offline');
  await server.publish(db('1.0.0', 'again'));
  assert.is((await run())[0], 'again');
  await server.publish(db('1.1.0', 'newer'));
  assert.is((await run())[0], 'newer');
});

test("a parent's .helmignore does not reach into a fetched dependency", async () => {
  const server = await chartServer();
  await server.publish({ ...db('1.0.0', '{{ .Files.Get `notes.md` }}'), 'notes.md': 'kept' });
  const repo = dependingOn({ name: 'db', version: '1.0.0', repository: server.url }, { 'web/.helmignore': '*.md' });
  assert.equal(await valuesIn(repo), { db: 'kept' });
});

test('an edit to a file that only a fetched library reads is reviewed', async () => {
  const server = await chartServer();
  await server.publish({
    'Chart.yaml': { ...metadata('db', '1.0.0'), type: 'library' },
    'templates/_notes.tpl': '{{ define "notes" }}{{ .Files.Get "notes.txt" }}{{ end }}',
  });
  const repo = branchOf({
    'app.json': application('web', { path: 'web' }),
    ...web({ name: 'db', version: '1.0.0', repository: server.url }),
    'web/templates/map.yaml': showing('{{ include `notes` . }}'),
    'web/notes.txt': 'old',
  });
  writeFiles(repo.path, { 'web/notes.txt': 'new' });
  const { apps } = await reviewOf(repo);
  assert.equal(
    apps.flatMap(({ changes }) => changes.flatMap(({ fields }) => fields.map(({ to }) => to))),
    ['new'],
  );
});

test("an app depends on a chart's other files only if a template may read them", async () => {
  const dependsOnNotes = async (template, more) => {
    const tree = treeOf({ ...web(), 'web/notes.yaml': '', 'web/templates/a.yaml': template, ...more });
    const source = helmSource({ tree, path: 'web' }, { at: AT, releaseName: 'web' }, () => assert.unreachable());
    const reach = new Dependencies(new Set((await source.dependencies()).map(({ path }) => path)));
    for (const file of ['templates/new.yaml', 'crds/new.yaml', 'values.yaml', 'Chart.lock', '.helmignore'])
      assert.ok(reach.includes(`web/${file}`), file);
    return reach.includes('web/notes.yaml');
  };
  const labels = '{{ define "labels" }}{{ .Chart.Name }}{{ end }}';
  for (const template of [
    `${labels}{{ include "labels" . | nindent 4 }}{{ template "labels" $ }}{{/* .Files . */}}`,
    `${labels}{{ $root := . }}{{ range .Values.a }}{{ toYaml . }}{{ include "labels" $root }}{{ $root.Values.b }}{{ end }}`,
    '{{ with .Values.a }}{{ if . }}{{ $a := . }}{{ $a }}{{ else }}{{ . }}{{ end }}{{ end }}',
    '{{ include (print $.Template.BasePath "/b.yaml") . | sha256sum }}{{ .Values.extraFiles }}',
  ])
    assert.is(await dependsOnNotes(template), false, template);
  for (const template of [
    '{{ .Files.Get "notes.yaml" }}',
    '{{ toJson . | sha256sum }}',
    '{{.}}',
    '{{ range .Values.a }}{{ index $ "Files" }}{{ end }}',
    '{{ with .Values.a }}{{ else }}{{ toYaml . }}{{ end }}',
    '{{ with .Values.a }}{{ "\\"}}{{ if" }}{{ end }}{{ toYaml . }}',
    '{{ with . }}{{ toYaml . }}{{ end }}',
    '{{ $a := . }}{{ $b := $a }}{{ toYaml $b }}',
    '{{ $a := 1 }}{{ $a = . }}',
    '{{ range .Values.a }}{{ tpl . $ }}{{ end }}',
    '{{ define "dump" }}{{ toYaml . }}{{ end }}{{ include "dump" . }}',
    `${labels}{{ include "labels" (dict "context" .) }}`,
    '{{ include "library.all" . }}',
  ])
    assert.is(await dependsOnNotes(template), true, template);
  const library = {
    'web/charts/db/Chart.yaml': metadata('db', '1.0.0'),
    'web/charts/db/templates/_a.tpl': '{{ define "a" }}{{ .Files }}{{ end }}',
  };
  assert.is(await dependsOnNotes('{{ include "a" . }}', library), true);
});

test.run();
