import { Option } from 'commander';
import type { DiffOptions } from '../../commands/diff.ts';
import type { DiffResult } from '../../evaluation/sync.ts';
import { isBlocking, isDifference } from '../../diff/change.ts';
import { InputError, isError } from '../../findings/finding.ts';
import type { ChangesFormat } from '../../report/changes/index.ts';
import { findingsText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import { TRACKING_METHODS } from '../../sync/tracking.ts';
import { examples, describeError, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import {
  allowFlag,
  appFlag,
  omitFlag,
  oneOf,
  outputFlag,
  pathArgument,
  commandOptions,
  policiesFlag,
  rulesFlag,
  schemaLocationFlag,
  strictFlag,
  withClusterFlags,
  withInputFlags,
} from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends DiffOptions {
  output: ChangesFormat | 'json';
  exitCode: boolean;
  omit?: string[];
  strict?: boolean;
}

export function addDiff(cli: Cli): void {
  withClusterFlags(withInputFlags(cli.program.command('diff')))
    .description('show what a sync would do, with read rights only')
    .addArgument(pathArgument())
    .option('--live <path>', 'compare with a snapshot, a folder of them, or saved objects instead of the cluster')
    .option('--against-env <name>', 'compare --env with this environment instead of a cluster')
    .option('--dry-run', 'also ask the server, for admission and quota; needs the right to write, and stores nothing')
    .option('--server-side', 'predict a server-side apply instead of a client-side one')
    .addOption(appFlag())
    .addOption(
      oneOf(
        new Option('--tracking <method>', 'how Argo CD tracks objects, where argocd-cm cannot be read'),
        TRACKING_METHODS,
      ),
    )
    .addOption(allowFlag())
    .option('--no-exit-code', 'exit 0 when there are differences')
    .addOption(outputFlag(['text', 'json', 'markdown', 'html']))
    .addOption(omitFlag())
    .addOption(policiesFlag())
    .addOption(schemaLocationFlag())
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples(
        'keelson diff apps/storage --env east',
        'keelson diff apps/storage --env east --against-env west',
        'kustomize build overlay | keelson diff - --live live.yaml',
      ),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { diff } = await import('../../commands/diff.ts');
  const isDocument = flags.output === 'markdown' || flags.output === 'html';
  const result = await diff({ ...commandOptions(flags, terminal), path }).catch(async (error: unknown) => {
    // Whoever reads the Markdown or HTML does not see stderr, and would take an empty report for no changes.
    if (isDocument) await print(failureOf(error), path, flags, terminal);
    throw error;
  });
  if (flags.output === 'json') {
    terminal.out.write(jsonReport(resultJson(result)));
  } else {
    // A terminal gets the findings with their source lines. A document must hold them itself.
    if (!isDocument) terminal.err.write(findingsText(result.findings, paintFor(terminal.err, terminal)));
    await print({ ...result, findings: isDocument ? result.findings : [], error: null }, path, flags, terminal);
  }
  return exitCodeOf(result, flags);
}

type DiffReport = DiffResult & { error: string | null };

async function print(
  { skipped, assumptions = [], ...report }: DiffReport,
  path: string,
  flags: Flags,
  terminal: Terminal,
): Promise<void> {
  const { changesReport } = await import('../../report/changes/index.ts');
  const apps = [{ name: path, path, environment: flags.env ?? null, ...report }];
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(
    changesReport({ apps, skipped, assumptions, omit: flags.omit }, flags.output as ChangesFormat, 'Diff', paint),
  );
}

function failureOf(error: unknown): DiffReport {
  const nothing = { changes: [], skipped: [] };
  return error instanceof InputError
    ? { ...nothing, findings: [...error.findings], error: 'it cannot be rendered' }
    : { ...nothing, findings: [], error: describeError(error).message };
}

function exitCodeOf(result: DiffResult, flags: Flags): Exit {
  const { changes } = result;
  if (changes.some(isBlocking) || result.findings.some(isError)) return Exit.blocked;
  const differs = changes.some(isDifference);
  const fails = differs || failsStrictly(result, flags);
  return fails && flags.exitCode ? Exit.no : Exit.ok;
}
