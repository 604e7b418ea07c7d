import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { scratch } from '../support/scratch.js';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{values.name}}\n';

async function report(template, { schema = '{type: string}', ...options } = {}) {
  const cwd = scratch({
    'keelson.yaml': 'version: 1\ncomponents:\n  web: {template: ./t, values: {name: Public, word: hunter/two}}\n',
    't/values.schema.yaml': `properties: {name: {type: string}, word: ${schema}}`,
    't/t.yaml.hbs': template,
  });
  return (await validate({ cwd, ...options })).findings;
}

for (const use of [
  'data:\n  a: {{toBase64 (text "user:" values.word)}}',
  'stringData:\n  a: https://user:{{values.word}}@host',
  'stringData: {{dict a=(urlEncode values.word)}}',
]) {
  test(`a failing template hides what reaches ${use}`, async () => {
    const template = `{{fail values.name " " values.word at=values.word}}\n${SECRET}${use}\n`;
    for (const set of [[], ['web.word=hunter/three']]) {
      const findings = await report(template, { set });
      assert.is(findings[0].message, 'Public (hidden)');
      assert.not.match(JSON.stringify(findings), 'hunter');
    }
  });

  test(`a finding on the same line does not quote what reaches ${use}`, async () => {
    const findings = await report(`${SECRET}${use}\n`);
    assert.match(findings[0].message, '"Public"');
    assert.not.match(JSON.stringify(findings), 'hunter');
  });
}

for (const expression of [
  '(upper values.word)',
  '(urlEncode values.word)',
  '(truncate values.word 8)',
  '(first (split values.word "/"))',
  '(toBase64 (text "u:" values.word))',
  '(toBase64 (toJson values))',
]) {
  test(`${expression} of a writeOnly value is hidden`, async () => {
    const [{ message }] = await report(`{{fail "got " ${expression}}}`, { schema: '{writeOnly: true}' });
    assert.is(message, 'got (hidden)');
  });
}

test.run();
