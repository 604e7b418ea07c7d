import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInFiles, checkParsersAgree } from '../../scripts/fuzz/tags.ts';

test('every built-in template is read by the fast reader, as Handlebars reads it', () => {
  assert.equal(
    builtInFiles().filter((text) => !checkParsersAgree(text)),
    [],
  );
});

test('what is rare or wrong is left to Handlebars', () => {
  const texts = [
    '\\{{a}}',
    '{{{a}}}',
    '{a: {{b}}}',
    '{{a.[b c]}}',
    '{{a/b}}',
    '{{^a}}{{/a}}',
    '{{#a}}{{/b}}',
    '{{#a}}',
    '{{#undefined}}{{/}}',
    '{{else}}',
    '{{a k=1 b}}',
    '{{a.this}}',
    '{{a',
    `{{a ${'(b '.repeat(200)}${')'.repeat(200)}}}`,
  ];
  assert.equal(texts.filter(checkParsersAgree), []);
});

test.run();
