import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { render, validate } from '../../src/index.ts';
import { helmSource } from '../../src/sources/helm/helm.ts';
import { input } from '../../src/sources/source.ts';
import { dependenciesOf } from '../../src/workspace/dependencies.ts';
import { errorsOf, valuesOf } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { builtKeelson, keelson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';
import { AT, chartYaml, echoChart, toolContext, treeOf, withTool } from '../support/tools.js';

function renderHelm({ tree, chart, valueFiles = [], fileParameters = [], ...options }, context) {
  return helmSource(
    { tree, path: chart },
    {
      ...options,
      at: AT,
      valueFiles: valueFiles.map((path) => input({ tree, path }, () => tree.read(path))),
      fileParameters: fileParameters.map(({ name, path }) => ({
        name,
        file: input({ tree, path }, () => tree.readBytes(path)),
      })),
    },
  ).render(context);
}

const test = suiteNeeding('helm', 'helm');
const helm = (options) => withTool('helm', options);
const app = (rest = '', chart = './web') => `version: 1\ncomponents:\n  web:\n    helm: {chart: ${chart}}\n${rest}`;
const web = (files, metadata) => ({ 'keelson.yaml': app(), ...echoChart('web', 'web', metadata), ...files });
const configMap = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndata: ${data}\n`;
const objectsOf = async (files, options) => (await render(helm({ cwd: scratch(files), ...options }))).objects;
const namesOf = async (files) =>
  (await objectsOf(files)).map(({ metadata }) => metadata.name).sort((a, b) => (a < b ? -1 : 1));
const dependsOn = (repository, more = '') =>
  `dependencies:\n  - {name: db, version: 1.0.0, repository: "${repository}"${more}}\n`;

function packed(files) {
  const cwd = scratch(files);
  execFileSync(binary('helm'), ['package', 'db'], { cwd, env: { HOME: cwd } });
  return readFileSync(join(cwd, 'db-1.0.0.tgz'));
}

test('values merge from the app, the environment, files and --set, and null removes a default', async () => {
  const files = web({
    'web/values.yaml': 'kept: 1\ndropped: 1\n',
    'motd.txt': '{{ text }}\n',
    'more.yaml': 'web: {c: file}',
    'keelson.yaml': app(text`
      #
          values: {a: app, b: app, c: app, d: app, word: "on", motd: {$file: motd.txt}}
      environments:
        east: {components: {web: {values: {b: east, dropped: null}, helm: {releaseName: shop}}}}
    `),
  });
  const [{ metadata, spec }] = await objectsOf(files, { env: 'east', values: ['more.yaml'], set: ['web.d=x,y'] });
  assert.is(metadata.name, 'shop-web');
  assert.equal(spec, { a: 'app', b: 'east', c: 'file', d: 'x,y', kept: 1, motd: '{{ text }}\n', word: 'on' });
});

test('--set takes types from the schema, the defaults and subcharts', async () => {
  const files = web({
    'web/values.yaml': 'tag: ""\nreplicas: 1\nargs: []\n',
    'web/values.schema.json': {
      properties: { build: { $ref: '#/definitions/id' } },
      definitions: { id: { type: 'string' } },
    },
    'web/charts/db/Chart.yaml': chartYaml('db'),
    'web/charts/db/values.yaml': 'version: "15"',
  });
  const set = ['web.tag=7', 'web.replicas=3', 'web.args=[a]', 'web.build=12', 'web.db.version=16', 'web.other=true'];
  const { db, ...rest } = await valuesOf(files, helm({ set }));
  assert.equal(rest, { tag: '7', replicas: 3, args: ['a'], build: '12', other: true });
  assert.is(db.version, '16');
});

test('a $live value must be locked', async () => {
  const values = '    values: {a: {$live: {kind: ConfigMap, namespace: x, name: m, key: k}}}\n';
  assert.match((await errorsOf(web({ 'keelson.yaml': app(values) }), helm()))[0], /^keelson.yaml:5:\d+ not-locked/);
});

test('CRDs are included unless skipped, and tests never', async () => {
  const files = web({
    'web/crds/a.yaml': configMap('{}'),
    'web/templates/test.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\n',
  });
  assert.equal(await namesOf(files), ['map', 'web-web']);
  assert.equal(await namesOf({ ...files, 'keelson.yaml': app('', './web, skipCrds: true') }), ['web-web']);
});

test("a chart sees the stated facts, and never Argo CD's", async () => {
  const has = (api) => `"{{ .Capabilities.APIVersions.Has "${api}" }}"`;
  const data = `{ns: {{ .Release.Namespace }}, v: {{ .Capabilities.KubeVersion.Version }}, kind: ${has('apps/v1/Deployment')}, route: ${has('example.com/v1/Echo')}}`;
  const files = web({ 'web/templates/echo.yaml': configMap(data.replace('}}}', '}} }')) });
  const facts = { namespace: 'shop', kubeVersion: '1.31', apiVersions: ['example.com/v1'] };
  assert.equal((await objectsOf(files, facts))[0].data, { ns: 'shop', v: 'v1.31.0', kind: 'true', route: 'true' });
  assert.equal(await objectsOf(files, { argocdFacts: facts }), await objectsOf(files));
});

test('objects put in an assumed namespace are warned of', async () => {
  const cwd = scratch(
    web({ 'web/templates/echo.yaml': configMap('{}').replace('map', 'm, namespace: {{ .Release.Namespace }} ') }),
  );
  assert.equal(
    (await render(helm({ cwd }))).findings.map(({ rule }) => rule),
    ['assumed-namespace'],
  );
  assert.equal((await render(helm({ cwd, namespace: 'default' }))).findings, []);
});

test('archives, vendored charts and file:// dependencies render', async () => {
  const long = `db/templates/${'long-'.repeat(25)}.yaml`;
  const archive = packed({ ...echoChart('db', 'db'), [long]: configMap('{}') });
  assert.equal(await namesOf({ 'keelson.yaml': app('', './db.tgz'), 'db.tgz': archive }), ['map', 'web-db']);
  const vendored = web({ 'web/charts/db-1.0.0.tgz': archive }, dependsOn('oci://charts.invalid'));
  assert.equal(await namesOf(vendored), ['map', 'web-db', 'web-web']);
  const ignored = { 'lib/db/.helmignore': 'draft.yaml', 'lib/db/templates/draft.yaml': '{{ fail "no" }}' };
  const linked = web({ ...echoChart('lib/db', 'db'), ...ignored }, dependsOn('file://../lib/db', ', alias: pg'));
  assert.equal(await namesOf(linked), ['web-pg', 'web-web']);
});

test('a file:// dependency must have the version that is asked for', async () => {
  const files = web(echoChart('db', 'db'), dependsOn('file://../db').replace('1.0.0', '^2'));
  assert.match((await errorsOf(files, helm()))[0], 'web asks for another version of db');
});

// With no helm on PATH, a refusal that came too late would be another error.
const REFUSALS = [
  ['a remote dependency', () => web({}, dependsOn('https://charts.invalid')), /^web\/Chart.yaml:5:\d+ remote-source/],
  [
    'a dependency outside',
    () => web({}, dependsOn('file://../../db')),
    /^web\/Chart.yaml:5:\d+ path: .* outside the repo/,
  ],
  ['an absolute dependency', () => web({}, dependsOn('file:///db')), /path: \/db is an absolute path/],
  ['a dependency on itself', () => web({}, dependsOn('file://.')), /web depends on itself/],
  [
    "a subchart's dependency",
    () => web(echoChart('web/charts/a', 'a', dependsOn('@x'))),
    /^web\/charts\/a\/Chart.yaml:5/,
  ],
  [
    'a relative $ref',
    () => web({ 'web/values.schema.json': { $ref: 'a.json' } }),
    /^web\/values.schema.json:2:11 remote-source/,
  ],
  [
    'a $schema of its own',
    () => web({ 'web/values.schema.json': { $schema: 'https://a.invalid' } }),
    /remote-source: \$schema/,
  ],
  [
    'a $ref in a vendored archive',
    () =>
      web({
        'web/charts/db.tgz': packed({ ...echoChart('db', 'db'), 'db/values.schema.json': { not: { $ref: 'b.json' } } }),
      }),
    /^web\/charts\/db.tgz\/values.schema.json:3:\d+ remote-source/,
  ],
  [
    'a damaged archive',
    () => ({ 'keelson.yaml': app('', './a.tgz'), 'a.tgz': 'text' }),
    /a.tgz is not a chart archive/,
  ],
  [
    'a folder that is no chart',
    () => ({ 'keelson.yaml': app('', './echo') }),
    /^keelson.yaml:4:\d+ path: echo is not a chart/,
  ],
  ['helm without a chart', () => ({ 'keelson.yaml': 'version: 1\ncomponents: {web: {helm: {}}}' }), /web has no chart/],
];
for (const [title, files, expected] of REFUSALS)
  test(`refused beforehand: ${title}`, async () =>
    assert.match((await errorsOf(files(), { variables: {} }))[0], expected));

test('a link out of the repository is refused', async () => {
  const tree = treeOf(web());
  symlinkSync(join(scratch({ other: 'text' }), 'other'), join(tree.storage.root, 'web/other'));
  const { findings } = await renderHelm({ tree, chart: 'web', releaseName: 'a' }, toolContext('helm'));
  assert.is(findings[0].message, 'web/other is outside the repository');
});

test("helm's errors are short and masked, at the template's line or the component's", async () => {
  const failing = web({
    'keelson.yaml': app('    values: {auth: {password: hunter2-hunter2}}\n'),
    'web/templates/bad.yaml': '#\n#\n{{ fail (cat "weak:" .Values.auth.password (repeat 900 "x")) }}\n',
  });
  const [error] = await errorsOf(failing, helm());
  assert.match(error, /^web\/templates\/bad.yaml:3:1 helm: helm failed: .*weak: \(hidden\)/);
  assert.ok(error.length < 500);
  const invalid = web({ 'web/values.schema.json': { required: ['size'] } });
  assert.match((await errorsOf(invalid, helm()))[0], /^keelson.yaml:3:3 helm: .*size/);
  const unparsable = web({ 'web/templates/bad.yaml': 'a: [' });
  assert.match((await errorsOf(unparsable, helm()))[0], /^web\/templates\/bad.yaml:1:1 helm: .*YAML parse error/);
});

test('output that does not parse is quoted, at the line that wrote it, without its secrets', async () => {
  const errorOf = async (template, more) =>
    (await errorsOf(web({ 'web/templates/bad.yaml': template, ...more }), helm()))[0];
  const loop = '{{- range until 30 }}\n  k{{ . }}: x\n{{- end }}';
  assert.match(
    await errorOf(`${configMap('{}')}---\n${configMap('')}${loop}\n bad: {{ add 1 1 }}\n`),
    /^web\/templates\/bad.yaml:13:1 .*printed `  k29: x` and then ` bad: 2`$/,
  );
  const secret = (data) => `apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n${data}\n`;
  const values = { 'web/values.yaml': 'a: hunter2-hunter2' };
  for (const error of [
    await errorOf(secret('  a: {{ .Values.a }}\n {{ .Values.a }}'), values),
    await errorOf(`${configMap('')}  a: b\n password: {{ .Values.a }}`, values),
    await errorOf(`${configMap('')}  a: b\n c: {{ .Values.a }}`, {
      ...values,
      'web/templates/s.yaml': secret('  a: {{ .Values.a }}'),
    }),
  ]) {
    assert.match(error, /printed .*\(hidden\)`$/);
    assert.not.match(error, 'hunter2');
  }
});

