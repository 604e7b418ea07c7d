import { readdirSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../src/files/package.ts';
import { groupOf } from '../../src/kube/object.ts';
import { readBundle, typeNameOf, type Bundle, type BundleIndex } from '../../src/schema/bundle.ts';

const FOLDER = packagePath('schemas/kubernetes');

/** Sorted, with a line for each kind and each definition, so that a diff shows which of them changed. */
export function formatBundle({ serverVersion, kinds, definitions }: Bundle): string {
  const lines = (entries: Record<string, unknown>): string =>
    Object.keys(entries)
      .toSorted()
      .map((key) => `    ${JSON.stringify(key)}: ${JSON.stringify(entries[key])}`)
      .join(',\n');
  return `{
  "serverVersion": ${JSON.stringify(serverVersion)},
  "kinds": {\n${lines(kinds)}\n  },
  "definitions": {\n${lines(definitions)}\n  }
}\n`;
}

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
