import { writeJson } from '../../manifest/json-text.ts';
import { writeYaml } from '../../manifest/yaml/write.ts';
import { skippedText } from '../../report/findings-text.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import {
  outputFlag,
  pipelineOptions,
  withClusterFlags,
  withInputFlags,
  type ClusterFlags,
  type InputFlags,
} from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends InputFlags, ClusterFlags {
  output: 'yaml' | 'json';
  app?: string;
}

export function addSnapshot(cli: Cli): void {
  withClusterFlags(withInputFlags(cli.program.command('snapshot')))
    .description('print live objects without their secrets, for diff --live where CI cannot reach the cluster')
    .argument('[path]', 'an app, a manifest file, a folder of either, or - for stdin', '.')
    .option('--app <name>', "the Application whose objects a sync may prune (default: the app's NAME or NAME-ENV)")
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText(
      'after',
      examples('keelson snapshot apps --env east > live/east.yaml', 'keelson diff apps/storage --env east --live live'),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { snapshot } = await import('../../pipeline/snapshot/snapshot.ts');
  const taken = await snapshot({ ...pipelineOptions(flags, terminal), path });
  const skipped = taken.gaps.map((reason) => ({ reason }));
  terminal.err.write(skippedText(skipped, paintFor(terminal.err, terminal)));
  terminal.out.write(flags.output === 'json' ? `${writeJson(taken, 2)}\n` : writeYaml(taken));
  return Exit.ok;
}
