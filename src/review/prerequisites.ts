// What a change newly relies on, and the repository does not show to exist. Only a cluster could tell, so these warn.
import { impliedNamespace } from '../diff/namespace.ts';
import { stillMissing } from '../diff/reject/prerequisites.ts';
import { placedAt } from '../evaluation/argocd/refusals.ts';
import type { Finding, Problem } from '../findings/finding.ts';
import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import type { LiveState } from '../live/state.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { ARGOCD_NAMESPACES, policyOf } from '../sync/application.ts';
import { syncOptionsIn } from '../sync/deletion.ts';
import { syncOptionsOf } from '../sync/options.ts';
import { isPartial } from '../sync/ownership.ts';
import type { ClusterContext } from '../validate/context.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import { keyOf, namespaceOf, type OtherApps } from './other-apps.ts';
import type { Pair } from './pairs.ts';
import { applicationOf } from './removals.ts';

const USUAL_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease', ...ARGOCD_NAMESPACES];

interface Evidence {
  pair: Pair;
  otherApps: OtherApps;
  changed: readonly string[];
  cluster: ClusterContext;
  /** The objects that are in the cluster, or that the sync puts there: this app's and the other apps'. */
  earlier: readonly KubeObject[];
  created: readonly KubeObject[];
}

/** One warning for each namespace or kind, at the first object that needs it. `synced` is the app's base. */
export async function missingPrerequisites(
  head: RenderedApp,
  synced: readonly KubeObject[],
  context: Omit<Evidence, 'earlier' | 'created'>,
): Promise<Finding[]> {
  const { pair, otherApps, cluster } = context;
  const known = new Set(synced.map(keyOf));
  const fresh = head.manifests.filter(({ value }) => !known.has(keyOf(value)));
  if (fresh.length === 0 || !applicationOf(pair.head)) return [];
  const around = async (side: 'base' | 'head'): Promise<KubeObject[]> =>
    [...(await otherApps.changedAround(pair, pair.head!, side)).values()].flat().map(({ object }) => object);
  const evidence = {
    ...context,
    earlier: [...synced, ...(await around('base'))],
    created: [...objectsOf(head), ...(await around('head')), ...ancestorsOf(pair.head!)],
  };

  const asked = new Set<string>();
  const isFirst = (need: string): boolean => !asked.has(need) && Boolean(asked.add(need));
  const findings: Finding[] = [];
  for (const manifest of fresh) {
    const object = manifest.value;
    const isNamespaced = cluster.catalog.find(object.apiVersion, object.kind)?.namespaced;
    const { namespace } = object.metadata;
    const problems = [
      isNamespaced && namespace && isFirst(`in ${namespace}`) && missingNamespace(namespace, evidence),
      isNamespaced === undefined && isFirst(groupKindOf(object)) && missingKind(object, evidence),
      isPartial(object) && (await missingObject(object, evidence)),
    ];
    for (const problem of problems)
      if (problem)
        findings.push({ ...placedAt(manifest, { ...problem, severity: 'warning' }), ...about(object, isNamespaced) });
  }
  return findings;
}

/** A cluster lacks nothing that another app of the same change brings: a sync that comes too early is tried again. */
export function withOtherApps(state: LiveState, pair: Pair, otherApps: OtherApps): LiveState {
  return {
    ...state,
    async read(wanted, apps) {
      const view = await state.read(wanted, apps);
      const { missing } = view;
      if (!missing || missing.namespaces.size + missing.unserved.size === 0 || !applicationOf(pair.head)) return view;
      const held = [...(await otherApps.changedAround(pair, pair.head!, 'head')).values()].flat();
      const others = otherApps.around(pair.head!, 'head').filter((it) => it !== pair);
      const brought = [
        ...held.filter((it) => it.pair !== pair).map(({ object }) => object),
        ...others.flatMap(({ head }) => impliedNamespace(policyOf(applicationOf(head)!), []) ?? []),
      ];
      const own = impliedNamespace(policyOf(applicationOf(pair.head)!), [])?.metadata.name;
      return {
        ...view,
        missing: stillMissing(
          missing,
          brought.filter(({ metadata }) => metadata.name !== own),
        ),
      };
    },
  };
}

