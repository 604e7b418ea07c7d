// The clusters that an ApplicationSet's clusters generator runs over: those that are listed, or else a guess.
import { checkAgainst } from '../app/file-format.ts';
import { findingsIn } from '../app/findings.ts';
import { addressOf, clusterSecret, isClusterSecret, NEEDS_CLUSTERS } from '../argocd/appset/clusters.ts';
import { expandApplicationSet } from '../argocd/appset/expand.ts';
import { withNested } from '../argocd/appset/generators.ts';
import { openElsewhere } from '../argocd/appset/git.ts';
import type { AppSetContext, Cluster } from '../argocd/appset/parameters.ts';
import { sourcesOf } from '../argocd/sources/spec.ts';
import type { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { readPlainFile } from '../sources/manifests.ts';
import type { Checkout } from '../sources/resolvers/git.ts';
import { NoAnswerError, Unsupported } from '../util/errors.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../util/field-path.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { writeJson } from '../yaml/json-text.ts';
import { readYaml } from '../yaml/read.ts';
import { locationOf, type Sourced } from '../yaml/sourced.ts';
import { CLUSTERS_SCHEMA } from './file-schema.ts';
import { foldersOf, valueFilesOf } from './plans.ts';

/** Stands for each cluster that the repository does not name. */
export const ANY_CLUSTER = 'any-cluster';
/** `metadata.labels.KEY` or `index .metadata.labels "KEY"`, in JSON. */
const METADATA_PARAMETER = /metadata\.(labels|annotations)(?:\.| \\")([\w./-]+)/g;

type Reader = Pick<Run, 'masker' | 'skip'>;

/** An instance's `clusters`, as Secrets. */
export async function declaredClusters(node: Sourced, tree: FileTree, reader: Reader): Promise<KubeObject[]> {
  if (typeof node.value !== 'string') return (node.value as unknown as Cluster[]).map(clusterSecret);
  try {
    return await readClusters([tree.read(node.value)], tree.display(node.value), reader);
  } catch (error) {
    throw new InputError(findingsIn(error, node));
  }
}

/** The clusters in the files at a `path`. Only an empty list says that there are none. */
export async function readClusters(files: readonly SourceText[], path: string, reader: Reader): Promise<KubeObject[]> {
  const clusters = (await Promise.all(files.map((file) => clustersIn(file, reader)))).flat();
  if (!clusters.some(isClusterSecret) && !files.some(({ text }) => /^(items: *)?\[\]|"items": *\[\]/m.test(text)))
    reader.skip(path, 'it holds no cluster: a Secret needs the label argocd.argoproj.io/secret-type: cluster');
  return clusters;
}

/** A file of cluster Secrets, or of plain lists. */
async function clustersIn(source: SourceText, reader: Reader): Promise<KubeObject[]> {
  const { documents, findings } = readYaml(source, 'kubectl');
  const filled = documents.filter(({ value }) => value !== null);
  const isPlain = Array.isArray(filled[0]?.value) && !textAt(filled[0].value, 0, 'kind');
  const output = isPlain ? { manifests: [], findings } : readPlainFile(source, reader.masker);
  if (isPlain) {
    reader.masker.addManifestFile(source);
    for (const list of filled) findings.push(...(await checkAgainst(CLUSTERS_SCHEMA, list)));
  }
  if (output.findings.some(isError)) throw new InputError(output.findings);
  const fault = findings.map(lossBy)[0] ?? output.manifests.map(faultOf).find(Boolean);
  if (fault) reader.skip(source.name, fault);
  return isPlain
    ? filled.flatMap(({ value }) => (value as unknown as Cluster[]).map(clusterSecret))
    : objectsOf(output);
}

/** Two clusters with no - or --- between them are read as one, with repeated keys. */
function lossBy({ rule, line, message }: Finding): string {
  return `in line ${line} ${message}${rule === 'duplicate-key' ? '; a - or --- may be missing, and a cluster with it' : ''}`;
}

/** What would leave a cluster out, or without its labels. A dump may hold other objects too. */
function faultOf(manifest: Manifest): string | undefined {
  const { value } = manifest;
  const has = (key: string): boolean => ['data', 'stringData'].some((map) => valueAt(value, [map, key]) !== undefined);
  if (!isClusterSecret(value) && !has('server')) return undefined;
  const secret = `the Secret on line ${locationOf(manifest).line}`;
  const meant = Object.keys(value.metadata)
    .map((key) => nearest(key, ['labels', 'annotations']))
    .find(Boolean);
  if (meant) return `${secret} has a misspelling of metadata.${meant}`;
  if (!isClusterSecret(value))
    return `${secret} is no cluster without the label argocd.argoproj.io/secret-type: cluster`;
  return has('server') ? undefined : `${secret} names no server`;
}

export interface Expansion {
  applications: KubeObject[];
  /** The names of the clusters that were assumed, if any were. */
  assumed?: string[];
}

/**
 * An ApplicationSet's Applications. Where the clusters are not known, it takes the Secrets that the repository `holds`,
 * or else assumes the clusters that the set's lists and paths name, and one more for all the others.
 */
export async function expand(
  set: KubeObject,
  given: AppSetContext & Checkout,
  holds: readonly KubeObject[],
  places: ReadonlySet<string>,
): Promise<Expansion> {
  const generators = withNested(mapsAt(set, 'spec', 'generators'));
  const context = { ...given, elsewhere: await openElsewhere(generators, given) };
  if (context.clusters || !generators.some(({ clusters }) => clusters))
    return { applications: await expandApplicationSet(set, context) };

  const attempt = (guess: Partial<AppSetContext>): Promise<KubeObject[]> =>
    expandApplicationSet(set, { ...context, ...guess }).catch((error: unknown) => {
      if (error instanceof NoAnswerError) return [];
      throw error;
    });
  const merged = generators.flatMap(mergedIn);
  const held = holds.length > 0 && merged.length === 0 ? await attempt({ clusters: holds }) : [];
  if (held.length > 0) return { applications: held, assumed: holds.map((it) => addressOf(it).name) };

  const probes = await attempt({ assumedClusters: [{ name: ANY_CLUSTER }] });
  const inPaths = probes.flatMap((it) => [...foldersOf(it, context), ...valueFilesIn(it, context)]);
  const named = [...inPaths.flatMap((path) => namedLike(path, places)), ...merged];
  const assumedClusters = [...new Map([...named, { name: ANY_CLUSTER }].map((it) => [it.name, it])).values()];
  const all = await attempt({ assumedClusters });
  // What its other generators make is there whatever the clusters are.
  const sure = new Set((await attempt({ assumedClusters: [] })).map(({ metadata }) => metadata.name));
  const isLikely = (application: KubeObject): boolean =>
    sure.has(application.metadata.name) || foldersOf(application, context).every((it) => places.has(it));
  const applications = all.filter((it) => hasWholeSources(it) && isLikely(it));
  if (applications.length === 0) throw new Unsupported(NEEDS_CLUSTERS);
  for (const { metadata } of all.filter((it) => sure.has(it.metadata.name) && !hasWholeSources(it)))
    context.lose?.(`the source of ${metadata.name} needs a parameter that no known cluster or other generator gives`);
  const generated = JSON.stringify(applications);
  const assumed = assumedClusters.map(({ name }) => name).filter((name) => generated.includes(name));
  // What is left comes from its other generators.
  if (assumed.length === 0 && applications.length < all.length) context.lose?.(NEEDS_CLUSTERS);
  return { applications, assumed };
}

/** A source that is taken from a cluster's labels or annotations comes out with holes for an assumed cluster. */
function hasWholeSources(application: KubeObject): boolean {
  return sourcesOf(application).every((source) => {
    const parts = [
      ...['repoURL', 'path', 'chart'].map((key) => textAt(source, key)),
      ...textsAt(source, 'helm', 'valueFiles'),
    ];
    return parts[0] !== '' && !parts.some((part) => /\{\{|<no value>/.test(part));
  });
}

/** The labels and annotations that these ApplicationSets read from clusters. Undefined if none runs over clusters. */
export function clusterKeysIn(sets: readonly KubeObject[]): Record<'labels' | 'annotations', string[]> | undefined {
  const generatorsOf = (set: KubeObject): JsonObject[] =>
    withNested(mapsAt(set, 'spec', 'generators')).filter(({ clusters }) => clusters);
  const users = sets.filter((set) => generatorsOf(set).length > 0);
  if (users.length === 0) return undefined;
  const selected = users.flatMap(generatorsOf).flatMap(({ clusters }) => {
    const labels = valueAt(clusters, ['selector', 'matchLabels']);
    const terms = mapsAt(clusters, 'selector', 'matchExpressions');
    return [...Object.keys(isObject(labels) ? labels : {}), ...terms.map((term) => textAt(term, 'key'))];
  });
  const used = [...writeJson(users.map(({ spec }) => spec ?? null)).matchAll(METADATA_PARAMETER)];
  const keysOf = (map: string): string[] => used.filter((it) => it[1] === map).map((it) => it[2]!);
  return {
    labels: [...new Set([...selected, ...keysOf('labels')])].filter((key) => !key.startsWith('argocd.argoproj.io/')),
    annotations: [...new Set(keysOf('annotations'))],
  };
}

/** The clusters for which a merge generator's list overrides something. */
function mergedIn(generator: JsonObject): Cluster[] {
  const children = mapsAt(generator, 'merge', 'generators');
  if (!withNested(children).some(({ clusters }) => clusters)) return [];
  return children
    .flatMap((child) => mapsAt(child, 'list', 'elements'))
    .flatMap((element) => {
      const server = textAt(element, 'server');
      const name = textAt(element, 'nameNormalized') || textAt(element, 'name') || server.replace(/^\w+:\/\//, '');
      return name ? { name, ...(server && { server }) } : [];
    });
}

/** The names that give an existing path when they are put in the place of ANY_CLUSTER. */
function namedLike(path: string, places: ReadonlySet<string>): Cluster[] {
  const [before = '', after] = path.split(ANY_CLUSTER);
  if (after === undefined) return [];
  return [...places]
    .filter((place) => place.startsWith(before))
    .map((place) => place.slice(before.length).split('/')[0]!)
    .map((step) => step.slice(0, step.length - after.split('/')[0]!.length))
    .filter((name) => /^[a-z\d][a-z\d-]*$/.test(name) && places.has(path.replaceAll(ANY_CLUSTER, name)))
    .map((name) => ({ name }));
}

function valueFilesIn(application: KubeObject, context: AppSetContext): string[] {
  return sourcesOf(application).flatMap((source) => valueFilesOf(source, application, context));
}
