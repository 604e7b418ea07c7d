// What an AppProject permits. Follows app_project_types.go in Argo CD.
import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { unmetKey } from '../kube/selector.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../util/field-path.ts';
import { globMatcher } from '../util/glob.ts';
import { isEqual, type Json, type JsonObject } from '../util/json.ts';

/** A destination's cluster. An Application states one of its two names, and the other may not be known. */
export interface Destination {
  name?: string | undefined;
  server?: string | undefined;
  /** The project that its Secret gives it to; empty for none, and undefined if that is not known. */
  project?: string | undefined;
}

/** An object of a kind whose scope is not known has the namespace that it would get. */
export interface Scoped {
  object: KubeObject;
  isNamespaced: boolean | undefined;
}

const IN_CLUSTER = 'https://kubernetes.default.svc';
const WHITELISTS = ['sourceRepos', 'destinations', 'clusterResourceWhitelist', 'namespaceResourceWhitelist'];
const BLACKLISTS = ['clusterResourceBlacklist', 'namespaceResourceBlacklist'];

export function isProject(object: KubeObject): boolean {
  return groupKindOf(object) === 'AppProject.argoproj.io';
}

export function projectNameOf(application: KubeObject): string {
  return textAt(application, 'spec', 'project') || 'default';
}

/** As far as the Application tells. Argo CD's own cluster has a fixed URL, but a Secret may give it another name. */
export function destinationOf(application: KubeObject): Destination {
  const [name, server] = ['name', 'server'].map((key) => textAt(application, 'spec', 'destination', key) || undefined);
  return { name, server: name === 'in-cluster' ? IN_CLUSTER : server?.replace(/\/+$/, '') };
}

export function isInCluster(application: KubeObject): boolean {
  return destinationOf(application).server === IN_CLUSTER;
}

/** Adds the lists of each global project that selects it (GetAppVirtualProject). `globals` is argocd-cm's globalProjects. */
export function withGlobalProjects(
  project: KubeObject,
  all: readonly KubeObject[],
  globals: readonly JsonObject[],
): KubeObject {
  const inherited = globals
    .filter(({ labelSelector }) => unmetKey(labelSelector, project.metadata.labels) === undefined)
    .flatMap(({ projectName }) => all.find((it) => it !== project && it.metadata.name === projectName) ?? []);
  const spec = { ...(project.spec as JsonObject) };
  for (const key of [...WHITELISTS, ...BLACKLISTS, 'syncWindows']) {
    const more = inherited.flatMap((it) => listOf(it, key));
    if (more.length > 0) spec[key] = [...listOf(project, key), ...more];
  }
  return { ...project, spec };
}

/** False if `after` surely permits all that `before` does. */
export function mayPermitLess(before: KubeObject, after: KubeObject): boolean {
  const beyond = (one: KubeObject, other: KubeObject, key: string): Json[] =>
    listOf(one, key).filter((item) => !listOf(other, key).some((it) => isEqual(it, item)));
  const gains = (key: string): boolean => !valueAt(before, ['spec', key]) && Boolean(valueAt(after, ['spec', key]));
  return (
    before.metadata.namespace !== after.metadata.namespace ||
    [...WHITELISTS, 'sourceNamespaces'].some((key) => beyond(before, after, key).length > 0) ||
    [...BLACKLISTS, 'syncWindows'].some((key) => beyond(after, before, key).length > 0) ||
    WHITELISTS.some((key) => JSON.stringify(beyond(after, before, key)).includes('"!')) ||
    ['namespaceResourceWhitelist', 'permitOnlyProjectScopedClusters'].some(gains)
  );
}

/** IsSourcePermitted. */
export function permitsSource(project: KubeObject, repoURL: string): boolean {
  const patterns = textsAt(project, 'spec', 'sourceRepos');
  const accepts = (pattern: string): boolean =>
    matches(pattern.replace(/[^!].*/s, normalizedURL), normalizedURL(repoURL), false);
  return patterns.some(accepts) && patterns.filter(isDenial).every(accepts);
}

/** IsDestinationPermitted. A name of the cluster that is not known is taken to be the one that the project wants. */
export function permitsDestination(project: KubeObject, cluster: Destination, namespace: string): boolean {
  if (cluster.project === project.metadata.name) return !isDenied(project, cluster, namespace);
  if (cluster.project !== undefined && valueAt(project, ['spec', 'permitOnlyProjectScopedClusters'])) return false;
  const entries = destinationMatches(project, cluster, namespace);
  return entries.some(({ isMatch }) => isMatch) && !isDenied(project, cluster, namespace);
}

