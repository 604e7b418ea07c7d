// Every request is a read or a dry run, so any of them may safely be sent again.
import type { RawReply } from './exchange.ts';

const ATTEMPTS = 4;
const ATTEMPTS_WHEN_THROTTLED = 10;
const FIRST_DELAY_MS = 100;
const LONGEST_BACKOFF_MS = 2000;
const LONGEST_WAIT_MS = 60_000;
const PASSING_STATUSES = new Set([429, 500, 502, 503, 504]);
const CUT_CONNECTION = new Set(['ECONNRESET', 'EPIPE', 'EAI_AGAIN']);

/** How many milliseconds to wait before another attempt, or undefined if this outcome is final. */
export function retryDelay(
  outcome: Pick<RawReply, 'status' | 'retryAfter'> | NodeJS.ErrnoException,
  attempt: number,
): number | undefined {
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS);
  if (outcome instanceof Error)
    return attempt < ATTEMPTS && CUT_CONNECTION.has(outcome.code ?? '') ? backoff : undefined;

  const { status, retryAfter = '' } = outcome;
  if (!PASSING_STATUSES.has(status)) return undefined;
  if (attempt >= (status === 429 ? ATTEMPTS_WHEN_THROTTLED : ATTEMPTS)) return undefined;
  const delay = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : backoff;
  // Coming back sooner than the server asked would add to its trouble.
  return delay <= LONGEST_WAIT_MS ? delay : undefined;
}