function ancestorsOf({ parent }: DeployedApp): KubeObject[] {
  if (!parent) return [];
  const { rendered } = parent;
  return [...(!rendered || rendered instanceof Error ? [] : objectsOf(rendered)), ...ancestorsOf(parent)];
}

function missingNamespace(name: string, evidence: Evidence): Problem | false {
  const { pair, otherApps, changed, earlier, created } = evidence;
  const app = pair.head!;
  const creates = (it: DeployedApp): boolean =>
    namespaceOf(it) === name && syncOptionsIn(applicationOf(it)!).includes('CreateNamespace=true');
  const exists =
    [...USUAL_NAMESPACES, applicationOf(app)!.metadata.namespace].includes(name) ||
    earlier.some(({ metadata }) => metadata.namespace === name) ||
    created.some(({ kind, metadata }) => ['Namespace', 'Project'].includes(kind) && metadata.name === name) ||
    otherApps.around(app, 'base').some(({ base }) => namespaceOf(base!) === name) ||
    otherApps.around(app, 'head').some(({ head }) => creates(head!)) ||
    otherApps.mentions.filesWith({ name, kind: 'Namespace' }).length > 0 ||
    otherApps.mentions.filesWith({ namespace: name }).some((file) => !changed.includes(file));
  const isDestination = namespaceOf(app) === name;
  return (
    !exists && {
      rule: 'missing-namespace',
      path: ['metadata', 'name'],
      message: `nothing in the repository creates or uses the namespace ${name}, and the sync fails unless it exists`,
      hint: `render the Namespace${isDestination ? ', or give the Application the sync option CreateNamespace=true' : ''}`,
    }
  );
}

/** An operator installs all the kinds of its group, so one that is in use vouches for the others. */
function missingKind(object: KubeObject, evidence: Evidence): Problem | false {
  const { pair, otherApps, changed, cluster, earlier, created } = evidence;
  const group = groupOf(object.apiVersion);
  if (!group.includes('.') || cluster.catalog.isBuiltInGroup(group) || /^App(lication|Project)/.test(object.kind))
    return false;
  const options = [...syncOptionsOf(object), ...syncOptionsIn(applicationOf(pair.head)!)];
  const isServed =
    options.includes('SkipDryRunOnMissingResource=true') ||
    cluster.apiVersions?.some((it) => it.startsWith(`${group}/`)) ||
    earlier.some(({ apiVersion }) => groupOf(apiVersion) === group) ||
    created.some(
      ({ kind, metadata }) =>
        /^(CustomResourceDefinition|APIService)$/.test(kind) && metadata.name?.endsWith(`.${group}`),
    ) ||
    otherApps.mentions.filesWith({ group, kind: 'CustomResourceDefinition' }).length > 0 ||
    otherApps.mentions.filesWith({ apiVersion: group }).some((file) => !changed.includes(file));
  return (
    !isServed && {
      rule: 'missing-kind',
      path: ['apiVersion'],
      message: `nothing in the repository installs or uses the API ${group}, and the sync fails unless the cluster serves it`,
      hint: "deploy its CRD, or list it under the instance's apiVersions in keelson.repo.yaml",
    }
  );
}

async function missingObject(object: KubeObject, { pair, otherApps }: Evidence): Promise<Problem | false> {
  return (
    (await otherApps.holdersOf(pair, object)).length === 0 && {
      rule: 'missing-object',
      path: ['metadata', 'name'],
      message: 'it amends an object that no app renders, and the sync may fail unless that exists',
      hint: 'review with --cluster to be sure',
    }
  );
}
