import { printable } from './style.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** One line of text as XML or HTML, for an element or a quoted attribute. */
export function escapeMarkup(text: string): string {
  return printable(text)
    .replace(/[&<>"']/g, (character) => ENTITIES[character]!)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}
