/** Runs tasks in the order given, at most `limit` at a time. */
export function limitConcurrency(limit: number): <T>(task: () => Promise<T>) => Promise<T> {
  // Keyed by ticket, since taking the first of a long array would move all the others.
  const waiting = new Map<number, () => void>();
  let issued = 0;
  let admitted = limit;
  return async (task) => {
    const ticket = issued++;
    if (ticket >= admitted) await new Promise<void>((start) => waiting.set(ticket, start));
    try {
      return await task();
    } finally {
      waiting.get(admitted)?.();
      waiting.delete(admitted++);
    }
  };
}
