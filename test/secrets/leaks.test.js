// Plants marked secrets in an app, changes or breaks it, and searches every command's output in every format.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { Masker } from '../../src/secrets/masker.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { application, branchOf } from '../support/review.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { anySecret, base64, leakIn, MARK } from '../support/secrets.js';

const quoted = JSON.stringify;
const object = (kind, name, rest) => `---\napiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${rest}\n`;
const secret = (name, value) => object('Secret', name, `stringData:\n  key: ${value}`);
const copy = (name, value) => object('ConfigMap', name, `data:\n  copy: ${value}`);
const block = (text) => `|-\n${text.replace(/^/gm, '    ')}`;
const pem = (text) => `-----BEGIN PRIVATE KEY-----\n${text}\n-----END PRIVATE KEY-----`;
const url = (text) => `db://app:${text.replaceAll('\n', '')}@db/a`;

const manifest = (name, text) => ({ component: `manifests: [${name}.yaml]`, files: { [`${name}.yaml`]: text } });

function template(name, values, { schema = '', files, ...rest } = {}) {
  const body = copy(name, '{{values.pw}}') + copy(`${name}-2`, '{{toBase64 (text "u:" values.pw)}}');
  return {
    component: `template: ./${name}\n    values: ${values}`,
    files: {
      [`${name}/values.schema.yaml`]: `properties:\n  pw: {type: string, writeOnly: true${schema}}\n`,
      [`${name}/a.yaml.hbs`]: body,
      ...files,
    },
    ...rest,
  };
}

/** Each place gives a component of this name that holds the secret `it`, with its files and any flags. */
const PLACES = {
  'string-data': (name, it) => manifest(name, secret(name, block(it)) + copy(name, quoted(`a ${it} b`))),
  data: (name, it) =>
    manifest(name, object('Secret', name, `data: {key: ${base64(it)}}`) + copy(name, base64(`user:${it}`))),
  immutable: (name, it) =>
    manifest(name, `${secret(name, quoted(it))}immutable: true\n${copy(name, quoted(quoted(it)))}`),
  list: (name, it) => {
    const item = { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: { key: it } };
    return manifest(name, quoted({ apiVersion: 'v1', kind: 'List', items: [item] }));
  },
  'private-key': (name, it) => manifest(name, copy(name, block(pem(it))) + copy(`${name}-2`, base64(pem(it)))),
  query: (name, it) => manifest(name, secret(name, quoted(it)) + copy(name, quoted(`/?p=${encodeURIComponent(it)}`))),
  url: (name, it) => manifest(name, copy(name, quoted(url(it))) + copy(`${name}-2`, base64(url(it)))),
  inline: (name, it) => template(name, `{pw: ${quoted(it)}}`),
  default: (name, it) => template(name, '{}', { schema: `, default: ${quoted(it)}` }),
  file: (name, it) => template(name, '{pw: {$file: pw.txt}}', { files: { 'pw.txt': it } }),
  yaml: (name, it) => template(name, '{$yaml: pw.yaml}', { files: { 'pw.yaml': `pw: ${block(it)}\n` } }),
  set: (name, it) => template(name, '{pw: none}', { flags: ['--set', `${name}.pw=${quoted(it)}`] }),
  'values-file': (name, it) =>
    template(name, '{pw: none}', {
      files: { 'values.yaml': `${name}:\n  pw: ${block(it)}\n` },
      flags: ['--values', 'app/values.yaml'],
    }),
  helm: (name, it) => ({
    component: `helm: {chart: ./chart}\n    values:\n      pw: ${quoted(it)}`,
    files: {
      'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
      'chart/values.schema.json': quoted({ properties: { pw: { type: 'string', writeOnly: true } } }),
      'chart/templates/a.yaml': secret(name, '{{ toJson .Values.pw }}') + copy(name, '{{ toJson .Values | quote }}'),
    },
  }),
  kustomize: (name, it) => ({
    component: 'kustomize: ./overlay',
    files: {
      'overlay/kustomization.yaml': `secretGenerator:\n  - name: ${name}\n    literals:\n      - ${quoted(`key=${it}`)}\n`,
    },
  }),
};

