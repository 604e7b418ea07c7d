// helm and kustomize do not say where a field came from, so their inputs are searched for it.
import { posix } from 'node:path';
import type { App, Component } from '../app/app.ts';
import { mergeOver } from '../app/merge.ts';
import { mergeValues, type Overrides } from '../app/values.ts';
import type { KubeObject } from '../kube/object.ts';
import { isManifestFileName } from '../kube/read.ts';
import type { Masker } from '../secrets/masker.ts';
import { componentSource } from '../sources/components.ts';
import { chartOf } from '../sources/helm/component.ts';
import { valuesSchemaOf } from '../sources/helm/values-schema.ts';
import { textAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, type Json } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';
import { entriesOf, itemsOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import type { ValuesOwner } from './settings.ts';

const MOST_GUESSES = 5;

/** A chart's values, and those of them that the field's value equals or holds as a word. Names like the field's come first. */
export function chartValuesIn(
  value: Json | undefined,
  field: FieldPath,
  component: Component,
  app: App,
  overrides: Overrides,
): { owner: ValuesOwner; values: Sourced; paths: FieldPath[] } {
  const chart = chartOf(component, app).read();
  const file = posix.join(chart.folder.path, 'values.yaml');
  const defaults = chart.files.has(file) ? readYaml(chart.folder.tree.read(file), 'kubectl').documents[0] : undefined;
  const owner: ValuesOwner = {
    schema: valuesSchemaOf(chart),
    defaultsAt: (path) => [nodeAt(defaults, ...path) ?? []].flat(),
  };
  const values = mergeOver(defaults, mergeValues(component, owner.schema, overrides));
  const candidates = leavesOf(values).filter((path) => appearsIn(value, valueAt(values.value, path)!));
  const name = String(field.findLast((step) => typeof step === 'string'))
    .toLowerCase()
    .replace(/s$/, '');
  const alike = candidates.filter((path) => path.join('.').toLowerCase().includes(name));
  // A flag or a small number says nothing by being equal.
  const isTelling = (path: FieldPath): boolean =>
    !/^(true|false|\d)$/.test(String(valueAt(values.value, path) as string));
  return { owner, values, paths: [...new Set([...alike, ...candidates.filter(isTelling)])].slice(0, MOST_GUESSES) };
}

function leavesOf(node: Sourced): FieldPath[] {
  if (typeof node.value !== 'object') return [[]];
  return [
    ...itemsOf(node).flatMap((item, index) => leavesOf(item).map((path) => [index, ...path])),
    ...[...entriesOf(node)].flatMap(([name, entry]) => leavesOf(entry.node).map((path) => [name, ...path])),
  ];
}

function appearsIn(whole: Json | undefined, part: Json): boolean {
  if (typeof whole !== 'string' || typeof part === 'object') return isEqual(whole, part);
  const words = (text: string): string => ` ${text.replace(/[^\w.]+/g, ' ').trim()} `;
  return part !== '' && words(whole).includes(words(String(part)));
}

/** The field in each resource and patch file of a kustomization that looks like this object, whose name it may have extended. */
export async function kustomizeFilesWith(
  object: KubeObject,
  path: FieldPath,
  component: Component,
  app: App,
  masker: Masker,
): Promise<Sourced[]> {
  const files = (await componentSource(component, app).dependencies()).filter(
    (it) => isManifestFileName(it.path) && it.tree.kind(it.path) === 'file',
  );
  const alike = files
    .flatMap(({ tree, path: file }) => readYaml(tree.read(file), 'kubectl').documents)
    .filter(({ value }) => {
      const name = textAt(value, 'metadata', 'name');
      return textAt(value, 'kind') === object.kind && name !== '' && object.metadata.name?.includes(name);
    });
  // What an overlay replaces is in no render, so the masker has not met it.
  for (const { value } of alike) masker.addObject(value as KubeObject);
  return alike.flatMap((document) => sameField(object, document, path) ?? []);
}

/** Items that have a name are found by it, since a patch lists only some. */
function sameField(
  object: Json | undefined,
  node: Sourced | undefined,
  [step, ...rest]: FieldPath,
): Sourced | undefined {
  if (step === undefined) return node;
  const child = valueAt(object, [step]);
  const name = typeof step === 'number' ? valueAt(child, ['name']) : undefined;
  const next =
    name === undefined ? nodeAt(node, step) : itemsOf(node).find((it) => valueAt(it.value, ['name']) === name);
  return sameField(child, next, rest);
}
