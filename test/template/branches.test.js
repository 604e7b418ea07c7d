import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diskTree } from '../../src/files/disk.ts';
import { packagePath } from '../../src/files/package.ts';
import { builtInNames } from '../../src/template/built-in.ts';
import { loadTemplate } from '../../src/template/template.ts';
import { fields, HEAD, load, places } from '../support/template.js';

const when = (body, otherwise = '') => `{{#if values.a}}\n${body}\n{{else}}\n${otherwise}\n{{/if}}\n`;

for (const [name, files, expected] of [
  ['a duplicate key', when('x: 1\nx: 2'), 't.yaml.hbs:4:1 duplicate-key'],
  ['a key that is set outside too', `x: 1\n${when('x: 2')}`, 't.yaml.hbs:4:1 duplicate-key'],
  ['a tab', when('x:\n\ty: 1'), 't.yaml.hbs:4:1 yaml-syntax'],
  ['a mistake in a loop', 'x:\n{{#each values.a}}\n- y: 1\n  y: 2\n{{/each}}\n', 't.yaml.hbs:5:3 duplicate-key'],
  [
    'the last link of a chain',
    '{{#if true}}\nx: 1\n{{else if values.a}}\nx: 2\n{{else}}\nx: 3\nx: 4\n{{/if}}\n',
    't.yaml.hbs:8:1 duplicate-key',
  ],
  ['a partial', { 't.yaml.hbs': HEAD + when('{{> p}}'), '_p.hbs': 'x: 1\nx: 2\n' }, '_p.hbs:2:1 duplicate-key'],
  [
    'the else of a partial',
    { 't.yaml.hbs': `${HEAD}{{> p}}\n`, '_p.hbs': '{{#if true}}\nx: 1\n{{else}}\nx: 1\nx: 2\n{{/if}}\n' },
    '_p.hbs:5:1 duplicate-key',
  ],
]) {
  test(`finds, in a branch not taken, ${name}`, async () => {
    assert.equal(await places(files), [expected]);
  });
}

for (const [name, template, expected] of [
  ['one key on both sides', when('x: 1', 'x: 2'), { x: 2 }],
  ['conditions that exclude each other', `${when('x: 1')}{{#if (not values.a)}}\nx: 2\n{{/if}}\n`, { x: 2 }],
  ['a parent key that a block writes', `x: 1\n${when('p:', 'q:')}  x: 2\n`, { x: 1, q: { x: 2 } }],
  ['a list or a map', `x:\n${when('  - 1')}{{#if (not values.a)}}\n  y: 1\n{{/if}}\n`, { x: { y: 1 } }],
  ['quotes that two blocks share', 'x: {{#if values.a}}"{{/if}}z{{#if values.a}}"{{/if}}\n', { x: 'z' }],
]) {
  test(`accepts ${name}`, async () => {
    assert.equal(await fields(template), expected);
  });
}

test('plain YAML beside a template is refused, and data in a subfolder is not', async () => {
  assert.equal(await places({ 't.yaml.hbs': HEAD, 'service.yml': 'a: 1' }), ['service.yml:1:1 template-file']);
  assert.ok(await load({ 't.yaml.hbs': HEAD, 'examples/small.yaml': 'a: 1', 'keelson.yaml': 'version: 1' }));
});

test("the built-in templates pass, read as anyone else's", async () => {
  const root = packagePath('templates');
  for (const name of builtInNames()) assert.ok(await loadTemplate(diskTree(root, root), name));
});

test.run();
