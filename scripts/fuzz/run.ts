import { seededRandom } from '../differential/random.ts';
import type { FuzzTarget } from './targets.ts';

export interface Failure {
  input: string;
  error: string;
}

const MAX_FAILURES = 5;

/** Tries `count` inputs, or stops early at a handful of failures. Each failing input is shrunk. */
export async function fuzz(
  target: FuzzTarget,
  seed: number,
  count: number,
): Promise<{ accepted: number; failures: Failure[] }> {
  const random = seededRandom(seed);
  const failures: Failure[] = [];
  let accepted = 0;
  for (let tried = 0; tried < count && failures.length < MAX_FAILURES; tried++) {
    const input = target.make(random);
    const outcome = await attempt(target, input);
    if (typeof outcome === 'object') failures.push(await shrink(target, outcome));
    else if (outcome) accepted++;
  }
  return { accepted, failures };
}

async function attempt({ check }: FuzzTarget, input: string): Promise<boolean | Failure> {
  try {
    return await check(input);
  } catch (error) {
    return { input, error: String(error) };
  }
}

async function shrink(target: FuzzTarget, failure: Failure): Promise<Failure> {
  let smallest = failure;
  for (const length of [32, 8, 2, 1, 1]) {
    for (let at = 0; at < smallest.input.length;) {
      const outcome = await attempt(target, smallest.input.slice(0, at) + smallest.input.slice(at + length));
      if (typeof outcome === 'object') smallest = outcome;
      else at++;
    }
  }
  return smallest;
}
