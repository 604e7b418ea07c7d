import { posix } from 'node:path';
import type { ListedStorage } from '../../files/listed-storage.ts';
import type { FileTree } from '../../files/tree.ts';
import { isManifestFileName } from '../../kube/read.ts';
import { isCutShort, isFailedOutput } from '../../kube/resemblance.ts';
import { findInCheckout, type Checkout } from '../../sources/resolvers/git.ts';
import { NoAnswerError, Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { withFolders } from '../../workspace/dependencies.ts';
import { globMatcher } from '../../util/glob.ts';
import { withoutLogin } from '../sources/spec.ts';
import { decoded, optionalMap, optionalMaps, optionalString, parseData } from './data.ts';
import { compareText } from './go/value.ts';
import { normalize } from './names.ts';
import { nearMisses } from './near-misses.ts';
import { readFrom } from './origins.ts';
import { flatten, withValues, type AppSetContext, type Generator } from './parameters.ts';

type Matcher = (path: string) => boolean;

const HIDDEN = /(^|\/)\./;

/** Argo CD's `GitGenerator`. */
export const git: Generator = (spec, renderer, context) => {
  const repoURL = optionalString(spec.repoURL, 'repoURL');
  const other = context.elsewhere?.get(`${repoURL} ${textAt(spec, 'revision')}`);
  const { tree, files: paths } = other
    ? { tree: other, files: [...(other.storage as ListedStorage).files.keys()] }
    : context;
  if (!other && !context.isHere(repoURL))
    throw new Unsupported(`its git generator reads another repository, ${withoutLogin(repoURL)}`);
  const prefix = optionalString(spec.pathParamPrefix, 'pathParamPrefix');
  const parametersOf = (content: JsonObject, folder: string, filename?: string): JsonObject => {
    const path = pathParameters(folder, filename);
    const all = renderer.isGo
      ? { ...content, ...(prefix ? { [prefix]: { path } } : { path }) }
      : { ...flatten(content), ...plainPath(prefix ? `${prefix}.path` : 'path', path) };
    return withValues(all, spec, renderer);
  };

  const directories = optionalMaps(spec.directories, 'directories');
  const { unreadable = new Map<string, Error>(), submodules = [] } = tree.storage as Partial<ListedStorage>;
  if (directories.length > 0) {
    for (const [folder, { message }] of unreadable)
      if (looksInto(folder, directories)) context.lose?.(`some of its folders are not known: ${message}`);
    const folders = foldersOf(paths, unreadable.keys());
    return select(folders, directories, folderMatcher).map((folder) => parametersOf({}, folder));
  }
  const files = optionalMaps(spec.files, 'files');
  if (files.length === 0) throw new NoAnswerError('a git generator needs directories or files');
  // `git ls-files` does not look into submodules.
  const selected = select(paths, files, fileMatcher).filter((file) => {
    const isOwn = ![...submodules].some((folder) => file.startsWith(`${folder}/`));
    if (!isOwn) context.skip?.(tree.display(file), 'a git generator passes over it, since it is in a submodule');
    return isOwn;
  });
  const patterns = files.filter(({ exclude }) => exclude !== true).map((it) => textAt(it, 'path'));
  for (const [file, meant] of nearMisses(paths, patterns, (path) => select([path], files, fileMatcher).length > 0))
    context.skip?.(tree.display(file), `a git generator passes over it; did you mean ${meant}?`);
  return selected.flatMap((file) =>
    contentsOf(tree, file, context).map((content) =>
      readFrom(file, parametersOf(content, posix.dirname(file), posix.basename(file))),
    ),
  );
};

/** The context's `elsewhere` for these generators. An address that a matrix fills in is not known yet. */
export async function openElsewhere(
  generators: readonly JsonObject[],
  checkout: Checkout,
): Promise<Map<string, FileTree>> {
  const trees = new Map<string, FileTree>();
  for (const generator of generators) {
    const address = { url: textAt(generator, 'git', 'repoURL'), revision: textAt(generator, 'git', 'revision') };
    const key = `${address.url} ${address.revision}`;
    if (!address.url || key.includes('{{')) continue;
    const tree = findInCheckout(address, checkout) ?? (await checkout.remotes.open(address));
    if (tree !== checkout.tree) trees.set(key, tree);
  }
  return trees;
}

/** As in Argo CD's `filterApps`, an exclusion wins whatever its position in the list. */
function select(paths: readonly string[], entries: JsonObject[], matcherOf: (pattern: string) => Matcher): string[] {
  const matchers = (exclude: boolean): Matcher[] =>
    entries
      .filter((entry) => (entry.exclude === true) === exclude)
      .map(({ path }) => matcherOf(optionalString(path, 'path')));
  const [included, excluded] = [matchers(false), matchers(true)];
  return paths
    .filter((path) => included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path)))
    .sort(compareText);
}

