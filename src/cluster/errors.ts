import { systemCause } from '../files/disk.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { Target } from './target.ts';

/** The cluster gave no answer that can be used. */
export class ClusterError extends NoAnswerError {
  override readonly name = 'ClusterError';
  /** The HTTP status; undefined if there was no reply. */
  readonly status: number | undefined;

  constructor(message: string, hint: string, status?: number) {
    super(message, hint, 'cluster');
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ClusterError {
  return error instanceof ClusterError && error.status !== undefined && statuses.includes(error.status);
}

const MAX_QUOTE_LENGTH = 500;

/** Another program's output, shortened to one line. */
export function oneLine(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}…` : line;
}

/** The server answered `purpose` ("list pods in shop") with an error. */
export function statusError(target: Target, purpose: string, status: number, detail?: string): ClusterError {
  const [cause, hint] = explainStatus(target, status);
  const quote = detail && status !== 401 ? `: ${oneLine(detail)}` : '';
  return new ClusterError(`cannot ${purpose}: ${cause} (HTTP ${status})${quote}`, hint, status);
}

function explainStatus({ label, server }: Target, status: number): [cause: string, hint: string] {
  if (status === 401) {
    return [`${server.origin} does not accept the credentials of ${label}`, 'log in again: they may have expired'];
  }
  if (status === 403) return [`forbidden for ${label}`, 'ask for that right, or choose another --context'];
  if (status === 429) return [`${server.origin} is too busy`, 'try again later'];
  if (status >= 500) return [`${server.origin} failed`, "try again, or check the cluster's health"];
  return [`${server.origin} refused`, checkServer(label)];
}

/** A reply that no API server would give, such as a login page. */
export function unexpectedReplyError({ label, server }: Target, purpose: string): ClusterError {
  const message = `cannot ${purpose}: ${server.origin} does not answer as a Kubernetes API server does`;
  return new ClusterError(message, checkServer(label));
}

function checkServer(label: string): string {
  return `check that the server of ${label} is the API server's address`;
}

/** The connection failed, or the reply was incomplete. */
export function connectionError({ label, server }: Target, proxy: URL | undefined, error: Error): ClusterError {
  // With several addresses for a name, Node reports each one's failure.
  const first: NodeJS.ErrnoException & { reason?: string } = error instanceof AggregateError ? error.errors[0] : error;
  const { code = '', reason } = first;
  const where = `${server.origin} (${label})${proxy ? ` through the proxy ${proxy.host}` : ''}`;
  if (code === 'ERR_INVALID_CHAR') {
    return new ClusterError(`the credentials of ${label} hold a line break or another stray character`, 'remove it');
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const hint = 'use a name that the certificate holds as the server, or as tls-server-name';
    return new ClusterError(`the certificate of ${where} is for another name: ${reason}`, hint);
  }
  if (/^(?!ERR_).*(CERT|SIGNATURE)/.test(code)) {
    const hint = "check the kubeconfig's certificate-authority, or get a new kubeconfig for this cluster";
    return new ClusterError(`the certificate of ${where} cannot be trusted: ${first.message}`, hint);
  }
  const cause = code === 'EPROTO' ? 'the TLS handshake failed' : (reason ?? systemCause(first));
  const hint = 'check the address, and that the cluster is up and reachable from here';
  return new ClusterError(`cannot reach ${where}: ${oneLine(cause)}`, hint);
}

/** Undefined if the server answers with an error, so that other kinds can still be read. A 401 or no reply still throws. */
export function unlessRefused<T>(read: Promise<T>): Promise<T | undefined> {
  return read.catch((error: unknown) => {
    if (error instanceof ClusterError && error.status !== undefined && error.status !== 401) return undefined;
    throw error;
  });
}
