import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { strategicMerge } from '../../src/schema/strategic-merge.ts';
import { jsonMerge } from '../../src/util/json.ts';

const { schema } = loadCatalog('1.34').find('v1', 'Pod');
const [a, b] = ['a', 'b'].map((name) => ({ name, image: `${name}:1` }));
const spec = { containers: [a, b], nodeSelector: { zone: 'east' } };
const patched = (patch) => strategicMerge({ spec }, { spec: patch }, schema).spec;

test('merges keyed lists by key, and removes what is null', () => {
  const patch = { containers: [{ name: 'b', image: 'b:2' }], nodeSelector: null };
  assert.equal(patched(patch), { containers: [a, { name: 'b', image: 'b:2' }] });
});

test('obeys $patch in lists and in maps', () => {
  assert.equal(patched({ containers: [{ name: 'a', $patch: 'delete' }] }).containers, [b]);
  assert.equal(patched({ containers: [{ name: 'c' }, { $patch: 'replace' }] }).containers, [{ name: 'c' }]);
  assert.equal(patched({ nodeSelector: { $patch: 'replace', disk: 'ssd' } }).nodeSelector, { disk: 'ssd' });
  assert.equal(patched({ nodeSelector: { $patch: 'delete' } }), { containers: [a, b] });
});

test('a JSON merge replaces lists and knows no directives', () => {
  const patch = { containers: [b], nodeSelector: { $patch: 'delete', zone: null } };
  assert.equal(jsonMerge(spec, patch), { containers: [b], nodeSelector: { $patch: 'delete' } });
});

test.run();
