import { systemCause } from '../files/disk.ts';
import { readStream } from '../files/read.ts';
import { Exit } from './exit.ts';
import { runProgram } from './program.ts';

function failToWrite(error: NodeJS.ErrnoException): void {
  // A reader such as `head` has closed the pipe, which is no error.
  if (error.code === 'EPIPE') return;
  process.stderr.write(`error: cannot write the output: ${systemCause(error)}\n`);
  process.exit(Exit.noAnswer);
}

export async function main(): Promise<void> {
  process.exitCode = await runProgram(process.argv.slice(2), {
    cwd: process.cwd(),
    variables: process.env,
    stdin: () => readStream(process.stdin, 'standard input'),
    out: process.stdout.on('error', failToWrite),
    // There is nowhere left to report a failure of standard error.
    err: process.stderr.on('error', () => {}),
  });
}
