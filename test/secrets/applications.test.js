// Secrets in the values that Applications and charts give, which may never be rendered into a Secret.
import { delimiter, dirname } from 'node:path';
import * as assert from 'uvu/assert';
import { binary, suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap, reviewChange, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { leakIn, MARK } from '../support/secrets.js';

const test = suiteNeeding("secrets in Applications' values", 'helm', 'kustomize');

const ROOT = { 'root.json': application('root', { path: 'apps' }) };
const chart = (name, template, folder = name) => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
  [`${folder}/templates/a.yaml`]: template,
});
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: web\nstringData:\n  key: {{ .Values.seed }}\n';
const REMOTE = { repoURL: 'https://charts.example.com', chart: 'web', targetRevision: '1.0.0' };

async function validated(files) {
  const { path } = branchOf(files);
  const PATH = ['helm', 'kustomize', 'git'].map((name) => dirname(binary(name))).join(delimiter);
  const env = { PATH, HOME: `${path}/.git` };
  const { stdout, stderr } = await keelson(['apps', 'validate', '--offline'], { cwd: path, env });
  return stdout + stderr;
}

/** Reviews a change of the secret, and expects the parent to show that its Application changed. */
async function expectHiddenInParent(files, ...flags) {
  const { stdout, summary } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline', ...flags);
  assert.match(summary.join('\n'), /root: update Application(Set)?\/web/);
  assert.is(leakIn(stdout), undefined);
  return stdout;
}

test('a parent hides what its child puts in a Secret, also where another shard reviews the child', async () => {
  const files = (seed) => ({
    ...ROOT,
    ...chart('web', SECRET),
    'apps/web.json': application('web', { path: 'web', helm: { valuesObject: { seed } } }),
  });
  await expectHiddenInParent(files, '--shard', '1/2');
});

for (const [state, source] of Object.entries({ skipped: REMOTE, failing: { path: 'web' } })) {
  test(`a parent hides the suspect values of a ${state} child, and shows the others`, async () => {
    const files = (it) => ({
      ...ROOT,
      ...chart('web', '{{ fail "no" }}'),
      'apps/web.json': application('web', {
        ...source,
        helm: {
          values: `auth:\n  secret: ${it}1\nsalt: ${it}2\n# dsn: ${it}5\n`,
          valuesObject: {
            sentryDsn: `${it}3`,
            host: `${it.slice(-3)}.example.com`,
            secretKeyRef: { name: 'db', key: 'example' },
          },
          parameters: [{ name: 'app.credentials', value: `${it}4` }],
        },
      }),
    });
    assert.match(await expectHiddenInParent(files), 'new.example.com');
  });
}

test('a parent hides a secret parameter of which Argo CD or helm drops a part', async () => {
  for (const start of ['long$', 'a$', 'one\\two'])
    await expectHiddenInParent((it) => ({
      ...ROOT,
      ...chart('web', SECRET),
      'apps/web.json': application('web', { path: 'web', helm: { parameters: [{ name: 'seed', value: start + it }] } }),
    }));
});

test('the lines of a private key in an env file are hidden, although kustomize makes keys of them', async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${MARK}+${'A'.repeat(57)}\n${MARK}/BB==\n-----END PRIVATE KEY-----`;
  const printed = await validated({
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': 'configMapGenerator: [{name: a, envs: [a.env]}]',
    'web/a.env': `KEY="${key}"\n`,
  });
  assert.match(printed, 'error[data-key]');
  assert.is(leakIn(printed), undefined);
});

test('a parent shows a short parameter with an escaped dollar', async () => {
  const files = (value) => ({
    ...ROOT,
    ...chart('web', configMap('web')),
    'apps/web.json': application('web', { path: 'web', helm: { parameters: [{ name: 'target', value }] } }),
  });
  assert.match((await reviewChange(files('/$$1'), files('/$$2'), '--offline')).stdout, '"to": "/$$2"');
});

test("helm's error quotes no part of a writeOnly value that tpl cannot parse", async () => {
  const printed = await validated({
    ...chart('web', SECRET.replace('.Values.seed', 'tpl .Values.seed .')),
    'web/values.schema.json': { properties: { seed: { writeOnly: true } } },
    'web.json': application('web', { path: 'web', helm: { valuesObject: { seed: 'x{{Zq7swordfish' } } }),
  });
  assert.match(printed, 'error calling tpl');
  assert.not.match(printed, 'swordfish');
});

test('a parent hides the suspect values that only its live child holds', async () => {
  const web = (valuesObject) => application('web', { ...REMOTE, helm: { valuesObject } });
  const applied = web({ dsn: `${MARK}-live`, replicas: 1 });
  applied.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(applied) };
  const live = `${scratch({ 'live.json': applied })}/live.json`;
  const [files, change] = [
    { ...ROOT, 'apps/web.json': web({ replicas: 1 }) },
    { 'apps/web.json': web({ replicas: 2 }) },
  ];
  const { stdout } = await reviewChange(files, change, '--offline', '--live', live);
  assert.match(stdout, 'valuesObject.dsn');
  assert.is(leakIn(stdout), undefined);
});

test("kustomize's errors show no value of the objects that they print", async () => {
  const map = (namespace, name = 'a') => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace },
    data: { seed: MARK },
  });
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec: { containers: [{ name: 'a' }] } };
  const patch = (kind, text) => ({ patches: [{ target: { kind }, patch: `kind: any\nmetadata: {name: a}\n${text}` }] });
  for (const [items, settings, shown] of [
    [[map('a'), map('b')], { namespace: 'z' }, 'ID conflict: ConfigMap a\n'],
    [[map('a')], patch('ConfigMap', `data: seed:${MARK}`), 'node contents: (hidden)'],
    [[pod], patch('Pod', `spec: {containers: {name: ${MARK}}}`), 'node contents: name: (hidden)'],
    [[map('a')], patch('ConfigMap', 'data: {1: a}'), '(hidden): json: unsupported type'],
  ]) {
    const printed = await validated({
      'web.json': application('web', { path: 'web' }),
      'web/kustomization.yaml': { resources: ['a.yaml'], ...settings },
      'web/a.yaml': { apiVersion: 'v1', kind: 'List', items },
    });
    assert.match(printed, shown);
    assert.is(leakIn(printed), undefined);
  }
});

test("a chart's Secret that has merged with a ConfigMap stays hidden", async () => {
  const files = (it) => ({
    'web.json': application('web', { path: 'web' }),
    ...chart('web', `kind: "Secret"\ndata:\n  a: ${it}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n`),
  });
  const { stdout, summary } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`));
  assert.equal([summary, leakIn(stdout)], [['web: update ConfigMap/a'], undefined]);
});

