// The request that a full sync sends for one object, and what the server would store.
import type { Problem, Skipped } from '../findings/finding.ts';
import { lastApplied } from '../kube/last-applied.ts';
import { clusterScoped, groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { clusterMinor } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import { respectsIgnored } from '../sync/application.ts';
import { optionInForce } from '../sync/deletion.ts';
import { hasDeletePolicy, outlivesSync, runsInSync } from '../sync/hooks.ts';
import { hookPhases, isHook } from '../sync/options.ts';
import { FIELD_MANAGER, isTracked, UNNAMED_MANAGER } from '../sync/tracking.ts';
import { compareSteps, pruneSteps, stepOf } from '../sync/waves.ts';
import { fromPointer, valueAt } from '../util/field-path.ts';
import { isEqual } from '../util/json.ts';
import type { Request } from '../validate/update.ts';
import { restoreControllersMarks } from './carry-over.ts';
import { RECREATED_HOOK, type FieldChange } from './change.ts';
import { compareFields } from './compare.ts';
import { withoutGatedFields } from './feature-gates.ts';
import { asCompared, asRespected, doubtsAbout, ignoredFields, NOTHING_IGNORED, type Ignored } from './ignored.ts';
import { needsClientSideMigration, ownedBy } from './managed-fields.ts';
import { appliesServerSide, isSyncedByArgocd, writeMethodOf, type DiffOptions, type WriteMethod } from './options.ts';
import { predict, predictClientSideMigration, predictRecreate, predictReplace, type Prediction } from './predict.ts';
import { droppedInstanceLabel, withAppLabel } from './tracking.ts';
import { uncertaintiesOf } from './uncertainty.ts';
import { dropsUnknownFields, withoutUnknownFields } from './unknown-fields.ts';

export interface Write extends Request {
  /** The object as it was rendered. `desired` is what the server takes from it. */
  rendered: KubeObject;
  kind: KindSchema | undefined;
  /**
   * How the manifest differs from the live object. What Argo CD sees makes the app OutOfSync.
   * With `none` a write may still change the object, in fields that the comparison leaves out.
   */
  difference: 'seen' | 'unseen' | 'none';
  /** Whether Argo CD's comparison finds a difference, even in a hook, where that leaves the app Synced. */
  isModified?: boolean;
  /** Why the live object is deleted, for the verb `recreate`. */
  cause?: string | undefined;
  /** The object becomes a hook, and what it was is pruned before that runs. */
  isPrunedFirst?: boolean;
  /** The object becomes a hook that this sync does not create, so it is gone afterwards. */
  isNeverRun?: boolean;
  /** What the write leaves out for the sake of an ignored field, and Argo CD goes on showing. */
  heldBack?: FieldChange[];
  /** What a sync would have sent, had there been one that reached this object. */
  unsent?: Write;
  /** Why the prediction may be wrong. */
  skipped: Skipped[];
}

const REWRITES = { replace: predictReplace, recreate: predictRecreate };

export function predictWrite(rendered: KubeObject, live: KubeObject | undefined, options: DiffOptions): Write {
  const kind = options.catalog.find(rendered.apiVersion, rendered.kind);
  const desired = kind?.namespaced === false ? clusterScoped(rendered) : rendered;
  const bare = { rendered, desired, live, kind, skipped: [] };
  if (!isHook(rendered)) return live ? overwrite(bare, live, options) : { ...bare, verb: 'create', difference: 'seen' };
  if (live && runsInSync(rendered)) return overwrite(bare, live, options);
  if (!outlivesSync(rendered)) return { ...bare, verb: 'hook', difference: 'none' };
  // Most hooks that are absent have come and gone.
  const isNew = rendered.metadata.name && valueAt(rendered, ['spec', 'ttlSecondsAfterFinished']) === undefined;
  return { ...bare, verb: 'create', difference: isNew && options.policy ? 'unseen' : 'none' };
}

/** The same write, as a deletion and a creation. */
export function asRecreation(write: Write, cause: string, options: DiffOptions): Write {
  return overwrite(write, write.live!, options, cause);
}

function overwrite(
  { rendered, desired: given, kind }: Pick<Write, 'rendered' | 'desired' | 'kind'>,
  live: KubeObject,
  options: DiffOptions,
  givenCause?: string,
): Write {
  const { catalog, policy, tracking } = options;
  const understood = dropsUnknownFields(given, options) ? withoutUnknownFields(given, kind?.schema) : given;
  const labelled = withAppLabel(understood, live, tracking);
  const { accepted: desired, reasons: gated } = withoutGatedFields(labelled, live, kind?.schema, clusterMinor(catalog));
  const serverSide = appliesServerSide(desired, options);
  const applied = predict(desired, live, kind, serverSide);
  // A hook was applied with Argo CD's finalizer, so an apply without any drops the whole list.
  if (isHook(live)) restoreControllersMarks(applied.after, applied.before);
  const ignored = isHook(desired) ? NOTHING_IGNORED : ignoredFields(desired, live, kind, policy);
  const unseenLabel = droppedInstanceLabel(applied.before, applied.after, tracking);
  const uncompared = unseenLabel ? { ...ignored, selectors: [...ignored.selectors, () => [unseenLabel]] } : ignored;
  const compared = asCompared(applied, uncompared);
  const skipped = [
    ...gated,
    ...uncertaintiesOf({ desired, live, kind, serverSide, ...compared, stored: applied.after }),
    ...doubtsAbout(ignored, desired, kind),
  ].map((reason) => ({ ...about(live), reason }));

  const requested = writeMethodOf(desired, live, options);
  const cause = givenCause ?? causeOfRecreation(desired, live, requested, options);
  const method = cause ? 'recreate' : requested;
  const isMerged = method === 'client-side' || method === 'server-side';
  const respected = !policy || respectsIgnored(policy) ? asRespected(desired, live, ignored, kind) : desired;
  const send = (manifest: KubeObject): Prediction =>
    isMerged ? predict(manifest, live, kind, serverSide) : REWRITES[method](manifest, live, kind);
  const sent = isMerged ? applied : send(desired);
  const update = respected === desired ? sent : send(respected);
  const differs = !isEqual(compared.before, compared.after);
  const common = { rendered, desired, live, kind, skipped, isMerged };
  const heldBack = update === sent ? [] : heldBackBy(update, sent, ignored, kind);
  const isAltered = update === compared ? differs : !isEqual(update.before, update.after);
  if (!isAltered && !cause && heldBack.length === 0)
    return { ...common, verb: 'resync', difference: 'none', update: applied };

  const isUnseen = differs
    ? isHook(live)
    : unseenLabel !== undefined || (!isMerged && dropsOwnFields(update, live, kind));
  const isUncompared = isHook(live) && isHook(desired) && !policy;
  return {
    ...common,
    verb: cause ? 'recreate' : 'update',
    difference: isUncompared ? 'none' : isUnseen ? 'unseen' : differs ? 'seen' : 'none',
    isModified: differs,
    cause,
    isPrunedFirst: isPrunedFirst(desired, live, options),
    isNeverRun: isNeverRun(desired, live, options),
    update,
    heldBack,
    handover:
      method === 'server-side' && needsClientSideMigration(live, isSyncedByArgocd(live, options), policy)
        ? predictClientSideMigration(desired, live, kind)
        : undefined,
  };
}

function heldBackBy(
  respected: Prediction,
  sent: Prediction,
  ignored: Ignored,
  kind: KindSchema | undefined,
): FieldChange[] {
  const { before, after } = asCompared({ before: respected.after, after: sent.after }, ignored);
  return compareFields(before, after, kind?.schema);
}

function causeOfRecreation(
  desired: KubeObject,
  live: KubeObject,
  method: WriteMethod,
  options: DiffOptions,
): string | undefined {
  if (isHook(desired)) {
    if (hasDeletePolicy(desired, 'BeforeHookCreation')) return RECREATED_HOOK;
    if (isPrunedFirst(desired, live, options)) return 'it becomes a hook, and is pruned before that runs';
  }
  if (method === 'recreate') return 'it has Force=true and Replace=true';
  // Argo CD runs `kubectl auth reconcile` before it applies an RBAC object.
  const isRebound = groupOf(desired.apiVersion) === 'rbac.authorization.k8s.io' && changesRole(desired, live);
  return isRebound && method !== 'replace' && isSyncedByArgocd(live, options) ? 'its roleRef changes' : undefined;
}

function isPrunedFirst(desired: KubeObject, live: KubeObject, options: DiffOptions): boolean {
  return orderOfPrune(desired, live, options) <= 0 && !optionInForce('Prune=false', live, options.policy?.options);
}

/**
 * Argo CD keeps one result for each object and phase, so it takes the prune for the run of a Sync hook, unless it creates
 * the hook in the same pass. It does not if it has to delete it first, which Prune=false does not stop.
 */
function isNeverRun(desired: KubeObject, live: KubeObject, options: DiffOptions): boolean {
  if (stepOf(desired)?.phase !== 'Sync' || hookPhases(desired).includes('PostSync')) return false;
  return orderOfPrune(desired, live, options) === 0
    ? hasDeletePolicy(desired, 'BeforeHookCreation')
    : isPrunedFirst(desired, live, options);
}

/** An object that becomes a hook is left over too. Negative if its prune comes before the hook's step, and zero if in it. */
function orderOfPrune(desired: KubeObject, live: KubeObject, { tracking, policy }: DiffOptions): number {
  const step = stepOf(desired);
  if (!isHook(desired) || !step || isHook(live) || !tracking || !isTracked(live, tracking)) return Infinity;
  return compareSteps(pruneSteps([live], [step], policy?.options).get(live)!, step);
}

function changesRole(desired: KubeObject, live: KubeObject): boolean {
  const differs = (key: string): boolean => valueAt(desired, ['roleRef', key]) !== valueAt(live, ['roleRef', key]);
  return desired.roleRef !== undefined && ['kind', 'name'].some(differs);
}

/** A replace leaves no last-applied annotation, without which Argo CD cannot see that a manifest has lost a field. */
function dropsOwnFields({ before, after }: Prediction, live: KubeObject, kind: KindSchema | undefined): boolean {
  if (lastApplied(live) !== undefined) return false;
  return ownedBy([FIELD_MANAGER, UNNAMED_MANAGER], live, kind?.schema)
    .flatMap((selector) => selector(before))
    .some((path) => !isEqual(valueAt(before, path), valueAt(after, path)));
}

/** A warning if the object will differ still. */
export function heldBackProblems({ desired, heldBack = [], unsent }: Write): Problem[] {
  const [first] = heldBack;
  if (!first || unsent) return [];
  const [cause, hint] = isSecret(desired)
    ? ['Argo CD leaves an ignored stringData out, and compares it as data', 'ignore the same keys of data too']
    : [
        'to respect an ignored field in its list, Argo CD patches the live list back in',
        'ignore the whole list or none of it, or make this change to the live object too',
      ];
  return [
    {
      rule: 'stays-out-of-sync',
      severity: 'warning',
      path: fromPointer(first.pointer, desired),
      message: `the sync does not write ${first.path}: ${cause}`,
      hint,
    },
  ];
}