/** The files and flags of an app that has a secret in each of these places. */
function appWith(secrets) {
  const parts = Object.entries(secrets).map(([name, it]) => ({ name, ...PLACES[name](name, it) }));
  const components = parts.map(({ name, component }) => `  ${name}:\n    ${component}\n`).join('');
  const files = Object.assign(
    { 'keelson.yaml': `version: 1\nnamespace: default\ncomponents:\n${components}` },
    ...parts.map((it) => it.files),
  );
  return {
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])),
    flags: parts.flatMap((it) => it.flags ?? []),
  };
}

/** What happens to each file's text, beside the change of its secret. */
const EDITS = {
  nothing: (text) => text,
  'invalid copies': (text) => text.replace(/^data:\n {2}copy:/gm, 'immutable:'),
  'misspelt fields': (text) => text.replace(/^(stringData|data):/gm, '$1s:'),
  'values that break their schema': (text) => text.replace(/("?type"?: ?)"?string"?/, '$1"integer"'),
  'a failing template': (text) =>
    text.replace('{{values.pw}}', '{{fail "bad " values.pw}}').replace('toJson .Values.pw', 'fail .Values.pw'),
  'tabs for indentation': (text, path) => (path.endsWith('keelson.yaml') ? text : text.replace(/^ {4}/gm, '\t')),
  truncation: (text, path) =>
    path.endsWith('keelson.yaml') || !text.includes(MARK) ? text : text.slice(0, text.lastIndexOf(MARK) + 3),
};

const secretsIn = (places) => fc.record(Object.fromEntries(places.map((place) => [place, anySecret])));
const everywhere = secretsIn(Object.keys(PLACES));
const withoutTools = secretsIn(Object.keys(PLACES).filter((place) => place !== 'helm' && place !== 'kustomize'));
const somewhere = fc.subarray(Object.keys(PLACES), { minLength: 1, maxLength: 4 }).chain(secretsIn);

/** Throws the failed assertion itself, since fast-check's own message would print every secret whole. */
async function check(arbitraries, numRuns, predicate) {
  const property = fc.asyncProperty(...arbitraries, predicate);
  const { failed, errorInstance } = await fc.check(property, { seed: 13, numRuns, endOnFailure: true });
  if (failed) throw errorInstance;
}

function run(cwd, args, env) {
  const PATH = ['helm', 'kustomize'].map((name) => dirname(binary(name))).join(delimiter);
  return keelson(args, { cwd, env: { PATH, HOME: `${cwd}/.git`, KEELSON_DEBUG: '1', ...env } });
}

/** The formats come from the command's help, so that a new one is searched too. */
async function expectNoLeak(cwd, command, ...args) {
  const words = command.split(' ');
  const { stdout: help } = await keelson([...words, '--help']);
  const formats = /--output <format>[^(]*\(choices:([^)]*?)(default|\))/.exec(help)[1].match(/\w+/g);
  for (const format of formats) {
    const { code, stdout, stderr } = await run(cwd, [...words, ...args, '-o', format]);
    assert.not.match(stderr, /internal error|error: (option|unknown option)/);
    const leak = leakIn(command.endsWith('render') && code === 0 ? stderr : stdout + stderr);
    assert.is(leak, undefined, `${command} -o ${format} leaks: ${leak}`);
  }
}

/** The plugin runs in the app's folder, and takes as parameters what the others take as flags. */
async function expectNoLeakFromPlugin(cwd, flags) {
  const given = (name) => flags.filter((_, at) => flags[at - 1] === `--${name}`).map((it) => it.replace(/^app\//, ''));
  const ARGOCD_APP_PARAMETERS = quoted(['set', 'values'].map((name) => ({ name, array: given(name) })));
  for (const command of ['generate', 'parameters']) {
    const { code, stdout, stderr } = await run(`${cwd}/app`, ['argocd', command], { ARGOCD_APP_PARAMETERS });
    assert.not.match(stderr, /internal error|plugin parameter/);
    const leak = leakIn(command === 'generate' && code === 0 ? stderr : stdout + stderr);
    assert.is(leak, undefined, `argocd ${command} leaks: ${leak}`);
  }
}

/** Renders the app, which shows that it is valid and that its secrets reach the objects. */
async function rendered(cwd, flags) {
  const { code, stdout, stderr } = await run(cwd, ['render', 'app', ...flags]);
  assert.is(code, 0, stderr);
  assert.ok(leakIn(stdout));
  return stdout;
}

async function changeOffline(before, after, edit) {
  const old = appWith(before);
  const { path } = branchOf(old.files);
  const live = `${scratch({ 'live.yaml': await rendered(path, old.flags) })}/live.yaml`;
  const { files, flags } = appWith(after);
  writeFiles(path, Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edit(text, name)])));
  for (const command of ['render', 'validate']) await expectNoLeak(path, command, 'app', ...flags);
  await expectNoLeak(path, 'diff', 'app', ...flags, '--live', live);
  await expectNoLeak(path, 'review', '--base', 'main');
  await expectNoLeak(path, 'argocd application', 'app', ...flags);
  await expectNoLeakFromPlugin(path, flags);
  if (after.default) await expectNoLeak(path, 'explain', './app/default');
}

