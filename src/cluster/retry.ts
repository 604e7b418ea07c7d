// Every request is a read or a dry run, so any of them may safely be sent again.
import type { RawReply } from './exchange.ts';

const ATTEMPTS = 4;
const ATTEMPTS_WHEN_THROTTLED = 10;
const FIRST_DELAY_MS = 100;
const MAX_BACKOFF_MS = 2000;
const MAX_WAIT_MS = 60_000;
const TRANSIENT_STATUSES = new Set([429, 500, 502, 503, 504]);
const TRANSIENT_CODES = new Set(['ECONNRESET', 'EPIPE', 'EAI_AGAIN']);

/** How many milliseconds to wait before another attempt, or undefined if this outcome is final. */
export function retryDelay(
  outcome: Pick<RawReply, 'status' | 'retryAfter'> | NodeJS.ErrnoException,
  attempt: number,
): number | undefined {
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), MAX_BACKOFF_MS);
  if (outcome instanceof Error)
    return attempt < ATTEMPTS && TRANSIENT_CODES.has(outcome.code ?? '') ? backoff : undefined;

  const { status, retryAfter = '' } = outcome;
  if (!TRANSIENT_STATUSES.has(status)) return undefined;
  if (attempt >= (status === 429 ? ATTEMPTS_WHEN_THROTTLED : ATTEMPTS)) return undefined;
  const delay = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : backoff;
  // Give up rather than retry sooner than Retry-After allows.
  return delay <= MAX_WAIT_MS ? delay : undefined;
}
