import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onExit } from 'signal-exit';
import { MIB } from '../../files/capacity.ts';
import { systemCause } from '../../files/disk.ts';
import { temporaryFolder, type TemporaryFolder } from '../../files/temporary.ts';
import { NoAnswerError, Unsupported } from '../../util/errors.ts';
import type { SourceContext } from '../source.ts';
import { CachedRuns } from './cached-runs.ts';
import { onFreeCore } from './cores.ts';
import { asComments, LOG_RECORD } from './notices.ts';
import { stabilityOf, type Stability } from './stability.ts';

const HOW_TO_GET = {
  helm: 'https://helm.sh/docs/intro/install/',
  jsonnet: 'https://github.com/google/go-jsonnet',
  kustomize: 'https://kubectl.docs.kubernetes.io/installation/kustomize/',
};
export type Tool = keyof typeof HOW_TO_GET;

export type ToolContext = Pick<SourceContext, 'variables' | 'cache' | 'signal'>;

const MAX_OUTPUT_MIB = 64;
/** Starts a cached failure. No manifest holds a NUL. */
const FAILED = '\0';

/** A tool ran and refused its input. The message is its stderr, with secrets not yet masked. */
export class ToolFailure extends Error {
  /** Its stdout. */
  readonly printed: string;

  constructor(message: string, printed = '') {
    super(message);
    this.printed = printed;
  }
}

/**
 * A temporary folder that holds all that a tool may read, which makes its content the key of the tool's output in the
 * cache. Nothing is written until a tool has to run.
 */
export class Sandbox {
  readonly #context: ToolContext;
  /** Every write and run so far. */
  readonly #history: (Uint8Array | string)[] = [];
  /** Those that have not happened on disk yet. A run that the cache answered is one, since it may write files. */
  readonly #pending: (() => unknown)[] = [];
  readonly #folders = new Set<string>();
  #created: TemporaryFolder | undefined;

  private constructor(context: ToolContext) {
    this.#context = context;
  }

  static async use<T>(context: ToolContext, work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const sandbox = new Sandbox(context);
    try {
      return await work(sandbox);
    } finally {
      sandbox.#created?.remove();
    }
  }

  /** Writes a file that cannot be executed, and returns its path. */
  write(path: string, content: Uint8Array | string): string {
    this.#history.push('write', path, content);
    this.#pending.push(() => onDisk(() => writeFileSync(this.#prepare(path), content, { mode: 0o600 })));
    return path;
  }

  link(path: string, target: string): void {
    this.#history.push('link', path, target);
    this.#pending.push(() => onDisk(() => symlinkSync(target, this.#prepare(path))));
  }

