import { describeLiveReference } from '../app/live-reference.ts';
import type { LockedCluster } from '../app/lock-file.ts';
import { certificatesIn, type CertificateSummary } from '../kube/certificate-summary.ts';
import type { Masker } from '../secrets/masker.ts';
import { isEqual, type Json } from '../util/json.ts';

/** One fact on which a lock and its cluster disagree. */
export interface LockChange {
  environment: string;
  /** `identity`, `kubeVersion`, `API route.openshift.io/v1`, `key tls.crt of Secret cdi/ca`. */
  fact: string;
  /** Null where the lock lacks the fact. */
  from: Json;
  /** Null where the fact is no longer used. */
  to: Json;
  /** The certificates in each side, if either has any. */
  certificates: { from: CertificateSummary[]; to: CertificateSummary[] } | null;
}

export function lockChanges(
  before: ReadonlyMap<string, LockedCluster>,
  after: ReadonlyMap<string, LockedCluster>,
  masker: Masker,
): LockChange[] {
  return keysOfEither(before, after).flatMap((environment) => {
    const [locked, found] = [factsOf(before.get(environment)), factsOf(after.get(environment))];
    return keysOfEither(locked, found).flatMap((fact) => {
      const [from, to] = [locked.get(fact) ?? null, found.get(fact) ?? null];
      if (isEqual(from, to)) return [];
      const summaries = { from: certificatesIn(from), to: certificatesIn(to) };
      const certificates = summaries.from.length + summaries.to.length > 0 ? summaries : null;
      return { environment, fact, from: masker.value(from), to: masker.value(to), certificates };
    });
  });
}

function factsOf({ identity, kubeVersion, apis = {}, live = [] }: LockedCluster = {}): Map<string, Json | undefined> {
  return new Map<string, Json | undefined>([
    ['identity', identity],
    ['kubeVersion', kubeVersion],
    ...Object.entries(apis).map(([api, served]) => [`API ${api}`, served] as const),
    ...live.map((entry) => [describeLiveReference(entry), entry.value] as const),
  ]);
}

function keysOfEither(a: ReadonlyMap<string, unknown>, b: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].sort();
}
