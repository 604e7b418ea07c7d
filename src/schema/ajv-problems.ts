import type { ErrorObject } from 'ajv';
import { MAX_FINDINGS, type Problem } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { formatPath, fromPointer, lastKeyIndex, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { describeType, type Json } from '../util/json.ts';
import { alternatives, didYouMean } from '../util/suggest.ts';
import { nodeAt, writtenText, type Sourced } from '../yaml/sourced.ts';
import { allowedBy, collapseBranches, missingKeys, typesOf } from './ajv-branches.ts';
import { fingerprint } from './fingerprint.ts';
import { formatNamed } from './formats.ts';
import type { Schema } from './schema.ts';
import { guessField } from './unknown-field.ts';
import { isWriteOnly, schemasAt } from './walk.ts';

interface SchemaProblem extends Problem {
  /** The JSON Schema types that would have been right, for `explainScalar`. */
  expected?: string[];
}

/** The value that an error is about. */
interface InvalidValue {
  path: FieldPath;
  /** `replicas`, `args[0]`. */
  name: string;
  value: Json | undefined;
  secret: boolean;
}

/** How much of a long enum a message shows. */
const LISTED_VALUES = 8;

const TYPE_NAMES: Record<string, string> = {
  object: 'a map',
  array: 'a list',
  integer: 'an integer',
  boolean: 'true or false',
  null: 'null',
};
const COMPARISONS: Record<string, string> = { '<=': 'at most', '>=': 'at least', '<': 'less than', '>': 'more than' };
const COUNTED: Record<string, string> = { Length: 'character', Items: 'item', Properties: 'key' };
const MAX_QUOTED = 60;

/** Turns ajv's errors into problems, one for each mistake. They need `allErrors`, but neither `verbose` nor `messages`. */
export function problemsFrom(errors: readonly ErrorObject[], root: Json, schema: Schema): Problem[] {
  const pathOf = (error: ErrorObject): FieldPath => fromPointer(error.instancePath, root);
  const isLargeInteger = (error: ErrorObject): boolean =>
    error.keyword === 'type' &&
    typeof valueAt(root, pathOf(error)) === 'bigint' &&
    typesOf(error).some((type) => type === 'integer' || type === 'number');
  const collapsed = collapseBranches(errors, isLargeInteger);
  const mistyped = new Set(collapsed.filter((error) => error.keyword === 'type').map((error) => error.instancePath));
  const meant = new Set<string>();
  // A guess is slow, and later findings are not shown.
  let guessesLeft = MAX_FINDINGS;

  const described = collapsed.map((error): Problem => {
    const path = pathOf(error);
    if (error.keyword !== 'additionalProperties')
      return describe(error, invalidValueOf(error, path, root, schema), schema);
    const key = error.params.additionalProperty as string;
    const guess = guessesLeft-- > 0 ? guessField(root, schema, path, key) : undefined;
    guess?.meant?.forEach((_, index, field) => meant.add(toPointer(field.slice(0, index + 1))));
    const hint = guess && { hint: guess.hint };
    return { rule: 'unknown-field', path: [...path, key], part: 'key', message: `unknown field ${key}`, ...hint };
  });
  const isConsequence = (error: ErrorObject): boolean =>
    (error.keyword !== 'type' && mistyped.has(error.instancePath)) ||
    missingKeys(error).some((key) => meant.has(error.instancePath + toPointer([key])));
  const problems = described.filter((_, index) => !isConsequence(collapsed[index]!));
  return [...new Map(problems.map((problem) => [`${toPointer(problem.path)} ${problem.message}`, problem])).values()];
}

/** Adds what the written text tells about a wrong type: YAML took a word for a boolean, or quotes made a number text. */
export function explainScalar(root: Sourced, problem: Problem, secret = false): Problem {
  const { expected = [] } = problem as SchemaProblem;
  const node = nodeAt(root, ...problem.path);
  if (!node) return problem;
  const { value } = node;
  const text = writtenText(node);
  if (typeof value === 'string') {
    const fits = /^-?\d+$/.test(value)
      ? ['integer', 'number']
      : /^-?\d*\.\d+$/.test(value)
        ? ['number']
        : /^(true|false)$/.test(value)
          ? ['boolean']
          : [];
    if (!/^["']/.test(text) || text.slice(1, -1) !== value || !fits.some((type) => expected.includes(type)))
      return problem;
    return { ...problem, hint: `${secret ? 'the value' : text} is quoted, which makes it a string: remove the quotes` };
  }
  const isLiteral = typeof value === 'boolean' ? /^[a-z]+$/i.test(text) : /^[-+.]*\d[\w.+-]*$/.test(text);
  if (typeof value === 'object' || !isLiteral || !expected.includes('string')) return problem;
  if (secret) return { ...problem, hint: 'write the value in quotes' };
  const reading = typeof value === 'boolean' && text !== String(value) ? String(value) : describeType(value);
  return { ...problem, hint: `${text} is read as ${reading}: write "${text}" in quotes` };
}

function invalidValueOf({ propertyName }: ErrorObject, path: FieldPath, root: Json, schema: Schema): InvalidValue {
  if (propertyName !== undefined)
    return { path: [...path, propertyName], name: 'the key', value: propertyName, secret: false };
  const name = formatPath(path.slice(lastKeyIndex(path)));
  return {
    path,
    name: name.replace(/^\[(\D[^\]]*)\]/, '$1') || 'the value',
    value: valueAt(root, path),
    secret: isWriteOnly(schema, path),
  };
}

function describe(error: ErrorObject, invalid: InvalidValue, schema: Schema): SchemaProblem {
  const { keyword, params } = error;
  const { path, name, value, secret } = invalid;
  const problem = (rule: RuleId, message: string, more?: Partial<SchemaProblem>): SchemaProblem => ({
    rule,
    path,
    message,
    ...(error.propertyName !== undefined && { part: 'key' }),
    ...more,
  });
  const instead = isQuotable(value) && !secret ? `, not ${fingerprint(value)}` : '';
  const missing = { path: [...path, params.missingProperty as string] };

  switch (keyword) {
    case 'type': {
      const expected = typesOf(error);
      const names = expected
        .filter((type) => type !== 'null' || expected.length === 1)
        .map((type) => TYPE_NAMES[type] ?? `a ${type}`);
      const actual = typeof value === 'number' && expected.includes('integer') ? 'a fraction' : describeType(value);
      return problem('wrong-type', `${name} must be ${alternatives(names)}, not ${actual}`, { expected });
    }
    case 'required':
      return problem('required', `${params.missingProperty} is required`, missing);
    case 'dependencies':
      return problem('required', `${params.missingProperty} is required when ${params.property} is set`, missing);
    case 'requiredChoice':
      return problem(
        'required',
        `${alternatives((params.choices as string[][]).map((keys) => keys.join(' with ')))} is required`,
      );
    case 'enum':
    case 'const': {
      const allowed = (allowedBy(error) as Json[]).filter((it, _, all) => it !== null || all.length === 1);
      if (secret) return problem('enum', `${name} is not one of the allowed values`);
      const words = allowed.filter((it) => typeof it === 'string');
      const hint = typeof value === 'string' ? didYouMean(value, words) : undefined;
      const shown = allowed.map((it) => (typeof it === 'string' && /^[a-z]\S*$/i.test(it) ? it : fingerprint(it)));
      const others = shown.length - LISTED_VALUES;
      const listed = alternatives(others > 2 ? [...shown.slice(0, LISTED_VALUES), `one of ${others} others`] : shown);
      const expected = typeof value !== 'string' && words.length > 0 && { expected: ['string'] };
      return problem('enum', `${name} must be ${listed || 'absent'}${instead}`, { ...(hint && { hint }), ...expected });
    }
    case 'pattern':
      return problem('pattern', `${name} must match ${params.pattern}`);
    case 'format': {
      const format = params.format as string;
      const wanted = formatNamed(format)?.description ?? `a valid ${format}`;
      // These formats hold credentials too often to be quoted.
      return problem(
        'format',
        `${name} must be ${wanted}${['byte', 'uri', 'creditcard', 'ssn'].includes(format) ? '' : instead}`,
      );
    }
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return problem('range', `${name} must be ${COMPARISONS[params.comparison as string]} ${params.limit}${instead}`);
    case 'multipleOf':
      return problem('range', `${name} must be a multiple of ${params.multipleOf}${instead}`);
    case 'minLength':
    case 'maxLength':
    case 'minItems':
    case 'maxItems':
    case 'minProperties':
    case 'maxProperties': {
      const isLower = keyword.startsWith('min');
      if (isLower && params.limit === 1) return problem('length', `${name} must not be empty`);
      const count = `${params.limit} ${COUNTED[keyword.slice('min'.length)]}${params.limit === 1 ? '' : 's'}`;
      return problem('length', `${name} must have ${isLower ? 'at least' : 'at most'} ${count}`);
    }
    case 'uniqueItems': {
      const [first, second] = [params.i as number, params.j as number].sort((a, b) => a - b);
      return problem('duplicate-item', `${name}[${second}] repeats ${name}[${first}]`, { path: [...path, second!] });
    }
    case 'oneOf':
      return problem('one-of', describeOverlap(error, invalid, schema));
    case 'contains':
      return problem('contains', `${name} lacks an item that its schema requires`);
    default:
      return problem('not-allowed', `${name} is not allowed in this form`);
  }
}

function describeOverlap({ params }: ErrorObject, { path, name }: InvalidValue, schema: Schema): string {
  const branches = schemasAt(schema, path).find((it) => it.oneOf)?.oneOf ?? [];
  const keys = ((params.passingSchemas ?? []) as number[]).map((index) => branches[index]?.required?.join(' with '));
  if (keys.length > 0 && keys.every(Boolean)) return `${keys.join(' and ')} cannot both be set`;
  return `${name} must match exactly one of its schema's alternatives`;
}

function isQuotable(value: Json | undefined): boolean {
  return typeof value === 'string' ? value.length <= MAX_QUOTED : typeof value !== 'object' && value !== undefined;
}
