// Asks the server about each predicted write, for what only it knows: admission webhooks and policies, and quota.
import type { Cluster } from '../cluster/cluster.ts';
import type { Write as DryRunRequest } from '../cluster/dry-run.ts';
import { ClusterError, oneLine } from '../cluster/errors.ts';
import type { Change } from '../diff/change.ts';
import { asRespected, ignoredFields, NOTHING_IGNORED } from '../diff/ignored.ts';
import { writeMethodOf, type DiffOptions } from '../diff/options.ts';
import { predict, predictReplace } from '../diff/predict.ts';
import { withAppLabel, withTracking } from '../diff/tracking.ts';
import type { Write } from '../diff/write.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { definedKind, isCrd } from '../schema/crd.ts';
import type { Masker } from '../secrets/masker.ts';
import { respectsIgnored } from '../sync/application.ts';
import { runsInSync } from '../sync/hooks.ts';
import { isHook } from '../sync/options.ts';
import { FIELD_MANAGER } from '../sync/tracking.ts';
import { isEqual, isObject, own, put, type JsonObject } from '../util/json.ts';

export interface Attempt {
  write: Write;
  change: Change;
  options: DiffOptions;
}

/** What the server cannot take into account, since a dry run stores nothing. */
interface Pending {
  created: Set<string>;
  /** The kinds whose CRD is created or changed. */
  redefined: Set<string>;
}

type DryRunResult = { change: Change } | { skipped: string };

const MISSING = /(\w+)[\w.]* "([^"]+)" not found|no (\w+) with name (\S+) was found/;

/** Each change as the server's answer leaves it, and the writes that the server could not be asked about. */
export async function dryRunWrites(
  all: readonly Attempt[],
  cluster: Cluster,
  masker: Masker,
): Promise<{ changes: Map<Change, Change>; skipped: Skipped[] }> {
  const attempts = all.filter((it) => it.change.action === 'update' || creates(it));
  const pending = pendingIn(attempts);
  // The transport bounds how many are under way.
  const answers = await Promise.all(attempts.map((attempt) => ask(attempt, pending, cluster, masker)));
  const result = { changes: new Map<Change, Change>(), skipped: [] as Skipped[] };
  for (const [index, answer] of answers.entries()) {
    const { change, write } = attempts[index]!;
    if ('change' in answer) result.changes.set(change, answer.change);
    else result.skipped.push({ ...about(write.desired), reason: `no dry run: ${answer.skipped}` });
  }
  return result;
}

/** A hook that has come and gone is `kept`, and each sync creates it again. */
function creates({ change, write: { desired, live } }: Attempt): boolean {
  return change.action === 'create' || (change.action === 'kept' && !live && isHook(desired) && runsInSync(desired));
}

function pendingIn(attempts: readonly Attempt[]): Pending {
  const created = attempts.flatMap(({ change, write, options }) => [
    ...(write.live ? [] : [nameInMessages(change.kind, change.name)]),
    ...(options.policy?.options.includes('CreateNamespace=true')
      ? [nameInMessages('Namespace', change.namespace ?? '')]
      : []),
  ]);
  const crds = attempts.map(({ write }) => write.desired).filter(isCrd);
  return { created: new Set(created), redefined: new Set(crds.map(definedKind)) };
}

/** The server's messages name a kind in the singular or the plural, in either case. */
function nameInMessages(kind: string, name: string): string {
  return `${kind.toLowerCase().replace(/e?s*(es)?$/, '')} ${name}`;
}

async function ask(attempt: Attempt, pending: Pending, cluster: Cluster, masker: Masker): Promise<DryRunResult> {
  const { change, write } = attempt;
  const { desired } = write;
  if (pending.redefined.has(groupKindOf(desired))) return { skipped: 'this sync creates or changes its CRD' };
  if (change.risks.includes('recreate')) return { skipped: 'it has to be deleted first' };
  const resource = await cluster.resource(desired.apiVersion, desired.kind);
  if (!resource) return { skipped: `the cluster does not serve ${desired.kind} in ${desired.apiVersion}` };

  const verdict = await cluster.dryRun(resource, requestFor(attempt)).catch((error: unknown) => {
    // A hook is sent although nothing may have changed, so a missing right or a webhook's outage must not end the diff.
    if (change.action === 'kept' && error instanceof ClusterError && (error.status ?? 401) !== 401) return error;
    throw error;
  });
  if (verdict instanceof ClusterError) return { skipped: `the server answered HTTP ${verdict.status} for this hook` };
  // Masked first: a secret that is cut short or joined into one line would no longer be recognised.
  const quote = (text: string): string => oneLine(masker.message(text));
  const notes = [...(change.notes ?? []), ...verdict.warnings.map((it) => `the server warns: ${quote(it)}`)];
  const noted = { ...change, ...(notes.length > 0 && { notes }) };
  if (verdict.accepted) return { change: noted };
  const [kind, name] = MISSING.exec(verdict.message)?.slice(1).filter(Boolean) ?? [];
  if (kind && name && pending.created.has(nameInMessages(kind, name))) {
    return { skipped: `it needs ${name}, which only this sync creates` };
  }
  return {
    change: { ...noted, action: 'rejected', reason: `the server refused a dry run: ${quote(verdict.message)}` },
  };
}

function requestFor({ write: { rendered, live, kind }, options }: Attempt): DryRunRequest {
  const desired = live ? withAppLabel(rendered, live, options.tracking) : rendered;
  const method = writeMethodOf(desired, live, options);
  const fieldManager = FIELD_MANAGER;
  if (!live) {
    return {
      verb: method === 'server-side' && desired.metadata.name ? 'apply' : 'create',
      object: desired,
      fieldManager,
    };
  }
  const { policy } = options;
  const ignored = !policy || respectsIgnored(policy) ? ignoredFields(desired, live, kind, policy) : NOTHING_IGNORED;
  const sent = asRespected(desired, live, ignored, kind);
  if (method === 'server-side') return { verb: 'apply', object: withTracking(sent, live), fieldManager };
  const { before, after } = method === 'replace' ? predictReplace(sent, live, kind) : predict(sent, live, kind, false);
  return { verb: 'merge', object: desired, fieldManager, patch: mergePatch(before, after) };
}

/** The JSON merge patch that turns one into the other. */
function mergePatch(from: JsonObject, to: JsonObject): JsonObject {
  const patch: JsonObject = {};
  for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
    const [old, value] = [own(from, key), own(to, key)];
    if (!isEqual(old, value))
      put(patch, key, isObject(old) && isObject(value) ? mergePatch(old, value) : (value ?? null));
  }
  return patch;
}
