import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openBundle, readBundle, readIndex } from '../../src/schema/bundle.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { mapValues } from '../../src/util/json.ts';
import { crd } from '../support/validation.js';

test('a version is read however a cluster spells it', () => {
  const spellings = [undefined, '1.33', 'v1.33.4', '1.30.2-gke.1', 'v1.29+'];
  assert.equal(
    spellings.map((it) => loadCatalog(it).version),
    ['1.34', '1.33', '1.33', '1.30', '1.29'],
  );
  assert.is(loadCatalog('1.33').unbundled, undefined);
  assert.throws(() => loadCatalog('latest'), /latest is not a Kubernetes version/);
});

test('the nearest bundled version stands in for another, and says so', () => {
  const [older, newer] = [loadCatalog('1.9'), loadCatalog('1.100.1')];
  assert.equal([older.version, older.unbundled], ['1.29', { version: '1.9', age: 'older' }]);
  assert.equal([newer.version, newer.unbundled], ['1.34', { version: '1.100', age: 'newer' }]);
});

test('a kind has its plural, scope, merge keys, defaults and type names', () => {
  const { plural, namespaced, custom, schema } = loadCatalog().find('apps/v1', 'Deployment');
  assert.equal([plural, namespaced, custom], ['deployments', true, false]);
  const { containers } = schema.properties.spec.properties.template.properties.spec.properties;
  assert.is(containers['x-kubernetes-patch-merge-key'], 'name');
  assert.is(containers.items.definition, 'io.k8s.api.core.v1.Container');
  const { ports } = containers.items.properties;
  assert.equal(ports['x-kubernetes-list-map-keys'], ['containerPort', 'protocol']);
  assert.is(ports.items.properties.protocol.default, 'TCP');
  assert.is(loadCatalog().find('v1', 'Namespace').namespaced, false);
});

test('a type that contains itself is linked', () => {
  const { spec } = loadCatalog().find('apiextensions.k8s.io/v1', 'CustomResourceDefinition').schema.properties;
  const { openAPIV3Schema } = spec.properties.versions.items.properties.schema.properties;
  assert.is(openAPIV3Schema.properties.not.properties, openAPIV3Schema.properties);
});

test('each version serves its own APIs', () => {
  assert.ok(loadCatalog('1.31').serves('flowcontrol.apiserver.k8s.io/v1beta3'));
  assert.not(loadCatalog('1.32').serves('flowcontrol.apiserver.k8s.io/v1beta3'));
  assert.equal(
    ['v1', 'v1/Pod', 'apps', 'apps/v1/Pod'].map((api) => loadCatalog().serves(api)),
    [true, true, false, false],
  );
  const groups = ['', 'extensions', 'resource.k8s.io', 'gateway.networking.k8s.io'];
  assert.equal(
    groups.map((group) => loadCatalog('1.29').isBuiltInGroup(group)),
    [true, true, true, false],
  );
});

test('CRDs add kinds to a new catalog', () => {
  const catalog = loadCatalog().withCrds([crd('Widget', {})]);
  const { plural, custom, schema } = catalog.find('example.com/v1', 'Widget');
  assert.equal([plural, custom], ['widgets', true]);
  assert.is(schema.properties.metadata.properties.ownerReferences['x-kubernetes-patch-merge-key'], 'uid');
  assert.not(catalog.serves('example.com/v1'));
  assert.is(loadCatalog().find('example.com/v1', 'Widget'), undefined);
});

test('what is malformed in a CRD is left out', () => {
  const catalog = loadCatalog().withCrds([
    { ...crd('Empty', {}), spec: null },
    crd('Unserved', {}, { version: { served: false } }),
    crd('Odd', { size: null, tags: { items: 3, required: 'yes', anyOf: {}, not: 1 } }),
  ]);
  assert.equal(
    catalog.customKinds().map((it) => it.kind),
    ['Odd'],
  );
  assert.equal(catalog.find('example.com/v1', 'Odd').schema.properties.spec.properties, { size: {}, tags: {} });
});

test('a bundle read line by line holds what it does as JSON', () => {
  for (const version of readIndex().versions) {
    const [whole, opened] = [readBundle(version), openBundle(version)];
    assert.equal(opened.kinds, whole.kinds);
    assert.equal(
      mapValues(whole.definitions, (_, name) => opened.definitionOf(name)),
      whole.definitions,
    );
  }
});

test.run();
