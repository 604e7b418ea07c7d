import { generateKeyPairSync } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtIn, byKind, fixture, lockedValues } from '../support/built-in.js';
import { makeCa, makeCertificate } from '../support/pki.js';

const ca = makeCa();
const intermediate = makeCa({ subject: '/CN=intermediate', issuer: ca });
const leaf = makeCertificate({ issuer: intermediate });
const files = {
  ca: ca.cert,
  'ca.key': ca.key,
  'ca.base64': btoa(ca.cert),
  'other-ca': makeCa().cert,
  chain: leaf.cert + intermediate.cert,
  key: leaf.key,
  sha1: makeCertificate({ issuer: ca, digest: 'sha1' }).cert,
  'sha1-root': makeCa({ digest: 'sha1' }).cert,
  ed25519: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
};
const openShift = builtIn('route', { apiVersions: ['route.openshift.io/v1'] }, files);
const elsewhere = builtIn('route', { apiVersions: [] }, files);
const UNLOCKED = { $live: { kind: 'Secret', name: 'ca', key: 'tls.crt' } };
const UID = '0b0e7c1e-52a4-4f0c-9c53-6d1f2a7e8b90';

test("the cdi fixture has CDI's Route", async () => {
  const [uid, destinationCACertificate] = lockedValues('cdi');
  const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'cdi-deployment', uid };
  assert.equal(byKind(await fixture('cdi')).Route, {
    apiVersion: 'route.openshift.io/v1',
    kind: 'Route',
    metadata: {
      name: 'cdi-uploadproxy',
      namespace: 'cdi',
      annotations: {
        'argocd.argoproj.io/sync-wave': '1',
        'haproxy.router.openshift.io/timeout': '60m',
        'keelson/create-once': 'true',
      },
      ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
    },
    spec: {
      to: { kind: 'Service', name: 'cdi-uploadproxy' },
      tls: { termination: 'reencrypt', destinationCACertificate },
    },
  });
});

test('without the Route API there is nothing, and the CA is not read', async () => {
  for (const destinationCA of [undefined, UNLOCKED, 'junk']) {
    assert.equal(await elsewhere.objects({ service: 'api', destinationCA }), []);
  }
});

test('createOnce can be turned off', async () => {
  const [route] = await openShift.objects({ ...openShift.example, createOnce: false });
  assert.not('keelson/create-once' in route.metadata.annotations);
});

