// Runs this build and another over the fixtures and, where present, the cases in ../shared/cases, and prints what differs.
//
//   npm run build && npx tsx scripts/compare-release.ts PATH_OF_THE_OTHER_BUILD [PART_OF_A_NAME]
//
// Exits 1 if anything differs. Whether that is a corrected fault or a break is for the reader to decide.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'yaml';
import type * as Library from '../src/index.ts';
import { resultJson } from '../src/report/json.ts';
import { stringifyJson } from '../src/yaml/json-text.ts';

interface Build {
  root: string;
  library: typeof Library;
}

type Comparison = [name: string, run: (build: Build) => unknown];
type Files = Record<string, string>;

/** A line of a file in ../shared/cases: a manifest to validate, an update to diff, or two commits to review. */
interface Case {
  id: string;
  crd?: string;
  context?: string;
  yaml?: string;
  desired?: string;
  live?: object;
  mode?: string;
  a?: Files;
  b?: Files;
}

const ROOT = resolve(import.meta.dirname, '..');
const CASES = resolve(ROOT, '../shared/cases');
const REPO_URL = 'https://git.example.com/acme/deploy';
const MOST_SHOWN = 6;

const [other, filter = ''] = process.argv.slice(2);
if (other === undefined) throw new Error('usage: compare-release.ts PATH_OF_THE_OTHER_BUILD [PART_OF_A_NAME]');
const work = mkdtempSync(join(tmpdir(), 'compare-release-'));
process.on('exit', () => rmSync(work, { recursive: true }));

async function openBuild(root: string): Promise<Build> {
  return { root, library: await import(pathToFileURL(join(root, 'dist/lib/index.js')).href) };
}

/** Fixtures go through the command, so that its bytes and exit codes are compared too. */
function* fixtureComparisons(): Generator<Comparison> {
  const command = (...args: string[]): Comparison => [
    args.join(' '),
    ({ root }) => {
      const cli = [join(root, 'dist/cli/keelson.js'), ...args];
      const { status, stdout } = spawnSync(process.execPath, cli, { cwd: ROOT, encoding: 'utf8', maxBuffer: Infinity });
      return { status, stdout: stdout.split('\n') };
    },
  ];
  for (const name of readdirSync(join(ROOT, 'fixtures'))) {
    const path = `fixtures/${name}`;
    const appFile = join(ROOT, path, 'keelson.yaml');
    const environments = Object.keys((existsSync(appFile) && parse(readFileSync(appFile, 'utf8')).environments) || {});
    yield command('validate', path, '-o', 'json');
    for (const flags of environments.length > 0 ? environments.map((it) => ['--env', it]) : [[]]) {
      yield command('render', path, ...flags, '--no-validate');
      yield command('diff', path, ...flags, '--live', 'fixtures/live/platform.yaml', '-o', 'json');
    }
  }
}

/** The cases are many, so they go through the library. */
function* caseComparisons(): Generator<Comparison> {
  for (const file of existsSync(CASES) ? readdirSync(CASES).filter((it) => it.endsWith('.jsonl')) : []) {
    for (const line of readFileSync(join(CASES, file), 'utf8').trim().split('\n')) {
      const it: Case = JSON.parse(line);
      let cwd: string | undefined;
      yield [`${file} ${it.id}`, ({ library }) => runCase(it, (cwd ??= writeCase(it)), library)];
    }
  }
}

function writeCase({ crd = '', context, yaml, desired, live, a, b }: Case): string {
  const folder = mkdtempSync(join(work, 'case-'));
  const write = (files: Files): void => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text.replaceAll('REPO_URL', REPO_URL));
    }
  };
  if (a && b) {
    const identity = ['-c', 'user.name=keelson', '-c', 'user.email=keelson@example.com'];
    const git = (...args: string[]): unknown => execFileSync('git', [...identity, ...args], { cwd: folder });
    write(a);
    git('init', '--quiet', '--initial-branch=main');
    git('add', '.');
    git('commit', '--quiet', '--allow-empty', '--message=base');
    for (const path of Object.keys(a)) rmSync(join(folder, path));
    write(b);
  } else {
    const input = [context, yaml ?? desired].filter(Boolean).join('\n---\n');
    write({ 'input.yaml': input, 'crd.yaml': crd ?? '', 'live.json': JSON.stringify(live ?? null) });
  }
  return folder;
}

async function runCase({ crd, live, mode, a }: Case, cwd: string, library: typeof Library): Promise<unknown> {
  const shared = { cwd, kubeVersion: '1.34', crds: crd ? ['crd.yaml'] : [] };
  if (a) {
    const review = library.review({ ...shared, base: 'main', offline: true, repo: [REPO_URL] });
    return reportOf(review.then((it) => resultJson({ ...it, apps: it.apps.map(resultJson) })));
  }
  const path = 'input.yaml';
  const rendered = await reportOf(
    library.render({ ...shared, path, validate: false }).then((it) => it.yaml.split('\n')),
  );
  const result: Promise<Library.DiffResult | Library.ValidateResult> = live
    ? library.diff({ ...shared, path, live: 'live.json', serverSide: mode === 'server' })
    : library.validate({ ...shared, paths: [path] });
  return { rendered, report: await reportOf(result.then(resultJson)) };
}

async function reportOf(result: Promise<object>): Promise<unknown> {
  return JSON.parse(stringifyJson(await result.catch((error) => ({ thrown: String(error) }))));
}

function differences(before: unknown, after: unknown, path = ''): string[] {
  if (typeof before === 'object' && typeof after === 'object' && before && after) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) => differences(Reflect.get(before, key), Reflect.get(after, key), `${path}/${key}`));
  }
  const show = (value: unknown): string => (JSON.stringify(value) ?? 'absent').slice(0, 300);
  return before === after ? [] : [`  ${path}: ${show(before)} => ${show(after)}`];
}

const [theirs, ours] = [await openBuild(resolve(other)), await openBuild(ROOT)];
const comparisons = [...fixtureComparisons(), ...caseComparisons()].filter(([name]) => name.includes(filter));
if (comparisons.length === 0) throw new Error(`no comparison has ${filter} in its name`);
let different = 0;
for (const [name, run] of comparisons) {
  const lines = differences(await run(theirs), await run(ours));
  if (lines.length === 0) continue;
  different++;
  const more = lines.length > MOST_SHOWN ? [`  and ${lines.length - MOST_SHOWN} more`] : [];
  console.log([name, ...lines.slice(0, MOST_SHOWN), ...more].join('\n'));
}
console.log(`${different} of ${comparisons.length} differ.`);
process.exitCode = different > 0 ? 1 : 0;
