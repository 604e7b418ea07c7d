// A chart that kustomize inflates. kustomize hands its settings to helm unchecked, so they are checked here.
import { posix } from 'node:path';
import { invalidAt } from '../../app/findings.ts';
import type { Cache } from '../../files/cache.ts';
import type { Place } from '../../files/repository.ts';
import { InputError } from '../../findings/finding.ts';
import { isObject, stringsIn, type Json } from '../../util/json.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { openChart, type Chart } from '../helm/chart.ts';
import { isUnreadByChart } from '../helm/idle-files.ts';
import { outsideReferences } from '../helm/values-schema.ts';
import { isRemote } from '../resolvers/git-address.ts';
import { emptyTree } from '../resolvers/git.ts';
import { placeOfRemote, type RemoteChart } from '../resolvers/helm-repository.ts';
import type { Build } from './build.ts';
import { chartValuesIn } from './given-values.ts';
import { fieldsOf, strings } from './kustomization.ts';
import type { Referrer, RepositoryCopy } from './repository-copy.ts';

interface InflatedChart {
  /** Where kustomize looks for it, and would pull it to. Relative to the kustomization. */
  folder: string;
  remote: RemoteChart | undefined;
  valueFiles: Sourced<string>[];
}

/** The first would give helm a folder of plugins, and the second prints a failed chart's Secrets. */
const IGNORED = /^(configHome|debug)$/i;
/** By key, what would be more than a name to helm: a flag, a path, or a template that can look up a host. */
const UNSAFE = { name: /^-|[,"\\]|(^|\/)\.\.(\/|$)/, releaseName: /^-/, nameTemplate: /\{\{/, version: /[/\\]/ };

/** Adds a chart's files to the build. A remote one is fetched first, to where kustomize would pull it. */
export function addChart(copy: RepositoryCopy, settings: Sourced, globals: Sourced | undefined, from: Referrer): void {
  const { build, tree, resolvers } = copy;
  if (!resolvers) {
    const hint = 'make the chart a helm component, and give that patches';
    return copy.refuse(settings, 'a kustomization may not run helm', hint);
  }
  from.rewrite.replace(settings.value, withoutIgnoredSettings(settings.value));
  copy.orOmit(settings, from, () => {
    const { folder, remote, valueFiles } = inflatedChart(settings, globals, from.folder);
    const path = tree.realPath(tree.join(from.folder, folder));
    const isLocal = !remote || tree.kind(path) === 'folder';
    // A new file there would make a remote chart a local one.
    tree.reads.add(path);
    const isInChart = ({ value }: Sourced<string>): boolean =>
      !isRemote(value) && posix.normalize(value).startsWith(`${folder}/`);
    for (const file of valueFiles) if (isLocal || !isInChart(file)) copy.addFile(file, from, 'values');

    const pull = (cache?: Cache): Promise<Place> =>
      resolvers.charts.resolve(placeOfRemote(remote!, emptyTree()), remote!, cache);
    const place = isLocal ? { tree, path } : build.need(`chart ${JSON.stringify(remote)}`, pull);
    const target = copy.inSandbox(path);
    // kustomize pulls nothing where there is a chart already.
    if (!place || build.charts.has(target)) return;
    if ([...build.charts.keys()].some((other) => isBelow(target, other) || isBelow(other, target)))
      return copy.refuse(settings, "this chart's folder overlaps with another's");
    const chart = confinedChart(place);
    build.charts.set(target, chart);
    if (isLocal) build.localCharts.push(chart);
    for (const file of isLocal ? [] : place.tree.walk(place.path))
      build.files.set(posix.join(target, posix.relative(place.path, file)), place.tree.readBytes(file));
  });
}

/** Whether a file only lies in a chart's folder, and nothing shows that the build reads it. */
export async function isIdleInCharts({ inspected, localCharts, settings }: Build, file: string): Promise<boolean> {
  if (inspected.some((it) => 'path' in it && it.path === file)) return false;
  const values = (): string[] => stringsIn(settings.flatMap(chartValuesIn));
  const holders = localCharts.filter(({ files }) => files.has(file));
  const answers = await Promise.all(holders.map(({ folder }) => isUnreadByChart(folder, file, values)));
  return answers.length > 0 && answers.every(Boolean);
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(`${folder}/`);
}

/** Follows kustomize's `HelmChartInflationGenerator`. `globals` hold `chartHome`; in a plugin's settings they are the chart. */
function inflatedChart(chart: Sourced, globals: Sourced | undefined, folder: string): InflatedChart {
  for (const [key, pattern] of Object.entries(UNSAFE)) {
    if (pattern.test(textOf(chart, key)))
      throw invalidAt(fieldsOf(chart, key)[0]!, 'kustomize-plugin', `helm would take this ${key} for more than a name`);
  }
  const valueFiles = strings(fieldsOf(chart, 'valuesFile', 'additionalValuesFiles'));
  const list = strings(fieldsOf(chart, 'additionalValuesFiles')).find(({ value }) => /[,"\n]/.test(folder + value));
  if (list) throw invalidAt(list, 'kustomize-plugin', 'helm would take this path for a list of files');

  const [name, version, repository] = [textOf(chart, 'name'), textOf(chart, 'version'), textOf(chart, 'repo')];
  if (!name) throw invalidAt(chart, 'kustomize', 'this chart has no name');
  const home = textOf(globals, 'chartHome') || 'charts';
  return {
    folder: posix.join(home, version && repository ? `${name}-${version}` : '', name),
    remote: repository ? { repository, name, version } : undefined,
    valueFiles,
  };
}

/** Throws if helm would read anything for it but its own files. */
function confinedChart(place: Place): Chart {
  const chart = openChart(place);
  const refused = outsideReferences(chart);
  if (refused.length > 0) throw new InputError(refused);
  return chart;
}

export function withoutIgnoredSettings(settings: Json): Json {
  if (!isObject(settings)) return settings;
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !IGNORED.test(key.toUpperCase())));
}

/** kustomize takes a key in any case. Were it to read another name than this, it would pull the chart itself. */
function textOf(settings: Sourced | undefined, key: string): string {
  const [node, repeated] = fieldsOf(settings, key);
  if (repeated) throw invalidAt(repeated, 'kustomize', `${key} is given twice`);
  if (node && typeof node.value !== 'string')
    throw invalidAt(node, 'kustomize-plugin', `${key} is not text`, 'put it in quotes');
  return (node?.value as string | undefined) ?? '';
}
