import { Option } from 'commander';
import type { LockOptions } from '../../lock/lock.ts';
import { findingsText, skippedText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import { outputFlag, commandOptions, strictFlag, withClusterFlags, withInputFlags } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends LockOptions {
  output: 'text' | 'json';
  strict?: boolean;
}

export function addLock(cli: Cli): void {
  withClusterFlags(withInputFlags(cli.program.command('lock')))
    .description('record the cluster facts that a render uses, with read rights only')
    .argument('[path]', 'an app, or a folder of apps', '.')
    .option('--check', 'write nothing, and exit 1 if a lock is stale')
    .addOption(new Option('--accept-cluster', "take a cluster other than the lock's").conflicts('check'))
    .option('--save-crds <folder>', 'also save the CRDs of the custom kinds that are rendered')
    .option('--save-schemas [folder]', "also save the cluster's built-in schemas, if its version is not bundled")
    .addOption(outputFlag(['text', 'json']))
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson lock apps/storage --env east', 'keelson lock apps --check', 'keelson lock --save-crds crds'),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { lock } = await import('../../commands/lock.ts');
  const { uninterrupted } = await import('../uninterrupted.ts');
  const result = await lock({ ...commandOptions(flags, terminal), path }, uninterrupted);
  if (flags.output === 'json') {
    terminal.out.write(jsonReport(resultJson(result)));
  } else {
    const { lockReport } = await import('../../report/lock-text.ts');
    const paint = paintFor(terminal.err, terminal);
    terminal.err.write(findingsText(result.findings, paint) + skippedText(result.skipped, paint));
    terminal.out.write(lockReport(result, flags.check ?? false, paintFor(terminal.out, terminal)));
  }
  const isStale = flags.check && result.files.some(({ stale }) => stale);
  return isStale || failsStrictly(result, flags) ? Exit.no : Exit.ok;
}