test('a lookup is warned of where the chart can reach it', async () => {
  const call = '{{ lookup "v1" "Secret" "a" "b" | len }}';
  const helpers = `{{ define "unused" }}${call}{{ end }}\n{{ define "outer" }}{{ if 1 }}{{ end }}{{ include "inner" . }}{{ end }}\n{{ define "inner" }}${call}{{ end }}`;
  const warnings = async (template) => {
    const files = web({ 'web/templates/_helpers.tpl': helpers, 'web/templates/map.yaml': template });
    const { findings } = await validate(helm({ cwd: scratch(files) }));
    return findings.map(({ severity, rule, file, line }) => `${severity} ${rule} ${file}:${line}`);
  };
  assert.equal(await warnings(configMap('{a: "lookup {{ .Values.lookup }}{{/* lookup */}}"}')), []);
  assert.equal(await warnings(configMap('{a: "{{ include "outer" . }}"}')), [
    'warning helm-lookup web/templates/_helpers.tpl:3',
  ]);
  assert.equal(await warnings(`{{ if lookup "v1" "Secret" "a" "b" }}${configMap('{}')}{{ end }}`), [
    'warning helm-lookup web/templates/map.yaml:1',
  ]);
});

test('a file:// dependency holds the files that helm loads, whatever its .helmignore says', async () => {
  const names = ['a.md', 'b.txt', 'docs/a.md', 'docs/deep/c.txt', 'x/docs', '{a}', '!b', 'aXbXc', 'é.txt'];
  const template = configMap('{files: "{{ range $name, $_ := .Files }}{{ $name }} {{ end }}"}');
  for (const rules of [
    '\ufeff*.md\r\n# b.txt\r\n {a} ',
    'docs/\n?.txt',
    '/*.md\ndocs/*/*\n[!]b',
    'a*X*c\n[^a-c].txt\n\\!b\n.*',
  ]) {
    const db = {
      'db/Chart.yaml': chartYaml('db'),
      'db/templates/map.yaml': template,
      'db/templates/.draft.yaml': '{{ fail 1 }}',
      'db/.helmignore': rules,
    };
    for (const name of names) db[`db/${name}`] = '';
    const cwd = scratch(db);
    const expected = execFileSync(binary('helm'), ['template', './db'], { cwd, env: { HOME: cwd }, encoding: 'utf8' });
    const objects = await objectsOf(web(db, dependsOn('file://../db')));
    assert.is(objects.find(({ kind }) => kind === 'ConfigMap').data.files, /files: "(.*)"/.exec(expected)[1]);
  }
});

