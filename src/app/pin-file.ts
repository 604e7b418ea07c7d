// The file beside a vendored copy that records where it came from and what it holds.
import { posix } from 'node:path';
import type { SourceText } from '../files/source-text.ts';
import { isObject } from '../util/json.ts';
import { sha256 } from '../util/sha256.ts';
import { readConfig } from '../yaml/read.ts';
import { refuseLaterVersion } from './file-format.ts';
import { invalidAt } from './findings.ts';
import type { Package, PackageAddress } from './package-address.ts';

export const PIN_FILE_VERSION = 1;

export type Pin = {
  version: typeof PIN_FILE_VERSION;
  source: PackageAddress;
  /** A commit, or the digest of an OCI manifest or of a chart's archive. After a `+`, that of fetched dependencies. */
  revision: string;
  /** Where in a template's copy the template is. Shared partials may lie beside that folder. */
  folder?: string;
  /** Each file's checksum, by its path in the copy. A chart's archive is `.`. */
  files: Record<string, string>;
};

export function parsePin(source: SourceText): Pin {
  const document = readConfig(source);
  refuseLaterVersion(document, PIN_FILE_VERSION, 'pins');
  const { revision, folder = '.', files } = isObject(document.value) ? document.value : ({} as Partial<Pin>);
  // A render reads `folder`, so it must be one whose files are pinned.
  const isPinned = (path: string): boolean =>
    typeof folder === 'string' && posix.dirname(path) === posix.join(folder, '.');
  if (typeof revision === 'string' && isObject(files) && Object.keys(files).some(isPinned))
    return document.value as Pin;
  const hint = 'restore it from git, or delete it and run keelson vendor';
  throw invalidAt(document, 'vendored-copy', 'this is not a pin that keelson vendor wrote', hint);
}

/** A template's leaves out what a render ignores and a checkout may alter: line ends and a byte-order mark. */
export function checksumOf(bytes: Uint8Array, kind: Package['kind']): string {
  if (kind === 'chart') return sha256(bytes);
  const text = Buffer.from(bytes).toString('latin1');
  return sha256(Buffer.from(text.replace(/^\xef\xbb\xbf|\r(?=\n)/g, ''), 'latin1'));
}
