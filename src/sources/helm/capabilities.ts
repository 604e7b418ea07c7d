import { posix } from 'node:path';
import type { Facts } from '../../app/facts.ts';
import { openBundle } from '../../schema/bundle.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { actionsIn } from '../tool/actions.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';

/** Values may hold a template for `tpl`, with its quotes escaped. */
const API_CHECK = /\.APIVersions\.Has\s+\\?"([a-z\d.-]+(?:\/\w+){1,2})\\?"/g;
const QUOTED_KIND = /(?<=")[a-z\d.-]{1,253}\/v\w{1,20}\/[A-Z]\w{0,80}(?=\\?")/g;

/**
 * What `.Capabilities.APIVersions` holds, given the version whose built-in kinds count. By itself helm knows no kinds,
 * whereas Argo CD passes every one. Asking `facts` about the APIs that the templates check finds the kinds of a stated
 * group and version, and tells `keelson lock` what to record. `values` are the texts that the chart is given, which `tpl` may run.
 */
export function apiVersionsFor(
  chart: Chart,
  values: readonly string[],
  facts: Facts,
  kubeVersion: string | undefined,
): string[] {
  const builtIn = kubeVersion === undefined ? [] : Object.keys(openBundle(loadCatalog(kubeVersion).version).kinds);
  const texts = [...chartsIn(chart).flatMap(textsOf), ...values.map(actionsOf)];
  const asking = texts.filter((text) => text.includes('Capabilities') || text.includes('.APIVersions'));
  const checked = asking.flatMap((text) => Array.from(text.matchAll(API_CHECK), ([, api]) => api!));
  const asksUnnamed = asking.some((it) => it.replace(API_CHECK, '').includes('.APIVersions'));
  if (facts.kubeVersion === undefined && asking.some((it) => it.includes('.KubeVersion')))
    facts.guessed.add('kubeVersion');
  if ((asksUnnamed && !facts.statesApis) || checked.some((api) => facts.hasApi(api) === undefined))
    facts.guessed.add('apiVersions');
  // A helper that asks is given the name somewhere else.
  const passed = asksUnnamed && facts.statesApis ? texts.flatMap((text) => text.match(QUOTED_KIND) ?? []) : [];
  const served = [...checked, ...passed].filter((api) => facts.hasApi(api));
  return [...new Set([...builtIn, ...served, ...facts.servedApis()])].sort();
}

/** Its templates, and those among its default values. */
function textsOf(chart: Chart): string[] {
  const defaults = posix.join(chart.folder.path, 'values.yaml');
  const templates = templatesOf(chart).map((file) => textOf(chart, file));
  return chart.files.has(defaults) ? [...templates, actionsOf(textOf(chart, defaults))] : templates;
}

/** Values often speak of capabilities in their comments. */
function actionsOf(values: string): string {
  if (!values.includes('.Capabilities')) return '';
  return Array.from(actionsIn(values.replace(/(?<!\S)#.*/g, '')), ([action]) => action).join('\n');
}
