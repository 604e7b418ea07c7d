// A chart that may read any of its files depends on them all. That does not mean that a change to one was judged.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { dependenciesOfAll, ignoringInputErrors, sharedInput } from '../source.ts';
import { chartsIn, openChart, templatesOf, textOf, type Chart } from './chart.ts';
import { layersOf, openForBuild, READ_BY_HELM, type HelmOptions } from './helm.ts';

const USES_FILES = /\.Files\b/;
/** The start of a name that is computed, or of a glob. */
const STARTS_VALUES_NAME = /\bvalues[-_.]?[%*"]/;

/** Whether a file lies in the chart's folder, and nothing shows that helm or a template reads it. */
export async function isIdleIn(place: Place, options: HelmOptions, file: string): Promise<boolean> {
  const { valueFiles = [], fileParameters = [] } = options;
  const given = await dependenciesOfAll([...valueFiles, ...fileParameters.map((it) => it.file)]);
  return !given.some(({ path }) => path === file) && isUnreadByChart(place, file, () => layersOf(options));
}

/** The same for a file that the chart is not given. `values` are the texts that it is given. */
export async function isUnreadByChart(place: Place, file: string, values: () => string[]): Promise<boolean> {
  const chart = await ignoringInputErrors(() => sharedInput(place, openForBuild).read());
  if (!chart?.files.has(file)) return false;
  const ownFiles = await sharedInput(place, openOwnFiles).dependencies();
  if (ownFiles.some(({ path }) => path === file)) return false;
  return (await ignoringInputErrors(() => !mayName(chart, values(), file))) ?? false;
}

function openOwnFiles(place: Place): Chart {
  return openChart(place, 'build', READ_BY_HELM);
}

/** A name given to `.Files` may be computed, so beside such a template only a values file is known to be idle. */
function mayName(chart: Chart, values: readonly string[], file: string): boolean {
  const texts = chartsIn(chart).flatMap((it) => {
    const defaults = [posix.join(it.folder.path, 'values.yaml')].filter((path) => it.files.has(path));
    return [...templatesOf(it), ...defaults].map((path) => textOf(it, path));
  });
  texts.push(...values);
  const lacksCharts = chart.needsBuild && chart.linked.length < chart.declared.length;
  if (!lacksCharts && !texts.some((text) => USES_FILES.test(text))) return false;
  const name = posix.relative(`/${chart.folder.path}`, `/${file}`);
  return !/^values[^/]*$/.test(name) || texts.some((text) => text.includes(name) || STARTS_VALUES_NAME.test(text));
}
