// The ways in which people write where a repository, or something in one, is.
import { urlPasswordsIn } from '../../secrets/url-passwords.ts';
import { textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';

export interface GitAddress {
  url: string;
  /** A branch, tag or commit. Empty for the default branch. */
  revision: string;
}

/** A folder in a repository, as a kustomization names it. */
export interface RemoteBase extends GitAddress {
  path: string;
}

const REMOTE = /^([a-z][a-z\d+.-]*:\/\/|https?:|git::|gh:|github\.com[:/]|[\w-]+@[^/:]*[:/])/i;
const HOST = /^(file:\/\/|(?:ssh|https?):\/\/[^/]+\/|[a-z][a-z\d-]*@[^/:]+[:/])(.+)$/i;
/** Where the repository's name ends and the folder starts, in kustomize's order of preference. */
const MARKERS = [/^(.*?_git\/[^/]*)(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(.*)$/];

/** Whether kustomize would fetch this path. */
export function isRemote(reference: string): boolean {
  return REMOTE.test(reference);
}

export function isHttp(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

/** kustomize downloads any HTTP address first, and clones it if that gives no objects. The address itself tells which will work. */
export function isFileUrl(reference: string): boolean {
  if (!isHttp(reference)) return false;
  return (
    /\.(ya?ml|json)$|\/releases\/(latest\/)?download\//i.test(new URL(reference).pathname) || !remoteBaseOf(reference)
  );
}

/** kustomize's `NewRepoSpecFromURL`. */
export function remoteBaseOf(reference: string): RemoteBase | undefined {
  const [location = '', query] = reference.split(/\?(.*)/s);
  const written = location.replace(/^git::/i, '').replace(/^github\.com[:/]/i, 'https://github.com/');
  const [, host, rest] = HOST.exec(written) ?? [];
  if (!host || !rest) return undefined;
  const unmarked = /^file:/i.test(host) ? /^(.*)()$/ : /^([^/]+\/[^/]+)(.*)$/;
  const [, name, path = ''] = [...MARKERS, unmarked].map((pattern) => pattern.exec(rest)).find(Boolean) ?? [];
  if (!name) return undefined;
  const parameters = new URLSearchParams(query);
  const revision = parameters.get('ref') || parameters.get('version') || '';
  return { url: host + name, revision, path: path.replace(/^\/+|\/+$/g, '') || '.' };
}

/** `example.com/team/repo`, whatever the protocol and user. An HTTP port stays, since another port is another server. */
export function repositoryKey(url: string): string {
  const [, scheme, rest = ''] = /^(?:([a-z+]+):\/\/)?(?:[^/]*@)?(.*)$/s.exec(url.trim().toLowerCase())!;
  const place = scheme === 'ssh' ? rest.replace(/^([^/]+):\d+/, '$1') : scheme ? rest : rest.replace(/:\/?/, '/');
  return place.replace(/(\.git)?\/*$/, '');
}

export function addressOf(source: JsonObject): GitAddress {
  return { url: textAt(source, 'repoURL').trim(), revision: textAt(source, 'targetRevision').trim() };
}

export function describeAddress({ url, revision }: GitAddress): string {
  return withoutCredentials(revision ? `${url} at ${revision}` : url);
}

/** Text that names a URL, as it may be shown: without a login, or a token in the query. */
export function withoutCredentials(text: string): string {
  // A password may hold a slash.
  const bare = urlPasswordsIn(text).reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), text);
  return bare.replace(/\/\/[^/\s]*@/g, '//').replace(/([?&](?!ref=|version=)[\w.-]+=)[^&\s]+/g, '$1…');
}