test("helm's errors quote no file for tpl, and no line of a Secret or a credential", async () => {
  const pem = '{{ "-----BEGIN CERTIFICATE-----\\nAAAA\\n-----END CERTIFICATE-----" }}';
  const head = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n';
  for (const template of [
    '{{ tpl (.Files.Get "a.ini") . }}',
    `${head.replace('Pod', 'Secret')}stringData:\n  ca: |\n    ${pem}\n  seed: ${MARK}\ntype: Opaque\n`,
    `${head}spec:\n  env:\n    - name: DB_PASSWORD\n      value: ${MARK}\n   image: a\n`,
    `${head}spec:\n  a: Authorization: Bearer ${MARK}\n`,
  ]) {
    const printed = await validated({
      ...chart('web', template),
      'web/a.ini': `seed = ${MARK}\nhost = {{ .Values.db.host }}\n`,
      'web.json': application('web', { path: 'web' }),
    });
    assert.match(printed, 'helm failed');
    assert.is(leakIn(printed), undefined);
  }
});

test("a parent hides a child's secrets when the change breaks its Application", async () => {
  const web = (valuesObject) => application('web', { path: 'web', helm: { valuesObject } });
  const sound = web({ seed: MARK });
  const rotated = web({ seed: MARK, password: `${MARK.toUpperCase()}-a`, dbSecret: `b-${MARK.toUpperCase()}` });
  for (const broken of [
    { ...sound, kind: 'Aplication' },
    { ...sound, spec: undefined, specs: sound.spec },
    { ...rotated, spec: { ...rotated.spec, source: undefined }, source: rotated.spec.source },
  ]) {
    const files = { ...ROOT, ...chart('web', SECRET), 'apps/web.json': sound };
    const { stdout } = await reviewChange(files, { 'apps/web.json': broken });
    assert.match(stdout, 'seed');
    assert.not.match(stdout, new RegExp(MARK, 'i'));
  }
});

test('the end of wrapped base64 in an env file is not shown as a key', async () => {
  const files = {
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': 'secretGenerator: [{name: a, envs: [a.env]}]',
    'web/a.env': 'A=b\n',
  };
  for (const quote of ['', '"']) {
    const { stdout } = await reviewChange(files, {
      'web/a.env': `KEY=${quote}${'a'.repeat(76)}\n${MARK}==${quote}\nNEXT=\n${MARK}${MARK}\n`,
    });
    assert.equal([stdout.includes('data.NEXT'), leakIn(stdout)], [true, undefined]);
  }
});

test("helm's error quotes no part of a writeOnly value that tpl cannot run", async () => {
  const printed = await validated({
    ...chart('web', '{{ tpl (printf "a: b\\nseed: %s" .Values.seed) . }}'),
    'web/values.schema.json': { properties: { seed: { writeOnly: true } } },
    'web.json': application('web', { path: 'web', helm: { valuesObject: { seed: 'x{{.Zq7swordfish.a}}' } } }),
  });
  assert.match(printed, 'tpl function execution');
  assert.not.match(printed, 'swordfish');
});

test('a parent hides a password under a misspelt value', async () => {
  const files = (vaule) => ({
    ...ROOT,
    ...chart('web', configMap('a')),
    'apps/web.json': application('web', { path: 'web', helm: { parameters: [{ name: 'a.password', vaule }] } }),
  });
  const { stdout } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
  assert.match(stdout, 'parameters[0].vaule');
  assert.is(leakIn(stdout), undefined);
});

test('a --set that finds no place is not quoted', async () => {
  const cwd = branchOf({
    ...chart('web', SECRET),
    'keelson.yaml': { version: 1, name: 'a', namespace: 'a', components: { web: { helm: { chart: './web' } } } },
  }).path;
  const env = { PATH: dirname(binary('helm')) };
  const { stdout } = await keelson(['validate', '--set', `web.users[1].seed=${MARK}`], { cwd, env });
  assert.match(stdout, 'would leave a gap');
  assert.is(leakIn(stdout), undefined);
});

test("an ApplicationSet's error hides a generator's password", async () => {
  const { spec, ...rest } = application('web', { path: '{{ fail (printf "no host in %v" .) }}' });
  const generators = [{ git: { repoURL: spec.source.repoURL, revision: 'HEAD', files: [{ path: 'envs/*.yaml' }] } }];
  const template = { metadata: { name: 'web' }, spec };
  const printed = await validated({
    'set.json': { ...rest, kind: 'ApplicationSet', spec: { goTemplate: true, generators, template } },
    'envs/a.yaml': `password: ${MARK}\n`,
  });
  assert.match(printed, 'no host in map[password:(hidden)');
});

