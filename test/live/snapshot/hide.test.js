import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LAST_APPLIED } from '../../../src/kube/last-applied.ts';
import { assumeUnchanged, withoutSecrets } from '../../../src/live/snapshot/hide.ts';
import { HIDDEN, Masker } from '../../../src/secrets/masker.ts';

const widget = (spec, metadata) => ({
  apiVersion: 'a.test/v1',
  kind: 'Widget',
  metadata: { name: 'w', ...metadata },
  spec,
});

function hide(live, desired, ...secrets) {
  const masker = new Masker();
  masker.addValue(secrets);
  return withoutSecrets(live, desired, undefined, masker);
}

test('a secret is hidden as a number, and as the member of a set in managedFields', () => {
  const managedFields = [
    { manager: 'm', fieldsV1: { 'f:spec': { 'f:tokens': { 'v:"swordfish"': {}, 'v:"open"': {} } } } },
  ];
  const hidden = hide(
    widget({ pin: 90210, tokens: ['swordfish', 'open'] }, { managedFields }),
    undefined,
    'swordfish',
    90210,
  );
  assert.equal(hidden.spec, { pin: HIDDEN, tokens: [HIDDEN, 'open'] });
  assert.not.match(JSON.stringify(hidden), 'swordfish');
});

test("a secret's former value is hidden in a list that has grown, and the list is not taken for unchanged", () => {
  const desired = widget({ args: ['-v', '--new', '--key=next-secret'] });
  const hidden = hide(widget({ args: ['-v', '--key=last-secret'] }), desired, 'next-secret');
  assert.equal(assumeUnchanged(hidden, desired, undefined).object.spec.args, ['-v', HIDDEN]);
});

test('a Secret inside a custom resource loses its values, however short', () => {
  const manifest = (pin) => ({ kind: 'Secret', metadata: { name: 'db' }, stringData: { pin } });
  assert.equal(hide(widget({ manifest: manifest('x7Q') })).spec, { manifest: manifest(HIDDEN) });
});

test("a Secret keeps only the annotations that are rendered or Argo CD's", () => {
  const secret = (annotations) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's', annotations } });
  const kept = { team: 'shop', 'argocd.argoproj.io/tracking-id': 'shop:/Secret:shop/s' };
  const { metadata } = hide(secret({ ...kept, copy: 'abc', [LAST_APPLIED]: '{"data": abc' }), secret({ team: 'shop' }));
  assert.equal(metadata.annotations, { ...kept, copy: HIDDEN, [LAST_APPLIED]: HIDDEN });
});

test("a URL's password is hidden even in an annotation that is named like Argo CD's", () => {
  const wave = { 'argocd.argoproj.io/sync-wave': '1' };
  const annotations = { ...wave, 'argocd.argoproj.io/hook-url': 'https://ci:swordfish@ci.test' };
  const { metadata } = hide(widget({}, { annotations }));
  assert.equal(metadata.annotations, { ...wave, 'argocd.argoproj.io/hook-url': HIDDEN });
});

test('the Helm values of a rendered Application are hidden, and named as not compared', () => {
  const source = { path: 'chart', helm: { valuesObject: { token: 'abc' } } };
  const application = { ...widget({ source }), apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
  const annotations = { [LAST_APPLIED]: JSON.stringify(application) };
  const hidden = hide(
    { ...application, metadata: { name: 'w', annotations }, status: { history: [{ source }] } },
    application,
  );
  assert.not.match(JSON.stringify(hidden), 'abc');
  const { object, hiddenPaths } = assumeUnchanged(hidden, application, undefined);
  assert.equal([object.spec, hiddenPaths], [{ source }, ['spec.source.helm.valuesObject.token']]);
});

test('a templatePatch is hidden if it sets Helm values', () => {
  const patchIn = (templatePatch) =>
    hide({ ...widget({ templatePatch }), apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet' }).spec
      .templatePatch;
  assert.is(patchIn('spec: {source: {helm: {valuesObject: {seed: abc}}}}'), HIDDEN);
  assert.is(patchIn('spec: {syncPolicy: {}}'), 'spec: {syncPolicy: {}}');
});

test("a generator's values are hidden if the template gives values to a chart", () => {
  const elementIn = (helm) => {
    const spec = { generators: [{ list: { elements: [{ db: 'abc' }] } }], template: { spec: { source: { helm } } } };
    const set = { ...widget(spec), apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet' };
    return hide(set).spec.generators[0].list.elements[0].db;
  };
  assert.equal([elementIn({ values: '{{db}}' }), elementIn({ releaseName: '{{db}}' })], [HIDDEN, 'abc']);
});

test("a generator's values are hidden if they may go into a Secret or a Jsonnet program", () => {
  const snapshotOf = (spec, ofGenerator, ofSet) => {
    const generators = [{ list: { elements: [{ db: 'abc' }], ...ofGenerator } }];
    const set = widget({ generators, template: { spec }, ...ofSet });
    return JSON.stringify(hide({ ...set, apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet' }));
  };
  for (const source of [
    { kustomize: { patches: [{ patch: '[{op: add, path: /stringData/a, value: "{{db}}"}]' }] } },
    { directory: { jsonnet: { extVars: [{ name: 'a', value: 'abc' }] } } },
  ]) {
    assert.not.match(snapshotOf({ source }), 'abc');
    assert.not.match(snapshotOf({}, { template: { spec: { source } } }), 'abc');
  }
  const patches = [{ target: { kind: 'Secret' }, patch: '[{op: add, path: /data/a, value: "{{db}}"}]' }];
  const spec = { source: { kustomize: { patches } } };
  assert.not.match(snapshotOf(spec), 'abc');
  assert.not.match(snapshotOf({}, {}, { templatePatch: JSON.stringify({ spec }) }), 'abc');
  assert.match(snapshotOf({ ignoreDifferences: [{ kind: 'Secret' }] }), 'abc');
});

test("a checksum is hidden in any form, and an image's digest is not", () => {
  const hash = 'a1'.repeat(32);
  const env = [
    { name: 'SECRET_CHECKSUM', value: 'a1b2c3d' },
    { name: 'IMAGE', value: `web@sha256:${hash}` },
  ];
  const { spec } = hide(widget({ env, podAnnotations: { 'checksum/secret': 'abc', from: `{"hash":"${hash}"}` } }));
  assert.equal(
    [spec.env.map(({ value }) => value), Object.values(spec.podAnnotations)],
    [
      [HIDDEN, env[1].value],
      [HIDDEN, HIDDEN],
    ],
  );
});

test('what only resembles a checksum is kept, so that its change is seen', () => {
  const commit = 'a1'.repeat(20);
  const values = { HASHICORP_VAULT_ADDR: 'vault.example', HASH_ALGORITHM: 'argon2id', IMAGE: `a/web:${commit}` };
  const env = Object.entries(values).map(([name, value]) => ({ name, value }));
  const annotations = { source: `https://git.example.com/a/commit/${commit}` };
  const live = widget({ env, selector: { matchLabels: { hashring: 'a' } } }, { annotations });
  assert.equal(hide(live), live);
});

test.run();
