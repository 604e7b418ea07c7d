import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MIB } from '../../files/capacity.ts';
import { systemCause } from '../../files/disk.ts';
import { NoAnswerError } from '../../util/errors.ts';
import type { SourceContext } from '../source.ts';

const HOW_TO_GET = {
  helm: 'https://helm.sh/docs/intro/install/',
  kustomize: 'https://kubectl.docs.kubernetes.io/installation/kustomize/',
};
export type Tool = keyof typeof HOW_TO_GET;

const MAX_OUTPUT_MIB = 64;

/** A tool ran and refused its input. The message is its stderr, with secrets not yet masked. */
export class ToolFailure extends Error {}

/** A temporary folder that holds all that a tool may read. */
export class Sandbox {
  readonly #root: string;
  readonly #context: SourceContext;

  private constructor(root: string, context: SourceContext) {
    this.#root = root;
    this.#context = context;
  }

  static async use<T>(context: SourceContext, work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const root = onDisk(() => realpathSync(mkdtempSync(join(tmpdir(), 'keelson-'))));
    try {
      return await work(new Sandbox(root, context));
    } finally {
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Writes a file that cannot be executed, and returns its path. */
  write(path: string, content: Uint8Array | string): string {
    onDisk(() => writeFileSync(this.#prepare(path), content, { mode: 0o600 }));
    return path;
  }

  link(path: string, target: string): void {
    onDisk(() => symlinkSync(target, this.#prepare(path)));
  }

  /** Runs a tool without a shell, and gives what it printed. Throws a `ToolFailure`. */
  async run(tool: Tool, args: readonly string[], folder = '.'): Promise<string> {
    const { signal } = this.#context;
    signal?.throwIfAborted();
    if (args.some((arg) => arg.includes('\0'))) throw new ToolFailure('an argument holds a NUL character');
    const child = spawn(tool, args, {
      cwd: join(this.#root, folder),
      env: this.#environment(),
      stdio: ['ignore', 'pipe', 'pipe'],
      // helm catches SIGTERM, and goes on rendering.
      killSignal: 'SIGKILL',
      ...(signal && { signal }),
    });
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    let bytesLeft = MAX_OUTPUT_MIB * MIB;
    const stop = (): void => {
      child.kill('SIGKILL');
      // If the tool is a wrapper script, its own child still holds the pipes.
      for (const pipe of child.stdio) pipe?.destroy();
    };
    const collect = (chunks: Buffer[]) => (chunk: Buffer) =>
      (bytesLeft -= chunk.length) < 0 ? stop() : chunks.push(chunk);
    child.stdout.on('data', collect(stdout));
    child.stderr.on('data', collect(stderr));
    let spawnError: Error | undefined;
    child.on('error', (error) => {
      spawnError = error;
      if (child.pid !== undefined) stop();
    });
    await new Promise((resolve) => child.on('close', resolve));

    signal?.throwIfAborted();
    if (spawnError) throw cannotRun(tool, spawnError);
    if (bytesLeft < 0) throw new ToolFailure(`it printed more than ${MAX_OUTPUT_MIB} MiB`);
    if (child.signalCode) throw new NoAnswerError(`${tool} was ended by ${child.signalCode}`);
    if (child.exitCode === 0) return Buffer.concat(stdout).toString();
    const message = Buffer.concat(stderr).toString().replaceAll(`${this.#root}/`, '').trim();
    throw new ToolFailure(message || `it exited with ${child.exitCode}`);
  }

  #prepare(path: string): string {
    const absolute = join(this.#root, path);
    mkdirSync(dirname(absolute), { recursive: true });
    return absolute;
  }

  /** An empty home has no plugins, repositories, credentials or kubeconfig. */
  #environment(): Record<string, string> {
    const home = join(this.#root, 'home');
    const folders = ['XDG', 'HELM'].flatMap((owner) =>
      ['CACHE', 'CONFIG', 'DATA'].map((use) => [`${owner}_${use}_HOME`, join(home, owner, use)] as const),
    );
    return {
      PATH: this.#context.variables?.PATH ?? '',
      HOME: home,
      ...Object.fromEntries(folders),
      KUBECONFIG: join(home, 'no-kubeconfig'),
      TMPDIR: this.#root,
      LC_ALL: 'C',
      TZ: 'UTC',
      HELM_NO_PLUGINS: '1',
      // kustomize fetches with git, which this leaves no protocol to use.
      GIT_ALLOW_PROTOCOL: 'none',
    };
  }
}

function cannotRun(tool: Tool, error: NodeJS.ErrnoException): NoAnswerError {
  const cause = error.code === 'ENOENT' ? 'it is not on PATH' : systemCause(error);
  return new NoAnswerError(`cannot run ${tool}: ${cause}`, `install ${tool}: ${HOW_TO_GET[tool]}`);
}

function onDisk<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const hint = 'helm and kustomize run on a copy there; TMPDIR chooses the folder';
    throw new NoAnswerError(`cannot write to the temporary folder: ${systemCause(error)}`, hint);
  }
}
