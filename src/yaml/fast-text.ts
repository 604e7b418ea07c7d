// The text of scalars, for the fast reader.
import { exceeds } from '../files/capacity.ts';

/** Thrown at anything rare or wrong, which is left to the full parser. */
export const UNSUPPORTED = new Error('left to the full parser');

export function giveUp(): never {
  throw UNSUPPORTED;
}

const ESCAPES: Readonly<Record<string, string>> = {
  '0': '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  ' ': ' ',
  '"': '"',
  '\\': '\\',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};

const BLANKS = /[ \n]{2,}|\n/g;
const ESCAPE_OR_BLANKS = /\\(?:\n[ \n]*|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])|[ \n]{2,}|\n/g;

/** Joins a scalar's lines: one line break is a space, and each further one stays. */
export function fold(text: string): string {
  return text.replace(BLANKS, foldBlanks);
}

function foldBlanks(blanks: string): string {
  return blanks.includes('\n') ? blanks.replaceAll(' ', '').slice(1) || ' ' : blanks;
}

/** The text of a scalar that is given with its quotes. */
export function unquote(written: string): string {
  const inner = written.slice(1, -1);
  if (!/[\n\\']/.test(inner)) return inner;
  if (exceeds('quotedText', inner.length)) giveUp();
  if (inner.includes('\n') && /\t|\n\.\.\./.test(inner)) giveUp();
  if (written.startsWith("'")) return fold(inner).replaceAll("''", "'");
  return inner.replace(ESCAPE_OR_BLANKS, (match) => (match.startsWith('\\') ? unescape(match) : foldBlanks(match)));
}

function unescape(escape: string): string {
  if (escape[1] === '\n') return escape.includes('\n', 2) ? giveUp() : '';
  if (escape.length === 2) return ESCAPES[escape[1]!] ?? giveUp();
  const code = Number.parseInt(escape.slice(2), 16);
  return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? giveUp() : String.fromCodePoint(code);
}

/** A line break between two lines of a folded block, neither of which is indented further. */
const FOLDABLE = /^([^ \t\n].*)\n(\n*)(?=[^ \t\n])/gm;

/** The text of a block scalar, from its lines without their indentation. `chomping` is `-`, `+` or empty. */
export function blockText(lines: readonly string[], isFolded: boolean, chomping: string): string {
  const length = lines.findLastIndex((line) => line !== '') + 1;
  if (length === 0) return chomping === '+' ? '\n'.repeat(lines.length) : '';
  const literal = lines.slice(0, length).join('\n');
  if (literal.trim() === '') giveUp();
  const text = isFolded
    ? literal.replace(FOLDABLE, (_, line: string, blank: string) => line + (blank || ' '))
    : literal;
  if (chomping === '-') return text;
  return text + '\n'.repeat(chomping === '+' ? lines.length - length + 1 : 1);
}
