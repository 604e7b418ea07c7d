import { Option } from 'commander';
import { isBlocking, isDifference } from '../../diff/change.ts';
import type { DiffResult } from '../../pipeline/diff.ts';
import type { ChangesFormat } from '../../report/changes/index.ts';
import { findingsText } from '../../report/findings-text.ts';
import { findingJson, jsonReport } from '../../report/json.ts';
import { TRACKING_METHODS } from '../../sync/tracking.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import {
  allowFlag,
  outputFlag,
  pipelineOptions,
  rulesFlag,
  strictFlag,
  withClusterFlags,
  withInputFlags,
  type ClusterFlags,
  type InputFlags,
} from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends InputFlags, ClusterFlags {
  output: ChangesFormat | 'json';
  live?: string;
  serverSide?: boolean;
  exitCode: boolean;
  strict?: boolean;
}

export function addDiff(cli: Cli): void {
  withClusterFlags(withInputFlags(cli.program.command('diff')))
    .description('show what a sync would do, with read rights only')
    .argument('[path]', 'an app, a manifest file, a folder of either, or - for stdin', '.')
    .option('--live <file>', 'compare with saved objects instead of the cluster')
    .option('--server-side', 'predict a server-side apply instead of a client-side one')
    .option('--app <name>', "the Application whose objects a sync may prune (default: the app's NAME or NAME-ENV)")
    .addOption(
      new Option('--tracking <method>', 'how Argo CD marks them, where argocd-cm cannot be read').choices(
        TRACKING_METHODS,
      ),
    )
    .addOption(allowFlag())
    .option('--no-exit-code', 'exit 0 when there are differences')
    .addOption(outputFlag(['text', 'json', 'markdown', 'html']))
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson diff apps/storage --env east', 'kustomize build overlay | keelson diff - --live live.yaml'),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { diff } = await import('../../pipeline/diff.ts');
  const result = await diff({ ...pipelineOptions(flags, terminal), path });
  if (flags.output === 'json') {
    terminal.out.write(jsonReport({ ...result, findings: result.findings.map(findingJson) }));
  } else {
    const { changesReport } = await import('../../report/changes/index.ts');
    // A terminal gets the findings with their source lines. A document must hold them itself.
    const isText = flags.output === 'text';
    if (isText) terminal.err.write(findingsText(result.findings, paintFor(terminal.err, terminal)));
    const { changes, findings, skipped } = result;
    const app = {
      name: path,
      path,
      environment: flags.env ?? null,
      changes,
      findings: isText ? [] : findings,
      error: null,
    };
    terminal.out.write(changesReport({ apps: [app], skipped }, flags.output, 'Diff', paintFor(terminal.out, terminal)));
  }
  return exitCodeOf(result, flags);
}

function exitCodeOf({ changes, findings, skipped }: DiffResult, { strict, exitCode }: Flags): Exit {
  if (changes.some(isBlocking)) return Exit.blocked;
  const differs = changes.some(isDifference);
  const fails = differs || (strict && findings.length + skipped.length > 0);
  return fails && exitCode ? Exit.no : Exit.ok;
}
