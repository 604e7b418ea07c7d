import { distinctSkips, type Verdict } from '../../evaluation/evaluate.ts';
import type { ValidateResult } from '../../evaluation/validate.ts';
import { crdsOfOthers } from '../../evaluation/written-crds.ts';
import { InputError, isError, type Skipped } from '../../findings/finding.ts';
import type { DeployedApp } from '../../repository/deployed-app.ts';
import { evaluateApp } from '../../repository/evaluate-app.ts';
import { whyUnfollowed } from '../../repository/parents.ts';
import { Renders } from '../../repository/renders.ts';
import { SharedObjects } from '../../repository/shared-objects.ts';
import { SharedPolicies } from '../../repository/shared-policies.ts';
import { generatedFindings, handAppliedFindings } from '../../review/definitions.ts';
import { assumedFacts, assumptionsOf } from '../../review/guesses.ts';
import { Masker } from '../../secrets/masker.ts';
import { Unsupported } from '../../util/errors.ts';
import { objectsOf } from '../../workspace/rendered.ts';
import { crdFinder, type CrdFinder } from './crds.ts';
import { validateHandApplied } from './hand-applied.ts';
import { emptyAppSkip, renderEach, type AppRender } from './render.ts';
import { describeFault, joinFindings, skipOf, withApps, type AppsOptions } from './select.ts';

export interface AppsValidation extends ValidateResult {
  assumptions: string[];
  apps: {
    instance: string | null;
    name: string;
    /** `invalid` has an error among `findings`. `failed` has no answer, and `skipped` needs none: both are in `skipped`. */
    status: 'valid' | 'invalid' | 'failed' | 'skipped';
    objects: number;
  }[];
}

type Outcome = Verdict & Pick<AppsValidation['apps'][number], 'status' | 'objects'>;

export function validateApps(options: AppsOptions = {}): Promise<AppsValidation> {
  return withApps(options, async ({ deployment, apps, unknown, passedOver }, run) => {
    const isWhole = !options.names?.length;
    const renders = await renderEach(isWhole ? [...apps, ...unknown] : apps, deployment, run);
    const others = new Renders(run.fork({ masker: new Masker() }));
    for (const { app, result } of renders) others.remember(app.plan, result);
    const findCrds = crdFinder(renders, new SharedObjects(deployment, others));
    const policies = new SharedPolicies(deployment, others);
    const outcomes: (Outcome & { app: DeployedApp })[] = [];
    const judgedFiles = new Set<string>();
    for (const render of renders) {
      const outcome = await judge(render, findCrds, policies).catch((error) =>
        Promise.reject(render.run.masker.error(error)),
      );
      const own = [
        ...(await handAppliedFindings(render.app, deployment, judgedFiles, render.run)),
        // An assumed cluster lacks the labels that a template may read.
        ...(render.app.guess ? [] : await generatedFindings({ base: undefined, head: render.app }, render.run)),
      ];
      const status = own.some(isError) && outcome.status !== 'failed' ? 'invalid' : outcome.status;
      outcomes.push({ ...outcome, status, findings: [...own, ...outcome.findings], app: render.app });
    }
    const chosen = isWhole && options.instance === undefined ? undefined : apps;
    const byHand = await validateHandApplied(deployment, chosen, judgedFiles, run);
    const unasked = isWhole ? [] : unknown.map((app) => skipOf(app, describeFault(app.plan.error!, run)));
    return run.schemas.withAssumptions({
      objects: outcomes.reduce((sum, { objects }) => sum + objects, 0),
      assumptions: [
        ...assumptionsOf(deployment),
        ...new Set(renders.flatMap(({ result }) => assumedFacts(result)).sort()),
      ],
      findings: [...joinFindings(outcomes), ...byHand.findings],
      skipped: distinctSkips([
        ...outcomes.flatMap(({ skipped }) => skipped),
        ...byHand.skipped,
        ...unasked,
        ...passedOver,
      ]),
      apps: outcomes.map(({ app, status, objects }) => ({
        instance: app.instance.name ?? null,
        name: app.name,
        status,
        objects,
      })),
    });
  });
}

async function judge({ app, run, result }: AppRender, findCrds: CrdFinder, shared: SharedPolicies): Promise<Outcome> {
  if (result instanceof Error) {
    if (result instanceof InputError && !app.guess)
      return { status: 'invalid', objects: 0, findings: run.report(result.findings), skipped: [] };
    // A wrong guess is as likely a cause as a fault in the app.
    const isSkipped = result instanceof Unsupported || app.guess !== undefined;
    const reason = describeFault(result, run) + (app.guess && !(result instanceof Unsupported) ? `; ${app.guess}` : '');
    const skip: Skipped = { ...skipOf(app, reason), ...(!isSkipped && { failed: true }) };
    return { status: isSkipped ? 'skipped' : 'failed', objects: 0, findings: [], skipped: [skip] };
  }
  const { apps } = app.plan;
  const objects = objectsOf(result);
  // Argo CD takes the last of two equal objects, with a warning.
  const rules = { ...(apps?.length === 0 && { 'duplicate-object': 'warning' as const }), ...run.options.rules };
  const policies = await shared.policiesFor(app, objects);
  const { crds, doubts } = await findCrds(app, objects);
  const { findings, skipped } = await evaluateApp(
    app,
    {
      ...result,
      crds: [...result.crds, ...crds],
      incomingCrds: crdsOfOthers(crds, objects),
      policies: policies.objects,
    },
    run.fork({ options: { rules } }),
  );
  skipped.push(
    ...policies.skipped,
    ...[...doubts, ...whyUnfollowed(app, result)].map((reason) => skipOf(app, reason)),
    ...(result.omissions ?? []).map(({ file, reason }) => skipOf(app, `${file}: ${reason}`)),
    // A keelson app's own evaluation has said so.
    ...(result.app ? [] : emptyAppSkip(app, result)),
  );
  return {
    status: findings.some(isError) ? 'invalid' : 'valid',
    objects: objects.length,
    findings: run.report(findings),
    skipped: skipped.map((it) => ({ ...it, reason: run.masker.text(it.reason) })),
  };
}
