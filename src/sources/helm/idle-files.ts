// A chart that may read any of its files depends on them all. That does not mean that a change to one was judged.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { dependenciesOfAll, ignoringInputErrors, input, sharedInput } from '../source.ts';
import { chartsIn, openChart, templatesOf, textOf, type Chart } from './chart.ts';
import { layersOf, openForBuild, READ_BY_HELM, type HelmOptions } from './helm.ts';

const USES_FILES = /\.Files\b/;
const QUOTES_VALUES = /"[^"\n]{0,200}values/;

/** Whether a file lies in the chart's folder, and nothing shows that helm or a template reads it. */
export async function isIdleIn(place: Place, options: HelmOptions, file: string): Promise<boolean> {
  const chart = await ignoringInputErrors(() => sharedInput(place, openForBuild).read());
  if (!chart?.files.has(file)) return false;
  const { valueFiles = [], fileParameters = [] } = options;
  const ownFiles = input(place, (it) => openChart(it, 'build', READ_BY_HELM));
  const read = await dependenciesOfAll([ownFiles, ...valueFiles, ...fileParameters.map((it) => it.file)]);
  if (read.some(({ path }) => path === file)) return false;
  return (await ignoringInputErrors(() => !mayName(chart, options, file))) ?? false;
}

/** A name given to `.Files` may be computed, so beside such a template only a values file is known to be idle. */
function mayName(chart: Chart, options: HelmOptions, file: string): boolean {
  const texts = chartsIn(chart).flatMap((it) => {
    const defaults = [posix.join(it.folder.path, 'values.yaml')].filter((path) => it.files.has(path));
    return [...templatesOf(it), ...defaults].map((path) => textOf(it, path));
  });
  const readers = [...texts, ...layersOf(options)].filter((text) => USES_FILES.test(text));
  if (readers.length === 0 && !chart.needsBuild) return false;
  const isValues = posix.dirname(file) === chart.folder.path && posix.basename(file).startsWith('values');
  return !isValues || readers.some((text) => QUOTES_VALUES.test(text));
}