/** IsAppNamespacePermitted. A project lies in Argo CD's own namespace. */
export function permitsApplicationIn(project: KubeObject, namespace: string): boolean {
  if (!project.metadata.namespace || namespace === project.metadata.namespace) return true;
  // A regular expression is not run: it comes from the branch, and has .NET's syntax.
  return textsAt(project, 'spec', 'sourceNamespaces').some((it) => /^\/.*\/$/.test(it) || matches(it, namespace));
}

/** Why the project keeps its apps from this object (IsResourcePermitted), and which of its lists would let them. */
export function refusalOf(
  project: KubeObject,
  cluster: Destination,
  { object, isNamespaced }: Scoped,
): { message: string; hint: string } | undefined {
  const asClusterScoped = isNamespaced ? undefined : kindRefusal(project, object, 'cluster');
  if (isNamespaced === false || (isNamespaced === undefined && !asClusterScoped)) return asClusterScoped;
  const { namespace = '' } = object.metadata;
  const refusal = kindRefusal(project, object, 'namespace');
  if (refusal || permitsDestination(project, cluster, namespace)) return refusal;
  return {
    message: `the project ${project.metadata.name} does not permit the namespace ${namespace}`,
    hint: "permit it in the project's destinations",
  };
}

/** IsGroupKindNamePermitted. Without a whitelist, every namespaced kind is permitted, and no other. */
export function kindRefusal(
  project: KubeObject,
  object: KubeObject,
  scope: 'cluster' | 'namespace',
): ReturnType<typeof refusalOf> {
  const [whitelist, blacklist] = [`${scope}ResourceWhitelist`, `${scope}ResourceBlacklist`];
  const isIn = (key: string): boolean =>
    mapsAt(project, 'spec', key).some(
      (item) =>
        isGlobFor(textAt(item, 'kind'), object.kind) &&
        isGlobFor(textAt(item, 'group'), groupOf(object.apiVersion)) &&
        (scope === 'namespace' || isGlobFor(textAt(item, 'name') || '*', object.metadata.name ?? '')),
    );
  const message = `the project ${project.metadata.name} does not permit this ${groupKindOf(object)}`;
  if (isIn(blacklist)) return { message, hint: `take it out of the project's ${blacklist}` };
  const isOpen = scope === 'namespace' && !valueAt(project, ['spec', whitelist]);
  return isOpen || isIn(whitelist) ? undefined : { message, hint: `add it to the project's ${whitelist}` };
}

function isDenied(project: KubeObject, cluster: Destination, namespace: string): boolean {
  return destinationMatches(project, cluster, namespace).some(({ isDenial }) => isDenial);
}

/** isDestinationMatched, for each entry. */
function destinationMatches(
  project: KubeObject,
  cluster: Destination,
  namespace: string,
): { isMatch: boolean; isDenial: boolean }[] {
  return mapsAt(project, 'spec', 'destinations').map((entry) => {
    const [byName, byServer] = (['name', 'server'] as const).map((key) =>
      cluster[key] === undefined ? textAt(entry, key) !== '' : matches(textAt(entry, key), cluster[key]),
    ) as [boolean, boolean];
    const byNamespace = matches(textAt(entry, 'namespace'), namespace);
    const denies = (key: string, isMatch: boolean): boolean => !isMatch && isDenial(textAt(entry, key));
    const isMatch = (byName || byServer) && byNamespace;
    const isDenying =
      denies('name', byName) ||
      (denies('server', byServer) && byNamespace) ||
      (denies('namespace', byNamespace) && byServer && (cluster.server !== undefined || entry.server === '*'));
    return { isMatch, isDenial: !isMatch && isDenying };
  });
}

function listOf(project: KubeObject, key: string): Json[] {
  const list = valueAt(project, ['spec', key]);
  return Array.isArray(list) ? list : [];
}

function isDenial(pattern: string): boolean {
  return pattern.startsWith('!');
}

/** globMatch. */
function matches(pattern: string, text: string, crossesFolders = true): boolean {
  if (isDenial(pattern)) return !isGlobFor(pattern.slice(1), text, crossesFolders);
  return pattern === '*' || isGlobFor(pattern, text, crossesFolders);
}

function isGlobFor(glob: string, text: string, crossesFolders = true): boolean {
  return globMatcher(glob, { crossesFolders })(text);
}

/** NormalizeGitURL. */
function normalizedURL(url: string): string {
  const lower = url.trim().toLowerCase();
  const isScpLike = !lower.includes('://') && lower.includes('@');
  return (isScpLike ? lower.replace(':', '/') : lower).replace(/^ssh:\/\/|\.git$/g, '');
}
