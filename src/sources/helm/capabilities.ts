import type { Facts } from '../../app/facts.ts';
import { openBundle } from '../../schema/bundle.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { chartsIn, type Chart } from './chart.ts';

const QUESTION = /\.APIVersions\.Has\s+"([a-z\d.-]+(?:\/\w+){1,2})"/g;

/**
 * What `.Capabilities.APIVersions` is to hold. By itself helm knows no kinds, whereas Argo CD tells it every one.
 * Putting the chart's questions to `facts` is also how `keelson lock` learns what to record.
 */
export function apiVersionsFor(chart: Chart, facts: Facts): string[] {
  const { kubeVersion } = facts;
  const builtIn = kubeVersion === undefined ? [] : Object.keys(openBundle(loadCatalog(kubeVersion).version).kinds);
  const asked = chartsIn(chart).flatMap(questionsOf);
  return [...new Set([...builtIn, ...asked.filter((api) => facts.hasApi(api)), ...facts.servedApis()])].sort();
}

function questionsOf({ folder, files }: Chart): string[] {
  const templates = folder.tree.join(folder.path, 'templates');
  return [...files]
    .filter((file) => file.startsWith(`${templates}/`))
    .flatMap((file) => [...Buffer.from(folder.tree.readBytes(file)).toString().matchAll(QUESTION)])
    .map(([, api]) => api!);
}
