// The blocks that one render goes through, for `why`: those around each piece of a document, and those that it passes over.
import { append } from '../util/group.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';
import type { Body, Conditional, Section, Text } from './ast.ts';
import type { Draft } from './draft.ts';

/** How a block's condition came out, once. */
export interface Condition {
  at: Span;
  isTrue: boolean;
  /** JSON Pointers into the values. */
  reads: readonly string[];
}

/** Text in a branch that was not taken. */
export interface SkippedText {
  at: Span;
  condition: Condition;
}

export class ConditionLog {
  /** For each open block: the conditions around its content, from the outermost. */
  readonly #open: (readonly Condition[])[] = [[]];
  /** By piece. */
  readonly #around = new Map<Draft, (readonly Condition[])[]>();
  readonly #skipped: { draft: Draft; body: Body; condition: Condition }[] = [];

  enter(block: Conditional | Section, condition: Condition, draft: Draft): void {
    const outer = this.#open.at(-1)!;
    // That a loop has items says nothing about one of them.
    this.#open.push(block.kind === 'each' && condition.isTrue ? outer : [...outer, condition]);
    const body = condition.isTrue ? block.otherwise : block.body;
    if (body.length > 0) this.#skipped.push({ draft, body, condition });
  }

  leave(): void {
    this.#open.pop();
  }

  /** The draft has been given its next piece. */
  notePiece(draft: Draft): void {
    append(this.#around, draft, this.#open.at(-1)!);
  }

  aroundSlot(draft: Draft, slot: number): readonly Condition[] {
    return this.#around.get(draft)!.filter((_, index) => draft.pieces[index]!.kind === 'output')[slot]!;
  }

  /** A loop or a partial may write the text several times. Then only what holds each time is known. */
  aroundText(draft: Draft, { source, start }: Span): Condition[] {
    const [first = [], ...others] = this.#around.get(draft)!.filter((_, index) => {
      const piece = draft.pieces[index]!;
      return piece.source === source && piece.start <= start && start < piece.end;
    });
    return first.flatMap((condition) => {
      const alike = others.map((all) => all.find((it) => it.at === condition.at && it.isTrue === condition.isTrue));
      const reads = condition.reads.filter((read) => alike.every((it) => it?.reads.includes(read)));
      return alike.includes(undefined) ? [] : { ...condition, reads };
    });
  }

  /** Where a branch that was not taken matches the global pattern: in one document, or else in any. */
  skipped(pattern: RegExp, draft?: Draft): SkippedText[] {
    const found = new Map<Body, SkippedText>();
    for (const { body, condition } of this.#skipped.filter((it) => !draft || it.draft === draft)) {
      const texts = textsIn(body);
      const end = draft ? texts.findIndex((it) => it.opensDocument) : -1;
      const [first] = matchesIn(texts, /\S/g);
      // What is indented further belongs to a map or an item that the branch itself writes.
      const at = matchesIn(end < 0 ? texts : texts.slice(0, end), pattern).find(
        (it) => locationOf(it).column <= locationOf(first!).column,
      );
      if (at) found.set(body, { at, condition });
    }
    return [...found.values()];
  }
}

function matchesIn(texts: readonly Text[], pattern: RegExp): Span[] {
  return texts.flatMap(({ source, start, text }) =>
    Array.from(text.matchAll(pattern), ({ index }) => ({ source, start: start + index, end: start + index + 1 })),
  );
}

function textsIn(body: Body): Text[] {
  return body.flatMap((it) =>
    it.kind === 'text' ? it : textsIn([...('body' in it ? it.body : []), ...('otherwise' in it ? it.otherwise : [])]),
  );
}
