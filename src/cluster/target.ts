import type { Variables } from '../files/variables.ts';
import type { ClusterEntry, UserEntry } from './kubeconfig-file.ts';

/** Where to connect and as whom: one context of a kubeconfig, with its paths made absolute. */
export interface Target {
  /** For messages: `context prod`, or `the pod's service account`. */
  label: string;
  namespace: string;
  server: URL;
  cluster: ClusterEntry;
  user: UserEntry;
}

/** What opening a session may use of the process. */
export interface SessionOptions {
  env: Variables;
  /** Gets a credential plugin's messages while it runs. Without it they are quoted if it fails, and it cannot prompt. */
  stderr?: { write(text: string): unknown; readonly isTTY?: boolean } | undefined;
  signal: AbortSignal;
}

/** A URL's host as a socket wants it: an IPv6 address loses its brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}
