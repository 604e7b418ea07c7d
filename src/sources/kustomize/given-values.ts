// What a kustomization gives its charts and generators.
import { documentsIn } from '../../secrets/nested-yaml.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { isRemote } from '../resolvers/git-address.ts';
import type { Settings } from './build.ts';
import { fieldsOf, strings } from './kustomization.ts';

export function chartValuesIn({ document, folder }: Settings): JsonObject[] {
  return [document, ...fieldsOf(document, 'helmCharts')].flatMap((chart) => {
    const files = textsOf(strings(fieldsOf(chart, 'valuesFile', 'additionalValuesFiles')), folder);
    return [...fieldsOf(chart, 'valuesInline').map(({ value }) => value), ...files.flatMap(documentsIn)].filter(
      isObject,
    );
  });
}

export function textsOf(references: readonly Sourced<string>[], { tree, path: folder }: Settings['folder']): string[] {
  return references
    .filter(({ value }) => !isRemote(value))
    .map(({ value }) => tree.join(folder, value))
    .filter((path) => tree.kind(path) === 'file')
    .map((path) => Buffer.from(tree.readBytes(path)).toString());
}