/** Cases that are all wrong, so that each prints what it got. */
function failingCases(places) {
  const fields = (name) => [
    [`Secret/${name}`, 'data'],
    [`Secret/${name}`, 'stringData.key'],
    [`ConfigMap/${name}`, 'data.copy'],
    [`ConfigMap/${name}-2`, 'data'],
  ];
  const expect = places.flatMap(fields).map(([object, field]) => ({ object, field, equals: 'other' }));
  return `- ${quoted({ name: 'wrong', expect })}\n- {name: saved, snapshot: true}\n`;
}

async function testAndAsk(before, after, edit, questions) {
  const path = scratch({ ...appWith(before).files, 'app/tests/a.test.yaml': failingCases(Object.keys(after)) });
  await run(path, ['test', 'app', '--update']);
  assert.is(leakIn(readFileSync(`${path}/app/tests/snapshots/a/saved.snap`, 'utf8')), undefined);

  const { files, flags } = appWith(after);
  writeFiles(path, Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edit(text, name)])));
  await expectNoLeak(path, 'test', 'app', '--coverage');
  for (const question of questions) await expectNoLeak(path, 'why', 'app', ...question, ...flags);
}

const test = suiteNeeding('secrets in output', 'helm', 'kustomize');

for (const [name, edit] of Object.entries(EDITS)) {
  // helm and kustomize are slow, so most edits go without them.
  const secrets =
    { nothing: everywhere, 'a failing template': secretsIn(['helm', 'inline', 'set']) }[name] ?? withoutTools;
  test(`secrets change in every place, with ${name}`, () =>
    check([secrets, secrets], 1, (before, after) => changeOffline(before, after, edit)));
}

for (const place of Object.keys(PLACES)) {
  const question = ['list', 'kustomize'].includes(place)
    ? ['Secret', place === 'list' ? 'stringData.key' : 'data.key']
    : [`ConfigMap/${place}`, 'data.copy'];
  test(`test and why hide a secret in ${place}`, () =>
    check([secretsIn([place]), secretsIn([place])], 1, (before, after) =>
      testAndAsk(before, after, EDITS.nothing, [question]),
    ));
}

for (const name of ['misspelt fields', 'values that break their schema', 'a failing template']) {
  const places = secretsIn(['string-data', 'inline']);
  test(`test and why hide secrets, with ${name}`, () =>
    check([places, places], 1, (before, after) => testAndAsk(before, after, EDITS[name], [['Secret', 'stringData']])));
}

test("test hides the secrets in a case's own values and expectations", () =>
  check([anySecret, anySecret], 1, async (given, expected) => {
    const { files } = template('web', '{}', { files: { 'web/b.yaml.hbs': secret('web', '{{values.pw}}') } });
    const values = { pw: given };
    const cases = [
      {
        name: 'wrong',
        values,
        expect: ['Secret', 'ConfigMap/web'].map((object) => ({
          object,
          field: object === 'Secret' ? 'stringData.key' : 'data.copy',
          equals: expected,
        })),
      },
      { name: 'misspelt value', values: { ...values, other: 1 }, snapshot: true },
    ];
    const path = scratch({
      ...files,
      'web/tests/a.test.yaml': quoted(cases),
      'web/tests/b.test.yaml': quoted([{ values, expcet: [] }]),
    });
    await expectNoLeak(path, 'test');
  }));

test('secrets come and go in a few places, with any edit', () =>
  check([somewhere, somewhere, fc.constantFrom(...Object.values(EDITS))], 2, (before, after, edit) =>
    changeOffline(before, after, edit),
  ));

