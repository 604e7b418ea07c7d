// A document is first filled without positions. Asking for its entries fills it again in full, and the two must agree.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/findings/finding.ts';
import { LazySourcedMap, sourcedMap } from '../../src/yaml/sourced.ts';
import { manifests } from '../support/template.js';

const VALUES = { text: 'a', number: 1, no: false, none: null, list: [1], map: { a: 1 }, empty: {} };

const tag = fc.constantFrom(...Object.keys(VALUES), 'unset', 'unset', 'unset').map((name) => `{{values.${name}}}`);
const textTag = fc.constantFrom('{{values.text}}', '{{values.number}}', '{{values.no}}');
const scalar = fc.oneof(
  { arbitrary: tag, weight: 8 },
  { arbitrary: fc.constantFrom('a', '1', 'null', '""', '[]', '{ }'), weight: 4 },
  { arbitrary: textTag.map((it) => `"${it}"`), weight: 2 },
  { arbitrary: tag.map((it) => `a-${it}`), weight: 1 },
);
const keys = fc.shuffledSubarray(['a', 'on', '1', '""', '__proto__', 'constructor'], { minLength: 1, maxLength: 3 });
const pairs = (child) =>
  fc
    .tuple(keys, fc.array(child, { minLength: 3, maxLength: 3 }))
    .map(([names, children]) => names.map((name, index) => `${name}: ${children[index]}`));
const items = (child) => fc.array(child, { minLength: 1, maxLength: 3 });
const indented = (lines) => `\n${lines.join('\n')}`.replaceAll('\n', '\n  ');

const { block } = fc.letrec((tie) => ({
  flow: fc.oneof(
    { maxDepth: 2 },
    scalar,
    items(tie('flow')).map((it) => `[${it.join(', ')}]`),
    pairs(tie('flow')).map((it) => `{ ${it.join(', ')} }`),
  ),
  block: fc.oneof(
    { maxDepth: 2 },
    tie('flow'),
    items(tie('block').map((it) => `- ${it}`)).map(indented),
    pairs(tie('block')).map(indented),
  ),
}));

test('filling without positions gives what the full filler gives', async () => {
  let compared = 0;
  const property = fc.asyncProperty(block, async (spec) => {
    const text = `apiVersion: v1\nkind: Test\nmetadata: {name: test}\nspec: ${spec}\n`;
    const [manifest] = await manifests({ 't.yaml.hbs': text }, VALUES).catch((error) => {
      if (error instanceof InputError && error.findings.every(({ rule }) => rule === 'not-text')) return [];
      throw error;
    });
    if (!manifest) return;
    assert.instance(manifest, LazySourcedMap);
    assert.is(JSON.stringify(manifest.value), JSON.stringify(sourcedMap(manifest.entries, manifest).value));
    compared++;
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
  assert.ok(compared > 150, `only ${compared} documents were compared`);
});

test.run();
