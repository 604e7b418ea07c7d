// With references, a few lines of schema can take exponential time to check.
import { childSchema, type Schema } from '../../schema/schema.ts';
import { branchesOf, partsOf } from '../../schema/walk.ts';
import type { Json } from '../../util/json.ts';

export const MAX_UNFOLDED = 100_000;
export const MAX_CHECKS = 1_000_000;

/** How many schemas the largest of these stands for with its references written out, and whether any contains itself. */
export function unfold(schemas: Iterable<Schema>): { size: number; isRecursive: boolean } {
  const sizes = new Map<Schema, number | 'open'>();
  const result = { size: 0, isRecursive: false };
  function sizeOf(schema: Schema): number {
    const known = sizes.get(schema);
    if (known === 'open') result.isRecursive = true;
    if (known !== undefined) return known === 'open' ? 1 : known;
    sizes.set(schema, 'open');
    const size = partsOf(schema).reduce((sum, part) => sum + sizeOf(part), 1);
    sizes.set(schema, size);
    return size;
  }
  for (const schema of schemas) result.size = Math.max(result.size, sizeOf(schema));
  return result;
}

/** A schema that contains itself in two branches doubles its checks with each level of the value. */
export function takesTooManyChecks(root: Schema, whole: Json): boolean {
  let left = MAX_CHECKS;
  function runsOut(schema: Schema | undefined, value: Json): boolean {
    if (!schema) return false;
    if (left-- <= 0) return true;
    if ([...branchesOf(schema), schema.if, schema.not].some((branch) => runsOut(branch, value))) return true;
    if (typeof value !== 'object' || value === null) return false;
    const others = [schema.contains, ...Object.values(schema.patternProperties ?? {})];
    const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    return children.some(([step, child]) => [childSchema(schema, step), ...others].some((it) => runsOut(it, child)));
  }
  return runsOut(root, whole);
}
