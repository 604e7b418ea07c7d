// Writes each built-in template's table of values into its page, and the page of rules.
import { writeFileSync } from 'node:fs';
import { builtInNames } from '../src/render/built-in.ts';
import { RULES_PAGE, rulesPage } from './lib/rules-page.ts';
import { pageOf, withValuesTable } from './lib/template-pages.ts';

for (const name of builtInNames()) writeFileSync(pageOf(name), await withValuesTable(pageOf(name), name));
writeFileSync(RULES_PAGE, rulesPage());
