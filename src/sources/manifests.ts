import { posix } from 'node:path';
import { isAppFileName } from '../app/app-file.ts';
import { FileError } from '../util/errors.ts';
import type { Place } from '../files/repository.ts';
import type { SourceText } from '../files/source-text.ts';
import { asInputError, InputError } from '../findings/finding.ts';
import type { Output } from '../kube/output.ts';
import { isManifestFileName, readManifests } from '../kube/read.ts';
import type { Masker } from '../secrets/masker.ts';

/** The file at a path, or every YAML and JSON file below it. */
export function manifestFiles({ tree, path }: Place): SourceText[] {
  if (tree.kind(path) !== 'folder') return [tree.read(path)];
  const all = tree.walk(path);
  const template = all.find((file) => /\.hbs$/i.test(file));
  if (template)
    throw new FileError(
      `${tree.display(template)} is a template among plain manifests`,
      'name its folder with template:',
    );
  const broken = all.find((file) => tree.kind(file) === undefined);
  if (broken) throw new FileError(`${tree.display(broken)} links to nothing, and may be meant to hold manifests`);
  const files = all.filter((file) => isManifestFileName(file) && !isAppFileName(posix.basename(file)));
  if (files.length === 0) throw new FileError(`${tree.display(path)} holds no YAML or JSON file`);
  return files.map((file) => tree.read(file));
}

export function readPlainFile(source: SourceText, masker: Masker): Output {
  masker.addManifestFile(source);
  const output = readManifests(source);
  for (const manifest of output.manifests) masker.addManifest(manifest);
  return output;
}

/** What a file that is not text holds: one finding, so that the other files are still read. Any other error is thrown on. */
export function undecodable(thrown: unknown): Output {
  const error = asInputError(thrown);
  if (error instanceof InputError) return { manifests: [], findings: [...error.findings] };
  throw error;
}
