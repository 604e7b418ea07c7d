import { unicodeEscape } from '../yaml/quote.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35 };

export type Colour = keyof typeof CODES;

/** Makes one line of text safe for a terminal, and colours it if colour is wanted. */
export type Paint = (text: string, colour?: Colour) => string;

export function painter(useColour: boolean): Paint {
  return (text, colour) =>
    useColour && colour ? `\u001b[${CODES[colour]}m${printable(text)}\u001b[0m` : printable(text);
}

/** Control characters, and those that reorder text, are spelled out: a manifest must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    if (character === '\t') return character;
    return character === '\n' ? '\\n' : unicodeEscape(character);
  });
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

const WIDEST_COLUMN = 60;

/** Rows of cells as lines in which the columns align. A very long cell pushes only its own row. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths =
    rows[0]?.map((_, column) =>
      rows.reduce((most, row) => Math.max(most, Math.min(WIDEST_COLUMN, row[column]!.length)), 0),
    ) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** One line of text as XML or HTML, for an element or a quoted attribute. */
export function escapeMarkup(text: string): string {
  return printable(text)
    .replace(/[&<>"']/g, (character) => ENTITIES[character]!)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}
