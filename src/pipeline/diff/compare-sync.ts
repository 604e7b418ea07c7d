import type { Change } from '../../diff/change.ts';
import { diffObjects } from '../../diff/diff.ts';
import type { DiffOptions } from '../../diff/options.ts';
import type { BlockingRisk } from '../../diff/risks/detail.ts';
import { describeObject, identityOf, type KubeObject } from '../../manifest/object.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { findApplication, findArgocdSettings, policyOf } from '../../sync/application.ts';
import { trackingFor, type TrackingMethod } from '../../sync/tracking.ts';
import { lowered } from '../../validate/lowering.ts';
import { Screen } from '../../validate/screen.ts';
import { crdsOf, levelsFor, type ClusterSchemas, type Verdict } from '../check.ts';
import { objectsOf } from '../desired.ts';
import type { LiveView } from '../live-state.ts';
import type { Run } from '../run.ts';
import type { Sync } from '../syncs.ts';
import { applyAllowances } from './allow.ts';
import { ownershipMismatches } from './mismatch.ts';

export interface SyncOptions {
  /** Predicts a forced server-side apply instead of a client-side one. */
  serverSide?: boolean | undefined;
  /** How Argo CD tracks objects, where argocd-cm cannot be read. By default, what the live objects show. */
  tracking?: TrackingMethod | undefined;
  /** Blocking risks that are permitted for every object, in this run. */
  allow?: readonly BlockingRisk[] | undefined;
  /** The Application as it will be after the change, which then decides instead of the live one. */
  application?: KubeObject | undefined;
}

/** One sync, as it was compared. */
export interface Compared extends Verdict {
  sync: Sync;
  options: DiffOptions;
  changes: Change[];
}

/** What one Application's sync does. The result still holds secrets. */
export async function compareSync(
  sync: Sync,
  view: LiveView & ClusterSchemas,
  stated: SyncOptions,
  run: Run,
): Promise<Compared> {
  const { name, parts } = sync;
  const options = diffOptionsFor(sync, view, stated, run);
  const desired = parts.flatMap(objectsOf);
  const unknown = desired.filter((object) => view.unknown?.has(object));
  const known = desired.filter((object) => !view.unknown?.has(object));
  const { changes, skipped } = await diffObjects(known, lessUnknown(view), options);
  const allowed = applyAllowances(changes, unknown, parts[0]?.app, stated.allow ?? [], run.masker);
  const { policy, levels } = options;
  const mismatches = policy ? parts.flatMap((part) => ownershipMismatches(part, policy, name!)) : [];
  return {
    sync,
    options,
    changes: allowed.changes,
    skipped: [
      ...unknown.map((object) => ({ object: describeObject(object), reason: 'its live state was not read' })),
      ...skipped,
    ],
    findings: lowered([...allowed.findings, ...mismatches], levels),
  };
}

function diffOptionsFor(
  { name, parts }: Sync,
  { objects, crds, kubeVersion, lacks }: LiveView & ClusterSchemas,
  stated: SyncOptions,
  run: Run,
): DiffOptions {
  const application = stated.application ?? (name === undefined ? undefined : findApplication(objects, name));
  const builtIn = loadCatalog(run.options.kubeVersion ?? kubeVersion ?? parts[0]?.facts.kubeVersion);
  return {
    catalog: builtIn.withCrds(crdsOf(parts, crds)),
    serverSide: stated.serverSide ?? false,
    tracking: name === undefined ? undefined : trackingFor(name, objects, findArgocdSettings(objects), stated.tracking),
    policy: application && policyOf(application),
    levels: parts[0] && levelsFor(parts[0], run),
    lacks,
    screen: new Screen(),
  };
}

/** What is known only by its metadata must not look left over while it is still wanted. */
function lessUnknown({ objects, unknown }: LiveView): KubeObject[] {
  if (!unknown?.size) return objects;
  const identities = new Set([...unknown].map(identityOf));
  return objects.filter((object) => !identities.has(identityOf(object)));
}
