// Runs a kubeconfig's credential plugin, such as `aws eks get-token` or kubelogin, as client-go's
// `Authenticator.refreshCredsLocked` does. client-node's runner cannot show a login code, take input or be stopped.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { systemCause } from '../files/disk.ts';
import { tryParseJson } from '../yaml/json-text.ts';
import { ClusterError, oneLine } from './errors.ts';
import type { ExecEntry } from './kubeconfig-file.ts';
import type { SessionOptions, Target } from './target.ts';

export interface PluginCredentials {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
}

const API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'];
const UNATTENDED_TIMEOUT_MS = 120_000;

export async function runExecPlugin(
  exec: ExecEntry,
  target: Target,
  ca: Buffer | undefined,
  { env, stderr, signal }: SessionOptions,
): Promise<PluginCredentials> {
  // Arguments and variables that were put in the command may hold a token.
  const plugin = `the credential plugin ${exec.command?.replace(/[\s=].*/s, ' …') ?? '(no command)'} of ${target.label}`;
  const failure = (cause: string, hint = 'log in again, and check that kubectl works with this context'): Error =>
    new ClusterError(`${plugin} ${cause}`, hint);
  const mode = exec.interactiveMode || 'IfAvailable';
  const interactive = mode !== 'Never' && stderr !== undefined && isatty(0);
  const repair = 'correct it in the kubeconfig';
  if (!exec.command) throw failure('cannot be run', repair);
  if (!API_VERSIONS.includes(exec.apiVersion!))
    throw failure(`needs the apiVersion ${API_VERSIONS.join(' or ')}`, repair);
  if (!INTERACTIVE_MODES.includes(mode)) throw failure(`has the unknown interactiveMode ${mode}`, repair);
  if (mode === 'Always' && !interactive) {
    throw failure('has interactiveMode Always, but standard input is not a terminal', 'run keelson in a terminal');
  }

  const child = spawn(exec.command, exec.args ?? [], {
    env: {
      ...env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(exec, target, ca, interactive)),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', stderr?.isTTY ? 'inherit' : 'pipe'],
    signal,
  });
  let messages = '';
  child.stderr?.setEncoding('utf8').on('data', (part: string) => (stderr ? stderr.write(part) : (messages += part)));
  const onTimeout = (): void => {
    child.emit('error', new Error(`it did not finish in ${UNATTENDED_TIMEOUT_MS / 1000} s`));
    child.stdout!.destroy();
    child.kill('SIGKILL');
  };
  // Someone at a terminal may take their time to log in.
  const deadline = interactive || stderr?.isTTY ? undefined : setTimeout(onTimeout, UNATTENDED_TIMEOUT_MS);
  let output: string;
  try {
    // Not 'close': a browser that the plugin started may hold its standard error for hours.
    const [printed, [code, killedBy]] = await Promise.all([text(child.stdout!), once(child, 'exit')]);
    if (code !== 0) throw new Error(oneLine(messages) || `it ended with ${killedBy ?? `exit code ${code}`}`);
    output = printed;
  } catch (error) {
    if (!('errno' in (error as Error))) throw failure(`failed: ${(error as Error).message}`);
    const hint = exec.installHint ? oneLine(exec.installHint) : 'install it and put it on PATH';
    throw new ClusterError(`cannot run ${plugin}: ${systemCause(error)}`, hint);
  } finally {
    clearTimeout(deadline);
    (child.stderr as Socket | null)?.unref();
  }

  // A parser's error is dropped, since it would quote the output, which may be a token.
  const { apiVersion, status } = (tryParseJson(output) ?? {}) as { apiVersion?: string; status?: PluginCredentials };
  if (!status?.token && !(status?.clientCertificateData && status.clientKeyData))
    throw failure('printed no credentials');
  if (apiVersion !== exec.apiVersion) throw failure(`did not answer in ${exec.apiVersion}`, repair);
  return status;
}

function execInfo(exec: ExecEntry, { cluster }: Target, ca: Buffer | undefined, interactive: boolean): object {
  const extensions: { name?: string; extension?: unknown }[] = cluster.extensions ?? [];
  const clusterInfo = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: extensions.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
  const spec = { interactive, ...(exec.provideClusterInfo && { cluster: clusterInfo }) };
  return { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec };
}
