// keelson.repo.yaml. A branch can edit it, so it is untrusted: it names nothing outside the repository.
import { posix } from 'node:path';
import { malformedApis } from '../app/facts.ts';
import { checkAgainst, refuseLaterVersion } from '../app/file-format.ts';
import { globMatcher } from '../util/glob.ts';
import type { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import type { JsonObject } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import type { Run } from '../workspace/run.ts';
import { readConfig } from '../yaml/read.ts';
import { entriesOf, itemsOf, locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { REPOSITORY_FILE, REPOSITORY_FILE_VERSION, REPOSITORY_SCHEMA } from './file-schema.ts';

export interface RepositoryFile {
  readonly document: Sourced;
  readonly repoURLs: readonly string[];
  /** Empty if the file leaves them to be inferred. */
  readonly instances: readonly DeclaredInstance[];
  readonly exclude: readonly string[];
  readonly dataLossKinds: readonly string[];
  readonly omit: readonly string[];
  readonly schemas: Sourced<string> | undefined;
  /** Folders in this repository, by the URL of the repository that each is a copy of. */
  readonly mirrors: Readonly<Record<string, string>>;
}

export interface DeclaredInstance {
  readonly name: string;
  readonly roots: readonly Sourced<JsonObject>[];
  /** A path, or the list itself. */
  readonly clusters: Sourced | undefined;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  readonly context?: string;
  readonly settings: Readonly<Record<string, string>>;
}

/** The file at `path` in a tree, if there is one. Throws an InputError if it is invalid. */
export async function readRepositoryFile(tree: FileTree, path = REPOSITORY_FILE): Promise<RepositoryFile | undefined> {
  return tree.kind(path) ? parseRepositoryFile(tree.read(path)) : undefined;
}

export async function parseRepositoryFile(source: SourceText): Promise<RepositoryFile> {
  const document = readConfig(source);
  refuseLaterVersion(document, REPOSITORY_FILE_VERSION, 'repository files');
  const malformed = await checkAgainst(REPOSITORY_SCHEMA, document);
  const findings = malformed.length > 0 ? malformed : mistakesIn(document);
  if (findings.length > 0) throw new InputError(findings);

  const {
    repoURLs = [],
    exclude = [],
    dataLossKinds = [],
    omit = [],
    mirrors = {},
  } = document.value as Partial<RepositoryFile>;
  const instances = [...entriesOf(nodeAt(document, 'instances'))].map(([name, { node }]) => ({
    ...(node.value as Pick<DeclaredInstance, 'kubeVersion' | 'apiVersions' | 'context'>),
    name,
    roots: itemsOf(nodeAt(node, 'roots')) as Sourced<JsonObject>[],
    clusters: nodeAt(node, 'clusters'),
    settings: Object.fromEntries(
      [...entriesOf(nodeAt(node, 'settings'))].map(([key, entry]) => [key, String(entry.node.value as string)]),
    ),
  }));
  const schemas = nodeAt(document, 'schemas') as Sourced<string> | undefined;
  return { document, repoURLs, instances, exclude, dataLossKinds, omit, mirrors, schemas };
}

/** Has a run look for schemas in the file's folder. Throws an InputError if there is no such folder. */
export function useSchemasOf(file: RepositoryFile | undefined, tree: FileTree, run: Run): void {
  if (!file?.schemas) return;
  const path = tree.join('.', file.schemas.value);
  if (tree.kind(path) !== 'folder')
    throw new InputError([errorAt(locationOf(file.schemas), 'path', `there is no folder ${file.schemas.value}`)]);
  run.schemas.addFolder({ tree, path });
}

/** Tells whether a path from the repository's top, or a folder above it, matches one of the globs. */
export function excluder(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map((glob) => globMatcher(glob.replace(/^\.?\/|\/$/g, ''), { crossesFolders: false }));
  const isExcluded = memoised(
    (path: string): boolean =>
      path !== posix.dirname(path) && (isExcluded(posix.dirname(path)) || matchers.some((matches) => matches(path))),
  );
  return isExcluded;
}

function mistakesIn(document: Sourced): Finding[] {
  const valuesOf = (key: string): Sourced[] => [...entriesOf(nodeAt(document, key)).values()].map(({ node }) => node);
  const paths = [...valuesOf('mirrors'), nodeAt(document, 'schemas')];
  return [...valuesOf('instances').flatMap(mistakesInInstance), ...paths.flatMap((it) => outside(it))];
}

function mistakesInInstance(instance: Sourced): Finding[] {
  const version = nodeAt(instance, 'kubeVersion');
  const isVersion = !version || /^v?\d+\.\d+/.test(version.value as string);
  return [
    ...itemsOf(nodeAt(instance, 'roots')).flatMap(mistakesInRoot),
    ...outside(nodeAt(instance, 'clusters')),
    ...malformedApis(nodeAt(instance, 'apiVersions')),
    ...(isVersion
      ? []
      : [errorAt(locationOf(version), 'invalid-value', 'this is not a Kubernetes version', 'write it as "1.34"')]),
  ];
}

function mistakesInRoot(root: Sourced): Finding[] {
  const path = nodeAt(root, 'path');
  if (!path) {
    const isChart = nodeAt(root, 'chart') && nodeAt(root, 'repoURL');
    return isChart ? [] : [errorAt(locationOf(root), 'invalid-value', 'a root needs a path, or a chart and a repoURL')];
  }
  const valueFiles = itemsOf(nodeAt(root, 'helm', 'valueFiles'));
  return [...outside(path), ...valueFiles.flatMap((file) => outside(file, path.value as string))];
}

/** A path that starts from `folder` may also start from the repository's top, with a slash. */
function outside(node: Sourced | undefined, folder?: string): Finding[] {
  if (typeof node?.value !== 'string') return [];
  const isAbsolute = /^(\/|[a-z]:[\\/])/i.test(node.value);
  const path = posix.join(isAbsolute ? '.' : (folder ?? '.'), node.value);
  if (!(isAbsolute && folder === undefined) && !/^\.\.(\/|$)/.test(path)) return [];
  const hint = "write a path relative to the repository's top";
  return [errorAt(locationOf(node), 'path', `${node.value} is outside the repository`, hint)];
}
