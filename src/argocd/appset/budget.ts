import { Unsupported } from '../../util/errors.ts';
import { isObject, type Json } from '../../util/json.ts';

/** In characters. Ten thousand ordinary Applications take a fraction of it. */
const LIMIT = 100_000_000;
const STEP = 20;

/** Bounds the work and the memory of one ApplicationSet, whose loops and generators multiply. */
export class Budget {
  #left = LIMIT;

  /** Counts one step, and the size of the value that it made. */
  spend(value?: Json): void {
    this.#left -= STEP + (typeof value === 'string' ? value.length : 0);
    if (this.#left < 0) throw tooMuchWork();
    if (Array.isArray(value) || isObject(value)) for (const item of Object.values(value)) this.spend(item);
  }
}

export function tooMuchWork(): Unsupported {
  return new Unsupported('it takes more work to expand than keelson allows');
}
