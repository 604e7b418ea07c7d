import { writeMethodOf, type DiffOptions } from '../diff/options.ts';
import { oversizedCopy } from '../diff/reject/method.ts';
import { placedAt } from '../evaluation/argocd/refusals.ts';
import { clusterContexts } from '../evaluation/context.ts';
import { evaluateWithoutLive, joinVerdicts, type Verdict } from '../evaluation/evaluate.ts';
import { outcomeCheck } from '../evaluation/argocd/outcome.ts';
import type { Finding } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import { about } from '../kube/reference.ts';
import { policyUnder, settingsFrom, unreadableSkips } from '../sync/settings.ts';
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
  if (isRoot || !plan.application) return joinVerdicts([await evaluateWithoutLive(rendered, cluster, run)]);

  const argocd = settingsFrom([], instance.settings);
  const policy = policyUnder(argocd, plan.application.value);
  const { method: trackingMethod } = trackingFor(name, [], argocd);
  const sync = { parts: [rendered], desired: objectsOf(rendered), policy, serverSide, trackingMethod };
  const options = { application: { name, policy }, underArgocd: outcomeCheck(sync, cluster) };
  return joinVerdicts([
    await evaluateWithoutLive(rendered, cluster, run, options),
    { findings: applySeverities(tooLargeToApply(rendered, sync), cluster.levels), skipped: unreadableSkips(argocd) },
  ]);
}

/** Only a warning: a live object's own sync options may decide otherwise. */
function tooLargeToApply({ manifests }: RenderedApp, options: Pick<DiffOptions, 'serverSide' | 'policy'>): Finding[] {
  return manifests
    .filter(({ value }) => writeMethodOf(value, undefined, options) === 'client-side')
    .flatMap((manifest) =>
      oversizedCopy(manifest.value, undefined).map((refusal) => ({
        ...placedAt(manifest, { ...refusal, rule: 'annotations-size', severity: 'warning', path: [] }),
        ...about(manifest.value),
      })),
    );
}
