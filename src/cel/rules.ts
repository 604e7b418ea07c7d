import type { Problem } from '../findings/finding.ts';
import type { Schema } from '../schema/schema.ts';
import { allSchemas } from '../schema/walk.ts';
import type { FieldPath } from '../util/field-path.ts';
import type { Json } from '../util/json.ts';

export interface RuleResults {
  problems: Problem[];
  /** Rules that could not be evaluated here. They have not passed. */
  skipped: { path: FieldPath; reason: string }[];
}

/**
 * Evaluates rules as the API server does on a create, or on an update from `old`. Defaults must be filled in.
 * Rules that read a field among `unknown` are not evaluated.
 */
export type RuleChecker = (value: Json, old?: Json, unknown?: readonly FieldPath[]) => RuleResults;

/** The checker for a schema's `x-kubernetes-validations`. CEL is slow to load, so a schema without rules does not. */
export async function loadRuleChecker(schema: Schema): Promise<RuleChecker> {
  if (!allSchemas(schema).some(hasRules)) return () => ({ problems: [], skipped: [] });
  const { checkRules } = await import('./check.ts');
  return (value, old, unknown = []) => checkRules(schema, value, old, unknown);
}

export function hasRules(schema: Schema): boolean {
  return Boolean(schema['x-kubernetes-validations']?.length);
}
