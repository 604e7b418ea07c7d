import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { InputError } from '../../findings/finding.ts';
import type { Masker } from '../../secrets/masker.ts';
import type { Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { input, sourceAt, type Source } from '../source.ts';
import { errorIn, failureAt, readOutput } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { Closure } from './closure.ts';
import { editCommands, withAdditions, type KustomizeEdits } from './edits.ts';
import { learnSecrets } from './secrets.ts';

interface Build {
  closure: Closure;
  folder: string;
  /** The kustomization, where the edits added to it. */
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
        throw error instanceof ToolFailure ? explain(error, planned.closure, at, context.masker) : error;
      });
      return readOutput('kustomize', printed, () => at, context.masker);
    },
  }));
}

function planBuild({ tree, path }: Place, edits: KustomizeEdits, at: Span): Build {
  const closure = new Closure(tree);
  try {
    const { folder, file, document } = closure.open(path);
    const edited = withAdditions(document, edits, at);
    closure.addKustomization(edited, folder);
    if (closure.findings.length > 0) throw new InputError(closure.findings);
    return { closure, folder, rewritten: edited === document ? undefined : { file, text: writeYaml(edited.value) } };
  } finally {
    for (const read of closure.tree.reads) tree.reads.add(read);
  }
}

async function run(build: Build, edits: KustomizeEdits, sandbox: Sandbox): Promise<string> {
  const folder = posix.join(COPY, build.folder);
  copy(build, sandbox);
  for (const command of editCommands(edits)) await sandbox.run('kustomize', command, folder);
  return sandbox.run('kustomize', ['build', '.'], folder);
}

/** Links stay links, because kustomize's load restrictor checks a file's real path. None of them leaves the repository. */
function copy({ closure, rewritten }: Build, sandbox: Sandbox): void {
  const { storage, reads } = closure.tree;
  for (const path of reads) {
    const kind = storage.kind(path);
    if (kind === 'file') sandbox.write(posix.join(COPY, path), storage.read(path));
    if (kind === 'link') sandbox.link(posix.join(COPY, path), storage.target(path));
  }
  if (rewritten) sandbox.write(posix.join(COPY, rewritten.file), rewritten.text);
}

function explain({ message }: ToolFailure, closure: Closure, at: Span, masker: Masker): InputError {
  learnSecrets(closure, masker);
  const said = errorIn(message).replace(new RegExp(`(?<![\\w/.-])${COPY}/`, 'g'), '');
  return new InputError([failureAt(at, 'kustomize', masker.text(said))]);
}
