import { readdirSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../src/files/package.ts';
import { groupOf } from '../../src/kube/object.ts';
import { formatBundle, readBundle, typeNameOf, type Bundle, type BundleIndex } from '../../src/schema/bundle.ts';

const FOLDER = packagePath('schemas/kubernetes');

export function writeBundle(version: string, bundle: Bundle): void {
  writeFileSync(`${FOLDER}/${version}.json`, formatBundle(bundle));
}

/** Indexes the bundles that are on disk. */
export function writeIndex(): void {
  const versions = readdirSync(FOLDER)
    .flatMap((file) => /^1\.\d+(?=\.json$)/.exec(file) ?? [])
    .toSorted((a, b) => Number(a.slice(2)) - Number(b.slice(2)));
  const groups = versions
    .flatMap((version) => Object.keys(readBundle(version).kinds))
    .map((key) => groupOf(typeNameOf(key).apiVersion));
  const index: BundleIndex = { versions, groups: [...new Set(groups)].toSorted() };
  writeFileSync(`${FOLDER}/index.json`, `${JSON.stringify(index, null, 2)}\n`);
}
