import { availableParallelism } from 'node:os';

const waiting: (() => void)[] = [];
let free = availableParallelism();

/** The one limit on running tools: as many as there are cores, in the order asked. `work` must not ask for another. */
export async function onFreeCore<T>(work: () => Promise<T>): Promise<T> {
  if (free > 0) free--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else free++;
  }
}
