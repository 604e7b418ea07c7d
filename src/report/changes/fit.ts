// Shares a limited length among the sections of a Markdown report.
import { count } from '../style.ts';

export interface Section {
  /** What goes before and after the blocks. A section without blocks is left out. */
  open: string;
  close: string;
  /** A block is kept or dropped whole. */
  blocks: string[];
  /** What a block is, to say how many were cut. */
  noun: string;
}

/** Every section may take this much, so that a long one does not crowd out another. */
const FAIR_SHARE = 4000;
const ROOM_FOR_NOTICE = 80;

/** The sections in at most `room` characters, the earlier ones having priority. Each says how much of it was cut. */
export function fit(sections: readonly Section[], room: number): { text: string; isCut: boolean } {
  const filled = sections.filter(({ blocks }) => blocks.length > 0).map((it) => ({ ...it, kept: new Set<number>() }));
  let left = filled.reduce((rest, { open, close }) => rest - open.length - close.length - ROOM_FOR_NOTICE, room);
  for (const share of [FAIR_SHARE, Infinity]) {
    for (const { blocks, kept } of filled) {
      const floor = Math.max(0, left - share);
      for (const [index, block] of blocks.entries()) {
        if (kept.has(index) || left - block.length < floor) continue;
        kept.add(index);
        left -= block.length;
      }
    }
  }
  const texts = filled.map(({ open, close, blocks, kept, noun }) => {
    const cut = blocks.length - kept.size;
    const notice = cut > 0 ? `\n_Cut to fit: ${count(cut, noun)} of ${blocks.length}._\n` : '';
    return open + blocks.filter((_, index) => kept.has(index)).join('') + notice + close;
  });
  return { text: texts.join(''), isCut: filled.some(({ blocks, kept }) => kept.size < blocks.length) };
}
