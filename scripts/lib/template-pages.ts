import { readFileSync } from 'node:fs';
import { explain } from '../../src/commands/explain.ts';
import { packagePath } from '../../src/files/package.ts';
import { valuesMarkdown } from '../../src/report/explain.ts';

const [OPENING, CLOSING] = ['<!-- values -->', '<!-- /values -->'];

export function pageOf(template: string): string {
  return packagePath(`docs/templates/${template}.md`);
}

/** A page's text, with the table between its markers made anew from the template's schema. */
export async function withValuesTable(page: string, template: string): Promise<string> {
  const text = readFileSync(page, 'utf8');
  const start = text.indexOf(OPENING);
  const end = text.indexOf(CLOSING, start);
  if (start < 0 || end < 0) throw new Error(`${page} needs ${OPENING}, and then ${CLOSING}`);
  const { values } = await explain(template);
  return `${text.slice(0, start)}${OPENING}\n\n${valuesMarkdown(values)}\n${text.slice(end)}`;
}
