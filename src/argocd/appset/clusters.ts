import { LAST_APPLIED } from '../../kube/last-applied.ts';
import type { KubeObject } from '../../kube/object.ts';
import { Unsupported } from '../../util/errors.ts';
import { own, type JsonObject } from '../../util/json.ts';
import { IN_CLUSTER } from '../constants.ts';
import { optionalMap, optionalString } from './data.ts';
import { asStringMap, isTrue } from './go/value.ts';
import { normalize } from './names.ts';
import { flatten, selectorOf, withValues, type Generator } from './parameters.ts';

const SECRET_TYPE = 'argocd.argoproj.io/secret-type';

/** Argo CD's `ClusterGenerator`. */
export const clusters: Generator = (spec, renderer, context) => {
  if (!context.clusters)
    throw new Unsupported("its clusters generator needs Argo CD's cluster Secrets: pass --clusters FILE");
  const selects = selectorOf(spec.selector);
  const secrets = context.clusters.filter(({ metadata }) => {
    const labels = optionalMap(metadata.labels, 'labels');
    return own(labels, SECRET_TYPE) === 'cluster' && selects(labels);
  });
  const byName = new Map(secrets.map((secret) => [fieldOf(secret, 'name'), parametersOf(secret)]));
  const found = [...byName.values()];

  // Argo CD's own cluster has no Secret unless someone gave it one, and so no labels to select it by.
  const selectsAll = !Object.values(optionalMap(spec.selector, 'selector')).some(isTrue);
  if (selectsAll && !found.some(({ server }) => server === IN_CLUSTER.server))
    found.push({ ...IN_CLUSTER, nameNormalized: IN_CLUSTER.name, project: '' });

  const all = found.map((cluster) => withValues(renderer.isGo ? cluster : flatten(cluster), spec, renderer));
  return spec.flatList === true ? [{ clusters: all }] : all;
};

function parametersOf(secret: KubeObject): JsonObject {
  const name = fieldOf(secret, 'name');
  const metadata: JsonObject = {};
  for (const key of ['labels', 'annotations']) {
    // kubectl's annotation repeats the Secret's credentials, which must not reach a report.
    const { [LAST_APPLIED]: _, ...map } = optionalMap(secret.metadata[key], key);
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
