import { posix } from 'node:path';
import type { App } from '../app/app.ts';
import { isAppFileName } from '../app/app-file.ts';
import { asWarnings, passedOverIn } from '../app/misnamed.ts';
import { isTestFileIn } from '../app/test-file.ts';
import type { Place } from '../files/repository.ts';
import type { SourceText } from '../files/source-text.ts';
import { asInputError, InputError, type Finding } from '../findings/finding.ts';
import { joinOutputs, type Output } from '../kube/output.ts';
import { emptyFile, isManifestFileName, readManifests } from '../kube/read.ts';
import { isCutShort } from '../kube/resemblance.ts';
import type { Masker } from '../secrets/masker.ts';
import { FileError } from '../util/errors.ts';
import type { Sourced } from '../yaml/sourced.ts';
import { dependenciesOfAll, input, sourceAt, type Source } from './source.ts';

/** The plain manifests at the paths that an app file lists. A bad path does not stop the others. */
export function manifestsSource(paths: readonly Sourced[], app: App): Source {
  const read = (file: SourceText, masker: Masker): Output => {
    const output = refuseJoinedObjects(readPlainFile(file, masker));
    return app.settings.value.allowEmpty ? output : warnIfEmpty(file, output);
  };
  const open = (place: Place): Source => {
    const { tree, path } = place;
    const files = filesSource(place, manifestPaths, read);
    const missed = (): Finding[] => (tree.kind(path) === 'folder' ? asWarnings(passedOverIn(place)) : []);
    return {
      ...files,
      render: async (context) => joinOutputs([await files.render(context), { manifests: [], findings: missed() }]),
    };
  };
  const parts = paths.map((path) => sourceAt(path, () => open(app.placeOf(path))));
  return {
    dependencies: () => dependenciesOfAll(parts),
    render: async (context) => joinOutputs(await Promise.all(parts.map((part) => part.render(context)))),
  };
}

/** The objects that `parse` finds in the files that `select` picks. */
export function filesSource(
  place: Place,
  select: (place: Place) => string[],
  parse: (file: SourceText, masker: Masker) => Output,
): Source {
  const paths = input(place, select);
  return {
    dependencies: () => paths.dependencies(),
    render: async ({ masker }) => joinOutputs(paths.read().map((path) => parse(place.tree.read(path), masker))),
  };
}

/** Of two objects with no --- between them kubectl keeps the second, and Argo CD would prune the first. */
function refuseJoinedObjects({ manifests, findings }: Output): Output {
  const isSecondKind = ({ rule, excerpt }: Finding): boolean =>
    rule === 'duplicate-key' && /^kind\s*:/.test(excerpt?.text ?? '');
  const hint = 'put --- between the two objects';
  return { manifests, findings: findings.map((it) => (isSecondKind(it) ? { ...it, severity: 'error', hint } : it)) };
}

/** An empty List is deliberate. */
function warnIfEmpty(source: SourceText, output: Output): Output {
  if (output.manifests.length > 0 || output.findings.length > 0) return output;
  if (/^[^#\n]*\bitems\b/m.test(source.text) && !isCutShort(source.text)) return output;
  return { manifests: [], findings: [emptyFile(source.name)] };
}

/** The file at a path, or every YAML and JSON file below it. */
export function manifestPaths({ tree, path }: Place): string[] {
  if (tree.kind(path) !== 'folder') return [path];
  const all = tree.walk(path);
  const template = all.find((file) => /\.hbs$/i.test(file));
  if (template)
    throw new FileError(
      `${tree.display(template)} is a template among plain manifests`,
      'name its folder with template:',
    );
  const broken = all.find((file) => tree.kind(file) === undefined);
  if (broken) throw new FileError(`${tree.display(broken)} links to nothing, and may be meant to hold manifests`);
  const files = all.filter(
    (file) => isManifestFileName(file) && !isAppFileName(posix.basename(file)) && !isTestFileIn(tree, file),
  );
  if (files.length === 0) throw new FileError(`${tree.display(path)} holds no YAML or JSON file`);
  return files;
}

export function readPlainFile(source: SourceText, masker: Masker): Output {
  masker.addManifestFile(source);
  const output = readManifests(source);
  for (const manifest of output.manifests) masker.addManifest(manifest);
  return output;
}

/** Reports a file that is not text as a finding, so that the other files are still read. Rethrows any other error. */
export function undecodable(thrown: unknown): Output {
  const error = asInputError(thrown);
  if (error instanceof InputError) return { manifests: [], findings: [...error.findings] };
  throw error;
}
