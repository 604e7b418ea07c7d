import { posix } from 'node:path';
import type { FileTree } from '../../files/tree.ts';
import type { KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../../util/field-path.ts';
import { isObject, jsonMerge, type JsonObject } from '../../util/json.ts';
import { readDocuments } from '../../yaml/read.ts';

/** `sources` beats `source`. */
export function sourcesOf(application: KubeObject): JsonObject[] {
  const several = mapsAt(application, 'spec', 'sources');
  const single = valueAt(application, ['spec', 'source']);
  return several.length > 0 ? several : isObject(single) ? [single] : [];
}

/** A repository's URL as it may be shown. */
export function withoutLogin(repoURL: string): string {
  return repoURL.replace(/\/\/[^/]*@/, '//');
}

/** A source's folder in its repository's tree. */
export function folderOf(source: JsonObject): string {
  return posix.join('.', textAt(source, 'path')).replace(/\/$/, '');
}

/** The source with the folder's `.argocd-source.yaml` files merged over it. They cannot move it elsewhere. */
export function withOverrides(source: JsonObject, tree: FileTree, app: string): JsonObject {
  const files = ['.argocd-source.yaml', `.argocd-source-${app}.yaml`].map((name) => posix.join(folderOf(source), name));
  return files
    .filter((file) => tree.kind(file) === 'file')
    .reduce((merged, file) => {
      const patch = readDocuments(tree.read(file))[0]?.value;
      if (!isObject(patch)) return merged;
      const { repoURL: _url, path: _path, chart: _chart, targetRevision: _revision, ...allowed } = patch;
      return jsonMerge(merged, allowed) as JsonObject;
    }, source);
}
