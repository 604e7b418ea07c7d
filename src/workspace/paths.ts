import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { passedOverIn } from '../app/misnamed.ts';
import { decodeText } from '../files/decode.ts';
import { systemCause } from '../files/disk.ts';
import { expectPath } from '../files/path-text.ts';
import { readBounded } from '../files/read.ts';
import { openRepository, type Place } from '../files/repository.ts';
import { SourceText } from '../files/source-text.ts';
import { hasLostValues, isBlank, isCutShort } from '../kube/resemblance.ts';
import { manifestPaths } from '../sources/manifests.ts';
import { FileError } from '../util/errors.ts';
import { textAt } from '../util/field-path.ts';
import { readYaml } from '../yaml/read.ts';
import type { InputOptions } from './options.ts';

const STDIN = '-';

/** Opens the paths that the user gave. Unless `confined`, these may lie anywhere, unlike the paths that their files name. */
export class GivenPaths {
  readonly cwd: string;
  readonly #stdin: InputOptions['stdin'];
  /** Set where the paths are confined to the repository. */
  readonly #home: Place | undefined;
  readonly #skip: ((file: string, reason: string) => void) | undefined;
  #stdinTaken = false;

  constructor(
    { cwd = '.', stdin, confined }: InputOptions,
    home?: Place,
    skip?: (file: string, reason: string) => void,
  ) {
    this.#skip = skip;
    this.cwd = resolve(cwd);
    this.#stdin = stdin;
    this.#home = home ?? (confined ? openRepository(this.cwd, this.cwd) : undefined);
  }

  isFolder(path: string): boolean {
    return path !== STDIN && this.#attempt(path, (absolute) => statSync(absolute).isDirectory());
  }

  folder(path: string): Place {
    if (this.#home) return this.#confined(path, this.#home);
    return this.#attempt(path, (absolute) => openRepository(absolute, this.cwd));
  }

  async file(path: string): Promise<SourceText> {
    if (this.#home) return this.#home.tree.read(this.#confined(path, this.#home).path);
    const bytes =
      path === STDIN ? await this.#readStdin() : this.#attempt(path, (absolute) => readBounded(absolute, path));
    return new SourceText(path, decodeText(bytes, path));
  }

  /** As `file`, for an option such as `--values`. Nothing at all may be what a failed command left: a pipe is refused, and a file is named. */
  async optionFile(path: string): Promise<SourceText> {
    const source = await this.file(path);
    if (!hasLostValues(source.text)) return refuseStatus(source);
    if (!this.#home && (path === STDIN || this.#attempt(path, (absolute) => statSync(absolute).isFIFO())))
      throw new FileError(
        `${path === STDIN ? 'standard input' : path} is empty`,
        'check the command that writes to it',
      );
    this.#skip?.(path, 'it is empty');
    return source;
  }

  async #readStdin(): Promise<Uint8Array> {
    if (!this.#stdin) throw new FileError('there is no standard input to read');
    if (this.#stdinTaken) throw new FileError('standard input can be read only once');
    this.#stdinTaken = true;
    return Buffer.from(await this.#stdin());
  }

  /** The file at a path, or every YAML and JSON file below it. */
  async files(path: string): Promise<SourceText[]> {
    const folder = this.isFolder(path) ? this.folder(path) : undefined;
    const sources = folder
      ? manifestPaths(folder).map((file) => refuseStatus(folder.tree.read(file)))
      : [await this.optionFile(path)];
    for (const { name, text } of sources) if (isBlank(text) || isCutShort(text)) this.#skip?.(name, 'it is empty');
    for (const { file, reason } of folder ? passedOverIn(folder) : []) this.#skip?.(file, reason);
    return sources;
  }

  #confined(path: string, { tree, path: home }: Place): Place {
    return { tree, path: tree.join(home, path) };
  }

  #attempt<T>(path: string, operation: (absolute: string) => T): T {
    try {
      return operation(resolve(this.cwd, path));
    } catch (error) {
      expectPath(path);
      if (error instanceof FileError) throw error;
      throw new FileError(`cannot read ${path}: ${systemCause(error)}`);
    }
  }
}

/** What curl saves when the API server refuses it has a kind, and would pass for a cluster with nothing in it. */
function refuseStatus(source: SourceText): SourceText {
  if (!/kind"?: *"?Status\b/.test(source.text)) return source;
  const status = readYaml(source, 'kubectl').documents.find(
    ({ value }) => textAt(value, 'apiVersion') === 'v1' && textAt(value, 'kind') === 'Status',
  );
  if (!status) return source;
  // Its message is left out, since no masker has seen it.
  const reason = textAt(status.value, 'reason');
  throw new FileError(
    `${source.name} holds an API server's error${/^[A-Za-z]+$/.test(reason) ? ` (${reason})` : ''} in the place of objects`,
    'correct the request that wrote it, and save its answer again',
  );
}