test("an ApplicationSet's error quotes its template's actions, and no text in or beside them", async () => {
  for (const [value, shown] of [
    [`db://{{.user}}:${MARK}@{{ .host }}`, '{{.user}}…{{ .host }}'],
    [`db://{{.user}:${MARK}@{{ .host }}`, '{{.user…{{ .host }}'],
    [`{{ .seed | default "${MARK}-a" }}`, '{{ .seed | default (hidden) }}'],
    [`{{ .missing${' | lower'.repeat(12)} }}`, '{{ .missing | lower'],
    ['{{ path[0] }}', '{{ path[0] }}'],
    [`{{ index .labels "team" }}{{${MARK}\n{{ ${MARK} }}`, '{{ index .labels "team" }}…{{…'],
  ]) {
    const { spec, ...rest } = application('web', { path: 'web', helm: { parameters: [{ name: 'a', value }] } });
    const set = {
      goTemplate: true,
      goTemplateOptions: ['missingkey=error'],
      generators: [{ list: { elements: [{ user: 'a' }] } }],
      template: { metadata: { name: 'web' }, spec },
    };
    const printed = await validated({ 'set.json': { ...rest, kind: 'ApplicationSet', spec: set } });
    assert.match(printed, `in the template ${shown}`);
    assert.is(leakIn(printed), undefined);
  }
});

test('a parent hides a suspect value that a repeated key overrides', async () => {
  await expectHiddenInParent((it) => ({
    ...ROOT,
    'apps/web.json': application('web', { ...REMOTE, helm: { values: `auth:\n  secret: ${it}\nauth:\n  user: a\n` } }),
  }));
});

test('a parent hides the suspect values of an ApplicationSet whose apps are not known', async () => {
  const files = (it) => {
    const { spec, ...rest } = application('web', {
      ...REMOTE,
      helm: { values: `host: {{name}}\nsalt: ${it}-long-enough\n` },
    });
    const template = { metadata: { name: '{{name}}' }, spec };
    const generators = [{ scmProvider: { github: { organization: 'team' } } }];
    return { ...ROOT, 'apps/web.json': { ...rest, kind: 'ApplicationSet', spec: { generators, template } } };
  };
  await expectHiddenInParent(files);
});

test('a parent hides the values of children that the change does not reach', async () => {
  const web = application('web', { path: 'web', helm: { valuesObject: { seed: MARK } } });
  const adopted = await reviewChange({ ...chart('web', SECRET), 'apps/web.json': web }, ROOT);
  assert.match(adopted.stdout, '"seed": "(hidden)"');

  const { spec } = application('', { path: 'web', helm: { parameters: [{ name: 'seed', value: '{{seed}}' }] } });
  const files = (...seeds) => {
    const generators = [{ list: { elements: seeds.map((seed, id) => ({ id: `${id}`, seed })) } }];
    const template = { metadata: { name: 'web-{{id}}' }, spec };
    return {
      ...ROOT,
      ...chart('web', SECRET),
      'apps/web.json': { ...web, kind: 'ApplicationSet', spec: { generators, template } },
    };
  };
  const { stdout } = await reviewChange(files('first', MARK), files('other', MARK, 'third'));
  assert.match(stdout, 'list.elements');
  assert.is(leakIn(stdout), undefined);
});

test('a parent hides a secret that is a number, and the live value that a secret replaces', async () => {
  const web = (seed) => application('web', { path: 'web', helm: { valuesObject: { seed } } });
  const files = (seed) => ({
    ...ROOT,
    ...chart('web', SECRET.replace('seed', 'seed | quote')),
    'apps/web.json': web(seed),
  });
  const live = `${scratch({ 'live.json': web(482911) })}/live.json`;
  for (const flags of [[], ['--live', live]]) {
    const { stdout } = await reviewChange(files(482912), files(482913), ...flags);
    assert.match(stdout, 'valuesObject.seed');
    assert.not.match(stdout, '48291');
  }
});

test("a review hides a credential beside an Application's source, and the password of a remote base", async () => {
  const web = (more) => ({ 'web.json': application('web', { path: 'web' }, more) });
  const overlay = (namePrefix) => ({
    'web/kustomization.yaml': { namePrefix, resources: [`https://ci:a/${MARK}@git.example.com/a.git//web?ref=v1`] },
  });
  const { stdout } = await reviewChange(
    { ...web(), ...overlay('a-') },
    { ...web({ info: [{ name: 'adminPassword', value: `${MARK}-2` }] }), ...overlay('b-') },
    '--offline',
  );
  for (const shown of ['adminPassword', 'git.example.com/a.git at v1']) assert.match(stdout, shown);
  assert.is(leakIn(stdout), undefined);
});

test("Argo CD's own Secrets do not hide where an Application goes", async () => {
  const stringData = { name: 'east', server: 'https://east.example.com', config: MARK };
  const metadata = { name: 'east', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } };
  const files = (server, value) => ({
    ...ROOT,
    'apps/east.json': { apiVersion: 'v1', kind: 'Secret', metadata, stringData },
    'apps/web.json': application('web', { path: 'web' }, { destination: { server }, info: [{ name: 'a', value }] }),
    'web/a.yaml': configMap('a'),
  });
  const { apps } = await reviewChange(files('https://kubernetes.default.svc', 'a'), files(stringData.server, MARK));
  const { fields } = apps.find(({ name }) => name === 'root').changes.find(({ kind }) => kind === 'Application');
  assert.equal(
    fields.map(({ to }) => to),
    [stringData.server, '(hidden)'],
  );
});

