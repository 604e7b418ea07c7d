import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import type { SourceText } from '../../files/source-text.ts';
import { InputError } from '../../findings/finding.ts';
import type { Output } from '../../kube/output.ts';
import { documentsIn } from '../../secrets/nested-yaml.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import type { Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import {
  dependenciesOfAll,
  input,
  sharedInput,
  sourceAt,
  type Input,
  type Source,
  type SourceContext,
} from '../source.ts';
import { noticesIn } from '../tool/notices.ts';
import { noticesAt, readOutput } from '../tool/output.ts';
import { Sandbox, ToolFailure } from '../tool/sandbox.ts';
import { openChart, type Chart } from './chart.ts';
import { archiveOf, checkLinkedVersions } from './copy.ts';
import { buildDependencies, type FetchChart } from './dependencies.ts';
import { lookupWarnings } from './lookup.ts';
import { nearMisses, twinsOf } from './misnamed.ts';
import { mayReadFiles } from './reads-files.ts';
import { helmFailure, isUnparsable, suspectsOf, templateOrigin } from './report.ts';
import { learnChartSecrets } from './secrets.ts';
import { outsideReferences } from './values-schema.ts';
import { droppedHooks, inputWarnings, isAboutHook } from './warnings.ts';

/** A Helm source in Argo CD's terms: its `ApplicationSourceHelm`. */
export interface HelmOptions {
  /** The line that names the chart. A finding with no better place is reported there. */
  at: Span;
  releaseName: string;
  namespace?: string | undefined;
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | ((chart: Chart, values: readonly string[]) => readonly string[]) | undefined;
  /** `values` override these, and `parameters` override both. */
  valueFiles?: readonly Input<SourceText>[] | undefined;
  /** Those that `ignoreMissingValueFiles` left out. */
  missingValueFiles?: readonly Place[] | undefined;
  /** A map, or the YAML text of one. */
  values?: JsonObject | string | undefined;
  parameters?: readonly { name: string; value: string; forceString?: boolean | undefined }[] | undefined;
  fileParameters?: readonly { name: string; path?: string; file: Input<Uint8Array> }[] | undefined;
  skipCrds?: boolean | undefined;
  skipTests?: boolean | undefined;
  skipSchemaValidation?: boolean | undefined;
}

/** Any other file reaches a chart's output only through `.Files`. */
export const READ_BY_HELM = [
  'Chart.lock',
  'Chart.yaml',
  'charts',
  'crds',
  'requirements.lock',
  'requirements.yaml',
  'templates',
  'values.schema.json',
  'values.yaml',
];

/** `place` is a chart's folder or a `.tgz`. With `fetch`, it gets its dependencies as it does in Argo CD. */
export function helmSource(place: Place, options: HelmOptions, fetch?: FetchChart): Source {
  const { at, valueFiles = [], missingValueFiles = [], fileParameters = [] } = options;
  const chart = fetch ? sharedInput(place, openForBuild) : input(place, openChart);
  return sourceAt(at, () => ({
    dependencies: async () => [
      ...(await dependenciesOfAll([chart, ...valueFiles, ...fileParameters.map(({ file }) => file)])),
      // The render warns of these.
      ...missingValueFiles.flatMap(twinsOf),
    ],
    async render(context) {
      // A chart whose dependencies cannot be fetched still shows its changed values.
      if (fetch) learnChartSecrets(chart.read(), options, context.masker);
      return helmTemplate(fetch ? await buildDependencies(chart.read(), fetch) : chart.read(), options, context);
    },
  }));
}

/** Without the files that cannot affect its output, so that the app does not depend on them. */
export function openForBuild(place: Place): Chart {
  const chart = openChart(place, 'build', [...READ_BY_HELM, ...nearMisses(place).keys()]);
  return chart.isPacked || !mayReadFiles(chart) ? chart : openChart(place, 'build');
}

/** Runs `helm template` on a copy of the chart, with the flags of Argo CD's `helm.Cmd.template`. */
export async function helmTemplate(chart: Chart, options: HelmOptions, context: SourceContext): Promise<Output> {
  const refused = options.skipSchemaValidation ? [] : outsideReferences(chart);
  if (refused.length > 0) throw new InputError(refused);
  learnChartSecrets(chart, options, context.masker);
  const printed = await Sandbox.use(context, (sandbox) => run(chart, options, sandbox, context));
  const { manifests, findings } = readOutput('helm', printed, templateOrigin(chart, options.at), context);
  const notices = noticesIn(printed);
  const others = notices.filter((it) => !isAboutHook(it));
  return {
    manifests,
    findings: [
      ...inputWarnings(chart, options),
      ...droppedHooks(chart, notices, options.at),
      ...noticesAt(options.at, 'helm', others, context.masker, () => suspectsOf(chart, givenValues(options))),
      ...findings,
      ...lookupWarnings(chart, printed, options.at),
    ],
  };
}

async function run(chart: Chart, options: HelmOptions, sandbox: Sandbox, context: SourceContext): Promise<string> {
  const layers = layersOf(options);
  const given = layers.map((text, index) => sandbox.write(`values/${index}.yaml`, text));
  const flags = [
    ...clusterFlags(chart, layers, options),
    ...given.map((path) => `--values=${path}`),
    ...parameterFlags(options, sandbox),
    ...(options.skipCrds ? [] : ['--include-crds']),
    ...(options.skipTests ? ['--skip-tests'] : []),
    ...(options.skipSchemaValidation ? ['--skip-schema-validation'] : []),
  ];
  // Without the dot, helm could take it for REPOSITORY/CHART.
  const copy = sandbox.write('./chart.tgz', archiveOf(chart));
  // Argo CD passes the name as --name-template, which would run it as a template.
  const template = (...more: string[]): Promise<string> =>
    sandbox.run('helm', ['template', ...flags, ...more, '--', options.releaseName, copy]);
  try {
    await checkLinkedVersions(chart, context);
    return await template();
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    // Only with --debug does helm print what it could not parse.
    const printed = isUnparsable(error.message) ? await template('--debug').catch(printedBeforeFailing) : '';
    const values = givenValues(options);
    throw new InputError([helmFailure({ stderr: error.message, printed, values }, chart, options.at, context.masker)]);
  }
}

export function layersOf({ valueFiles = [], values = {} }: HelmOptions): string[] {
  return [...valueFiles.map((file) => file.read().text), typeof values === 'string' ? values : writeYaml(values)];
}

function givenValues(options: HelmOptions): Json[] {
  return [
    ...layersOf(options).flatMap(documentsIn),
    ...(options.parameters ?? []).map(({ name, value }) => ({ name, value })),
    ...(options.fileParameters ?? []).map(({ name, file }) => ({ name, value: Buffer.from(file.read()).toString() })),
  ];
}

function printedBeforeFailing(error: unknown): string {
  if (error instanceof ToolFailure) return error.printed;
  throw error;
}

function clusterFlags(
  chart: Chart,
  values: readonly string[],
  { namespace = 'default', kubeVersion, apiVersions = [] }: HelmOptions,
): string[] {
  // A vendor's suffix would make a pre-release of it, and Helm 3 and 4 differ on a version without a patch number.
  const version = kubeVersion?.replace(/^v?(\d+\.\d+)(\.\d+)?.*/, (_, minor: string, patch = '.0') => minor + patch);
  return [
    `--namespace=${namespace}`,
    ...(version ? [`--kube-version=${version}`] : []),
    ...(typeof apiVersions === 'function' ? apiVersions(chart, values) : apiVersions).map(
      (api) => `--api-versions=${api}`,
    ),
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
