import type { FileTree } from '../../files/tree.ts';
import type { Run } from '../run.ts';
import type { AppFolder, Inputs } from './inputs.ts';
import { Reach, reachOf } from './reach.ts';
import { Sieve } from './sieve.ts';

export interface Surroundings {
  tree: FileTree;
  all: readonly string[];
  apps: readonly AppFolder[];
  /** What the apps read, if that is known already. */
  reaches?: readonly Reach[];
}

/** The manifests among files that may be anything, less those that an app reads and so answers for. */
export async function siftLoose(
  files: readonly string[],
  around: Surroundings,
  run: Run,
): Promise<Omit<Inputs, 'apps'>> {
  const reaches = around.reaches ?? (await Promise.all(around.apps.map((app) => reachOf(app))));
  const taken = new Reach(new Set(reaches.flatMap(({ paths }) => [...paths])));
  const sieve = new Sieve(around.tree, around.all);
  const sifted = files.filter((file) => !taken.includes(file)).flatMap((file) => sieve.sift(file) ?? []);
  for (const { source, manifests } of sifted) {
    run.masker.addManifestFile(source);
    for (const manifest of manifests) run.masker.addManifest(manifest);
  }
  return { files: sifted, skipped: sieve.skipped };
}