test("a review hides the credentials in an Application's values, parameters and URL", () =>
  check([anySecret, anySecret], 1, async (before, after) => {
    const app = (it) =>
      application('shop', {
        repoURL: url(`a/${it}`).replace('db:', 'https:'),
        chart: 'shop',
        targetRevision: '1.0.0',
        helm: { valuesObject: { password: `${it}1` }, parameters: [{ name: 'db.token', value: `${it}2` }] },
      });
    const root = application('root', { path: 'apps' });
    const { path } = branchOf({ 'root.json': root, 'apps/shop.json': app(before) });
    writeFiles(path, { 'apps/shop.json': app(after) });
    await expectNoLeak(path, 'review', '--base', 'main', '--offline');
    for (const command of ['list', 'validate', 'render']) await expectNoLeak(path, `apps ${command}`, '--offline');
  }));

test("a review hides the writeOnly values of an Application's chart, wherever they are set", async () => {
  const names = ['a', 'b', 'c', 'd'];
  const files = (it) => ({
    'root.json': application('root', { path: 'apps' }),
    'apps/web.json': application('web', {
      path: 'chart',
      helm: { valueFiles: ['more.yaml'], valuesObject: { c: `${it}c` }, parameters: [{ name: 'd', value: `${it}d` }] },
    }),
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'chart/values.yaml': `a: ${it}a\n`,
    'chart/more.yaml': `b: ${it}b\n`,
    'chart/values.schema.json': { properties: Object.fromEntries(names.map((name) => [name, { writeOnly: true }])) },
    'chart/templates/a.yaml': copy('web', '{{ toJson .Values | quote }}'),
  });
  const { path } = branchOf(files(`${MARK}-old`));
  writeFiles(path, files(`${MARK}-new`));
  const { stdout } = await run(path, ['review', '--base', 'main', '-o', 'json']);
  assert.match(stdout, 'data.copy');
  assert.is(leakIn(stdout), undefined);
});

