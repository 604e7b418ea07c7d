import { createPrivateKey, generateKeyPairSync, X509Certificate } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { holdsPrivateKey, holdsUrlPassword, isOnlyCertificates } from '../../src/secrets/recordable.ts';
import { makeCa } from '../support/pki.js';

const { cert, key } = makeCa();
const base64 = (data) => Buffer.from(data).toString('base64');
const block = (bytes) => `-----BEGIN CERTIFICATE-----\n${base64(bytes)}\n-----END CERTIFICATE-----\n`;
const { raw, publicKey } = new X509Certificate(cert);

test('certificates pass, however their lines are broken', () => {
  for (const text of [cert, `${cert}\n${cert}`, cert.replaceAll('\n', '\r\n'), block(raw)]) {
    assert.ok(isOnlyCertificates(text), text);
  }
});

test('nothing passes beside a certificate, inside its block, or dressed as one', () => {
  const padded = block(Buffer.concat([raw, Buffer.from('password')]));
  for (const text of ['', cert + key, `password\n${cert}`, padded, key.replaceAll('PRIVATE KEY', 'CERTIFICATE')]) {
    assert.not(isOnlyCertificates(text), text);
  }
});

test('a private key is found in any of its usual wrappings', () => {
  const der = (type) => base64(createPrivateKey(key).export({ format: 'der', type }));
  const kubeconfig = `users:\n- user:\n    client-certificate-data: ${base64(cert)}\n    client-key-data: ${base64(key)}\n`;
  const values = [key, { a: [key] }, JSON.stringify(key), kubeconfig, base64(kubeconfig), der('pkcs8'), der('sec1')];
  for (const [index, value] of values.entries()) assert.ok(holdsPrivateKey(value), `value ${index}`);
});

test('what is public is not taken for a private key', () => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 }).publicKey.export({ format: 'pem', type: 'pkcs1' });
  const values = [cert, base64(cert), publicKey.export({ format: 'pem', type: 'spki' }), rsa, 'a'.repeat(1e6), 1, null];
  for (const [index, value] of values.entries()) assert.not(holdsPrivateKey(value), `value ${index}`);
});

test("a URL's password is found at any depth, and a reference to one is public", () => {
  assert.ok(holdsUrlPassword({ urls: ['postgres://app:hunter2@db/shop'] }));
  assert.not(holdsUrlPassword({ urls: ['postgres://app:$(PASSWORD)@db/shop', 'https://db:5432', null] }));
});

test.run();
