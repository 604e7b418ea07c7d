import { escapeMarkup } from '../../style.ts';

/** Markup that is safe as it is. */
export interface Html {
  readonly markup: string;
}

type Part = Html | string | number | false | undefined | readonly Part[];

/** A template tag that escapes whatever is not `Html` already, so that escaping cannot be forgotten. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return { markup: strings.map((text, index) => text + write(parts[index])).join('') };
}

function write(part: Part): string {
  if (part === false || part === undefined) return '';
  if (typeof part !== 'object') return escapeMarkup(String(part));
  return 'markup' in part ? part.markup : part.map(write).join('');
}
