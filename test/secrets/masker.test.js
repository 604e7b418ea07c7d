import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { stringify } from 'yaml';
import { credentialsOnLines } from '../../src/secrets/credentials-in-text.ts';
import { InputError, NoAnswerError } from '../../src/index.ts';
import { LAST_APPLIED } from '../../src/kube/last-applied.ts';
import { Masker } from '../../src/secrets/masker.ts';
import { Run } from '../../src/workspace/run.ts';
import { ECHO, echoApp } from '../support/apps.js';
import { keelson } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const base64 = (text) => Buffer.from(text).toString('base64');
const secret = (fields) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, ...fields });

test("hides a Secret's values in other text, decoded or encoded", () => {
  const masker = new Masker();
  masker.addObject(secret({ data: { a: base64('s3cret(+)') }, stringData: { b: 'swordfish' } }));
  assert.is(masker.text(`db://u:s3cret(+)@host ${base64('swordfish')}`), 'db://u:(hidden)@host (hidden)');
  assert.equal(masker.value({ env: [{ value: 'xswordfishx' }] }), { env: [{ value: 'x(hidden)x' }] });
});

test('hides any private key, and no certificate', () => {
  const pem = (label) => `-----BEGIN ${label}-----\nQUJDREVGR0hJSktMTU5PUA==\n-----END ${label}-----`;
  const masker = new Masker();
  masker.addObject(secret({ data: { 'tls.crt': base64(pem('CERTIFICATE')) } }));
  assert.is(masker.text(`${pem('CERTIFICATE')} ${pem('EC PRIVATE KEY')}`), `${pem('CERTIFICATE')} (hidden)`);
});

test('hides secrets of any size and number, whole, by line and cut short', () => {
  const masker = new Masker();
  const big = Array.from({ length: 40_000 }, (_, line) => `line ${line} of a big file`).join('\n');
  masker.addObject(secret({ data: { big: base64(big) }, stringData: { same: `${'a'.repeat(1 << 20)}b` } }));
  for (let index = 0; index < 10_000; index++) masker.addValue(`password-${index}-x`);
  for (const text of [big, base64(big), 'line 777 of a big file', 'password-9999-x', 'a'.repeat(1 << 19)])
    assert.is(masker.text(`<${text}>`), '<(hidden)>');
  assert.is(masker.text('"password-12…" password-x'), '"(hidden)…" password-x');
});

test('hides base64 that holds a secret, a private key or a password in a URL', () => {
  const masker = new Masker();
  masker.addValue('swordfish');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = (format) => privateKey.export({ type: 'pkcs8', format });
  for (const held of ['a:swordfish', 'ab:swordfish!', base64('swordfish'), 'db://a:b@c', key('pem'), key('der')]) {
    assert.is(masker.text(`Basic ${base64(held)}`), 'Basic (hidden)');
    assert.is(masker.text(base64(held).replace(/.{76}/g, '$&\n')), '(hidden)');
  }
  assert.is(masker.text(base64('nothing of note')), base64('nothing of note'));
});

test('a thrown error holds no secret, and no detail if masking fails', async () => {
  const thrownBy = (error, spoil) =>
    Run.start({}, async ({ masker }) => {
      masker.addValue('swordfish');
      if (spoil) masker.text = () => assert.unreachable('swordfish');
      throw error;
    }).catch((thrown) => inspect(thrown, { depth: 9 }));
  const cause = new AggregateError([new Error('swordfish')], 'swordfish');
  for (const error of [
    Object.assign(new TypeError('bad swordfish', { cause }), { request: { body: 'swordfish' } }),
    new NoAnswerError('bad swordfish', 'swordfish'),
    new InputError([{ severity: 'error', file: 'a', line: 1, column: 1, message: 'bad swordfish' }]),
    'bad swordfish',
  ]) {
    assert.match(await thrownBy(error, true), /^Error: the details are withheld/);
    const printed = await thrownBy(error);
    assert.match(printed, 'bad (hidden)');
    assert.not.match(printed, 'swordfish');
  }
});

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n';

for (const [name, files] of [
  ['a Secret value of the wrong type', { 'a.yaml': `${HEAD}stringData:\n  pin: 731\n` }],
  ['a Secret value that is not base64', { 'a.yaml': `${HEAD}data:\n  pin: "731!"\n` }],
  ['a misspelt Secret field', { 'a.yaml': `${HEAD}stringdata: {pin: "731"}\n` }],
  ['a Secret that does not parse', { 'a.yaml': `${HEAD}stringData:\n  pin: 731: x\n` }],
  ['a repeated Secret key', { 'a.yaml': `${HEAD}stringData:\n  pin: a731\n  pin: b731\n` }],
  ['a Secret on one line', { 'a.json': JSON.stringify(secret({ immutable: 'x', stringData: { pin: '731' } })) }],
  ['a writeOnly value of the wrong type', { ...ECHO, 'keelson.yaml': echoApp('{password: 731}') }],
  ['a mistake beside a writeOnly value', { ...ECHO, 'keelson.yaml': echoApp('{password: a731, replicas: x}') }],
  ['a misspelt writeOnly value', { ...ECHO, 'keelson.yaml': echoApp('{pasword: a731}') }],
]) {
  test(`a finding does not quote ${name}`, async () => {
    for (const format of ['text', 'json']) {
      const { code, stdout, stderr } = await keelson(['validate', '--strict', '-o', format], { cwd: scratch(files) });
      assert.is(code, 1);
      assert.not.match(stdout + stderr, '731');
    }
  });
}

test("hides the password in a URL's credentials, and no reference to one", () => {
  const masker = new Masker();
  for (const password of [
    'hunter2',
    'p@ss:w#rd',
    '12345',
    '$ecret',
    '$(A)x',
    'a/b+c=',
    '12/ab',
    '2024#x',
    'a b"c',
    'a@b/c',
    '$UPER@x9',
    '$ER@x!7',
  ]) {
    for (const user of ['app', '', '$(USER)', '${USER}', 'me@example.com'])
      assert.is(masker.text(`url=db://${user}:${password}@db","a@b`), `url=db://${user}:(hidden)@db","a@b`);
  }
  for (const user of ['renovate[bot]', '{{ .tenant }}', '{{.a | default "b"}}-{{ c }}'])
    assert.is(masker.text(`db://${user}:2024!hunter@db`), `db://${user}:(hidden)@db`);
  assert.is(masker.text('"db://app:hunt…" is too long'), '"db://app:(hidden)…" is too long');
  for (const text of [
    ...['$(PASSWORD)', '${PASSWORD}', '$PASSWORD', '{{values.password}}'].map((it) => `db://app:${it}@db`),
    'ssh://git@example.com:22/a',
    'oci://example.com:5000/a:1@sha256:0',
    'https://example.com:8443?to=a@example.com',
    '["http://a:80","b@c"]',
    'https://{{ host }}:8443/users/a@b',
    `docker://nginx:stable@sha256:${'0'.repeat(64)}`,
    'a:\n  url: redis://cache:main\n  mail: a@b',
    ...['$TOKEN&$QUERY"', '$TOKEN"|jq .a', '${KEY}&$filter=a"', '$TOKEN"`', '".$token'].map(
      (it) => `curl "https://a/?token=${it}`,
    ),
    'https://a Server=db;Password=;User Id=app',
    '<url>http://nexus:8081</url>\n  <email>ops@example.com</email>',
    '<http://{{ $labels.instance }}:9090|Prometheus> @oncall',
    'wait-for db:3306 -- app --dsn=$(USER):$(PASS)@tcp(db:3306)/app',
    String.raw`regex: (.+):(v\d+)@(.+)`,
  ])
    assert.is(masker.text(text), text);
});

