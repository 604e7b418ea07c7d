// Compares keelson's verdict on mutated manifests with a real API server's. Exits 1 on a false alarm.
//
//   npm run differential:validate -- [--seed 1] [--count 20000] [--kubernetes 1.34.3]
import { parseArgs } from 'node:util';
import { startApiServer } from '../lib/api-server.ts';
import { installPackages } from '../lib/binaries.ts';
import { compareVerdicts } from './compare.ts';
import { loadCorpus } from './corpus.ts';
import { countOf, describeCauses, summarize } from './report.ts';
import { installCrds } from './verdicts.ts';

const { values: flags } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '20000' },
    kubernetes: { type: 'string' },
  },
});
const [seed, count] = [wholeNumber('seed'), wholeNumber('count')];

const server = await startApiServer({ bin: flags.kubernetes && installServer(flags.kubernetes) });
try {
  const { gitVersion } = (await server.request('GET', '/version')).body as { gitVersion: string };
  const corpus = loadCorpus(gitVersion);
  await installCrds(server, corpus);
  const trials = await compareVerdicts(server, corpus, seed, count);
  for (const outcome of ['cluster state', 'warned', 'missed', 'false alarm'] as const) {
    console.log([`${outcome}: ${countOf(trials, outcome)}`, ...describeCauses(trials, outcome), ''].join('\n'));
  }
  console.log(`Kubernetes ${gitVersion}, seed ${seed}: ${summarize(trials)}`);
  if (countOf(trials, 'false alarm') > 0) process.exitCode = 1;
} finally {
  await server.stop();
}

function wholeNumber(flag: 'seed' | 'count'): number {
  if (!/^\d+$/.test(flags[flag])) throw new Error(`--${flag} takes a whole number, not ${flags[flag]}`);
  return Number(flags[flag]);
}

function installServer(release: string): string {
  if (!/^1\.\d+\.\d+$/.test(release)) throw new Error(`${release} is not a release such as 1.34.3`);
  const bin = installPackages(`kubernetes-${release}`, [`kubernetes-server=${release}`]);
  if (bin === undefined) throw new Error(`could not install kubernetes-server ${release} with micromamba or conda`);
  return bin;
}