test("a literal among a secretGenerator's files is not quoted, and a missing file is", async () => {
  const output = await validated({
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': `secretGenerator:\n  - name: a\n    files:\n      - a=${MARK}\n      - b=tls.key\n`,
  });
  assert.match(output, 'web/tls.key does not exist');
  assert.is(leakIn(output), undefined);
});

const PIN = { type: 'string', writeOnly: true };
const pinned = (schema, folder = 'web', value = '.Values.pin') => ({
  ...chart('web', configMap('web', `{{ ${value} | quote }}`), folder),
  [`${folder}/values.schema.json`]: schema,
});
const inWeb = (helm) => ({ 'web.json': application('web', { path: 'web', helm }) });
const withSchema = (schema) => (pin) => ({ ...pinned(schema), ...inWeb({ valuesObject: { pin } }) });

for (const [where, files] of Object.entries({
  'in a branch': withSchema({ properties: { pin: { anyOf: [PIN, { type: 'null' }] } } }),
  'behind references': withSchema({
    allOf: [{ $ref: '#/definitions/a' }],
    definitions: { a: { properties: { pin: PIN, next: { $ref: '#/definitions/a' } } } },
  }),
  'under a pattern': withSchema({ patternProperties: { '^pin': PIN } }),
  'in a file parameter': (pin) => ({
    ...pinned({ properties: { pin: PIN } }),
    ...inWeb({ fileParameters: [{ name: 'pin', path: 'pin.txt' }] }),
    'web/pin.txt': pin,
  }),
  "in a subchart's global": (pin) => ({
    ...chart('top', configMap('top'), 'web'),
    ...pinned({ properties: { global: { properties: { pin: PIN } } } }, 'web/charts/web', '.Values.global.pin'),
    ...inWeb({ valuesObject: { global: { pin } } }),
  }),
  'in a chart that kustomize inflates': (pin) => ({
    ...pinned({ properties: { pin: PIN } }, 'web/charts/web'),
    ...inWeb(),
    'web/charts/web/values.yaml': {},
    'web/kustomization.yaml': { helmCharts: [{ name: 'web', valuesInline: { pin } }] },
    'keelson.repo.yaml': {
      version: 1,
      instances: { a: { roots: [{ path: 'web.json' }], settings: { 'kustomize.buildOptions': '--enable-helm' } } },
    },
  }),
})) {
  test(`a chart's writeOnly value is hidden ${where}`, async () => {
    const { stdout } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`));
    assert.match(stdout, 'data.key', stdout);
    assert.is(leakIn(stdout), undefined);
  });
}

test('a parent hides a writeOnly value among values that do not parse', async () => {
  await expectHiddenInParent((it) => ({
    ...ROOT,
    ...chart('web', configMap('a')),
    'web/values.schema.json': { properties: { seed: { writeOnly: true } } },
    'apps/web.json': application('web', { path: 'web', helm: { values: `seed: ${it}\nhosts: [a\n` } }),
  }));
});

test('a writeOnly number is hidden as helm prints it', async () => {
  const files = withSchema({ properties: { pin: { writeOnly: true } } });
  const { stdout } = await reviewChange(files(81726351), files(81726352));
  assert.match(stdout, 'data.key');
  assert.not.match(stdout, '172635');
});

test('the values of an app that is not rendered hide a secret in any form of text', async () => {
  const files = (it) => {
    const valuesObject = {
      a: `- name: ADMIN_PASSWORD\n  value: ${it}1\n`,
      b: `run --db-password ${it}2`,
      c: `<password>${it}3</password>`,
      d: { key: 'DB_PASSWORD', value: `${it}4` },
      e: `public-${it.slice(-3)}`,
      f: { Authorization: `Bearer ${it}5`, existingPassword: `${it}6` },
      g: `port 1\nrequirepass ${it}7\n`,
      h: `-Dapp.secret.value=${it}8`,
      i: { dsn: `${it}9`, alias: `${it}9` },
      n: [
        { name: 'env[0].name', value: 'AUTH_SECRET' },
        { name: 'env[0].value', value: `${it}n`, salt: `${it}o` },
        { name: 'env[1].name', value: 'TOKEN_MODE' },
        { name: 'env[1].value', value: it.slice(-3) },
        { name: 'mode', value: it.slice(-3) },
      ],
      j: `secret    ${it}j`,
      k: `<property name="secret" value="${it}k"/>`,
      l: `<name>fs.secret.key</name>\n<value>${it}l</value>`,
      m: { Name: 'github', Key: 'SALT', Value: `${it}m` },
    };
    return { 'web.json': application('web', { ...REMOTE, helm: { valuesObject } }) };
  };
  const { stdout } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
  assert.match(stdout, 'public-new');
  assert.match(stdout, '"to": "new"');
  assert.is(leakIn(stdout), undefined);
});

test('the values file of an app that is not rendered hides keys, Secrets and mistyped entries', async () => {
  const sources = [{ ...REMOTE, helm: { valueFiles: ['$v/values.yaml'] } }, { ref: 'v' }];
  for (const values of [
    { jwks: [{ kty: 'EC', d: MARK }] },
    { lines: ['-----BEGIN PRIVATE KEY-----', `${MARK}${MARK}`, '-----END PRIVATE KEY-----'] },
    { extra: [{ kind: 'Secret', stringData: { version: MARK } }] },
    { extra: [{ kind: 'Secret', stringData: null, seed: MARK }] },
    { auth: { [`password:${MARK}`]: null } },
  ]) {
    const files = { 'web.json': application('web', sources), 'values.yaml': { a: 1 } };
    const { stdout, summary } = await reviewChange(files, { 'values.yaml': { a: 1, ...values } }, '--offline');
    assert.equal([summary, leakIn(stdout)], [['web: update File/values.yaml'], undefined]);
  }
});

test('a credential is known by its name in a header, a flag, a configuration file and a parameter', async () => {
  for (const helm of [
    (it) => ({ valuesObject: { headers: { Authorization: `Bearer ${it}` } } }),
    (it) => ({ valuesObject: { headers: [{ name: 'Authorization', value: `Basic ${it}` }] } }),
    (it) => ({ valuesObject: { headers: [{ key: 'Authorization', value: `Bearer 12|${it}` }] } }),
    ...['password   = "X"', 'HTTP_Passwd  X', '<password>X</password>', '{--password=X,-v}'].map((line) => (it) => ({
      valuesObject: { config: `a\n${line.replace('X', it)}\n` },
    })),
    ...[
      'db { password = "X" }',
      '<a name="password" value="X"/>',
      "run --password 'two words X'",
      'password\uff1aX',
      'password => "X"',
      "$a['password'] = 'X';",
      "define( 'DB_PASSWORD', 'X' );",
      '<name>a.Password</name><value>X</value>',
      'proxy_set_header Authorization  \t  "Bearer X";',
      'db { password   =>   "X" }',
      'headers => { "Authorization" => "Bearer X" }',
      'password = """\nX\n"""',
    ].map((line) => (it) => ({ valuesObject: { config: line.replace('X', it) } })),
    ...[
      'host: {{ .a }}.test\nenv:\n- name: DB_PASSWORD\n  {{- if .b }}\n  value: X\n  {{- end }}',
      'host: {{ .a }}.test\nenv:\n- {name: DB_PASSWORD, value: X}',
      '# env:\n# - value: "X"\n#   name: DB_PASSWORD\na: 1',
      '# - kind: Secret\n#   stringData:\n#     b: c\n\n#     a: X\na: 1',
      'env:\n- name: DB_PASSWORD\n  # value: X\n  valueFrom: {}',
      'a:\n  password: >-\n    X\na: 1',
      'a:\n  password: &p X\na: 1',
    ].map((text) => (it) => ({ values: text.replace('X', it) })),
    (it) => ({ valuesObject: { Authorization: { values: [`Bearer ${it}`] } } }),
    (it) => ({
      valuesObject: { a: { name: 'github', key: 'API_TOKEN', value: it }, b: { Name: 'TOKEN', Value: `2${it}` } },
    }),
    (it) => ({ valuesObject: { authorization: [{ name: 'DB_PASSWORD', value: it }] } }),
    (it) => ({ parameters: [{ name: 'a.password' }, { value: it }] }),
    (it) => ({ valuesObject: { password: `{{ .a | default "${it}" }}` } }),
    (it) => ({ valuesObject: { a: { [`password:${it}`]: null }, b: { password: it, [MARK]: null } } }),
    (it) => ({ valuesObject: { password: { [it]: null }, a: it.slice(-3) } }),
    (it) => ({ valuesObject: { authTokens: [it], 'password\u200b': `${it}2` } }),
    (it) => ({ valuesObject: { args: ['-password', it], patch: [{ path: '/data/token', value: `${it}2` }] } }),
    (it) => ({ parameters: [{ name: 'env.API_TOKEN.value', value: it }] }),
    (it) => ({ valuesObject: { OTEL_HEADERS: `Authorization=Basic%20${it}` } }),
    (it) => ({ parameters: ['--password', it].map((value, at) => ({ name: `args[${at}]`, value })) }),
    (it) => ({ valuesObject: { a: { target: { kind: 'Secret' }, patch: `kind: any\ndata: {a: ${it}}` } } }),
    (it) => ({ values: `probe: 'curl -H "Authorization: token ${it}" localhost'\n` }),
    (it) => ({
      parameters: [
        { name: 'env[0].value', value: it },
        { name: 'env[0].name', value: 'DB_PASSWORD' },
      ],
    }),
  ]) {
    await expectHiddenInParent((it) => ({
      ...ROOT,
      ...chart('web', configMap('a')),
      'apps/web.json': application('web', { path: 'web', helm: helm(it) }),
    }));
  }
});

test("an Application's password stays hidden in its app's objects", async () => {
  const helm = (it) => ({ parameters: [{ name: 'db.password', value: it }] });
  const web = chart('web', configMap('a', '{{ .Values.db.password }}'));
  for (const files of [
    (it) => ({ ...web, ...inWeb(helm(it)) }),
    (it) => ({ ...web, ...inWeb(helm(`a$$b\\,${it}`)) }),
    (it) => ({ ...web, ...inWeb({ fileParameters: [{ name: 'db.password', path: 'a.txt' }] }), 'web/a.txt': it }),
    (it) => ({ ...web, ...inWeb(), 'web/.argocd-source.yaml': { helm: helm(it) } }),
  ]) {
    const { stdout, summary } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
    assert.match(summary.join(), 'update ConfigMap/a');
    assert.is(leakIn(stdout), undefined);
  }
});

test('a value that kustomize copies from a Secret that it does not print is hidden', async () => {
  const files = (it) => ({
    'web.json': application('web', { path: 'web' }),
    'web/a.yaml': configMap('a'),
    'web/kustomization.yaml': JSON.stringify({
      resources: ['a.yaml'],
      secretGenerator: [
        {
          name: 'b',
          literals: [`key=${it}`],
          options: { annotations: { 'config.kubernetes.io/local-config': 'true' } },
        },
      ],
      replacements: [
        {
          source: { kind: 'Secret', fieldPath: 'data.key' },
          targets: [{ select: { name: 'a' }, fieldPaths: ['data.key'] }],
        },
      ],
    }),
  });
  const { stdout, summary } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`));
  assert.equal([summary, leakIn(stdout)], [['web: update ConfigMap/a'], undefined]);
});

