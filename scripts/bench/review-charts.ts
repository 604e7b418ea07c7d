// A review of Helm charts, against the helm runs that its change needs.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Change } from '../../src/diff/change.ts';
import { textAt } from '../../src/util/field-path.ts';
import { APPS, CLUSTERS, clusterValues, release, repositoryFiles } from './app-of-apps.ts';
import { writeFiles, type Bench, type Figure, type Files, type Row } from './bench.ts';
import { jsonOf, keelson, outputOf, peakMemory, tool, type Command } from './measure.ts';
import { commitBranch } from './review.ts';
import { objectsIn } from './workload.ts';

interface Edit {
  name: string;
  what: string;
  files: Files;
  /** The apps that it changes, apart from their root. */
  apps: number;
}

const EDITS: Edit[] = [
  { name: 'tag', what: "one app's image tag", files: release('production', 'app-0', '1.1'), apps: 1 },
  { name: 'value', what: `a value of ${APPS} apps`, files: clusterValues('production', 'south'), apps: APPS },
];

const TARGETS = { empty: 1.5, warm: 0.5, megabytes: 500 };

export const CHART_REVIEW_ROWS: Row[] = EDITS.map((edit) => ({
  name: `review-charts-${edit.name}`,
  measure: (bench) => measure(bench, edit),
}));

async function measure(bench: Bench, edit: Edit): Promise<Figure[]> {
  const folder = bench.folder(`review-charts-${edit.name}`, repositoryFiles());
  await commitBranch(folder, edit.files);
  const cache = join(folder, '.git/cache');
  // keelson runs the same helm as its peer.
  const PATH = [dirname(tool('helm', folder).program), process.env.PATH].join(delimiter);
  const warm = {
    ...keelson(folder, 'review', '--base', 'main', '-o', 'json'),
    variables: { PATH, KEELSON_CACHE_DIR: cache },
  };
  const empty = { ...warm, before: () => rmSync(cache, { recursive: true, force: true }) };

  const report = await jsonOf<{ apps: { changes: Change[] }[] }>(empty);
  const changed = report.apps.filter(({ changes }) => changes.some(({ action }) => action === 'update'));
  assert.equal(changed.length, edit.apps + 1);
  assert.deepEqual(await jsonOf(warm), report);

  const { runs, command } = await neededRuns(bench, edit);
  const [work, name] = [
    `\`review\`, ${CLUSTERS.length * APPS} Helm apps, ${edit.what}`,
    `${runs} of \`helm template\``,
  ];
  const [amount, reference] = [await peakMemory(empty), TARGETS.megabytes];
  return [
    await bench.race(`${work}: empty cache`, empty, { name, command, target: TARGETS.empty }),
    await bench.race(`${work}: warm cache`, warm, { name, command, target: TARGETS.warm }),
    { work: `${work}: peak memory`, amount, against: 'the limit', reference, unit: 'MB', target: 1 },
  ];
}

/** One after another, on both sides: each root, since its chart changed, and each app whose values then differ. */
async function neededRuns(bench: Bench, edit: Edit): Promise<{ runs: number; command: Command }> {
  const folder = bench.folder(`review-charts-${edit.name}-helm`, {});
  const runs: string[][] = [];
  const sides: Map<string, string>[] = [];
  for (const [side, files] of Object.entries({ base: {}, head: edit.files })) {
    writeFiles(join(folder, side), { ...repositoryFiles(), ...files });
    const values = new Map<string, string>();
    for (const cluster of CLUSTERS) {
      const args = ['template', `${side}/apps`, `--values=${side}/apps/values-${cluster}.yaml`];
      runs.push(args);
      for (const app of objectsIn(await outputOf(tool('helm', folder, ...args))))
        values.set(`${cluster}-${app.metadata.name}.yaml`, textAt(app, 'spec', 'source', 'helm', 'values'));
    }
    writeFiles(join(folder, side), Object.fromEntries(values));
    sides.push(values);
  }
  for (const [file, text] of sides[0]!) {
    if (sides[1]!.get(file) === text) continue;
    runs.push(...['base', 'head'].map((side) => ['template', `${side}/chart`, `--values=${side}/${file}`]));
  }
  const script = runs.map((args) => `"$0" ${args.join(' ')}`).join(' && ');
  return {
    runs: runs.length,
    command: { program: 'sh', args: ['-c', script, tool('helm', folder).program], cwd: folder },
  };
}
