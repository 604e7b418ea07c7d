const MAX_CACHED = 10_000;

/** Caches a pure function's results. Manifests repeat the same few keys and quantities thousands of times. */
export function memoised<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as Result;
    if (results.size === MAX_CACHED) results.clear();
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}
