import type { Problem } from '../manifest/finding.ts';
import type { Json } from '../manifest/json.ts';
import type { Schema } from './schema.ts';
import { allSchemas } from './walk.ts';

/** Checks values against a schema whose references are linked. */
export async function compileSchema(schema: Schema): Promise<(value: Json) => Problem[]> {
  const check = await loadChecker(schema);
  return (value) => check(schema, value);
}

/** Checks values against `root` or any schema inside it, sharing the compiled code among them. */
export async function loadChecker(root: Schema): Promise<(schema: Schema, value: Json) => Problem[]> {
  const hasPatterns = allSchemas(root).some((schema) => schema.pattern !== undefined || schema.patternProperties);
  const [{ LazyValidator }, re2] = await Promise.all([
    import('./lazy-validator.ts'),
    hasPatterns ? import('@bufbuild/re2') : undefined,
  ]);
  const validator = new LazyValidator(re2?.RE2JS);
  return (schema, value) => validator.check(schema, value);
}
