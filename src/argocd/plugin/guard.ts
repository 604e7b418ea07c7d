// Live state may veto a render, and never changes one. Argo CD shows errors to whoever can see the app, so they quote nothing live.
import { type Cluster, connect } from '../../cluster/cluster.ts';
import { ClusterError } from '../../cluster/errors.ts';
import { type Change } from '../../diff/change.ts';
import { BLOCKING_RISKS } from '../../diff/risks/blocking.ts';
import { evaluateSyncs } from '../../evaluation/sync.ts';
import type { Variables } from '../../files/variables.ts';
import type { Finding, Skipped } from '../../findings/finding.ts';
import { RULE_FAMILIES } from '../../findings/rules.ts';
import { describeRef } from '../../kube/reference.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { own } from '../../util/json.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import { writeJson } from '../../yaml/json-text.ts';
import { grantedState } from './granted-state.ts';
import { readGuardSettings, type Grant, type GuardSettings } from './guard-settings.ts';
import { Veto } from './veto.ts';

export interface GuardOptions {
  settingsFile: string;
  variables: Variables;
  allow: readonly string[];
}

const REQUEST_TIMEOUT_MS = 10_000;

/** Throws unless the sync may go ahead. Returns what it did not check. */
export async function guard(
  rendered: readonly RenderedApp[],
  { settingsFile, variables, allow }: GuardOptions,
  run: Run,
): Promise<Skipped[]> {
  const settings = await readGuardSettings(settingsFile);
  const project = variables.ARGOCD_APP_PROJECT_NAME;
  if (!project)
    throw new NoAnswerError('the live guard needs ARGOCD_APP_PROJECT_NAME, which this Argo CD does not set');
  const grants = own(settings.projects, project);
  if (!grants) return [{ reason: `the live guard is not set up for the project ${project}` }];

  const identity = lockedIdentity(rendered);
  const clusters = await Promise.all(grants.map((grant) => open(grant, settings, variables)));
  const close = (): void => clusters.forEach((cluster) => cluster.close());
  run.options.signal?.addEventListener('abort', close);
  try {
    const index = await findCluster(clusters, identity, project);
    const state = grantedState(clusters[index]!, grants[index]!, variables.ARGOCD_APP_NAMESPACE || 'default');
    const risks = BLOCKING_RISKS.filter((risk) => allow.includes(risk));
    const { changes, findings, skipped } = await evaluateSyncs(
      rendered,
      state,
      { app: variables.ARGOCD_APP_NAME, allow: risks, withoutContent: true, isRender: true },
      run,
    );
    const reasons = changes.flatMap((change) => objections(change, allow));
    if (reasons.length > 0) throw new Veto(reasons);
    return [...skipped, ...admissionNotes(findings)];
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    const cause = error.status === undefined ? 'it cannot be reached' : `it answered HTTP ${error.status}`;
    const reason = `the live guard cannot read the cluster of the project ${project}: ${cause}`;
    if (settings.whenUnreachable === 'pass' && (error.status ?? 500) >= 429) return [{ reason }];
    throw new NoAnswerError(reason, "ask the sidecar's administrator; a hard refresh tries again");
  } finally {
    close();
  }
}

function lockedIdentity(rendered: readonly RenderedApp[]): string {
  const [first, other] = rendered;
  if (!first?.app || other) throw new Veto(["the live guard needs the Application's path to be one keelson app"]);
  if (first.locked?.identity !== undefined) return first.locked.identity;
  const flag = first.app.environment === undefined ? '' : ` --env ${first.app.environment}`;
  throw new Veto([`the live guard needs keelson.lock to name the cluster (run keelson lock${flag} and commit it)`]);
}

async function open({ context }: Grant, { kubeconfig }: GuardSettings, env: Variables): Promise<Cluster> {
  try {
    return await connect({ kubeconfig, context, env, timeoutMs: REQUEST_TIMEOUT_MS });
  } catch (error) {
    // Its own hint would list the other projects' contexts.
    throw error instanceof NoAnswerError ? new NoAnswerError(error.message, "ask the sidecar's administrator") : error;
  }
}

/** The first cluster to show that identity. One that is down does not hold up the project's others. */
async function findCluster(clusters: readonly Cluster[], identity: string, project: string): Promise<number> {
  const foreign = new Veto([
    `keelson.lock names a cluster that the project ${project} may not read (if it was rebuilt, run keelson lock --accept-cluster)`,
  ]);
  try {
    return await Promise.any(
      clusters.map(async (cluster, index) =>
        (await cluster.identity()) === identity ? index : Promise.reject(foreign),
      ),
    );
  } catch (error) {
    throw (error as AggregateError).errors.find((cause) => cause !== foreign) ?? foreign;
  }
}

/** Admission vetoes nothing: a sync that worked before the sidecar could judge it must go on working. */
function admissionNotes(findings: readonly Finding[]): Skipped[] {
  const objects = new Set(findings.filter(({ rule }) => rule in RULE_FAMILIES.Admission).map(({ object }) => object!));
  return [...objects].map((object) => ({
    object,
    reason: 'admission objects to it or its pods (keelson diff says why)',
  }));
}

function objections(change: Change, allow: readonly string[]): string[] {
  const object = describeRef(change);
  const isRefused = change.action === 'rejected' && !allow.includes('rejected');
  return [
    ...(isRefused ? [`${object}: the server would reject it (keelson diff says why)`] : []),
    ...(change.riskDetails ?? [])
      .filter(({ blocks }) => blocks)
      .map(
        ({ risk, allow: entry }) =>
          `${object}: blocking risk ${risk} (to accept it, add to the app's allow: ${writeJson({ ...entry })})`,
      ),
  ];
}
