import { Argument } from 'commander';
import { examples, perform, type Cli } from '../command.ts';
import type { Shell } from '../completion/index.ts';
import { Exit } from '../exit.ts';
import { oneOf } from '../flags.ts';

export function addCompletion(cli: Cli): void {
  cli.program
    .command('completion')
    .description('print a script that completes commands and flags in a shell')
    .addArgument(oneOf(new Argument('<shell>', 'the shell'), ['bash', 'zsh', 'fish'] satisfies Shell[]))
    .addHelpText(
      'after',
      examples(
        'eval "$(keelson completion bash)"',
        'keelson completion zsh > "${fpath[1]}/_keelson"',
        'keelson completion fish > ~/.config/fish/completions/keelson.fish',
      ),
    )
    .action((shell: Shell) =>
      perform(cli, Exit.noAnswer, async () => {
        const { completionScript } = await import('../completion/index.ts');
        cli.terminal.out.write(completionScript(cli.program, shell));
        return Exit.ok;
      }),
    );
}
