#!/usr/bin/env node
import { buffer } from 'node:stream/consumers';
import { systemCause } from '../files/disk.ts';
import { Exit } from './exit.ts';
import { runProgram } from './program.ts';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has all that it wants.
  if (error.code === 'EPIPE') return;
  process.stderr.write(`error: cannot write the output: ${systemCause(error)}\n`);
  process.exit(Exit.noAnswer);
});
process.stderr.on('error', () => {});

// Setting the code, rather than exiting, lets a slow pipe drain.
process.exitCode = await runProgram(process.argv.slice(2), {
  cwd: process.cwd(),
  variables: process.env,
  stdin: () => buffer(process.stdin),
  out: process.stdout,
  err: process.stderr,
});
