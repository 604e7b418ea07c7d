import { describeChange, type Change } from '../diff/change.ts';
import { diffObjects } from '../diff/diff.ts';
import type { BlockingRisk } from '../diff/risks/detail.ts';
import { isError, type Finding } from '../manifest/finding.ts';
import type { Masker } from '../manifest/masker.ts';
import { describeObject, identityOf, type KubeObject } from '../manifest/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isCrd } from '../schema/crd.ts';
import { findApplication, findArgocdSettings, policyOf } from '../sync/application.ts';
import { trackingFor, type TrackingMethod } from '../sync/tracking.ts';
import { applyAllowances } from './allow.ts';
import { check, crdsOf, levelsFor, type ClusterSchemas, type Verdict } from './check.ts';
import { objectsOf, type Desired } from './desired.ts';
import type { Compared } from './dry-run.ts';
import type { LiveState, LiveView } from './live-state.ts';
import { ownershipMismatches } from './mismatch.ts';
import type { Run } from './run.ts';
import { readForSyncs, type Sync } from './syncs.ts';

export interface CompareOptions {
  /** Predicts a forced server-side apply instead of a client-side one. */
  serverSide?: boolean | undefined;
  /** The Application's name, by which its objects are tracked. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
  /** How Argo CD tracks them, where argocd-cm cannot be read. By default, what the live objects show. */
  tracking?: TrackingMethod | undefined;
  /** Blocking risks that are permitted for every object, in this run. */
  allow?: readonly BlockingRisk[] | undefined;
  /** Also asks the server about each write, where the live state is a real cluster. */
  dryRun?: boolean | undefined;
}

/** What a review knows and a diff does not. */
interface Foresight {
  /** The Application as it will be after the change, which then decides instead of the live one. */
  application?: KubeObject | undefined;
  /** Changes the findings before their errors reject anything. */
  reconsider?: (findings: Finding[]) => Finding[];
}

export interface DiffResult extends Verdict {
  /** Every object, changed or not. */
  changes: Change[];
}

/** Validates what was rendered, and compares it with live state. The result holds no secret. */
export async function compare(
  rendered: readonly Desired[],
  state: LiveState,
  options: CompareOptions & Foresight,
  run: Run,
): Promise<DiffResult> {
  const { syncs, view } = await readForSyncs(rendered, state, options.app, run);
  const cluster = { ...view, crds: view.objects.filter((it) => isCrd(it) && it.spec !== undefined) };
  const verdict = await check(
    syncs.flatMap(({ parts }) => parts),
    run,
    cluster,
  );
  const results = [];
  for (const sync of syncs) results.push(await compareSync(sync, cluster, options, run));

  const found = run.report([...verdict.findings, ...results.flatMap((it) => it.findings)]);
  const findings = options.reconsider?.(found) ?? found;
  const predicted = rejectInvalid(
    results.flatMap((it) => it.changes),
    findings,
  );
  const { changes, skipped: unasked } =
    options.dryRun && state.cluster
      ? await (await import('./dry-run.ts')).dryRunChanges(predicted, results, view.objects, state.cluster, run.masker)
      : { changes: predicted, skipped: [] };
  const skipped = [...view.skipped, ...verdict.skipped, ...results.flatMap((it) => it.skipped), ...unasked];
  return {
    changes: changes.map((change) => masked(change, run.masker)),
    skipped: skipped.map((it) => ({ ...it, reason: run.masker.text(it.reason) })),
    findings,
  };
}

async function compareSync(
  { name, parts }: Sync,
  view: LiveView & ClusterSchemas,
  options: CompareOptions & Foresight,
  run: Run,
): Promise<DiffResult & Compared> {
  const desired = parts.flatMap(objectsOf);
  const application = options.application ?? (name === undefined ? undefined : findApplication(view.objects, name));
  const policy = application && policyOf(application);
  const diffOptions = {
    catalog: loadCatalog(run.options.kubeVersion ?? view.kubeVersion ?? parts[0]?.facts.kubeVersion).withCrds(
      crdsOf(parts, view.crds),
    ),
    serverSide: options.serverSide ?? false,
    tracking:
      name === undefined
        ? undefined
        : trackingFor(name, view.objects, findArgocdSettings(view.objects), options.tracking),
    policy,
    levels: parts[0] && levelsFor(parts[0], run),
  };
  const { changes, skipped } = await diffObjects(
    desired.filter((object) => !view.unknown?.has(object)),
    lessUnknown(view),
    diffOptions,
  );
  const unknown = desired.filter((object) => view.unknown?.has(object));
  const allowed = applyAllowances(changes, parts[0]?.app, options.allow ?? [], run.masker);
  return {
    changes: allowed.changes,
    desired,
    options: diffOptions,
    skipped: [
      ...unknown.map((object) => ({ object: describeObject(object), reason: 'its live state was not read' })),
      ...skipped,
    ],
    findings: [
      ...allowed.findings,
      ...(policy ? parts.flatMap((part) => ownershipMismatches(part, policy, name!)) : []),
    ],
  };
}

/** What is known only by its metadata must not look left over while it is still wanted. */
function lessUnknown({ objects, unknown }: LiveView): KubeObject[] {
  if (!unknown?.size) return objects;
  const identities = new Set([...unknown].map(identityOf));
  return objects.filter((object) => !identities.has(identityOf(object)));
}

function rejectInvalid(changes: readonly Change[], findings: readonly Finding[]): Change[] {
  const firstErrors = new Map(
    findings
      .filter(isError)
      .reverse()
      .map((finding) => [finding.object, finding]),
  );
  return changes.map((change) => {
    const error = firstErrors.get(describeChange(change));
    if (!error || change.action === 'delete') return change;
    const reason = [error.field, error.message].filter(Boolean).join(': ');
    return { ...change, action: 'rejected', reason, hint: error.hint ?? `see ${error.file}:${error.line}` };
  });
}

export function masked(change: Change, masker: Masker): Change {
  const fields = change.fields.map((field) => ({
    ...field,
    ...(field.from !== undefined && { from: masker.value(field.from) }),
    ...(field.to !== undefined && { to: masker.value(field.to) }),
  }));
  const { reason, hint, notes, riskDetails } = change;
  return {
    ...change,
    fields,
    reason: reason && masker.text(reason),
    ...(hint && { hint: masker.text(hint) }),
    ...(notes && { notes: notes.map((note) => masker.text(note)) }),
    ...(riskDetails && { riskDetails: riskDetails.map((it) => ({ ...it, message: masker.text(it.message) })) }),
  };
}
