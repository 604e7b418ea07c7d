import { errorAt, type Finding } from '../findings/finding.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { didYouMean } from '../util/suggest.ts';
import { entriesOf, findingFor, locationOf, nodeAt, writtenText, type Sourced } from '../yaml/sourced.ts';
import { withoutRemoved } from './merge.ts';
import { isFileReference } from './references.ts';

/** What is wrong with the top of an app file, or with one environment. References still in it are not followed. */
export async function checkLayer(schema: Schema, layer: Sourced): Promise<Finding[]> {
  const check = await compileSchema(schema);
  // Any key may be null, which removes it, but a misspelt one would remove nothing.
  const misspeltRemovals = check(layer.value).filter(
    ({ rule, path }) => rule === 'unknown-field' && valueAt(layer.value, path) === null,
  );
  return [...check(withoutRemoved(layer).value), ...misspeltRemovals]
    .filter(({ path }) => !passesReference(layer, path))
    .map((problem) => findingFor(layer, explainScalar(layer, problem)));
}

/** Components that a layer removes although they are not there: what was meant to go would stay. */
export function strayComponents(layer: Sourced, base: Sourced): Finding[] {
  const known = entriesOf(nodeAt(base, 'components'));
  return [...entriesOf(nodeAt(layer, 'components'))]
    .filter(([name, { node }]) => node.value === null && !known.has(name))
    .map(([name, { key }]) =>
      errorAt(
        locationOf(key),
        'unknown-field',
        `there is no component ${name} to remove`,
        didYouMean(name, known.keys()),
      ),
    );
}

/** A key whose lines were all deleted or commented out is null in YAML, and would remove all that lies below it. */
export function blankRemovals(layer: Sourced, base: Sourced | undefined): Finding[] {
  return [...entriesOf(layer)].flatMap(([name, { key, node }]) => {
    const below = nodeAt(base, name);
    if (entriesOf(below).size === 0) return [];
    if (node.value !== null || writtenText(node).trim() !== '') return blankRemovals(node, below);
    const message = `${name} is left blank, which would remove all that it holds`;
    return errorAt(
      locationOf(key),
      'invalid-value',
      message,
      'delete this line to keep that, or write null to remove it',
    );
  });
}

function passesReference(node: Sourced | undefined, [step, ...rest]: FieldPath): boolean {
  if (!node) return false;
  return isFileReference(node) || (step !== undefined && passesReference(nodeAt(node, step), rest));
}
