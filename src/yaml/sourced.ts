import type { Location, SourceText } from '../files/source-text.ts';
import { errorAt, type Finding, type Problem } from '../findings/finding.ts';
import { formatPath, type FieldPath } from '../util/field-path.ts';
import { isObject, put, type Json, type JsonObject } from '../util/json.ts';

export interface Span {
  readonly source: SourceText;
  readonly start: number;
  readonly end: number;
}

/**
 * A value that knows where each of its parts was written. The parts may come from different files,
 * so merging, grafting and templating all keep positions. Neither it nor its `value` is ever changed.
 */
export interface Sourced<T extends Json = Json> extends Span {
  readonly value: T;
  /** A map's entries or a list's items. A computed value has none: all its parts have its position. */
  readonly entries?: ReadonlyMap<string, Entry>;
  readonly items?: readonly Sourced[];
}

export interface Entry {
  readonly key: Span;
  readonly node: Sourced;
}

export function sourced<T extends Json>(value: T, { source, start, end }: Span): Sourced<T> {
  return { value, source, start, end };
}

export function sourcedMap(entries: ReadonlyMap<string, Entry>, { source, start, end }: Span): Sourced<JsonObject> {
  const value: JsonObject = {};
  entries.forEach(({ node }, key) => put(value, key, node.value));
  return { value, source, start, end, entries };
}

export function sourcedList(items: readonly Sourced[], { source, start, end }: Span): Sourced<Json[]> {
  return { value: items.map((item) => item.value), source, start, end, items };
}

/** A map's entries; none for anything else. */
export function entriesOf(node: Sourced | undefined): ReadonlyMap<string, Entry> {
  if (node?.entries) return node.entries;
  if (!isObject(node?.value)) return new Map();
  return new Map(Object.entries(node.value).map(([key, value]) => [key, { key: node, node: sourced(value, node) }]));
}

/** A list's items; none for anything else. */
export function itemsOf(node: Sourced | undefined): readonly Sourced[] {
  return node?.items ?? (Array.isArray(node?.value) ? node.value.map((item) => sourced(item, node)) : []);
}

export function nodeAt(root: Sourced | undefined, ...path: FieldPath): Sourced | undefined {
  return path.reduce<Sourced | undefined>(
    (node, step) => (typeof step === 'number' ? itemsOf(node)[step] : entriesOf(node).get(step)?.node),
    root,
  );
}

/** A copy of `root` with `node` at `path`. What is missing on the way is made, with its keys placed at `newKey`. */
export function withNodeAt(root: Sourced | undefined, path: FieldPath, node: Sourced, newKey: Span = node): Sourced {
  const [step, ...rest] = path;
  if (step === undefined) return node;
  const child = withNodeAt(nodeAt(root, step), rest, node, newKey);
  if (typeof step === 'number') return sourcedList(itemsOf(root).toSpliced(step, 1, child), root ?? newKey);
  const entries = new Map(entriesOf(root));
  return sourcedMap(entries.set(step, { key: entries.get(step)?.key ?? newKey, node: child }), root ?? newKey);
}

export function isSameSpan(a: Span, b: Span): boolean {
  return a.source.name === b.source.name && a.start === b.start && a.end === b.end;
}

/** The characters that a value was read from: `1.10` for the number 1.1. */
export function writtenText({ source, start, end }: Span): string {
  return source.text.slice(start, end);
}

export const KEEP_THE_ZERO = 'put it in quotes if it is a tag or a version, or else drop the zero';

/** The numbers in a value that are written like `1.10`, and would be printed as 1.1. */
export function numbersEndingInZero(node: Sourced): Sourced[] {
  if (typeof node.value === 'number') return /^\d+\.\d*0$/.test(writtenText(node)) ? [node] : [];
  const children = node.entries ? Array.from(node.entries.values(), (entry) => entry.node) : (node.items ?? []);
  return children.flatMap(numbersEndingInZero);
}

export function locationOf({ source, start, end }: Span): Location {
  return source.locate(start, end);
}

/** Where a field was written. A missing field is placed at its nearest parent, and a map or list at its key. */
export function locate(root: Sourced, path: FieldPath, part: 'key' | 'value' = 'value'): Location {
  let node = root;
  let key: Span = root;
  for (const step of path) {
    const child = nodeAt(node, step);
    if (!child) return locationOf(key.source === node.source ? key : node);
    key = typeof step === 'number' ? child : entriesOf(node).get(step)!.key;
    node = child;
  }
  const isCollection = typeof node.value === 'object' && node.value !== null;
  return locationOf(part === 'key' || (isCollection && key.source === node.source) ? key : node);
}

/** Places a problem with `root`'s value at the line that caused it. */
export function findingFor(root: Sourced, { rule, path, message, hint, severity = 'error', part }: Problem): Finding {
  const finding = errorAt(locate(root, path, part), rule, message, hint);
  return { ...finding, severity, ...(path.length > 0 && { field: formatPath(path) }) };
}

/** `node` with each child replaced by what `change` makes of it; the same node if none changes. */
export function mapChildren(node: Sourced, change: (child: Sourced, step: string | number) => Sourced): Sourced {
  if (node.items) {
    const items = node.items.map(change);
    return items.every((item, index) => item === node.items![index]) ? node : sourcedList(items, node);
  }
  let changed: Map<string, Entry> | undefined;
  node.entries?.forEach((entry, name) => {
    const child = change(entry.node, name);
    if (child !== entry.node) (changed ??= new Map(node.entries)).set(name, { key: entry.key, node: child });
  });
  return changed ? sourcedMap(changed, node) : node;
}

/** A map whose fields' positions are computed on first use. Most manifests have no finding, and never need them. */
export class LazySourcedMap implements Sourced {
  readonly value: Json;
  readonly source: SourceText;
  readonly start: number;
  readonly end: number;
  readonly #withPositions: () => Sourced | undefined;
  #entries: ReadonlyMap<string, Entry> | undefined;

  /** `withPositions` makes the same value again, with its positions. */
  constructor(value: Json, { source, start, end }: Span, withPositions: () => Sourced | undefined) {
    this.value = value;
    this.source = source;
    this.start = start;
    this.end = end;
    this.#withPositions = withPositions;
  }

  get entries(): ReadonlyMap<string, Entry> {
    return (this.#entries ??= entriesOf(this.#withPositions()));
  }
}
