import type { ErrorObject } from 'ajv';
import type { Problem } from '../findings/finding.ts';
import { isSecret, type KubeObject } from '../kube/object.ts';
import { problemsFrom } from '../schema/ajv-problems.ts';
import { isOutdated, targetVersion, type SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema, Schema } from '../schema/schema.ts';
import { fromPointer, valueAt } from '../util/field-path.ts';
import type { Json } from '../util/json.ts';
import { compiledErrors } from './compiled.ts';
import { surelyDecodes } from './decodes.ts';
import { SCALARS, type ScalarCheck, type ScalarType } from './scalars.ts';
import { describeChange, fieldChange } from './versions.ts';

/** What the server's decoder, and the `required` and `enum` that it enforces, find wrong with a built-in object. */
export function checkBuiltIn(object: KubeObject, kind: KindSchema, catalog: SchemaCatalog): Problem[] {
  return checkDefinition(object, kind.schema, catalog).flatMap((problem) => {
    if (problem.rule === 'unknown-field') return unknownField(problem, kind, catalog);
    if (problem.rule === 'required' || problem.rule === 'enum') return brokenConstraint(problem, kind, catalog);
    if (problem.rule === 'base64' && isSecret(object))
      return { ...problem, hint: 'encode it, or move it to stringData' };
    return problem;
  });
}

/** Checks a value of one built-in type, which `schema.definition` names. */
export function checkDefinition(value: Json, schema: Schema, catalog: SchemaCatalog): Problem[] {
  if (surelyDecodes(schema, value)) return [];
  const errors = compiledErrors(catalog, schema.definition!, value);
  if (errors.length === 0) return [];

  const standard: ErrorObject[] = [];
  const malformed: Problem[] = [];
  for (const error of errors) {
    if (error.keyword !== 'scalar') {
      standard.push(toStandard(error));
      continue;
    }
    const scalar: ScalarCheck = SCALARS[error.params.type as ScalarType];
    const path = fromPointer(error.instancePath, value);
    const written = writtenAs(scalar, valueAt(value, path));
    if (written !== undefined) malformed.push({ path, ...scalar.explain(written) });
    else standard.push({ ...error, keyword: 'type', params: { type: scalar.types.join() } });
  }
  return [...problemsFrom(standard, value, schema), ...malformed];
}

/** The value as text, if it has one of the scalar's JSON types. */
function writtenAs({ types }: ScalarCheck, value: Json | undefined): string | undefined {
  if (typeof value === 'string') return types.includes('string') ? value : undefined;
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined;
  const isWhole = typeof value === 'bigint' || Number.isInteger(value);
  return types.includes('number') || (isWhole && types.includes('integer')) ? String(value) : undefined;
}

/** Null and the empty string mean unset, so messages do not list them as values. */
function toStandard(error: ErrorObject): ErrorObject {
  if (error.keyword === 'enum') {
    return { ...error, params: { allowedValues: (error.params.allowedValues as Json[]).filter(Boolean) } };
  }
  if (error.keyword !== 'notNull') return error;
  const slash = error.instancePath.lastIndexOf('/');
  const params = { missingProperty: error.instancePath.slice(slash + 1) };
  return { ...error, keyword: 'required', instancePath: error.instancePath.slice(0, slash), params };
}

function unknownField(problem: Problem, kind: KindSchema, catalog: SchemaCatalog): Problem {
  const change = fieldChange(kind, problem.path, catalog);
  if (!change) return warnIfClusterIsNewer(problem, catalog);
  const message = `${problem.path.at(-1)} ${describeChange(change, catalog)}`;
  const rule = change.change === 'added' ? 'too-new' : 'removed-field';
  return {
    rule,
    path: problem.path,
    part: 'key',
    message,
    hint: 'remove it, or correct the stated Kubernetes version',
  };
}

/** A `required` or `enum` that the server does not enforce is a warning, except in `status`, which it discards. */
function brokenConstraint(problem: Problem, { lenient = [] }: KindSchema, catalog: SchemaCatalog): Problem[] {
  const field = `${problem.path.filter((step) => typeof step === 'string').join('.')}.`;
  const parent = lenient.find((it) => field.startsWith(`${it}.`));
  if (parent !== undefined) return problem.path[0] === 'status' ? [] : [{ ...problem, severity: 'warning' }];
  return [problem.rule === 'enum' ? warnIfClusterIsNewer(problem, catalog) : problem];
}

/** A cluster that is newer than the bundle may know more, and upgrading it must not block every sync. */
function warnIfClusterIsNewer(problem: Problem, catalog: SchemaCatalog): Problem {
  if (!isOutdated(catalog)) return problem;
  const hint = problem.hint ?? `checked against Kubernetes ${catalog.version}; ${targetVersion(catalog)} may accept it`;
  return { ...problem, severity: 'warning', hint };
}
