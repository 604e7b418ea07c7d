import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { digestOf, type Cache, type CacheKey } from '../../files/cache.ts';
import { MIB } from '../../files/capacity.ts';
import type { Stability } from './stability.ts';

interface Printed {
  stability: Stability;
  text: string;
}

/** Smaller than any build of helm or kustomize, and larger than a script that starts one. */
const MIN_PROGRAM_BYTES = 8 * MIB;

/** What tools have printed, for the length of one command. */
export class CachedRuns {
  static readonly #byCache = new WeakMap<Cache, CachedRuns>();
  readonly #cache: Cache;
  readonly #versions = new Map<string, Promise<Uint8Array>>();
  /** By the digest of their inputs: how often each was asked for, and the end of the first time. */
  readonly #asked = new Map<string, { count: number; first: Promise<unknown> }>();

  private constructor(cache: Cache) {
    this.#cache = cache;
  }

  static in(cache: Cache): CachedRuns {
    if (!this.#byCache.has(cache)) this.#byCache.set(cache, new CachedRuns(cache));
    return this.#byCache.get(cache)!;
  }

  /**
   * What `run` prints. Random output is kept once for each time that a command asks for it, so two renders differ
   * exactly as they did without the cache. Output that depends on the time is never kept.
   */
  async output(key: CacheKey, stability: () => Stability, run: () => Promise<string>): Promise<string> {
    const digest = digestOf(key);
    const earlier = this.#asked.get(digest);
    if (!earlier) {
      const printed = this.#turn(digest, 0, stability, run);
      this.#asked.set(digest, { count: 1, first: printed.then(ignore, ignore) });
      return (await printed).text;
    }
    const turn = earlier.count++;
    await earlier.first;
    const first = this.#read(digest, 0);
    return (first?.stability === 'stable' ? first : await this.#turn(digest, turn, stability, run)).text;
  }

  /**
   * What `ask` says of the tool's version. Asking takes as long as a small render, so the answer is kept until the
   * program's file changes. A script or a version manager may start another program each time, and is always asked.
   */
  version(tool: string, searchPath: string, ask: () => Promise<string>): Promise<Uint8Array> {
    const identify = async (): Promise<Uint8Array> => {
      const file = programOn(searchPath, tool);
      const stats = file === undefined ? undefined : statSync(file);
      const asked = async (): Promise<Uint8Array> => Buffer.from(`${stats?.size} ${await ask()}`);
      if (!stats || basename(file!) !== tool || stats.size < MIN_PROGRAM_BYTES) return asked();
      const stamp = [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
      return this.#cache.remember(['version', file!, stamp], asked);
    };
    if (!this.#versions.has(tool)) this.#versions.set(tool, identify());
    return this.#versions.get(tool)!;
  }

  async #turn(digest: string, turn: number, judge: () => Stability, run: () => Promise<string>): Promise<Printed> {
    const known = this.#read(digest, turn);
    if (known) return known;
    const [text, stability] = [await run(), judge()];
    if (stability !== 'timed') this.#cache.set(['output', digest, `${turn}`], `${stability}\n${text}`);
    return { stability, text };
  }

  #read(digest: string, turn: number): Printed | undefined {
    const entry = this.#cache.get(['output', digest, `${turn}`]);
    if (!entry) return undefined;
    const text = new TextDecoder().decode(entry);
    const end = text.indexOf('\n');
    return { stability: text.slice(0, end) as Stability, text: text.slice(end + 1) };
  }
}

function ignore(): void {}

function programOn(searchPath: string, name: string): string | undefined {
  for (const folder of searchPath.split(delimiter)) {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return realpathSync(join(folder, name));
    } catch {
      // It is not in this folder.
    }
  }
  return undefined;
}
