import { Cluster } from './cluster.ts';
import { findTarget, type TargetOptions } from './kubeconfig.ts';
import { Transport } from './transport.ts';

export interface ConnectOptions extends TargetOptions {
  /** How long the server may stay silent before a request fails; 30 seconds unless stated. */
  timeoutMs?: number;
}

/**
 * The cluster that kubectl would use with the same flags and environment. Close it when done.
 * Nothing is sent until it is asked something, so that is when an unreachable cluster shows.
 */
export async function connect(options: ConnectOptions): Promise<Cluster> {
  const target = findTarget(options);
  return new Cluster(new Transport(target, options.env, options.timeoutMs), target.namespace);
}
