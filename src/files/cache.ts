import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { MIB } from './capacity.ts';
import type { Variables } from './variables.ts';

/** Everything that a cached value depends on. */
export type CacheKey = readonly (string | Uint8Array)[];

const MAX_BYTES = 512 * MIB;
const BLOCK = 4096;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** An entry, or the temporary file of one. Nothing else in the folder is ever deleted. */
const ENTRY = /^[\da-f]{64}(\.[\da-f]+)?$/;
/** Grows by a byte for each block that is written, so that runs know when to trim without listing the folder. */
const TALLY = 'written';

/**
 * Values kept on disk between runs. Each is encrypted with its key, which is not stored, so reading one takes all the
 * inputs that it was made from. A damaged entry fails to decrypt; that, like any fault of the disk, is only a miss.
 */
export class Cache {
  readonly #folder: string;
  readonly #maxBytes: number;

  constructor(folder: string, maxBytes = MAX_BYTES) {
    this.#folder = join(folder, 'v1');
    this.#maxBytes = maxBytes;
  }

  /** The user's cache. Undefined if the variables name no folder for it. */
  static open({ KEELSON_CACHE_DIR, XDG_CACHE_HOME = '', HOME = '' }: Variables, cwd = '.'): Cache | undefined {
    if (KEELSON_CACHE_DIR) return new Cache(resolve(cwd, KEELSON_CACHE_DIR));
    const caches = [XDG_CACHE_HOME, join(HOME, '.cache')].find(isAbsolute);
    return caches === undefined ? undefined : new Cache(join(caches, 'keelson'));
  }

  get(key: CacheKey): Uint8Array | undefined {
    const { file, secret } = this.#locate(key);
    return ignoringFaults(() => {
      const entry = readFileSync(file);
      const decipher = createDecipheriv(CIPHER, secret, entry.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(entry.subarray(-TAG_BYTES));
      const packed = Buffer.concat([decipher.update(entry.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      ignoringFaults(() => utimesSync(file, new Date(), new Date()));
      return inflateRawSync(packed);
    });
  }

  set(key: CacheKey, value: Uint8Array | string): void {
    const { file, secret } = this.#locate(key);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, secret, nonce);
    const packed = deflateRawSync(value, { level: 1 });
    const entry = Buffer.concat([nonce, cipher.update(packed), cipher.final(), cipher.getAuthTag()]);
    if (entry.length > this.#maxBytes / 4) return;
    ignoringFaults(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#makeRoom(entry.length);
      const tempFile = `${file}.${nonce.toString('hex')}`;
      writeFileSync(tempFile, entry, { mode: 0o600, flag: 'wx' });
      renameSync(tempFile, file);
    });
  }

  /** The cached value, or else what `compute` gives. A failure is not kept. */
  async remember(key: CacheKey, compute: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const known = this.get(key);
    if (known) return known;
    const value = await compute();
    this.set(key, value);
    return value;
  }

  #locate(key: CacheKey): { file: string; secret: Uint8Array } {
    const secret = Buffer.from(digestOf(key), 'hex');
    return { file: join(this.#folder, digestOf([secret])), secret };
  }

  /** Each time that a quarter of the limit has been written, keeps only the most recently used half. */
  #makeRoom(bytes: number): void {
    const tally = join(this.#folder, TALLY);
    appendFileSync(tally, '.'.repeat(blocksFor(bytes)));
    if (statSync(tally).size * BLOCK < this.#maxBytes / 4) return;
    rmSync(tally, { force: true });
    const entries = readdirSync(this.#folder)
      .filter((name) => ENTRY.test(name))
      .map((name) => join(this.#folder, name))
      .flatMap((file) => {
        const stats = statSync(file, { throwIfNoEntry: false });
        return stats ? { file, blocks: blocksFor(stats.size), used: stats.mtimeMs } : [];
      });
    let room = this.#maxBytes / 2 / BLOCK;
    for (const { file, blocks } of entries.sort((a, b) => b.used - a.used))
      if ((room -= blocks) < 0) rmSync(file, { force: true });
  }
}

/** Each part is hashed with its length, so that no two lists run together. */
export function digestOf(parts: CacheKey): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest('hex');
}

function blocksFor(bytes: number): number {
  return Math.ceil(bytes / BLOCK);
}

function ignoringFaults<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
