// Writes each built-in template's table of values into its page, the page of rules, and the README's picture.
import { writeFileSync } from 'node:fs';
import { builtInNames } from '../src/template/built-in.ts';
import { DIFF_PICTURE, diffPicture } from './lib/diff-picture.ts';
import { RULES_PAGE, rulesPage } from './lib/rules-page.ts';
import { pageOf, withValuesTable } from './lib/template-pages.ts';

for (const name of builtInNames()) writeFileSync(pageOf(name), await withValuesTable(pageOf(name), name));
writeFileSync(RULES_PAGE, rulesPage());
writeFileSync(DIFF_PICTURE, await diffPicture());
