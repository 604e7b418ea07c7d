// Compares the predicted effect of edited manifests with what applying them to a real API server does.
//
//   npm run differential:diff -- [--seed 1] [--count 3000] [--kubernetes 1.34.3]
import { longRun } from './long-run.ts';
import { describeMisses, judge, summarize } from './sync/judge.ts';
import { inventPlans } from './sync/plans.ts';
import { play } from './sync/play.ts';

await longRun(3000, async ({ server, corpus, seed, count }) => {
  const played = await play(server, corpus.catalog, await inventPlans(server, corpus, seed, count), 'edit');
  const judgements = await Promise.all(played.map((it) => judge(it, corpus.catalog)));
  for (const miss of describeMisses(judgements)) console.log(miss);
  return `${summarize(judgements)}; ${count - played.length} could not be set up`;
});
