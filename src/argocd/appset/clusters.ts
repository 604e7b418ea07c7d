import { LAST_APPLIED } from '../../kube/last-applied.ts';
import type { KubeObject } from '../../kube/object.ts';
import { SECRET_TYPE } from '../../secrets/public-entries.ts';
import { Unsupported } from '../../util/errors.ts';
import { mapsAt, textAt } from '../../util/field-path.ts';
import { own, type JsonObject } from '../../util/json.ts';
import { IN_CLUSTER } from '../constants.ts';
import { optionalMap, optionalString } from './data.ts';
import { asStringMap, isTrue } from './go/value.ts';
import { normalize } from './names.ts';
import { CLUSTERS, readFrom } from './origins.ts';
import { flatten, selectorOf, withValues, type Cluster, type Generator } from './parameters.ts';

export const NEEDS_CLUSTERS =
  "its clusters generator needs Argo CD's clusters: list them in keelson.repo.yaml, or pass --clusters FILE";

/** Argo CD's `ClusterGenerator`. */
export const clusters: Generator = (spec, renderer, context) => {
  const selects = selectorOf(spec.selector);
  const known =
    context.clusters ?? context.assumedClusters?.map((it) => clusterSecret({ ...it, labels: labelsMeeting(spec) }));
  if (!known) throw new Unsupported(NEEDS_CLUSTERS);
  const secrets = known.filter(({ metadata }) => {
    const labels = optionalMap(metadata.labels, 'labels');
    return own(labels, SECRET_TYPE) === 'cluster' && selects(labels);
  });
  const byName = new Map(secrets.map((secret) => [fieldOf(secret, 'name'), parametersOf(secret)]));
  const found = [...byName.values()];

  // Argo CD's own cluster has no Secret unless someone gave it one, and so no labels to select it by.
  const selectsAll = !Object.values(optionalMap(spec.selector, 'selector')).some(isTrue);
  if (selectsAll && context.clusters && !found.some(({ server }) => server === IN_CLUSTER.server))
    found.push({ ...IN_CLUSTER, nameNormalized: IN_CLUSTER.name, project: '' });

  const all = found.map((cluster) => withValues(renderer.isGo ? cluster : flatten(cluster), spec, renderer));
  return (spec.flatList === true ? [{ clusters: all }] : all).map((it) => readFrom(CLUSTERS, it));
};

/** The Secret by which Argo CD would know a cluster. */
export function clusterSecret({ name, server, project = '', labels, annotations = {} }: Cluster): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, labels: { ...labels, [SECRET_TYPE]: 'cluster' }, annotations },
    stringData: { name, server: server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : `https://${name}`), project },
  };
}

export function addressOf(secret: KubeObject): { name: string; server: string } {
  return { name: fieldOf(secret, 'name'), server: fieldOf(secret, 'server') };
}

export function isClusterSecret({ metadata }: KubeObject): boolean {
  return textAt(metadata, 'labels', SECRET_TYPE) === 'cluster';
}

export function projectOf(secret: KubeObject): string {
  return fieldOf(secret, 'project');
}

function labelsMeeting({ selector }: JsonObject): Record<string, string> {
  const required = mapsAt(selector, 'matchExpressions')
    .filter(({ operator }) => operator === 'In' || operator === 'Exists')
    .map((term) => [textAt(term, 'key'), textAt(term, 'values', 0) || 'true']);
  return { ...Object.fromEntries(required), ...(optionalMap(selector, 'selector').matchLabels as object) };
}

function parametersOf(secret: KubeObject): JsonObject {
  const name = fieldOf(secret, 'name');
  const metadata: JsonObject = {};
  for (const key of ['labels', 'annotations']) {
    // The annotations of kubectl and kapp repeat the Secret's credentials, which must not reach a report.
    const { [LAST_APPLIED]: _kubectl, 'kapp.k14s.io/original': _kapp, ...map } = optionalMap(secret.metadata[key], key);
    if (isTrue(map)) metadata[key] = asStringMap(map);
  }
  return {
    name,
    nameNormalized: normalize(name),
    server: fieldOf(secret, 'server'),
    project: fieldOf(secret, 'project'),
    metadata,
  };
}

function fieldOf({ data, stringData }: KubeObject, key: string): string {
  const name = `a cluster Secret's ${key}`;
  const plain = optionalMap(stringData, 'stringData')[key];
  if (plain !== undefined) return optionalString(plain, name);
  return Buffer.from(optionalString(optionalMap(data, 'data')[key], name), 'base64').toString();
}
