import type { RE2JS } from '@bufbuild/re2';
import type { Problem } from '../findings/finding.ts';
import type { Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { LazyValidator } from './lazy-validator.ts';
import { surelySatisfies, type Matcher } from './satisfies.ts';
import type { Schema } from './schema.ts';
import { allSchemas } from './walk.ts';

type SchemaChecker = (schema: Schema, value: Json) => Problem[];

const checkers = new WeakMap<Schema, Promise<SchemaChecker>>();

/** Checks values against a schema whose references are linked. */
export async function compileSchema(schema: Schema): Promise<(value: Json) => Problem[]> {
  const check = await loadChecker(schema);
  return (value) => check(schema, value);
}

/** Checks values against `root` or any schema inside it, sharing the compiled code among them. */
export function loadChecker(root: Schema): Promise<SchemaChecker> {
  if (!checkers.has(root)) checkers.set(root, createChecker(root));
  return checkers.get(root)!;
}

async function createChecker(root: Schema): Promise<SchemaChecker> {
  const hasPatterns = allSchemas(root).some((schema) => schema.pattern !== undefined || schema.patternProperties);
  const re2 = hasPatterns ? (await import('@bufbuild/re2')).RE2JS : undefined;
  const matches = matcher(re2);
  let validator: LazyValidator | undefined;
  return (schema, value) =>
    surelySatisfies(schema, value, matches) ? [] : (validator ??= new LazyValidator(re2)).check(schema, value);
}

function matcher(re2: typeof RE2JS | undefined): Matcher {
  const compile = memoised((pattern: string) => re2!.compile(pattern));
  return (pattern, text) => compile(pattern).test(text);
}
