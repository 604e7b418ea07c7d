// A case's whole output, saved beside its test file.
import { posix } from 'node:path';
import { changeBetween, pairObjects } from '../diff/between.ts';
import { maskedContent } from '../diff/content.ts';
import { masked } from '../diff/masked.ts';
import type { Place } from '../files/repository.ts';
import type { FileContent } from '../files/write.ts';
import { InputError, isError } from '../findings/finding.ts';
import { describeObject } from '../kube/object.ts';
import { readManifests } from '../kube/read.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { HIDDEN, type Masker } from '../secrets/masker.ts';
import { fromPointer } from '../util/field-path.ts';
import { historyOf } from '../why/history.ts';
import { lineAt, shownField } from '../why/shown.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Span } from '../yaml/sourced.ts';
import { writeYamlStream } from '../yaml/write.ts';
import { fileNameOf } from './cases.ts';
import { failureAt, type Failure } from './expect.ts';

/** Not `.yaml`, so that neither keelson nor Argo CD nor kubectl takes one for a manifest. */
const EXTENSION = '.snap';
const HEADER = '# Written by keelson test --update. Secrets are hidden.\n';
const UPDATE_HINT = 'if the output is right, run keelson test --update';

function folderOf({ path }: Place): string {
  return posix.join(posix.dirname(path), 'snapshots', posix.basename(path).replace(/\.test\.ya?ml$/, ''));
}

export function snapshotPlace(testFile: Place, name: string, environment: string | undefined): Place {
  const stem = [name, environment ?? []].flat().map(fileNameOf).join('.');
  return { tree: testFile.tree, path: posix.join(folderOf(testFile), stem + EXTENSION) };
}

/** Those on disk, whether or not a case uses them. */
export function savedSnapshots(testFile: Place): Place[] {
  const { tree } = testFile;
  const folder = folderOf(testFile);
  const names = tree.kind(folder) === 'folder' ? tree.list(folder) : [];
  return names.filter((name) => name.endsWith(EXTENSION)).map((name) => ({ tree, path: posix.join(folder, name) }));
}

export function snapshotOf(place: Place, rendered: RenderedApp, masker: Masker): FileContent {
  return { ...place, text: HEADER + writeYamlStream(objectsOf(rendered).map((it) => maskedContent(it, masker))) };
}

/** Objects are compared, not text, so that line ends and the order of keys do not count. */
export function checkSnapshot({ tree, path }: Place, at: Span, rendered: RenderedApp, masker: Masker): Failure[] {
  if (!tree.kind(path))
    return [failureAt(at, `${tree.display(path)} does not exist`, { hint: 'run keelson test --update' })];
  const saved = readManifests(tree.read(path));
  if (saved.findings.some(isError)) throw new InputError(saved.findings);
  const shown = new Map(rendered.manifests.map((it) => [maskedContent(it.value, masker), it]));
  const catalog = loadCatalog(rendered.facts.kubeVersion);

  const failures = pairObjects(objectsOf(saved), [...shown.keys()]).flatMap((pair) => {
    const manifest = pair.after && shown.get(pair.after);
    const name = describeObject((pair.after ?? pair.before)!);
    if (!manifest) return failureAt(at, `${name} is in the snapshot, and is not rendered`);
    if (!pair.before) {
      const writtenAt = lineAt(historyOf(rendered, manifest, ['kind']).at, masker);
      return failureAt(at, `${name} is not in the snapshot`, { writtenAt });
    }
    return masked(changeBetween(pair, catalog), masker).fields.map(
      ({ pointer, path: field, from, to, hidden, presence }) => {
        const steps = fromPointer(pointer, manifest.value);
        const isSecret = hidden
          ? presence !== 'added'
          : from !== undefined && shownField(manifest, steps, masker).isSecret;
        // The position of an item that is gone now belongs to another.
        const place = to === undefined && typeof steps.at(-1) === 'number' ? steps.slice(0, -1) : steps;
        return failureAt(at, `${name}: ${field} differs from the snapshot`, {
          expected: isSecret ? HIDDEN : from,
          got: hidden && presence !== 'removed' ? HIDDEN : to,
          writtenAt: lineAt(historyOf(rendered, manifest, place).at, masker),
        });
      },
    );
  });
  return failures.map((it, index) => (index === failures.length - 1 ? { ...it, hint: UPDATE_HINT } : it));
}
