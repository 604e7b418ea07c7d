import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { InputError, type Finding } from '../../findings/finding.ts';
import { FileError } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { readDocuments } from '../../yaml/read.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { openArchive } from './archive.ts';

/** A chart with all the charts that it needs. */
export interface Chart {
  name: string;
  /** The folder or archive. */
  place: Place;
  /** Where its files are: the same place, or the inside of the archive. */
  folder: Place;
  files: ReadonlySet<string>;
  /** It is an archive or lies in one, so nobody edits it. */
  isPacked: boolean;
  /** The subcharts in its `charts` folder. */
  vendored: Chart[];
  /** Its `file://` dependencies that are not in that folder. */
  linked: Chart[];
  /** All subcharts, by name and by alias. */
  subcharts: Map<string, Chart>;
}

type Ancestor = Pick<Chart, 'place' | 'isPacked'>;

const MAX_DEPTH = 20;
/** Repeated dependencies multiply, so a few charts can expand to millions. */
const MAX_CHARTS = 1000;

/** Throws an InputError for the dependencies that helm would have to fetch, or a FileError if there is no chart. */
export function openChart(place: Place): Chart {
  const count = { charts: 0 };
  const chart = open(place, [], count);
  if (count.charts > MAX_CHARTS)
    throw new FileError(`${place.tree.display(place.path)} needs over ${MAX_CHARTS} charts, counting every use of one`);
  return chart;
}

/** Follows helm's `loader.LoadFiles`. It opens no more subcharts once `count` is over the limit. */
function open(place: Place, above: readonly Ancestor[], count: { charts: number }): Chart {
  const { tree, path } = place;
  count.charts++;
  const isRepeated = above.some((it) => it.place.tree === tree && tree.realPath(it.place.path) === tree.realPath(path));
  if (isRepeated || above.length > MAX_DEPTH) throw new FileError(`${tree.display(path)} depends on itself`);
  const isArchive = tree.kind(path) !== 'folder';
  const folder = isArchive ? { tree: openArchive(place), path: '.' } : place;
  const isPacked = isArchive || above.some((it) => it.isPacked);
  const files = new Set(folder.tree.walk(folder.path));

  const metadata = chartFile(folder, 'Chart.yaml');
  if (!metadata) throw new FileError(`${tree.display(path)} is not a chart: it has no Chart.yaml`);
  const lineage = [...above, { place, isPacked }];
  const sizes = new Map<Chart, number>();
  const openBelow = (inner: Place): Chart => {
    const before = count.charts;
    const opened = open(inner, lineage, count);
    sizes.set(opened, count.charts - before);
    return opened;
  };
  const vendored = vendoredIn(folder).flatMap((each) => (count.charts > MAX_CHARTS ? [] : openBelow(each)));
  const subcharts = new Map(vendored.map((each) => [each.name, each]));
  const chart: Chart = {
    name: textAt(metadata.value, 'name'),
    place,
    folder,
    files,
    isPacked,
    vendored,
    linked: [],
    subcharts,
  };

  const findings: Finding[] = [];
  const used = new Set<Chart>();
  const declared = [metadata, chartFile(folder, 'requirements.yaml')].flatMap((it) =>
    itemsOf(nodeAt(it, 'dependencies')),
  );
  for (const dependency of declared) {
    if (count.charts > MAX_CHARTS) break;
    try {
      const name = textAt(dependency.value, 'name');
      if (!subcharts.has(name)) {
        const linked = openBelow(linkedPlace(dependency, chart));
        if (linked.name !== name) throw new FileError(`the chart at that path is ${linked.name}, not ${name}`);
        chart.linked.push(linked);
        subcharts.set(name, linked);
      }
      const alias = textAt(dependency.value, 'alias') || name;
      const subchart = subcharts.get(name)!;
      if (used.has(subchart)) count.charts += sizes.get(subchart)!;
      used.add(subchart);
      subcharts.set(alias, subchart);
    } catch (error) {
      findings.push(...findingsIn(error, nodeAt(dependency, 'repository') ?? dependency));
    }
  }
  if (findings.length > 0) throw new InputError(findings);
  return chart;
}

/** The chart and all below it. */
export function chartsIn(chart: Chart): Chart[] {
  return [chart, ...[...chart.vendored, ...chart.linked].flatMap(chartsIn)];
}

/** A YAML or JSON file of a chart; undefined if it is absent or empty. */
export function chartFile({ tree, path }: Place, name: string): Sourced | undefined {
  const file = posix.join(path, name);
  if (tree.kind(file) !== 'file') return undefined;
  return readDocuments(tree.read(file))[0];
}

/** The editable file that helm means by a name such as `web/charts/db/templates/service.yaml`. */
export function fileNamed(chart: Chart, name: string): Place | undefined {
  const [, first, subchart, ...rest] = name.split('/');
  const inner = first === 'charts' && chart.subcharts.get(subchart ?? '');
  if (inner) return fileNamed(inner, [subchart, ...rest].join('/'));
  if (chart.isPacked) return undefined;
  const { tree, path } = chart.folder;
  const file = posix.join(path, name.slice(name.indexOf('/') + 1));
  return chart.files.has(file) ? { tree, path: file } : undefined;
}

function vendoredIn({ tree, path }: Place): Place[] {
  const folder = posix.join(path, 'charts');
  if (tree.kind(folder) !== 'folder') return [];
  return tree
    .list(folder)
    .filter((name) => !/^[_.]/.test(name))
    .map((name) => ({ tree, path: posix.join(folder, name) }))
    .filter((it) => it.path.endsWith('.tgz') || tree.kind(posix.join(it.path, 'Chart.yaml')) === 'file');
}

function linkedPlace(dependency: Sourced, { folder, isPacked }: Chart): Place {
  const repository = textAt(dependency.value, 'repository');
  if (isPacked || !repository.startsWith('file://')) {
    throw invalidAt(
      nodeAt(dependency, 'repository') ?? dependency,
      'remote-source',
      `the dependency ${textAt(dependency.value, 'name')} is not in the chart's charts folder, and nothing is fetched`,
      'run helm dependency build and commit the charts folder',
    );
  }
  const { tree } = folder;
  return { tree, path: tree.join(folder.path, repository.slice('file://'.length)) };
}
