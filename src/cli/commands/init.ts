import { Option, type Command } from 'commander';
import type { InitOptions } from '../../workspace/new-app.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { commandOptions } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends InitOptions {
  repo?: boolean;
  offline?: boolean;
}

export function addInit(cli: Cli): void {
  cli.program
    .command('init')
    .description('create an app from a template, or the repository file')
    .argument('[dir]', "the app's folder, which is created if need be", '.')
    .option('-t, --template <name>', 'a built-in template (keelson explain lists them), or a folder')
    .addOption(
      new Option('--new-template <name>', 'start a template of your own in the app instead').conflicts([
        'template',
        'eject',
      ]),
    )
    .option('--eject', 'copy the template into the app, to be edited there')
    .option('-n, --namespace <name>', "the app's namespace (default: the folder's name)")
    .addOption(
      new Option('--repo', 'write keelson.repo.yaml instead, from what the repository holds').conflicts([
        'template',
        'newTemplate',
        'eject',
        'namespace',
      ]),
    )
    .option('--offline', 'with --repo: fetch nothing')
    .addHelpText(
      'after',
      examples(
        'keelson init apps/cache --template statefulset',
        'keelson init --template route --eject -n shop',
        'keelson init apps/shop --new-template web',
        'keelson init --repo',
      ),
    )
    .action((folder: string, { repo, offline, ...flags }: Flags, command: Command) => {
      if (repo) return perform(cli, Exit.noAnswer, () => runForRepository(folder, offline, cli.terminal));
      if ((flags.template ?? flags.newTemplate) === undefined)
        command.error(
          "error: required option '-t, --template <name>' not specified; --new-template <name> starts your own",
        );
      return perform(cli, Exit.noAnswer, () => run(folder, flags, cli.terminal));
    });
}

async function runForRepository(folder: string, offline: boolean | undefined, terminal: Terminal): Promise<Exit> {
  const { initRepository } = await import('../../repository/init.ts');
  const file = await initRepository(folder, commandOptions({ offline }, terminal));
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(`${paint('created', 'green')} ${paint(file)}\n`);
  terminal.err.write('\nCheck each guess that its comments point out; keelson apps lists what it leads to.\n');
  return Exit.ok;
}

async function run(folder: string, flags: InitOptions, terminal: Terminal): Promise<Exit> {
  const { init } = await import('../../commands/init.ts');
  const written = await init({ ...flags, folder, cwd: terminal.cwd });
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(written.map((file) => `${paint('created', 'green')} ${paint(file)}\n`).join(''));
  terminal.err.write('\nEdit the values in keelson.yaml; keelson render prints the result.\n');
  return Exit.ok;
}
