// Asks the server about each predicted write, for what only it knows: admission webhooks and policies, and quota.
import type { Cluster } from '../../cluster/cluster.ts';
import type { Write } from '../../cluster/dry-run.ts';
import { oneLine } from '../../cluster/errors.ts';
import { changeOf, describeChange, type Change } from '../../diff/change.ts';
import { ignoredFields, withLiveValues } from '../../diff/ignored.ts';
import { writeMethodOf, type DiffOptions } from '../../diff/options.ts';
import { predict, predictReplace } from '../../diff/predict.ts';
import { kindDefinedBy } from '../../diff/reject/lacking.ts';
import { withTracking } from '../../diff/tracking.ts';
import type { Skipped } from '../../manifest/finding.ts';
import { isEqual, isObject, own, put, type JsonObject } from '../../manifest/json.ts';
import type { Masker } from '../../manifest/masker.ts';
import { byIdentity, counterpartIn, groupKindOf, identityOf, type KubeObject } from '../../manifest/object.ts';
import { isCrd } from '../../schema/crd.ts';
import { respectsIgnored } from '../../sync/application.ts';
import { FIELD_MANAGER } from '../../sync/tracking.ts';
import { objectsOf } from '../desired.ts';
import type { Compared } from './compare-sync.ts';

interface Attempt {
  change: Change;
  desired: KubeObject;
  live: KubeObject | undefined;
  options: DiffOptions;
}

/** What the server cannot take into account, since a dry run stores nothing. */
interface Pending {
  created: Set<string>;
  /** The kinds whose CRD is created or changed. */
  redefined: Set<string>;
}

type Answer = { change: Change } | { unasked: string };

const MISSING = /(\w+)[\w.]* "([^"]+)" not found|no (\w+) with name (\S+) was found/;

/** The changes with the server's refusals and warnings, and the ones that it could not be asked about. */
export async function dryRunChanges(
  changes: readonly Change[],
  syncs: readonly Compared[],
  live: readonly KubeObject[],
  cluster: Cluster,
  masker: Masker,
): Promise<{ changes: Change[]; skipped: Skipped[] }> {
  const attempts = attemptsFor(changes, syncs, live);
  const pending = pendingIn(attempts);
  // The transport bounds how many are under way.
  const answers = new Map(
    await Promise.all(attempts.map(async (it) => [it.change, await ask(it, pending, cluster, masker)] as const)),
  );
  return {
    changes: changes.map((change) => {
      const answer = answers.get(change);
      return answer && 'change' in answer ? answer.change : change;
    }),
    skipped: [...answers].flatMap(([change, answer]) =>
      'unasked' in answer ? { object: describeChange(change), reason: `no dry run: ${answer.unasked}` } : [],
    ),
  };
}

function attemptsFor(changes: readonly Change[], syncs: readonly Compared[], live: readonly KubeObject[]): Attempt[] {
  const identityOfChange = ({ apiVersion, kind, namespace, name }: Change): string =>
    identityOf({ apiVersion, kind, metadata: { name, ...(namespace !== null && { namespace }) } });
  const writes = new Map(
    changes.filter(({ action }) => action === 'create' || action === 'update').map((it) => [identityOfChange(it), it]),
  );
  const existing = byIdentity(live);
  return syncs.flatMap(({ sync, options }) =>
    sync.parts.flatMap(objectsOf).flatMap((desired) => {
      const { name } = changeOf(desired, 'create');
      const change = counterpartIn(writes, { ...desired, metadata: { ...desired.metadata, name } });
      return change ? { change, desired, live: counterpartIn(existing, desired), options } : [];
    }),
  );
}

function pendingIn(attempts: readonly Attempt[]): Pending {
  const created = attempts.flatMap(({ change, options }) => [
    ...(change.action === 'create' ? [looseName(change.kind, change.name)] : []),
    ...(options.policy?.options.includes('CreateNamespace=true')
      ? [looseName('Namespace', change.namespace ?? '')]
      : []),
  ]);
  const crds = attempts.map(({ desired }) => desired).filter(isCrd);
  return { created: new Set(created), redefined: new Set(crds.map(kindDefinedBy)) };
}

/** The server's messages name a kind in the singular or the plural, in either case. */
function looseName(kind: string, name: string): string {
  return `${kind.toLowerCase().replace(/e?s*(es)?$/, '')} ${name}`;
}

async function ask(attempt: Attempt, pending: Pending, cluster: Cluster, masker: Masker): Promise<Answer> {
  const { change, desired, live, options } = attempt;
  if (pending.redefined.has(groupKindOf(desired))) return { unasked: 'this sync creates or changes its CRD' };
  if (live && writeMethodOf(desired, options) === 'recreate') return { unasked: 'it has to be deleted first' };
  const resource = await cluster.resource(desired.apiVersion, desired.kind);
  if (!resource) return { unasked: `the cluster does not serve ${desired.kind} in ${desired.apiVersion}` };

  const verdict = await cluster.dryRun(resource, writeFor(attempt));
  // Masked first: a secret that is cut short or joined into one line would no longer be recognised.
  const quote = (text: string): string => oneLine(masker.text(text));
  const notes = [...(change.notes ?? []), ...verdict.warnings.map((it) => `the server warns: ${quote(it)}`)];
  const noted = { ...change, ...(notes.length > 0 && { notes }) };
  if (verdict.accepted) return { change: noted };
  const [kind, name] = MISSING.exec(verdict.message)?.slice(1).filter(Boolean) ?? [];
  if (kind && name && pending.created.has(looseName(kind, name))) {
    return { unasked: `it needs ${name}, which only this sync creates` };
  }
  return {
    change: { ...noted, action: 'rejected', reason: `the server refused a dry run: ${quote(verdict.message)}` },
  };
}

function writeFor({ desired, live, options }: Attempt): Write {
  const method = writeMethodOf(desired, options);
  const fieldManager = FIELD_MANAGER;
  if (!live) {
    return {
      verb: method === 'server-side' && desired.metadata.name ? 'apply' : 'create',
      object: desired,
      fieldManager,
    };
  }
  const { catalog, policy } = options;
  const kind = catalog.find(desired.apiVersion, desired.kind);
  const ignored = !policy || respectsIgnored(policy) ? ignoredFields(desired, live, kind, policy).selectors : [];
  if (method === 'server-side') {
    const { after } = withLiveValues({ before: live, after: withTracking(desired, live) }, ignored, kind);
    return { verb: 'apply', object: after, fieldManager };
  }
  const predicted = method === 'replace' ? predictReplace(desired, live, kind) : predict(desired, live, kind, false);
  const { before, after } = withLiveValues(predicted, ignored, kind);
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
