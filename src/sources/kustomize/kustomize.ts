import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { SourceText } from '../../files/source-text.ts';
import { InputError } from '../../findings/finding.ts';
import type { Masker } from '../../secrets/masker.ts';
import { isObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { nodeAt, type Sourced, type Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { input, sourceAt, type Source } from '../source.ts';
import { errorIn, failureAt, readOutput } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { BuildInputs } from './build-inputs.ts';
import { editCommands, withAdditions, type KustomizeEdits } from './edits.ts';
import { fieldsOf, generatorInputs, strings } from './kustomization.ts';

interface Build {
  inputs: BuildInputs;
  folder: string;
  /** The kustomization's new text, if the edits added to it. */
  rewritten: { file: string; text: string } | undefined;
}

const COPY = 'repository';

/** Runs `kustomize build` on a copy of the files that it needs. Its objects and errors are reported at `at`. */
export function kustomizeSource(folder: Place, at: Span, edits: KustomizeEdits = {}): Source {
  const build = input(folder, (place) => planBuild(place, edits, at));
  return sourceAt(at, () => ({
    dependencies: () => build.dependencies(),
    async render(context) {
      const planned = build.read();
      const printed = await Sandbox.use(context, (sandbox) => run(planned, edits, sandbox)).catch((error: unknown) => {
        throw error instanceof ToolFailure ? explain(error, planned.inputs, at, context.masker) : error;
      });
      return readOutput('kustomize', printed, () => at, context.masker);
    },
  }));
}

function planBuild({ tree, path }: Place, edits: KustomizeEdits, at: Span): Build {
  const inputs = new BuildInputs(tree);
  try {
    const { folder, file, document } = inputs.open(path);
    const edited = withAdditions(document, edits, at);
    inputs.addKustomization(edited, folder);
    if (inputs.findings.length > 0) throw new InputError(inputs.findings);
    return { inputs, folder, rewritten: edited === document ? undefined : { file, text: writeYaml(edited.value) } };
  } finally {
    for (const read of inputs.tree.reads) tree.reads.add(read);
  }
}

async function run(build: Build, edits: KustomizeEdits, sandbox: Sandbox): Promise<string> {
  const folder = posix.join(COPY, build.folder);
  copy(build, sandbox);
  for (const command of editCommands(edits)) await sandbox.run('kustomize', command, folder);
  return sandbox.run('kustomize', ['build', '.'], folder);
}

/** Links stay links, because kustomize's load restrictor checks a file's real path. None of them leaves the repository. */
function copy({ inputs, rewritten }: Build, sandbox: Sandbox): void {
  const { storage, reads } = inputs.tree;
  for (const path of reads) {
    const kind = storage.kind(path);
    if (kind === 'file') sandbox.write(posix.join(COPY, path), storage.read(path));
    if (kind === 'link') sandbox.link(posix.join(COPY, path), storage.target(path));
  }
  if (rewritten) sandbox.write(posix.join(COPY, rewritten.file), rewritten.text);
}

function explain({ message }: ToolFailure, inputs: BuildInputs, at: Span, masker: Masker): InputError {
  learnSecrets(inputs, masker);
  const text = errorIn(message).replace(new RegExp(`(?<![\\w/.-])${COPY}/`, 'g'), '');
  return new InputError([failureAt(at, 'kustomize', masker.text(text))]);
}

/** kustomize's errors quote its input, and a failed build prints no Secret. So the values to mask are found in the input. */
function learnSecrets({ tree, settings }: BuildInputs, masker: Masker): void {
  const textOf = (path: string): string => Buffer.from(tree.readBytes(path)).toString();
  const learnObjects = (text: string): void => {
    if (!text.includes('Secret')) return;
    for (const { value } of readYaml(new SourceText('', text), 'kubectl').documents)
      if (isObject(value)) masker.addObject(value);
  };
  for (const path of [...tree.reads].filter((it) => tree.storage.kind(it) === 'file')) learnObjects(textOf(path));

  for (const { document, folder } of settings) {
    const patches = [document, ...fieldsOf(document, 'patches')].flatMap((it) =>
      fieldsOf(it, 'patch', 'patchesStrategicMerge'),
    );
    for (const { value } of strings(patches)) learnObjects(value);
    for (const generator of secretGenerators(document)) {
      const files = generatorInputs(generator).map(({ value }) => textOf(tree.join(folder, value)));
      const literals = strings(fieldsOf(generator, 'literals')).map(({ value }) => value);
      const pairs = [...literals, ...files.flatMap((text) => text.split('\n'))];
      masker.addValue([...files, ...pairs.map((pair) => pair.slice(pair.indexOf('=') + 1))]);
    }
  }
}

function secretGenerators(document: Sourced): Sourced[] {
  return nodeAt(document, 'kind')?.value === 'SecretGenerator' ? [document] : fieldsOf(document, 'secretGenerator');
}
