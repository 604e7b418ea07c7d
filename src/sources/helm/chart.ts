import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { InputError, type Finding } from '../../findings/finding.ts';
import { FileError } from '../../util/errors.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import type { Json } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { readDocuments } from '../../yaml/read.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { openArchive } from './archive.ts';
import { loadedFiles } from './ignore.ts';

/** A chart with all the charts that it needs. */
export interface Chart {
  name: string;
  version: string;
  /** The folder or archive. */
  place: Place;
  /** Where its files are: the same place, or the inside of the archive. */
  folder: Place;
  /** What helm loads, as paths in the folder's tree. */
  files: ReadonlySet<string>;
  /** Reads each file once, and only when it is needed: most charts are opened just to list their dependencies. */
  bytesOf: (file: string) => Uint8Array;
  /** It is an archive or lies in one, so nobody edits it. */
  isPacked: boolean;
  /** The subcharts in its `charts` folder. */
  vendored: Chart[];
  /** Its `file://` dependencies that are not in that folder. */
  linked: Chart[];
  /** Its dependencies from a chart repository, once they are fetched. */
  fetched: Chart[];
  /** All subcharts, by name and by alias. */
  subcharts: Map<string, Chart>;
  declared: readonly Sourced[];
  /** Argo CD would run `helm dependency build` on it. */
  needsBuild: boolean;
}

/**
 * What becomes of dependencies that are not in the `charts` folder. `link` takes those with a `file://` path, at any depth,
 * and refuses others. `build` is Argo CD's way: the top chart gets all of its own anew, and the charts below stay as they are.
 */
type Missing = 'link' | 'build';

interface Opening {
  missing: Missing;
  /** The names to load from the top chart's folder, if not all. */
  only?: readonly string[] | undefined;
  /** Every use of a chart so far. No more subcharts are opened once it is over the limit. */
  count: number;
}

type Ancestor = Pick<Chart, 'place' | 'isPacked'>;

const MAX_DEPTH = 20;
/** Repeated dependencies multiply, so a few charts can expand to millions. */
const MAX_CHARTS = 1000;

/** Throws an InputError for a dependency that cannot be had, or a FileError if there is no chart. */
export function openChart(place: Place, missing: Missing = 'link', only?: readonly string[]): Chart {
  const opening = { missing, only, count: 0 };
  return withinLimit(open(place, [], opening), opening);
}

/** The chart with these archives in its `charts` folder. */
export function withFetched(chart: Chart, archives: readonly Place[]): Chart {
  const opening: Opening = { missing: 'build', count: 0 };
  const fetched = archives.map((archive) => withinLimit(open(archive, [chart], opening), opening));
  const built = { ...chart, fetched };
  return { ...built, subcharts: subchartsOf(built) };
}

function withinLimit(chart: Chart, { count }: Opening): Chart {
  const { tree, path } = chart.place;
  if (count <= MAX_CHARTS) return chart;
  throw new FileError(`${tree.display(path)} needs over ${MAX_CHARTS} charts, counting every use of one`);
}

/** Follows helm's `loader.LoadFiles`. A folder in `charts` is given the files that were `loaded` with its parent. */
function open(place: Place, above: readonly Ancestor[], opening: Opening, loaded?: Chart['files']): Chart {
  const { tree, path } = place;
  opening.count++;
  const isRepeated = above.some((it) => it.place.tree === tree && tree.realPath(it.place.path) === tree.realPath(path));
  if (isRepeated || above.length > MAX_DEPTH) throw new FileError(`${tree.display(path)} depends on itself`);
  const isArchive = tree.kind(path) !== 'folder';
  const folder = isArchive ? { tree: openArchive(place), path: '.' } : place;
  const isPacked = isArchive || above.some((it) => it.isPacked);
  const files = new Set(
    isArchive ? folder.tree.walk('.') : filesIn(folder, loaded, above.length === 0 ? opening.only : undefined),
  );
  const metadata = chartFile({ folder, files }, 'Chart.yaml');
  if (!metadata) throw new FileError(`${tree.display(path)} is not a chart: it has no Chart.yaml`);
  const requirements = nodeAt(chartFile({ folder, files }, 'requirements.yaml'), 'dependencies');
  const declared = itemsOf(requirements ?? nodeAt(metadata, 'dependencies'));

  const sizes = new Map<Chart, number>();
  const openBelow = (inner: Place, shared?: Chart['files']): Chart => {
    const before = opening.count;
    const opened = open(inner, [...above, { place, isPacked }], opening, shared);
    sizes.set(opened, opening.count - before);
    return opened;
  };
  const present = vendoredIn(folder, files).flatMap((it) => (opening.count > MAX_CHARTS ? [] : openBelow(it, files)));
  const isPresent = ({ value }: Sourced): boolean => present.some(({ name }) => name === textAt(value, 'name'));
  const needsBuild = opening.missing === 'build' && above.length === 0 && !declared.every(isPresent);
  const outdated = needsBuild ? present.filter((it) => isReplacedByBuild(it, declared)) : [];
  for (const it of outdated) files.delete(it.place.path);

  const toLink = needsBuild
    ? declared.filter(({ value }) => textAt(value, 'repository').startsWith('file://'))
    : declared.filter((it) => opening.missing === 'link' && !isPresent(it));
  const chart = {
    name: textAt(metadata.value, 'name'),
    version: scalarAt(metadata.value, 'version'),
    place,
    folder,
    files,
    bytesOf: memoised((file: string) => folder.tree.readBytes(file)),
    isPacked,
    vendored: present.filter((it) => !outdated.includes(it)),
    linked: link(toLink, { folder, isPacked }, (it) => (opening.count > MAX_CHARTS ? undefined : openBelow(it))),
    fetched: [],
    declared,
    needsBuild,
  };
  const subcharts = subchartsOf(chart);
  const uses = declared.flatMap(({ value }) => subcharts.get(textAt(value, 'alias') || textAt(value, 'name')) ?? []);
  for (const [index, used] of uses.entries()) if (uses.indexOf(used) < index) opening.count += sizes.get(used)!;
  return { ...chart, subcharts };
}

