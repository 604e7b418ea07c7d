// The steps that every object goes through, whichever command asks: predict, validate, admit, classify.
import { withRisks, type Change } from '../diff/change.ts';
import type { SyncPrediction } from '../diff/sync-prediction.ts';
import { heldBackProblems, type Write } from '../diff/write.ts';
import { byPosition, isError, MAX_FINDINGS, type Finding, type Problem, type Skipped } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import { isSecret, type KubeObject, type Manifest } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { whereEditable } from '../sources/components.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { isHook } from '../sync/options.ts';
import type { ClusterContext } from '../validate/context.ts';
import { toleratedInUpdate, validateWrite } from '../validate/update.ts';
import { validatorFor } from '../validate/validate.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import { writeJson } from '../yaml/json-text.ts';
import { findingFor, locationOf } from '../yaml/sourced.ts';
import type { AdmissionStep } from './admission/step.ts';
import type { Baseline } from './baseline.ts';
import { ignoredItemProblems, ownershipProblems } from '../sync/ignore-differences.ts';

export interface ObjectOptions {
  /** Without it there is no live state: each object is judged as a new one, and gets no change. */
  sync?: SyncPrediction | undefined;
  application?: { name: string; policy: SyncPolicy } | undefined;
  /** Amends what validation found in an object that Argo CD syncs. */
  underArgocd?: ((object: KubeObject, problems: Problem[]) => Promise<Problem[]>) | undefined;
  baseline?: Baseline | undefined;
  /** Absent where no policy is known. */
  admission?: AdmissionStep | undefined;
}

export interface ObjectResults {
  findings: Finding[];
  skipped: Skipped[];
  writes: { write: Write; change: Change }[];
}

type Objects = Pick<RenderedApp, 'manifests' | 'app' | 'origins' | 'unfinished' | 'placeholder'>;

/** Evaluates the objects of one app or file. The results still hold secrets. */
export async function evaluateObjects(
  { manifests, app, origins, unfinished, placeholder }: Objects,
  cluster: ClusterContext,
  { sync, application, underArgocd, baseline, admission }: ObjectOptions = {},
): Promise<ObjectResults> {
  const results: ObjectResults = { findings: [], skipped: missingSchemas(cluster), writes: [] };
  const validate = validatorFor(manifests, cluster, {
    isApp: app !== undefined,
    unfinished,
    placeholder,
    policy: application?.policy,
  });

  for (const [index, manifest] of manifests.entries()) {
    const object = manifest.value;
    const write = sync?.predict(object);

    const { problems: invalid, skipped } = await validate(manifest);
    const problems = underArgocd ? await underArgocd(object, invalid) : invalid;
    const kind = cluster.catalog.find(object.apiVersion, object.kind);
    const ofSync = [
      ...ignoredItemProblems(object, kind),
      ...(application ? ownershipProblems(object, application.name, application.policy) : []),
      ...(write ? heldBackProblems(write) : []),
      ...(write?.unsent ? await deferredRefusal(write.unsent, sync!, cluster, application?.policy) : []),
    ];
    if (ofSync.length > 0) problems.push(...applySeverities(ofSync, cluster.levels));
    const refused = write && (await validateWrite(write, cluster));
    // The plugin validates an app without live state, so nothing that is wrong with one reaches the server.
    const tolerated = write && !app ? toleratedInUpdate(problems, write, refused!, cluster) : undefined;
    // Admission sees only what the server could decode, as it is once every other tool is done with it.
    const isValid = problems.every(({ severity }) => severity === 'warning');
    const isFinal = admission && !unfinished && !placeholder?.test(writeJson(object));
    const admitted = isValid && isFinal ? admission.admit(object, write) : undefined;
    if (admitted) problems.push(...admitted.problems);

    const findings: Finding[] = [];
    if (problems.length + skipped.length > 0) {
      const subject = about(object, kind?.namespaced);
      for (const problem of mostSevere(problems)) {
        const placed = { ...place(manifest, problem), ...subject };
        const editable = origins ? whereEditable(placed, origins[index]!) : placed;
        const finding = baseline ? await baseline.filter(editable) : editable;
        const hint = tolerated?.get(problem);
        if (finding) findings.push(hint && isError(finding) ? { ...finding, severity: 'warning', hint } : finding);
      }
      results.findings.push(...findings.sort(byPosition));
      for (const reason of skipped) results.skipped.push({ file: locationOf(manifest).file, ...subject, reason });
    }

    if (!write) continue;
    let change = sync!.classify(write, refused!);
    if (
      change.action === 'rejected' &&
      change.fields.length > 0 &&
      isValid &&
      (await baseline?.wasNeverStored(change))
    ) {
      const reason = `it is invalid on the base, and so taken not to exist; if it does, it is rejected: ${change.reason}`;
      results.skipped.push({ ...about(object, kind?.namespaced), reason });
      const create = sync!.predictCreate(object);
      change = sync!.classify(create, await validateWrite(create, cluster));
    }
    results.writes.push({ write, change: rejectIfInvalid(withRisks(change, admitted?.risks ?? []), findings) });
  }
  return results;
}

/** An edit that starts no sync waits for the next one, which it may then fail. */
async function deferredRefusal(
  write: Write,
  sync: SyncPrediction,
  cluster: ClusterContext,
  policy: SyncPolicy | undefined,
): Promise<Problem[]> {
  const isPassedOver = policy?.options.includes('ApplyOutOfSyncOnly=true') && !isHook(write.desired);
  if (isPassedOver) return [];
  const { action, reason, hint } = sync.classify(write, await validateWrite(write, cluster));
  if (action !== 'rejected') return [];
  const message = `the server will refuse it in the next sync: ${reason}`;
  return [{ rule: 'next-sync-fails', severity: 'warning', path: [], message, ...(hint && { hint }) }];
}

function missingSchemas({ catalog: { unbundled, version, isFromCluster } }: ClusterContext): Skipped[] {
  if (!unbundled || isFromCluster) return [];
  const advice = "keelson lock --save-schemas saves a cluster's own";
  return [{ reason: `no schemas for Kubernetes ${unbundled.version}; used those of ${version}; ${advice}` }];
}

function mostSevere(problems: readonly Problem[]): readonly Problem[] {
  if (problems.length <= MAX_FINDINGS) return problems;
  const rank = ({ severity }: Problem): number => Number(severity === 'warning');
  return problems.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_FINDINGS);
}

function place(manifest: Manifest, problem: Problem): Finding {
  const isHidden = isSecret(manifest.value) && (problem.path[0] === 'data' || problem.path[0] === 'stringData');
  const finding = findingFor(manifest, explainScalar(manifest, problem, isHidden));
  if (isHidden) delete finding.excerpt;
  return finding;
}

function rejectIfInvalid(change: Change, findings: readonly Finding[]): Change {
  const error = findings.find(isError);
  if (!error) return change;
  const reason = [error.field, error.message].filter(Boolean).join(': ');
  return { ...change, action: 'rejected', reason, hint: error.hint ?? `see ${error.file}:${error.line}` };
}
