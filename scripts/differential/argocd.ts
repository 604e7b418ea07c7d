// Compares what `diff` and `review` predict for generated changes with what a real Argo CD then does.
//
//   npm run differential:argocd -- [--seed 1] [--count 300] [--only 17,42] [--argocd PROGRAM | --kept]
import { parseArgs } from 'node:util';
import { keptArgoCd, startArgoCd } from '../lib/argocd.ts';
import { wholeNumber } from '../lib/flags.ts';
import { generateScenario } from './argocd/generate.ts';
import { missesOf, outcomeOf, type Miss } from './argocd/judge.ts';
import { playAll, type Played } from './argocd/play.ts';
import type { Outcome } from './argocd/scenario.ts';

const { values: flags } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '300' },
    only: { type: 'string' },
    argocd: { type: 'string' },
    kept: { type: 'boolean' },
  },
});
const seed = wholeNumber('seed', flags.seed);
const numbers =
  flags.only?.split(',').map((it) => wholeNumber('only', it)) ??
  Array.from({ length: wholeNumber('count', flags.count) }, (_, index) => index + 1);
const scenarios = numbers.map((number) => generateScenario(seed, number));

const argocd = flags.kept ? keptArgoCd() : await startArgoCd(flags.argocd);
const syncs: { outcome: Outcome; misses: Miss[] }[] = [];
let unplayed = 0;
try {
  await Promise.all([...playAll(argocd, scenarios)].map(([{ name }, playing]) => record(name, playing)));
} finally {
  await argocd.stop();
}

console.log(summary());
process.exitCode = losses() > 0 ? 1 : 0;

async function record(name: string, playing: Promise<Played>): Promise<void> {
  const played = await playing.catch((error: unknown) => console.log(`${name}\n    not played: ${String(error)}`));
  if (!played) {
    unplayed++;
    return;
  }
  const misses = missesOf(played);
  syncs.push({ outcome: outcomeOf(played), misses });
  const lines = misses.map(({ question, message, isLoss }) => `${isLoss ? 'LOSS ' : ''}${question}: ${message}`);
  if (lines.length > 0) console.log([name, ...lines].join('\n    '));
  // A run that is cut short still has a figure.
  if (syncs.length % 10 === 0) console.log(summary());
}

function summary(): string {
  const share = (some: typeof syncs): string =>
    `${some.filter(({ misses }) => misses.length === 0).length} of ${some.length}`;
  const byResult = (result: Outcome['result']): string =>
    `${result} ${share(syncs.filter(({ outcome }) => outcome.result === result))}`;
  const effects = syncs.flatMap(({ outcome }) => Object.values(outcome.objects));
  const count = (effect: string): number => effects.filter((it) => it === effect).length;
  return [
    `Argo CD ${argocd.version}, seed ${seed}: agreed on ${share(syncs)}`,
    ...(['Succeeded', 'Failed', 'Waits'] as const).map(byResult),
    `${count('delete')} deletions and ${count('recreate')} recreations, with one missed in ${losses()} syncs`,
    `${unplayed} could not be played`,
  ].join('; ');
}

function losses(): number {
  return syncs.filter(({ misses }) => misses.some(({ isLoss }) => isLoss)).length;
}
