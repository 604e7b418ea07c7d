import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import { FileError } from '../../util/errors.ts';
import { SourceText } from '../../files/source-text.ts';
import type { FileTree } from '../../files/tree.ts';
import { InputError } from '../../findings/finding.ts';
import type { Output } from '../../kube/output.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { writeYaml } from '../../yaml/write.ts';
import { readOutput } from '../tool/output.ts';
import { ToolFailure, Workspace, type ToolContext } from '../tool/workspace.ts';
import { openChart, type Chart } from './chart.ts';
import { helmFailure, templateOrigin } from './report.ts';
import { outsideReferences } from './schema-references.ts';

/** A Helm source, in Argo CD's terms. Paths are the tree's own: relative to its root. */
export interface HelmSource {
  tree: FileTree;
  /** A folder or a `.tgz`. */
  chart: string;
  releaseName: string;
  namespace?: string | undefined;
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | undefined;
  /** These, `values` and `parameters` rise in precedence. */
  valueFiles?: readonly string[] | undefined;
  /** A map, or the YAML text of one. */
  values?: JsonObject | string | undefined;
  parameters?: readonly { name: string; value: string; forceString?: boolean | undefined }[] | undefined;
  fileParameters?: readonly { name: string; path: string }[] | undefined;
  skipCrds?: boolean | undefined;
  skipTests?: boolean | undefined;
  skipSchemaValidation?: boolean | undefined;
}

/** Runs `helm template` on a copy of the chart. What is wrong with the input is in `findings`. */
export async function renderHelm(source: HelmSource, context: ToolContext): Promise<Output> {
  try {
    const chart = openChart({ tree: source.tree, path: source.chart });
    const refused = source.skipSchemaValidation ? [] : outsideReferences(chart);
    if (refused.length > 0) throw new InputError(refused);
    const printed = await Workspace.use(context, (workspace) => template(chart, source, workspace, context));
    return readOutput('helm', printed, templateOrigin(chart, context.at), context.masker);
  } catch (error) {
    return { manifests: [], findings: [...findingsIn(error, context.at)] };
  }
}

/** Adds to `tree.reads` what a render would read. For a broken source, that includes the file that can mend it. */
export function touchHelm(source: Pick<HelmSource, 'tree' | 'chart' | 'valueFiles' | 'fileParameters'>): void {
  const { tree, chart, valueFiles = [], fileParameters = [] } = source;
  const files = [...valueFiles, ...fileParameters.map(({ path }) => path)];
  for (const touch of [() => openChart({ tree, path: chart }), ...files.map((file) => () => tree.kind(file))]) {
    try {
      touch();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof FileError)) throw error;
    }
  }
}

async function template(chart: Chart, source: HelmSource, workspace: Workspace, context: ToolContext): Promise<string> {
  const layers = valueLayers(source);
  const given = layers.map((text, index) => copied(workspace, `values/${index}.yaml`, text));
  const flags = [
    ...clusterFlags(source),
    ...given.map((path) => `--values=${path}`),
    ...parameterFlags(source, workspace, context),
    ...(source.skipCrds ? [] : ['--include-crds']),
    ...(source.skipTests ? ['--skip-tests'] : []),
    ...(source.skipSchemaValidation ? ['--skip-schema-validation'] : []),
  ];
  try {
    // Argo CD passes the name as --name-template, which would run it as a template.
    return await workspace.run('helm', [
      'template',
      ...flags,
      '--',
      source.releaseName,
      await copyChart(chart, workspace),
    ]);
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    const parameters = (source.parameters ?? []).map(({ name, value }) => ({ name, value }));
    throw new InputError([helmFailure(error.message, chart, [...layers.flatMap(dataIn), ...parameters], context)]);
  }
}

/** Gives the copy's path, in a form that helm cannot take for `REPOSITORY/CHART`. */
async function copyChart(chart: Chart, workspace: Workspace, to = './chart'): Promise<string> {
  const { tree, path } = chart.place;
  if (chart.isPacked) return copied(workspace, `${to}.tgz`, tree.readBytes(path));
  const copyOf = (file: string): string => posix.join(to, posix.relative(`/${path}`, `/${file}`));
  for (const file of chart.files) workspace.write(copyOf(file), tree.readBytes(file));

  // Packing a file:// dependency applies its .helmignore, as helm dependency build would.
  let count = 0;
  for (const owner of foldersIn(chart)) {
    const folder = copyOf(owner.place.path);
    for (const linked of owner.linked) {
      const copy = await copyChart(linked, workspace, `${to}-${++count}`);
      await workspace.run('helm', ['package', `--destination=${folder}/charts`, '--', copy]);
    }
    if (owner.linked.length > 0) await checkVersions(owner, folder, workspace);
  }
  return to;
}

/** helm template would render a dependency of another version all the same, without its alias and its condition. */
async function checkVersions({ name, linked }: Chart, folder: string, workspace: Workspace): Promise<void> {
  const table = await workspace.run('helm', ['dependency', 'list', '--', folder]);
  const mismatched = new Set([...table.matchAll(/^(\S+).*\twrong version\s*$/gm)].map(([, dependency]) => dependency));
  const wrong = linked.find((it) => mismatched.has(it.name));
  if (wrong)
    throw new ToolFailure(`${name} asks for another version of ${wrong.name} than the one at its file:// path`);
}

function foldersIn(chart: Chart): Chart[] {
  return chart.isPacked ? [] : [chart, ...chart.vendored.flatMap(foldersIn)];
}

function copied(workspace: Workspace, path: string, content: Uint8Array | string): string {
  workspace.write(path, content);
  return path;
}

function valueLayers({ tree, valueFiles = [], values = {} }: HelmSource): string[] {
  return [...valueFiles.map((file) => tree.read(file).text), typeof values === 'string' ? values : writeYaml(values)];
}

function dataIn(yaml: string): Json[] {
  return readYaml(new SourceText('values', yaml), 'kubectl').documents.map(({ value }) => value);
}

function clusterFlags({ namespace = 'default', kubeVersion, apiVersions = [] }: HelmSource): string[] {
  // A vendor's suffix would make a pre-release of it, and Helm 3 and 4 differ on a version without a patch number.
  const version = kubeVersion?.replace(/^v?(\d+\.\d+)(\.\d+)?.*/, (_, minor: string, patch = '.0') => minor + patch);
  return [
    `--namespace=${namespace}`,
    ...(version ? [`--kube-version=${version}`] : []),
    ...apiVersions.map((api) => `--api-versions=${api}`),
  ];
}

function parameterFlags(source: HelmSource, workspace: Workspace, { at }: ToolContext): string[] {
  const { tree, parameters = [], fileParameters = [] } = source;
  return [
    ...parameters.map(
      ({ name, value, forceString }) => `--set${forceString ? '-string' : ''}=${name}=${escaped(value)}`,
    ),
    ...fileParameters.map(({ name, path }, index) => {
      // helm would read what follows the = as the path of another file.
      if (name.includes('=')) throw invalidAt(at, 'helm', 'the name of a file parameter cannot hold =');
      return `--set-file=${name}=${copied(workspace, `files/${index}`, tree.readBytes(path))}`;
    }),
  ];
}

/** As in Argo CD, a comma is text unless the whole value is a `{list}`. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
}
