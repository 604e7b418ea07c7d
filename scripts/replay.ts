// Reviews commits of a clone as if each were a pull request, and checks each answer against plain helm and kustomize.
// It works on copies, and fetches nothing.
//   npx tsx scripts/replay.ts [--config FILE | --init] [--keep FOLDER] CLONE COMMIT…
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readSides } from '../src/files/git-sides.ts';
import { findDeployments } from '../src/repository/deployment.ts';
import { excluder } from '../src/repository/file.ts';
import { Revision } from '../src/repository/revision.ts';
import type { AppsReport } from '../src/review/app-report.ts';
import { pairUp } from '../src/review/pairs.ts';
import { groupBy } from '../src/util/group.ts';
import { Run } from '../src/workspace/run.ts';
import { PlainTools } from './replay/plain-tools.ts';
import { verdictOn, type Replayed } from './replay/verdict.ts';

const KEELSON = resolve(import.meta.dirname, '../dist/cli/keelson.js');

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    config: { type: 'string' },
    /** Uses the file that `init --repo` writes at each commit, unedited. */
    init: { type: 'boolean' },
    /** A folder for each review's JSON. */
    keep: { type: 'string' },
  },
});
const [clone, ...commits] = positionals;
if (!clone || commits.length === 0) {
  console.error('usage: replay.ts [--config FILE | --init] [--keep FOLDER] CLONE COMMIT…');
  process.exit(2);
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'keelson-replay-')));
const [base, head] = [join(scratch, 'base'), join(scratch, 'head')];
const config = flags.init ? join(scratch, 'keelson.repo.yaml') : flags.config && resolve(flags.config);

function git(folder: string, ...args: string[]): string {
  return execFileSync('git', args, { cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity }).trim();
}

/** The copy has the clone's remotes, by which keelson knows the repository's URL. */
function copyClone(folder: string): void {
  git(scratch, 'clone', '--quiet', '--shared', '--no-checkout', resolve(clone!), folder);
  git(folder, 'remote', 'remove', 'origin');
  for (const name of git(clone!, 'remote').split('\n').filter(Boolean))
    git(folder, 'remote', 'add', name, git(clone!, 'remote', 'get-url', name));
}

function checkOut(folder: string, commit: string): void {
  git(folder, 'checkout', '--quiet', '--force', '--detach', commit);
  git(folder, 'clean', '-qfdx');
}

function keelson(...args: string[]): { status: number | null; stdout: string; stderr: string } {
  return spawnSync(process.execPath, [KEELSON, ...args, '--offline'], {
    cwd: head,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
}

/** The Applications on both sides. Which of them change, and how, is for the plain tools to say. */
function findPairs(parent: string): Promise<Omit<Replayed, 'report'>> {
  const options = { cwd: head, config, offline: true, cache: true, variables: process.env };
  return Run.start(options, async (run) => {
    const { changed, ...storage } = readSides(head, parent, head, true);
    const revision = new Revision(storage.head);
    const revisions = [revision, new Revision(storage.base, { revision, changed })];
    const [after, before] = await findDeployments(revisions, head, options, run);
    const { isHere } = after!.identity;
    return {
      pairs: pairUp(before!.apps, after!.apps),
      changed,
      isExcluded: excluder(after!.file?.exclude ?? []),
      tools: { base: new PlainTools(base, isHere), head: new PlainTools(head, isHere) },
    };
  });
}

async function replay(name: string): Promise<string> {
  const [commit, parent] = [git(clone!, 'rev-parse', `${name}^{commit}`), git(clone!, 'rev-parse', `${name}~1`)];
  checkOut(base, parent);
  checkOut(head, commit);
  if (flags.init) {
    keelson('init', '--repo');
    renameSync(join(head, 'keelson.repo.yaml'), config!);
  }
  const started = performance.now();
  const { status, stdout, stderr } = keelson(
    'review',
    '--base',
    parent,
    '-o',
    'json',
    ...(config ? ['--config', config] : []),
  );
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  if (flags.keep) writeFileSync(join(flags.keep, `${commit.slice(0, 9)}.json`), stdout);

  const report = (stdout ? JSON.parse(stdout) : {}) as Partial<AppsReport>;
  const result = report.apps
    ? verdictOn({ ...(await findPairs(parent)), report: report as AppsReport })
    : { verdict: 'false failure', details: [stderr.trim()] };
  console.log(
    [commit.slice(0, 9), result.verdict, `exit ${status}`, `${seconds} s`, git(head, 'log', '-1', '--format=%s')].join(
      '\t',
    ),
  );
  for (const detail of result.details) console.log(`    ${detail}`);
  return result.verdict;
}

try {
  if (flags.keep) mkdirSync(flags.keep, { recursive: true });
  for (const folder of [base, head]) copyClone(folder);
  const verdicts: string[] = [];
  for (const commit of commits) verdicts.push(await replay(commit));
  console.log([...groupBy(verdicts, (it) => it)].map(([verdict, all]) => `${all.length} ${verdict}`).join(', '));
  if (verdicts.some((it) => ['wrong', 'silent miss', 'false failure'].includes(it))) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
