// Compares keelson's verdict under generated admission policies with a real API server's. Exits 1 on a false alarm.
//
//   npm run differential:admission -- [--seed 1] [--count 2000] [--kubernetes 1.34.3]
import { compareAdmission, describeDisagreements, summarize } from './admission/compare.ts';
import { longRun } from './long-run.ts';

await longRun(2000, async ({ server, seed, count }) => {
  const trials = await compareAdmission(server, seed, count);
  for (const line of describeDisagreements(trials)) console.log(line);
  if (trials.some(({ server: real, keelson }) => !real.refuses && keelson.refuses)) process.exitCode = 1;
  return summarize(trials);
});
