import { systemCause } from '../files/disk.ts';
import { readStream } from '../files/read.ts';
import { Exit } from './exit.ts';
import { runProgram } from './program.ts';
import { standardStream } from './standard-stream.ts';

function failToWrite(error: NodeJS.ErrnoException): void {
  // A reader such as `head` has all that it wants.
  if (error.code === 'EPIPE') return;
  process.stderr.write(`error: cannot write the output: ${systemCause(error)}\n`);
  process.exit(Exit.noAnswer);
}

export async function main(): Promise<void> {
  process.exitCode = await runProgram(process.argv.slice(2), {
    cwd: process.cwd(),
    variables: process.env,
    stdin: () => readStream(process.stdin, 'standard input'),
    out: standardStream(1, () => process.stdout, failToWrite),
    err: standardStream(
      2,
      () => process.stderr,
      () => {},
    ),
  });
  // Connections take a whole turn of the event loop to close.
  setImmediate(() => setImmediate(exitIfIdle));
}

/**
 * Left to end by itself, Node first waits for V8 to finish optimising code that will never run again.
 * It is still left to, while a slow pipe drains or work that was abandoned clears up after itself.
 */
function exitIfIdle(): void {
  if (process.getActiveResourcesInfo().every((resource) => resource === 'Immediate')) process.exit();
}
