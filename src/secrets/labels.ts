// A live object does not mark an old secret. What stands in front of it in the template still does.
import { SourceText } from '../files/source-text.ts';

/** How a template language starts each kind of tag. */
export interface TemplateSyntax {
  opens: RegExp;
  closes: RegExp;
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
  opens: /^\s*#/,
  closes: /^\s*\//,
  binds: /^\s*(#with|#each|#?let\b|>)/,
  aliases: /(?<![\w-])[\w-]+(?==)|(?<=\|)[\w-]+/g,
  unbinds: /^\s*\/(with|each)/,
  controls: /^\s*([#/!]|else\b)/,
  current: /\bthis\b/,
};

export const GO_TEMPLATE: TemplateSyntax = {
  opens: /^\s*(if|with|range|define|block)\b/,
  closes: /^\s*end\b/,
  binds: /^\s*(with\b|range\b|\$\w+ :?=)/,
  aliases: /(?<=\$)\w+(?= :?=)/g,
  unbinds: /^\s*end\b/,
  controls: /^\s*(\/\*|(if|else|end|define|block)\b)/,
  current: /(^|[\s(])\.([\s)|]|$)/,
};

const TAG_OR_WORD = /\{\{[~-]?([^{}]*)\}\}(["']?: )?|(\d{0,8}[a-z][\w.-]*)(:\r?\n)?|(?<=\s)#[^\n{]*$/gim;
const JOINS_ARGUMENTS = /(?<![\w.])(printf|print|cat|text|list|dict) ((?:"[^"]*"|[^|"])*)/;
const ARGUMENT = /\([^()]*\)|"[^"]*"|[^\s()"]+/g;
/** A flag that its value follows without a space, as mysql's `-p`. */
const SHORT_FLAG = /(?<=^|[\s"'])-[a-z]$/i;
const ENTRY = /^([ -]*)([\w.-]+): *["']?([\w.-]*)/;
const NAME_AFTER_VALUE = /\{ ?value: .*, ?name: ["']?([\w.-]+)/;
const WHOLE_ENTRIES = /^( *)(?:<<: *)?\{\{([^{}]*)\}\}\s*$/;
/** How far above or below a value its name is looked for. */
const MAX_LINES_APART = 200;

/**
 * The word in front of each place where a value of one of these names is rendered, such as a key or a flag.
 * Where the key is computed, it is the key of the map around it.
 */
export function labelsOf(names: readonly string[], templates: Iterable<string>, syntax: TemplateSyntax): string[] {
  const labels: string[] = [];
  const aliases = new Set(names);
  const namesSecret = (code: string): boolean => code.split(/[^\w-]+/).some((it) => aliases.has(it));
  for (const text of templates) {
    const source = new SourceText('', text);
    const lines = text.split('\n');
    const wordsBeforeBlocks: string[] = [];
    let [word, map, isBound] = ['', '', false];
    for (const { 1: tag, 2: isKey, 3: piece, 4: opensMap, index } of text.matchAll(TAG_OR_WORD)) {
      if (tag === undefined) {
        if (piece && piece !== 'value') word = piece;
        if (opensMap) map = word;
        continue;
      }
      // What one branch prints is not in front of the other.
      if (syntax.opens.test(tag)) wordsBeforeBlocks.push(word);
      else if (/^\s*else\b/.test(tag)) word = wordsBeforeBlocks.at(-1) ?? word;
      else if (syntax.closes.test(tag)) wordsBeforeBlocks.pop();

      const isSecret = namesSecret(tag);
      if (isKey) word = map;
      else if (syntax.binds.test(tag)) {
        isBound ||= isSecret;
        if (isSecret) for (const [alias] of tag.matchAll(syntax.aliases)) aliases.add(alias);
      } else if (syntax.controls.test(tag)) isBound &&= !syntax.unbinds.test(tag);
      else if (isSecret || (isBound && syntax.current.test(tag))) {
        const flag = SHORT_FLAG.exec(text.slice(Math.max(0, index - 3), index))?.[0];
        const line = source.locate(index).line - 1;
        labels.push(flag ?? (nameBeside(lines, line) || word), mapAround(lines, line) ?? '');
        labels.push(...wordsInTag(tag, namesSecret));
      }
    }
  }
  return labels.filter(Boolean);
}

/** The words in front of the secrets that a tag puts together, as in `printf "--auth=%s"` or `text "--auth="`. */
function wordsInTag(tag: string, namesSecret: (code: string) => boolean): string[] {
  const [, name, rest = ''] = JOINS_ARGUMENTS.exec(tag) ?? [];
  const args: string[] = rest.match(ARGUMENT) ?? [];
  const [format = '', ...filled] = args;
  // A missing argument is piped in, from the start of the tag.
  const printed =
    name === 'printf'
      ? format
          .split(/(?<=%[a-z])/)
          .flatMap((it, at) => (/%[a-z]$/.test(it) ? [`"${it.slice(0, -2)}`, filled[at] ?? tag] : []))
      : args;
  let word: string | undefined;
  return printed.flatMap((part) => {
    if (!part.startsWith('"')) return namesSecret(part) ? (word ?? []) : [];
    word = part.match(/[a-z][\w.-]*/gi)?.at(-1) ?? word;
    return [];
  });
}

/** The key of the map or list that gets its entries from this line, by a merge key or a tag that stands alone. */
function mapAround(lines: readonly string[], line: number): string | undefined {
  const [, indent, tag] = WHOLE_ENTRIES.exec(lines[line]!) ?? [];
  if (tag === undefined) return undefined;
  const depth = Number(/\bn?indent (\d+)/.exec(tag)?.[1] ?? indent!.length);
  return lines
    .slice(Math.max(0, line - MAX_LINES_APART), line)
    .map((it) => ENTRY.exec(it))
    .findLast((it) => it && it[1]!.length < depth)?.[2];
}

/** The `name` of the list item whose `value` is on this line, whatever stands between the two. */
function nameBeside(lines: readonly string[], line: number): string | undefined {
  const onLine = NAME_AFTER_VALUE.exec(lines[line]!.slice(0, 1000));
  if (onLine) return onLine[1];
  const [, indent = '', key] = ENTRY.exec(lines[line]!) ?? [];
  if (key !== 'value') return undefined;
  const entriesIn = (start: number, end: number): RegExpExecArray[] =>
    lines
      .slice(Math.max(0, start), end)
      .map((it) => ENTRY.exec(it))
      .filter((it): it is RegExpExecArray => it !== null && it[1]!.length <= indent.length);
  const isBoundary = ([, start]: RegExpExecArray): boolean => start!.includes('-') || start!.length < indent.length;
  const [above, below] = [entriesIn(line - MAX_LINES_APART, line + 1), entriesIn(line + 1, line + MAX_LINES_APART)];
  const end = below.findIndex(isBoundary);
  const item = [
    ...above.slice(Math.max(0, above.findLastIndex(isBoundary))),
    ...(end < 0 ? below : below.slice(0, end)),
  ];
  return item.find(([, , name]) => name === 'name')?.[3];
}