test("shows a URL's host, although another @ follows it", () => {
  for (const rest of [
    'smtp.example.net:465/?from=a@example.com',
    'smtp/?from=a@example.com',
    'git.example.com/a.git@v1',
    'db:5432 and then a@b',
    `registry/a@sha256:${'0'.repeat(64)}`,
  ])
    assert.is(new Masker().text(`a://app:p@ss@${rest}`), `a://app:(hidden)@${rest}`);
});

test("hides a URL's password that YAML has wrapped", () => {
  assert.is(new Masker().text('url: "db://app:correct horse\n  battery@db"'), 'url: "db://app:(hidden)@db"');
});

test("only a render shows a URL's password", async () => {
  const map = (password, more) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: a}\ndata:\n  url: db://app:${password}@db\n${more}`;
  const cwd = scratch({
    'old.yaml': map('hunter1', ''),
    'new.yaml': map('hunter2', ''),
    'bad.yaml': map('hunter2', 'immutable: db://app:hunter3@db'),
  });
  assert.match((await keelson(['render', 'new.yaml'], { cwd })).stdout, 'hunter2');
  for (const args of [
    ['diff', 'new.yaml', '--live', 'old.yaml'],
    ['validate', 'bad.yaml'],
  ]) {
    const { code, stdout, stderr } = await keelson(args, { cwd });
    assert.is(code, 1);
    assert.not.match(stdout + stderr, 'hunter');
  }
});

test("hides a URL's password behind escaped slashes, around another scheme, and where it starts as a port", () => {
  const masker = new Masker();
  for (const [start, password] of [
    ['db:\\/\\/app:', 'hunter2'],
    ['db://app:', 'a://b'],
    ['db://first.last:', '1234#x'],
    ['db://localhost:', '1234?x'],
  ])
    assert.is(masker.text(`${start}${password}@db`), `${start}(hidden)@db`);
  assert.is(masker.text('a://u:one@h b://u:two@h'), 'a://u:(hidden)@h b://u:(hidden)@h');
});

test("hides a secret as Go's JSON writes it", () => {
  const masker = new Masker();
  masker.addValue('a&b<c>"d');
  assert.is(masker.text(String.raw`{"p":"a\u0026b\u003cc\u003e\"d"}`), '{"p":"(hidden)"}');
});

test('hides a secret however it is percent-encoded, and leaves the text around it', () => {
  const masker = new Masker();
  const value = 'sw/rd fi$h+é😀!';
  masker.addValue(value);
  const encoded = encodeURIComponent(value);
  const forms = [
    encoded,
    encoded.toLowerCase(),
    encodeURI(value),
    new URLSearchParams({ '': value }).toString().slice(1),
  ];
  for (const form of forms) assert.is(masker.text(`db://h/a%20b?p=${form}&c=%41%`), 'db://h/a%20b?p=(hidden)&c=%41%');
  assert.is(masker.text(`?to=${encodeURIComponent('db://app:hunter2@db')}`), '?to=db%3A%2F%2Fapp%3A(hidden)%40db');
});

test("hides a token in a URL's user, but not a name", () => {
  const masker = new Masker();
  const token = 'tok_0123456789abcdefghij';
  assert.is(masker.text(`https://${token}@git/a https://team@git/a`), 'https://(hidden)@git/a https://team@git/a');
  assert.is(masker.text(`https://${token}:x-oauth-basic@git/a`), 'https://(hidden):(hidden)@git/a');
});

test("hides a credential among a URL's parameters, and no reference to one", () => {
  const masker = new Masker();
  for (const start of ['jdbc:db://h/a?user=u&password=', 'jdbc:db://h;Pwd=', 'https://h/?access_token='])
    assert.is(masker.text(`${start}hunter2&a=b`), `${start}(hidden)&a=b`);
  for (const text of ['db://h/?password=$(PASSWORD)', 'https://h/?bypass=a&useToken=true'])
    assert.is(masker.text(text), text);
});

test("takes no name, path or variable at the end of a script's line for a credential", () => {
  const script = [
    'kubectl create token k8s-reader',
    'cp /run/token /etc/k8s/credentials1',
    'proxy_set_header X-Auth-Token $upstream_http_oauth2_token;',
    'tool -token /var/run/secrets/sa',
  ].join('\n');
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { script } });
  assert.is(masker.text(script), script);
});

test('hides the literal that a variable falls back to', () => {
  const masker = new Masker();
  assert.is(masker.text('jdbc:db://h/a?password=${PASSWORD:sword-fish1}&a=b'), 'jdbc:db://h/a?password=(hidden)&a=b');
  masker.addObject({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    spec: { token: '${TOKEN:-Tuna-fish2}' },
  });
  assert.is(masker.text('${TOKEN:-Tuna-fish2}'), '${TOKEN:-(hidden)}');
  assert.is(masker.text('host=db password=${db.password:sword-fish1}'), 'host=db password=(hidden)');
  for (const text of ['db://h/?password=${PASSWORD:${OTHER_PASSWORD}}', 'db://h/?password=${vault:secret/data/db}'])
    assert.is(masker.text(text), text);
});

test("hides a secret in YAML's single quotes", () => {
  const masker = new Masker();
  masker.addValue("sword'fish");
  assert.is(masker.text("a: 'sword''fish'"), "a: '(hidden)'");
});

test('hides the password inside a secret that is a URL or a file of settings, and not its host', () => {
  for (const held of [
    'db://app:swordfish@hostname',
    '{"h":"hostname","password":"swordfish"}',
    'h=hostname\nPASSWORD=swordfish',
    'h: hostname\ntoken: "swordfish"',
  ]) {
    const masker = new Masker();
    masker.addValue(held);
    assert.is(masker.text('swordfish hostname'), '(hidden) hostname');
  }
});

