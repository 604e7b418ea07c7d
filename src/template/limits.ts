import { capacity, exceeds, MIB, MORE_HEAP } from '../files/capacity.ts';
import { NODE_SIZE, type Json } from '../util/json.ts';
import type { Span } from '../yaml/sourced.ts';
import { errorIn } from './error.ts';

/** A template is untrusted input. Each limit is far above real use; docs/security.md lists them. */
export const LIMITS = {
  tags: 50_000,
  nesting: 100,
  partialDepth: 25,
  iterations: 1_000_000,
  steps: 10_000_000,
  documents: 100_000,
  documentSize: 4 * MIB,
  valueSize: 16 * MIB,
} as const;

const EXCESS: Record<keyof typeof LIMITS, string> = {
  tags: `the file has more than ${LIMITS.tags} tags`,
  nesting: `this is nested more than ${LIMITS.nesting} deep`,
  partialDepth: `partials are nested more than ${LIMITS.partialDepth} deep`,
  iterations: `loops run more than ${LIMITS.iterations} times`,
  steps: `the template takes more than ${LIMITS.steps} steps`,
  documents: `the template writes more than ${LIMITS.documents} documents`,
  documentSize: `one document's text is larger than ${LIMITS.documentSize / MIB} MiB`,
  valueSize: `this value is larger than ${LIMITS.valueSize / MIB} MiB`,
};

export function checkLimit(limit: keyof typeof LIMITS, amount: number, at: Span): void {
  if (amount > LIMITS[limit])
    throw errorIn(
      at,
      'template-limit',
      EXCESS[limit],
      'look for a loop or a partial that runs more often than you meant',
    );
}

/** The size of what an app's components have rendered so far. */
export class OutputSize {
  #bytes = 0;

  get isExceeded(): boolean {
    return exceeds('outputBytes', this.#bytes);
  }

  add(bytes: number, at: Span): void {
    this.#bytes += bytes;
    if (!this.isExceeded) return;
    const message = `the output is larger than ${capacity('outputBytes') / MIB} MiB`;
    throw errorIn(at, 'template-limit', message, `look for a loop that runs more often than you meant, ${MORE_HEAP}`);
  }
}

interface Measure {
  size: number;
  depth: number;
}

/** Counts what one render uses, and throws at a limit. */
export class Budget {
  readonly #spent = { iterations: 0, steps: 0, documents: 0 };
  // A value may contain another many times, so measuring without a cache could take exponential time.
  readonly #measures = new WeakMap<object, Measure>();
  readonly #output: OutputSize;

  constructor(output = new OutputSize()) {
    this.#output = output;
  }

  spend(limit: 'iterations' | 'steps' | 'documents' | 'outputSize', amount: number, at: Span): void {
    if (limit === 'outputSize') this.#output.add(amount, at);
    else checkLimit(limit, (this.#spent[limit] += amount), at);
  }

  /** Roughly the characters that a value takes to write out. */
  sizeOf(value: Json): number {
    if (typeof value === 'string') return value.length;
    return typeof value === 'object' && value !== null ? this.#measure(value).size : 0;
  }

  /** Refuses a computed value that is too large or too deep to write out. */
  checkValue(value: Json, at: Span): void {
    checkLimit('valueSize', this.sizeOf(value), at);
    if (typeof value === 'object' && value !== null) checkLimit('nesting', this.#measure(value).depth, at);
  }

  #measure(collection: object): Measure {
    let measure = this.#measures.get(collection);
    if (measure) return measure;
    measure = { size: Array.isArray(collection) ? 0 : Object.keys(collection).join('').length, depth: 1 };
    for (const child of Object.values(collection) as Json[]) {
      measure.size += NODE_SIZE + this.sizeOf(child);
      if (typeof child !== 'object' || child === null) continue;
      measure.depth = Math.max(measure.depth, 1 + this.#measure(child).depth);
    }
    this.#measures.set(collection, measure);
    return measure;
  }
}
