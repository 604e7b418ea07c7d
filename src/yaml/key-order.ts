import type { JsonObject } from '../util/json.ts';

const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name', 'namespace'];
const RANKS = new Map(LEADING_KEYS.map((key, index) => [key, index]));
const FEW_KEYS = 16;

/** The order in which keys are written: those that say what a thing is, then the rest by code unit. */
export function canonicalKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  if (keys.length > FEW_KEYS) return keys.sort((a, b) => (comesBefore(a, b) ? -1 : 1));
  // Nearly every map is small, and `sort` takes longer to start than this takes to finish.
  for (let index = 1; index < keys.length; index++) {
    const key = keys[index]!;
    let at = index;
    for (; at > 0 && comesBefore(key, keys[at - 1]!); at--) keys[at] = keys[at - 1]!;
    keys[at] = key;
  }
  return keys;
}

function comesBefore(a: string, b: string): boolean {
  const lead = (RANKS.get(b) ?? LEADING_KEYS.length) - (RANKS.get(a) ?? LEADING_KEYS.length);
  return lead === 0 ? a < b : lead > 0;
}