test('hides the Secrets in YAML that is held as text', () => {
  for (const [before, value] of [
    ['a: 1\n---\nkind: Secret\ndata:\n  a: ', base64('swordfish')],
    ['extra:\n- stringData:\n    a: ', 'swordfish'],
    ['- op: add\n  path: /stringData/a\n  value: ', 'swordfish'],
    ['- op: add\n  path: /data/a\n  value: ', base64('swordfish')],
  ])
    assert.is(new Masker().text(before + value), `${before}(hidden)`);
  const ofConfigMap = '- {op: add, path: /data/level, value: verbose}';
  assert.is(new Masker().text(ofConfigMap), ofConfigMap);
});

const shownSource = (source, kind = 'Application') => {
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind, spec: { source } });
  return JSON.stringify(masker.value(source));
};

test("hides an Application's credentials however they are written", () => {
  for (const source of [
    ...[
      'db: {password: a7310}',
      '{"db":{"password":"a7310"}}',
      'password: |\n  a7310',
      'password: two words a7310',
      'password: &shared a7310',
      '# password: a7310',
      'password:a7310',
      'DB_PASS: a7310',
      'passwords: [a7310]',
      'env:\n- name: DB_PASSWORD\n  value: a7310',
      '{{ if .a }}\npassword: a7310 # old\n{{ end }}',
    ].map((values) => ({ helm: { values } })),
    ...['$2a$10$a7310', '>a7310', '$a7310', 7310].map((password) => ({ helm: { valuesObject: { password } } })),
    { templatePatch: 'spec: {password: a7310}' },
    { list: { elementsYaml: '- token: a7310' } },
    { plugin: { parameters: [{ name: 'token', string: 'a7310' }] } },
  ])
    assert.not.match(shownSource(source), '7310');
  assert.not.match(shownSource({ password: 'a7310' }, 'Aplication'), '7310');
  assert.match(shownSource({ bypass: 'a7310', maxTokens: 7310 }), /a7310.*7310/);
});

test("shows an Application's references to credentials", () => {
  for (const password of ['$PASSWORD', '${DB}', '$oidc.clientSecret', '$sso:key', '<path:a#b>', '{{ .password }}'])
    assert.not.match(shownSource({ helm: { valuesObject: { password } } }), 'hidden');
});

const custom = (kind, spec) => ({ apiVersion: 'example.com/v1', kind, metadata: { name: 'a' }, spec });
const data = { a: base64('swordfish') };

for (const [name, object, expected] of [
  ['data indented under metadata', secret({ metadata: { name: 'db', data: { a: 'swordfish' } } }), '(hidden)'],
  ['stringData indented under metadata', secret({ metadata: { stringData: { a: 'swordfish' } } }), '(hidden)'],
  ['a Secret with a misspelt kind', secret({ kind: 'Secert', data }), '(hidden)'],
  ['a misspelt data field', secret({ datas: data }), '(hidden)'],
  ['a Secret without a kind', { apiVersion: 'v1', data }, '(hidden)'],
  ['a Secret inside a custom resource', custom('Object', { manifests: [secret({ data })] }), '(hidden)'],
  ['stringData inside a custom resource', custom('SopsSecret', [{ stringData: { a: 'swordfish' } }]), '(hidden)'],
  ['a ConfigMap', secret({ kind: 'ConfigMap', data: { a: 'swordfish' } }), 'swordfish'],
  ['a reference to a Secret', custom('Gateway', { ref: { kind: 'Secret', name: 'swordfish' } }), 'swordfish'],
  ['a CRD', custom('CustomResourceDefinition', { stringData: { description: 'swordfish' } }), 'swordfish'],
]) {
  test(`a value from ${name} reads ${expected}`, () => {
    const masker = new Masker();
    masker.addObject(object);
    assert.is(masker.text('swordfish'), expected);
  });
}

const appWith = (schema, values = '{}') => ({
  't/values.schema.yaml': schema,
  't/a.yaml.hbs': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n',
  'keelson.yaml': `version: 1\nnamespace: a\ncomponents:\n  web:\n    template: ./t\n    values: ${values}\n`,
});
const PIN = 'properties:\n  pin: {type: string, writeOnly: true}\n';

