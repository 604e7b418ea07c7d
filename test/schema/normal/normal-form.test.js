import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadCatalog } from '../../../src/schema/catalog.ts';
import { normalForm } from '../../../src/schema/normal/normal-form.ts';
import { valueAt } from '../../../src/util/field-path.ts';
import { clone, isEqual } from '../../../src/util/json.ts';
import { sparseObjects, widget, widgetCrd, workload } from '../../support/sparse-objects.js';

const catalog = loadCatalog('1.34').withCrds([widgetCrd]);
const normal = (object) => normalForm(object, catalog.find(object.apiVersion, object.kind));
const objects = [...Object.values(sparseObjects), widgetCrd, widget({ ports: [{ name: 'a' }], options: {} })];

function pathsIn(value, path = []) {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, it]) => pathsIn(it, [...path, Array.isArray(value) ? Number(key) : key]))];
}

test('zeros vanish from plain fields and stay in pointers', () => {
  const container = { name: 'a', tty: false, resources: {}, securityContext: {} };
  const pod = { hostPID: false, enableServiceLinks: false, containers: [container] };
  const { spec } = normal(workload('Deployment', pod)).spec.template;
  assert.equal([spec.hostPID, spec.containers[0].tty, spec.containers[0].resources], [undefined, undefined, undefined]);
  assert.equal([spec.enableServiceLinks, spec.containers[0].securityContext], [false, {}]);
});

test('invalid values stay as written, and items in their places', () => {
  const container = { name: 'a', imagee: '', args: 'text', resources: { limits: { memory: '256MB' } } };
  const { containers } = normal(workload('Deployment', { containers: [null, container] })).spec.template.spec;
  assert.equal(containers[1], { ...containers[0], ...container });
});

test('whatever stands in a field, the input is untouched and a second pass changes nothing', () => {
  const places = objects.flatMap((object) =>
    pathsIn(object)
      .filter((path) => path.length > 0 && !/^(apiVersion|kind|metadata)$/.test(path.join()))
      .map((path) => [object, path]),
  );
  const wrong = fc.constantFrom(null, 0, '', 'text', true, [], [null], [[]], {}, { constructor: null });
  const property = fc.property(fc.constantFrom(...places), wrong, ([object, path], value) => {
    const damaged = clone(object);
    valueAt(damaged, path.slice(0, -1))[path.at(-1)] = value;
    const written = JSON.stringify(damaged);
    const once = clone(normal(damaged));
    assert.is(JSON.stringify(damaged), written);
    assert.ok(isEqual(normal(once), once));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.run();
