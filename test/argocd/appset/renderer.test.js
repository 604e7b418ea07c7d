import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { Renderer } from '../../../src/argocd/appset/renderer.ts';
import { binary, suiteNeeding } from '../../support/binaries.js';
import { scratch } from '../../support/scratch.js';

const DATA = {
  name: 'Web_App.v2',
  empty: '',
  count: 3,
  zero: 0,
  big: 12345678,
  ratio: 1.5,
  tiny: 0.00001,
  yes: true,
  no: false,
  list: ['b', 'a', 'c'],
  mixed: [1, null, 'x', false, []],
  map: { inner: { key: 'deep' }, b: 2 },
  rows: [{ id: 'x', of: ['y'] }],
};

const render = (template, ...goTemplateOptions) =>
  new Renderer({ goTemplate: true, goTemplateOptions }).text(template, DATA);
const named = (name) => (error) => error.name === name;

/** A template to a line: those that Go runs, an empty line, and those that it refuses. */
const [VALID, REFUSED] = readFileSync(new URL('expressions.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n\n')
  .map((part) => part.split('\n'));

function helm(templates) {
  const chart = scratch({
    'Chart.yaml': { apiVersion: 'v2', name: 'judge', version: '1.0.0' },
    'values.yaml': JSON.stringify({ templates, data: JSON.stringify(DATA) }),
    'templates/all.yaml':
      'texts:\n{{- range .Values.templates }}\n- {{ tpl . (fromJson $.Values.data) | b64enc | quote }}\n{{- end }}',
  });
  return spawnSync(binary('helm'), ['template', chart], { env: {}, encoding: 'utf8' });
}

// Helm runs Go's engine with Sprig under missingkey=zero, and then erases each "<no value>".
const judged = suiteNeeding('Go templates, judged by Helm', 'helm');

judged('templates print what Go prints', () => {
  const { stdout, stderr } = helm(VALID);
  assert.is(stderr, '');
  const expected = parse(stdout).texts.map((text) => Buffer.from(text, 'base64').toString());
  assert.equal(
    VALID.map((template) => render(template, 'missingkey=zero').replaceAll('<no value>', '')),
    expected,
  );
});

judged('templates that Go refuses are refused', () => {
  for (const template of REFUSED) {
    assert.match(helm([template]).stderr, /error calling tpl|execution error/, template);
    assert.throws(() => render(template, 'missingkey=zero'), named('NoAnswerError'), template);
  }
});

test('a missing key prints <no value>, unless that is an error', () => {
  assert.is(render('{{ .missing }} {{ .missing.deeper }} {{ .__proto__ }}'), '<no value> <no value> <no value>');
  assert.throws(
    () => render('a: {{ .map.c | default 1 }}', 'missingkey=error'),
    /no key c.* \{\{ \.map\.c \| default 1 \}\}$/,
  );
  assert.is(render('{{ index .map "c" | default 1 }}', 'missingkey=error'), '1');
  assert.throws(() => render('', 'missingkey=eror'), /missingkey=eror is not an option/);
});

test("Argo CD's own functions make names", () => {
  assert.is(render('{{ normalize "-Feat/Ünï_x.1." }}'), 'feat--n--x.1');
  assert.is(render('{{ repeat 300 "a" | normalize | len }}'), '253');
  const slugs = ['', '12', '12 false', '3'].map((options) =>
    render(`{{ "Feat/add  new.things" | slugify ${options} }}`),
  );
  assert.equal(slugs, ['feat-add-new-things', 'feat-add-new', 'feat-add-ne', 'fea']);
});

test('what the interpreter lacks is unsupported, and never guessed', () => {
  const templates = [
    '{{ if false }}{{ now }}{{ end }}',
    '{{ constructor }}',
    '{{ define "a" }}{{ end }}',
    '{{ 0x10 }}',
    '{{ int "010" }}',
    '{{ printf "%+d" 1 }}',
    '{{ printf "%s" }}',
    '{{ printf "a" 1 }}',
    '{{ regexFind "[[:alpha:]]" "a" }}',
  ];
  for (const template of templates) assert.throws(() => render(template), named('Unsupported'), template);
});

test('without goTemplate, only known keys with string values are replaced, once', () => {
  const text = new Renderer({}).text('{{a}} {{ a.b }} {{ c }} {{n}} {{constructor}}', {
    a: '{{ a.b }}',
    'a.b': '$&',
    n: 1,
  });
  assert.is(text, '{{ a.b }} $& {{ c }} {{n}} {{constructor}}');
});

judged.run();
test.run();
