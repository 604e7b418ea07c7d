// Groups report entries that are identical apart from their objects' names.
import { groupBy } from '../../util/group.ts';

export const NAME = '<name>';

type Rewrite = (text: string) => string;

export interface Grouping<Item, Content> {
  nameOf(item: Item): string;
  /** The item's content as plain data, with `rewrite` applied to each text that may hold the name. */
  contentOf(item: Item, rewrite: Rewrite): Content;
}

export interface Alike<Item, Content> {
  items: Item[];
  content: Content;
  /** `content` has `NAME` where each item has its object's name. */
  byName: boolean;
}

/** Items are grouped by exact content, unless replacing their names with a placeholder gives a larger group. */
export function groupAlike<Item, Content>(
  items: readonly Item[],
  grouping: Grouping<Item, Content>,
): Alike<Item, Content>[] {
  const contentWith = (item: Item, placeholder?: string): Content =>
    grouping.contentOf(
      item,
      placeholder ? (text) => replaceWord(text, grouping.nameOf(item), placeholder) : (text) => text,
    );
  // Not NAME, which real text might contain.
  const keyed = items.map((item) => ({
    item,
    exact: JSON.stringify(contentWith(item)),
    loose: JSON.stringify(contentWith(item, '\uffff\0')),
  }));
  const [exact, loose] = [groupBy(keyed, (it) => it.exact), groupBy(keyed, (it) => it.loose)];
  const groups = groupBy(keyed, (it) =>
    loose.get(it.loose)!.length > exact.get(it.exact)!.length ? it.loose : it.exact,
  );
  return [...groups.values()].map((group) => {
    const byName = group.some((it) => it.exact !== group[0]!.exact);
    return {
      items: group.map(({ item }) => item),
      content: contentWith(group[0]!.item, byName ? NAME : undefined),
      byName,
    };
  });
}

function replaceWord(text: string, word: string, placeholder: string): string {
  if (word === '') return text;
  const isBoundary = (character = ''): boolean => !/[a-z\d]/i.test(character);
  return text.replaceAll(word, (_, at: number) =>
    isBoundary(text[at - 1]) && isBoundary(text[at + word.length]) ? placeholder : word,
  );
}
