import { seededRandom } from '../differential/random.ts';
import type { Target } from './targets.ts';

export interface Find {
  input: string;
  fault: string;
}

const MOST_FINDS = 5;

/** Tries `count` inputs, or stops early at a handful of finds. Each is cut down to what its fault needs. */
export async function fuzz(target: Target, seed: number, count: number): Promise<{ accepted: number; finds: Find[] }> {
  const random = seededRandom(seed);
  const finds: Find[] = [];
  let accepted = 0;
  for (let tried = 0; tried < count && finds.length < MOST_FINDS; tried++) {
    const input = target.make(random);
    const outcome = await attempt(target, input);
    if (typeof outcome === 'object') finds.push(await shrink(target, outcome));
    else if (outcome) accepted++;
  }
  return { accepted, finds };
}

async function attempt({ check }: Target, input: string): Promise<boolean | Find> {
  try {
    return await check(input);
  } catch (error) {
    return { input, fault: String(error) };
  }
}

async function shrink(target: Target, find: Find): Promise<Find> {
  let smallest = find;
  for (const length of [32, 8, 2, 1, 1]) {
    for (let at = 0; at < smallest.input.length;) {
      const outcome = await attempt(target, smallest.input.slice(0, at) + smallest.input.slice(at + length));
      if (typeof outcome === 'object') smallest = outcome;
      else at++;
    }
  }
  return smallest;
}
