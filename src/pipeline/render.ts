import { readAppFile } from '../app/app-file.ts';
import { NoAnswerError } from '../files/errors.ts';
import { InputError, isError } from '../manifest/finding.ts';
import { flatMap } from '../manifest/group.ts';
import type { KubeObject } from '../manifest/object.ts';
import { writeManifests } from '../manifest/write.ts';
import type { Verdict } from '../evaluation/evaluate.ts';
import { desiredByApp, desiredByFiles, objectsOf, type Desired } from './desired.ts';
import { findInputs, type Inputs } from './inputs/inputs.ts';
import { isBlank } from './inputs/resemblance.ts';
import type { InputOptions } from './options.ts';
import { Run } from './run.ts';

export interface RenderOptions extends InputOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
  /** False skips validation. */
  validate?: boolean | undefined;
}

export interface RenderResult extends Verdict {
  objects: KubeObject[];
  /** The objects as `keelson render` prints them. */
  readonly yaml: string;
}

/** Renders everything, or throws an InputError: the `findings` of a result are only warnings. */
export function render(options: RenderOptions = {}): Promise<RenderResult> {
  return Run.start(options, async (run) =>
    checkRender(await renderPath(options.path ?? '.', run), options.validate ?? true, run),
  );
}

export async function checkRender(all: readonly Desired[], validate: boolean, run: Run): Promise<RenderResult> {
  const verdict = validate
    ? await (await import('../evaluation/evaluate.ts')).evaluate(all, run)
    : { findings: all.flatMap((it) => it.findings), skipped: [] };
  if (verdict.findings.some(isError)) throw new InputError(verdict.findings);
  const objects = flatMap(all, objectsOf);
  return {
    objects,
    findings: run.report(verdict.findings),
    skipped: verdict.skipped,
    get yaml(): string {
      return writeManifests(objects);
    },
  };
}

/** As `renderPath`, but throws an InputError unless all of it renders. Blank input is refused. */
export async function renderWhole(path: string, run: Run, mayBeEmpty = false): Promise<Desired[]> {
  const all = await renderPath(path, run);
  const findings = all.flatMap((desired) => desired.findings);
  if (findings.some(isError)) throw new InputError(findings);
  if (!mayBeEmpty) refuseEmpty(all, path);
  return all;
}

/** A List without items is not refused: someone wrote it, where a command that fails writes nothing. */
export function refuseEmpty(all: readonly Desired[], path: string): void {
  if (all.every(({ source }) => source && isBlank(source.text)))
    throw new NoAnswerError(`${path === '-' ? 'standard input' : path} holds no object`);
}

/** What a PATH asks of one cluster. */
export async function renderPath(path: string, run: Run): Promise<Desired[]> {
  const inputs = await findInputs(path, run);
  const [unreadable] = inputs.skipped;
  if (unreadable) throw new NoAnswerError(`cannot render ${unreadable.file}: ${unreadable.reason}`);
  refuseUnusedOptions(inputs, run.options);
  const files = inputs.apps.map(({ folder, name }) => readAppFile(folder, name));
  const someHaveEnvironments = files.some(({ environments }) => environments.size > 0);
  const all: Desired[] = [];
  for (const file of files) {
    const isTheSameEverywhere = someHaveEnvironments && file.environments.size === 0;
    all.push(await desiredByApp(file, isTheSameEverywhere ? undefined : run.options.env, run));
  }
  // These go to the cluster as they are, so nothing that another tool might have mended is excused.
  const plain = inputs.files.map(({ manifests, findings, source }) => ({ manifests, findings, source }));
  return [...all, ...(await desiredByFiles(plain, run))];
}

export function refuseUnusedOptions({ apps }: Inputs, { env, set, values }: InputOptions): void {
  const flag = env === undefined ? (set?.length ? '--set' : values?.length && '--values') : '--env';
  if (flag && apps.length === 0)
    throw new NoAnswerError(`${flag} applies to apps, and the input holds no keelson.yaml`);
}