for (const [name, files, args = []] of [
  ['a value that has run into the name in --set', appWith(PIN), ['--set', 'web.pin:swordfish=']],
  ['a value that has run into a misspelt key', appWith(`${PIN}additionalProperties: false\n`, '{pni:swordfish}')],
  ["a writeOnly value's default on a wrong line", appWith(PIN.replace('string', 'strng, default: swordfish'))],
  [
    'a suggestion that is nearly the secret',
    appWith(PIN.replace('type: string', 'enum: [swordfish]'), '{pin: swordfis}'),
  ],
  [
    'a password beside a mistake in the repository file',
    {
      'keelson.repo.yaml':
        'version: 1\ninstances:\n  a:\n    roots:\n      - {path: 3, helm: {valuesObject: {password: swordfish}}}',
    },
  ],
  [
    "a generator's literal that is listed as a file",
    {
      'keelson.yaml': 'version: 1\ncomponents:\n  web: {kustomize: ./k}\n',
      'k/kustomization.yaml': 'secretGenerator:\n  - name: a\n    envs: [PIN=swordfish]\n',
    },
  ],
  ['a URL that is cut off', { 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\ndata:\n  a: "db://app:swordfish' }],
  ['a Secret that is cut off in its kind', { 'a.yaml': 'apiVersion: v1\ndata:\n  a: swordfish: x\nkind: Sec' }],
]) {
  test(`an error does not show ${name}`, async () => {
    const { code, stdout, stderr } = await keelson(['validate', ...args, '-o', 'json'], { cwd: scratch(files) });
    assert.is(code, 1);
    assert.not.match(stdout + stderr, 'swordfis');
  });
}

test('a wrong line of a schema is quoted when its writeOnly value has no default', async () => {
  const { stdout, stderr } = await keelson(['validate'], { cwd: scratch(appWith(PIN.replace('string', 'strng'))) });
  assert.match(stdout + stderr, 'pin: {type: strng, writeOnly: true}');
});

test('a misspelt flag is named without its value', async () => {
  const { stderr } = await keelson(['validate', "--sett=web.pin=sword'fish"]);
  assert.match(stderr, /^error: unknown option '--sett'\n/);
});

test('hides a Secret in text that is a template, broken, or inside other text', () => {
  const manifest = (name) =>
    `kind: Secret\nmetadata:\n  name: ${name}\nstringData:\n  key: "swordfish"\ntype: Opaque\n`;
  const nested = (text) => `extraObjects:\n  - |\n${text.replace(/^(?=.)/gm, '    ')}`;
  const texts = [
    manifest('{{ .Release.Name }}'),
    manifest('a: b: c'),
    manifest('{{ .name }}').replace('stringData:', 'data:\n{{- if .on }}'),
    manifest('{{ .name }}').replace('swordfish', 'swordfish{{ .suffix }}'),
    nested(manifest('db')),
    nested(nested(manifest('{{ .name }}'))),
  ];
  for (const text of texts) assert.is(new Masker().text(text), text.replace('swordfish', '(hidden)'));
  const beside = `kind: ConfigMap\ndata:\n  {{ .key }}: public-text\n---\n${manifest('db')}`;
  assert.match(new Masker().text(beside), 'public-text');
});

test("hides a secret that YAML has wrapped or helm's --set has escaped, a dotted token and an age key", () => {
  const masker = new Masker();
  masker.addValue(['correct horse battery', 'one,two.three']);
  for (const text of ['correct\n  horse\n  battery', 'correct horse\\\n  \\ battery', 'one\\,two\\.three'])
    assert.is(masker.text(`a: ${text}\nb: c`), 'a: (hidden)\nb: c');
  assert.is(masker.text('https://glpat-abcdefghijklmn.01.abc@host'), 'https://(hidden)@host');
  assert.is(masker.text('key AGE-SECRET-KEY-1QQPQ9 b'), 'key (hidden) b');
});

test('hides a secret in every style and at every width that YAML may write it', () => {
  const secret = "[db]\nkey      = q7Rk2x9Lm4 \nauth = 'z8Wv3n5Tp1'\n";
  const masker = new Masker();
  masker.addValue(secret);
  const written = ['QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_LITERAL'].flatMap((defaultStringType) =>
    [0, 20, 40].map((lineWidth) =>
      stringify({ a: secret }, { defaultStringType, lineWidth, doubleQuotedMinMultiLineLength: 1000 }),
    ),
  );
  const ofHelm = String.raw`a: "[db]\nkey` + '\n' + String.raw`  \     = q7Rk2x9Lm4 \nauth = 'z8Wv3n5Tp1'\n"`;
  for (const text of [...written, ofHelm]) assert.not.match(masker.text(text), /q7Rk2x|z8Wv3n/, text);
});

test("hides the password of an SQL user in an Application's values", () => {
  for (const text of [
    "read -p 'User password ' pw && grep 'api'",
    "CREATE USER app PASSWORD '$db_password';",
    "Pods are identified by 'app.kubernetes.io/name'",
  ])
    assert.equal(credentialsOnLines(text), []);
  assert.is(new Masker().text('PGHOST=db PGPASSWORD=`cat /a/b`'), 'PGHOST=db PGPASSWORD=`cat /a/b`');
  for (const password of ['$q7Rk2x9Lm4', "it''s;q7Rk2x"])
    assert.ok(credentialsOnLines(`OPTIONS (PASSWORD '${password}')`).includes(password));
  assert.ok(credentialsOnLines("WITH PASSWORD = N'q7Rk2x9Lm4'").includes('q7Rk2x9Lm4'));
  for (const clause of ['WITH PASSWORD', 'PASSWORD\n', 'IDENTIFIED BY']) {
    const masker = new Masker();
    const helm = { valuesObject: { init: `CREATE USER app ${clause} 'q7Rk2x9Lm4';` } };
    masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { source: { helm } } });
    assert.is(masker.text('q7Rk2x9Lm4'), '(hidden)');
  }
});

test("hides a Secret's data that a forgotten --- has put in the next object", () => {
  for (const [apiVersion, kind, expected] of [
    ['v1', 'ServiceAccount', '(hidden)'],
    ['a.example.com/v1', 'A', '(hidden)'],
    ['v1', 'ConfigMap', 'swordfish'],
  ]) {
    const masker = new Masker();
    masker.addObject({ apiVersion, kind, metadata: { name: 'a' }, data: { a: base64('swordfish') } });
    assert.is(masker.text('swordfish'), expected);
  }
});

test("hides the values in a map under an Application's credential, but not a reference or a setting", () => {
  const valuesObject = {
    DB_PASSWORD: { value: 'secret-1' },
    passwords: { admin: 'secret-2' },
    password: { secretKeyRef: { name: 'public-1' } },
    token: { audience: 'public-2' },
  };
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { valuesObject } });
  assert.is(masker.text('secret-1 secret-2 public-1 public-2'), '(hidden) (hidden) public-1 public-2');
});

test("hides an Application's credentials under each form of name, and no look-alike", () => {
  const names = [
    'adminPass',
    'DBPASS',
    'smtpPwd',
    'auth.passwords[0]',
    'secret_key_base',
    'apiSecret',
    'tokens',
    'password2',
  ];
  const valuesObject = {
    ...Object.fromEntries(names.map((name, index) => [name, `secret-${index}`])),
    password: 'a{{secret',
    args: ['--token', 'secret-a', 'run --db-password secret-b', '--password', '--public-1'],
    bypass: 'public-2',
  };
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { valuesObject } });
  assert.not.match(JSON.stringify(Object.values(masker.value(valuesObject))), 'secret');
  assert.is(masker.text('--public-1 public-2'), '--public-1 public-2');
});

test("hides what wrong indentation puts in a Secret's metadata, and a number under a misspelt key", () => {
  const masker = new Masker();
  const labels = { stringData: { a: 'secret-1' } };
  masker.addObject(secret({ metadata: { name: 'public-1', labels, stringData: null, b: 'secret-2' } }));
  masker.addObject(secret({ metadata: { labels: { app: 'public-2' } }, stringdata: { a: 73519028 } }));
  assert.equal(masker.value(['secret-1 secret-2', 73519028]), ['(hidden) (hidden)', '(hidden)']);
  assert.is(masker.text('public-1 public-2'), 'public-1 public-2');
});

test("hides a SopsSecret's data, and a secret in JSON that is quoted again", () => {
  const masker = new Masker();
  const spec = { secretTemplates: [{ name: 'db', data: { a: base64('sword"fish') } }] };
  masker.addObject({ apiVersion: 'isindir.github.com/v1alpha3', kind: 'SopsSecret', spec });
  assert.is(masker.text(JSON.stringify(JSON.stringify('sword"fish'))), '"\\"(hidden)\\""');
});

test("hides a secret in any JSON writer's escapes, in helm's quotes, and as an Application writes it", () => {
  for (const [value, written] of [
    ["it's-secret", String.raw`it\'s-secret`],
    ['pä/ss+word', String.raw`p\u00e4\/ss\u002Bword`],
    ['pa$word', 'pa$$word'],
    ['ann:a1\nbob:b2', 'ann:a1\n    bob:b2'],
    ['ann:a1\n\nbob:b2', 'ann:a1\n\n    bob:b2'],
    ['8.1726351e+07', '81726351'],
    ['81726351', '8.1726351e+07'],
  ]) {
    const masker = new Masker();
    masker.addObject(secret({ stringData: { a: value } }));
    assert.is(masker.text(`"${written}"`), '"(hidden)"');
  }
  assert.is(
    new Masker().text(String.raw`"https://a/?b=1\u0026token=hunter2"`),
    String.raw`"https://a/?b=1\u0026token=(hidden)"`,
  );
});

