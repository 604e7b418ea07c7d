// Everything that keelson sends to a cluster goes through `Transport.send`.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject } from '../util/json.ts';
import { parseJson, writeJson } from '../yaml/json-text.ts';
import { type ClusterError, connectionError, refusalError, strangeReplyError } from './errors.ts';
import { exchange, type Message, type RawReply } from './exchange.ts';
import { limitConcurrency } from './limit.ts';
import { retryDelay } from './retry.ts';
import { openSession, type Session } from './session.ts';
import type { SessionOptions, Target } from './target.ts';

export interface Request {
  /** What it is for, to follow "cannot": `list pods in shop`. */
  purpose: string;
  path: string;
  query?: Readonly<Record<string, string | undefined>>;
  accept?: string;
  /** It is expected to fail, so an error from the server is final. */
  once?: boolean;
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
  readonly #inTurn = limitConcurrency(CONCURRENCY);
  readonly #closing = new AbortController();
  readonly #opened: Session[] = [];
  #session: Promise<Session> | undefined;

  constructor(target: Target, options: TransportOptions) {
    this.#target = target;
    this.#options = options;
    setMaxListeners(0, this.#closing.signal);
  }

  /** The server's last word, whatever its status. A request keeps its turn while it waits to retry. */
  send(request: Request): Promise<Reply> {
    return this.#inTurn(async () => {
      const message = toMessage(request, this.#target);
      const session = (this.#session ??= this.#open());
      let reply = await this.#persist(message, await session, request.once);
      if (reply.status === 401 && this.#canRenew()) {
        // Requests that were refused together renew the credentials once.
        if (this.#session === session) this.#session = this.#open();
        reply = await this.#persist(message, await this.#session, request.once);
      }
      return { status: reply.status, body: parseBody(reply.text), warnings: reply.warnings };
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
    if (status < 400) return strangeReplyError(this.#target, purpose);
    return refusalError(this.#target, purpose, status, typeof body?.message === 'string' ? body.message : undefined);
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

  #canRenew(): boolean {
    return Boolean(this.#target.user.exec ?? this.#target.user.tokenFile);
  }

  async #persist(message: Message, session: Session, once = false): Promise<RawReply> {
    const { signal } = this.#closing;
    const { timeoutMs = TIMEOUT_MS } = this.#options;
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      const outcome = await exchange(message, session, { timeoutMs, signal }).catch((error: Error) => error);
      const delay = once ? undefined : retryDelay(outcome, attempt);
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

function parseBody(text: string): JsonObject | undefined {
  try {
    const body = parseJson(text);
    return isObject(body) ? body : undefined;
  } catch {
    return undefined;
  }
}