test("a weak password does not hide an image of its name, and nginx's proxy_pass is no password", async () => {
  const files = (version) => ({
    ...chart('web', configMap('a', '{{ printf "%s %s" .Values.image .Values.conf | quote }}')),
    ...inWeb({
      valuesObject: { password: 'postgres', image: `postgres:${version}`, conf: `proxy_pass http://v${version};` },
    }),
  });
  assert.match((await reviewChange(files(15), files(16))).stdout, '"to": "postgres:16 proxy_pass http://v16;"');
});

test("the name of a Secret's key stays readable in an app's objects", async () => {
  const files = (secretKey) => ({
    ...chart('web', configMap('a', '{{ .Values.secretKey }}')),
    ...inWeb({ valuesObject: { secretKey } }),
  });
  assert.match((await reviewChange(files('password'), files('redis-password'))).stdout, '"to": "redis-password"');
});

test("a partial render does not show a secretGenerator's files, whatever their names", async () => {
  const files = (it) => ({
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': JSON.stringify({
      components: ['https://git.example.com/other//a?ref=v1'],
      secretGenerator: [{ name: 'a', files: ['docker.json', 'values.yaml'] }],
    }),
    'web/docker.json': { auth: it },
    'web/values.yaml': `pw: ${it}\n`,
  });
  const { stdout, unreviewed } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
  assert.equal(
    unreviewed.map(({ file }) => file),
    ['web/docker.json', 'web/values.yaml'],
  );
  assert.is(leakIn(stdout), undefined);
});

