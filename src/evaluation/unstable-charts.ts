import type { Component } from '../app/app.ts';
import { compareFields } from '../diff/compare.ts';
import { isError, warningAt, type Finding } from '../findings/finding.ts';
import { type Manifest } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { withoutSkipped } from '../validate/validate.ts';
import { renderApp, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { findingFor, locationOf } from '../yaml/sourced.ts';

const RULE = 'unstable-render';
const HINT = 'Argo CD would never see it in sync: give the chart a fixed value, or pin the field with a patch';
const MAX_FIELDS = 5;

/** Renders an app's charts once more, and warns of what came out differently: a random password, a new certificate. */
export async function withUnstableWarnings(first: RenderedApp, run: Run): Promise<RenderedApp> {
  const { app, origins = [], findings } = first;
  const charts = [...new Set(origins)].filter(({ type }) => type === 'helm');
  if (!app || charts.length === 0 || findings.some(isError)) return first;
  const second = await renderApp(app.file, app.environment, run);
  const warnings = charts.flatMap((chart) => differences(chart, madeBy(chart, first), madeBy(chart, second)));
  return { ...first, findings: [...findings, ...warnings] };
}

function madeBy({ name }: Component, { manifests, origins }: RenderedApp): Manifest[] {
  return manifests.filter((_, index) => origins![index]!.name === name);
}

function differences(chart: Component, first: readonly Manifest[], second: readonly Manifest[]): Finding[] {
  if (first.length !== second.length)
    return [warningAt(locationOf(chart.key), RULE, `${chart.name} renders other objects each time`, HINT)];
  return first.flatMap((manifest, index) => {
    const fields = compareFields(manifest.value, second[index]!.value, undefined).map(({ path }) => path);
    if (fields.length === 0) return [];
    const more = fields.length > MAX_FIELDS ? ` and ${fields.length - MAX_FIELDS} more` : '';
    const message = `${chart.name} renders differently each time: ${fields.slice(0, MAX_FIELDS).join(', ')}${more}`;
    return withoutSkipped([{ rule: RULE, severity: 'warning', path: [], message, hint: HINT }], manifest.value).map(
      (problem) => ({ ...findingFor(manifest, problem), ...about(manifest.value) }),
    );
  });
}
