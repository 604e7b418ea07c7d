import { Argument } from 'commander';
import { examples, type Cli } from '../command.ts';
import { bashCompletion } from '../completion/bash.ts';
import { fishCompletion } from '../completion/fish.ts';
import { treeOf } from '../completion/tree.ts';
import { zshCompletion } from '../completion/zsh.ts';
import { oneOf } from '../flags.ts';

const SHELLS = { bash: bashCompletion, zsh: zshCompletion, fish: fishCompletion };

export function addCompletion(cli: Cli): void {
  cli.program
    .command('completion')
    .description('print a script that completes commands and flags in a shell')
    .addArgument(oneOf(new Argument('<shell>', 'the shell'), Object.keys(SHELLS)))
    .addHelpText(
      'after',
      examples(
        'eval "$(keelson completion bash)"',
        'keelson completion zsh > "${fpath[1]}/_keelson"',
        'keelson completion fish > ~/.config/fish/completions/keelson.fish',
      ),
    )
    .action((shell: keyof typeof SHELLS) => void cli.terminal.out.write(SHELLS[shell](treeOf(cli.program))));
}
