// Background servers that cannot outlive this process.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename, join } from 'node:path';

export interface Daemons {
  haveExited(): boolean;
  /** The last lines that each one wrote. */
  logs(): string;
  /** Kills them and removes their folder. */
  stop(): Promise<void>;
}

// Our end of the pipe closes however this process ends, even by SIGKILL, which no handler would see.
const WATCHDOG = 'read -r _; kill -KILL "$@"; sleep 1; rm -rf "$0"';

/** Runs each `[program, ...args]`, logging into `folder`, which they own from now on. */
export function startDaemons(
  folder: string,
  commands: readonly (readonly [string, ...string[]])[],
  env?: NodeJS.ProcessEnv,
): Daemons {
  const logOf = (program: string): string => join(folder, `${basename(program)}.log`);
  const daemons = commands.map(([program, ...args]) => {
    const log = openSync(logOf(program), 'w');
    const daemon = spawn(program, args, { stdio: ['ignore', log, log], env });
    closeSync(log);
    return daemon;
  });
  const pids = daemons.map((daemon) => String(daemon.pid));
  const watchdog = spawn('sh', ['-c', WATCHDOG, folder, ...pids], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const children = [watchdog, ...daemons];
  for (const child of children) child.unref();

  return {
    haveExited: () => daemons.some(hasExited),
    logs: () => commands.map(([program]) => `${program}:\n${lastLines(logOf(program))}`).join('\n'),
    async stop() {
      await Promise.all(children.map(kill));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

async function kill(child: ChildProcess): Promise<void> {
  if (hasExited(child)) return;
  child.ref();
  child.kill('SIGKILL');
  await once(child, 'exit');
}

function lastLines(file: string): string {
  return readFileSync(file, 'utf8').split('\n').slice(-15).join('\n');
}
