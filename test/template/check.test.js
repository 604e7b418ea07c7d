import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FileError } from '../../src/util/errors.ts';
import { text } from '../support/scratch.js';
import { findings, HEAD, load, places } from '../support/template.js';

const SCHEMA = text`
  type: object
  properties:
    replicas: {type: integer}
    labels: {type: object, additionalProperties: {type: string}}
    free: {type: object}
    ports: {type: array, items: {$ref: '#/definitions/port'}}
    named: {type: object, additionalProperties: {$ref: '#/definitions/port'}}
    either: {anyOf: [{type: string}, {$ref: '#/definitions/port'}]}
  definitions:
    port: {type: object, properties: {name: {type: string}, number: {type: integer}}}`;

const files = (template, others) => ({ 'values.schema.yaml': SCHEMA, 't.yaml.hbs': template, ...others });

const MISTAKES = [
  ['{{#if false}}{{values.replcas}}{{/if}}', '1:16 did you mean replicas?'],
  ['{{#if values.replcas}}{{/if}}', '1:7 did you mean replicas?'],
  ['{{#if true}}{{else}}{{add 1 (mul values.replcas 2)}}{{/if}}', '1:34 did you mean replicas?'],
  ['{{#each values.ports}}{{nmae}}{{/each}}', '1:25 did you mean name?'],
  ['{{#each values.named as |port|}}{{port.nmae}}{{/each}}', '1:35 did you mean name?'],
  ['{{#with values.either}}{{nmae}}{{/with}}', '1:26 did you mean name?'],
  [
    '{{#each (concat values.ports (list))}}{{/each}}{{let p=(first values.ports)}}{{p.nmae}}',
    '1:80 did you mean name?',
  ],
  ['{{#each (concat values.ports (list (dict k=1)))}}{{nmae}}{{/each}}', '1:52 did you mean name?'],
  ['{{#with (default values.either (dict))}}{{nmae}}{{/with}}', '1:43 did you mean name?'],
  ['{{pluck values.ports "nmae"}}', '1:22 did you mean name?'],
  ['{{replicas}}', '1:3 did you mean values.replicas?'],
  ['{{value.replicas}}', '1:3 did you mean values?'],
  ['{{app.namspace}}', '1:3 did you mean namespace?'],
  ['{{values.ports.length}}', '1:3 write (length values.ports)'],
  ['{{#let k=1}}{{/let}}{{k}}', '1:23 there is no name k'],
  ['{{@index}}', '1:3 outside #each'],
  ['{{this}}', '1:3 outside #each and #with'],
  ['{{defualt 1 2}}', '1:1 did you mean default?'],
  ['{{nindent 2 values.labels}}', '1:1 needs no quoting or indenting'],
  ['{{constructor 1}}', '1:1 there is no helper constructor'],
  ['{{truncate "a"}}', '1:1 write (truncate text length)'],
  ['{{fail "a" on=1}}', '1:1 has no option on'],
  ['{{#eahc values.ports}}{{/eahc}}', '1:4 did you mean each?'],
  ['{{#if eq 1 2}}{{/if}}', '1:4 goes in parentheses'],
  ['{{> lables}}', '1:1 did you mean labels?'],
  ['a: {{> labels}}', '1:4 alone on its line'],
  ['a: 1\nb: {c: {{values.replicas}}}', '2:25 {a: {{x}} }'],
  ['a: {{{values.replicas}}}', '1:4 triple braces'],
  ['{{{{raw}}}} {{{{/raw}}}}', '1:1 raw blocks'],
  ['a: 1\nb: {{ .Values.replicas }}', '2:4 a literal {{ is \\{{'],
  ['a: "{{ $labels.pod }}"', '1:8 a literal {{ is \\{{'],
  ['a: {{values.replicas | quote}}', '1:4 cannot be read'],
  ['{{#if true}}\n{{#each values.ports}}{{/each}}\n', '1:1 {{#if}} is never closed'],
  ['a: 1\n{{#if true}}\n{{/each}}', '2:4 closed by {{/each}}'],
  ['a: 1\n{{/if}}', '2:1 not open'],
  ['{{!-- a\nb --}} {{!-- c --}} {{values.replcas}}', '2:23 did you mean replicas?'],
];
for (const [template, expected] of MISTAKES) {
  test(`finds the mistake in ${JSON.stringify(template)}`, async () => {
    const [found, ...others] = await findings(files(template, { '_labels.hbs': '' }));
    const [, place, words] = /^(\S+) (.*)/.exec(expected);
    assert.match(`${found.message}; ${found.hint}`, words);
    assert.is(`${found.line}:${found.column}`, place);
    assert.equal(others, []);
  });
}

test('accepts any field where the schema is open', async () => {
  const template =
    '{{values.free.a.b}}{{values.labels.[a.b/c]}}{{values.ports.[0].name}}{{#each values.free}}{{any}}{{/each}}';
  assert.ok(await load(files(template)));
});

test('a partial that is named by a literal is looked for by its text', async () => {
  assert.equal(await places(files('{{> null}}\n{{> 1}}\n')), [
    't.yaml.hbs:1:1 unknown-partial',
    't.yaml.hbs:2:1 unknown-partial',
  ]);
});

test('checks a partial for each call, and one that nothing calls', async () => {
  const partials = { '_port.hbs': '{{name}} {{of.number}} {{of.nmber}}', '_unused.hbs': '{{any}} {{values.replcas}}' };
  const template = '{{#each values.ports}}\n{{> port of=this}}\n{{/each}}\n{{> port of=values.either}}';
  assert.equal(await places(files(template, partials)), [
    '_port.hbs:1:26 unknown-name',
    '_port.hbs:1:3 unknown-name',
    '_unused.hbs:1:11 unknown-name',
  ]);
});

test('reports every file in one run, misnamed ones too', async () => {
  const others = { 'a.yaml.hbs': '{{#if', 'b.txt.hbs': HEAD, 'sub/c.yaml.hbs': HEAD, 'README.md': '{{' };
  assert.equal(await places(files('{{values.a}}{{values.b}}', others)), [
    'a.yaml.hbs:1:1 template-syntax',
    'b.txt.hbs:1:1 template-file',
    'sub/c.yaml.hbs:1:1 template-file',
    't.yaml.hbs:1:3 unknown-name',
    't.yaml.hbs:1:15 unknown-name',
  ]);
});

test('a folder without manifests is no template', async () => {
  const error = await load({ '_only.hbs': '' }).catch((it) => it);
  assert.instance(error, FileError);
  assert.match(error.message, 'no *.yaml.hbs');
});

test.run();
