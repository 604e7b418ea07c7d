// Each place that sets one of a component's values.
import type { App, Component } from '../app/app.ts';
import { mergeValues, type Overrides } from '../app/values.ts';
import type { Schema } from '../schema/schema.ts';
import { startsWith, type FieldPath } from '../util/field-path.ts';
import { nodeAt, type Sourced } from '../yaml/sourced.ts';

export interface Setting {
  by: 'default' | 'app' | 'environment' | '--values' | '--set';
  environment?: string | undefined;
  /** A null removes the value, or a map around it. */
  node: Sourced;
}

/** What a template or a chart says of its values. */
export interface ValuesOwner {
  schema: Schema;
  defaultsAt(path: FieldPath): Sourced[];
}

/** From the weakest to the strongest. */
export function settingsOf(
  path: FieldPath,
  owner: ValuesOwner,
  component: Component,
  app: App,
  overrides: Overrides,
): Setting[] {
  const setIn = (values: Sourced | undefined, by: Setting['by'], environment?: string): Setting[] => {
    const node = nodeAt(values, ...path) ?? removalOf(values, path);
    return node ? [{ by, environment, node }] : [];
  };
  const { files, assignments } = overrides;
  return [
    ...owner.defaultsAt(path).map((node): Setting => ({ by: 'default', node })),
    ...app.layers.flatMap(({ environment, settings }) =>
      setIn(
        nodeAt(settings, 'components', component.name, 'values'),
        environment === undefined ? 'app' : 'environment',
        environment,
      ),
    ),
    ...files.flatMap((file) => setIn(nodeAt(file, component.name), '--values')),
    ...assignments.flatMap((it, index): Setting[] => {
      if (it.component !== component.name) return [];
      if (startsWith(it.path, path) && it.path.length > path.length)
        return [{ by: '--set', node: { ...it.text, value: {} } }];
      const values = mergeValues(component, owner.schema, { files, assignments: assignments.slice(0, index + 1) });
      return setIn(values, '--set').filter(({ node }) => node.source.name === it.text.source.name);
    }),
  ];
}

function removalOf(values: Sourced | undefined, path: FieldPath): Sourced | undefined {
  return path.map((_, depth) => nodeAt(values, ...path.slice(0, depth + 1))).find((node) => node?.value === null);
}
