import { createRequire } from 'node:module';
import type * as V8 from 'node:v8';

export const MIB = 1024 * 1024;

/**
 * The limits that keep a run within its heap, each with the bytes of heap that it sets aside for one unit.
 * They decide only whether input is refused, never the output. docs/security.md lists them.
 */
const HEAP_PER_UNIT = {
  fileBytes: 16,
  outputBytes: 32,
  quotedText: 128,
  fileValues: 256,
  documentValues: 1024,
} as const;
const MIN_HEAP = 512 * MIB;
const MAX_HEAP = 4096 * MIB;

export type Capacity = keyof typeof HEAP_PER_UNIT;

export const MORE_HEAP = 'or give Node a larger heap, up to NODE_OPTIONS=--max-old-space-size=4096';

let heap: number | undefined;

export function capacity(what: Capacity): number {
  return (heap ??= usableHeap()) / HEAP_PER_UNIT[what];
}

/** Loads node:v8 lazily, since only large input needs it. */
function usableHeap(): number {
  const { heap_size_limit: limit } = (createRequire(import.meta.url)('node:v8') as typeof V8).getHeapStatistics();
  return Math.min(Math.max(limit - (limit % MIN_HEAP), MIN_HEAP), MAX_HEAP);
}

export function exceeds(what: Capacity, amount: number): boolean {
  return amount > MIN_HEAP / HEAP_PER_UNIT[what] && amount > capacity(what);
}
