// A parser does not see all that a text holds: not its comments, a template's branches, or the first of two equal keys.

const ENTRY = /^([ \t#-]{0,200})["']?([\w.-]{1,200})["']?:(?:[ \t]+(?:[&!]\S{0,80} +)?(.*))?$/;
const NEXT_OBJECT = /^ ?---|\n ?\n(?=[ -]{0,80}(?:apiVersion|kind):)/m;
const INLINE_PAIR = /\bname["']?: ["']?([\w.-]{1,200})["']?, ["']?value["']?: ("[^"\n]*"|'[^'\n]*'|[^\s,}]+)/g;

/** Each value in YAML of any state, under its key, or under the `name` beside it if its key is `value`. */
export function looseEntries(text: string): [name: string, value: string][] {
  const entries = Array.from(text.matchAll(INLINE_PAIR), ([, name, value]): [string, string] => [
    name!,
    unquoted(value!),
  ]);
  const maps: { name: string; values: string[]; indent: number }[] = [];
  // The maps that the line lies in, the innermost last.
  const open: typeof maps = [];
  let block: { key: string; indent: number } | undefined;
  const add = (key: string, value: string): void => {
    if (key === 'name') open.at(-1)!.name = value;
    if (key === 'value') open.at(-1)!.values.push(value);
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
    block = key && /^[|>]/.test(rest) ? { key, indent: start.length } : undefined;
    if (!key) continue;
    const deepest = start.includes('-') ? start.length - 1 : start.length;
    while (open.length > 0 && open.at(-1)!.indent > deepest) open.pop();
    if (open.at(-1)?.indent !== start.length) {
      open.push({ name: '', values: [], indent: start.length });
      maps.push(open.at(-1)!);
    }
    if (rest && !block) add(key, unquoted(rest));
    // The `#` may stand in the place of the key, which makes it seem deeper.
    const isAlone = start.includes('#') && !start.includes('-') && !open.at(-1)!.name;
    if (key === 'value' && rest && !block && isAlone) open.at(-2)?.values.push(unquoted(rest));
  }
  return [...entries, ...maps.flatMap(({ name, values }) => values.map((value): [string, string] => [name, value]))];
}

/** Each run of comment lines, as it would stand without the `#`. */
export function commentedIn(text: string): string[] {
  const runs = text.match(/^(?:[ \t]{0,200}#[^\n]*\n{0,8}){1,10000}/gm) ?? [];
  return runs.flatMap((run) => run.replace(/^([ \t]*)#+/gm, '$1').split(NEXT_OBJECT));
}

function unquoted(value: string): string {
  const [, double, single] = /^(?:"(.*)"|'(.*)')/.exec(value) ?? [];
  return double ?? single ?? value.split(' #')[0]!.trimEnd();
}