test("a review of one environment hides the others' secrets in their parent", async () => {
  const parameters = (it) => [
    { name: 'env', string: 'prod' },
    { name: 'set', map: { 'a.seed': it } },
  ];
  const files = (it) => ({
    ...ROOT,
    'web/keelson.yaml': { version: 1, components: { a: { template: './a' } }, environments: { dev: {}, prod: {} } },
    'web/a/values.yaml': 'seed: none\n',
    'web/a/a.yaml.hbs': SECRET.replace(' .Values.seed ', 'values.seed'),
    'apps/web.json': application('web', { path: 'web', plugin: { name: 'keelson', parameters: parameters(it) } }),
  });
  await expectHiddenInParent(files, '--env', 'dev');
});

test('a parent hides the suspect values of a set without apps, and the items of a writeOnly list', async () => {
  await expectHiddenInParent((it) => {
    const { spec, ...rest } = application('web', { ...REMOTE, helm: { valuesObject: { oidc: { secret: it } } } });
    const set = { generators: [{ list: { elements: [] } }], template: { metadata: { name: 'a' }, spec } };
    return { ...ROOT, 'apps/web.json': { ...rest, kind: 'ApplicationSet', spec: set } };
  });
  await expectHiddenInParent((it) => ({
    ...ROOT,
    ...chart('web', configMap('a', '{{ first .Values.codes }}')),
    'web/values.schema.json': { properties: { codes: { prefixItems: [{ writeOnly: true }] } } },
    'apps/web.json': application('web', { path: 'web', helm: { parameters: [{ name: 'codes', value: `{${it},b}` }] } }),
  }));
});

test('credentials are hidden in values of the wrong type', async () => {
  for (const helm of [
    (it) => ({ valuesObject: `password: ${it}\n` }),
    (it) => ({ parameters: [`db.password=${it}`] }),
    (it) => ({ values: `user: app password: ${it} host: db\n` }),
  ]) {
    const files = (it) => ({ ...ROOT, 'apps/web.json': application('web', { ...REMOTE, helm: helm(it) }) });
    const { stdout } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
    assert.match(stdout, 'Application');
    assert.is(leakIn(stdout), undefined);
  }
});

test('a finding about an Application quotes none of its values', async () => {
  const web = (helm) =>
    'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n' +
    `  project: default\n  destination: {name: in-cluster}\n  source:\n    repoURL: https://charts.example.com\n` +
    `    chart: web\n    targetRevision: 1.0.0\n    helm:${helm}\n`;
  for (const helm of [
    '\n      parameters:\n        - name: seed\n          value: 90817263',
    ' {skipCrds: maybe, valuesObject: {seed: a90817263}}',
  ]) {
    for (const files of [{ ...ROOT, 'apps/web.yaml': web(helm) }, { 'web.yaml': web(helm) }]) {
      const output = await validated(files);
      assert.match(output, /must be (a string|true or false)/);
      assert.not.match(output, '90817263');
    }
  }
});

