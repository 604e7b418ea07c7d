// Tells which things say the same, but for the name of the object that each is about.
import { groupBy } from '../../util/group.ts';

export const NAME = '<name>';

type Rewrite = (text: string) => string;

export interface Wording<Item, Content> {
  nameOf(item: Item): string;
  /** What the item says, as plain data, with `rewrite` applied to each text that may hold the name. */
  contentOf(item: Item, rewrite: Rewrite): Content;
}

export interface Alike<Item, Content> {
  items: Item[];
  content: Content;
  /** `content` has `NAME` where each item has its object's name. */
  byName: boolean;
}

/** Each item joins those that say exactly the same, unless more say the same about their own names. */
export function groupAlike<Item, Content>(
  items: readonly Item[],
  wording: Wording<Item, Content>,
): Alike<Item, Content>[] {
  const worded = (item: Item, standIn?: string): Content =>
    wording.contentOf(item, standIn ? (text) => replaceWord(text, wording.nameOf(item), standIn) : (text) => text);
  // A stand-in that text does not hold by chance, as it might hold NAME.
  const keyed = items.map((item) => ({
    item,
    exact: JSON.stringify(worded(item)),
    loose: JSON.stringify(worded(item, '\uffff\0')),
  }));
  const [exact, loose] = [groupBy(keyed, (it) => it.exact), groupBy(keyed, (it) => it.loose)];
  const groups = groupBy(keyed, (it) =>
    loose.get(it.loose)!.length > exact.get(it.exact)!.length ? it.loose : it.exact,
  );
  return [...groups.values()].map((group) => {
    const byName = group.some((it) => it.exact !== group[0]!.exact);
    return { items: group.map(({ item }) => item), content: worded(group[0]!.item, byName ? NAME : undefined), byName };
  });
}

function replaceWord(text: string, word: string, standIn: string): string {
  if (word === '') return text;
  const isBoundary = (character = ''): boolean => !/[a-z\d]/i.test(character);
  return text.replaceAll(word, (_, at: number) =>
    isBoundary(text[at - 1]) && isBoundary(text[at + word.length]) ? standIn : word,
  );
}