test('hides a private key that is percent-encoded, or whose base64 is wrapped in a string', () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).trim();
  const lines = base64(key).match(/.{1,76}/g);
  const encoded = encodeURIComponent(key);
  for (const text of [encoded, encoded.replaceAll('%20', '+'), lines.join('\\n'), lines.join(' ')])
    assert.is(new Masker().text(`"data:,${text}"`), '"data:,(hidden)"');
});

test("hides the body of an OpenSSH key, and shows what Kyverno's patch puts in a ConfigMap", () => {
  const lines = base64(`openssh-key-v1\0${'key'.repeat(60)}`).match(/.{1,70}/g);
  assert.is(new Masker().text(`key: ${lines.join('\n  ')}`), 'key: (hidden)');
  const rule = {
    match: { resources: { kinds: ['ConfigMap'] } },
    mutate: { patchStrategicMerge: { data: { a: 'verbose' } } },
  };
  const masker = new Masker();
  masker.addObject({ apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', spec: { rules: [rule] } });
  assert.is(masker.text('verbose'), 'verbose');
});

test('hides a literal that a template puts in a Secret, and not the name of a helper', () => {
  const text = (action) => `kind: Secret\ndata:\n  a: {{ ${action} | b64enc }}\n`;
  for (const action of ['"X"', '.Values.a | default "X"'])
    assert.is(new Masker().text(text(action.replace('X', 'swordfish'))), text(action.replace('X', '(hidden)')));
  assert.is(new Masker().text(text('include "web.name" .')), text('include "web.name" .'));
});

test('a script or a list of flags is not taken for a connection string', () => {
  for (const rest of ['--gates=A=true,LegacyToken=true,B=true', 'set -e; TOKEN=$(cat a)', 'type=a,secret=tls-a'])
    assert.is(new Masker().text(`https://a.example.com ${rest}`), `https://a.example.com ${rest}`);
});

test("hides WireGuard's and SSH2's private keys, and not a script that only looks for a key", () => {
  const key = Buffer.alloc(32, 'key').toString('base64');
  assert.is(new Masker().text(`PrivateKey = ${key}\nPublicKey = ${key}`), `PrivateKey = (hidden)\nPublicKey = ${key}`);
  for (const line of ['private-key: "X"', '{"privateKey": "X"}'])
    assert.is(new Masker().text(line.replace('X', key)), line.replace('X', '(hidden)'));
  const ssh2 = `---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n${key}\n---- END SSH2 ENCRYPTED PRIVATE KEY ----`;
  assert.is(new Masker().text(`${ssh2}\nrest`), '(hidden)\nrest');
  assert.is(new Masker().text(`["-----BEGIN PRIVATE KEY-----", "${key}"]`), '["(hidden)');
  for (const script of ['grep -q -- "-----BEGIN PRIVATE KEY-----" tls.key\nrun', 'curl http://api:$port/a -d @body'])
    assert.is(new Masker().text(script), script);
});

test('hides a mistyped Secret inside a custom resource, or in text', () => {
  for (const slip of [
    { stringData: 'password:swordfish' },
    { stringData: null, password: 'swordfish' },
    { stringdata: { password: 'swordfish' } },
    { kind: 'secret', data: { password: 'swordfish' } },
  ]) {
    const manifest = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, ...slip };
    const masker = new Masker();
    masker.addObject({ apiVersion: 'a.test/v1', kind: 'Object', spec: { manifest } });
    assert.not.match(JSON.stringify(masker.value(manifest)), 'swordfish');
    assert.not.match(new Masker().text(JSON.stringify(manifest)), 'swordfish');
  }
});

test("a template's line is not quoted if it holds a password itself", async () => {
  const errorAt = async (line) => {
    const cwd = scratch({
      'keelson.yaml': { version: 1, namespace: 'a', components: { a: { template: './own' } } },
      'own/values.yaml': '{}',
      'own/a.yaml.hbs': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  ${line}\n`,
    });
    return (await keelson(['validate'], { cwd })).stdout;
  };
  for (const line of [
    'dsn: user={{nope 1}};password=swordfish',
    'password: {{defalt 1 "swordfish"}}',
    'password: swordfish{{',
  ]) {
    const printed = await errorAt(line);
    assert.match(printed, 'own/a.yaml.hbs:');
    assert.not.match(printed, 'swordfish');
  }
  assert.match(await errorAt('password: {{nope 1}}'), 'password: {{nope 1}}');
});

test('hides a Secret in a template of JSON', () => {
  const text = '{\n  "kind": "Secret",\n  "metadata": {{ toJson . }},\n  "data": {\n    "a": "swordfish",\n  }\n}';
  assert.is(new Masker().text(text), text.replace('swordfish', '(hidden)'));
});

test("shows copies of a Secret's plain user and database, unless they are its password too", () => {
  const masker = new Masker();
  const stringData = { POSTGRES_USER: 'postgres', db: 'shop', user: 'Zq7token', username: 'admin', password: 'admin' };
  masker.addObject(secret({ stringData: { ...stringData, PASSWORD_DB: 'tiger' } }));
  assert.is(masker.text('postgres:16 shop Zq7token admin tiger'), 'postgres:16 shop (hidden) (hidden) (hidden)');
});

test('hides the private part of a JSON Web Key', () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
  assert.equal(JSON.parse(new Masker().text(JSON.stringify(key))), { ...key, d: '(hidden)' });
  assert.is(new Masker().text(`kty: OKP\nd: ${key.d}\nkid: ${key.x}`), `kty: OKP\nd: (hidden)\nkid: ${key.x}`);
  for (const start of ['"kty" : "OKP",\n"d" : "', 'kty: OKP\nd: >-\n  ', 'kty = "OKP"\nd = "'])
    assert.is(new Masker().text(start + key.d), `${start}(hidden)`);
  const masker = new Masker();
  masker.addObject({ apiVersion: 'a.test/v1', kind: 'Issuer', spec: { jwks: [key] } });
  assert.equal(masker.value(key), { ...key, d: '(hidden)' });
});

test('hides a symmetric JSON Web Key, and PEM that is written as a list of lines', () => {
  const k = 'k1'.repeat(22);
  assert.is(new Masker().text(`{"kty":"oct","k":"${k}"}`), '{"kty":"oct","k":"(hidden)"}');
  const lines = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).split('\n');
  const masker = new Masker();
  masker.addObject({ apiVersion: 'a.test/v1', kind: 'Issuer', spec: { lines } });
  assert.is(masker.text(lines[1]), '(hidden)');
});

test('hides a key however its lines are laid out', () => {
  const der = generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ format: 'der', type: 'pkcs8' });
  for (const width of [48, 64, 80, 120])
    for (const end of ['\n', '\\\n  ', ' \\\n', '\n\t\t', '\r\n', '&#xD;\n', '" +\n  "', "'\n+ '"]) {
      const lines = base64(der).match(new RegExp(`.{1,${width}}`, 'g'));
      assert.is(new Masker().text(`<key>${lines.join(end)}</key>`), '<key>(hidden)</key>');
    }
  for (const start of ['PrivateKey   = ', 'privatekey\t=  ', 'private-key=', 'PresharedKey='])
    assert.is(new Masker().text(start + base64('k'.repeat(32))), `${start}(hidden)`);
});

test('hides a secret that is a number of any kind, unless it could be a port', () => {
  const masker = new Masker();
  masker.addObject(secret({ stringData: { pin: '48151623', port: '5432' } }));
  const valuesObject = { a: { password: 8273645190827364519n }, b: { password: 4711.0815 } };
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { valuesObject } });
  assert.equal(masker.value([48151623, 8273645190827364519n, 4711.0815]), Array(3).fill('(hidden)'));
  assert.equal(masker.value([5432, 481516230]), [5432, 481516230]);
});

test("hides a Secret's data in braces, amid any text", () => {
  for (const text of [
    `kubectl patch secret a -p '{"stringData": {"a": "X", "b": "$NEXT"}}'`,
    '{{- if .a }}\n{kind: Secret, stringData: {a: X}}\n{{- end }}',
    `echo '{"kind":"Secret","data":{"a":"X"}}' | kubectl apply -f -`,
    `kubectl patch secret a -p '{"data":{"a":"X"}}'`,
    `kubectl patch secret a --type=json -p '[{"op":"add","path":"/stringData/a","value":"X"}]'`,
    '- path: /stringData/a\n  value: X\n- path: /metadata/name\n  value: {{.name}}-a\n',
    'stringData:\n{% if a %}\n  a: {{ ternary "X" "a" .b }}\n{% endif %}',
    'kind: SecretList\nitems:\n- data:\n    a: X\n',
  ])
    assert.is(
      new Masker().text(text.replace('"X"', '"c3dvcmRmaXNo"').replace(' X', ' c3dvcmRmaXNo')),
      text.replace('"X"', '"(hidden)"').replace(' X', ' (hidden)'),
    );
  assert.is(new Masker().text('app:${PASSWORD:-swordfish}@tcp(db)'), 'app:(hidden)@tcp(db)');
  for (const password of ['"a;b"', 'two words', '$Zq7x', '%Zq7x', 'Winter(2031)x', 'kQ[7v', '/Jx8Kq2/Vb7Nw4'])
    assert.is(new Masker().text(`Server=db;Password=${password}`), 'Server=db;Password=(hidden)');
  assert.is(new Masker().text('Server=db;Password=two words;a=b'), 'Server=db;Password=(hidden);a=b');
});

test('knows the secrets that a custom resource holds in an Application, or in a patch for a Secret', () => {
  const target = { kind: 'Secret' };
  for (const spec of [
    { patches: [{ target, patch: 'kind: any\ndata: {a: swordfish}' }] },
    { patches: [{ target, patch: [{ op: 'add', path: '/stringData/a', value: 'swordfish' }] }] },
    {
      rules: [
        { match: { resources: { kinds: ['Secret'] } }, mutate: { patchStrategicMerge: { data: { a: 'swordfish' } } } },
      ],
    },
    { rules: [{ mutate: { targets: [target], patchesJson6902: '- {op: add, path: /data/a, value: swordfish}' } }] },
    { manifest: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { password: 'swordfish' } } },
  ]) {
    const masker = new Masker();
    masker.addObject({ apiVersion: 'a.test/v1', kind: 'Widget', spec });
    assert.is(masker.text('swordfish'), '(hidden)');
  }
});

test("knows the text beside a template's actions under a credential's name, unless it is a name or a path", () => {
  const shown = (password) => {
    const masker = new Masker();
    masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', spec: { password } });
    return masker.text(password);
  };
  assert.is(shown('{{ if .a }}sw0rdfish{{ end }}'), '{{ if .a }}(hidden){{ end }}');
  for (const text of ['{{ .a }}-redis-auth', 'vault:kv2/data/{{ .a }}#key', '<path:Team1/data/{{ .a }}#key>'])
    assert.is(shown(text), text);
});

test("knows the copies of a Secret in a live object's annotations", () => {
  const masker = new Masker();
  const held = secret({ stringData: { a: 'swordfish' } });
  const packed = gzipSync(JSON.stringify(held)).toString('base64');
  masker.addObject(secret({ metadata: { annotations: { 'a.test/applied': packed, note: 'by hand' } } }));
  const object = { apiVersion: 'a.test/v1', kind: 'Object' };
  const annotations = {
    [LAST_APPLIED]: JSON.stringify({ ...object, spec: { held, key: { kty: 'EC', d: 'private' } } }),
  };
  masker.addObject({ ...object, metadata: { annotations } });
  assert.is(masker.text(`${packed}, swordfish, private, by hand`), '(hidden), (hidden), (hidden), by hand');
});

test('hides a secret with a certificate in its middle, and a Secret in text with CRLF', () => {
  const profile = '<ca>\n-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n</ca>\nalice\nsw0rdfish';
  const masker = new Masker();
  masker.addWriteOnly(profile);
  assert.is(masker.text(profile), profile.replace(/<\/ca>[^]*/, '(hidden)'));
  const bundle = '# Root one\nX\n# Root two\nX'.replaceAll('X', profile.split('\n').slice(1, 4).join('\n'));
  masker.addValue(bundle);
  assert.is(masker.text(bundle), bundle);
  const start = 'kind: Secret\r\nstringData:\r\n  a: |\r\n    ';
  assert.is(new Masker().text(`${start}alice\r\n    sw0rdfish\r\n`), `${start}(hidden)\r\n`);
});

test("hides a script's patch for a Secret, however it is spelt", () => {
  for (const patch of [
    '{"stringData":{"a":"${USER}","b":"X"}}',
    '{"data":{"a":"X"}}',
    '{"stringData" : {"a" : "X"}}',
    '{"data":{"stringData":{"a":"X"}}}',
    '[{"op" : "add", "value" : "X", "path" : "/data/a"}]',
    '[{"op":"add","path":"/data","value":{"a":"X"}}]',
  ]) {
    const script = (value) => `set -e\nkubectl patch -n shop \\\n  secret db -p '${patch.replace('X', value)}'`;
    assert.is(new Masker().text(script(base64('swordfish'))), script('(hidden)'));
  }
});

test('test does not print an expected value that its place marks as secret', async () => {
  const expect = [{ object: 'Application/a', field: 'spec.source.helm.valuesObject.password', equals: 'sw0rdfish' }];
  const cwd = scratch({
    'a.json': {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'a' },
      spec: { project: 'a', destination: { name: 'a' }, source: { repoURL: 'https://a.test/a', path: 'a' } },
    },
    'keelson.yaml': { version: 1, namespace: 'a', components: { a: { manifests: ['a.json'] } } },
    'tests/a.test.yaml': [{ name: 'a', expect }],
  });
  assert.match((await keelson(['test'], { cwd })).stdout, /expected: +\(hidden\)/);
});

test('a patch that misses its Secret is not quoted', async () => {
  const cwd = scratch({
    'a.json': secret({}),
    'keelson.yaml': `version: 1\ncomponents:\n  a:\n    manifests: [a.json]\n    patches:\n    - {target: {kind: Secrets}, patch: {data: {a: c3dvcmRmaXNo}}}\n`,
  });
  const { stdout, stderr } = await keelson(['validate', '.'], { cwd });
  assert.match(stdout + stderr, 'matches no object');
  assert.not.match(stdout + stderr, 'c3dvcmRmaXNo');
});

test('knows a password by itself that a Secret holds escaped', () => {
  for (const [held, password] of [
    ['db://app:p%40ssw0rd-1@db', 'p@ssw0rd-1'],
    [String.raw`{"password":"a\u0026sw0rdfish"}`, 'a&sw0rdfish'],
    ["password: '@it''s-sw0rd'", "@it's-sw0rd"],
  ]) {
    const masker = new Masker();
    masker.addObject(secret({ stringData: { a: held } }));
    assert.is(masker.text(password), '(hidden)');
  }
});

test('knows a credential whose name is written with dots', () => {
  const spec = { 'oauth.client.secret': 'sw0rdfish', 'fs.secret.key': 'b4rracuda', 'existingSecret.key': 'entry' };
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec });
  assert.is(masker.text('sw0rdfish b4rracuda entry'), '(hidden) (hidden) entry');
});

test("a key that removes a default, and a value in another map than a credential's name, are public", () => {
  const helm = {
    valuesObject: { GITHUB_TOKEN: 'swordfish', LOG_FORMAT: null },
    values: '# a\nsecret:\n  name: admin-password\nstorage:\n  value: 500Gi\nscopes: ["id_token", "frontend"]\n',
  };
  const masker = new Masker();
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { helm } });
  assert.is(masker.text('LOG_FORMAT 500Gi frontend swordfish'), 'LOG_FORMAT 500Gi frontend (hidden)');
});

test("knows a short password after a flag in an Application's values, and not a word", () => {
  const masker = new Masker();
  const spec = { args: 'run -Ddb.password=hunter2 --password=a;b1 --token=file' };
  masker.addObject({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec });
  assert.is(masker.text(spec.args), 'run -Ddb.password=(hidden) --password=(hidden) --token=file');
});

test("hides a Secret's value that braces have made a key", () => {
  const masker = new Masker();
  masker.addObject(secret({ stringData: { a: { swordfish: null } } }));
  assert.is(masker.name('stringData.a.swordfish'), 'stringData.a.(hidden)');
});

test("hides a Secret's value in a key, unless it could be a name", () => {
  const masker = new Masker();
  masker.addObject(secret({ stringData: { a: 'Zq7marmotXw41', b: 'shop-production-2' } }));
  assert.equal(masker.value({ Zq7marmotXw41: 1, 'shop-production-2': 2 }), { '(hidden)': 1, 'shop-production-2': 2 });
});

test("no command that lists a template's values shows a JSON Web Key among them", async () => {
  const newKey = () => generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
  const [fallback, given] = [newKey(), newKey()];
  const cwd = scratch({
    'keelson.yaml': { version: 1, namespace: 'a', components: { web: { template: './t', values: { other: given } } } },
    't/values.yaml': { jwk: fallback, other: {} },
    't/a.yaml.hbs': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: "{{values.jwk.x}}"}\n',
  });
  const shown = async (...args) => (await keelson(args, { cwd })).stdout;
  await shown('schema');
  const outputs = [await shown('explain', './t'), await shown('argocd', 'parameters')];
  for (const output of [...outputs, readFileSync(join(cwd, 'keelson.schema.json'), 'utf8')]) {
    assert.match(output, 'OKP');
    for (const { d } of [fallback, given]) assert.not.match(output, d.slice(0, 16));
  }
});

test('a diff says that a secret in a text changes beside a visible edit', async () => {
  const map = (password, size) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: a}\ndata:\n  a: |\n    db://app:${password}@db\n    size=${size}\n`;
  const cwd = scratch({
    'old.yaml': map('hunter1', 1),
    'both.yaml': map('hunter2', 2),
    'size.yaml': map('hunter1', 2),
  });
  const diff = async (file) => (await keelson(['diff', file, '--live', 'old.yaml'], { cwd })).stdout;
  assert.match(await diff('both.yaml'), 'data.a  also changed where a secret is hidden\n');
  assert.match(await diff('size.yaml'), 'data.a\n');
});

test('a diff hides a password that a text drops, and shows one that stays in sight', async () => {
  const map = (line) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a', namespace: 'a' },
    data: { a: `a: 1\n${line}` },
  });
  const diff = async (line, old = 'password: sw0rdfish') => {
    const cwd = scratch({ 'old.json': map(old), 'new.json': map(line) });
    return (await keelson(['diff', 'new.json', '--live', 'old.json'], { cwd })).stdout;
  };
  assert.match(await diff('existingSecret: db'), '- password: (hidden)');
  assert.match(await diff('password: b4rracuda'), '- password: sw0rdfish');
  for (const password of ['Xk9(mQ2v', 'Correct Horse 9', 'S3cr3t!', '/k3JmQ2v'])
    assert.match(await diff('b: 1', `password: "${password}"`), '- password: "(hidden)"');
  for (const line of [
    'TOKEN = True',
    'token = b64decode(raw)',
    'max_token: 128000',
    'token: /k8s/a/token2',
    'password = env["DB_PASSWORD"]',
  ])
    assert.match(await diff('b: 1', line), `- ${line}`);
});

test("the plugin's parameters leave out a Secret and a variable among the values", async () => {
  const other = { held: secret({ stringData: { a: 'sw0rdfish' } }), env: { name: 'TOKEN', value: 'sw0rdfish2' } };
  const cwd = scratch({
    'keelson.yaml': { version: 1, namespace: 'a', components: { web: { template: './t', values: { other } } } },
    't/values.yaml': { other: {} },
    't/a.yaml.hbs': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n',
  });
  const { stdout } = await keelson(['argocd', 'parameters'], { cwd });
  assert.match(stdout, 'TOKEN');
  assert.not.match(stdout, 'sw0rdfish');
});

test("hides an exported Application's earlier password, and a Secret that ran into a ConfigMap", async () => {
  const parameters = [{ name: 'auth.password', value: 'swordfish' }];
  const application = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    status: { history: [{ source: { helm: { parameters } } }] },
  };
  const masker = new Masker();
  masker.addObject(application);
  assert.not.match(JSON.stringify(masker.value(application)), 'swordfish');

  const head = (kind) => `apiVersion: v1\nkind: ${kind}\nmetadata: {name: a}\n`;
  const cwd = scratch({
    'a.yaml': `${head('Secret')}data: {key: ${base64('swordfish')}}\n${head('ConfigMap')}`,
    'live.json': { apiVersion: 'v1', kind: 'List', items: [] },
  });
  assert.match((await keelson(['diff', 'a.yaml', '--live', 'live.json'], { cwd })).stdout, 'key: (hidden)');
});

test('a usage error quotes neither a manifest in place of a path nor the password of a URL', async () => {
  for (const args of [['---\nstringData:\n  a: swordfish'], ['-o', 'db://a:swordfish@db']]) {
    const { stderr } = await keelson(['validate', ...args]);
    assert.match(stderr, /^error: (unknown )?option/);
    assert.not.match(stderr, 'swordfish');
  }
});

test('hides the data of a Secret with a wrong apiVersion', () => {
  for (const fields of [{ stringData: { a: 'swordfish' } }, { data: { a: base64('swordfish') } }]) {
    const masker = new Masker();
    masker.addObject(secret({ apiVersion: 'core.k8s.io/v1', ...fields }));
    assert.is(masker.text('a swordfish'), 'a (hidden)');
  }
});

test('hides the password of a URL that lost a slash as a path, and of connection strings', () => {
  const token = 'a1'.repeat(12);
  for (const text of [
    'apps/https:/bot:SECRET@git.example.com/a does not exist',
    'https:/SECRET@git.example.com/a',
    'app:SECRET@tcp(db:3306)/shop',
    'jdbc:db2://db:50000/shop:password=SECRET;',
    'jdbc:oracle:thin:scott/SECRET@//db:1521/shop',
    'jdbc:teradata://db/user=a,password=SECRET',
    'jdbc:sqlserver://db; user=a; password=SECRET',
    '/healthz?token=SECRET',
    'app:SECRET@/shop',
    'redis://SECRET@cache',
    'redis://cache:6379,password=SECRET',
    'jdbc:teradata://db/PASSWORD=SECRET',
    'jdbc:mysql://address=(host=db)(password=SECRET',
    'jdbc:mysql://db?password1=SECRET',
    'jdbc:sqlserver://db;password = SECRET',
    'jdbc:sqlserver://db;\\\n  user=app;\\\n  password=SECRET',
    'jdbc:postgresql://db?user=app& password=SECRET',
    'Endpoint=https://a.example.com;AccountKey=SECRET',
    '/login?auth[user]=a&auth[password]=SECRET',
    'db://first last:SECRET@db/shop',
    'app:SECRET@(db:3306)/shop',
    '$(db.user):SECRET@tcp6(db)/shop',
    'dsn: "${USER}:SECRET@cloudsql(a:b:c)/shop"',
    'http://a:80 app:SECRET@tcp(db)',
    'https://SECRET\u2026',
    'HTTPS://SECRET@git.example.com/a',
    String.raw`jdbc\:mysql\://db/a?password\=SECRET`,
    'https://hooks.example.com/a?secret=SECRET&b=c',
    'https://a.blob.example.com/b?sv=1&sig=SECRET',
    'Server=db;User Id=sa;Password=SECRET;Encrypt=true',
    'Pwd=SECRET;Data Source=db',
    'redis:6379,password=SECRET,ssl=true',
    'a.example.com:6380,ssl=True,password=SECRET',
    'redis:6379, ssl=false, password=SECRET, abortConnect=false',
    'PGHOST=db PGPASSWORD=SECRET psql',
    'host=db password=SECRET sslmode=require',
    'host = db password = SECRET',
    'Server=db; Password =SECRET;',
    'Server=db; Password   = SECRET;',
    'host=db,user=a,password=SECRET',
    'mysql --host=db --password=SECRET',
    'Host=db, Username=app, Password=SECRET',
    'pgsql:password=SECRET;host=db',
    'AccountName=a;AccountKey=SECRET;EndpointSuffix=example.com',
    'postgres://$(cat /etc/db/user):SECRET@db/shop',
    'psql postgres://"$DB_USER":SECRET@db/shop',
    "postgres://<%= ENV['USER'] %>:SECRET@db/shop",
  ])
    assert.is(new Masker().text(text.replace('SECRET', token)), text.replace('SECRET', '(hidden)'));
  for (const password of ["it's", 'a "b', 'a:b', 'a@(b'])
    for (const start of ['', 'a: b\ndsn: ', 'run --dsn=', 'dsn = "'])
      assert.is(new Masker().text(`${start}app:${password}@tcp(db:3306)`), `${start}app:(hidden)@tcp(db:3306)`);
  assert.is(new Masker().text(`rediss://a+${token}!=@cache`), 'rediss://(hidden)@cache');
  assert.is(new Masker().text('jdbc:oracle:thin:app/"a b"@db'), 'jdbc:oracle:thin:app/(hidden)@db');
  for (const password of ['{a;b}', "it's", 'a&b', 'a\\b', '&a', 'a&#b', 'a\\-b', 'a"b'])
    assert.is(new Masker().text(`'jdbc:a://db;password=${password}'`), "'jdbc:a://db;password=(hidden)'");
  for (const text of [
    'redis:6379,password=,ssl=true',
    'if host == "" or password == ""',
    'jdbc:oracle:thin:@//db/shop',
    'app:$(PASSWORD)@tcp(db:3306)/shop',
    'C:/users:a@b',
    'alias:"@/src"',
    'https://a and f(token=next)',
    'connect(host=db, password=settings.PASSWORD)',
    'helm --set db.host=a,db.password=$reader_password',
    'kubectl create secret generic a --from-literal=host=db --from-file=password=/run/password',
    '# stringData:\n#   a: b\nhost: db.example.com\n#     db.example.com\n',
    ...['$PASSWORD', '$adminPass', '$2', '%PASSWORD%', '{{ .password }}', '$(cat /run/password)', '%s'].map(
      (it) => `host=db password=${it}`,
    ),
  ])
    assert.is(new Masker().text(text), text);
});

test.run();
