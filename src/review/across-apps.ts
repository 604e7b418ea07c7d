// What no app's review can tell from that app alone.
import type { ApplicationSides } from '../evaluation/argocd/refusal-check.ts';
import { placedAt, type RenderedApplication } from '../evaluation/argocd/refusals.ts';
import { InputError, type Finding } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { Projects } from '../repository/projects.ts';
import { Renders } from '../repository/renders.ts';
import { SharedObjects } from '../repository/shared-objects.ts';
import { SharedPolicies } from '../repository/shared-policies.ts';
import { Masker } from '../secrets/masker.ts';
import { cascades } from '../sync/deletion.ts';
import { mayPermitLess, projectNameOf } from '../sync/project.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { affectedByCrds } from './affected-by-crds.ts';
import type { LiveStates } from './live-states.ts';
import { OtherApps, type Side } from './other-apps.ts';
import { latest, type Pair } from './pairs.ts';
import { affectedByPolicies, type PolicySides } from './affected-by-policies.ts';
import { applicationOf, Removals } from './removals.ts';
import type { Deployments } from './unreviewed.ts';

export interface AcrossApps {
  pairs: readonly Pair[];
  /** The apps whose render may differ, that a changed policy or CRD may judge, whose project permits less, or whose Application is deleted and made again. */
  affected: Pair[];
  deployments: Deployments;
  shared: Record<Side, SharedObjects>;
  policies: PolicySides;
  /** By app of the head, the CRDs of its kinds that the change edits. */
  redefined: ReadonlyMap<DeployedApp | undefined, readonly KubeObject[]>;
  projects: Record<Side, Projects>;
  otherApps: OtherApps;
  removals: Removals;
  /** They know the secrets of the apps that are rendered for another's sake. */
  maskers: Masker[];
  /** Those of both sides, so that a branch cannot take a kind off the list as it deletes one. */
  dataLossKinds: string[];
}

export async function acrossApps(
  pairs: readonly Pair[],
  deployments: Deployments,
  changed: readonly string[],
  live: LiveStates | undefined,
  run: Run,
): Promise<AcrossApps> {
  const { base, head } = deployments;
  const masker = new Masker();
  const renders = new Renders(run.fork({ masker }));
  const shared = { base: new SharedObjects(base, renders), head: new SharedObjects(head, renders) };
  const projects = { base: new Projects(base, shared.base), head: new Projects(head, shared.head) };
  const policies = { base: new SharedPolicies(base, renders), head: new SharedPolicies(head, renders) };
  const removals = new Removals(pairs, deployments);
  if (live) await removals.readLive((app) => live.applicationOf(app, base.revision));

  const differs = (pair: Pair): boolean => pair.base?.plan !== pair.head?.plan;
  const projectFiles = [base, head].flatMap(({ fileIndex }) => fileIndex.mentions.projects);
  const mayChangeProjects = projectFiles.some(
    (file) =>
      changed.includes(file) ||
      pairs.some((pair) => differs(pair) && [pair.base, pair.head].some((it) => it?.plan.dependencies?.includes(file))),
  );
  const byPolicies = await affectedByPolicies(pairs.filter(differs), policies);
  const redefined = await affectedByCrds(pairs.filter(differs), deployments, shared);
  const affected: Pair[] = [];
  for (const pair of pairs) {
    const isAffected =
      differs(pair) ||
      byPolicies.has(pair.base) ||
      byPolicies.has(pair.head) ||
      redefined.has(pair.head) ||
      // Where no object goes with the Application, a parent's own change says all.
      (removals.whyReplaced(pair) && (!pair.base!.parent || cascades(removals.applicationOf(pair.base!)))) ||
      (mayChangeProjects && (await losesRights(pair, projects)));
    if (isAffected) affected.push(pair);
  }
  return {
    pairs,
    affected,
    deployments,
    shared,
    policies,
    redefined,
    projects,
    removals,
    otherApps: new OtherApps(pairs, affected, deployments, shared),
    maskers: [masker, run.masker],
    dataLossKinds: [base, head].flatMap(({ file }) => file?.dataLossKinds ?? []),
  };
}

async function losesRights({ base, head }: Pair, projects: AcrossApps['projects']): Promise<boolean> {
  if (!applicationOf(base) || !applicationOf(head)) return false;
  const [before, after] = [await projects.base.of(base!), await projects.head.of(head!)];
  if (!after.isDefined) return before.isDefined;
  if (!after.project) return false;
  // A project that was not in the repository may have permitted anything.
  return before.project ? mayPermitLess(before.project, after.project) : !before.isDefined;
}

/** The head's Application and project, for Argo CD's own checks, and a warning if nothing shows that the project exists. */
export async function applicationSidesOf(
  pair: Pair,
  base: RenderedApp | undefined,
  { projects, deployments, otherApps }: AcrossApps,
): Promise<{ applicationSides: ApplicationSides; warnings: Finding[] } | undefined> {
  const app = latest(pair);
  if (!applicationOf(app)) return undefined;
  const application = app.plan.application!;
  const name = projectNameOf(application.value);
  const stated = await projects[pair.head ? 'head' : 'base'].of(app);
  const users = deployments.base.apps.filter(
    (it) => it.instance.name === app.instance.name && applicationOf(it) && projectNameOf(applicationOf(it)!) === name,
  );
  const isUnknown = !stated.isDefined && name !== 'default';
  const formerly = isUnknown && users[0] ? await projects.base.of(users[0]) : undefined;
  const isPruned = formerly?.isSynced && !isHidden(pair, deployments);
  // One that was applied by hand stays until someone deletes it.
  const isRemoved = formerly?.isDefined && !formerly.isSynced;

  const earlier = (): Promise<RenderedApplication[]> =>
    Promise.all(
      [...new Set([...(applicationOf(pair.base) ? [pair.base!] : []), ...users])].map(async (it) => ({
        ...(await projects.base.of(it)),
        application: it.plan.application!,
        parts: it === pair.base && base ? [base] : [],
      })),
    );
  // The app that holds it may not render.
  const isWritten = (): boolean => otherApps.mentions.filesWith({ name, kind: 'AppProject' }).length > 0;
  const warning = placedAt(application, {
    rule: 'missing-project',
    severity: 'warning',
    path: ['spec', 'project'],
    message: isRemoved
      ? `this change removes the project ${name}, and Argo CD refuses the app once that is deleted`
      : `nothing in the repository defines or uses the project ${name}, and Argo CD refuses the app unless it exists`,
  });
  return {
    applicationSides: {
      head: { ...stated, application, whyMissing: isPruned ? 'this change deletes it' : undefined },
      earlier,
    },
    warnings:
      isUnknown && (users.length === 0 || isRemoved) && pair.head && !isWritten()
        ? [{ ...warning, ...about(application.value) }]
        : [],
  };
}

/** The project may have moved into an app that is not rendered here. */
function isHidden(pair: Pair, { base, head }: Deployments): boolean {
  const countOf = ({ fileIndex }: Deployments['base']): number => fileIndex.mentions.projects.length;
  const isUnknown = ({ placeholderFor, rendered }: DeployedApp): boolean =>
    Boolean(placeholderFor) || rendered instanceof InputError;
  return (
    countOf(head) > countOf(base) || head.apps.some((it) => isUnknown(it) && it.instance === latest(pair).instance)
  );
}
