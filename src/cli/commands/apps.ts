import type { Command } from 'commander';
import type { AppsRender } from '../../commands/apps/render.ts';
import type { AppsOptions } from '../../commands/apps/select.ts';
import { isError } from '../../findings/finding.ts';
import { assumptionsText, findingsText, skippedText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import {
  commandOptions,
  outputFlag,
  policiesFlag,
  rulesFlag,
  schemaLocationFlag,
  strictFlag,
  withFactFlags,
  withRepositoryFlags,
} from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';
import { listJson, save } from './render.ts';
import { formatValidation, VALIDATE_FORMATS, type ValidateFlags } from './validate.ts';

type ListFlags = AppsOptions & { output: 'text' | 'json' };
type RenderFlags = AppsOptions & { output: 'yaml' | 'json'; outputDir?: string };

export function addApps(cli: Cli): void {
  const apps = cli.program
    .command('apps')
    .description('list, validate or render everything that the repository deploys')
    .addHelpText('after', examples('keelson apps', 'keelson apps validate --kube-version 1.34'));
  withSelection(apps.command('list', { isDefault: true }))
    .description('show the tree of what is deployed')
    .addOption(outputFlag(['text', 'json']))
    .addHelpText('after', examples('keelson apps list --instance prod', "keelson apps list 'web-*' -o json"))
    .action((names: string[], flags: ListFlags) =>
      perform(cli, Exit.noAnswer, () => list({ ...flags, names }, cli.terminal)),
    );
  withSelection(apps.command('validate'))
    .description('render and validate every app, or those that are named')
    .addOption(outputFlag(VALIDATE_FORMATS))
    .addOption(policiesFlag())
    .addOption(schemaLocationFlag())
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples('keelson apps validate --kube-version 1.34', "keelson apps validate 'web-*' --instance prod"),
    )
    .action((names: string[], flags: AppsOptions & ValidateFlags) =>
      perform(cli, Exit.no, () => validate({ ...flags, names }, cli)),
    );
  withSelection(apps.command('render'))
    .description('print the manifests of every app, or of those that are named')
    .addOption(outputFlag(['yaml', 'json']))
    .option('--output-dir <folder>', 'write a folder for each app there, and remove the files of an earlier render')
    .addHelpText(
      'after',
      examples('keelson apps render web --instance prod', 'keelson apps render --output-dir rendered'),
    )
    .action((names: string[], flags: RenderFlags) =>
      perform(cli, Exit.no, () => render({ ...flags, names }, cli.terminal)),
    );
}

function withSelection(command: Command): Command {
  command
    .argument('[names...]', "globs for the apps' names (default: every app)")
    .option('--instance <name>', 'only the apps of this Argo CD')
    .option('-e, --env <name>', 'leave out the other environments');
  return withFactFlags(withRepositoryFlags(command));
}

async function list(flags: ListFlags, terminal: Terminal): Promise<Exit> {
  const { listApps } = await import('../../commands/apps/list.ts');
  const { appsText } = await import('../../report/apps-text.ts');
  const result = await listApps(commandOptions(flags, terminal));
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(flags.output === 'json' ? jsonReport(resultJson(result)) : appsText(result, paint));
  return Exit.ok;
}

async function validate(flags: AppsOptions & ValidateFlags, cli: Cli): Promise<Exit> {
  const { terminal } = cli;
  const { validateApps } = await import('../../commands/apps/validate.ts');
  const { appsValidationText } = await import('../../report/apps-text.ts');
  const result = await validateApps(commandOptions(flags, terminal));
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(
    flags.output === 'text' ? appsValidationText(result, paint) : await formatValidation(result, flags, cli),
  );
  if (result.apps.some(({ status }) => status === 'failed')) return Exit.noAnswer;
  return result.findings.some(isError) || failsStrictly(result, flags) ? Exit.no : Exit.ok;
}

async function render(flags: RenderFlags, terminal: Terminal): Promise<Exit> {
  const { renderApps } = await import('../../commands/apps/render.ts');
  const result = await renderApps(commandOptions(flags, terminal));
  const paint = paintFor(terminal.err, terminal);
  terminal.err.write(
    assumptionsText(result.assumptions, paint) +
      findingsText(result.findings, paint) +
      skippedText(result.skipped, paint),
  );
  if (flags.outputDir !== undefined) await saveEach(result, { ...flags, outputDir: flags.outputDir }, terminal);
  else
    terminal.out.write(
      flags.output === 'yaml' ? result.yaml : await listJson(result.apps.flatMap(({ objects }) => objects)),
    );
  return Exit.ok;
}

async function saveEach(
  { apps }: AppsRender,
  flags: RenderFlags & { outputDir: string },
  terminal: Terminal,
): Promise<void> {
  const { prepareAppFolders } = await import('../../workspace/output-dir/app-folders.ts');
  // Only a render of everything can tell that an app is gone.
  const isWhole = !flags.names?.length && flags.instance === undefined && flags.env === undefined;
  await save(prepareAppFolders(apps, isWhole, { ...flags, cwd: terminal.cwd }), terminal);
}
