import { posix } from 'node:path';
import type { FileTree } from '../../files/tree.ts';
import { FileError } from '../../util/errors.ts';

const SPACE = String.raw`(?:\s|(?:\/\/|#)[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*`;
const LITERAL = String.raw`@"(?:[^"]|"")*"|@'(?:[^']|'')*'|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;
/** Jsonnet imports only literal paths. This also matches in comments and strings: it may find too many, and never too few. */
const IMPORT = new RegExp(`import(?=(str|bin)?${SPACE}(${LITERAL}))`, 'g');
const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const MAX_FILES = 20_000;

/** Finds the files that Jsonnet code can read, as go-jsonnet's `FileImporter` does. Throws if it could read outside the tree. */
export class Imports {
  readonly files = new Set<string>();
  readonly #tree: FileTree;
  readonly #libraries: readonly string[];
  readonly #followed = new Set<string>();

  /** Of `libraries`, the last is searched first. */
  constructor(tree: FileTree, libraries: readonly string[]) {
    this.#tree = tree;
    this.#libraries = libraries.toReversed();
  }

  addFile(path: string): void {
    if (this.#followed.has(path)) return;
    if (this.#followed.add(path).size > MAX_FILES) throw new FileError(`the Jsonnet imports over ${MAX_FILES} files`);
    this.files.add(path);
    this.addCode(Buffer.from(this.#tree.readBytes(path)).toString(), posix.dirname(path), this.#tree.display(path));
  }

  addCode(code: string, folder: string, name: string): void {
    for (const [, isData, literal] of code.matchAll(IMPORT)) {
      for (const path of this.#resolve(unquoted(literal!), folder, name)) {
        if (isData) this.files.add(path);
        else this.addFile(path);
      }
    }
  }

  /** A missing file is jsonnet's to report, if it ever evaluates the import. */
  #resolve(written: string, folder: string, importer: string): string[] {
    // Through a folder that is missing, `gone/../a` finds nothing, and the search goes on.
    const hasDetour = /(^|\/)\.\.(\/|$)/.test(written.replace(/^(\.\.?\/)+/, ''));
    const found: string[] = [];
    for (const start of [folder, ...this.#libraries]) {
      const path = posix.join(start, written);
      if (posix.isAbsolute(written) || /^\.\.(\/|$)/.test(path))
        throw new FileError(`${importer} imports ${written}, which is outside the repository`);
      if (/[\\\0]/.test(path) || this.#tree.kind(path) !== 'file') continue;
      found.push(path);
      if (!hasDetour) break;
    }
    return found;
  }
}

function unquoted(literal: string): string {
  if (literal.startsWith('@')) return literal.slice(2, -1).replaceAll(literal[1]!.repeat(2), literal[1]!);
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-fA-F]{4})|([^]))/g, (_, code: string | undefined, character: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[character] ?? character),
    );
}
