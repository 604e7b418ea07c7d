import { posix } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { MIB } from '../../files/capacity.ts';
import { ListedStorage, type Listed } from '../../files/listed-storage.ts';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import { FileError } from '../../util/errors.ts';

const BLOCK = 512;
/** helm's own limit. */
const MAX_UNPACKED_MIB = 100;

/** The files of a packaged chart, named as in helm's `LoadArchiveFiles`: without the folder that holds them all. */
export function openArchive({ tree, path }: Place): FileTree {
  const name = tree.display(path);
  const packed = tree.readBytes(path);
  const files = new Map<string, Listed>();
  try {
    for (const [written, bytes] of unpack(packed)) {
      const parts = written.split(written.includes('\\') ? '\\' : '/');
      const file = posix.normalize(parts.slice(1).join('/'));
      if (/^(\/|\.\.(\/|$))/.test(file)) throw new Error(`${written} lies outside it`);
      // macOS packs a ._NAME beside the chart's folder.
      if (file === '.') continue;
      if (files.has(file)) throw new Error(`it holds ${written} twice`);
      files.set(file, { kind: 'file', read: () => bytes });
    }
  } catch (error) {
    throw new FileError(`${name} is not a chart archive: ${(error as Error).message}`, 'make one with helm package');
  }
  return new FileTree(new ListedStorage(files, new Map(), (inner) => posix.join(name, inner)));
}

/** The files in a gzipped tar, under their names as written. A link or a device is an error. */
export function unpack(packed: Uint8Array): [name: string, bytes: Buffer][] {
  try {
    return [...tarFiles(gunzipSync(packed, { maxOutputLength: MAX_UNPACKED_MIB * MIB }))];
  } catch (error) {
    throw error instanceof RangeError ? new Error(`it unpacks to over ${MAX_UNPACKED_MIB} MiB`) : error;
  }
}

/** What `helm package` makes of these files, without the cost of running it. The same files give the same bytes. */
export function packArchive(files: Iterable<readonly [path: string, bytes: Uint8Array]>): Buffer {
  const entries = [...files].flatMap(([path, bytes]) => [
    ...tarEntry('L', Buffer.from(`chart/${path}\0`)),
    ...tarEntry('0', bytes),
  ]);
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]), { level: 1 });
}

/** In GNU's format, where an entry of type L holds the name of the next. */
function tarEntry(type: 'L' | '0', body: Uint8Array): Uint8Array[] {
  const header = Buffer.alloc(BLOCK);
  header.write('file');
  header.write('0000644', 100);
  header.write(body.length.toString(8).padStart(11, '0'), 124);
  header.write(`${' '.repeat(8)}${type}`, 148);
  header.write('ustar  ', 257);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(`${checksum.toString(8).padStart(6, '0')}\0`, 148);
  return [header, body, Buffer.alloc((BLOCK - (body.length % BLOCK)) % BLOCK)];
}

/** Strict, so that helm cannot find a file in an archive that this did not. */
function* tarFiles(tar: Buffer): Generator<[name: string, bytes: Buffer]> {
  let longName: string | undefined;
  for (let offset = 0; tar.subarray(offset, offset + BLOCK).some(Boolean);) {
    const field = (start: number, length: number): string =>
      cString(tar.subarray(offset + start, offset + start + length));
    const [type, octal] = [field(156, 1), field(124, 12).trim()];
    const size = /^[0-7]+$/.test(octal) ? Number.parseInt(octal, 8) : Infinity;
    if (offset + BLOCK + size > tar.length) throw new Error('it is damaged');
    const body = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    const prefix = field(257, 6) === 'ustar' ? field(345, 155) : '';
    const name = longName ?? (prefix ? `${prefix}/${field(0, 100)}` : field(0, 100));
    if (type === 'L' || type === 'x') {
      if (longName !== undefined) throw new Error(`${name} has two names`);
      longName = type === 'L' ? cString(body) : paxName(body);
    } else {
      const isFile = (type === '0' || type === '') && !name.endsWith('/');
      if (isFile) yield [name, body];
      else if (type !== 'g' && !(type === '5' && size === 0)) throw new Error(`${name} is not a file or a folder`);
      longName = undefined;
    }
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
}

/** Each record of an extended header is `LENGTH KEY=VALUE\n`. */
function paxName(header: Buffer): string | undefined {
  let name: string | undefined;
  for (let offset = 0; offset < header.length;) {
    const length = Number.parseInt(header.toString('latin1', offset, offset + 20), 10);
    const record = length > 0 ? header.toString('utf8', offset, offset + length) : '';
    const [, key, value] = /^\d+ ([^=]+)=(.*)\n$/s.exec(record) ?? [];
    if (key === undefined || key === 'size' || key.startsWith('GNU.sparse')) throw new Error('a header is unusual');
    if (key === 'path') name = value || undefined;
    offset += length;
  }
  return name;
}

function cString(bytes: Buffer): string {
  const end = bytes.indexOf(0);
  return bytes.toString('utf8', 0, end < 0 ? undefined : end);
}
