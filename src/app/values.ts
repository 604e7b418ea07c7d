import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import type { Schema } from '../schema/schema.ts';
import type { FieldPath } from '../util/field-path.ts';
import { holdsKey } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import {
  entriesOf,
  locationOf,
  mapChildren,
  nodeAt,
  sourced,
  sourcedMap,
  type Sourced,
  type Span,
} from '../yaml/sourced.ts';
import type { App, Component } from './app.ts';
import { expectMap } from './app-file.ts';
import { assign, type Assignment } from './assignment.ts';
import type { Facts } from './facts.ts';
import { describeLiveReference, isLiveReference, readLiveReference } from './live-reference.ts';
import { blankRemovals, mergeOver } from './merge.ts';

/** `--values` and `--set`, which override the app file's values. */
export interface Overrides {
  /** Each is keyed by component, and has its references resolved. */
  readonly files: readonly Sourced[];
  readonly assignments: readonly Assignment[];
}

/** A `$live` value that the lock lacks. It is an error only if the render reads it. */
export interface UnknownValue {
  path: FieldPath;
  finding(): Finding;
}

const TAKE_NO_VALUES: Partial<Record<Component['type'], string>> = {
  manifests: 'plain manifests, which take no values',
  kustomize: 'a kustomization, which takes no values',
};

/** Reports values for a component that does not exist or takes none. They would otherwise be ignored. */
export function misdirectedValues(app: App, { files, assignments }: Overrides): Finding[] {
  const targets: [string, Span][] = [
    ...app.components.filter(({ values }) => values).map(({ name, values }): [string, Span] => [name, values!]),
    ...files.flatMap((file) => [...entriesOf(file)].map(([name, { key }]): [string, Span] => [name, key])),
    ...assignments.map(({ component, key }): [string, Span] => [component, key]),
  ];
  const components = new Map(app.components.map((component) => [component.name, component]));
  return targets.flatMap(([name, span]) => {
    const component = components.get(name);
    const refusal = component && TAKE_NO_VALUES[component.type];
    if (refusal) return errorAt(locationOf(span), 'component', `component ${name} is ${refusal}`);
    if (component) return [];
    const hint =
      didYouMean(name, components.keys()) ?? `values are keyed by component: ${[...components.keys()].join(', ')}`;
    return errorAt(locationOf(span), 'unknown-field', `${app.name} has no component ${name}`, hint);
  });
}

/** A component's values in their order of precedence, before the schema's defaults. */
export function mergeValues(component: Component, schema: Schema, { files, assignments }: Overrides): Sourced {
  let values: Sourced = sourcedMap(entriesOf(component.values), component.key);
  for (const file of files) {
    const layer = nodeAt(file, component.name);
    if (!layer || layer.value === null) continue;
    expectMap(layer, `the values of ${component.name}`);
    const blank = blankRemovals(layer, values);
    if (blank.length > 0) throw new InputError(blank);
    values = mergeOver(values, layer);
  }
  return assignments
    .filter((assignment) => assignment.component === component.name)
    .reduce((result, assignment) => assign(result, assignment, schema), values);
}

/** Replaces each `$live` reference with its value in the lock, or with null if the lock has none. */
export function fillLiveValues(
  root: Sourced,
  component: string,
  facts: Facts,
): { values: Sourced; unknown: UnknownValue[] } {
  const unknown: UnknownValue[] = [];
  if (!holdsKey('$live', root.value)) return { values: root, unknown };
  const fill = (node: Sourced, path: FieldPath): Sourced => {
    if (!isLiveReference(node))
      return mapChildren(node, (child, step) => (child.entries || child.items ? fill(child, [...path, step]) : child));
    const reference = readLiveReference(node, facts.namespace);
    const value = facts.liveValue(reference);
    if (value !== undefined) return sourced(value, node);
    const finding = (): Finding => {
      facts.noteMissing({ reference, component, at: node });
      const hint = `run keelson lock; if this app creates the ${reference.kind}, keep ${component} at enabled: false until it exists`;
      return errorAt(locationOf(node), 'not-locked', `keelson.lock has no ${describeLiveReference(reference)}`, hint);
    };
    unknown.push({ path, finding });
    return sourced(null, node);
  };
  return { values: fill(root, []), unknown };
}
