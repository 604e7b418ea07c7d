import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import { git } from '../files/git.ts';
import type { KubeObject } from '../kube/object.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { isObject, type JsonObject } from '../util/json.ts';

/** What git says of the checkout. */
export interface GitNames {
  remotes: readonly string[];
  /** The branch that is deployed; empty if that is not known, as when a review's base is a commit. */
  branch: string;
  current: string;
}

/** How Applications refer to the repository at hand. */
export interface Identity {
  isHere: (repoURL: string) => boolean;
  isThisBranch: (revision: string) => boolean;
  /** The same without the guess that the deployed branch is merged onward. */
  namesThisBranch: (revision: string) => boolean;
  /** The URL that was taken for this repository, although it is no remote and was not stated. */
  assumedURL: string | undefined;
  /** Two identities with one key give the same answers. */
  key: string;
}

export function gitNamesOf(root: string, base: string | undefined): GitNames {
  const text = (...args: string[]): string => git(root, args).toString();
  return {
    remotes: [...text('remote', '--verbose').matchAll(/\t(.*) \(/g)].map(([, url]) => url!),
    branch: base ? bare(text('rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', base)) : '',
    current: bare(text('branch', '--show-current')),
  };
}

/**
 * A `repoURL` means this repository if it was stated, or is a remote. If no Application names the deployed branch,
 * every `targetRevision` matches, since that branch is then merged onward.
 */
export function identityOf(
  { remotes, branch, current }: GitNames,
  stated: readonly string[],
  definitions: readonly KubeObject[],
  places: ReadonlySet<string>,
): Identity {
  const sources = gitSourcesOf(definitions);
  const urlOf = (source: JsonObject): string => textAt(source, 'repoURL');
  const urls = new Set([...stated, ...remotes].map(normalUrl));
  const isHere = (repoURL: string): boolean => urls.has(normalUrl(repoURL));
  const isKnown = stated.length > 0 || sources.map(urlOf).some(isHere);
  const assumedURL = isKnown ? undefined : likeliestUrl(sources, remotes, places);
  if (assumedURL !== undefined) urls.add(normalUrl(assumedURL));

  const isFollowed =
    branch !== '' && sources.some((it) => isHere(urlOf(it)) && bare(textAt(it, 'targetRevision')) === branch);
  const namesThisBranch = (revision: string): boolean => ['', 'HEAD', branch, current].includes(bare(revision));
  return {
    isHere,
    isThisBranch: (revision) => !isFollowed || namesThisBranch(revision),
    namesThisBranch,
    assumedURL,
    key: [assumedURL, isFollowed].join(),
  };
}

/** For a fork, or a clone without a remote: the URL whose paths exist here most often. */
function likeliestUrl(
  sources: readonly JsonObject[],
  remotes: readonly string[],
  places: ReadonlySet<string>,
): string | undefined {
  const names = new Set(remotes.map((url) => lastName(normalUrl(url))));
  const [likeliest] = [...groupBy(sources, (source) => normalUrl(textAt(source, 'repoURL')))]
    .filter(([url]) => !remotes.some(isHosted) || names.has(lastName(url)))
    .map(([, used]) => used.filter((source) => places.has(fixedPartOf(folderOf(source)))))
    .sort((a, b) => b.length - a.length);
  return likeliest?.[0] && textAt(likeliest[0], 'repoURL');
}

/** Whether two URLs end in the same owner and name, as a mirror's or another host name's does. */
export function isAlike(url: string, other: string): boolean {
  const [a, b] = [url, other].map((it) => normalUrl(it).split('/').slice(-2).join('/'));
  return a === b;
}

/** The folders of an ApplicationSet's path that come before its first parameter. */
export function fixedPartOf(path: string): string {
  return path.replace(/\/?[^/]*\{\{.*/s, '') || '.';
}

function bare(revision: string): string {
  return revision.trim().replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** The sources in git of Applications, and of the templates of ApplicationSets. */
export function gitSourcesOf(definitions: readonly KubeObject[]): JsonObject[] {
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
