import { RULE_FAMILIES } from '../../src/findings/rules.ts';

export const RULES_PAGE = 'docs/rules.md';

export function rulesPage(): string {
  const sections = Object.entries(RULE_FAMILIES).flatMap(([family, rules]) => [
    `## ${family}\n`,
    '| id | what must hold |\n| --- | --- |',
    ...Object.entries(rules).map(([id, summary]) => `| \`${id}\` | ${summary.replace(/[|*<]/g, '\\$&')} |`),
    '',
  ]);
  const introduction =
    'Any of these can be [lowered or skipped](validation.md#lowering-a-rule) by its id. This page is generated from the rules.';
  return ['# Validation rules\n', `${introduction}\n`, ...sections].join('\n');
}
