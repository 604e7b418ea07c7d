/** Items by key, in the order in which the keys first appear. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<T, K>(groups: Map<K, T[]>, key: K, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** For hot paths: V8's own `flatMap` takes ten times as long. */
export function flatMap<T, U>(items: readonly T[], expand: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (let index = 0; index < items.length; index++) {
    const some = expand(items[index]!);
    for (let at = 0; at < some.length; at++) all.push(some[at]!);
  }
  return all;
}

/** The first few, and how many more there are. */
export function firstOf<T>(items: readonly T[], most: number, show: (item: T) => string): string[] {
  if (items.length <= most + 1) return items.map((item) => show(item));
  return [...items.slice(0, most).map((item) => show(item)), `and ${items.length - most} more`];
}
