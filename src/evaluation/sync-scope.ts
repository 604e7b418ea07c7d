// What Argo CD brings to one sync: its Application, its settings, and the objects that it leaves alone.
import type { Deletions, DiffOptions } from '../diff/options.ts';
import type { Skipped } from '../findings/finding.ts';
import { identityOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import type { LiveState, LiveView } from '../live/state.ts';
import type { Sync } from '../live/syncs.ts';
import { findApplication } from '../sync/application.ts';
import { isInCluster } from '../sync/project.ts';
import { exclusionMatcher, policyUnder, settingsFrom, unreadableSkips } from '../sync/settings.ts';
import { trackingFor } from '../sync/tracking.ts';
import { flatMap } from '../util/group.ts';
import type { ClusterContext } from '../validate/context.ts';
import { objectsOf } from '../workspace/rendered.ts';
import { RefusalCheck } from './argocd/refusal-check.ts';
import type { ReviewedSyncOptions } from './sync-options.ts';
import { servedVersionsOf } from './written-crds.ts';

export interface SyncScope extends Sync {
  cluster: ClusterContext;
  settings: DiffOptions & { deletions: Deletions };
  /** Undefined without an Application. */
  refusalCheck: RefusalCheck | undefined;
  isExcluded: (object: KubeObject) => boolean;
  /** The rendered objects, and then the same by what the sync can do with them. */
  desired: KubeObject[];
  known: KubeObject[];
  unknown: KubeObject[];
  excluded: KubeObject[];
  live: KubeObject[];
  skipped: Skipped[];
}

export const EXCLUDED = 'Argo CD is set to leave its kind alone, so no sync applies it';

export async function scopeOf(
  sync: Sync,
  view: LiveView,
  state: LiveState,
  context: ClusterContext,
  options: ReviewedSyncOptions,
): Promise<SyncScope> {
  const { name, parts } = sync;
  const { objects, missing } = view;
  const application = options.application ?? (name === undefined ? undefined : findApplication(objects, name));
  const argocd = settingsFrom(objects, options.settings);
  const refusalCheck = await refusalCheckOf(sync, view, state, options);
  const hasArgocd = name !== undefined && !options.isNotSynced && (application ?? options.settings) !== undefined;
  const isExcluded = hasArgocd ? exclusionMatcher(argocd, application) : () => false;
  // Argo CD takes the last of two equal objects, with a warning. The plugin does not.
  const lowered = refusalCheck && !parts[0]!.app && { 'duplicate-object': 'warning' as const };

  const desired = flatMap(parts, objectsOf);
  const excluded = desired.filter(isExcluded);
  const known = desired.filter((object) => !view.unknown?.has(object) && !isExcluded(object));
  const policy = application && policyUnder(argocd, application);
  return {
    name,
    parts,
    cluster: {
      ...context,
      servedVersions: servedVersionsOf(parts, known, objects, policy),
      isRender: options.isRender,
      levels: { ...lowered, ...context.levels },
    },
    settings: {
      catalog: context.catalog,
      serverSide: options.serverSide ?? false,
      tracking: name === undefined ? undefined : trackingFor(name, objects, argocd, options.tracking),
      policy,
      missing,
      deletions: {
        ...options.deletions,
        whySpared: (object) => options.deletions?.whySpared?.(object) ?? refusalCheck?.whyHidden(object),
      },
    },
    refusalCheck,
    isExcluded,
    desired,
    known,
    unknown: desired.filter((object) => view.unknown?.has(object) && !isExcluded(object)),
    excluded,
    live: withoutUnknown(view).filter((object) => !isExcluded(object)),
    skipped: [
      ...(refusalCheck?.skipped ?? []),
      ...excluded.map((object) => ({ ...about(object), reason: EXCLUDED })),
      // The app may be the one that renders Argo CD's settings.
      ...unreadableSkips(argocd, settingsFrom(desired)),
    ],
  };
}

async function refusalCheckOf(
  { name, parts }: Sync,
  { objects }: LiveView,
  { cluster }: LiveState,
  { application: stated, applicationSides, settings, isRender }: ReviewedSyncOptions,
): Promise<RefusalCheck | undefined> {
  const live = name === undefined ? undefined : findApplication(objects, name);
  const application = stated ? applicationSides?.head.application.value : live;
  if (!application || isRender) return undefined;
  // Another cluster's projects are those of another Argo CD.
  const isHome = live !== undefined || isInCluster(application);
  const projects = cluster && isHome ? await (await import('../live/projects.ts')).readProjects(cluster) : undefined;
  return new RefusalCheck(application, parts, projects, settingsFrom(objects, settings), applicationSides);
}

/** An object that is known only by its metadata must not be pruned while it is still rendered. */
function withoutUnknown({ objects, unknown }: LiveView): KubeObject[] {
  if (!unknown?.size) return objects;
  const identities = new Set([...unknown].map(identityOf));
  return objects.filter((object) => !identities.has(identityOf(object)));
}