test('host, path, port, backends and headers reach the Route', async () => {
  const [route] = await openShift.objects(
    '{service: api, termination: edge, host: shop.example.com, wildcard: true, path: /v1, port: http, weight: 0, ' +
      'insecurePolicy: Redirect, alternateBackends: [{service: next, weight: 9}], ' +
      'requestHeaders: {set: {X-Team: "no"}}, responseHeaders: {delete: [Server]}}',
  );
  assert.equal(route.spec, {
    host: 'shop.example.com',
    wildcardPolicy: 'Subdomain',
    path: '/v1',
    port: { targetPort: 'http' },
    to: { kind: 'Service', name: 'api', weight: 0 },
    alternateBackends: [{ kind: 'Service', name: 'next', weight: 9 }],
    tls: { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect' },
    httpHeaders: {
      actions: {
        request: [{ name: 'X-Team', action: { type: 'Set', set: { value: 'no' } } }],
        response: [{ name: 'Server', action: { type: 'Delete' } }],
      },
    },
  });
});

test('a chain with its key and CA is written in, and a root may be signed with SHA-1', async () => {
  const certificate = { cert: files.chain, key: files.key, ca: files.ca };
  const [route] = await openShift.objects({ service: 'api', destinationCA: files['sha1-root'], certificate });
  assert.equal(route.spec.tls, {
    termination: 'reencrypt',
    destinationCACertificate: files['sha1-root'],
    certificate: files.chain,
    key: files.key,
    caCertificate: files.ca,
  });
});

test("the router may read a certificate's Secret, a wave before the Route", async () => {
  const { Route, Role, RoleBinding } = byKind(
    await openShift.objects({ ...openShift.example, certificateSecret: 'tls' }),
  );
  assert.equal(Route.spec.tls.externalCertificate, { name: 'tls' });
  assert.equal(Role.rules, [
    { apiGroups: [''], resources: ['secrets'], resourceNames: ['tls'], verbs: ['get', 'list', 'watch'] },
  ]);
  assert.equal(RoleBinding.subjects, [{ kind: 'ServiceAccount', namespace: 'openshift-ingress', name: 'router' }]);
  assert.is(RoleBinding.metadata.annotations['argocd.argoproj.io/sync-wave'], '0');
});

test('an Ingress stands in if asked, and only where there are no Routes', async () => {
  const values = {
    service: 'api',
    host: 'example.com',
    certificateSecret: 'tls',
    ingress: { enabled: true, className: 'public' },
  };
  const [ingress] = await elsewhere.objects({ ...values, destinationCA: UNLOCKED });
  const backend = { service: { name: 'api', port: { number: 443 } } };
  assert.equal(ingress.spec, {
    ingressClassName: 'public',
    tls: [{ hosts: ['example.com'], secretName: 'tls' }],
    rules: [{ host: 'example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  });
  const portFor = async (more) =>
    (await elsewhere.objects({ ...values, ...more }))[0].spec.rules[0].http.paths[0].backend.service.port;
  assert.equal(await portFor({ termination: 'edge', port: 8080 }), { number: 80 });
  assert.equal(await portFor({ port: 'https' }), { name: 'https' });
  assert.not(byKind(await openShift.objects({ ...values, serviceCA: true })).Ingress);
});

test('the longest timeout of each unit passes', async () => {
  for (const timeout of ['2147483647', '2147483647000us', '2147483647ms', '2147483s', '35791m', '596h', '24d']) {
    const [route] = await openShift.objects({ ...openShift.example, timeout });
    assert.is(route.metadata.annotations['haproxy.router.openshift.io/timeout'], timeout);
  }
});

const REFUSALS = {
  'destinationCA: →""': 'PEM certificates',
  'destinationCA: {$file: →ca.base64}': 'not base64',
  'destinationCA: {$file: →ca.key}': 'no key',
  'destinationCA: {$file: →sha1}': 'SHA-1',
  'destinationCA: →{$live: {kind: Secret, name: ca, key: tls.crt}}': 'keelson.lock has no key tls.crt',
  'destinationCA: {$file: ca}, serviceCA: →true': 'cannot both be set',
  'termination: edge, destinationCA: {$file: →ca}': 'only reencrypt',
  'termination: →Edge': 'must be reencrypt, edge or passthrough',
  'termination: passthrough, serviceCA: →true': 'only reencrypt',
  'termination: passthrough, →path: /a': 'takes no path',
  'termination: passthrough, →certificateSecret: tls': 'takes no certificateSecret',
  'termination: passthrough, insecurePolicy: →Allow': 'plain HTTP',
};
const REFUSALS_WITH_EDGE = {
  'timeout: →1h30m': 'would ignore',
  'timeout: →1.5h': 'would ignore',
  'timeout: →"0"': 'would ignore',
  'timeout: →25d': 'the longest is 24d',
  'timeout: →"2147483648"': 'would shorten',
  'tunnelTimeout: →35792m': 'the longest is 35791m',
  'annotations: {→haproxy.router.openshift.io/timeout: 5s}': 'comes from the value timeout',
  'host: →Shop.example.com': 'lower-case',
  [`host: →${'h'.repeat(64)}.example.com`]: 'at most 63',
  'host: example.com, subdomain: →shop': 'ignores subdomain',
  'wildcard: →true': 'needs a host',
  'path: →"/a b"': 'must match',
  'port: →"8443"': 'remove the quotes',
  'alternateBackends: [{service: →api, weight: 1}]': 'a backend already',
  'requestHeaders: {set: {→Cookie: a}}': 'header Cookie',
  'responseHeaders: {delete: [Via], set: {→Via: a}}': 'changed twice',
  [`responseHeaders: →{delete: [${Array.from({ length: 21 }, (_, index) => `H${index}`).join()}]}`]: 'at most 20',
  [`owner: →{kind: CDI, name: cdi, uid: ${UID}}`]: 'cluster-scoped owner',
  [`owner: {namespace: →other, name: api, uid: ${UID}}`]: 'must be in namespace shop',
  'certificate: {cert: {$file: chain}, key: {$file: →ca}}': 'PEM private key',
  'certificate: {cert: {$file: chain}, key: {$file: →ca.key}}': 'not the key',
  'certificate: {cert: {$file: chain}, key: {$file: →ed25519}}': 'RSA and ECDSA',
  'certificate: {cert: {$file: chain}, key: {$file: key}, ca: {$file: →other-ca}}': 'not issued',
  'certificate: {cert: {$file: chain}, key: {$file: key}}, certificateSecret: →tls': 'cannot both be set',
};
const INGRESS_REFUSALS = {
  'ingress: {enabled: →true}': 'needs a host',
  'ingress: {enabled: true}, host: example.com, →wildcard: true': 'no field for wildcard',
};

test('refuses reencrypt with nothing to trust', () => openShift.refuses('{service: api}', 'needs a destinationCA'));
for (const [target, base, cases] of [
  [openShift, 'service: api', REFUSALS],
  [openShift, 'service: api, termination: edge', REFUSALS_WITH_EDGE],
  [elsewhere, 'service: api', INGRESS_REFUSALS],
]) {
  for (const [values, message] of Object.entries(cases)) {
    test(`refuses ${values}`, () => target.refuses(`{${base}, ${values}}`, message));
  }
}

test.run();
