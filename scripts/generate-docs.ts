// Writes each built-in template's table of values into its page.
import { writeFileSync } from 'node:fs';
import { builtInNames } from '../src/render/built-in.ts';
import { pageOf, withValuesTable } from './lib/template-pages.ts';

for (const name of builtInNames()) writeFileSync(pageOf(name), await withValuesTable(pageOf(name), name));
