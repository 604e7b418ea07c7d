// A chart that kustomize inflates. kustomize hands its settings to helm unchecked, so they are checked here.
import { posix } from 'node:path';
import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { InputError } from '../../findings/finding.ts';
import { isObject, type Json } from '../../util/json.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { openChart, type Chart } from '../helm/chart.ts';
import { outsideReferences } from '../helm/values-schema.ts';
import type { RemoteChart } from '../resolvers/helm-repository.ts';
import { fieldsOf, strings } from './kustomization.ts';

export interface InflatedChart {
  /** Where kustomize looks for it, and would pull it to. Relative to the kustomization. */
  folder: string;
  remote: RemoteChart | undefined;
  valueFiles: Sourced<string>[];
}

/** The first would give helm a folder of plugins, and the second prints a failed chart's Secrets. */
const IGNORED = /^(configHome|debug)$/i;
/** By key, what would be more than a name to helm: a flag, a path, or a template that can look up a host. */
const UNSAFE = { name: /^-|[,"\\]|(^|\/)\.\.(\/|$)/, releaseName: /^-/, nameTemplate: /\{\{/, version: /[/\\]/ };

/** Follows kustomize's `HelmChartInflationGenerator`. `globals` hold `chartHome`; in a plugin's settings they are the chart. */
export function inflatedChart(chart: Sourced, globals: Sourced | undefined, folder: string): InflatedChart {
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
export function confinedChart(place: Place): Chart {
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