test('helm and kustomize do not quote a secret that they cannot parse', async () => {
  const chart = (value) => ({
    'Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'templates/a.yaml': secret('web', value),
  });
  const envFile = {
    'kustomization.yaml': 'secretGenerator: [{name: web, envs: [a.env]}]\n',
    'a.env': Buffer.from(`key=${MARK}\xe9\n`, 'latin1'),
  };
  const cases = [
    ...[`*${MARK}`, `{ {${MARK}: a}: b }`, `!!int ${MARK}`].map((it) => [chart(it)]),
    [chart('a'), { helm: { parameters: [{ name: 'password', value: `{a},${MARK}` }] } }],
    [{ 'kustomization.yaml': 'resources: [a.yaml]\n', 'a.yaml': secret('web', `*${MARK}`) }],
    [chart(`{{ urlParse "db://a:${MARK}#@db" }}`)],
    [envFile],
    [
      {
        'kustomization.yaml': JSON.stringify({
          secretGenerator: [{ name: 'a', literals: [`key="${MARK}-login"`] }],
          replacements: [
            {
              source: { kind: 'Secret', fieldPath: 'data.key', options: { delimiter: ':', index: 1 } },
              targets: [{ select: { kind: 'Secret' } }],
            },
          ],
        }),
      },
    ],
    ...[`{op: add, path: /data/a, value: ${MARK}}`, `[{"value": "${MARK}"},]`, `[{"value": "${MARK}`].map((it) => [
      { 'kustomization.yaml': 'patchesJson6902: [{path: p.yaml, target: {kind: Secret, name: web}}]', 'p.yaml': it },
    ]),
    ...[
      { patches: [{ target: { kind: 'Secret' }, patch: `- op: add\n  path: /data/a\n value: ${MARK}` }] },
      { patchesJson6902: [{ target: { name: 'web' }, patch: `- op: add\n  path: /data/a\n value: ${MARK}` }] },
      { patchesStrategicMerge: [secret('web', `"${MARK}`)] },
    ].map((it) => [{ 'kustomization.yaml': JSON.stringify(it) }]),
  ];
  for (const [files, source] of cases) {
    const { path } = branchOf({ 'web.json': application('web', { path: 'web', ...source }) });
    mkdirSync(`${path}/web/templates`, { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(`${path}/web/${name}`, content);
    const { stdout } = await run(path, ['apps', 'validate', '--offline']);
    assert.match(stdout, /(helm|kustomize) failed: .*\(hidden\)/);
    assert.is(leakIn(stdout), undefined);
    assert.not.match(stdout, Buffer.from(MARK).join(' '));
  }
});

test("an empty values file, patch or env file of an Application's source gets a warning", async () => {
  const { path } = branchOf({
    'a.json': application('a', {
      path: 'a',
      helm: { valueFiles: ['prod.yaml'], fileParameters: [{ name: 'key', path: 'key.txt' }] },
    }),
    'a/key.txt': '',
    'a/Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
    'a/templates/a.yaml': copy('a', 'a'),
    'a/prod.yaml': '',
    'b.json': application('b', { path: 'b' }),
    'b/kustomization.yaml': 'secretGenerator: [{name: b, envs: [b.env]}]\npatches: [{path: patch.yaml}]\n',
    'b/b.env': '',
    'b/patch.yaml': '',
  });
  const { stdout } = await run(path, ['apps', 'validate']);
  for (const part of ['a/prod.yaml', 'b/b.env', 'b/patch.yaml', 'parameter key, this file is empty', '4 warnings'])
    assert.match(stdout, part);
});

test('a mistyped key of an Application, and a patch in place of a path, are not quoted', async () => {
  const web = JSON.stringify(application('web', { path: 'web', helm: { parameters: ['PARAMETER'] } }));
  const { path } = branchOf({
    'web.yaml': `# web\n${web.replace('"PARAMETER"', `{name: token, value:${MARK}}`)}`,
    'web/a.yaml': copy('web', 'a'),
    'cache.json': application('cache', { path: 'cache', helm: { valueFiles: [`password: ${MARK}\n`] } }),
    'cache/Chart.yaml': 'apiVersion: v2\nname: cache\nversion: 1.0.0\n',
    'db.json': application('db', { path: 'db' }),
    'db/kustomization.yaml': { patches: [{ path: secret('db', MARK) }] },
  });
  const { stdout } = await run(path, ['apps', 'validate', '--offline']);
  assert.match(stdout, 'unknown field');
  assert.match(stdout, 'where a path is expected');
  assert.is(leakIn(stdout), undefined);
});

test("what is assumed of the repository's URL leaves out a password with a slash", async () => {
  const web = application('web', { repoURL: `https://u:a/${MARK}@git.example.com/a/b`, path: 'web' });
  const { path, git } = branchOf({ 'web.json': web, 'web/a.yaml': copy('web', 'a') });
  git('remote', 'remove', 'origin');
  await expectNoLeak(path, 'apps list', '--offline');
});

/** Gives a template a token in the app file, then by `--set`. The `harmless` settings must still be accepted. */
async function expectTokenHiddenByArgocd(values, template, harmless) {
  const { path } = branchOf({
    'app/keelson.yaml': `version: 1\nnamespace: a\ncomponents:\n  web: {template: ./t, values: {token: ${MARK}-1}}\n`,
    'app/t/values.yaml': values,
    'app/t/a.yaml.hbs': template,
  });
  await expectNoLeakFromPlugin(path, []);
  await expectNoLeak(path, 'argocd application', 'app', '--set', `web.token=${MARK}-2`);
  for (const setting of harmless)
    assert.is((await run(path, ['argocd', 'application', 'app', '--set', setting])).code, 0);
}

test('the argocd commands hide a value that is only a part of a Secret', async () => {
  const template = secret('web', '{{text values.host " " values.token}}');
  await expectTokenHiddenByArgocd('token: none\nhost: none\n', template, ['web.host=example.com']);
});

test('the argocd commands know a password by its name, wherever it goes', async () => {
  const harmless = ['web.useToken=true', 'web.token=admin-token'];
  await expectTokenHiddenByArgocd('token: none\nuseToken: false\n', copy('web', '{{values.token}}'), harmless);
});

test("a file's content in place of its path is not quoted", async () => {
  const cwd = scratch(appWith({ inline: 'swordfish' }).files);
  const yaml = `users:\n- user: {token: ${MARK}}\n${'# more\n'.repeat(30)}`;
  const spaced = `${base64(yaml).replace(/.{76}/g, '$& ')} `;
  for (const text of [
    yaml,
    base64(yaml),
    spaced,
    `--- token: ${MARK}`,
    quoted([{ token: MARK }]),
    `{token: ${MARK}}`,
    `token: ${MARK}`,
  ]) {
    const ARGOCD_APP_PARAMETERS = quoted([{ name: 'values', string: text }]);
    for (const [folder, args, env] of [
      [cwd, ['diff', 'app'], { KUBECONFIG: text }],
      [cwd, ['diff', 'app', '--kubeconfig', text]],
      [cwd, ['render', 'app', '--values', text]],
      [`${cwd}/app`, ['argocd', 'generate'], { ARGOCD_APP_PARAMETERS }],
    ]) {
      const { stderr } = await run(folder, args, env);
      assert.match(stderr, "a file's content stands where", stderr);
      assert.is(leakIn(stderr), undefined);
    }
  }
});

test("diff hides a variable's password that moves to a Secret, and any value of a Secret in a custom resource", async () => {
  const objects = (variable, pin) => {
    const containers = [{ name: 'a', image: 'a', env: [{ name: 'DB_PASSWORD', ...variable }] }];
    const template = { metadata: { labels: { a: 'a' } }, spec: { containers } };
    const items = [
      { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: 'a', namespace: 'default' }, template },
      { apiVersion: 'a.example.com/v1', kind: 'A', metadata: { name: 'a' }, spec: { of: [{ stringData: { pin } }] } },
    ];
    return { apiVersion: 'v1', kind: 'List', items };
  };
  const cwd = scratch({
    'live.json': objects({ value: MARK }, 917),
    'a.json': objects({ valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }, 918),
  });
  const { stdout } = await run(cwd, ['diff', 'a.json', '--live', 'live.json']);
  for (const shown of ['DB_PASSWORD].value', 'stringData.pin']) assert.match(stdout, shown, stdout);
  assert.not.match(stdout, /91[78]/);
  assert.is(leakIn(stdout), undefined);
});

test('a password is not quoted where it fails its schema, lacks its --set, or is in a default URL', async () => {
  const app = (password) =>
    `version: 1\ncomponents:\n  c:\n    template: ./t\n    values:\n      password: ${password}\n`;
  const cwd = scratch({
    't/values.schema.yaml': `properties:\n  password: {type: string, minLength: 12}\n  url: {default: "${url(MARK)}"}\n`,
    't/a.yaml.hbs': secret('a', '{{values.password}}') + copy('a', '{{values.url}}'),
  });
  for (const password of [MARK, 83746251]) {
    writeFiles(cwd, { 'keelson.yaml': app(password) });
    const { stdout } = await run(cwd, ['validate']);
    assert.match(stdout, 'password: (hidden)');
    assert.not.match(stdout, String(password));
  }
  assert.match((await run(cwd, ['validate', '.', '--set', 'c.url=a', `c.pw=${MARK}`])).stderr, 'c.pw=(hidden)');
  await expectNoLeak(cwd, 'explain', './t');
  await run(cwd, ['schema', '.']);
  assert.is(leakIn(readFileSync(`${cwd}/keelson.schema.json`, 'utf8')), undefined);
});

test("a malformed line of an Application's values, or of a variable, is not quoted", async () => {
  for (const kind of ['Application', 'Pod']) {
    for (const line of [`    value: *${MARK}`, `    value: !${MARK}`, `  value: ${MARK}`, `    apiKey: @${MARK}`]) {
      const cwd = scratch({ 'a.yaml': `apiVersion: v1\nkind: ${kind}\nenv:\n  - name: a\n${line}\n` });
      const { stdout } = await run(cwd, ['validate', 'a.yaml']);
      assert.match(stdout, 'a.yaml:5');
      assert.is(leakIn(stdout), undefined);
    }
  }
});

test("a token in place of a kubeconfig's token file, or in its plugin's command, is not quoted", async () => {
  for (const user of [
    { tokenFile: `token-a:${MARK}/${MARK}` },
    { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: `TOKEN=${MARK} login` } },
    { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: `TOKEN ${MARK}` } },
  ]) {
    const kubeconfig = {
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1' } }],
      users: [{ name: 'a', user }],
    };
    const cwd = scratch({ config: kubeconfig, 'a.yaml': copy('a', 'a') });
    const { stderr } = await run(cwd, ['diff', 'a.yaml', '--kubeconfig', 'config']);
    assert.match(stderr, /cannot read the token file|cannot run the credential plugin TOKEN/);
    assert.is(leakIn(stderr), undefined);
  }
});