test('what .helmignore names is not opened', async () => {
  const cwd = scratch(web({ 'web/.helmignore': '.venv/\nresult/\n', 'web/.venv/note': '' }));
  for (const link of ['web/.venv/python', 'web/result']) symlinkSync(scratch(), join(cwd, link));
  assert.is((await render(helm({ cwd }))).objects.length, 1);
});

test('two versions of a chart may each have a file:// path', async () => {
  const uses = [1, 2].map(
    (it) => `  - {name: db, alias: db${it}, version: ${it}.x, repository: "file://../db${it}"}\n`,
  );
  const second = { ...echoChart('db2', 'db'), 'db2/Chart.yaml': chartYaml('db').replace('1.0.0', '2.0.0') };
  const files = web({ ...echoChart('db1', 'db'), ...second }, `dependencies:\n${uses.join('')}`);
  assert.equal(await namesOf(files), ['web-db1', 'web-db2', 'web-web']);
});

test('findings point at the template, or at the component for an archive', async () => {
  const db = { 'db/Chart.yaml': chartYaml('db'), 'db/templates/map.yaml': configMap('{a: 1}') };
  const linked = web(db, dependsOn('file://../db', ', alias: pg'));
  assert.match((await errorsOf(linked, helm()))[0], /^db\/templates\/map.yaml:2:1 wrong-type/);
  const archived = { 'keelson.yaml': app('', './db.tgz'), 'db.tgz': packed(db) };
  assert.match((await errorsOf(archived, helm()))[0], /^keelson.yaml:3:3 wrong-type/);
});

