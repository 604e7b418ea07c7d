import { valueAt, type FieldPath } from '../manifest/field-path.ts';
import type { Finding } from '../manifest/finding.ts';
import { findingFor, nodeAt, type Sourced } from '../manifest/sourced.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { withoutRemoved } from './merge.ts';
import { isFileReference } from './references.ts';

const checkers = new Map<Schema, ReturnType<typeof compileSchema>>();

/** What is wrong with the top of an app file, or with one environment. References still in it are not followed. */
export async function checkLayer(schema: Schema, layer: Sourced): Promise<Finding[]> {
  if (!checkers.has(schema)) checkers.set(schema, compileSchema(schema));
  const check = await checkers.get(schema)!;
  // Any key may be null, which removes it, but a misspelt one would remove nothing.
  const misspeltRemovals = check(layer.value).filter(
    ({ rule, path }) => rule === 'unknown-field' && valueAt(layer.value, path) === null,
  );
  return [...check(withoutRemoved(layer).value), ...misspeltRemovals]
    .filter(({ path }) => !passesReference(layer, path))
    .map((problem) => findingFor(layer, explainScalar(layer, problem)));
}

function passesReference(node: Sourced | undefined, [step, ...rest]: FieldPath): boolean {
  if (!node) return false;
  return isFileReference(node) || (step !== undefined && passesReference(nodeAt(node, step), rest));
}