test("helm's error hides the suspect values of the chart, its subcharts and its file parameters", async () => {
  const failing = (value) => `{{ fail (printf "bad password %s" ${value}) }}`;
  const values = `auth:\n  jwt_secret: ${MARK}\n  userKey: password\n`;
  const own = (folder) => ({
    ...chart('web', failing('.Values.auth.jwt_secret'), folder),
    [`${folder}/values.yaml`]: values,
  });
  for (const files of [
    { ...inWeb(), ...own('web') },
    { ...inWeb(), ...chart('top', configMap('a'), 'web'), ...own('web/charts/web') },
    {
      ...inWeb({ fileParameters: [{ name: 'token', path: 'token.txt' }] }),
      ...chart('web', failing('.Values.token')),
      'web/token.txt': MARK,
    },
    {
      ...inWeb(),
      ...own('web/charts/web'),
      'web/kustomization.yaml': 'helmCharts: [{name: web}]\n',
      'keelson.repo.yaml': {
        version: 1,
        instances: { a: { roots: [{ path: 'web.json' }], settings: { 'kustomize.buildOptions': '--enable-helm' } } },
      },
    },
  ])
    assert.match(await validated(files), 'bad password (hidden)');
});

test('a name counts as a step of a parameter, in a comment, and in camel case', async () => {
  for (const helm of [
    ...['encryption.keys[0]', 'app.key.value', 'apiKeys.openai', 'passwords.admin'].map((name) => (value) => ({
      parameters: [{ name, value }],
    })),
    (it) => ({ values: `a: 1\n# Until the move:\n# secrets:\n#   db: ${it}\n` }),
    (it) => ({ values: `args:\n  # - --password\n  # - ${it}\n` }),
  ])
    await expectHiddenInParent((it) => ({
      ...ROOT,
      'apps/web.json': application('web', { ...REMOTE, helm: helm(it) }),
    }));
  for (const values of ['standbyPass: SECRET', 'Authorization: "Bearer  SECRET"', '# apiKeys:\n#   - SECRET']) {
    await expectHiddenInParent((it) => ({
      ...ROOT,
      ...chart('web', configMap('a')),
      'apps/web.json': application('web', { path: 'web', helm: { values: values.replace('SECRET', it) } }),
    }));
  }
});

test('output that does not parse shows no decoded secret, and no short line of one', async () => {
  for (const [password, filter] of [
    [Buffer.from(`"q7Rk2x: `).toString('base64'), 'b64dec'],
    ['a\n"q7Rk2x: ', 'toString'],
  ]) {
    const output = await validated({
      ...inWeb({ valuesObject: { dbSecret: password } }),
      ...chart('web', configMap('a', `{{ .Values.dbSecret | ${filter} }}`)),
    });
    assert.match(output, 'the chart printed');
    assert.not.match(output, 'q7Rk2x');
  }
});

test("kustomize's error about one literal quotes none", async () => {
  const configMapGenerator = [{ name: 'a', literals: [`password=${MARK}`, `token: ${MARK}`] }];
  const output = await validated({ ...inWeb(), 'web/kustomization.yaml': JSON.stringify({ configMapGenerator }) });
  assert.match(output, 'expected key=value');
  assert.is(leakIn(output), undefined);
});

test("a parent's file shows no value that its child puts in a Secret, though the child stays as it is", async () => {
  const patch = (replicas) =>
    `- {op: add, path: /spec/source/helm, value: {valuesObject: {seed: ${MARK}}}}\n# ${replicas}\n`;
  const files = (version) => ({
    ...ROOT,
    ...chart('web', SECRET),
    'apps/web.json': application('web', { path: 'web' }),
    'apps/kustomization.yaml': {
      resources: ['web.json', `https://127.0.0.1:1/${version}/install.yaml`],
      patches: [{ target: { kind: 'Application' }, patch: patch(version) }],
    },
  });
  const { stdout, summary } = await reviewChange(files('v1'), files('v2'), '--offline');
  assert.match(summary.join('\n'), 'update File/apps/kustomization.yaml');
  assert.is(leakIn(stdout), undefined);
});

test("the repository file's change shows no value that a child puts in a Secret", async () => {
  const child = application('web', { path: 'web', helm: { valuesObject: { seed: '{{ .Values.seed }}' } } });
  const files = (seed) => ({
    ...chart('web', SECRET),
    ...chart('root', JSON.stringify(child, null, 1)),
    'keelson.repo.yaml': {
      version: 1,
      instances: { a: { roots: [{ path: 'root', helm: { valuesObject: { seed } } }] } },
    },
  });
  const { stdout, repositoryFile } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
  assert.is(repositoryFile.fields.length, 1);
  assert.is(leakIn(stdout), undefined);
});

test("a credential is known after any flag, in a directive, and past a comment on its variable's name", async () => {
  const texts = (it) => [
    `exporter --redis.password ${it}1 --verbose`,
    `exporter -password ${it}2 -verbose`,
    `dump --password \\\n  ${it}3\n`,
    `requirepass ${it}4 # prod\n`,
    `password "a ${it}5"\n`,
    `set password "${it}!Tuna4fish5bones"\n`,
    `run -password /${it}9 -v`,
    `  proxy_set_header  X-Auth-Token ${it.replace('-', '')}6Tuna4;\n`,
  ];
  const variables = (it) => [`- name: OIDC_SECRET # new\n  value: ${it}7\n`, `[{"name":"APP_KEY","value":"${it}8"}]`];
  const parentOf = (source, lists) => (it) => ({
    ...ROOT,
    ...chart('web', configMap('a')),
    'apps/web.json': application('web', { ...source, helm: { valuesObject: { texts: lists(it) } } }),
  });
  await expectHiddenInParent(parentOf({ path: 'web' }, texts));
  await expectHiddenInParent(parentOf(REMOTE, variables));
});

