// Markdown helpers that escape users' text.
import { printable } from './style.ts';

export function table(head: readonly string[], rows: readonly string[][]): string {
  return [head, head.map(() => '---'), ...rows].map(tableRow).join('');
}

export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => printable(cell).replaceAll('|', '\\|')).join(' | ')} |\n`;
}

export function code(text: string): string {
  const fence = '`'.repeat(1 + longestBackticks(text));
  const padding = fence.length > 1 || text === '' ? ' ' : '';
  return fence + padding + printable(text) + padding + fence;
}

export function codeBlock(language: string, lines: readonly string[]): string {
  const body = lines.map(printable).join('\n');
  const fence = '`'.repeat(Math.max(3, 1 + longestBackticks(body)));
  return `${fence}${language}\n${body}\n${fence}\n`;
}

/** A description's `code` stays code, and all else is text. */
export function prose(text: string): string {
  return text.replace(/(?<!`)`[^`]+`(?!`)|[\\`*_[\]<&~]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}

/**
 * Prose for a pull request, in the middle of a line. There no backslash stops `@team`, `#12` or a URL from becoming
 * a link, so whatever is not a plain word is set as code.
 */
export function inertProse(text: string): string {
  return printable(text).replace(/(?<!\S)`([^`]{1,300})`([,.;:]?)(?!\S)|\S+/g, (word, quoted?: string, stop = '') => {
    if (quoted !== undefined) return code(quoted) + stop;
    if (/^\(?(?:\p{L}+(?:['-]\p{L}+)*|\d{1,6})\)?[,.;:]?$/u.test(word)) return word;
    return /.[,.;:]$/.test(word) ? code(word.slice(0, -1)) + word.at(-1) : code(word);
  });
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
