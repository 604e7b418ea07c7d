import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { capacity, exceeds, MIB, MORE_HEAP } from './capacity.ts';
import { FileError } from '../util/errors.ts';

/** Throws if a file is too large to be held as text. */
export function checkFileSize(size: number, name: string): void {
  if (!exceeds('fileBytes', size)) return;
  throw new FileError(`${name} is larger than ${capacity('fileBytes') / MIB} MiB`, `split it, ${MORE_HEAP}`);
}

/** A file's bytes, within the limit. It may be a pipe, as `<(kubectl get …)` is, which has no size until it ends. */
export function readBounded(path: string, name: string): Uint8Array {
  const descriptor = openSync(path, 'r');
  try {
    const stats = fstatSync(descriptor);
    checkFileSize(stats.size, name);
    if (stats.isFile()) return readFileSync(descriptor);
    const buffer = Buffer.allocUnsafe(capacity('fileBytes') + 1);
    for (let size = 0; ;) {
      const read = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (read === 0) return buffer.subarray(0, size);
      checkFileSize((size += read), name);
    }
  } finally {
    closeSync(descriptor);
  }
}

export async function readStream(stream: AsyncIterable<Uint8Array>, name: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkFileSize((size += chunk.length), name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