test('validate alone warns of a chart that renders differently each time', async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: fixed, b: x{{ randAlpha 20 }} }\n';
  const cwd = scratch(web({ 'web/templates/echo.yaml': secret }));
  const { findings } = await validate(helm({ cwd }));
  assert.equal(
    findings.map((it) => [it.severity, it.rule, it.file, it.object, it.message]),
    [
      [
        'warning',
        'unstable-render',
        'web/templates/echo.yaml',
        'Secret s',
        'web renders differently each time: stringData.b',
      ],
    ],
  );
  assert.equal((await render(helm({ cwd }))).findings, []);
  writeFileSync(
    join(cwd, 'keelson.yaml'),
    app('    patches: [{target: {kind: Secret}, patch: {stringData: {b: x}}}]\n'),
  );
  assert.equal((await validate(helm({ cwd }))).findings, []);
});

test('the plugin prints what render does, and a missing helm is named', async () => {
  const cwd = scratch(web());
  const { stdout } = await keelson(['argocd', 'generate'], { cwd, env: helm().variables });
  assert.is(stdout, (await render(helm({ cwd }))).yaml);
  const missing = await keelson(['render'], { cwd, env: { PATH: cwd } });
  assert.is(missing.code, 2);
  assert.match(missing.stderr, /cannot run helm: it is not on PATH\n.*install helm/);
});

test("the runner takes Argo CD's value files and parameters, in its order", async () => {
  const tree = treeOf(web({ 'one,two.yaml': 'a: file\nb: file\nc: file', 'note.txt': 'a,b\n' }));
  const source = {
    tree,
    chart: 'web',
    releaseName: 'r',
    valueFiles: ['one,two.yaml'],
    values: 'b: inline\nc: inline',
    parameters: [
      { name: 'c', value: 'x,y' },
      { name: 'count', value: '1' },
      { name: 'tag', value: '1', forceString: true },
      { name: 'list', value: '{p,q}' },
    ],
    fileParameters: [{ name: 'note', path: 'note.txt' }],
  };
  const { manifests } = await renderHelm(source, toolContext('helm'));
  assert.equal(manifests[0].value.spec, {
    a: 'file',
    b: 'inline',
    c: 'x,y',
    count: 1,
    tag: '1',
    list: ['p', 'q'],
    note: 'a,b\n',
  });
  const misnamed = await renderHelm(
    { ...source, fileParameters: [{ name: 'a=b', path: 'note.txt' }] },
    toolContext('helm'),
  );
  assert.match(misnamed.findings[0].message, 'cannot hold =');
});

