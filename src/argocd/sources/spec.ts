import { posix } from 'node:path';
import { repositoryPasswordIn } from '../../secrets/url-passwords.ts';
import type { FileTree } from '../../files/tree.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { refersTo } from '../../sync/refs.ts';
import { mapsAt, textAt, valueAt } from '../../util/field-path.ts';
import { isObject, jsonMerge, pick, type JsonObject } from '../../util/json.ts';
import { readDocuments } from '../../yaml/read.ts';
import { nodeAt, type Sourced } from '../../yaml/sourced.ts';

/** Only the Application can set these. */
export const LOCATION_FIELDS = ['repoURL', 'path', 'chart', 'targetRevision'];

/** As in Argo CD's `ApplicationSpec.GetSources`, `sources` takes precedence over `source`. */
export function sourcesOf(application: KubeObject): JsonObject[] {
  const several = mapsAt(application, 'spec', 'sources');
  const single = valueAt(application, ['spec', 'source']);
  return several.length > 0 ? several : isObject(single) ? [single] : [];
}

/** What a `sourceHydrator` renders from. */
export function drySourceOf(application: KubeObject): JsonObject | undefined {
  const source = valueAt(application, ['spec', 'sourceHydrator', 'drySource']);
  return isObject(source) && textAt(source, 'repoURL') ? source : undefined;
}

/** The sources from which this one reads files. */
export function refsOf(source: JsonObject, application: KubeObject): JsonObject[] {
  return sourcesOf(application).filter((it) => refersTo(source, it));
}

export function destinationOf(application: Manifest): string | undefined {
  return textAt(application.value, 'spec', 'destination', 'namespace') || undefined;
}

/** Where a finding about the Application as a whole is reported. */
export function nameNodeOf(application: Manifest): Sourced {
  return nodeAt(application, 'metadata', 'name') ?? application;
}

/** A repository's URL as it may be shown. */
export function withoutLogin(repoURL: string): string {
  // A password may hold a slash.
  const [start, end] = repositoryPasswordIn(repoURL) ?? [0, 0];
  return (repoURL.slice(0, start) + repoURL.slice(end)).replace(/(?<=\/\/)[^/]*@|^[^/]*:@/, '');
}

/** A source's folder in its repository's tree. */
export function folderOf(source: JsonObject): string {
  return posix.join('.', textAt(source, 'path')).replace(/\/$/, '');
}

/** Argo CD's `mergeSourceParameters`: merges the folder's `.argocd-source.yaml` files over the source, except its location. */
export function withOverrides(source: JsonObject, tree: FileTree, app: string): JsonObject {
  return overrideFiles(source, tree, app).reduce((merged, file) => {
    const patch = readDocuments(tree.read(file))[0]?.value;
    if (!isObject(patch)) return merged;
    const allowed = pick(patch, (key) => !LOCATION_FIELDS.includes(key));
    return jsonMerge(merged, allowed) as JsonObject;
  }, source);
}

export function overrideFiles(source: JsonObject, tree: FileTree, app: string): string[] {
  return ['.argocd-source.yaml', `.argocd-source-${app}.yaml`]
    .map((name) => posix.join(folderOf(source), name))
    .filter((file) => tree.kind(file) === 'file');
}
