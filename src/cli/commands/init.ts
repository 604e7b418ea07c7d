import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags {
  template: string;
  eject?: boolean;
  namespace?: string;
}

export function addInit(cli: Cli): void {
  cli.program
    .command('init')
    .description('start an app that renders at once')
    .argument('[dir]', "the app's folder, which is created if need be", '.')
    .requiredOption('-t, --template <name>', 'a built-in template (keelson explain lists them), or a folder')
    .option('--eject', 'copy the template into the app, to be edited there')
    .option('-n, --namespace <name>', "the app's namespace (default: the folder's name)")
    .addHelpText(
      'after',
      examples('keelson init apps/cache --template statefulset', 'keelson init --template route --eject -n shop'),
    )
    .action((folder: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(folder, flags, cli.terminal)));
}

async function run(folder: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { init } = await import('../../commands/init.ts');
  const written = await init({ ...flags, folder, cwd: terminal.cwd });
  const paint = paintFor(terminal.out, terminal);
  terminal.out.write(written.map((file) => `${paint('created', 'green')} ${paint(file)}\n`).join(''));
  terminal.err.write('\nEdit the values in keelson.yaml; keelson render prints the result.\n');
  return Exit.ok;
}
