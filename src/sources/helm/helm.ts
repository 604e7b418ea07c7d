import { posix } from 'node:path';
import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { SourceText } from '../../files/source-text.ts';
import { InputError } from '../../findings/finding.ts';
import type { Output } from '../../kube/output.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import type { Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { dependenciesOfAll, input, sourceAt, type Input, type Source, type SourceContext } from '../source.ts';
import { readOutput } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { openChart, type Chart } from './chart.ts';
import { helmFailure, templateOrigin } from './report.ts';
import { outsideReferences } from './values-schema.ts';

/** A Helm source in Argo CD's terms: its `ApplicationSourceHelm`. */
export interface HelmOptions {
  /** The line that names the chart. A finding with no better place is reported there. */
  at: Span;
  releaseName: string;
  namespace?: string | undefined;
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | undefined;
  /** `values` override these, and `parameters` override both. */
  valueFiles?: readonly Input<SourceText>[] | undefined;
  /** A map, or the YAML text of one. */
  values?: JsonObject | string | undefined;
  parameters?: readonly { name: string; value: string; forceString?: boolean | undefined }[] | undefined;
  fileParameters?: readonly { name: string; file: Input<Uint8Array> }[] | undefined;
  skipCrds?: boolean | undefined;
  skipTests?: boolean | undefined;
  skipSchemaValidation?: boolean | undefined;
}

/** `place` is a chart's folder or a `.tgz`. */
export function helmSource(place: Place, options: HelmOptions): Source {
  const { at, valueFiles = [], fileParameters = [] } = options;
  const chart = input(place, openChart);
  return sourceAt(at, () => ({
    dependencies: () => dependenciesOfAll([chart, ...valueFiles, ...fileParameters.map(({ file }) => file)]),
    render: (context) => helmTemplate(chart.read(), options, context),
  }));
}

/** Runs `helm template` on a copy of the chart, with the flags of Argo CD's `helm.Cmd.template`. */
export async function helmTemplate(chart: Chart, options: HelmOptions, context: SourceContext): Promise<Output> {
  const refused = options.skipSchemaValidation ? [] : outsideReferences(chart);
  if (refused.length > 0) throw new InputError(refused);
  const printed = await Sandbox.use(context, (sandbox) => run(chart, options, sandbox, context));
  return readOutput('helm', printed, templateOrigin(chart, options.at), context.masker);
}

async function run(chart: Chart, options: HelmOptions, sandbox: Sandbox, context: SourceContext): Promise<string> {
  const { valueFiles = [], values = {} } = options;
  const layers = [
    ...valueFiles.map((file) => file.read().text),
    typeof values === 'string' ? values : writeYaml(values),
  ];
  const given = layers.map((text, index) => sandbox.write(`values/${index}.yaml`, text));
  const flags = [
    ...clusterFlags(options),
    ...given.map((path) => `--values=${path}`),
    ...parameterFlags(options, sandbox),
    ...(options.skipCrds ? [] : ['--include-crds']),
    ...(options.skipTests ? ['--skip-tests'] : []),
    ...(options.skipSchemaValidation ? ['--skip-schema-validation'] : []),
  ];
  try {
    const copy = await copyChart(chart, sandbox);
    // Argo CD passes the name as --name-template, which would run it as a template.
    return await sandbox.run('helm', ['template', ...flags, '--', options.releaseName, copy]);
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    const parameters = (options.parameters ?? []).map(({ name, value }) => ({ name, value }));
    throw new InputError([
      helmFailure(error.message, chart, [...layers.flatMap(dataIn), ...parameters], options.at, context.masker),
    ]);
  }
}

/** Gives the copy's path, in a form that helm cannot take for `REPOSITORY/CHART`. */
async function copyChart(chart: Chart, sandbox: Sandbox, to = './chart'): Promise<string> {
  const { tree, path } = chart.place;
  if (chart.isPacked) return sandbox.write(`${to}.tgz`, tree.readBytes(path));
  const copyOf = (file: string): string => posix.join(to, posix.relative(`/${path}`, `/${file}`));
  for (const file of chart.files) sandbox.write(copyOf(file), tree.readBytes(file));

  // Packing a file:// dependency applies its .helmignore, as helm dependency build would.
  let count = 0;
  for (const owner of foldersIn(chart)) {
    const folder = copyOf(owner.place.path);
    for (const linked of owner.linked) {
      const copy = await copyChart(linked, sandbox, `${to}-${++count}`);
      await sandbox.run('helm', ['package', `--destination=${folder}/charts`, '--', copy]);
    }
    if (owner.linked.length > 0) await checkVersions(owner, folder, sandbox);
  }
  return to;
}

/** On a version mismatch, helm template still renders the dependency, but ignores its alias and its condition. */
async function checkVersions({ name, linked }: Chart, folder: string, sandbox: Sandbox): Promise<void> {
  const table = await sandbox.run('helm', ['dependency', 'list', '--', folder]);
  const mismatched = new Set([...table.matchAll(/^(\S+).*\twrong version\s*$/gm)].map(([, dependency]) => dependency));
  const wrong = linked.find((it) => mismatched.has(it.name));
  if (wrong)
    throw new ToolFailure(`${name} asks for another version of ${wrong.name} than the one at its file:// path`);
}

function foldersIn(chart: Chart): Chart[] {
  return chart.isPacked ? [] : [chart, ...chart.vendored.flatMap(foldersIn)];
}

function dataIn(yaml: string): Json[] {
  return readYaml(new SourceText('values', yaml), 'kubectl').documents.map(({ value }) => value);
}

function clusterFlags({ namespace = 'default', kubeVersion, apiVersions = [] }: HelmOptions): string[] {
  // A vendor's suffix would make a pre-release of it, and Helm 3 and 4 differ on a version without a patch number.
  const version = kubeVersion?.replace(/^v?(\d+\.\d+)(\.\d+)?.*/, (_, minor: string, patch = '.0') => minor + patch);
  return [
    `--namespace=${namespace}`,
    ...(version ? [`--kube-version=${version}`] : []),
    ...apiVersions.map((api) => `--api-versions=${api}`),
  ];
}

function parameterFlags({ at, parameters = [], fileParameters = [] }: HelmOptions, sandbox: Sandbox): string[] {
  return [
    ...parameters.map(
      ({ name, value, forceString }) => `--set${forceString ? '-string' : ''}=${name}=${escaped(value)}`,
    ),
    ...fileParameters.map(({ name, file }, index) => {
      // helm would read what follows the = as the path of another file.
      if (name.includes('=')) throw invalidAt(at, 'helm', 'the name of a file parameter cannot hold =');
      return `--set-file=${name}=${sandbox.write(`files/${index}`, file.read())}`;
    }),
  ];
}

/** As in Argo CD's `cleanSetParameters`, a comma is text unless the whole value is a `{list}`. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
}
