import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import { git } from '../files/git.ts';
import type { KubeObject } from '../kube/object.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { withFolders } from '../workspace/dependencies.ts';

/**
 * Tells whether a `repoURL` means the repository under review: one that was stated, or one of its remotes.
 * If no Application uses any of those, as in a fork or a clone without a remote, it is the URL whose paths exist here most often.
 */
export function repositoryMatcher(
  root: string,
  stated: readonly string[],
  definitions: readonly KubeObject[],
  files: readonly string[],
): (repoURL: string) => boolean {
  const remotes = git(root, ['remote', '--verbose'])
    .toString()
    .split('\n')
    .flatMap((line) => /\t(.*) \(/.exec(line)?.[1] ?? []);
  const ours = new Set([...stated, ...remotes].map(normalUrl));
  const byUrl = groupBy(gitSourcesOf(definitions), (source) => normalUrl(textAt(source, 'repoURL')));
  if (stated.length === 0 && ![...byUrl.keys()].some((url) => ours.has(url))) {
    const names = new Set(remotes.map((url) => lastName(normalUrl(url))));
    const places = withFolders(files);
    const exists = (path: string): boolean => places.has(path.replace(/\/?[^/]*\{\{.*/, '') || '.');
    const [likeliest] = [...byUrl]
      .filter(([url]) => !remotes.some(isHosted) || names.has(lastName(url)))
      .map(([url, used]) => ({ url, score: used.filter((source) => exists(folderOf(source))).length }))
      .sort((a, b) => b.score - a.score);
    if (likeliest?.score) ours.add(likeliest.url);
  }
  return (repoURL) => ours.has(normalUrl(repoURL));
}

/**
 * Tells whether a `targetRevision` may be the branch `base`. If no Application names that branch, every
 * revision matches, since `base` is then a commit or a branch that is merged onward.
 */
export function branchMatcher(
  root: string,
  base: string,
  definitions: readonly KubeObject[],
  isHere: (repoURL: string) => boolean,
): (revision: string) => boolean {
  const bare = (revision: string): string => revision.trim().replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  const followed = gitSourcesOf(definitions)
    .filter((source) => isHere(textAt(source, 'repoURL')))
    .map((source) => bare(textAt(source, 'targetRevision')));
  const branch = bare(
    git(root, ['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', base]).toString(),
  );
  if (branch === '' || !followed.includes(branch)) return () => true;
  const ours = new Set(['', 'HEAD', branch, bare(git(root, ['branch', '--show-current']).toString())]);
  return (revision) => ours.has(bare(revision));
}

function gitSourcesOf(definitions: readonly KubeObject[]): JsonObject[] {
  return definitions
    .flatMap((object) => {
      const template = valueAt(object, ['spec', 'template']);
      return sourcesOf(isObject(template) ? (template as KubeObject) : object);
    })
    .filter((source) => !textAt(source, 'chart'));
}

/** `example.com/team/repo`, whatever the protocol, user and port. */
function normalUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^[a-z+]+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/^([^/:]+):(\d+\/)?/, '$1/')
    .replace(/(\.git)?\/*$/, '');
}

function isHosted(url: string): boolean {
  return /^(?!file:)[^/]+:/.test(url);
}

function lastName(url: string): string {
  return url.slice(url.lastIndexOf('/') + 1);
}
