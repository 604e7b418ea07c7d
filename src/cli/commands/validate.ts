import type { ValidateOptions } from '../../commands/validate.ts';
import type { ValidateResult } from '../../evaluation/validate.ts';
import { isError } from '../../findings/finding.ts';
import { validationText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import {
  configFlag,
  outputFlag,
  commandOptions,
  repeatable,
  policiesFlag,
  rulesFlag,
  schemaLocationFlag,
  strictFlag,
  withInputFlags,
} from '../flags.ts';
import { paintFor } from '../terminal.ts';

export const VALIDATE_FORMATS = ['text', 'json', 'sarif', 'junit', 'github'] as const;

export interface ValidateFlags {
  output: (typeof VALIDATE_FORMATS)[number];
  strict?: boolean;
}

type Flags = ValidateOptions & ValidateFlags;

export function addValidate(cli: Cli): void {
  withInputFlags(cli.program.command('validate'))
    .description('validate objects as the API server would, without a cluster')
    .argument('[paths...]', 'apps, manifest files, folders of either, or - for stdin (default: ".")')
    .option(
      '--changed',
      'the paths are changed files: validate the apps that they affect, and the manifests among them',
    )
    .option('--exclude <glob>', 'leave these files or folders out; may repeat', repeatable)
    .addOption(configFlag())
    .addOption(outputFlag(VALIDATE_FORMATS))
    .addOption(policiesFlag())
    .addOption(schemaLocationFlag())
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson validate apps/', 'helm template web ./chart | keelson validate - --kube-version 1.31'),
    )
    .action((paths: string[], flags: Flags) => perform(cli, Exit.no, () => run(paths, flags, cli)));
}

async function run(paths: string[], flags: Flags, cli: Cli): Promise<Exit> {
  const { validate } = await import('../../commands/validate.ts');
  const result = await validate({ ...commandOptions(flags, cli.terminal), paths });
  cli.terminal.out.write(await formatValidation(result, flags, cli));
  const fails = result.findings.some(isError) || failsStrictly(result, flags);
  return fails ? Exit.no : Exit.ok;
}

export async function formatValidation(
  result: ValidateResult,
  { output, strict }: ValidateFlags,
  { program, terminal }: Cli,
): Promise<string> {
  if (output === 'text') return validationText(result, paintFor(terminal.out, terminal));
  if (output === 'json') return jsonReport(resultJson(result));
  const { githubReport, junitReport, sarifReport, withPathsFromTop } = await import('../../report/findings-ci.ts');
  if (output === 'junit') return junitReport(result, strict ?? false);
  const fromTop = withPathsFromTop(result, terminal.cwd);
  return output === 'sarif' ? sarifReport(fromTop, program.version()!) : githubReport(fromTop);
}
