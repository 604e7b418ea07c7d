// Mistakes with which helm still succeeds.
import { posix } from 'node:path';
import { asWarnings, type PassedOver } from '../../app/misnamed.ts';
import { SourceText } from '../../files/source-text.ts';
import { absentSubmodules } from '../../files/submodules.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';
import { emptyFile } from '../../kube/read.ts';
import { ciphertextInFile } from '../../kube/sops.ts';
import { globMatcher } from '../../util/glob.ts';
import { locationOf, type Span } from '../../yaml/sourced.ts';
import { noticesIn } from '../tool/sandbox.ts';
import { dataSlips, valuesSlips, yamlSlips } from '../tool/slips.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';
import type { HelmOptions } from './helm.ts';
import { metadataWarnings } from './metadata.ts';
import { misnamedInChart, twinsOf } from './misnamed.ts';

/** Charts keep these for Helm 2, and expect later versions to drop them. */
const FORMER_HOOKS = ['crd-install', 'test-failure'];
const NAMED_FILE = /\.Files\.(Get|GetBytes|Lines|Glob)\s+"([^"\n]+)"/g;

const known = new WeakMap<Chart['files'], Finding[]>();

export function inputWarnings(
  chart: Chart,
  { at, valueFiles = [], missingValueFiles = [], values, fileParameters = [] }: HelmOptions,
): Finding[] {
  const ofFile = (source: SourceText): Finding[] =>
    source.text.trim() === ''
      ? [{ ...emptyFile(source.name, 'this values file is empty'), hint: 'if it sets nothing, write {}' }]
      : [...valuesSlips(source, { repeats: true }), ...ciphertextInFile(source)];
  const inline = typeof values === 'string' ? yamlSlips(new SourceText('', values)) : [];
  const given = valueFiles.map((file) => file.read());
  const misnamed = [...misnamedInChart(chart), ...missingValueFiles.flatMap(twinsOf)].filter(
    ({ file }) => !given.some(({ name }) => name === file),
  );
  return [
    ...asWarnings([...submodulesOf(chart), ...misnamed]),
    ...defaultsSlips(chart),
    ...given.flatMap(ofFile),
    ...inline.map((it) =>
      warningAt(locationOf(at), it.rule, `in line ${it.line} of helm.values, ${it.message}`, it.hint),
    ),
    ...fileParameters
      .filter(({ file }) => file.read().length === 0)
      .map(({ name }) => warningAt(locationOf(at), 'reference', `the file of the parameter ${name} is empty`)),
    ...fileParameters.flatMap(({ name, file }) =>
      dataSlips('', file.read()).map((it) =>
        warningAt(
          locationOf(at),
          it.rule,
          `in line ${it.line} of the file of the parameter ${name}, ${it.message}`,
          it.hint,
        ),
      ),
    ),
    ...chartsIn(chart).flatMap(ownWarnings),
  ];
}

/** Those that a render no longer gives once the chart is packed. */
export function folderWarnings(chart: Chart): Finding[] {
  return [...asWarnings(misnamedInChart(chart)), ...defaultsSlips(chart), ...chartsIn(chart).flatMap(ownWarnings)];
}

function defaultsSlips(chart: Chart): Finding[] {
  const defaults = editableFiles(chart, ({ folder }) => [posix.join(folder.path, 'values.yaml')]);
  return defaults.flatMap((it) => valuesSlips(it));
}

/** Found once for all the apps of a chart. */
function ownWarnings(chart: Chart): Finding[] {
  if (chart.isPacked) return [];
  const findings = known.get(chart.files) ?? [...metadataWarnings(chart), ...namedFileSlips(chart)];
  known.set(chart.files, findings);
  return findings;
}

/** Only in the files that a template names: a chart's icon may well be left in Git LFS. */
function namedFileSlips(chart: Chart): Finding[] {
  const { tree, path } = chart.folder;
  return templatesOf(chart)
    .flatMap((template) => [...textOf(chart, template).matchAll(NAMED_FILE)])
    .flatMap(([, method, name]) => {
      const file = posix.join(path, name!);
      if (method === 'Glob')
        return [...chart.files].filter(globMatcher(file, { crossesFolders: name!.includes('**') }));
      return chart.files.has(file) ? file : [];
    })
    .flatMap((file) => dataSlips(tree.display(file), chart.bytesOf(file)));
}

function submodulesOf(chart: Chart): PassedOver[] {
  if (chart.isPacked) return [];
  const { tree, path } = chart.folder;
  const folders = ['charts/', 'crds/', 'templates/'].map((name) => posix.join(tree.realPath(path), name));
  return absentSubmodules(tree, (submodule) => folders.some((it) => `${submodule}/`.startsWith(it)));
}

/** helm prints no object whose hook it does not know. */
export function droppedHooks(chart: Chart, printed: string, at: Span): Finding[] {
  // Helm 3 writes `hook: "NAME"`, and Helm 4 `hooks" hookTypes=NAME`.
  const names = noticesIn(printed).map((line) => /(?:hook: |hookTypes=)"?([^"]*)/.exec(line)?.[1] ?? '');
  return [...new Set(names)]
    .filter((name) => !FORMER_HOOKS.includes(name))
    .map((name) => {
      const message = `helm leaves out an object, since it does not know the hook "${name}"`;
      return warningAt(
        locationOf(placeOfHook(name, chart) ?? at),
        'helm',
        message,
        'correct its helm.sh/hook annotation',
      );
    });
}

function placeOfHook(name: string, chart: Chart): Span | undefined {
  for (const source of editableFiles(chart, templatesOf))
    for (const { 0: text, 1: written, index } of source.text.matchAll(/helm\.sh\/hook["']?: *["']?([\w, -]*)/g))
      if (written!.trim() === name) return { source, start: index, end: index + text.length };
  return undefined;
}

function editableFiles(top: Chart, select: (chart: Chart) => string[]): SourceText[] {
  return chartsIn(top)
    .filter(({ isPacked }) => !isPacked)
    .flatMap((chart) =>
      select(chart)
        .filter((file) => chart.files.has(file))
        .map((file) => new SourceText(chart.folder.tree.display(file), textOf(chart, file))),
    );
}
