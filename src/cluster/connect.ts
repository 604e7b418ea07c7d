import { Cluster } from './cluster.ts';
import { findTarget, type TargetOptions } from './kubeconfig.ts';
import { Transport, type TransportOptions } from './transport.ts';

/**
 * The cluster that kubectl would use with the same flags and environment. Close it when done.
 * Nothing is sent until it is asked something, so that is when an unreachable cluster shows.
 */
export async function connect(options: TargetOptions & TransportOptions): Promise<Cluster> {
  const target = findTarget(options);
  return new Cluster(new Transport(target, options), target.namespace);
}
