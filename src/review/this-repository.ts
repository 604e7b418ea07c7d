import { folderOf, sourcesOf, textAt } from '../argocd/sources/spec.ts';
import { git } from '../files/git.ts';
import { valueAt } from '../manifest/field-path.ts';
import { groupBy } from '../manifest/group.ts';
import { isObject } from '../manifest/json.ts';
import type { KubeObject } from '../manifest/object.ts';
import { Reach } from '../pipeline/reach.ts';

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
  const sources = definitions.flatMap((object) => {
    const template = valueAt(object, ['spec', 'template']);
    return sourcesOf(isObject(template) ? (template as KubeObject) : object).filter(
      (source) => !textAt(source, 'chart'),
    );
  });
  const byUrl = groupBy(sources, (source) => normalUrl(textAt(source, 'repoURL')));
  if (stated.length === 0 && ![...byUrl.keys()].some((url) => ours.has(url))) {
    const names = new Set(remotes.map((url) => lastName(normalUrl(url))));
    const exists = (path: string): boolean =>
      files.some((file) => new Reach(new Set([path.replace(/\/?[^/]*\{\{.*/, '') || '.'])).includes(file));
    const [likeliest] = [...byUrl]
      .filter(([url]) => !remotes.some(isHosted) || names.has(lastName(url)))
      .map(([url, used]) => ({ url, score: used.slice(0, 50).filter((source) => exists(folderOf(source))).length }))
      .sort((a, b) => b.score - a.score);
    if (likeliest?.score) ours.add(likeliest.url);
  }
  return (repoURL) => ours.has(normalUrl(repoURL));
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