/** Argo CD does not look into a folder whose name starts with a dot. It does check out the submodules that this clone lacks. */
function foldersOf(files: readonly string[], unread: Iterable<string>): string[] {
  const folders = withFolders([...files.map((file) => posix.dirname(file)), ...unread]);
  return [...folders].filter((folder) => !HIDDEN.test(folder));
}

/** Whether these patterns may select something below a folder. */
function looksInto(folder: string, directories: JsonObject[]): boolean {
  const depth = folder.split('/').length;
  const exclusions = directories.filter(({ exclude }) => exclude === true);
  return directories.some((entry) => {
    const steps = textAt(entry, 'path').split('/');
    if (entry.exclude === true || steps.length <= depth || HIDDEN.test(folder)) return false;
    const below = posix.join(folder, ...steps.slice(depth));
    const isExcluded = exclusions.some((it) => folderMatcher(textAt(it, 'path'))(below));
    return !isExcluded && folderMatcher(steps.slice(0, depth).join('/'))(folder);
  });
}

/** Go's `path.Match`, to which `**` is `*`. */
function folderMatcher(pattern: string): Matcher {
  return globMatcher(withoutBraces(pattern).replace(/\*+/g, '*').replaceAll('[!', '[\\!'), { crossesFolders: false });
}

/** A pathspec of `git ls-files`: `*` crosses folders, and the name of a folder stands for all that is in it. */
function fileMatcher(pattern: string): Matcher {
  if (pattern.startsWith(':')) throw new Unsupported(`keelson does not read the git pathspec ${pattern}`);
  const spec = posix.normalize(pattern);
  const folder = posix.join(spec, '/');
  const matches = globMatcher(withoutBraces(spec), { crossesFolders: true });
  return (path) => folder === './' || path === spec || path.startsWith(folder) || matches(path);
}

function withoutBraces(pattern: string): string {
  return pattern.replace(/\\.|\{/gs, (token) => (token === '{' ? '\\{' : token));
}

function contentsOf(tree: FileTree, file: string, { skip }: AppSetContext): JsonObject[] {
  const { text, name } = tree.read(file);
  const say = (slip: string): void => skip?.(tree.display(file), `a git generator reads it, and ${slip}`);
  if (isManifestFileName(file) && isCutShort(text)) say('it is empty; if it sets nothing, write {}');
  if (isFailedOutput(text)) say('it holds an error message; restore its content, or delete it');
  const content = decoded(parseData(text, name, (slip, line) => say(`in line ${line} ${slip}`)));
  return Array.isArray(content) ? optionalMaps(content, name) : [optionalMap(content, name)];
}

type PathParameters = JsonObject & { path: string; segments: string[] };

function pathParameters(path: string, filename: string | undefined): PathParameters {
  const basename = posix.basename(path);
  return {
    path,
    segments: path.split('/'),
    basename,
    basenameNormalized: normalize(basename),
    ...(filename !== undefined && { filename, filenameNormalized: normalize(filename) }),
  };
}

function plainPath(key: string, { path, segments, ...names }: PathParameters): JsonObject {
  const indexed = Object.fromEntries(segments.map((segment, at) => [`${key}[${at}]`, segment]));
  return { [key]: path, ...indexed, ...flatten({ [key]: names }) };
}
