import type { Command, Option } from 'commander';

/** What may follow: one of some words, a file's name, or text that cannot be guessed. */
export type Candidates = readonly string[] | 'path' | 'text';

export interface Flag {
  /** Such as `-o` and `--output`. */
  names: string[];
  description: string;
  value: Candidates | undefined;
}

export interface CommandNode {
  /** Such as `keelson argocd generate`. */
  line: string;
  name: string;
  description: string;
  flags: Flag[];
  operand: Candidates | undefined;
  subcommands: CommandNode[];
}

/** The placeholders, in the help, that stand for a file or folder. */
const PATH_PLACEHOLDER = /\b(paths?|file|folder|dir|(?<!new-)template)\b/;

export function treeOf(command: Command, line = command.name()): CommandNode {
  const [operand] = command.registeredArguments;
  return {
    line,
    name: command.name(),
    description: command.description(),
    flags: command.createHelp().visibleOptions(command).map(flagOf),
    operand: operand && candidatesOf(operand.argChoices, operand.name()),
    subcommands: command.commands.map((it) => treeOf(it, `${line} ${it.name()}`)),
  };
}

function flagOf({ short, long, description, required, argChoices, flags }: Option): Flag {
  const names = [short, long].filter((name) => name !== undefined);
  return { names, description, value: required ? candidatesOf(argChoices, flags) : undefined };
}

function candidatesOf(choices: string[] | undefined, usage: string): Candidates {
  return choices ?? (PATH_PLACEHOLDER.test(usage) ? 'path' : 'text');
}

/** A command, and all below it. */
export function everyCommand(node: CommandNode): CommandNode[] {
  return [node, ...node.subcommands.flatMap(everyCommand)];
}
