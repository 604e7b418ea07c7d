import { isError, type Finding } from '../../src/findings/finding.ts';
import type { ApiServer } from '../lib/api-server.ts';
import type { Corpus } from './corpus.ts';
import { mutants, type Mutant } from './mutate.ts';
import { keelsonFindings, serverRefusal, type Refusal } from './verdicts.ts';

export type Outcome = 'accepted' | 'caught' | 'warned' | 'missed' | 'false alarm' | 'cluster state';

export interface Trial {
  mutant: Mutant;
  outcome: Outcome;
  refusal: Refusal | undefined;
  findings: Finding[];
}

const AT_A_TIME = 4;

/** Refusals that another cluster would not give: what it holds, and the ranges that it allocates from. */
const CLUSTER_STATE = [
  /^namespaces ".*" not found/,
  /no PriorityClass with name/,
  /RuntimeClass ".*" not found/,
  /priority admission controller computed/,
  /Overhead set without corresponding RuntimeClass/,
  /provided (IP|port|network|range) .*(valid range|already allocated|does not match)/,
  /not configured (on this cluster|for dual-stack)/,
  // The test server runs without the admission plugin that would name the default account.
  /must not be specified when serviceAccountName is not set/,
];

export function dependsOnCluster(refusal: string): boolean {
  return CLUSTER_STATE.some((pattern) => pattern.test(refusal));
}

/** Puts `count` mutants of the corpus to both judges. The server must have the corpus's CRDs. */
export async function compareVerdicts(
  server: ApiServer,
  corpus: Corpus,
  seed: number,
  count: number,
): Promise<Trial[]> {
  const stream = mutants(corpus.samples, seed);
  const trials: Trial[] = [];
  let started = 0;
  const work = async (): Promise<void> => {
    while (started < count) trials[started++] = await judge(server, corpus, stream.next().value);
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, work));
  return trials;
}

async function judge(server: ApiServer, { catalog }: Corpus, mutant: Mutant): Promise<Trial> {
  const [refusal, findings] = await Promise.all([
    serverRefusal(server, mutant.object, mutant.sample.kind),
    keelsonFindings(mutant.object, catalog).catch((cause: unknown) => {
      throw new Error(`keelson crashed on ${JSON.stringify(mutant.object)}`, { cause });
    }),
  ]);
  return { mutant, refusal, findings, outcome: outcomeOf(refusal, findings) };
}

function outcomeOf(refusal: Refusal | undefined, findings: readonly Finding[]): Outcome {
  if (findings.some(isError)) return refusal ? 'caught' : 'false alarm';
  if (!refusal) return 'accepted';
  if (dependsOnCluster(refusal.message)) return 'cluster state';
  return findings.some(({ rule }) => rule !== 'deprecated-api') ? 'warned' : 'missed';
}
