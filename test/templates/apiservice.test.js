import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtIn, fixture, lockedValues } from '../support/built-in.js';

const apiservice = builtIn('apiservice');
const BASE = { group: 'example.com', versions: ['v1'], service: 'api' };

test("the kubevirt fixture has KubeVirt's APIServices", async () => {
  const expected = ['v1', 'v1alpha3'].map((version) => ({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: {
      name: `${version}.subresources.kubevirt.io`,
      labels: {
        'app.kubernetes.io/component': 'kubevirt',
        'app.kubernetes.io/managed-by': 'virt-operator',
        'app.kubernetes.io/version': 'v1.2.0',
        'kubevirt.io': 'virt-api-aggregator',
      },
      annotations: {
        'argocd.argoproj.io/sync-wave': '1',
        'certificates.kubevirt.io/secret': 'kubevirt-virt-api-certs',
        'kubevirt.io/generation': '1',
        'kubevirt.io/install-strategy-identifier': '6f1ed002ab5595859014ebf0951522d9d5a1c3b7',
        'kubevirt.io/install-strategy-registry': 'quay.io/kubevirt',
        'kubevirt.io/install-strategy-version': 'v1.2.0',
      },
    },
    spec: {
      group: 'subresources.kubevirt.io',
      version,
      groupPriorityMinimum: 1000,
      versionPriority: 15,
      service: { namespace: 'kubevirt', name: 'virt-api', port: 443 },
      caBundle: btoa(lockedValues('kubevirt')[0]),
    },
  }));
  assert.equal(await fixture('kubevirt'), expected);
});

test('an injected CA is left out, and belongs to its injector', async () => {
  for (const [values, key, value] of [
    [{ injectCAFrom: 'api' }, 'cert-manager.io/inject-ca-from', 'shop/api'],
    [{ injectCAFrom: 'pki/api' }, 'cert-manager.io/inject-ca-from', 'pki/api'],
    [{ serviceCA: true }, 'service.beta.openshift.io/inject-cabundle', 'true'],
  ]) {
    const [{ metadata, spec }] = await apiservice.objects({ ...BASE, ...values });
    assert.equal(metadata.annotations, {
      'argocd.argoproj.io/sync-wave': '1',
      'keelson/ignore': '/spec/caBundle',
      [key]: value,
    });
    assert.not('caBundle' in spec || 'insecureSkipTLSVerify' in spec);
  }
});

test('verification can be skipped, and a version can have its own priority', async () => {
  const values = { ...BASE, versions: ['v1', 'v2'], versionPriorities: { v2: 9 }, insecureSkipTLSVerify: true };
  const specs = (await apiservice.objects(values)).map(({ spec }) => [
    spec.versionPriority,
    spec.insecureSkipTLSVerify,
  ]);
  assert.equal(specs, [
    [15, true],
    [9, true],
  ]);
});

test("release annotations go under the group, and a label can differ from the release's version", async () => {
  const labels = { 'app.kubernetes.io/version': '4.15' };
  const [{ metadata }] = await apiservice.objects({ ...BASE, serviceCA: true, release: { version: 'v1.2.0' }, labels });
  assert.is(metadata.annotations['example.com/version'], 'v1.2.0');
  assert.equal(metadata.labels, labels);
});

const REFUSALS = {
  'group: example.com, versions: [v1]': 'exactly one of',
  'group: example.com, versions: [v1], injectCAFrom: api, insecureSkipTLSVerify: →true': 'exactly one of',
  'group: example.com, versions: [v1], caBundle: →LS0tLS1CRUdJTg==': 'not base64',
  'group: example.com, versions: [v1], caBundle: →""': 'PEM certificates',
  'group: →apps, versions: [v1], serviceCA: true': 'serves apps itself',
  'group: →rbac.authorization.k8s.io, versions: [v1], serviceCA: true': 'itself',
  'group: example.com, versions: [v1, →v1], serviceCA: true': 'repeats',
  'group: example.com, versions: [→1alpha], serviceCA: true': 'must match',
  'group: example.com, versions: [v1], serviceCA: true, versionPriority: →1001': 'at most 1000',
  'group: example.com, versions: [v1], serviceCA: true, versionPriorities: {→v2: 9}': 'not one of the versions',
  'group: example.com, versions: [v1], serviceCA: true, annotations: {→keelson/ignore: /spec}': 'from another value',
};
for (const [values, message] of Object.entries(REFUSALS)) {
  test(`refuses ${values}`, () => apiservice.refuses(`{service: api, ${values}}`, message));
}

test.run();