test('the old copy of a secret is hidden without the live Secret, also where a policy quotes it', async () => {
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] };
  const admission = (kind, spec) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: 'a' },
    spec,
  });
  const items = [
    admission('ValidatingAdmissionPolicy', {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: 'false', messageExpression: '"it was " + oldObject.data.copy' }],
    }),
    admission('ValidatingAdmissionPolicyBinding', { policyName: 'a', validationActions: ['Warn'] }),
  ];
  const conf = (it) => copy('a', `auth ${it} here`).replace('name: a', 'name: a\n  namespace: default');
  const cwd = scratch({
    'policies.json': { apiVersion: 'v1', kind: 'List', items },
    'live.yaml': conf(`${MARK}-old`),
    'a.yaml': secret('a', 'brand-new-value') + conf('brand-new-value'),
  });
  const { stdout, stderr } = await run(cwd, ['diff', 'a.yaml', '--live', 'live.yaml', '--policies', 'policies.json']);
  assert.match(stdout + stderr, 'it was auth (hidden) here');
  assert.is(leakIn(stdout + stderr), undefined);
});

for (const place of ['data', 'inline']) {
  test(`the search finds the secret in ${place} once the masker does nothing`, async () => {
    const text = Reflect.get(Masker.prototype, 'text');
    Masker.prototype.text = (it) => it;
    const [before, after] = ['old', 'new'].map((it) => ({ [place]: `${MARK}-${it}` }));
    const outcome = await changeOffline(before, after, EDITS.nothing).catch(({ message }) => message);
    Masker.prototype.text = text;
    assert.match(outcome, 'diff -o text leaks');
  });
}

