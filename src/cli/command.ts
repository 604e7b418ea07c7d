import type { Command } from 'commander';
import { asInputError, InputError } from '../findings/finding.ts';
import { findingsText } from '../report/findings-text.ts';
import { NoAnswerError } from '../util/errors.ts';
import { Exit } from './exit.ts';
import { paintFor, type Terminal } from './terminal.ts';

/** What a command's file is given in order to add itself to the program. */
export interface Cli {
  readonly program: Command;
  readonly terminal: Terminal;
  exitCode: Exit;
}

/** Runs a command's work. An error ends it with a message and an exit code, never a stack trace. */
export async function perform(cli: Cli, onInvalidInput: Exit, work: () => Promise<Exit>): Promise<void> {
  const { err } = cli.terminal;
  const paint = paintFor(err, cli.terminal);
  try {
    cli.exitCode = await work();
  } catch (thrown) {
    const error = asInputError(thrown);
    cli.exitCode = error instanceof InputError ? onInvalidInput : Exit.noAnswer;
    if (error instanceof InputError) {
      err.write(findingsText(error.findings, paint));
      return;
    }
    const { message, hint } = describeError(error);
    err.write(`${paint('error', 'red')}: ${paint(message, 'bold')}\n${hint ? `  = help: ${paint(hint)}\n` : ''}`);
    if (cli.terminal.variables.KEELSON_DEBUG && error instanceof Error) err.write(`${error.stack}\n`);
  }
}

export function describeError(error: unknown): { message: string; hint?: string | undefined } {
  if (error instanceof NoAnswerError) return error;
  return {
    message: `internal error: ${String(error)}`,
    hint: 'this is a bug in keelson; KEELSON_DEBUG=1 shows where',
  };
}

/** The text below a command's options. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  $ ${command}`).join('\n')}`;
}
