// Any other file that an app reads may be a Secret's data as a whole, whatever its keys are called.
import { posix } from 'node:path';
import { isAppFileName } from '../app/app-file.ts';
import { sourcesOf } from '../argocd/sources/spec.ts';
import type { FileTree } from '../files/tree.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { fieldsOf, generatorInputs, isKustomizationName, strings } from '../sources/kustomize/kustomization.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { mapsAt, textAt, textsAt } from '../util/field-path.ts';
import { globMatcher } from '../util/glob.ts';
import { readYaml } from '../yaml/read.ts';
import type { Sourced } from '../yaml/sourced.ts';

const SETTINGS_NAME = /values|(^|\/)(Chart\.yaml|\.argocd-source[^/]*)$/i;

/** Tells an app's value files, Chart.yaml and kustomizations from the data that it reads. */
export function settingsMatcher({ plan, path }: DeployedApp, tree: FileTree): (file: string) => boolean {
  const kustomizations = [...(plan.dependencies?.paths ?? [])].filter(isKustomizationName).map((file) => ({
    folder: posix.dirname(file),
    document: unlessUnreadable(() => readYaml(tree.read(file), 'kubectl').documents[0]),
  }));
  const namedIn = (key: string, pathsOf: (item: Sourced) => Sourced<string>[]): string[] =>
    kustomizations.flatMap(({ folder, document }) =>
      fieldsOf(document, key)
        .flatMap(pathsOf)
        .map(({ value }) => posix.join(folder, value)),
    );
  const secrets = namedIn('secretGenerator', generatorInputs);
  const ofCharts = namedIn('helmCharts', (chart) => strings(fieldsOf(chart, 'valuesFile', 'additionalValuesFiles')));
  const sources = plan.application ? sourcesOf(plan.application.value) : [];
  const parameters = sources
    .flatMap((source) => mapsAt(source, 'helm', 'fileParameters'))
    .map((it) => posix.basename(textAt(it, 'path')));
  const ofApplication = sources
    .flatMap((source) => textsAt(source, 'helm', 'valueFiles'))
    .map((written) => globMatcher(posix.basename(written), { crossesFolders: false }));
  return (file) => {
    const name = posix.basename(file);
    // A folder named `values` elsewhere may hold anything.
    const isNamedSo = SETTINGS_NAME.test(file.startsWith(`${path}/`) ? file : name) && !parameters.includes(name);
    const isSettings = isKustomizationName(file) || isAppFileName(name) || isNamedSo;
    return (isSettings || ofCharts.includes(file) || ofApplication.some((it) => it(name))) && !secrets.includes(file);
  };
}
