import type { Command } from 'commander';
import { bashCompletion } from './bash.ts';
import { fishCompletion } from './fish.ts';
import { treeOf } from './tree.ts';
import { zshCompletion } from './zsh.ts';

const WRITERS = { bash: bashCompletion, zsh: zshCompletion, fish: fishCompletion };

export type Shell = keyof typeof WRITERS;

export function completionScript(program: Command, shell: Shell): string {
  return WRITERS[shell](treeOf(program));
}