test('an app depends on its chart and its file:// dependencies', async () => {
  const tree = treeOf(web(echoChart('db', 'db'), dependsOn('file://../db')));
  const dependencies = await dependenciesOf({ folder: { tree, path: '.' }, name: 'app' });
  assert.equal(
    ['web/templates/new.yaml', 'db/values.yaml', 'other/a'].map((it) => dependencies.includes(it)),
    [true, true, false],
  );
});

/** A script stands in for helm where the real one cannot show what it was given, or be made to hang. */
function standIn(script, more) {
  const PATH = scratch();
  writeFileSync(join(PATH, 'helm'), `#!${process.execPath}\n${script}`, { mode: 0o755 });
  const context = toolContext('helm', { variables: { PATH, TOKEN: 'private' }, ...more });
  return renderHelm({ tree: treeOf(web()), chart: 'web', releaseName: 'r' }, context);
}

test('the tool sees only a copy and a scrubbed environment, and the copy is removed', async () => {
  const { manifests } = await standIn(
    `console.log(JSON.stringify({apiVersion: 'v1', kind: 'A', env: process.env, cwd: process.cwd(), files: require('fs').readdirSync('.')}))`,
  );
  const { env, cwd, files } = manifests[0].value;
  assert.equal([env.TOKEN, env.TZ, env.HOME, files], [undefined, 'UTC', join(cwd, 'home'), ['chart.tgz', 'values']]);
  assert.not(existsSync(cwd));
});

test('endless output is cut off', async () => {
  const { findings } = await standIn(`(function more() { process.stdout.write('#'.repeat(1e6), more); })()`);
  assert.is(findings[0].message, 'helm failed: it printed more than 64 MiB');
});

test('a signal kills the tool', async () => {
  const controller = new AbortController();
  const note = join(scratch({ pid: '' }), 'pid');
  const script = `process.on('SIGTERM', () => {}); require('fs').writeFileSync(${JSON.stringify(note)}, String(process.pid)); setTimeout(() => {}, 6e4)`;
  const outcome = standIn(script, { signal: controller.signal }).catch((error) => error);
  while (readFileSync(note, 'utf8') === '') await sleep(10);
  controller.abort(new Error('too slow'));
  assert.is((await outcome).message, 'too slow');
  assert.throws(() => process.kill(Number(readFileSync(note, 'utf8')), 0), /ESRCH/);
});

test('dependencies that multiply, by paths or by aliases, are refused before helm runs', async () => {
  const dependency = (name, alias) => `{name: ${name}, version: 1.0.0, repository: "file://../${name}"${alias}}`;
  const layers = (uses) =>
    Object.fromEntries(
      Array.from({ length: 18 }, (_, depth) =>
        ['a', 'b'].map((side) => [
          `${side}${depth}/Chart.yaml`,
          chartYaml(side + depth, depth === 17 ? '' : `dependencies: [${uses(depth + 1).join()}]\n`),
        ]),
      ).flat(),
    );
  for (const uses of [
    (next) => ['a', 'b'].map((side) => dependency(side + next, '')),
    (next) => ['x', 'y'].map((alias) => dependency(`a${next}`, `, alias: ${alias}`)),
  ]) {
    const errors = await errorsOf({ 'keelson.yaml': app('', './a0'), ...layers(uses) }, helm());
    assert.match(errors.join(), 'a0 needs over 1000 charts');
  }
});

test('a render that runs out of time leaves no copy of the chart or its values', () => {
  const endless = '{{ range until 30000 }}{{ range until 30000 }}{{ end }}{{ end }}';
  const [cwd, TMPDIR] = [scratch(web({ 'web/templates/slow.yaml': endless })), scratch()];
  const env = {
    PATH: dirname(binary('helm')),
    KEELSON_TIMEOUT: '1',
    TMPDIR,
    ARGOCD_APP_NAME: 'a',
    ARGOCD_APP_NAMESPACE: 'b',
  };
  assert.match(builtKeelson(['argocd', 'generate'], { cwd, env }).stderr, 'gave up after 1 s');
  assert.equal(readdirSync(TMPDIR), []);
});

test.run();
