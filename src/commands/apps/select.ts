import { handAppliedSlips, lostBesideApplications, namesakesByHand } from '../../repository/hand-applied.ts';
import { misnamedIn } from '../../repository/misnamed.ts';
import { globMatcher } from '../../util/glob.ts';
import { InputError, isError, type Finding, type Skipped } from '../../findings/finding.ts';
import type { DeployedApp, RenderError } from '../../repository/deployed-app.ts';
import { findDeployed, type Deployment, type RepositoryOptions } from '../../repository/deployment.ts';
import { NoAnswerError, optionError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { CacheOptions, InputOptions, SchemaOptions } from '../../workspace/options.ts';
import { Run } from '../../workspace/run.ts';

export interface AppsOptions
  extends
    Omit<InputOptions, 'set' | 'values' | 'confined' | 'argocdFacts'>,
    RepositoryOptions,
    SchemaOptions,
    CacheOptions {
  /** Globs for the apps' names. By default every app. */
  names?: readonly string[] | undefined;
  /** Only the apps of this Argo CD. */
  instance?: string | undefined;
}

export interface Selection {
  deployment: Deployment;
  apps: DeployedApp[];
  /** Each stands for apps that could not be found, of which some may have been asked for. */
  unknown: DeployedApp[];
  /** What may have kept apps or objects from being found. */
  passedOver: Skipped[];
  /** The parser's warnings about hand-applied files. They are not masked yet. */
  slips: Finding[];
}

/** Runs a command on the apps that its options choose. */
export function withApps<T>(
  options: AppsOptions,
  command: (selection: Selection, run: Run) => T | Promise<T>,
): Promise<T> {
  return Run.start(options, async (run) => {
    const deployment = await findDeployed(options, run);
    run.expectEnvironment(deployment.apps);
    return command(select(deployment, options), run);
  });
}

function select(deployment: Deployment, { names = [], instance, env }: AppsOptions): Selection {
  if (deployment.apps.length === 0)
    throw new NoAnswerError('no app or Application was found', 'say what is deployed with keelson init --repo');
  const instances = deployment.instances.flatMap(({ name }) => name ?? []);
  if (instance !== undefined && !instances.includes(instance)) {
    const known = instances.length > 0 ? `the instances are ${instances.join(', ')}` : 'keelson.repo.yaml names none';
    throw optionError(`there is no instance ${instance}`, didYouMean(instance, instances) ?? known);
  }
  const all = deployment.apps.filter(
    (app) =>
      (instance ?? app.instance.name) === app.instance.name && (app.environment ?? env) === (env ?? app.environment),
  );
  const [found, unknown] = [
    all.filter(({ placeholderFor }) => !placeholderFor),
    all.filter(({ placeholderFor }) => placeholderFor),
  ];
  const chosen = new Set(names.length === 0 ? found : names.flatMap((name) => matching(name, found)));
  const apps = found.filter((app) => chosen.has(app));
  const isWhole = names.length === 0 && instance === undefined;
  const { files, storage } = deployment.revision;
  const misnamed = [...misnamedIn(files, deployment)]
    .filter(([file]) => isWhole || apps.some(({ plan }) => plan.dependencies?.includes(file)))
    .map(([file, reason]) => ({ file: storage.display(file), reason }));
  const slips = [...handAppliedSlips(deployment)]
    .filter(([file]) => isWhole || apps.some(({ definedIn }) => definedIn === file))
    .flatMap(([, findings]) => findings);
  return {
    deployment,
    apps,
    unknown,
    slips,
    passedOver: [
      ...(isWhole
        ? [...deployment.skipped, ...lostBesideApplications(deployment), ...namesakesByHand(deployment)]
        : []),
      ...misnamed,
    ],
  };
}

function matching(glob: string, apps: readonly DeployedApp[]): DeployedApp[] {
  const matches = globMatcher(glob, { crossesFolders: true });
  // Outside Argo CD's own namespace an app is NAMESPACE_NAME, and people type the name alone.
  const found = apps.filter(({ name, isRoot }) => matches(name) || (!isRoot && matches(name.replace(/^[^_]*_/, ''))));
  if (found.length > 0) return found;
  const hint = didYouMean(
    glob,
    apps.map(({ name }) => name),
  );
  throw optionError(`no app matches ${glob}`, hint ?? 'keelson apps lists them');
}

/** `web (prod)`: apps of different instances often share a name. */
export function labelOf({ instance, name }: DeployedApp): string {
  return instance.name === undefined ? name : `${name} (${instance.name})`;
}

export function skipOf(app: DeployedApp, reason: string): Skipped {
  return { file: app.definedIn, object: labelOf(app), reason };
}

/** Why an app has no render, in one masked line. */
export function describeFault(fault: RenderError, run: Run): string {
  if (fault instanceof InputError) {
    const { file, line, column, message } = run.report(fault.findings).find(isError)!;
    return `${file}:${line}:${column}: ${message}`;
  }
  return run.masker.text('hint' in fault && fault.hint ? `${fault.message} (${fault.hint})` : fault.message);
}

/** What several apps find at one line is said once, with their names. */
export function joinFindings(all: readonly { app: DeployedApp; findings: readonly Finding[] }[]): Finding[] {
  const found = all.flatMap(({ app, findings }) => findings.map((finding) => ({ app, finding })));
  const alike = groupBy(found, ({ finding: it }) =>
    [it.file, it.line, it.column, it.severity, it.object, it.field, it.message].join('\n'),
  );
  return [...alike.values()].map((group) => ({
    ...group[0]!.finding,
    apps: [...new Set(group.map(({ app }) => labelOf(app)))],
  }));
}
