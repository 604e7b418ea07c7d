// Validates what a write would store, where that differs from validating the manifest alone.
import type { Problem } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import type { KubeObject } from '../kube/object.ts';
import { clusterMinor } from '../schema/catalog.ts';
import { checkedPath, isUnchangedAt } from '../schema/ratcheting.ts';
import { isPartial, PARTIAL } from '../sync/ownership.ts';
import { valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import type { JsonObject } from '../util/json.ts';
import { kindOf, type ClusterContext } from './context.ts';
import { errorsIn } from './validate.ts';

/** A stored object before and after a write, both in normal form. */
export interface Update {
  before: KubeObject;
  after: KubeObject;
}

/** A request to the server. */
export interface Request {
  /** `update` and `resync` write to an object that stays; with `resync`, nothing differs. */
  verb: 'hook' | 'create' | 'recreate' | 'update' | 'resync';
  desired: KubeObject;
  live?: KubeObject | undefined;
  /** The manifest is merged into the live object, and does not replace it. */
  isMerged?: boolean;
  update?: Update;
  /** The first server-side apply after a client-side one stores this, before it removes the old fields. */
  handover?: Update | undefined;
}

/** The errors in what a write would store. */
export interface WriteErrors {
  result: Problem[];
  handover: Problem[];
}

/** The server refuses these as it decodes a request, whatever is stored. */
const DECODING_RULES = new Set<RuleId>([
  'unknown-field',
  'too-new',
  'removed-field',
  'quantity',
  'base64',
  'timestamp',
]);

/** A prediction leaves out parts of these, so it cannot show that they are accepted. */
const NOT_PREDICTED = new Set<unknown>(['apiVersion', 'metadata', 'status']);

/** A complete object that is created is stored as written, so it needs no second validation. */
export async function validateWrite(request: Request, cluster: ClusterContext): Promise<WriteErrors> {
  const { verb, desired, live, update, handover } = request;
  if (verb !== 'update') {
    const standsAlone = (verb === 'create' || verb === 'recreate') && isPartial(desired);
    return { result: standsAlone ? await errorsIn(asWhole(desired), cluster) : [], handover: [] };
  }
  const result = await validateUpdate(update!, live!, cluster);
  return { result, handover: result.length === 0 && handover ? await validateUpdate(handover, live!, cluster) : [] };
}

/** The errors in the result of an update, without those that the server accepts because they were there before. */
async function validateUpdate(update: Update, live: KubeObject, cluster: ClusterContext): Promise<Problem[]> {
  const isCustom = kindOf(live, cluster)?.custom ?? false;
  // CEL rules may read the status, which a sync leaves alone.
  const status: JsonObject = isCustom && live.status !== undefined ? { status: live.status } : {};
  const [before, after] = [asWhole({ ...update.before, ...status }), asWhole({ ...update.after, ...status })];
  const errors = (await errorsIn(after, cluster, before)).filter(({ path }) => path[0] !== 'status');
  if (errors.length === 0) return [];
  const old = new Set((await errorsIn(before, cluster)).map(signatureOf));
  const mayStay = (error: Problem): boolean =>
    !isCustom ||
    error.path[0] === 'metadata' ||
    error.rule === 'duplicate-item' ||
    (error.rule !== 'cel' && isRatcheted(error, update, cluster));
  return errors.filter((error) => !(old.has(signatureOf(error)) && mayStay(error)));
}

/** The errors of a manifest that would refuse a create and do not refuse this write, each with the reason. */
export function toleratedInUpdate(
  problems: readonly Problem[],
  { verb, desired, isMerged, update }: Request,
  { result }: WriteErrors,
  cluster: ClusterContext,
): Map<Problem, string> {
  const tolerated = new Map<Problem, string>();
  const kind = kindOf(desired, cluster);
  if (!kind || (verb !== 'update' && verb !== 'resync')) return tolerated;
  const refused = new Set(result.map(signatureOf));
  const isAccepted = (error: Problem): boolean => {
    const { rule, path } = error;
    if (refused.has(signatureOf(error)) || DECODING_RULES.has(rule) || NOT_PREDICTED.has(path[0])) return false;
    if (!kind.custom) return rule !== 'wrong-type' && isRatcheted(error, update!, cluster);
    // A server-side apply removes a list that it empties.
    const isRemoved = valueAt(desired, path) !== undefined && valueAt(update!.after, path) === undefined;
    // The CEL rules have been run on the result, with the old object.
    return rule === 'cel' || isRemoved || isRatcheted(error, update!, cluster);
  };

  const errors = problems.filter(({ severity }) => severity !== 'warning');
  for (const ofRule of groupBy(errors, ({ rule }) => rule).values()) {
    const isOnlyLeftOut = isMerged && ofRule.every(({ path }) => valueAt(desired, path) === undefined);
    for (const error of ofRule) {
      if (isOnlyLeftOut) tolerated.set(error, 'it cannot be created as it is, only merged into the live object');
      else if (isAccepted(error))
        tolerated.set(error, 'the server accepts this update, but would refuse to create the object again');
    }
  }
  return tolerated;
}

/** A stored value may stay invalid for as long as it does not change. For custom resources, that came in Kubernetes 1.30. */
function isRatcheted(problem: Problem, { before, after }: Update, cluster: ClusterContext): boolean {
  const { catalog } = cluster;
  const kind = kindOf(after, cluster);
  return (
    (!kind?.custom || clusterMinor(catalog) >= 30) && isUnchangedAt(checkedPath(problem), before, after, kind?.schema)
  );
}

/** Leaves out list positions, so that an error stays the same when its item moves. */
function signatureOf({ rule, path, message }: Problem): string {
  return JSON.stringify([rule, message, path.filter((step) => typeof step === 'string')]);
}

function asWhole(object: KubeObject): KubeObject {
  if (object.metadata.annotations?.[PARTIAL] === undefined) return object;
  const { [PARTIAL]: _partial, ...annotations } = object.metadata.annotations;
  return { ...object, metadata: { ...object.metadata, annotations } };
}
