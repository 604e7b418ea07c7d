import { clusterContexts } from '../evaluation/context.ts';
import { evaluateRendered, joinVerdicts, type Verdict } from '../evaluation/evaluate.ts';
import type { ObjectOptions } from '../evaluation/objects.ts';
import { outcomeCheck } from '../evaluation/outcome.ts';
import { admissionWithoutLive } from '../evaluation/policies.ts';
import { policyUnder, settingsFrom } from '../sync/settings.ts';
import { trackingFor } from '../sync/tracking.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { DeployedApp } from './deployed-app.ts';

/** Judges an app's render without live state, under its Application and its instance's settings. A root has neither. */
export async function evaluateApp(
  app: DeployedApp,
  rendered: RenderedApp,
  run: Run,
  serverSide = false,
): Promise<Verdict> {
  const { name, plan, instance, isRoot } = app;
  const cluster = clusterContexts([rendered], run)([rendered]);
  const admission = await admissionWithoutLive(rendered, await run.policies(), cluster);
  const verdictWith = async (options?: ObjectOptions): Promise<Verdict> =>
    joinVerdicts([
      await evaluateRendered(rendered, cluster, { ...options, admission }),
      { findings: [], skipped: admission?.skipped ?? [] },
    ]);
  if (isRoot || !plan.application) return verdictWith();

  const argocd = settingsFrom([], instance.settings);
  const policy = policyUnder(argocd, plan.application.value);
  const { method: trackingMethod } = trackingFor(name, [], argocd);
  const sync = { parts: [rendered], desired: objectsOf(rendered), policy, serverSide, trackingMethod };
  return verdictWith({ application: { name, policy }, underArgocd: outcomeCheck(sync, cluster) });
}