  /**
   * Runs a tool without a shell, and gives what it printed. Throws a `ToolFailure`.
   * A failure may be the machine's, so one is cached only if `isOfInput` knows its message.
   */
  async run(
    tool: Tool,
    args: readonly string[],
    folder = '.',
    isOfInput?: (message: string) => boolean,
  ): Promise<string> {
    const { cache, signal } = this.#context;
    signal?.throwIfAborted();
    const start = (): Promise<string> => this.#spawn(tool, args, folder);
    this.#pending.push(start);
    if (!cache) return this.#catchUp();

    const runs = CachedRuns.in(cache);
    const tools: Tool[] = args.some((arg) => arg.startsWith('--enable-helm')) ? [tool, 'helm'] : [tool];
    const versions = await Promise.all(tools.map((it) => this.#version(it, runs)));
    if (versions.includes(undefined)) return this.#catchUp();
    this.#history.push('run', tool, folder, `${args.length}`, ...args, versions.join());
    const stability = (): Stability => (tools.includes('helm') ? stabilityOf(this.#history) : 'stable');
    const asText = (error: unknown): string => {
      if (error instanceof ToolFailure && isOfInput?.(error.message)) return FAILED + error.message;
      throw error;
    };
    const key = [JSON.stringify(environmentIn('')), LOG_RECORD.source, ...this.#history];
    const text = await runs.output(key, stability, () => this.#catchUp().catch(asText));
    if (text.startsWith(FAILED)) throw new ToolFailure(text.slice(FAILED.length));
    return text;
  }

  /** Undefined if the tool does not say. Running it then shows what is wrong, if anything is. */
  #version(tool: Tool, runs: CachedRuns): Promise<Uint8Array | undefined> {
    const ask = (): Promise<string> =>
      Sandbox.use(this.#context, (empty) => empty.#spawn(tool, [tool === 'jsonnet' ? '--version' : 'version'], '.'));
    return runs.version(tool, this.#context.variables?.PATH ?? '', ask).catch(() => undefined);
  }

  /** Gives what the last step, which is a run, printed. */
  #catchUp(): Promise<string> {
    return onFreeCore(async () => {
      let printed: unknown;
      for (const step of this.#pending.splice(0)) printed = await step();
      return printed as string;
    });
  }

  get #root(): string {
    return (this.#created ??= onDisk(() => temporaryFolder('keelson-'))).path;
  }

  async #spawn(tool: Tool, args: readonly string[], folder: string): Promise<string> {
    const { signal } = this.#context;
    signal?.throwIfAborted();
    if (args.some((arg) => arg.includes('\0'))) throw new ToolFailure('an argument holds a NUL character');
    const child = spawn(tool, args, {
      cwd: join(this.#root, folder),
      env: { PATH: this.#context.variables?.PATH ?? '', ...environmentIn(this.#root) },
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
    const forget = onExit(stop);
    await new Promise((resolve) => child.on('close', resolve));
    forget();

    signal?.throwIfAborted();
    if (spawnError) throw cannotRun(tool, spawnError);
    if (bytesLeft < 0) throw new ToolFailure(`it printed more than ${MAX_OUTPUT_MIB} MiB`);
    if (child.signalCode) throw new NoAnswerError(`${tool} was ended by ${child.signalCode}`);
    const message = Buffer.concat(stderr).toString().replaceAll(`${this.#root}/`, '').trim();
    if (child.exitCode === 0) return (tool === 'jsonnet' ? '' : asComments(message)) + Buffer.concat(stdout).toString();
    throw new ToolFailure(message || `it exited with ${child.exitCode}`, Buffer.concat(stdout).toString());
  }

  #prepare(path: string): string {
    const absolute = join(this.#root, path);
    const folder = dirname(absolute);
    if (!this.#folders.has(folder)) mkdirSync(folder, { recursive: true });
    this.#folders.add(folder);
    return absolute;
  }
}

/** An empty home has no plugins, repositories, credentials or kubeconfig. */
function environmentIn(root: string): Record<string, string> {
  const home = join(root, 'home');
  const folders = ['XDG', 'HELM'].flatMap((owner) =>
    ['CACHE', 'CONFIG', 'DATA'].map((use) => [`${owner}_${use}_HOME`, join(home, owner, use)] as const),
  );
  return {
    HOME: home,
    ...Object.fromEntries(folders),
    KUBECONFIG: join(home, 'no-kubeconfig'),
    TMPDIR: root,
    LC_ALL: 'C',
    TZ: 'UTC',
    // Collecting garbage half as often saves helm about a quarter of its time on large values.
    GOGC: '200',
    HELM_NO_PLUGINS: '1',
    // kustomize fetches with git, which this leaves no protocol to use.
    GIT_ALLOW_PROTOCOL: 'none',
    // Should a URL ever get past keelson's checks, nothing listens on this port.
    HTTP_PROXY: 'http://127.0.0.1:0',
    HTTPS_PROXY: 'http://127.0.0.1:0',
  };
}

function cannotRun(tool: Tool, error: NodeJS.ErrnoException): Error {
  // Few have jsonnet, and one file of it must not fail their review.
  if (tool === 'jsonnet' && error.code === 'ENOENT')
    return new Unsupported('its source is Jsonnet, and jsonnet is not on PATH');
  const cause = error.code === 'ENOENT' ? 'it is not on PATH' : systemCause(error);
  return new NoAnswerError(`cannot run ${tool}: ${cause}`, `install ${tool}: ${HOW_TO_GET[tool]}`);
}

function onDisk<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (error instanceof NoAnswerError) throw error;
    const hint = 'helm and kustomize run on a copy there; TMPDIR chooses the folder';
    throw new NoAnswerError(`cannot write to the temporary folder: ${systemCause(error)}`, hint);
  }
}
