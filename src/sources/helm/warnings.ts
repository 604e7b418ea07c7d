// Mistakes with which helm still succeeds.
import { posix } from 'node:path';
import { asWarnings, notRead, type PassedOver } from '../../app/misnamed.ts';
import { decodeLeniently } from '../../files/decode.ts';
import { SourceText } from '../../files/source-text.ts';
import { absentSubmodules } from '../../files/submodules.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';
import { dataSlips, inlineSlips, movedTo, valuesSlips, yamlSlips } from '../../kube/slips.ts';
import { encryptedDefaults } from '../../kube/sops.ts';
import { locationOf, type Span } from '../../yaml/sourced.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';
import type { HelmOptions } from './helm.ts';
import { metadataWarnings } from './metadata.ts';
import { misnamedInChart, twinsOf } from './misnamed.ts';
import { missedFiles, namedFiles, namesFolder } from './named-files.ts';

/** Charts keep these for Helm 2, and expect later versions to drop them. */
const FORMER_HOOKS = ['crd-install', 'test-failure'];

const known = new WeakMap<Chart['files'], Finding[]>();

export function inputWarnings(
  chart: Chart,
  { at, valueFiles = [], missingValueFiles = [], values, fileParameters = [] }: HelmOptions,
): Finding[] {
  const given = valueFiles.map((file) => file.read());
  const names = given.map(({ name }) => name);
  const twins = missingValueFiles
    .flatMap((it) =>
      twinsOf(it).map(({ tree, path }) => ({ file: tree.display(path), reason: notRead(posix.basename(it.path)) })),
    )
    .filter(({ file }) => !names.includes(file));
  return [
    ...asWarnings([...submodulesOf(chart), ...twins]),
    ...folderWarnings(chart, names),
    ...given.flatMap(valuesSlips),
    ...(typeof values === 'string' ? inlineSlips(values, at, 'helm.values') : []),
    ...fileParameters.flatMap(({ name, path = '', file }) =>
      dataSlips(path, file.read()).map((it) => movedTo(at, `the file of the parameter ${name}`, it)),
    ),
  ];
}

/** Those that a render no longer gives once the chart is packed. `valueFiles` are read, whatever their names. */
export function folderWarnings(chart: Chart, valueFiles: readonly string[] = []): Finding[] {
  const misnamed = misnamedInChart(chart).filter(({ file }) => !valueFiles.includes(file));
  return [...asWarnings(misnamed), ...chartsIn(chart).flatMap(ownWarnings)];
}

/** Found once for all the apps of a chart. */
function ownWarnings(chart: Chart): Finding[] {
  if (chart.isPacked) return [];
  const findings = known.get(chart.files) ?? [...metadataWarnings(chart), ...fileSlips(chart), ...missedFiles(chart)];
  known.set(chart.files, findings);
  return findings;
}

/** Published charts have empty files, and repeat keys in their defaults. */
function fileSlips(chart: Chart): Finding[] {
  const { tree, path } = chart.folder;
  const present = (name: string): string[] => [posix.join(path, name)].filter((file) => chart.files.has(file));
  const defaults = present('values.yaml').map(
    (file) => new SourceText(tree.display(file), decodeLeniently(chart.bytesOf(file))),
  );
  const others = new Set([...present('values.schema.json'), ...templatesOf(chart), ...namedFiles(chart)]);
  return [
    ...defaults.flatMap((source) => yamlSlips(source, { mayBeEmpty: true, mayRepeat: true })),
    ...defaults.flatMap(encryptedDefaults),
    ...[...others].flatMap((file) => dataSlips(tree.display(file), chart.bytesOf(file), { mayBeEmpty: true })),
  ];
}

function submodulesOf(chart: Chart): PassedOver[] {
  if (chart.isPacked) return [];
  const { tree, path } = chart.folder;
  const top = tree.realPath(path);
  const isInUse = (folder: string): boolean =>
    /^(charts|crds|templates)(\/|$)/.test(folder) || (!folder.startsWith('..') && namesFolder(chart, folder));
  return absentSubmodules(tree, (submodule) => isInUse(posix.relative(`/${top}`, `/${submodule}`)));
}

export function isAboutHook(notice: string): boolean {
  return notice.includes('skipping unknown hook');
}

/** helm prints no object whose hook it does not know. */
export function droppedHooks(chart: Chart, notices: readonly string[], at: Span): Finding[] {
  // Helm 3 writes `hook: "NAME"`, and Helm 4 `hooks" hookTypes=NAME`.
  const names = notices.filter(isAboutHook).map((line) => /(?:hook: |hookTypes=)"?([^"]*)/.exec(line)?.[1] ?? '');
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
  for (const source of editableTemplates(chart))
    for (const { 0: text, 1: written, index } of source.text.matchAll(/helm\.sh\/hook["']?: *["']?([\w, -]*)/g))
      if (written!.trim() === name) return { source, start: index, end: index + text.length };
  return undefined;
}

function editableTemplates(top: Chart): SourceText[] {
  return chartsIn(top)
    .filter(({ isPacked }) => !isPacked)
    .flatMap((chart) =>
      templatesOf(chart).map((file) => new SourceText(chart.folder.tree.display(file), textOf(chart, file))),
    );
}
