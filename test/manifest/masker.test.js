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

test.run();