test.run();

const live = clusterSuite('secrets in a cluster');

live('no command that reads a cluster prints the old or the new secrets', ({ cluster }) =>
  check([withoutTools, withoutTools], 1, async (before, after) => {
    const old = appWith(before);
    const { path } = branchOf(old.files);
    cluster.apply(await rendered(path, old.flags));
    const { files, flags } = appWith(after);
    writeFiles(path, files);
    const kubeconfig = ['--kubeconfig', cluster.kubeconfig];
    for (const command of ['snapshot', 'status', 'lock'])
      await expectNoLeak(path, command, 'app', ...flags, ...kubeconfig);
    await expectNoLeak(path, 'diff', 'app', ...flags, ...kubeconfig, '--dry-run');
    await expectNoLeak(path, 'review', '--base', 'main', '--cluster', ...kubeconfig);
  }),
);

live("diff hides copies of a Secret that is pruned, and of one's last applied values", async ({ cluster }) => {
  const annotations = (kind, name) => ({ 'argocd.argoproj.io/tracking-id': `moved:/${kind}:default/${name}` });
  const tracked = (kind, name, rest) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace: 'default', annotations: annotations(kind, name) },
    ...rest,
  });
  const rotated = (key) => tracked('Secret', 'rotated', { stringData: { key } });
  const copies = (copy) => tracked('ConfigMap', 'copies', { data: { copy } });
  const path = scratch({
    'pruned.json': tracked('Secret', 'pruned', { stringData: { key: `${MARK}-pruned` } }),
    'old/rotated.json': rotated(`${MARK}-old`),
    'old/copies.json': copies(`${MARK}-pruned and ${MARK}-old`),
    'new/rotated.json': rotated('brand-new'),
    'new/copies.json': copies('none'),
  });
  // Created, so that it keeps no record of what was applied.
  cluster.kubectl(['create', '-f', `${path}/pruned.json`]);
  cluster.kubectl(['apply', '-f', `${path}/old`]);
  cluster.kubectl(['patch', 'secret', 'rotated', '-p', quoted({ stringData: { key: 'brand-new' } })]);
  const { stdout } = await run(path, ['diff', 'new', '--app', 'moved', '--kubeconfig', cluster.kubeconfig]);
  assert.match(stdout, '(hidden) and (hidden)');
  assert.is(leakIn(stdout), undefined);
});

live.run();
