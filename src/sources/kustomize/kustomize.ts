import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { InputError, type Finding } from '../../findings/finding.ts';
import { Masker } from '../../secrets/masker.ts';
import { Unsupported } from '../../util/errors.ts';
import type { Span } from '../../yaml/sourced.ts';
import { withoutTplInput } from '../helm/report.ts';
import { folderWarnings } from '../helm/warnings.ts';
import { input, sourceAt, type Source, type SourceContext, type SourceOutput } from '../source.ts';
import { noticesIn } from '../tool/notices.ts';
import { errorIn, failureAt, noticesAt, readOutput } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { addKustomization } from './build-inputs.ts';
import { Build, type Fetched } from './build.ts';
import { withoutDump } from './dumps.ts';
import { editCommands, withAdditions, type KustomizeEdits } from './edits.ts';
import { isIdleInCharts } from './helm-charts.ts';
import { dropPatchesOfMissing, isAboutMissingObject } from './missing-targets.ts';
import { RepositoryCopy, type Resolvers } from './repository-copy.ts';
import { learnSecrets, learnSplitKeys, learnUnprintedSecrets, learnWriteOnlyOfCharts } from './secrets.ts';
import { settingsWarnings, warningsIn } from './warnings.ts';

/** What an Application adds to a plain `kustomize build`. */
export interface KustomizeOptions {
  edits?: KustomizeEdits | undefined;
  /** Without them, whatever is remote or runs a program is refused. */
  resolvers?: Resolvers;
  /** The flags of `kustomize build`, given what is in it. */
  flags?: (build: Build, context: SourceContext) => string[];
}

interface Plan {
  build: Build;
  /** The kustomization's, in the sandbox. */
  folder: string;
}

const RESTRICTED = /is not in or below/;
const LIFT_RESTRICTOR =
  "if your Argo CD's kustomize.buildOptions lift the load restrictor, give them in keelson.repo.yaml";
