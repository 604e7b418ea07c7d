import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Masker } from '../../src/manifest/masker.ts';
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
  for (const password of ['hunter2', 'p@ss:w#rd', '12345', '$ecret', '$(A)x']) {
    for (const user of ['app', '', '$(USER)', 'me@example.com'])
      assert.is(masker.text(`url=db://${user}:${password}@db:5432/a@b`), `url=db://${user}:(hidden)@db:5432/a@b`);
  }
  assert.is(masker.text('"db://app:hunt…" is too long'), '"db://app:(hidden)…" is too long');
  for (const text of [
    ...['$(PASSWORD)', '${PASSWORD}', '$PASSWORD', '{{values.password}}'].map((it) => `db://app:${it}@db`),
    'ssh://git@example.com:22/a',
    'oci://example.com:5000/a:1@sha256:0',
    'https://example.com:8443?to=a@example.com',
    '["http://a:80","b@c"]',
  ])
    assert.is(masker.text(text), text);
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

test.run();
