import type { App, Component } from '../../app/app.ts';
import { fillLiveValues, mergeValues } from '../../app/values.ts';
import { errorAt, InputError, warningAt, type Finding } from '../../findings/finding.ts';
import type { Output } from '../../kube/output.ts';
import { ciphertextInValues } from '../../kube/sops.ts';
import { learnWriteOnly, writeOnlyNames } from '../../secrets/values.ts';
import type { JsonObject } from '../../util/json.ts';
import { KEEP_THE_ZERO, numbersEndingInZero, locationOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { resolveVendored } from '../resolvers/vendored.ts';
import { failedAt, input, type ComponentContext, type Input, type Source } from '../source.ts';
import { apiVersionsFor } from './capabilities.ts';
import { chartsIn, openChart, templatesOf, type Chart } from './chart.ts';
import { helmTemplate, type HelmOptions } from './helm.ts';
import { learnChartSecrets } from './secrets.ts';
import { valuesSchemaOf } from './values-schema.ts';

type Settings = Partial<Pick<HelmOptions, 'releaseName' | 'skipCrds' | 'skipSchemaValidation'>>;

export function chartOf(component: Component, app: App): Input<Chart> {
  const written = nodeAt(component.source, 'chart')!;
  const place = typeof written.value === 'string' ? app.placeOf(written) : resolveVendored(written, 'chart', app);
  return input(place, openChart);
}

export function helmComponentSource(component: Component, app: App): Source<ComponentContext> {
  const chart = chartOf(component, app);
  return {
    dependencies: () => chart.dependencies(),
    async render(context) {
      const opened = chart.read();
      const output = await render(opened, component, context);
      const isSilent = output.manifests.length + output.findings.length === 0 && !app.settings.value.allowEmpty;
      return isSilent ? { manifests: [], findings: withoutTemplates(opened, component) } : output;
    },
  };
}

/** A chart that has templates may render nothing on purpose, through a condition. */
function withoutTemplates(chart: Chart, { name, key }: Component): Finding[] {
  if (chartsIn(chart).some((it) => templatesOf(it).length > 0)) return [];
  const message = `${name} renders no object, since its chart has no templates`;
  return [warningAt(locationOf(key), 'helm', message, 'put them in its templates folder, and check its .helmignore')];
}

export function learnHelmSecrets(component: Component, app: App, { overrides, masker }: ComponentContext): void {
  const chart = chartOf(component, app).read();
  const values = mergeValues(component, valuesSchemaOf(chart), overrides).value as JsonObject;
  learnChartSecrets(chart, { values }, masker);
}

async function render(chart: Chart, component: Component, context: ComponentContext): Promise<Output> {
  const { facts, overrides, masker } = context;
  const schema = valuesSchemaOf(chart);
  const { values, unknown } = fillLiveValues(mergeValues(component, schema, overrides), component.name, facts);
  learnWriteOnly(values, schema, masker);
  masker.addWriteOnlyNames(writeOnlyNames(schema) ?? []);
  // It is not known which values a chart reads, so all count as used.
  if (unknown.length > 0) throw new InputError(unknown.map((value) => value.finding()));

  const shortened = numbersEndingInZero(values).map(lostZero);
  if (shortened.length > 0) throw new InputError(shortened);

  const { releaseName = component.name, skipCrds, skipSchemaValidation } = component.source.value as Settings;
  const options: HelmOptions = {
    at: component.key,
    releaseName,
    namespace: facts.namespace,
    kubeVersion: facts.kubeVersion,
    apiVersions: (it, given) => apiVersionsFor(it, given, facts, facts.kubeVersion),
    values: values.value as JsonObject,
    skipCrds,
    skipTests: true,
    skipSchemaValidation,
  };
  const { manifests, findings } = await helmTemplate(chart, options, context).catch(failedAt(component.key));
  const isAssumed = facts.namespace === undefined && manifests.some((it) => it.value.metadata.namespace === 'default');
  return {
    manifests,
    findings: [...findings, ...ciphertextInValues(values), ...(isAssumed ? [assumedNamespace(component)] : [])],
  };
}

/** A chart may use any value as text, and to helm the tag `1.10` is 1.1. */
function lostZero(number: Sourced): Finding {
  const message = 'this number would reach the chart without its last zero';
  return errorAt(locationOf(number), 'number-as-text', message, KEEP_THE_ZERO);
}

function assumedNamespace({ name, key }: Component): Finding {
  const message = `the app states no namespace, so helm put objects of ${name} in default`;
  return warningAt(locationOf(key), 'assumed-namespace', message, 'set namespace in the app file, or pass --namespace');
}