const OLD_PATCHES = /unmarshal string into Go struct field Kustomization\.patches/;
const MOVE_PATCHES = 'write each patch as `path: FILE`, or put kustomize 4 on PATH if your Argo CD runs that';
const INNER_FOLDER = /(?:recursed accumulation of|couldn't make target for) path '([^']+)': /g;

/** Runs `kustomize build` on a copy of the files that it needs. Its objects and errors are reported at `at`. */
export function kustomizeSource(
  folder: Place,
  at: Span,
  options: KustomizeOptions = {},
): Source & { isIdle: (file: string) => Promise<boolean> } {
  // Few builds have a chart, and only those are kept.
  let withCharts: Build | undefined;
  const local = input(folder, (place) => {
    const { build } = planBuild(place, at, options, new Map());
    if (build.localCharts.length > 0) withCharts = build;
  });
  const source = sourceAt<SourceContext>(at, () => ({
    dependencies: () => local.dependencies(),
    render: async (context) => render(await planWithRemotes(folder, at, options, context), at, options, context),
  }));
  return { ...source, isIdle: async (file) => withCharts !== undefined && isIdleInCharts(withCharts, file) };
}

function planBuild(
  { tree, path }: Place,
  at: Span,
  { edits = {}, resolvers }: KustomizeOptions,
  fetched: Fetched,
): Plan {
  const build = new Build(fetched);
  const own = new RepositoryCopy(build, tree, resolvers);
  try {
    const opened = own.open(path);
    const exists = (component: string): boolean => own.tree.kind(posix.join(opened.folder, component)) !== undefined;
    addKustomization(own, opened, withAdditions(opened.document, edits, at, exists));
    return { build, folder: posix.join(own.root, opened.folder) };
  } finally {
    for (const copy of build.copies)
      if (copy.tree.storage === tree.storage) for (const read of copy.tree.reads) tree.reads.add(read);
  }
}

/** What is fetched may name more to fetch. */
async function planWithRemotes(
  folder: Place,
  at: Span,
  options: KustomizeOptions,
  { cache }: SourceContext,
): Promise<Plan> {
  const fetched: Fetched = new Map();
  for (;;) {
    const plan = planBuild(folder, at, options, fetched);
    const { findings, wanted } = plan.build;
    if (findings.length > 0) throw new InputError(findings);
    if (wanted.size === 0) return plan;
    const outcomes = await Promise.allSettled([...wanted.values()].map((fetch) => fetch(cache)));
    for (const [index, name] of [...wanted.keys()].entries()) fetched.set(name, outcomes[index]!);
  }
}

async function render(plan: Plan, at: Span, options: KustomizeOptions, context: SourceContext): Promise<SourceOutput> {
  const { omissions, charts, unversioned } = plan.build;
  const hasChart = charts.size > 0;
  const unpatched: string[] = [];
  learnWriteOnlyOfCharts(plan.build, context.masker);
  learnUnprintedSecrets(plan.build, context.masker);
  learnSplitKeys(plan.build, context.masker);
  for (;;) {
    try {
      const printed = await Sandbox.use(context, (sandbox) => run(plan, options, sandbox, context));
      const { manifests, findings } = readOutput('kustomize', printed, () => at, context);
      const notices = noticesAt(at, 'kustomize', noticesIn(printed), context.masker, () => suspectsOf(plan.build));
      const output = {
        manifests,
        findings: [...warningsOf(plan.build), ...notices, ...findings],
        hasChart,
        unversioned,
        omissions,
      };
      if (unpatched.length === 0) return output;
      const reason = `the patches of ${[...new Set(unpatched)].join(', ')} are not checked, as what could be built has no such object`;
      return { ...output, omissions: [...omissions, { file: omissions[0]!.file, reason }] };
    } catch (error) {
      if (!(error instanceof ToolFailure)) throw error;
      if (omissions.length === 0 || !isAboutMissingObject(error.message))
        throw explain(error, plan.build, at, options, context.masker);
      const object = dropPatchesOfMissing(error.message, plan.build);
      if (!object) throw new Unsupported(`${omissions[0]!.reason}, and the rest does not build without it`);
      unpatched.push(object);
    }
  }
}

/** Apart from the run's masker, which would hide them in the objects too. */
function suspectsOf(build: Build): Masker {
  const suspects = new Masker();
  learnSecrets(build, suspects);
  return suspects;
}

function warningsOf({ inspected, settings, localCharts }: Build): Finding[] {
  const valueFiles = inspected.flatMap((it) =>
    'tree' in it && it.content === 'values' ? it.tree.display(it.path) : [],
  );
  return [
    ...inspected.flatMap(warningsIn),
    ...settings.flatMap(({ document }) => settingsWarnings(document)),
    ...localCharts.flatMap((chart) => folderWarnings(chart, valueFiles)),
  ];
}

async function run(
  { build, folder }: Plan,
  { edits = {}, flags }: KustomizeOptions,
  sandbox: Sandbox,
  context: SourceContext,
): Promise<string> {
  build.copyTo(sandbox);
  for (const command of editCommands(edits)) await sandbox.run('kustomize', command, folder);
  const args = ['build', '.', ...(flags?.(build, context) ?? [])];
  return sandbox.run('kustomize', args, folder, isAboutMissingObject);
}

function explain({ message }: ToolFailure, build: Build, at: Span, { flags }: KustomizeOptions, masker: Masker): Error {
  if (message.includes('"helm": executable file not found'))
    return new Unsupported('it has a chart, and helm is not on PATH');
  learnSecrets(build, masker);
  const text = errorIn(message)
    .replace(/(?<![\w/.-])repository\//g, '')
    .replace(/: unable to run: 'helm .*/s, '');
  // kustomize wraps an error once for each kustomization on the way. The innermost is the one to open.
  const inner = [...text.matchAll(INNER_FOLDER)].at(-1);
  const origin = build.kustomizations.find(({ file }) => posix.dirname(file) === `repository/${inner?.[1]}`);
  const cause = origin ? text.slice(inner!.index + inner![0].length) : text;
  const failure = failureAt(
    origin?.original.document ?? at,
    'kustomize',
    withoutDump(withoutTplInput(masker.text(cause))),
  );
  const hint = flags && RESTRICTED.test(text) ? LIFT_RESTRICTOR : OLD_PATCHES.test(text) && MOVE_PATCHES;
  return new InputError([hint ? { ...failure, hint } : failure]);
}
