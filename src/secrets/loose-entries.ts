// A parser does not see all that a text holds: not its comments, a template's branches, or the first of two equal keys.

const ENTRY = /^([ \t#-]{0,200})["']?([\w.-]{1,200})["']?:(?:[ \t]+(?:[&!]\S{0,80} +)?(.*))?$/;
const INLINE_PAIR = /\bname["']?: ["']?([\w.-]{1,200})["']?, ["']?value["']?: ("[^"\n]*"|'[^'\n]*'|[^\s,}]+)/g;

/** Each value in YAML of any state, under its key, or under the `name` beside it if its key is `value`. */
export function looseEntries(text: string): [name: string, value: string][] {
  const entries = Array.from(text.matchAll(INLINE_PAIR), ([, name, value]): [string, string] => [
    name!,
    unquoted(value!),
  ]);
  let item = { name: '', values: [] as string[] };
  const items = [item];
  let block: { key: string; indent: number } | undefined;
  const add = (key: string, value: string): void => {
    if (key === 'name') item.name = value;
    if (key === 'value') item.values.push(value);
    else entries.push([key, value]);
  };
  for (const line of text.split(/\r?\n/)) {
    const indent = line.search(/[^\s#]/);
    if (indent < 0) continue;
    if (block && indent > block.indent) {
      add(block.key, line.slice(indent));
      continue;
    }
    const [, start = '', key, rest = ''] = ENTRY.exec(line) ?? [];
    if (start.includes('-')) items.push((item = { name: '', values: [] }));
    block = key && /^[|>]/.test(rest) ? { key, indent: start.length } : undefined;
    if (key && rest && !block) add(key, unquoted(rest));
  }
  return [...entries, ...items.flatMap(({ name, values }) => values.map((value): [string, string] => [name, value]))];
}

/** What is commented out in a text, as it would stand without the `#`. */
export function commentedIn(text: string): string {
  return Array.from(text.matchAll(/^([ \t]{0,200})#+(.*)/gm), ([, indent, rest]) => indent! + rest!).join('\n');
}

function unquoted(value: string): string {
  const [, double, single] = /^(?:"(.*)"|'(.*)')/.exec(value) ?? [];
  return double ?? single ?? value.split(' #')[0]!.trimEnd();
}
