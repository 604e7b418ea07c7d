import { lastIndexAtMost } from '../files/source-text.ts';
import type { Span } from '../yaml/sourced.ts';
import type { TextRange } from '../yaml/syntax.ts';
import type { Output, Text, TemplateValue } from './ast.ts';
import { checkLimit } from './limits.ts';

/** One document after the template's logic has run: the pieces of text that it chose, and their values in a separate list. */
export class Draft {
  readonly pieces: (Text | Output)[] = [];
  /** For each piece, the indentation that the partials around it add. */
  readonly indents: string[] = [];
  /** For each `Output` among the pieces, its value. Its index here is called its slot. */
  readonly values: TemplateValue[] = [];
  #isAtLineStart = true;
  /** A statement failed, so the text is incomplete and parsing it would give false errors. */
  hasErrors = false;
  #size = 0;
  /** Pieces mostly come in the order of their ids, so the key names only where each such run starts. */
  #runs = '';
  #nextId = -1;
  #indent = '';

  /** The same for drafts that differ only in their values. */
  get key(): string {
    return this.#runs + this.pieces.length;
  }

  /** Whether this text starts the next document. */
  endsAt(text: Text, indent: string): boolean {
    return text.opensDocument && indent === '' && this.#isAtLineStart;
  }

  addText(text: Text, indent: string): void {
    this.#add(text, indent, text.text.length);
    this.#isAtLineStart = text.text.endsWith('\n');
  }

  addValue(output: Output, indent: string, value: TemplateValue): void {
    this.#add(output, indent, output.end - output.start);
    this.values.push(value);
    this.#isAtLineStart = false;
  }

  #add(piece: Text | Output, indent: string, size: number): void {
    checkLimit('documentSize', (this.#size += size), piece);
    if (piece.id !== this.#nextId || indent !== this.#indent)
      this.#runs += `${this.pieces.length}:${piece.id}${indent},`;
    this.#nextId = piece.id + 1;
    this.#indent = indent;
    this.pieces.push(piece);
    this.indents.push(indent);
  }
}

export interface Marker {
  readonly output: Output;
  /** Where it stands in the marked text. */
  readonly start: number;
}

/** A draft as YAML text with a marker for each value, and a map from that text back to the template. */
export class MarkedText {
  readonly text: string;
  /** By slot. */
  readonly markers: Marker[] = [];
  readonly #prefix: string;
  readonly #pattern: RegExp;
  /** The text is made of runs, each a line's worth of one piece: where each starts, and where it came from. */
  readonly #starts: number[] = [];
  readonly #origins: { span: Span; isMarker: boolean }[] = [];

  constructor({ pieces, indents }: Draft) {
    this.#prefix = unusedPrefix(pieces.map((piece) => (piece.kind === 'text' ? piece.text : '')).join(''));
    this.#pattern = new RegExp(`${this.#prefix}(\\d+)_`, 'g');
    let text = '';
    let isAtLineStart = true;
    const append = (run: string, indent: string, span: Span, isMarker: boolean): void => {
      if (isAtLineStart && run !== '\n') text += indent;
      this.#starts.push(text.length);
      this.#origins.push({ span, isMarker });
      text += run;
      checkLimit('documentSize', text.length, span);
      isAtLineStart = run.endsWith('\n');
    };
    for (const [index, piece] of pieces.entries()) {
      const indent = indents[index]!;
      if (piece.kind === 'output') {
        append(`${this.#prefix}${this.markers.length}_`, indent, piece, true);
        this.markers.push({ output: piece, start: this.#starts.at(-1)! });
        continue;
      }
      let start = piece.start;
      for (const line of indent === '' ? [piece.text] : piece.text.split(/(?<=\n)/)) {
        append(line, indent, { source: piece.source, start, end: (start += line.length) }, false);
      }
    }
    this.text = text;
  }

  /** A scalar's text as its literal parts and slots, in order. */
  split(text: string): (string | number)[] {
    if (!text.includes(this.#prefix)) return text === '' ? [] : [text];
    return text
      .split(this.#pattern)
      .map((part, index) => (index % 2 === 0 ? part : Number(part)))
      .filter((part) => part !== '' && (typeof part === 'string' || part < this.markers.length));
  }

  /** Where a range of the marked text was written. One that ends in another file, or earlier, is cut to its first run. */
  spanOf({ start, end }: TextRange): Span {
    const first = this.#locate(start);
    const last = this.#locate(Math.max(start, end - 1));
    const isWhole = last.source === first.source && last.start >= first.start;
    return { source: first.source, start: first.start, end: isWhole ? last.end : first.end };
  }

  /** The template's character at an offset; for a marker, its whole tag. */
  #locate(offset: number): Span {
    const index = lastIndexAtMost(this.#starts, offset);
    const { span, isMarker } = this.#origins[index]!;
    if (isMarker) return span;
    const start = Math.min(span.start + Math.max(0, offset - this.#starts[index]!), span.end - 1);
    return { source: span.source, start, end: start + 1 };
  }
}

/** A marker prefix that is not in the text. It needs no quotes anywhere in YAML, and `\z` is no escape sequence. */
function unusedPrefix(text: string): string {
  const taken = new Set(text.match(/zq\d+x/g));
  let number = 0;
  while (taken.has(`zq${number}x`)) number++;
  return `zq${number}x`;
}
