// The text of scalars, for the fast reader. Undefined means that the full parser must decide.
import { exceeds } from '../files/capacity.ts';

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
export function unquote(written: string): string | undefined {
  const inner = written.slice(1, -1);
  if (!/[\n\\']/.test(inner)) return inner;
  if (exceeds('quotedText', inner.length)) return undefined;
  if (inner.includes('\n') && /\t|\n\.\.\./.test(inner)) return undefined;
  if (written.startsWith("'")) return fold(inner).replaceAll("''", "'");
  let isKnown = true;
  const text = inner.replace(ESCAPE_OR_BLANKS, (match) => {
    const meaning = match.startsWith('\\') ? unescape(match) : foldBlanks(match);
    isKnown &&= meaning !== undefined;
    return meaning ?? '';
  });
  return isKnown ? text : undefined;
}

function unescape(escape: string): string | undefined {
  if (escape[1] === '\n') return escape.includes('\n', 2) ? undefined : '';
  if (escape.length === 2) return ESCAPES[escape[1]!];
  const code = Number.parseInt(escape.slice(2), 16);
  return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? undefined : String.fromCodePoint(code);
}

/** A line break between two lines of a folded block, neither of which is indented further. */
const FOLDABLE = /^([^ \t\n].*)\n(\n*)(?=[^ \t\n])/gm;

/** The text of a block scalar, from its lines without their indentation. `chomping` is `-`, `+` or empty. */
export function blockText(lines: readonly string[], isFolded: boolean, chomping: string): string | undefined {
  const length = lines.findLastIndex((line) => line !== '') + 1;
  if (length === 0) return chomping === '+' ? '\n'.repeat(lines.length) : '';
  const literal = lines.slice(0, length).join('\n');
  if (literal.trim() === '') return undefined;
  const text = isFolded
    ? literal.replace(FOLDABLE, (_, line: string, blank: string) => line + (blank || ' '))
    : literal;
  if (chomping === '-') return text;
  return text + '\n'.repeat(chomping === '+' ? lines.length - length + 1 : 1);
}
