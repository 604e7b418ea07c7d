import { formatPath, lastKeyIndex, valueAt, type FieldPath } from '../util/field-path.ts';
import type { Json } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import type { Schema } from './schema.ts';
import { childSchemas, schemasAt } from './walk.ts';

/** What the author of an unknown key may have meant, and the field that they would then have set. */
export interface FieldGuess {
  hint: string;
  meant?: FieldPath;
}

const MAX_LISTED = 8;
const MAX_LEVELS_DOWN = 3;

export function guessField(root: Json, schema: Schema, parent: FieldPath, key: string): FieldGuess | undefined {
  const here = schemasAt(schema, parent);
  const known = keysOf(here);
  const isUnset = (path: FieldPath): boolean => valueAt(root, path) === undefined;
  const spelling = nearest(key, known);
  const misspelt =
    spelling === undefined ? undefined : { hint: `did you mean ${spelling}?`, meant: [...parent, spelling] };
  if (misspelt && isUnset(misspelt.meant)) return misspelt;

  const above = parent.slice(0, lastKeyIndex(parent));
  const fitsAbove = parent.length > 0 && keysOf(schemasAt(schema, above)).includes(key) && isUnset([...above, key]);
  const below = findBelow(here, key);
  if (fitsAbove && below?.length !== 1) return { hint: `${key} belongs one level up`, meant: [...above, key] };
  if (below) return { hint: `${key} belongs under ${formatPath(below)}`, meant: [...parent, ...below, key] };
  if (misspelt) return misspelt;
  return known.length > 0 && known.length <= MAX_LISTED
    ? { hint: `the fields here are ${known.join(', ')}` }
    : undefined;
}

/** The nearest map below `schemas` that has `key`, unless several are as near. */
function findBelow(schemas: Schema[], key: string): FieldPath | undefined {
  const seen = new Set(schemas);
  let level: { path: FieldPath; schemas: Schema[] }[] = [{ path: [], schemas }];
  for (let depth = 0; depth < MAX_LEVELS_DOWN; depth++) {
    level = level.flatMap((candidate) =>
      keysOf(candidate.schemas).map((name) => ({
        path: [...candidate.path, name],
        schemas: childSchemas(candidate.schemas, name).filter((child) => !seen.has(child)),
      })),
    );
    const matches = level.filter((candidate) => keysOf(candidate.schemas).includes(key));
    if (matches.length > 0) return matches.length === 1 ? matches[0]!.path : undefined;
    for (const child of level.flatMap((candidate) => candidate.schemas)) seen.add(child);
  }
  return undefined;
}

function keysOf(schemas: readonly Schema[]): string[] {
  return [...new Set(schemas.flatMap((schema) => Object.keys(schema.properties ?? {})))];
}
