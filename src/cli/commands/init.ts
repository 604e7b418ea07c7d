import type { InitOptions } from '../../workspace/new-app.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { paintFor, type Terminal } from '../terminal.ts';

export function addInit(cli: Cli): void {
  cli.program
    .command('init')
    .description('create an app from a template')
    .argument('[dir]', "the app's folder, which is created if need be", '.')
    .requiredOption('-t, --template <name>', 'a built-in template (keelson explain lists them), or a folder')
    .option('--eject', 'copy the template into the app, to be edited there')
    .option('-n, --namespace <name>', "the app's namespace (default: the folder's name)")
    .addHelpText(
      'after',
      examples('keelson init apps/cache --template statefulset', 'keelson init --template route --eject -n shop'),
    )
    .action((folder: string, flags: InitOptions) =>
      perform(cli, Exit.noAnswer, () => run(folder, flags, cli.terminal)),
    );
}

async function run(folder: string, flags: InitOptions, terminal: Terminal): Promise<Exit> {
  const { init } = await import('../../commands/init.ts');
  const written = await init({ ...flags, folder, cwd: terminal.cwd });
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(written.map((file) => `${paint('created', 'green')} ${paint(file)}\n`).join(''));
  terminal.err.write('\nEdit the values in keelson.yaml; keelson render prints the result.\n');
  return Exit.ok;
}
