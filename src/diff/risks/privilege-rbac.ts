// Wildcard rights that a role gains, and subjects that gain cluster-admin or such a role.
import type { KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt, textsAt } from '../../util/field-path.ts';
import { groupBy } from '../../util/group.ts';
import type { JsonObject } from '../../util/json.ts';

/** The state before the sync of the object that has this one's identity. */
export type FindLive = (object: KubeObject) => KubeObject | undefined;

/** One verb on one resource. A path that is no resource has no group. */
interface Right {
  verb: string;
  group: string | undefined;
  resource: string;
}

const MOST_NAMED = 5;

export function newRights(before: KubeObject | undefined, after: KubeObject, findLive: FindLive): string[] {
  return after.kind.endsWith('Binding') ? newSubjects(before, after, findLive) : newWildcards(before, after);
}

function newWildcards(before: KubeObject | undefined, after: KubeObject): string[] {
  const oldRules = openRulesOf(before);
  const gained = wildcardsOf(after).filter((right) => !oldRules.some((rule) => covers(rule, right)));
  if (gained.length === 0) return [];
  const verbsOn = [...groupBy(gained, describeResource)].map(([resource, rights]) => {
    const verbs = new Set(rights.map(({ verb }) => verb));
    return { resource, verbs: verbs.has('*') ? 'every verb' : [...verbs].join(', ') };
  });
  const grants = [...groupBy(verbsOn, ({ verbs }) => verbs)].map(
    ([verbs, all]) => `${verbs} on ${some(all.map(({ resource }) => resource))}`,
  );
  return [`it grants ${grants.join('; ')}`];
}

/** A role that gains its wildcards in the same sync is marked itself, so only the live one counts here. */
function newSubjects(before: KubeObject | undefined, after: KubeObject, findLive: FindLive): string[] {
  const [kind, name] = roleOf(after);
  const { namespace } = after.metadata;
  const isAdmin = kind === 'ClusterRole' && name === 'cluster-admin';
  const role = findLive({ apiVersion: after.apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } });
  if (!isAdmin && wildcardsOf(role).length === 0) return [];
  const known = new Set(before && roleOf(before).join() === roleOf(after).join() ? subjectsOf(before) : []);
  const subjects = subjectsOf(after).filter((it) => !known.has(it));
  if (subjects.length === 0) return [];
  const what = isAdmin ? name : `the wildcard rights of the ${kind} ${name}`;
  const where = after.kind === 'RoleBinding' ? 'in its namespace' : 'in the whole cluster';
  return [`it gives ${some(subjects)} ${what} ${where}`];
}

function roleOf(binding: KubeObject): [kind: string, name: string] {
  return [textAt(binding, 'roleRef', 'kind'), textAt(binding, 'roleRef', 'name')];
}

function subjectsOf(binding: KubeObject): string[] {
  return mapsAt(binding, 'subjects').map((subject) => {
    const kind = textAt(subject, 'kind');
    const namespace = kind === 'ServiceAccount' && (textAt(subject, 'namespace') || binding.metadata.namespace);
    return `${kind} ${namespace ? `${namespace}/` : ''}${textAt(subject, 'name')}`;
  });
}

/** A rule that names its objects grants no wildcard right, whatever its verbs. */
function openRulesOf(role: KubeObject | undefined): JsonObject[] {
  return mapsAt(role, 'rules').filter((rule) => textsAt(rule, 'resourceNames').length === 0);
}

function wildcardsOf(role: KubeObject | undefined): Right[] {
  return openRulesOf(role).flatMap((rule) => {
    const targets = [
      ...textsAt(rule, 'apiGroups').flatMap((group) =>
        textsAt(rule, 'resources').map((resource) => ({ group, resource })),
      ),
      ...textsAt(rule, 'nonResourceURLs').map((resource) => ({ group: undefined, resource })),
    ];
    return targets
      .flatMap((target) => textsAt(rule, 'verbs').map((verb) => ({ ...target, verb })))
      .filter(({ verb, resource }) => verb === '*' || resource === '*');
  });
}

/** As `ruleCovers` in Kubernetes' RBAC validation. */
function covers(rule: JsonObject, { verb, group, resource }: Right): boolean {
  const has = (list: string, item: string): boolean => textsAt(rule, list).some((it) => it === '*' || it === item);
  if (!has('verbs', verb)) return false;
  return group === undefined ? has('nonResourceURLs', resource) : has('apiGroups', group) && has('resources', resource);
}

function describeResource({ group, resource }: Right): string {
  if (group === undefined) return resource === '*' ? 'every non-resource URL' : resource;
  if (resource !== '*') return group === '' || group === '*' ? resource : `${resource}.${group}`;
  return group === '*' ? 'every resource' : `every resource of ${group || 'the core group'}`;
}

function some(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return more > 1 ? `${names.slice(0, MOST_NAMED).join(', ')} and ${more} more` : names.join(', ');
}
