import { posix } from 'node:path';
import type { FileTree } from '../files/tree.ts';
import { SCHEMA_NAME } from '../template/folder.ts';
import { Dependencies, dependenciesOf } from './dependencies.ts';
import type { AppFolder, Inputs } from './inputs.ts';
import { ManifestDetector } from './manifest-detector.ts';
import type { Run } from './run.ts';

export interface Surroundings {
  tree: FileTree;
  all: readonly string[];
  apps: readonly AppFolder[];
  /** What the apps read, if that is known already. */
  reaches?: readonly Dependencies[];
}

/** The manifests, charts and templates among files that may be anything, without those that an app reads and so answers for. */
export async function classifyStandalone(
  files: readonly string[],
  around: Surroundings,
  run: Run,
): Promise<Omit<Inputs, 'apps'>> {
  const reaches = around.reaches ?? (await Promise.all(around.apps.map((app) => dependenciesOf(app))));
  const taken = new Dependencies(new Set(reaches.flatMap(({ paths }) => [...paths])));
  const sieve = new ManifestDetector(around.tree, around.all);
  const loose = files.filter((file) => !taken.includes(file));
  const sifted = loose.flatMap((file) => sieve.classify(file) ?? []);
  for (const { source, manifests } of sifted) {
    run.masker.addManifestFile(source);
    for (const manifest of manifests) run.masker.addManifest(manifest);
  }
  const { tree, all } = around;
  const withSchema = foldersWith(SCHEMA_NAME, all);
  const withTemplate = foldersWith(/\.ya?ml\.hbs$/i, all);
  const templates = [...foldersWith(/./, loose)].filter((folder) => withTemplate.has(folder));
  const charts = [...new Set(loose.flatMap((file) => sieve.chartOf(file) ?? []))];
  const listed = (reason: string) => (folder: string) => ({ file: tree.display(folder), reason });
  return {
    files: sifted,
    templates: templates.filter((folder) => withSchema.has(folder)).map((path) => ({ tree, path })),
    unrendered: [
      ...charts.map(listed('a Helm chart that no app here renders; validate the output of helm template')),
      ...templates.filter((it) => !withSchema.has(it)).map(listed('it has templates, but no values.schema.yaml')),
    ],
    skipped: sieve.skipped,
  };
}

function foldersWith(name: RegExp, files: readonly string[]): Set<string> {
  return new Set(files.filter((file) => name.test(posix.basename(file))).map((file) => posix.dirname(file)));
}