/** Only the .helmignore at the top of what helm loads counts: not one in an archive, nor one in `charts`. */
function filesIn(folder: Place, loaded: Chart['files'] | undefined, only: Opening['only']): string[] {
  return loaded ? [...loaded].filter((file) => file.startsWith(`${folder.path}/`)) : loadedFiles(folder, only);
}

function vendoredIn({ tree, path }: Place, files: Chart['files']): Place[] {
  const folder = posix.join(path, 'charts/');
  return [...files]
    .filter((file) => file.startsWith(folder))
    .flatMap((file) => /^[^_.][^/]*(?:\.tgz$|(?=\/Chart\.yaml$))/.exec(file.slice(folder.length)) ?? [])
    .map((name) => ({ tree, path: folder + name }));
}

/** As in helm's `safeMoveDeps`, every archive goes but that of a dependency without a repository. */
function isReplacedByBuild({ name, place, folder }: Chart, declared: readonly Sourced[]): boolean {
  const isLocal = declared.some(({ value }) => textAt(value, 'name') === name && !textAt(value, 'repository'));
  return place !== folder && !isLocal;
}

/** Opens each `file://` path once. */
function link(
  dependencies: readonly Sourced[],
  owner: Pick<Chart, 'folder' | 'isPacked'>,
  openAt: (place: Place) => Chart | undefined,
): Chart[] {
  const linked = new Map<string, Chart>();
  const findings: Finding[] = [];
  for (const dependency of dependencies) {
    try {
      const [name, place] = [textAt(dependency.value, 'name'), linkedPlace(dependency, owner)];
      const chart = linked.get(place.path) ?? openAt(place);
      if (!chart) break;
      if (chart.name !== name) throw new FileError(`the chart at that path is ${chart.name}, not ${name}`);
      linked.set(place.path, chart);
    } catch (error) {
      findings.push(...findingsIn(error, nodeAt(dependency, 'repository') ?? dependency));
    }
  }
  if (findings.length > 0) throw new InputError(findings);
  return [...linked.values()];
}

function linkedPlace(dependency: Sourced, { folder, isPacked }: Pick<Chart, 'folder' | 'isPacked'>): Place {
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

/** Among several versions of a chart, an alias stands for the one that it names exactly, or else for the first. */
function subchartsOf({ vendored, linked, fetched, declared }: Omit<Chart, 'subcharts'>): Map<string, Chart> {
  const all = [...vendored, ...linked, ...fetched];
  const subcharts = new Map(all.map((it) => [it.name, it]));
  for (const { value } of declared) {
    const versions = all.filter(({ name }) => name === textAt(value, 'name'));
    const chart = versions.find(({ version }) => version === scalarAt(value, 'version')) ?? versions[0];
    if (chart) subcharts.set(textAt(value, 'alias') || chart.name, chart);
  }
  return subcharts;
}

/** The chart and all below it. */
export function chartsIn(chart: Chart): Chart[] {
  return [chart, ...[...chart.vendored, ...chart.linked, ...chart.fetched].flatMap(chartsIn)];
}

/** A YAML or JSON file of a chart; undefined if it is absent or empty. */
export function chartFile({ folder, files }: Pick<Chart, 'folder' | 'files'>, name: string): Sourced | undefined {
  const file = posix.join(folder.path, name);
  return files.has(file) ? readDocuments(folder.tree.read(file))[0] : undefined;
}

export function templatesOf({ folder, files }: Chart): string[] {
  const templates = posix.join(folder.path, 'templates/');
  return [...files].filter((file) => file.startsWith(templates));
}

/** helm accepts invalid UTF-8 in a template, so this must too. */
export function textOf({ bytesOf }: Chart, file: string): string {
  return new TextDecoder().decode(bytesOf(file)).replaceAll('\r\n', '\n');
}

/** helm reads a number as text where it expects text, as in `version: 2`. */
export function scalarAt(map: Json, key: string): string {
  const value = valueAt(map, [key]);
  return typeof value === 'number' ? String(value) : textAt(map, key);
}

/** The file that helm means by a name such as `web/charts/db/templates/service.yaml`. It need not exist. */
export function templateFile(chart: Chart, name: string): { chart: Chart; file: string } {
  const [, first, subchart, ...rest] = name.split('/');
  const inner = first === 'charts' && chart.subcharts.get(subchart ?? '');
  if (inner) return templateFile(inner, [subchart, ...rest].join('/'));
  return { chart, file: posix.join(chart.folder.path, name.slice(name.indexOf('/') + 1)) };
}
