import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { isBlocking } from '../../diff/change.ts';
import { systemCause } from '../../files/disk.ts';
import { FileError } from '../../util/errors.ts';
import { isError } from '../../findings/finding.ts';
import type { ChangesFormat } from '../../report/changes/index.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import type { AppsReport } from '../../review/app-report.ts';
import type { ReviewOptions } from '../../review/review.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import {
  allowFlag,
  omitFlag,
  outputFlag,
  commandOptions,
  policiesFlag,
  rulesFlag,
  schemaLocationFlag,
  strictFlag,
  withClusterFlags,
  withFactFlags,
  withRepositoryFlags,
} from '../flags.ts';
import { paintFor, type Stream, type Terminal } from '../terminal.ts';

interface Flags extends ReviewOptions {
  output: ChangesFormat | 'json';
  html?: string;
  omit?: string[];
  strict?: boolean;
}

/** git sets these for a hook. They would hold in a submodule too, and make any folder the top of the work tree. */
const HOOK_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'];
const CLEAR_LINE = '\r\u001b[K';

export function addReview(cli: Cli): void {
  withClusterFlags(
    withFactFlags(
      withRepositoryFlags(cli.program.command('review').option('-e, --env <name>', 'leave out the other environments')),
    ),
  )
    .description('validate and diff every app that a branch changes, for its pull request')
    .requiredOption('--base <ref>', 'the branch that it will be merged into')
    .option('--live <path>', "compare with saved objects, or a folder of snapshots, instead of the base's render")
    .addOption(new Option('--cluster', "compare with each app's cluster instead").conflicts('live'))
    .option('--dry-run', 'with --cluster, also ask the server; needs the right to write, and stores nothing')
    .option('--server-side', 'predict server-side applies instead of client-side ones')
    .option('--shard <i/n>', 'do only this part of the work', parseShard)
    .addOption(allowFlag())
    .addOption(outputFlag(['text', 'json', 'markdown', 'html']))
    .option('--html <file>', 'write the HTML page as well')
    .addOption(omitFlag())
    .addOption(policiesFlag())
    .addOption(schemaLocationFlag())
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson review --base origin/main', 'keelson review --base origin/main -o markdown --html review.html'),
    )
    .action((flags: Flags) => perform(cli, Exit.noAnswer, () => run(flags, cli.terminal)));
}

function parseShard(text: string): ReviewOptions['shard'] {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Write it as 1/4, 2/4, 3/4 or 4/4.');
  return { index, count };
}

async function run(flags: Flags, terminal: Terminal): Promise<Exit> {
  for (const name of HOOK_VARIABLES) delete process.env[name];
  const { review } = await import('../../review/review.ts');
  const report = await withProgress(terminal.err, (onProgress) =>
    review({ ...commandOptions(flags, terminal), onProgress }),
  );
  const { changesReport } = await import('../../report/changes/index.ts');
  const omit = [...(report.omit ?? []), ...(flags.omit ?? [])];
  const format = (as: ChangesFormat): string =>
    changesReport({ ...report, omit }, as, 'Review', paintFor(terminal.out, terminal));
  const apps = report.apps.map(resultJson);
  terminal.out.write(flags.output === 'json' ? jsonReport(resultJson({ ...report, apps })) : format(flags.output));
  if (flags.html !== undefined) writePage(flags.html, format('html'), terminal);
  return exitCodeOf(report, flags);
}

async function withProgress<T>(stream: Stream, work: (onProgress?: Flags['onProgress']) => Promise<T>): Promise<T> {
  if (!stream.isTTY) return work(undefined);
  stream.write('Finding the apps that the change affects…');
  try {
    return await work((done, total) => stream.write(`${CLEAR_LINE}Reviewed ${done} of ${total} apps…`));
  } finally {
    stream.write(CLEAR_LINE);
  }
}

function writePage(path: string, page: string, { cwd }: Terminal): void {
  try {
    writeFileSync(resolve(cwd, path), page);
  } catch (error) {
    throw new FileError(`cannot write ${path}: ${systemCause(error)}`);
  }
}

function exitCodeOf({ apps, skipped, unreviewed = [] }: AppsReport, flags: Flags): Exit {
  if (apps.some(({ error }) => error !== null)) return Exit.noAnswer;
  const findings = apps.flatMap((app) => app.findings).filter(({ inBase }) => !inBase);
  if (findings.some(isError) || apps.some(({ changes }) => changes.some(isBlocking))) return Exit.blocked;
  return failsStrictly({ findings, skipped: [...skipped, ...unreviewed] }, flags) ? Exit.no : Exit.ok;
}
