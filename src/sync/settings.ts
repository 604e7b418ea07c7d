// What Argo CD's own configuration says about comparing and syncing. Follows its SettingsManager.
import { SourceText } from '../files/source-text.ts';
import { isError, type Skipped } from '../findings/finding.ts';
import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../util/field-path.ts';
import { isObject, own, type Json, type JsonObject } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';
import { matchesGlob, policyOf, type IgnoreRule, type SyncPolicy } from './application.ts';
import { COMPARE_OPTIONS, listIn } from './options.ts';
import { TRACKING_METHODS, type TrackingSettings } from './tracking.ts';

/** The ConfigMaps that hold the settings. Their keys do not overlap. */
export const SETTINGS_MAPS = ['argocd-cm', 'argocd-cmd-params-cm'];

export type SettingKeys = Readonly<Record<string, string>>;

export interface ArgocdSettings extends TrackingSettings {
  exclusions: readonly KindFilter[];
  inclusions: readonly KindFilter[];
  /** What every Application ignores. */
  ignoreDifferences: readonly IgnoreRule[];
  serverSideDiff: boolean;
  /** They come from the cluster's own argocd-cm. */
  isWhole: boolean;
  /** Each names a project, and selects those that inherit from it. */
  globalProjects: readonly JsonObject[];
  /** The keys whose value is not what Argo CD expects. They count as unset. */
  unreadable: readonly string[];
}

/** An empty list matches everything. */
interface KindFilter {
  apiGroups: string[];
  kinds: string[];
  clusters: string[];
}

const ALWAYS_EXCLUDED: KindFilter[] = [
  { apiGroups: ['events.k8s.io', 'metrics.k8s.io'], kinds: [], clusters: [] },
  { apiGroups: [''], kinds: ['Event'], clusters: [] },
  { apiGroups: ['coordination.k8s.io'], kinds: ['Lease'], clusters: [] },
];

const AGGREGATED_RULES: IgnoreRule = {
  group: 'rbac.authorization.k8s.io',
  kind: 'ClusterRole',
  jqPathExpressions: ['select(.aggregationRule != null) | .rules'],
};

const IGNORE_PREFIX = 'resource.customizations.ignoreDifferences.';
const IN_CLUSTER = 'https://kubernetes.default.svc';
const KEYS_IN_USE =
  /^(application\.(resourceTrackingMethod|instanceLabelKey)|installationID|controller\.diff\.server\.side|resource\.(exclusions|inclusions|compareoptions|customizations(\.ignoreDifferences\..+)?))$/;

/** Whether `settingsFrom` reads this key. Others may hold credentials. */
export function isKeyInUse(key: string): boolean {
  return KEYS_IN_USE.test(key);
}

/** Those of `SETTINGS_MAPS` that were read whole. */
export function findSettingsMaps(live: readonly KubeObject[]): KubeObject[] {
  return SETTINGS_MAPS.flatMap(
    (name) => live.find((it) => it.metadata.name === name && groupKindOf(it) === 'ConfigMap' && it.data) ?? [],
  );
}

