import assert from 'node:assert/strict';
import type { Change } from '../../src/diff/change.ts';
import { writeFiles, type Bench, type Files, type Row } from './bench.ts';
import { jsonOf, keelson, outputOf, tool, type Command } from './measure.ts';
import { appFile, OBJECTS_PER_SERVICE, templateFiles, valuesFile } from './workload.ts';

const OBJECTS = 10;

/** A change that restarts every Deployment of the apps that it affects. */
interface Edit {
  name: string;
  what: string;
  files: Files;
  affected: (apps: number) => number;
  limitMs: number;
}

const EDITS: Edit[] = [
  {
    name: 'one-app',
    what: 'one changed',
    files: { 'apps/app-0/values.yaml': valuesFile({ objects: OBJECTS, namespace: 'app-0', tag: '1.1' }) },
    affected: () => 1,
    limitMs: 1000,
  },
  {
    name: 'template',
    what: 'their template changed',
    files: Object.fromEntries(
      Object.entries(templateFiles()).map(([path, text]) => [path, text.replace('256Mi', '512Mi')]),
    ),
    affected: (apps) => apps,
    limitMs: 5000,
  },
];

export const REVIEW_ROWS: Row[] = EDITS.flatMap((edit): Row[] => [
  {
    name: `review-${edit.name}`,
    measure: async (bench) => [
      await bench.within(`\`review\`, 200 apps, ${edit.what}`, await branch(bench, edit, 200), edit.limitMs),
    ],
  },
  {
    name: `scale-review-${edit.name}`,
    measure: async (bench) =>
      bench.scaling(
        `\`review\`, 2,000 apps, ${edit.what}`,
        await branch(bench, edit, 2000),
        await branch(bench, edit, 200),
      ),
  },
]);

/** A repository with the edit on a branch, and the command that reviews it, checked once. */
async function branch(bench: Bench, edit: Edit, apps: number): Promise<Command> {
  const folder = bench.folder(`review-${edit.name}-${apps}`, templateFiles());
  for (let index = 0; index < apps; index++) {
    writeFiles(folder, {
      [`apps/app-${index}/keelson.yaml`]: appFile('../../template'),
      [`apps/app-${index}/values.yaml`]: valuesFile({ objects: OBJECTS, namespace: `app-${index}` }),
    });
  }
  await commitBranch(folder, edit.files);

  const command = keelson(folder, 'review', '--base', 'main', '-o', 'json');
  const report = await jsonOf<{ apps: { changes: Change[] }[] }>(command);
  const updates = report.apps.map(({ changes }) => changes.filter(({ action }) => action === 'update').length);
  assert.deepEqual(updates, Array(edit.affected(apps)).fill(OBJECTS / OBJECTS_PER_SERVICE));
  return command;
}

/** Commits a folder as main, and then these files on a branch. */
export async function commitBranch(folder: string, edited: Files): Promise<void> {
  const settings = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'maintenance.auto=false'];
  const git = (...args: string[]): Promise<string> => outputOf(tool('git', folder, ...settings, ...args));
  await git('init', '--initial-branch', 'main');
  await git('add', '--all');
  await git('commit', '--message', 'base');
  await git('switch', '--create', 'change');
  writeFiles(folder, edited);
  await git('commit', '--all', '--message', 'change');
}
