import type { Variables } from '../files/variables.ts';

/** Where to connect and as whom: one context of a kubeconfig, with its paths made absolute. */
export interface Target {
  /** For messages: `context prod`, or `the pod's service account`. */
  label: string;
  namespace: string;
  server: URL;
  cluster: ClusterEntry;
  user: UserEntry;
}

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  'disable-compression'?: boolean;
  extensions?: { name?: string; extension?: unknown }[];
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  exec?: ExecEntry;
  'auth-provider'?: { name?: string; config?: { 'id-token'?: string } };
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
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