/** The cluster's settings where its argocd-cm was read, and otherwise those that the repository states. */
export function settingsFrom(live: readonly KubeObject[], stated: SettingKeys = {}): ArgocdSettings {
  const maps = findSettingsMaps(live);
  const hasWholeMap = maps.some(({ metadata }) => metadata.name === 'argocd-cm');
  const keys = Object.assign({}, hasWholeMap ? {} : stated, ...maps.map(({ data }) => data)) as SettingKeys;
  const text = (key: string): string | undefined => textAt(keys, key) || undefined;
  const unreadable: string[] = [];
  const read = (key: string, hasShape: (value: Json) => boolean, yaml = textAt(keys, key)): Json => {
    const { documents, findings } = readYaml(new SourceText(key, yaml), 'kubectl');
    const value = documents[0]?.value ?? null;
    if (!findings.some(isError) && (value === null || hasShape(value))) return value;
    unreadable.push(key);
    return null;
  };

  // A key of its own, GROUP_KIND, replaces the entry GROUP/KIND of the older single key.
  const ignored = new Map<string, Json>();
  for (const [type, entry] of Object.entries(read('resource.customizations', isObject) ?? {}))
    ignored.set(type, read('resource.customizations', isObject, textAt(entry as Json, 'ignoreDifferences')));
  for (const key of Object.keys(keys).filter((it) => it.startsWith(IGNORE_PREFIX)))
    ignored.set(key.slice(IGNORE_PREFIX.length).replace('_', '/').replace(/^all$/, '*/*'), read(key, isObject));
  const ignoresAggregated = valueAt(read('resource.compareoptions', isObject), ['ignoreAggregatedRoles']) === true;

  return {
    exclusions: [...ALWAYS_EXCLUDED, ...filtersIn(read('resource.exclusions', Array.isArray))],
    inclusions: filtersIn(read('resource.inclusions', Array.isArray)),
    ignoreDifferences: [...Array.from(ignored, ignoreRuleOf), ...(ignoresAggregated ? [AGGREGATED_RULES] : [])],
    serverSideDiff: own(keys, 'controller.diff.server.side') === 'true',
    isWhole: hasWholeMap,
    globalProjects: mapsAt(read('globalProjects', Array.isArray)),
    trackingMethod: TRACKING_METHODS.find((method) => method === text('application.resourceTrackingMethod')),
    labelKey: text('application.instanceLabelKey'),
    installationId: text('installationID') ?? (hasWholeMap ? '' : undefined),
    unreadable,
  };
}

export function unreadableSkips(...all: ArgocdSettings[]): Skipped[] {
  const keys = new Set(all.flatMap(({ unreadable }) => unreadable));
  return Array.from(keys, (key) => ({ reason: `Argo CD's setting ${key} is malformed, and was left out` }));
}

function filtersIn(list: Json): KindFilter[] {
  return mapsAt(list).map((it) => ({
    apiGroups: textsAt(it, 'apiGroups'),
    kinds: textsAt(it, 'kinds'),
    clusters: textsAt(it, 'clusters'),
  }));
}

function ignoreRuleOf([type, fields]: [string, Json]): IgnoreRule {
  const [kind = '', group = ''] = type.split('/').reverse();
  return {
    group,
    kind,
    jsonPointers: textsAt(fields, 'jsonPointers'),
    jqPathExpressions: textsAt(fields, 'jqPathExpressions'),
    managedFieldsManagers: textsAt(fields, 'managedFieldsManagers'),
  };
}

/** An Application's policy, with what the settings add to every one. */
export function policyUnder(settings: ArgocdSettings, application: KubeObject): SyncPolicy {
  const policy = policyOf(application);
  const compare = listIn(application, COMPARE_OPTIONS);
  return {
    ...policy,
    ignoreDifferences: [...policy.ignoreDifferences, ...settings.ignoreDifferences],
    serverSideDiff:
      (settings.serverSideDiff || compare.includes('ServerSideDiff=true')) && !compare.includes('ServerSideDiff=false'),
  };
}

/**
 * Tells whether Argo CD neither applies nor prunes an object of this Application (IsExcludedResource).
 * Where the destination's URL is unknown, only the filters for all clusters count.
 */
export function exclusionMatcher(
  { exclusions, inclusions }: ArgocdSettings,
  application: KubeObject | undefined,
): (object: KubeObject) => boolean {
  const destination = valueAt(application, ['spec', 'destination']);
  const server = textAt(destination, 'name') === 'in-cluster' ? IN_CLUSTER : textAt(destination, 'server');
  const isHere = ({ clusters }: KindFilter): boolean => matchesAny(server, clusters);
  const [excluded, included] = [exclusions.filter(isHere), inclusions.filter(isHere)];
  return ({ apiVersion, kind }) => {
    const matches = ({ apiGroups, kinds }: KindFilter): boolean =>
      matchesAny(groupOf(apiVersion), apiGroups) && (kinds.length === 0 || kinds.includes('*') || kinds.includes(kind));
    return excluded.some(matches) || (included.length > 0 && !included.some(matches));
  };
}

function matchesAny(text: string, globs: readonly string[]): boolean {
  return globs.length === 0 || globs.some((glob) => matchesGlob(text, glob));
}
