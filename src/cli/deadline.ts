import { Worker } from 'node:worker_threads';
import { NoAnswerError } from '../util/errors.ts';

/** How long work may overrun before the process is ended from outside. */
const GRACE_MS = 2000;

// A timer cannot fire while synchronous work holds the main thread, so a worker thread enforces the deadline too.
const WATCHDOG = `
const { message, delay } = require('node:worker_threads').workerData;
setTimeout(() => {
  require('node:fs').writeSync(2, message + '\\n');
  process.kill(process.pid, 'SIGKILL');
}, delay);`;

/** Gives up on `work` after some seconds, with `message`. */
export async function withDeadline<T>(
  seconds: number,
  message: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const delay = seconds * 1000;
  const watchdog = new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { message, delay: delay + GRACE_MS } });
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new NoAnswerError(message)), delay);
  });
  try {
    return await Promise.race([work(controller.signal), expiry]);
  } finally {
    clearTimeout(timer);
    controller.abort();
    await watchdog.terminate();
  }
}
