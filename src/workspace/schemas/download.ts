import { Cache } from '../../files/cache.ts';
import { download } from '../../sources/resolvers/fetch.ts';
import { Unsupported } from '../../util/errors.ts';
import { tryParseJson } from '../../yaml/json-text.ts';
import type { CacheOptions, InputOptions } from '../options.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** The text at a URL, or undefined if the server has none. A catalog moves on, so either is kept for the day. */
export async function downloadSchema(url: string, options: InputOptions & CacheOptions): Promise<string | undefined> {
  const { variables = {}, cwd, signal } = options;
  const cache = options.cache === false ? undefined : Cache.open(variables, cwd);
  const key = ['schema', url, String(Math.floor(Date.now() / DAY_MS))];
  const kept = cache?.get(key);
  if (kept !== undefined) return new TextDecoder().decode(kept) || undefined;
  try {
    const text = new TextDecoder().decode(await download(url, { variables, cache, signal }));
    if (tryParseJson(text) !== undefined) cache?.set(key, text);
    return text;
  } catch (error) {
    if (!(error instanceof Unsupported && /returned error: 404\b/.test(error.message))) throw error;
    cache?.set(key, '');
    return undefined;
  }
}
