import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { SourceText } from '../../src/files/source-text.ts';
import { readManifests } from '../../src/kube/read.ts';
import { locate } from '../../src/yaml/sourced.ts';

const read = (text) => readManifests(new SourceText('in.yaml', text));

test('passes over null documents, and adds missing metadata', () => {
  const { manifests, findings } = read('null\n---\napiVersion: v1\nkind: Pod\n');
  assert.equal(findings, []);
  assert.equal(
    manifests.map((it) => it.value),
    [{ apiVersion: 'v1', kind: 'Pod', metadata: {} }],
  );
});

test('the items of a typed list take its type, and keep their own lines', () => {
  const [item] = read('apiVersion: apps/v1\nkind: DeploymentList\nitems:\n- metadata:\n    name: a\n').manifests;
  assert.equal(item.value, { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'a' } });
  assert.is(locate(item, ['metadata', 'name']).line, 5);
});

const NOT_MANIFESTS = [
  ['- apiVersion: v1', '1:1', /found a list; separate objects with ---/],
  ['hello', '1:1', /found a string/],
  ['kind: Pod\napiversion: v1', '2:1', /no apiVersion; did you mean apiVersion\?/],
  ['apiVersion: v1', '1:1', /no kind/],
  ['apiVersion: 1\nkind: Pod', '1:13', /apiVersion must be a string, not a number/],
  ['apiVersion: v1\nkind: ""', '2:7', /kind is empty/],
  ['apiVersion: v1\nkind: Pod\nmetadata: web', '3:11', /metadata must be a map/],
  ['apiVersion: v1\nkind: List', '1:1', /has no items/],
  ['apiVersion: v1\nkind: List\nitems: [null]', '3:9', /found null/],
  ['apiVersion: v1\nkind: List\nitems: [{apiVersion: v1}]', '3:9', /no kind/],
];
for (const [text, place, words] of NOT_MANIFESTS) {
  test(`refuses ${JSON.stringify(text)}`, () => {
    const { manifests, findings } = read(text);
    assert.equal(manifests, []);
    assert.equal(
      findings.map((it) => `${it.rule} ${it.line}:${it.column}`),
      [`not-a-manifest ${place}`],
    );
    assert.match(`${findings[0].message}; ${findings[0].hint}`, words);
  });
}

test.run();
