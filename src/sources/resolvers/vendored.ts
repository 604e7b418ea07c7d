// A render takes a published template or chart from its copy in the repository, and never fetches.
import { posix } from 'node:path';
import type { App } from '../../app/app.ts';
import { invalidAt } from '../../app/findings.ts';
import { describePackage, readPackage, type Package } from '../../app/package-address.ts';
import { checksumOf, parsePin, type Pin } from '../../app/pin-file.ts';
import type { Place } from '../../files/repository.ts';
import { FileTree, type Storage } from '../../files/tree.ts';
import type { Sourced } from '../../yaml/sourced.ts';

export interface CopyState {
  pin: Pin | undefined;
  /** Unset if the copy is as it was pinned. */
  fault?: { status: 'missing' | 'edited'; cause: string };
}

/** Many apps use one copy, which is checked once for them all. */
const checked = new WeakMap<Storage, Map<string, CopyState & { reads: ReadonlySet<string> }>>();

/** The folder or archive to render. Whatever decides that counts as read by the app, so that it is among its dependencies. */
export function resolveVendored(written: Sourced, kind: Package['kind'], app: App): Place {
  const wanted = readPackage(written, kind);
  const { tree } = app.file.folder;
  tree.reads.add(wanted.copy).add(wanted.pin);
  const known = checked.get(tree.storage) ?? new Map();
  checked.set(tree.storage, known);
  if (!known.has(wanted.copy)) {
    const recorder = new FileTree(tree.storage);
    known.set(wanted.copy, { ...inspectCopy(wanted, recorder), reads: recorder.reads });
  }
  const { pin, fault, reads } = checked.get(tree.storage)!.get(wanted.copy)!;
  for (const path of reads) tree.reads.add(path);
  if (!fault) return { tree, path: posix.join(wanted.copy, pin!.folder ?? '.') };

  const message = `the copy of ${describePackage(wanted.address)} is ${fault.status}: ${fault.cause}`;
  const hint = `run keelson vendor and commit the result${fault.status === 'edited' ? '; to alter its output, use values or patches' : ''}`;
  throw invalidAt(written, 'vendored-copy', message, hint);
}

export function inspectCopy({ kind, copy, pin: pinFile }: Package, tree: FileTree): CopyState {
  const pin = tree.kind(pinFile) ? parsePin(tree.read(pinFile)) : undefined;
  const faulty = (status: 'missing' | 'edited', path: string, what: string): CopyState => ({
    pin,
    fault: { status, cause: `${tree.display(path)} ${what}` },
  });
  const found = tree.kind(copy);
  if (!found || !pin) return faulty('missing', found ? pinFile : copy, 'does not exist');

  const checksums = new Map(Object.entries(pin.files).map(([path, sum]) => [posix.join(copy, path), sum]));
  for (const [path, checksum] of checksums) {
    if (tree.kind(path) !== 'file') return faulty('edited', path, 'was removed');
    if (checksumOf(tree.readBytes(path), kind) !== checksum) return faulty('edited', path, 'was changed');
  }
  // macOS leaves one in any folder that was looked at.
  const present = found === 'folder' ? tree.walk(copy, (path) => path.endsWith('/.DS_Store')) : [copy];
  const added = present.find((path) => !checksums.has(path));
  return added ? faulty('edited', added, 'was added') : { pin };
}
