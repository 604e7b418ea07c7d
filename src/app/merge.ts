import { errorAt, type Finding } from '../findings/finding.ts';
import { isObject } from '../util/json.ts';
import { entriesOf, locationOf, nodeAt, sourcedMap, writtenText, type Sourced } from '../yaml/sourced.ts';
import { isLiveReference } from './live-reference.ts';

/** Maps merge and anything else replaces. A null stays, because it has yet to remove a default. */
export function mergeOver(base: Sourced | undefined, layer: Sourced): Sourced {
  if (!base || !isMergeable(base) || !isMergeable(layer)) return layer;
  const entries = new Map(entriesOf(base));
  for (const [name, { key, node }] of entriesOf(layer))
    entries.set(name, { key, node: mergeOver(entries.get(name)?.node, node) });
  return sourcedMap(entries, base);
}

function isMergeable(node: Sourced): boolean {
  return isObject(node.value) && !isLiveReference(node);
}

/** Drops the keys that a null removed. A component's values keep theirs. */
export function withoutRemoved(node: Sourced, path: readonly string[] = []): Sourced {
  const isValues = path.length === 3 && path[0] === 'components' && path[2] === 'values';
  if (!isObject(node.value) || isValues) return node;
  const kept = [...entriesOf(node)].filter(([, entry]) => entry.node.value !== null);
  return sourcedMap(
    new Map(kept.map(([name, it]) => [name, { ...it, node: withoutRemoved(it.node, [...path, name]) }])),
    node,
  );
}

/** A key whose lines were all deleted or commented out is null in YAML, and would remove all that lies below it. */
export function blankRemovals(layer: Sourced, base: Sourced | undefined): Finding[] {
  return [...entriesOf(layer)].flatMap(([name, { key, node }]) => {
    const below = nodeAt(base, name);
    if (entriesOf(below).size === 0) return [];
    if (node.value !== null || writtenText(node).trim() !== '') return blankRemovals(node, below);
    const message = `${name} is left blank, which would remove all that it holds`;
    const hint = 'delete this line to keep that, or write null to remove it';
    return errorAt(locationOf(key), 'invalid-value', message, hint);
  });
}
