import { closedMap } from '../../schema/schema.ts';
import { isObject } from '../../util/json.ts';
import { entriesOf, itemsOf, sourced, sourcedMap, type Entry, type Sourced } from '../../yaml/sourced.ts';
import type { TemplateValue } from '../ast.ts';
import { errorIn } from '../error.ts';
import { ANY, elementOf, listOf, SCALAR, unionOf } from '../expression-schema.ts';
import { childOf, isSet } from '../value.ts';
import type { Arguments } from './arguments.ts';
import { helper, type CallSchemas, type Helper } from './helper.ts';

const sameMap = { returns: ({ args }: CallSchemas) => args[0]! };

export const mapHelpers: Record<string, Helper> = {
  dict: helper('[key] [value…] name=…', dict, {
    returns: ({ args, options }) => (args.length > 0 ? ANY : closedMap(options)),
  }),
  merge: helper('map…', merge, { returns: ({ args }) => unionOf(args) }),
  lookup: helper('collection key', lookup, { returns: ({ args, field }) => field(args[0]!, 1) }),
  keys: helper('map', (args) => args.listOf(args.map(0, 'peek').map(([name, { key }]) => sourced(name, key))), {
    returns: () => listOf(SCALAR),
  }),
  valuesOf: helper('map', (args) => args.listOf(args.map(0).map(([, { node }]) => node)), {
    returns: ({ args }) => listOf(elementOf(args[0]!)),
  }),
  pick: helper('map key…', (args) => select(args, true), sameMap),
  omit: helper('map key…', (args) => select(args, false), sameMap),
};

function dict(args: Arguments): Sourced {
  const { call } = args;
  if (args.count % 2 === 1) throw errorIn(call, 'helper-arguments', 'dict needs a value after each key');
  const entries = new Map<string, Entry>();
  const add = (name: string, key: Entry['key'], node: TemplateValue): void => {
    if (entries.has(name)) throw errorIn(key, 'duplicate-key', 'this gives a key that the map has already');
    if (node) entries.set(name, { key, node });
  };
  for (let index = 0; index < args.count; index += 2) add(args.text(index), call.args[index]!, args.whole(index + 1));
  for (const option of call.options) add(option.name, option, args.host.requireComplete(args.option(option.name)));
  return sourcedMap(entries, call);
}

function merge(args: Arguments): Sourced {
  const entries = new Map<string, Entry>();
  for (let index = 0; index < args.count; index++) mergeInto(entries, args.map(index));
  return sourcedMap(entries, args.call);
}

/** As an app's values merge: maps merge, lists replace, null removes. */
function mergeInto(entries: Map<string, Entry>, over: Iterable<[string, Entry]>): Map<string, Entry> {
  for (const [name, { key, node }] of over) {
    const base = entries.get(name)?.node;
    if (node.value === null) entries.delete(name);
    else if (!isObject(base?.value) || !isObject(node.value)) entries.set(name, { key, node });
    else entries.set(name, { key, node: sourcedMap(mergeInto(new Map(entriesOf(base)), entriesOf(node)), node) });
  }
  return entries;
}

function lookup(args: Arguments): TemplateValue {
  const [collection, key] = [args.peek(0), args.peek(1)];
  if (isSet(collection) && typeof collection.value !== 'object') throw args.wrongType(0, collection, 'a map or a list');
  return isSet(key) ? childOf(collection, args.textOf(key, 1)) : undefined;
}

/** Each key may be given by itself or in a list. */
function select(args: Arguments, keep: boolean): Sourced {
  const entries = args.map(0, 'peek');
  const namesAt = (index: number): string[] => {
    const node = args.deep(index);
    return (Array.isArray(node?.value) ? itemsOf(node) : [node]).map((it) => args.textOf(it, index));
  };
  const names = new Set(args.all(namesAt, 1).flat());
  const kept = entries.filter(([name]) => names.has(name) === keep);
  for (const [, { node }] of kept) args.host.requireComplete(node);
  return sourcedMap(new Map(kept), args.call);
}
