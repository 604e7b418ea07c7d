import type { Facts } from '../../app/facts.ts';
import { openBundle } from '../../schema/bundle.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';

const API_CHECK = /\.APIVersions\.Has\s+"([a-z\d.-]+(?:\/\w+){1,2})"/g;

/**
 * What `.Capabilities.APIVersions` holds, given the version whose built-in kinds count. By itself helm knows no kinds,
 * whereas Argo CD passes every one. Asking `facts` about the APIs that the templates check finds the kinds of a stated
 * group and version, and tells `keelson lock` what to record.
 */
export function apiVersionsFor(chart: Chart, facts: Facts, kubeVersion: string | undefined): string[] {
  const builtIn = kubeVersion === undefined ? [] : Object.keys(openBundle(loadCatalog(kubeVersion).version).kinds);
  const texts = chartsIn(chart)
    .flatMap((it) => templatesOf(it).map((file) => textOf(it, file)))
    .filter((text) => text.includes('Capabilities') || text.includes('.APIVersions'));
  const checked = texts.flatMap((text) => Array.from(text.matchAll(API_CHECK), ([, api]) => api!));
  noteGuesses(texts, checked, facts);
  return [...new Set([...builtIn, ...checked.filter((api) => facts.hasApi(api)), ...facts.servedApis()])].sort();
}

function noteGuesses(texts: readonly string[], checked: readonly string[], facts: Facts): void {
  if (facts.kubeVersion === undefined && texts.some((it) => it.includes('.KubeVersion')))
    facts.guessed.add('kubeVersion');
  const asksUnnamed = !facts.statesApis && texts.some((it) => it.replace(API_CHECK, '').includes('.APIVersions'));
  if (asksUnnamed || checked.some((api) => facts.hasApi(api) === undefined)) facts.guessed.add('apiVersions');
}
