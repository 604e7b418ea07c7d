// Compares keelson's verdict on mutated manifests with a real API server's. Exits 1 on a false alarm.
//
//   npm run differential:validate -- [--seed 1] [--count 20000] [--kubernetes 1.34.3]
import { compareVerdicts } from './compare.ts';
import { longRun } from './long-run.ts';
import { countOf, describeCauses, summarize } from './report.ts';

await longRun(20_000, async ({ server, corpus, seed, count }) => {
  const trials = await compareVerdicts(server, corpus, seed, count);
  for (const outcome of ['cluster state', 'warned', 'missed', 'false alarm'] as const) {
    console.log([`${outcome}: ${countOf(trials, outcome)}`, ...describeCauses(trials, outcome), ''].join('\n'));
  }
  if (countOf(trials, 'false alarm') > 0) process.exitCode = 1;
  return summarize(trials);
});
