import { isUtf8 } from 'node:buffer';
import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { SourceText } from '../../files/source-text.ts';
import { InputError, warningAt, type Finding } from '../../findings/finding.ts';
import { joinOutputs, type Output } from '../../kube/output.ts';
import { emptyFile, toManifests } from '../../kube/read.ts';
import { dataSlips } from '../../kube/slips.ts';
import type { Masker } from '../../secrets/masker.ts';
import { readDocuments } from '../../yaml/read.ts';
import { sourced, type Span } from '../../yaml/sourced.ts';
import { input, sourceAt, type Source } from '../source.ts';
import { failureAt } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { withoutSecrets, type NamedBytes } from './errors.ts';
import { Imports } from './imports.ts';

export interface JsonnetVariable {
  name: string;
  value: string;
  isCode: boolean;
}

/** Argo CD's `ApplicationSourceJsonnet`. */
export interface JsonnetOptions {
  /** The line that names the source. */
  at: Span;
  extVars: readonly JsonnetVariable[];
  tlas: readonly JsonnetVariable[];
  /** Folders in the file's tree. The last is searched first. */
  libraries: readonly string[];
}

const COPY = 'repository';

/** Runs `jsonnet` on a copy of a file and of all that it imports. It gives one object, or a list of them. */
export function jsonnetSource(file: Place, options: JsonnetOptions): Source {
  const imports = input(file, (place) => importsOf(place, options));
  return sourceAt(options.at, () => ({
    dependencies: () => imports.dependencies(),
    async render(context) {
      const files = Array.from(imports.read(), (path): NamedBytes => [path, file.tree.readBytes(path)]);
      const contents = files.map(([path, bytes]): NamedBytes => [file.tree.display(path), bytes]);
      const printed = await Sandbox.use(context, (sandbox) => {
        for (const [path, bytes] of files) sandbox.write(`${COPY}/${path}`, bytes);
        return sandbox.run('jsonnet', argumentsFor(file, options), COPY);
      }).catch((error: unknown) => {
        if (!(error instanceof ToolFailure)) throw error;
        const message = withoutSecrets(error.message, contents, [...options.extVars, ...options.tlas], context.masker);
        throw new InputError([failureAt(topOf(file), 'jsonnet', message)]);
      });
      const findings = slipsIn(contents);
      return joinOutputs([{ manifests: [], findings }, objectsIn(printed, topOf(file), context.masker)]);
    },
  }));
}

/** jsonnet replaces the bytes that are not UTF-8, except in `importbin`. */
function slipsIn(files: readonly NamedBytes[]): Finding[] {
  const mayBeBinary = files.some(([, bytes]) => Buffer.from(bytes).includes('importbin'));
  return files.flatMap(([file, bytes]) => {
    const slips = dataSlips(file, bytes);
    if (slips.length > 0 || mayBeBinary || isUtf8(bytes)) return slips;
    const message = 'this file is not UTF-8, so jsonnet garbles its text';
    return warningAt({ file, line: 1, column: 1 }, 'encoding', message, 'save it as UTF-8');
  });
}

function importsOf({ tree, path }: Place, { libraries, extVars, tlas }: JsonnetOptions): Set<string> {
  const imports = new Imports(
    tree,
    libraries.map((folder) => tree.realPath(folder)),
  );
  imports.addFile(path);
  for (const { name, value, isCode } of [...extVars, ...tlas]) if (isCode) imports.addCode(value, '.', name);
  return imports.files;
}

function argumentsFor({ tree, path }: Place, { at, libraries, extVars, tlas }: JsonnetOptions): string[] {
  const flags = (prefix: string, variables: readonly JsonnetVariable[]): string[] =>
    variables.flatMap(({ name, value, isCode }) => {
      if (/^-|=/.test(name)) throw invalidAt(at, 'jsonnet', 'the name of a variable cannot start with - or hold =');
      return [`--${prefix}-${isCode ? 'code' : 'str'}`, `${name}=${value}`];
    });
  const search = libraries.flatMap((folder) => ['--jpath', `./${tree.realPath(folder)}`]);
  return [...search, ...flags('ext', extVars), ...flags('tla', tlas), `./${path}`];
}

function objectsIn(printed: string, at: Span, masker: Masker): Output {
  const value = readDocuments(new SourceText('jsonnet.json', printed))[0]?.value ?? null;
  const hint = 'if it is to render nothing, give []';
  if (value === null)
    return { manifests: [], findings: [{ ...emptyFile(at.source.name, 'this program gives null'), hint }] };
  const output = joinOutputs((Array.isArray(value) ? value : [value]).map((it) => toManifests(sourced(it, at))));
  for (const manifest of output.manifests) masker.addObject(manifest.value);
  return output;
}

/** An empty span, since the file's first line has nothing to do with any one object. */
function topOf({ tree, path }: Place): Span {
  return { source: new SourceText(tree.display(path), ''), start: 0, end: 0 };
}
