import { availableParallelism } from 'node:os';
import type { Verdict } from '../../evaluation/evaluate.ts';
import { InputError, type Skipped } from '../../findings/finding.ts';
import type { KubeObject } from '../../kube/object.ts';
import { writeManifests } from '../../kube/write.ts';
import { tryToRender, type DeployedApp, type RenderError } from '../../repository/deployed-app.ts';
import type { Deployment } from '../../repository/deployment.ts';
import { withoutExcerpts } from '../../review/definitions.ts';
import { assumptionsOf } from '../../review/guesses.ts';
import { Masker } from '../../secrets/masker.ts';
import { NoAnswerError, Unsupported } from '../../util/errors.ts';
import { firstOf, flatMap, groupBy } from '../../util/group.ts';
import { objectsOf, type RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import { describeFault, joinFindings, labelOf, skipOf, withApps, type AppsOptions } from './select.ts';

export interface AppsRender extends Verdict {
  assumptions: string[];
  apps: { instance: string | null; name: string; objects: KubeObject[] }[];
  /** Every app's objects, as `keelson apps render` prints them. */
  readonly yaml: string;
}

export interface AppRender {
  app: DeployedApp;
  /** Its masker knows the app's secrets. */
  run: Run;
  result: RenderedApp | RenderError;
}

const MOST_NAMED = 5;

/** Every app that is asked for, or an error that names those that cannot be rendered. */
export function renderApps(options: AppsOptions = {}): Promise<AppsRender> {
  // What this prints may be applied, so a password that a chart makes up must be new, and kept nowhere.
  return withApps({ ...options, cache: false }, async ({ deployment, apps, unknown, passedOver, slips }, run) => {
    const isWhole = !options.names?.length;
    const renders = await renderEach(isWhole ? [...apps, ...unknown] : apps, deployment, run);
    refuseFailures(renders);
    const rendered = renders.map(({ app, result }) => ({
      instance: app.instance.name ?? null,
      name: app.name,
      objects: objectsOf(result as RenderedApp),
    }));
    return {
      apps: rendered,
      assumptions: assumptionsOf(deployment),
      findings: [
        ...withoutExcerpts(slips, run),
        ...run.report(renders.flatMap((it) => it.run.report((it.result as RenderedApp).findings))),
      ],
      skipped: [
        ...renders.flatMap(({ app, result }) => emptyAppSkip(app, result as RenderedApp)),
        ...unknown.map((app) => skipOf(app, describeFault(app.plan.error!, run))),
        ...passedOver,
      ],
      get yaml(): string {
        return writeManifests(flatMap(rendered, ({ objects }) => objects));
      },
    };
  });
}

export function emptyAppSkip(app: DeployedApp, rendered: RenderedApp): Skipped[] {
  const isEmpty = rendered.manifests.length === 0 && !rendered.app?.settings.value.allowEmpty;
  return isEmpty ? [skipOf(app, 'it renders no object')] : [];
}

/** As many at a time as there are cores. Each has a masker of its own, since one for all would grow with the repository. */
export async function renderEach(
  apps: readonly DeployedApp[],
  { revision }: Deployment,
  shared: Run,
): Promise<AppRender[]> {
  const renders: AppRender[] = [];
  const queue = apps.entries();
  const work = async (): Promise<void> => {
    for (const [position, app] of queue) {
      const known = app.rendered ?? app.plan.error;
      const run = known ? shared : shared.fork({ masker: new Masker(), templates: revision.templates });
      try {
        renders[position] = { app, run, result: known ?? (await tryToRender(app.plan, run)) };
      } catch (error) {
        throw run.masker.error(error);
      }
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return renders;
}

/** A render with a gap is a failure too. Invalid input is reported at its lines, unless some app has no answer at all. */
function refuseFailures(renders: readonly AppRender[]): void {
  const failed = renders.flatMap(({ app, run, result }) => {
    const faults =
      result instanceof Error
        ? [result]
        : (result.omissions ?? []).map(({ file, reason }) => new Unsupported(`${file}: ${reason}`));
    return faults.map((fault) => ({ app, run, fault }));
  });
  if (failed.length === 0) return;
  if (failed.every(({ fault }) => fault instanceof InputError)) {
    throw new InputError(
      joinFindings(
        failed.map(({ app, run, fault }) => ({ app, findings: run.report((fault as InputError).findings) })),
      ),
    );
  }
  const reasons = [...groupBy(failed, ({ fault, run }) => describeFault(fault, run))].map(
    ([reason, group]) => `${firstOf(group, MOST_NAMED, ({ app }) => labelOf(app)).join(', ')}: ${reason}`,
  );
  throw new NoAnswerError(
    `cannot render ${firstOf(reasons, MOST_NAMED, String).join('; ')}`,
    'name the apps to render; keelson apps validate lists every cause',
  );
}
