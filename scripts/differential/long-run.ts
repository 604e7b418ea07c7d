// What the long differential runs share: their flags, and a server that has the corpus's CRDs.
import { parseArgs } from 'node:util';
import { startApiServer, type ApiServer } from '../lib/api-server.ts';
import { wholeNumber } from '../lib/flags.ts';
import { installServer } from '../lib/install-server.ts';
import { loadCorpus, type Corpus } from './corpus.ts';
import { installCrds } from './verdicts.ts';

export interface LongRun {
  server: ApiServer;
  corpus: Corpus;
  seed: number;
  count: number;
}

/** Reads `--seed`, `--count` and `--kubernetes`, and prints the summary that `run` gives. */
export async function longRun(defaultCount: number, run: (setting: LongRun) => Promise<string>): Promise<void> {
  const { values: flags } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      count: { type: 'string', default: String(defaultCount) },
      kubernetes: { type: 'string' },
    },
  });
  const [seed, count] = [wholeNumber('seed', flags.seed), wholeNumber('count', flags.count)];
  const server = await startApiServer({ bin: flags.kubernetes && installServer(flags.kubernetes) });
  try {
    const { gitVersion } = (await server.request('GET', '/version')).body as { gitVersion: string };
    const corpus = loadCorpus(gitVersion);
    await installCrds(server, corpus);
    console.log(`Kubernetes ${gitVersion}, seed ${seed}: ${await run({ server, corpus, seed, count })}`);
  } finally {
    await server.stop();
  }
}
