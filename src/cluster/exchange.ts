// One request and its reply, bounded in time and size, and when to try again.
import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { promisify } from 'node:util';
import { capacity, MIB } from '../files/capacity.ts';
import type { Session } from './session.ts';

export interface Message {
  method: string;
  url: URL;
  headers: OutgoingHttpHeaders;
  body: string | undefined;
}

export interface RawReply {
  status: number;
  text: string;
  retryAfter: string | undefined;
  warnings: string[];
}

/** A reply is parsed without positions, so the heap holds one twice as large as a file. */
const MAX_REPLY_MIB = Math.min(256, (2 * capacity('fileBytes')) / MIB);
const MAX_REPLY_BYTES = MAX_REPLY_MIB * MIB;
const TOO_LARGE = `its reply is larger than ${MAX_REPLY_MIB} MiB`;
/** The deadline for a whole reply, as a multiple of the idle timeout. It stops a reply that trickles in. */
const DEADLINE_FACTOR = 4;

export async function exchange(
  { method, url, headers, body }: Message,
  session: Session,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<RawReply> {
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const options = { method, agent: session.agent, headers: { ...session.headers, ...headers }, signal };
  // `timeout` lets a proxy's agent give up on a tunnel that never opens, which our own timers cannot close.
  const request = send(url, { ...options, timeout: timeoutMs });
  let idle: NodeJS.Timeout | undefined;
  let deadline: NodeJS.Timeout | undefined;
  try {
    return await new Promise<RawReply>((resolve, reject) => {
      idle = setTimeout(() => reject(new Error(`no answer for ${timeoutMs / 1000} s`)), timeoutMs);
      const deadlineMs = DEADLINE_FACTOR * timeoutMs;
      deadline = setTimeout(() => reject(new Error(`its reply did not end in ${deadlineMs / 1000} s`)), deadlineMs);
      request.on('error', reject);
      request.on('response', (response) => void receive(response, () => idle?.refresh()).then(resolve, reject));
      request.end(body);
    });
  } catch (error) {
    request.destroy();
    throw error;
  } finally {
    clearTimeout(idle);
    clearTimeout(deadline);
  }
}

async function receive(response: IncomingMessage, onProgress: () => void): Promise<RawReply> {
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise((resolve, reject) => {
    response.on('end', resolve).on('error', reject);
    response.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) > MAX_REPLY_BYTES) reject(new Error(TOO_LARGE));
      chunks.push(chunk);
      onProgress();
    });
  });
  const bytes = Buffer.concat(chunks);
  return {
    status: response.statusCode!,
    text: (response.headers['content-encoding'] === 'gzip' ? await decompress(bytes) : bytes).toString(),
    retryAfter: response.headers['retry-after'],
    warnings: parseWarnings(response.headers.warning ?? ''),
  };
}

async function decompress(bytes: Buffer): Promise<Buffer> {
  const { gunzip } = await import('node:zlib');
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: MAX_REPLY_BYTES });
  } catch (error) {
    throw new Error(error instanceof RangeError ? TOO_LARGE : 'its reply is damaged');
  }
}

/** The texts in `299 - "text"`. Node reads a header as Latin-1, but the server writes UTF-8. */
function parseWarnings(header: string): string[] {
  const matches = Buffer.from(header, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g);
  return Array.from(matches, (match) => match[1]!.replace(/\\(.)/g, '$1'));
}

const ATTEMPTS = 4;
const ATTEMPTS_WHEN_THROTTLED = 10;
const FIRST_DELAY_MS = 100;
const MAX_BACKOFF_MS = 2000;
const MAX_WAIT_MS = 60_000;
const TRANSIENT_STATUSES = new Set([429, 500, 502, 503, 504]);
const TRANSIENT_CODES = new Set(['ECONNRESET', 'EPIPE', 'EAI_AGAIN']);

/** The milliseconds to wait before a retry, or undefined for none. Reads and dry runs are safe to repeat. */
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
