// The values files that Applications give to the plugin. An app does not know of them, so it is validated without them.
import type { FileTree } from '../files/tree.ts';
import type { Skipped } from '../findings/finding.ts';
import { isManifestFileName } from '../kube/read.ts';
import { asciiIn } from '../kube/resemblance.ts';
import { documentsIn } from '../secrets/nested-yaml.ts';
import { pluginValueFiles } from '../sync/plugin-values.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';

/** Those among `files`. `all` is every file around them. */
export function pluginValuesAmong(files: readonly string[], tree: FileTree, all: readonly string[]): Skipped[] {
  const candidates = new Set(files.filter(isManifestFileName));
  if (candidates.size === 0) return [];
  return all.filter(isManifestFileName).flatMap((definition) => {
    const text = unlessUnreadable(() => asciiIn(tree.readBytes(definition))) ?? '';
    const listed = text.includes('plugin') && text.includes('argoproj.io') ? documentsIn(text).flatMap(listedIn) : [];
    const reason = `values that ${tree.display(definition)} gives to a plugin; keelson apps validate checks them`;
    // Deleting it takes it out of the candidates, so it is named once.
    return listed.filter((file) => candidates.delete(file)).map((file) => ({ file: tree.display(file), reason }));
  });
}

function listedIn(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return isObject(value) && isObject(value.plugin) ? pluginValueFiles(value) : Object.values(value).flatMap(listedIn);
}
