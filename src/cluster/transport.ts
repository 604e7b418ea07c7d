// Everything that keelson sends to a cluster goes through `Transport.send`.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject } from '../util/json.ts';
import { tryParseJson, writeJson } from '../yaml/json-text.ts';
import { type ClusterError, connectionError, statusError, unexpectedReplyError } from './errors.ts';
import { exchange, type Message, type RawReply, retryDelay } from './exchange.ts';
import { openSession, type Session } from './session.ts';
import type { SessionOptions, Target } from './target.ts';

export interface Request {
  /** What it is for, to follow "cannot": `list pods in shop`. */
  purpose: string;
  path: string;
  query?: Readonly<Record<string, string | undefined>>;
  accept?: string;
  /** It is expected to fail, so it is not retried. */
  noRetry?: boolean;
  /** Makes it the dry run of a write. Without this it is a GET. */
  write?: { method: 'POST' | 'PATCH'; contentType: string; body: JsonObject };
}

export interface Reply {
  status: number;
  /** Undefined unless it is a JSON object. */
  body: JsonObject | undefined;
  warnings: string[];
}

export interface TransportOptions extends Omit<SessionOptions, 'signal'> {
  /** How long the server may stay silent before a request fails; 30 seconds unless stated. */
  timeoutMs?: number;
}

const CONCURRENCY = 16;
const TIMEOUT_MS = 30_000;

export class Transport {
  readonly #target: Target;
  readonly #options: TransportOptions;
  readonly #limited = limitConcurrency(CONCURRENCY);
  readonly #closing = new AbortController();
  readonly #opened: Session[] = [];
  #session: Promise<Session> | undefined;

  constructor(target: Target, options: TransportOptions) {
    this.#target = target;
    this.#options = options;
    setMaxListeners(0, this.#closing.signal);
  }

  /** The final reply after any retries, whatever its status. A request holds its concurrency slot while it waits to retry. */
  send(request: Request): Promise<Reply> {
    return this.#limited(async () => {
      const message = toMessage(request, this.#target);
      const session = (this.#session ??= this.#open());
      let reply = await this.#sendWithRetries(message, await session, request.noRetry);
      const { exec, tokenFile } = this.#target.user;
      if (reply.status === 401 && (exec || tokenFile)) {
        // Requests that were refused together renew the credentials once.
        if (this.#session === session) this.#session = this.#open();
        reply = await this.#sendWithRetries(message, await this.#session, request.noRetry);
      }
      const body = tryParseJson(reply.text);
      return { status: reply.status, body: isObject(body) ? body : undefined, warnings: reply.warnings };
    });
  }

  /** The body of a successful reply. Anything else is an error, as is a body that is not `expected`. */
  async read(request: Request, expected: (body: JsonObject) => boolean): Promise<JsonObject> {
    const reply = await this.send(request);
    if (reply.status === 200 && reply.body && expected(reply.body)) return reply.body;
    throw this.failure(request, reply);
  }

  /** The error for a reply that the caller cannot use. */
  failure({ purpose }: Request, { status, body }: Pick<Reply, 'status' | 'body'>): ClusterError {
    if (status < 400) return unexpectedReplyError(this.#target, purpose);
    return statusError(this.#target, purpose, status, typeof body?.message === 'string' ? body.message : undefined);
  }

  /** Ends the connections and abandons every request that has not finished. */
  close(): void {
    this.#closing.abort();
    for (const { agent } of this.#opened) agent.destroy();
  }

  async #open(): Promise<Session> {
    const session = await openSession(this.#target, { ...this.#options, signal: this.#closing.signal });
    this.#opened.push(session);
    return session;
  }

  async #sendWithRetries(message: Message, session: Session, noRetry = false): Promise<RawReply> {
    const { signal } = this.#closing;
    const { timeoutMs = TIMEOUT_MS } = this.#options;
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      const outcome = await exchange(message, session, { timeoutMs, signal }).catch((error: Error) => error);
      const delay = noRetry ? undefined : retryDelay(outcome, attempt);
      if (delay !== undefined) await sleep(delay, undefined, { signal });
      else if (outcome instanceof Error) throw connectionError(this.#target, session.proxy, outcome);
      else return outcome;
    }
  }
}

/** The only place where a request gets a method, and any but GET gets `dryRun=All` with it. */
function toMessage({ path, query, accept, write }: Request, { server, cluster }: Target): Message {
  const url = new URL(server.origin);
  // Assigning the parts escapes `?` and `#`, so no path can displace the query.
  url.pathname = server.pathname.replace(/\/$/, '') + path;
  for (const [key, value] of Object.entries({ ...query, ...(write && { dryRun: 'All' }) })) {
    if (value !== undefined) url.searchParams.set(key, value);
  }
  const headers = {
    accept: accept ?? 'application/json',
    'user-agent': 'keelson',
    ...(!cluster['disable-compression'] && { 'accept-encoding': 'gzip' }),
    ...(write && { 'content-type': write.contentType }),
  };
  return { method: write?.method ?? 'GET', url, headers, body: write && writeJson(write.body) };
}

/** Runs tasks in the order given, at most `limit` at a time. */
function limitConcurrency(limit: number): <T>(task: () => Promise<T>) => Promise<T> {
  // Keyed by ticket, since taking the first of a long array would move all the others.
  const waiting = new Map<number, () => void>();
  let issued = 0;
  let admitted = limit;
  return async (task) => {
    const ticket = issued++;
    if (ticket >= admitted) await new Promise<void>((start) => waiting.set(ticket, start));
    try {
      return await task();
    } finally {
      waiting.get(admitted)?.();
      waiting.delete(admitted++);
    }
  };
}
