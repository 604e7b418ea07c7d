import { join } from 'node:path';
import { scratch } from './scratch.js';

/** A kubeconfig's data. Its one context, cluster and user are all called `name`. */
export function kubeconfigData(cluster, user = {}, { name = 'test', namespace } = {}) {
  return {
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  };
}

/** The path of a new file that holds the same. */
export function kubeconfigFor(cluster, user, options) {
  return join(scratch({ kubeconfig: kubeconfigData(cluster, user, options) }), 'kubeconfig');
}
