import { isError } from '../../manifest/finding.ts';
import { validationText } from '../../report/findings-text.ts';
import { findingJson, jsonReport } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { outputFlag, pipelineOptions, strictFlag, withInputFlags, type InputFlags } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends InputFlags {
  output: 'text' | 'json';
  strict?: boolean;
}

export function addValidate(cli: Cli): void {
  withInputFlags(cli.program.command('validate'))
    .description("give the API server's verdict, without a cluster")
    .argument('[paths...]', 'apps, manifest files, folders of either, or - for stdin (default: ".")')
    .addOption(outputFlag(['text', 'json']))
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson validate apps/', 'helm template web ./chart | keelson validate - --kube-version 1.31'),
    )
    .action((paths: string[], flags: Flags) => perform(cli, Exit.no, () => run(paths, flags, cli.terminal)));
}

async function run(paths: string[], flags: Flags, terminal: Terminal): Promise<Exit> {
  const { validate } = await import('../../pipeline/validate.ts');
  const result = await validate({ ...pipelineOptions(flags, terminal), paths });
  terminal.out.write(
    flags.output === 'json'
      ? jsonReport({ ...result, findings: result.findings.map(findingJson) })
      : validationText(result, paintFor(terminal.out, terminal)),
  );
  const fails = flags.strict ? result.findings.length + result.skipped.length > 0 : result.findings.some(isError);
  return fails ? Exit.no : Exit.ok;
}
