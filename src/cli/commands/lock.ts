import { Option } from 'commander';
import { InputError, isError } from '../../findings/finding.ts';
import type { LockPlan } from '../../lock/lock.ts';
import { findingsText, skippedText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import {
  outputFlag,
  pipelineOptions,
  strictFlag,
  withClusterFlags,
  withInputFlags,
  type ClusterFlags,
  type InputFlags,
} from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends InputFlags, ClusterFlags {
  output: 'text' | 'json';
  check?: boolean;
  acceptCluster?: boolean;
  saveCrds?: string;
  strict?: boolean;
}

export function addLock(cli: Cli): void {
  withClusterFlags(withInputFlags(cli.program.command('lock')))
    .description('record the cluster facts that a render uses, with read rights only')
    .argument('[path]', 'an app, or a folder of apps', '.')
    .option('--check', 'write nothing, and exit 1 if a lock is stale')
    .addOption(new Option('--accept-cluster', "take a cluster other than the lock's").conflicts('check'))
    .option('--save-crds <folder>', 'also save the CRDs of the custom kinds that are rendered')
    .addOption(outputFlag(['text', 'json']))
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson lock apps/storage --env east', 'keelson lock apps --check', 'keelson lock --save-crds crds'),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { planLock } = await import('../../lock/lock.ts');
  const plan = await planLock({ ...pipelineOptions(flags, terminal), path, now: new Date() });
  if (!flags.check) await carryOut(plan);
  await print(plan, flags, terminal);
  const isStale = flags.check && plan.files.some(({ stale }) => stale);
  return isStale || failsStrictly(plan, flags) ? Exit.no : Exit.ok;
}

async function carryOut({ findings, write }: LockPlan): Promise<void> {
  if (findings.some(isError)) throw new InputError(findings);
  const { uninterrupted } = await import('../uninterrupted.ts');
  await uninterrupted(write);
}

async function print(plan: LockPlan, flags: Flags, terminal: Terminal): Promise<void> {
  const { files, findings, skipped } = plan;
  if (flags.output === 'json') {
    terminal.out.write(jsonReport(resultJson({ files, findings, skipped })));
    return;
  }
  const { lockReport } = await import('../../report/lock-text.ts');
  const paint = paintFor(terminal.err, terminal);
  terminal.err.write(findingsText(findings, paint) + skippedText(skipped, paint));
  terminal.out.write(lockReport(plan, flags.check ?? false, paintFor(terminal.out, terminal)));
}
