import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { proxyFor } from '../../src/cluster/proxy.ts';

const proxyOf = (server, env, cluster = {}) => proxyFor({ server: new URL(server), cluster }, env)?.href;

for (const [NO_PROXY, server, isDirect] of [
  ['', 'api.corp.test', false],
  ['', 'localhost:6443', true],
  ['', '127.0.0.2', true],
  ['', '[::1]', true],
  ['*', 'api.corp.test', true],
  ['other.test, CORP.test', 'api.corp.test', true],
  ['corp.test', 'corp.test', true],
  ['corp.test', 'megacorp.test', false],
  ['.corp.test', 'corp.test', false],
  ['*.corp.test', 'api.corp.test', true],
  ['corp.test:443', 'corp.test', true],
  ['corp.test:443', 'corp.test:6443', false],
  ['192.0.2.0/24', '192.0.2.7', true],
  ['192.0.2.0/30,192.0.2.0/99,2.7', '192.0.2.7', false],
  ['2001:db8::/32', '[2001:db8::7]', true],
  ['[2001:db8::7]:6443', '[2001:db8::7]:6443', true],
]) {
  test(`NO_PROXY="${NO_PROXY}" reaches ${server} ${isDirect ? 'directly' : 'by proxy'}`, () => {
    const proxy = proxyOf(`https://${server}`, { https_proxy: 'proxy.test:3128', NO_PROXY });
    assert.is(proxy, isDirect ? undefined : 'http://proxy.test:3128/');
  });
}

test('proxy-url comes before the environment', () => {
  const env = { HTTPS_PROXY: 'http://a.test', NO_PROXY: '*' };
  assert.is(proxyOf('https://localhost', env, { 'proxy-url': 'http://b.test' }), 'http://b.test/');
});

test('a proxy that cannot be used is an error that keeps its password', () => {
  const env = { HTTPS_PROXY: 'ftp://ada:hunter2@a.test' };
  assert.throws(() => proxyOf('https://corp.test', env), /^HTTPS_PROXY is not a proxy's URL$/);
});

test.run();