test('a quoted line of an app file shows no credential whose name is on another line', async () => {
  for (const values of [
    'env:\n        - name: DB_PASSWORD\n          value: 918273645501',
    'password:\n        Sword-918273',
  ]) {
    const cwd = scratch({
      'keelson.yaml': `version: 1\ncomponents:\n  web:\n    template: ./t\n    values:\n      ${values}\n`,
      't/values.schema.json': {
        properties: { env: { type: 'array', default: [] }, password: { type: 'string', pattern: '^a' } },
      },
      't/a.yaml.hbs':
        'apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - name: a\n      image: a\n      env: {{values.env}}\n',
    });
    const { code, stdout, stderr } = await keelson(['validate'], { cwd });
    assert.equal([code, /must (match|be a string)/.test(stdout + stderr)], [1, true]);
    assert.not.match(stdout + stderr, '918273');
  }
});

test("a literal that folds into a generator's type is hidden", async () => {
  const files = (more) => ({
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': `secretGenerator:\n- name: a\n  literals:\n    - A=a\n  type: Opaque\n${more}`,
  });
  const { stdout } = await reviewChange(files(''), files(`    - B=${MARK}\n`));
  assert.match(stdout, 'Opaque - B=(hidden)');
});

test("helm's error quotes no file that a template cannot use, also through kustomize", async () => {
  const inflating = {
    'web.json': application('web', { path: '.' }),
    'kustomization.yaml': { helmGlobals: { chartHome: '.' }, helmCharts: [{ name: 'web' }] },
  };
  for (const [template, text] of [
    ['{{ tpl (.Files.Get "a.conf") . }}', `seed: ${MARK}\ntext: {{ $labels.instance }}\n`],
    ['{{ range .Files.Get "a.conf" }}{{ end }}', `DB_PASSWORD=${MARK}\nAPI_TOKEN=${MARK}2\n`],
  ]) {
    for (const app of [inWeb(), inflating]) {
      const output = await validated({ ...app, ...chart('web', template), 'web/a.conf': text });
      assert.match(output, /(helm|kustomize) failed/);
      assert.is(leakIn(output), undefined);
    }
  }
});

test("a skipped app shows no password of its hand-applied set's generator", async () => {
  const { spec, ...rest } = application('web', { ...REMOTE, helm: { valuesObject: { auth: '{{password}}' } } });
  const setOf = (generator) => ({
    'set.json': {
      ...rest,
      kind: 'ApplicationSet',
      spec: { generators: [generator], template: { metadata: { name: 'web' }, spec } },
    },
  });
  const git = { repoURL: URL, revision: 'HEAD', files: [{ path: 'env.json' }] };
  for (const files of [
    (password) => setOf({ list: { elements: [{ password }] } }),
    (password) => ({ ...setOf({ git }), 'env.json': { password } }),
  ]) {
    const { stdout, summary } = await reviewChange(files(`${MARK}-old`), files(`${MARK}-new`), '--offline');
    assert.equal(summary, ['web: update Application/web']);
    assert.is(leakIn(stdout), undefined);
  }
});

test("a dashboard's words stay in helm's error", async () => {
  const template = '{{ .Files.Get "a.json" }}{{ .Values.service.host }}';
  const output = await validated({
    ...inWeb(),
    ...chart('web', template),
    'web/a.json': { tags: [{ key: 'service' }] },
  });
  assert.match(output, '.Values.service.host');
});

const MARKS_SEED = { 'web/values.schema.json': { properties: { seed: { type: 'string', writeOnly: true } } } };

test('a writeOnly value is hidden, however early its render ends', async () => {
  const parameters = (seed) => [{ name: 'seed', value: seed }];
  for (const sourceOf of [
    (seed) => ({ helm: { valueFiles: ['gone.yaml'], parameters: parameters(seed) } }),
    (seed) => ({ helm: { valueFiles: ['https://files.example.com/a.yaml'], valuesObject: { seed } } }),
    (seed) => ({ helm: { valueFiles: ['$none/a.yaml'], values: `seed: ${seed}\n` } }),
    (seed) => ({ plugin: { name: 'other', env: [{ name: 'HELM_VALUES', value: `seed: ${seed}\nbroken: [` }] } }),
    (seed) => ({ plugin: { name: 'keelson', parameters: [{ name: 'sett', map: { 'web.seed': seed } }] } }),
  ]) {
    await expectHiddenInParent((seed) => ({
      ...ROOT,
      ...chart('web', SECRET),
      ...MARKS_SEED,
      'apps/web.json': application('web', { path: 'web', ...sourceOf(seed) }),
    }));
  }
});

test('the values file of a skipped app shows no writeOnly value', async () => {
  const files = (it) => ({
    ...chart('web', SECRET),
    ...MARKS_SEED,
    'web/values.yaml': `seed: ${MARK}-${it}\nlevel: ${it}-level\n`,
    'web.json': application('web', { path: 'web', plugin: { name: 'other' } }),
  });
  const { stdout } = await reviewChange(files('old'), files('new'), '--offline');
  assert.match(stdout, 'new-level');
  assert.is(leakIn(stdout), undefined);
});

test("a login in a registry's address is hidden, though it has no scheme", async () => {
  const files = (password) => ({
    ...ROOT,
    'apps/web.json': application('web', {
      ...REMOTE,
      repoURL: `bot@example.com:${password}@registry.example.com/charts`,
    }),
  });
  await expectHiddenInParent(files);
  const { stdout } = await keelson(['apps', 'list', '--offline'], { cwd: branchOf(files(MARK)).path });
  assert.match(stdout, ' registry.example.com/charts');
  assert.is(leakIn(stdout), undefined);
});

test.run();
