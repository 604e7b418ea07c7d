// Reviews commits of a clone as if each were a pull request, and checks each answer against plain helm and kustomize.
// It works on copies, and fetches nothing. Each commit is reviewed with no repository file, and again with one if a flag gives it.
//   npx tsx scripts/replay.ts [--config FILE | --init] [--keep FOLDER] [--time] CLONE COMMIT…
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { excluder } from '../src/repository/file.ts';
import { initRepository } from '../src/repository/init.ts';
import { findSides, reviewSides } from '../src/review/review.ts';
import { groupBy } from '../src/util/group.ts';
import { Run } from '../src/workspace/run.ts';
import { PlainTools } from './replay/plain-tools.ts';
import { timeReview, timeTools } from './replay/speed.ts';
import { verdictOn, type Replayed } from './replay/verdict.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    config: { type: 'string' },
    /** Uses the file that `init --repo` writes at each commit, unedited. */
    init: { type: 'boolean' },
    /** A folder for each review's JSON. */
    keep: { type: 'string' },
    /** Times the built command, with the repository file if there is one, instead of checking its answers. */
    time: { type: 'boolean' },
  },
});
const [clone, ...commits] = positionals;
if (!clone || commits.length === 0) {
  console.error('usage: replay.ts [--config FILE | --init] [--keep FOLDER] [--time] CLONE COMMIT…');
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

const options = { cwd: head, offline: true, cache: true, variables: process.env };

type Reviewed = Omit<Replayed, 'tools'> & { isHere: (url: string) => boolean };

/** The report, and the Applications on both sides. Which of them change, and how, is for the plain tools to say. */
function review(parent: string, file: string | undefined): Promise<Reviewed> {
  const given = { ...options, base: parent, config: file };
  return Run.start(given, async (run) => {
    const sides = await findSides(given, run);
    const report = await reviewSides(sides, given, run);
    const isExcluded = excluder(sides.head.file?.exclude ?? []);
    return { ...sides, report, isExcluded, isHere: sides.head.identity.isHere };
  });
}

async function prepare(name: string): Promise<{ commit: string; parent: string }> {
  const [commit, parent] = [git(clone!, 'rev-parse', `${name}^{commit}`), git(clone!, 'rev-parse', `${name}~1`)];
  checkOut(base, parent);
  checkOut(head, commit);
  if (flags.init) renameSync(join(head, await initRepository('.', options)), config!);
  return { commit, parent };
}

async function time(name: string): Promise<void> {
  const { commit, parent } = await prepare(name);
  const { emptyMs, warmMs, megabytes } = timeReview(head, ['--base', parent, ...(config ? ['--config', config] : [])]);
  const { pairs, isHere } = await review(parent, config);
  const toolsMs = timeTools(pairs, { base: new PlainTools(base, isHere), head: new PlainTools(head, isHere) });
  const [tools, empty, warm, peak] = [toolsMs, emptyMs, warmMs, megabytes].map(Math.round);
  console.log(`${commit.slice(0, 9)}\ttools ${tools} ms\tempty ${empty} ms\twarm ${warm} ms\tpeak ${peak} MB`);
}

/** The verdict with each way of finding the apps. */
async function replay(name: string): Promise<{ way: string; verdict: string }[]> {
  const { commit, parent } = await prepare(name);
  // The plain tools write to the copies, so the reviews come first.
  const reviews = new Map([['inferred', await review(parent, undefined).catch(String)]]);
  if (config) reviews.set('declared', await review(parent, config).catch(String));

  const isHere = (url: string): boolean => [...reviews.values()].some((it) => typeof it !== 'string' && it.isHere(url));
  const tools = { base: new PlainTools(base, isHere), head: new PlainTools(head, isHere) };
  const [id, subject] = [commit.slice(0, 9), git(head, 'log', '-1', '--format=%s')];
  return [...reviews].map(([way, reviewed]) => {
    const hasFailed = typeof reviewed === 'string';
    if (flags.keep && !hasFailed) writeFileSync(join(flags.keep, `${id}-${way}.json`), JSON.stringify(reviewed.report));
    const { verdict, details } = hasFailed
      ? { verdict: 'false failure', details: [reviewed] }
      : verdictOn({ ...reviewed, tools });
    console.log([id, way, verdict, subject].join('\t'));
    for (const detail of details) console.log(`    ${detail}`);
    return { way, verdict };
  });
}

try {
  if (flags.keep) mkdirSync(flags.keep, { recursive: true });
  for (const folder of [base, head]) copyClone(folder);
  const results: { way: string; verdict: string }[] = [];
  for (const commit of commits) {
    if (flags.time) await time(commit);
    else results.push(...(await replay(commit)));
  }
  for (const [way, own] of groupBy(results, (it) => it.way)) {
    const counts = [...groupBy(own, (it) => it.verdict)].map(([verdict, all]) => `${all.length} ${verdict}`);
    console.log(`${way}: ${counts.join(', ')}`);
  }
  if (results.some((it) => ['wrong', 'silent miss', 'false failure'].includes(it.verdict))) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
