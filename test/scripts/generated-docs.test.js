import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DIFF_PICTURE, diffPicture } from '../../scripts/lib/diff-picture.ts';
import { RULES_PAGE, rulesPage } from '../../scripts/lib/rules-page.ts';
import { pageOf, withValuesTable } from '../../scripts/lib/template-pages.ts';
import { builtInNames } from '../../src/template/built-in.ts';
import { scratch } from '../support/scratch.js';

for (const name of builtInNames()) {
  test(`the table in ${name}.md is its schema's`, async () => {
    const page = pageOf(name);
    assert.ok(
      readFileSync(page, 'utf8') === (await withValuesTable(page, name)),
      'run npx tsx scripts/generate-docs.ts',
    );
  });
}

test('the page of rules is up to date', () => {
  assert.ok(readFileSync(RULES_PAGE, 'utf8') === rulesPage(), 'run npx tsx scripts/generate-docs.ts');
});

test("the README's picture is what the diff prints", async () => {
  assert.ok(readFileSync(DIFF_PICTURE, 'utf8') === (await diffPicture()), 'run npx tsx scripts/generate-docs.ts');
});

test('only what lies between the markers is replaced', async () => {
  const folder = scratch({
    'page.md': 'before\n<!-- values -->\nstale\n<!-- /values -->\nafter\n',
    'values.schema.yaml': 'properties: {name: {type: string}}',
  });
  assert.match(
    await withValuesTable(join(folder, 'page.md'), folder),
    /^before\n<!-- values -->\n\n(\|.*\n){2}\| `name` .*\n\n<!-- \/values -->\nafter\n$/,
  );
});

test.run();
