import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { text } from '../support/scratch.js';
import { fields, findings, HEAD, places } from '../support/template.js';

test('#if is false for nothing and for empty values, but not for 0', async () => {
  const template = 'a: {{#if values.none}}T{{else}}F{{/if}}{{#each values.all}}{{#if this}}T{{else}}F{{/if}}{{/each}}';
  assert.equal(await fields(template, { all: [null, false, '', [], {}, 0, 'false'] }), { a: 'FFFFFFTT' });
});

test('every branch of an else if keeps the indentation, with either line ending', async () => {
  const template = text`
    a:
      {{#if (eq values.k 1)}}
      b: one
      {{else if (eq values.k 2)}}
      b: two
      {{else}}
      b: other
      {{/if}}
      {{#unless false}}{{#if true}} {{!-- }} --}}
      c: 1
      {{/if}}{{/unless}}
      d: 1`;
  for (const [k, b] of [
    [1, 'one'],
    [2, 'two'],
    [3, 'other'],
  ]) {
    assert.equal(await fields(template, { k }), { a: { b, c: 1, d: 1 } });
    assert.equal(await fields(template.replaceAll('\n', '\r\n'), { k }), { a: { b, c: 1, d: 1 } });
  }
});

test('a text file in a block scalar can hold blocks', async () => {
  const template = text`
    file: |
      ---
      {{#each values.hosts as |port host|}}
      {{let address=(text host ":" port)}}
      server {{address}}; # {{@index}} {{@first}} {{@last}}
      {{/each}}

      end {{~#if true~}} ! {{~/if}}`;
  assert.equal(await fields(template, { hosts: { b: 2, 10: 1, 9: 3 } }), {
    file: '---\nserver 10:1; # 0 true false\nserver 9:3; # 1 false false\nserver b:2; # 2 false true\n\nend!\n',
  });
});

test('names resolve at any depth', async () => {
  const template = text`
    a:
      {{#each values.groups as |group|}}
      {{#each items}}
      - {{values.p}} {{../../values.p}} {{../name}} {{group.name}} {{this}} {{@key}} {{@../index}} {{app.name}}
      {{else}}
      - none in {{this.name}}
      {{/each}}
      {{/each}}`;
  const groups = [{ name: 'e' }, { name: 'g', items: ['i'], values: 'shadow' }];
  assert.equal(await fields(template, { p: 'p', groups }), { a: ['none in e', 'p p g g i 0 1 shop'] });
});

test('let sees earlier names, and ends with its block', async () => {
  const template = '{{let k=1}}\n{{#let k=(add k 1) m=(mul k 10)}}\na: {{m}}\n{{/let}}\nb: {{k}}';
  assert.equal(await fields(template), { a: 20, b: 1 });
});

test('partials take indentation, context and arguments, and may give names', async () => {
  const files = {
    't.yaml.hbs': `{{> names}}\n${HEAD}a:\n  {{> outer values.a extra=1}}\nb:\n    {{> outer values.a}}\n`,
    '_names.hbs': '{{! shared }}\n\n{{let full=(text app.name "-" component)}}\n',
    '_outer.hbs': '{{full}}: {{extra}}\nfile: |\n  {{> inner}}\n',
    '_inner.hbs': '---\n{{k}}\n\nend',
  };
  const file = '---\nv\n\nend\n';
  assert.equal(await fields(files, { a: { k: 'v' } }), { a: { 'shop-web': 1, file }, b: { file } });
});

test('every fail is reported, at its value, and what it guards against is not', async () => {
  const template = text`
    {{#each (duplicates values.stores "name")}}
    {{fail "the store " name " is repeated" at=name}}
    {{/each}}
    {{#unless values.host}}{{fail "host is needed" at=values.host}}{{/unless}}
    url: https://{{lower values.host}}`;
  const found = await findings(template, 'stores:\n- name: a\n- name: a\n');
  assert.equal(
    found.map((it) => `${it.file}:${it.line}:${it.column} ${it.message}`),
    ['values.yaml:3:9 the store a is repeated', 't.yaml.hbs:5:24 host is needed'],
  );
});

test('an error in a loop is reported once', async () => {
  assert.equal(await places('{{#each (range 5000)}}\na: {{upper values.a}}\n{{/each}}'), ['t.yaml.hbs:3:12 not-text']);
});

const doubling = (first, next) => `{{let v=${first}}}\n${`{{let v=${next}}}\n`.repeat(120)}a: {{v}}`;
const LIMITS = [
  [/partials are nested/, { 't.yaml.hbs': '{{> again}}', '_again.hbs': '{{> again}}\n{{> again}}' }],
  [/nested more than 100/, '{{#if true}}'.repeat(5000) + '{{/if}}'.repeat(5000)],
  [/nested more than 100/, `a: {{not ${'(not '.repeat(5000)}1${')'.repeat(5000)}}}`],
  [/nested more than 100/, doubling('1', '(list v)')],
  [/loops run more/, '{{#each (range 2000)}}{{#each (range 2000)}}{{/each}}{{/each}}'],
  [/loops run more/, 'a: {{range 99999999999}}'],
  [/value is larger/, doubling('"x"', '(text v v)')],
  [/value is larger/, doubling('1', '(list v v)')],
  [/value is larger/, doubling('"xx"', '(replace v "x" v)')],
  [/document's text/, `{{#each (range 100000)}}\n# ${'x'.repeat(100)}\n{{/each}}`],
  [/output is larger/, `{{let v=(range 100000)}}\na:\n{{#each (range 100)}}\n- {{v}}\n{{/each}}`],
  [/steps/, '{{let v=(range 100000)}}{{#each v}}{{#if (eq v v)}}{{/if}}{{/each}}'],
];
for (const [index, [message, files]] of LIMITS.entries()) {
  test(`limit ${index}: ${message.source}`, async () => {
    const found = await findings(files);
    assert.equal(
      found.map((it) => it.rule),
      ['template-limit'],
    );
    assert.match(found[0].message, message);
  });
}

test.run();
