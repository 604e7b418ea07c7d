import { Command, CommanderError } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { printable } from '../report/style.ts';
import { Masker } from '../secrets/masker.ts';
import { examples, type Cli } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { Exit } from './exit.ts';
import type { Terminal } from './terminal.ts';

export async function runProgram(args: readonly string[], terminal: Terminal): Promise<Exit> {
  const program = new Command('keelson')
    .description('Know what a Kubernetes cluster will do with a change before it is merged.')
    .version(packageJson.version)
    .addHelpText(
      'after',
      examples('keelson init apps/cache --template statefulset', 'keelson validate apps', 'keelson diff apps/cache'),
    )
    .exitOverride()
    .configureOutput({
      outputError: (text, write) => write(withoutSecrets(text)),
      writeOut: (text) => terminal.out.write(text),
      writeErr: (text) => terminal.err.write(text.split('\n').map(printable).join('\n')),
    });
  const cli: Cli = { program, terminal, exitCode: Exit.ok };
  for (const add of COMMANDS) add(cli);
  try {
    await program.parseAsync(args, { from: 'user' });
    return cli.exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? Exit.ok : Exit.noAnswer;
  }
}

/** An unknown option is quoted only as far as its name. A value may follow, or it may be a file's content that starts with `---`. */
function withoutSecrets(usageError: string): string {
  return new Masker().text(usageError.replace(/^(error: unknown option '[\w-]*)[^]*'/, "$1'"));
}
