// What `helm dependency build` does, which Argo CD runs when a chart lacks one of its dependencies.
import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { sha256 } from '../../util/sha256.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { chartFile, scalarAt, withFetched, type Chart } from './chart.ts';

export interface RemoteChart {
  /** A URL, or `@NAME` for one of the user's repositories. */
  repository: string;
  name: string;
  /** A version or a range. */
  version: string;
  /** Its OCI registry has no TLS. */
  plainHttp?: boolean;
}

/** Gives a chart's archive. */
export type FetchChart = (chart: RemoteChart) => Promise<Place>;

const UPDATE = 'run helm dependency update, and commit the lock';

/** The chart with its remote dependencies, at the versions in its lock. Follows helm's `Manager.Build`. */
export async function buildDependencies(chart: Chart, fetch: FetchChart): Promise<Chart> {
  if (!chart.needsBuild) return chart;
  const lock = chartFile(chart, 'requirements.lock') ?? chartFile(chart, 'Chart.lock');
  if (lock) checkLock(lock, chart);
  const wanted = (lock ? itemsOf(nodeAt(lock, 'dependencies')) : chart.declared)
    .map(({ value }) => remoteChartOf(value))
    .filter(({ repository }) => repository !== '' && !repository.startsWith('file://'));
  return withFetched(chart, [...new Set(await Promise.all(wanted.map(fetch)))]);
}

function checkLock(lock: Sourced, chart: Chart): void {
  const digest = nodeAt(lock, 'digest') ?? lock;
  if (!digestsOf(chart, mapsAt(lock.value, 'dependencies')).includes(textAt(lock.value, 'digest'))) {
    const message = "the lock is out of sync with the chart's dependencies, so helm dependency build fails";
    throw invalidAt(digest, 'helm', message, UPDATE);
  }
  const release = (text: string): string => text.replace(/^v|\+.*/g, '');
  for (const locked of itemsOf(nodeAt(lock, 'dependencies'))) {
    const { repository, name, version } = remoteChartOf(locked.value);
    if (!repository.startsWith('file://') || !/^v?\d+\.\d+\.\d+\S*$/.test(version)) continue;
    if (chart.linked.some((it) => it.name === name && release(it.version) === release(version))) continue;
    const message = `the lock has ${name} ${version}, but another version is at its path, so helm dependency build fails`;
    throw invalidAt(locked, 'helm', message, UPDATE);
  }
}

/** helm's `HashReq`, and `HashV2Req` for a chart that Helm 2 may have locked. */
function digestsOf(chart: Chart, locked: readonly JsonObject[]): string[] {
  const declared = chart.declared.map(({ value }) => asHashed(value));
  // helm hashes the URL that a repository's name stands for, and wrote the same one in the lock.
  const resolved = declared.map((it, index) =>
    /^(@|alias:)/.test(it.repository) ? { ...it, repository: textAt(locked[index], 'repository') } : it,
  );
  const isOld = textAt(chartFile(chart, 'Chart.yaml')?.value, 'apiVersion') !== 'v2';
  return [[resolved, locked.map(asHashed)], ...(isOld ? [{ dependencies: declared }] : [])].map((hashed) => {
    const json = JSON.stringify(hashed).replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`);
    return `sha256:${sha256(json)}`;
  });
}

/** The fields of helm's `chart.Dependency` in their order, without those that Go leaves out when they are empty. */
function asHashed(dependency: Json): { repository: string } & Record<string, unknown> {
  const oneLine = (text: string): string => text.replace(/\s/g, ' ');
  const text = (key: string): string => oneLine(scalarAt(dependency, key));
  const unlessEmpty = (list: Json | undefined): Json | undefined =>
    Array.isArray(list) && list.length > 0 ? list.map(withSortedKeys) : undefined;
  return {
    name: text('name'),
    version: text('version') || undefined,
    repository: text('repository'),
    condition: text('condition') || undefined,
    tags: unlessEmpty(textsAt(dependency, 'tags').map(oneLine)),
    enabled: valueAt(dependency, ['enabled']) === true || undefined,
    'import-values': unlessEmpty(valueAt(dependency, ['import-values'])),
    alias: text('alias') || undefined,
  };
}

function withSortedKeys(value: Json): Json {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function remoteChartOf(dependency: Json): RemoteChart {
  const text = (key: string): string => scalarAt(dependency, key);
  return { repository: text('repository'), name: text('name'), version: text('version') };
}
