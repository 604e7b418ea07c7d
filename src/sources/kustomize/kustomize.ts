import { posix } from 'node:path';
import { findingsIn } from '../../app/findings.ts';
import { SourceText } from '../../files/source-text.ts';
import type { FileTree } from '../../files/tree.ts';
import { InputError, type Finding } from '../../findings/finding.ts';
import type { Output } from '../../kube/output.ts';
import type { Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { errorIn, failureAt, readOutput } from '../tool/output.ts';
import { ToolFailure, Workspace, type ToolContext } from '../tool/workspace.ts';
import { Closure } from './closure.ts';
import { editCommands, withAdditions, type KustomizeEdits } from './edits.ts';
import { learnSecrets } from './secrets.ts';

export interface KustomizeSource {
  tree: FileTree;
  /** The kustomization's folder, relative to the tree's root. */
  path: string;
  edits?: KustomizeEdits | undefined;
}

interface Build {
  closure: Closure;
  folder: string;
  /** The kustomization, where the edits added to it. */
  rewritten: { file: string; text: string } | undefined;
}

const COPY = 'repository';
const NOWHERE: Span = { source: new SourceText('', ''), start: 0, end: 0 };

/** Runs `kustomize build` on a copy of the files that it needs. What is wrong with the input is in `findings`. */
export async function renderKustomize(source: KustomizeSource, context: ToolContext): Promise<Output> {
  try {
    const build = plan(source, context.at);
    const printed = await Workspace.use(context, (workspace) => run(build, source.edits ?? {}, workspace, context));
    return readOutput('kustomize', printed, () => context.at, context.masker);
  } catch (error) {
    return { manifests: [], findings: [...findingsIn(error, context.at)] };
  }
}

/** Adds to `tree.reads` what a render would read. For a broken source, that includes the file that can mend it. */
export function touchKustomize(source: KustomizeSource): void {
  try {
    plan(source, NOWHERE);
  } catch (error) {
    findingsIn(error, NOWHERE);
  }
}

function plan({ tree, path, edits = {} }: KustomizeSource, at: Span): Build {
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

async function run(build: Build, edits: KustomizeEdits, workspace: Workspace, context: ToolContext): Promise<string> {
  const folder = posix.join(COPY, build.folder);
  copy(build, workspace);
  try {
    for (const command of editCommands(edits)) await workspace.run('kustomize', command, folder);
    return await workspace.run('kustomize', ['build', '.'], folder);
  } catch (error) {
    throw error instanceof ToolFailure ? new InputError([explain(error, build.closure, context)]) : error;
  }
}

/** Links stay links, because kustomize judges a file by where it really is. Each was followed, and stays inside. */
function copy({ closure, rewritten }: Build, workspace: Workspace): void {
  const { storage, reads } = closure.tree;
  for (const path of reads) {
    const kind = storage.kind(path);
    if (kind === 'file') workspace.write(posix.join(COPY, path), storage.read(path));
    if (kind === 'link') workspace.link(posix.join(COPY, path), storage.target(path));
  }
  if (rewritten) workspace.write(posix.join(COPY, rewritten.file), rewritten.text);
}

function explain({ message }: ToolFailure, closure: Closure, { at, masker }: ToolContext): Finding {
  learnSecrets(closure, masker);
  const said = errorIn(message).replace(new RegExp(`(?<![\\w/.-])${COPY}/`, 'g'), '');
  return failureAt(at, 'kustomize', masker.text(said));
}
