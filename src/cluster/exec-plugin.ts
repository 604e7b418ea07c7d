import { type ChildProcess, spawn } from 'node:child_process';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { systemCause } from '../files/disk.ts';
import type { Variables } from '../files/variables.ts';
import { ClusterError, oneLine } from './errors.ts';
import type { ExecEntry, Target } from './target.ts';

export interface PluginCredentials {
  cert?: string;
  key?: string;
  headers?: { Authorization?: string };
}

// Long enough to log in through a browser.
const TIMEOUT_MS = 120_000;

/** Runs a kubeconfig's credential plugin, such as `aws eks get-token` or kubelogin. */
export async function runExecPlugin(
  exec: ExecEntry,
  target: Target,
  ca: Buffer | undefined,
  { env, signal }: { env: Variables; signal: AbortSignal },
): Promise<PluginCredentials> {
  const pluginEnv = {
    ...env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(exec, target, ca)),
  };
  // The library's own spawn has no time limit, and leaves a plugin that prompts waiting on its input for ever.
  const execFn = (command: string, args: string[] | null): ChildProcess =>
    withDeadline(spawn(command, args ?? [], { env: pluginEnv, stdio: ['ignore', 'pipe', 'pipe'], signal }));
  const plugin = new ExecAuth();
  Object.assign(plugin, { execFn });
  const credentials: PluginCredentials = {};
  try {
    await plugin.applyAuthentication({ name: target.label, exec }, credentials);
  } catch (error) {
    throw pluginError(exec, target, error as Error);
  }
  if (credentials.headers?.Authorization || credentials.cert) return credentials;
  throw pluginError(exec, target);
}

/** Node's `timeout` option would keep keelson running to the end of it when the command does not exist. */
function withDeadline(child: ChildProcess): ChildProcess {
  const deadline = setTimeout(() => {
    child.emit('error', new Error(`it did not finish in ${TIMEOUT_MS / 1000} s`));
    child.kill('SIGKILL');
    // A browser that it started may still hold the pipes.
    for (const pipe of child.stdio) pipe?.destroy();
  }, TIMEOUT_MS);
  return child.on('close', () => clearTimeout(deadline));
}

function execInfo(exec: ExecEntry, { cluster }: Target, ca: Buffer | undefined): object {
  const clusterInfo = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
  const spec = { interactive: false, ...(exec.provideClusterInfo && { cluster: clusterInfo }) };
  return { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec };
}

function pluginError(exec: ExecEntry, { label }: Target, error?: Error): ClusterError {
  const plugin = `the credential plugin ${exec.command ?? '(no command)'} of ${label}`;
  const tryIt = 'log in again, and check that kubectl works with this context';
  // A parser's message would quote the output, which may be a token.
  if (error === undefined || error instanceof SyntaxError || error instanceof TypeError) {
    return new ClusterError(`${plugin} printed no credentials`, tryIt);
  }
  if ('errno' in error) {
    const hint = exec.installHint ? oneLine(exec.installHint) : 'install it and put it on PATH';
    return new ClusterError(`cannot run ${plugin}: ${systemCause(error)}`, hint);
  }
  return new ClusterError(`${plugin} failed: ${oneLine(error.message) || 'it gave no reason'}`, tryIt);
}
