import type { JsonObject } from './json.ts';

const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name', 'namespace'];
const RANKS = new Map(LEADING_KEYS.map((key, index) => [key, index]));

/** The order in which keys are written: those that say what a thing is, then the rest by code unit. */
export function canonicalKeys(object: JsonObject): string[] {
  return Object.keys(object).sort(inOrder);
}

function inOrder(a: string, b: string): number {
  return (RANKS.get(a) ?? RANKS.size) - (RANKS.get(b) ?? RANKS.size) || (a < b ? -1 : 1);
}
