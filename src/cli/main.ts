import { systemCause } from '../files/disk.ts';
import { readStream } from '../files/read.ts';
import { Exit } from './exit.ts';
import { runProgram } from './program.ts';
import type { Stream } from './terminal.ts';

/** Node sets a standard stream up when it is first touched, which takes milliseconds; most runs leave stderr alone. */
function onFirstUse(open: () => NodeJS.WriteStream, onError: (error: NodeJS.ErrnoException) => void): Stream {
  let stream: NodeJS.WriteStream | undefined;
  const opened = (): NodeJS.WriteStream => (stream ??= open().on('error', onError));
  return {
    write: (text) => text === '' || opened().write(text),
    get isTTY(): boolean {
      return opened().isTTY;
    },
  };
}

function failToWrite(error: NodeJS.ErrnoException): void {
  // A reader such as `head` has all that it wants.
  if (error.code === 'EPIPE') return;
  process.stderr.write(`error: cannot write the output: ${systemCause(error)}\n`);
  process.exit(Exit.noAnswer);
}

export async function main(): Promise<void> {
  // Setting the code, rather than exiting, lets a slow pipe drain.
  process.exitCode = await runProgram(process.argv.slice(2), {
    cwd: process.cwd(),
    variables: process.env,
    stdin: () => readStream(process.stdin, 'standard input'),
    out: onFirstUse(() => process.stdout, failToWrite),
    err: onFirstUse(
      () => process.stderr,
      () => {},
    ),
  });
}
