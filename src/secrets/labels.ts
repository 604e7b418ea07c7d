// A live object does not mark an old secret. What stands in front of it in the template still does.

/** How a template language starts each kind of tag. */
export interface TemplateSyntax {
  /** Gives a value another name. */
  binds: RegExp;
  /** The names that such a tag gives. */
  aliases: RegExp;
  unbinds: RegExp;
  /** Prints nothing. */
  controls: RegExp;
  /** The value that a block has bound. */
  current: RegExp;
}

export const HANDLEBARS: TemplateSyntax = {
  binds: /^\s*(#with|#each|#?let\b|>)/,
  aliases: /(?<![\w-])[\w-]+(?==)|(?<=\|)[\w-]+/g,
  unbinds: /^\s*\/(with|each)/,
  controls: /^\s*([#/!]|else\b)/,
  current: /\bthis\b/,
};

export const GO_TEMPLATE: TemplateSyntax = {
  binds: /^\s*(with\b|range\b|\$\w+ :?=)/,
  aliases: /(?<=\$)\w+(?= :?=)/g,
  unbinds: /^\s*end\b/,
  controls: /^\s*(\/\*|(if|else|end|define|block)\b)/,
  current: /(^|[\s(])\.([\s)|]|$)/,
};

const TAG_OR_WORD = /\{\{[~-]?([^{}]*)\}\}(["']?: )?|([a-z][\w.-]*)(:\r?\n)?/gi;

/**
 * The word in front of each place where a value of one of these names is rendered, such as a key or a flag.
 * Where the key is computed, it is the key of the map around it.
 */
export function labelsOf(names: readonly string[], templates: Iterable<string>, syntax: TemplateSyntax): string[] {
  const labels: string[] = [];
  const aliases = new Set(names);
  for (const text of templates) {
    let [word, map, isBound] = ['', '', false];
    for (const [, tag, isKey, piece, opensMap] of text.matchAll(TAG_OR_WORD)) {
      const isSecret = tag?.split(/[^\w-]+/).some((it) => aliases.has(it)) ?? false;
      if (tag === undefined) {
        if (piece !== 'value') word = piece!;
        if (opensMap) map = word;
      } else if (isKey) word = map;
      else if (syntax.binds.test(tag)) {
        isBound ||= isSecret;
        if (isSecret) for (const [alias] of tag.matchAll(syntax.aliases)) aliases.add(alias);
      } else if (!syntax.controls.test(tag)) {
        if (word && (isSecret || (isBound && syntax.current.test(tag)))) labels.push(word);
      } else if (syntax.unbinds.test(tag)) isBound = false;
    }
  }
  return labels;
}
