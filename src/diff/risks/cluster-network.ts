// A cluster's service range and domain are written into its stored objects, and nothing rewrites those.
import { formatAddress, nthAddress, parseNetwork } from '../../kube/network.ts';
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { apiServerIn, containersOf, flagItems, flagValues } from './containers.ts';
import { blocking } from './blocking.ts';

const DEFAULT_SERVICE_RANGE = '10.0.0.0/24';
const IN_CLUSTER_ISSUER = /^https:\/\/kubernetes\.default\.svc\.([^/:]+)/;

interface ClusterNetwork {
  serviceRanges: string[];
  /** Several while the tokens of an earlier domain are still accepted. */
  domains: string[];
}

export function networkChanges({ before, after }: Prediction): RiskDetail[] {
  const [old, next] = [networkOf(before), networkOf(after)];
  if (!old || !next) return [];
  const changes: RiskDetail[] = [];
  const [from, to] = [old, next].map(({ serviceRanges }) => serviceRanges.map(canonical).join(','));
  if (from && to && from !== to) {
    const message = `the service range changes from ${from} to ${to}, and stored Services keep their old addresses`;
    changes.push(blocking('data-loss', after, message, `services=${to}`));
  }
  const [oldDomain, domain] = [old.domains[0], next.domains[0]];
  if (oldDomain && domain && !next.domains.includes(oldDomain)) {
    const message = `the cluster domain changes from ${oldDomain} to ${domain}, and names and tokens in use keep the old one`;
    changes.push(blocking('data-loss', after, message, `domain=${domain}`));
  }
  return changes;
}

function networkOf(object: KubeObject): ClusterNetwork | undefined {
  if (groupKindOf(object) === 'ConfigMap' && object.metadata.name === 'kubeadm-config') return kubeadmNetwork(object);
  const server = apiServerIn(containersOf(object));
  if (!server) return undefined;
  return {
    serviceRanges: (flagValues(server, 'service-cluster-ip-range').at(-1) ?? DEFAULT_SERVICE_RANGE).split(','),
    domains: flagItems(server, 'service-account-issuer').flatMap((it) => IN_CLUSTER_ISSUER.exec(it)?.[1] ?? []),
  };
}

/** What kubeadm tells the nodes that join. */
function kubeadmNetwork(configMap: KubeObject): ClusterNetwork {
  const text = valueAt(configMap, ['data', 'ClusterConfiguration']);
  const setting = (pattern: RegExp): string[] =>
    (typeof text === 'string' && pattern.exec(text)?.[1]?.split(',')) || [];
  return {
    serviceRanges: setting(/^ +serviceSubnet: ["']?([^\s"']+)/m),
    domains: setting(/^ +dnsDomain: ["']?([^\s"']+)/m),
  };
}

function canonical(range: string): string {
  const network = parseNetwork(range.trim());
  return network ? `${formatAddress(nthAddress(network, 0n)!)}/${network.prefix}` : range;
}
