import { createRequire } from 'node:module';
import type { RE2JS } from '@bufbuild/re2';
import type * as AjvModule from 'ajv';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import type { Problem } from '../findings/finding.ts';
import { isEqual, isObject, mapValues, type Json } from '../util/json.ts';
import { problemsFrom } from './ajv-problems.ts';
import { fingerprint } from './fingerprint.ts';
import { formatNamed } from './formats.ts';
import { CostlyMatch, isMatch } from './pattern.ts';
import type { Schema } from './schema.ts';
import { ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS } from './walk.ts';

/** What ajv sees of a schema beside its sub-schemas. It never sees `$ref`, `$id` or `$async`. */
const CONSTRAINTS = new Set(
  `type nullable enum const required dependencies pattern format minLength maxLength minItems maxItems uniqueItems
   minProperties maxProperties minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);

const OPTIONS: Options = {
  allErrors: true,
  ownProperties: true,
  strict: false,
  logger: false,
  multipleOfPrecision: 9,
  // Each of these saves compile time.
  meta: false,
  validateSchema: false,
  messages: false,
  addUsedSchema: false,
};

/** A keyword's check: the `params` of its error, if the value breaks it. */
type Keyword<Argument> = (argument: Argument, value: Json) => object | undefined;

class SchemaCompileError extends Error {}

/**
 * ajv takes far longer to compile a schema than to run it, and a value uses little of a large schema. So each level is
 * compiled when a value first reaches it, and equal levels are compiled once. This also handles recursive schemas.
 */
export class LazyValidator {
  readonly #ajv: Ajv;
  readonly #deferred: Schema[] = [];
  readonly #bySchema = new Map<Schema, ValidateFunction>();
  readonly #byContent = new Map<string, ValidateFunction>();

  /** `re2` is needed only if the schemas have patterns. */
  constructor(re2: typeof RE2JS | undefined) {
    this.#ajv = new (loadAjv().Ajv)({
      ...OPTIONS,
      code: { optimize: false, ...(re2 && { regExp: linearEngine(re2) }) },
    });
    this.#define<number>('deferred', (index, value) => {
      const validate = this.#compile(this.#deferred[index]!);
      return validate(value) ? undefined : { errors: validate.errors };
    });
    this.#define<string>('format', (format, value) => (hasFormat(value, format) ? undefined : { format }));
    // ajv's own comparison calls a map's `valueOf` key, and is quadratic in a list's length.
    this.#define<Json[]>('enum', (allowedValues, value) =>
      allowedValues.some((allowed) => isEqual(allowed, value)) ? undefined : { allowedValues },
    );
    this.#define<Json>('const', (allowedValue, value) => (isEqual(allowedValue, value) ? undefined : { allowedValue }));
    this.#define<boolean>('uniqueItems', (unique, value) =>
      unique && Array.isArray(value) ? firstRepeat(value) : undefined,
    );
  }

  check(schema: Schema, value: Json): Problem[] {
    try {
      const validate = this.#compile(schema);
      return validate(withoutBigints(value)) ? [] : problemsFrom(flatten(validate.errors!), value, schema);
    } catch (error) {
      if (!(error instanceof SchemaCompileError || error instanceof CostlyMatch)) throw error;
      return [{ rule: 'invalid-schema', path: [], message: `the schema cannot be used: ${error.message}` }];
    }
  }

  #compile(schema: Schema): ValidateFunction {
    let validate = this.#bySchema.get(schema);
    if (validate) return validate;
    const level = this.#topLevel(schema);
    const content = JSON.stringify(level);
    try {
      validate = this.#byContent.get(content) ?? this.#ajv.compile(level);
    } catch (error) {
      throw new SchemaCompileError((error as Error).message);
    }
    this.#byContent.set(content, validate);
    this.#bySchema.set(schema, validate);
    return validate;
  }

  #topLevel(schema: Schema): Record<string, unknown> {
    const defer = (child: Schema | boolean): unknown =>
      typeof child === 'boolean' ? child : { deferred: this.#deferred.push(child) - 1 };
    const level: Record<string, unknown> = {};
    for (const [keyword, argument] of Object.entries(schema)) {
      if (CONSTRAINTS.has(keyword)) level[keyword] = withoutBigints(argument as Json);
    }
    if (level.type === undefined) delete level.nullable;
    moveExclusiveBound(level, 'minimum', 'exclusiveMinimum');
    moveExclusiveBound(level, 'maximum', 'exclusiveMaximum');
    for (const keyword of ONE_SCHEMA) if (schema[keyword] !== undefined) level[keyword] = defer(schema[keyword]);
    for (const keyword of SCHEMA_LISTS) if (schema[keyword]) level[keyword] = schema[keyword].map(defer);
    for (const keyword of SCHEMA_MAPS) {
      const children = Object.entries(schema[keyword] ?? {});
      if (children.length > 0) level[keyword] = Object.fromEntries(children.map(([key, child]) => [key, defer(child)]));
    }
    return level;
  }

  #define<Argument>(keyword: string, check: Keyword<Argument>): void {
    const { _ } = loadAjv();
    this.#ajv.removeKeyword(keyword).addKeyword({
      keyword,
      error: { message: keyword, params: ({ params }) => _`${params.failure}` },
      code(context) {
        const run = context.gen.scopeValue('keyword', {
          ref: (value: Json) => check(context.schema as Argument, value),
        });
        const failure = context.gen.const('failure', _`${run}(${context.data})`);
        context.setParams({ failure });
        context.fail(_`${failure} !== undefined`);
      },
    });
  }
}

export function loadAjv(): typeof AjvModule {
  return createRequire(import.meta.url)('./ajv.cjs') as typeof AjvModule;
}

/** Patterns come from repositories and mean what they mean to the API server: RE2, which never backtracks. */
function linearEngine(re2: typeof RE2JS): NonNullable<NonNullable<Options['code']>['regExp']> {
  const engine = (pattern: string): { test(text: string): boolean; toString(): string } => {
    const compiled = re2.compile(pattern);
    return { test: (text) => isMatch(compiled, text), toString: () => pattern };
  };
  return Object.assign(engine, { code: 're2' });
}

/** The errors that ajv would have given had it compiled all levels as one. */
function flatten(errors: readonly ErrorObject[], outer?: ErrorObject): ErrorObject[] {
  return errors.flatMap((inner) => {
    const error = outer && {
      ...inner,
      instancePath: outer.instancePath + inner.instancePath,
      schemaPath: outer.schemaPath.slice(0, -'/deferred'.length) + inner.schemaPath.slice('#'.length),
      propertyName: inner.propertyName ?? outer.propertyName,
    };
    return inner.keyword === 'deferred'
      ? flatten(inner.params.errors as ErrorObject[], error ?? inner)
      : (error ?? inner);
  });
}

/** OpenAPI 3.0 makes a bound exclusive with a flag; JSON Schema gives it another keyword. */
function moveExclusiveBound(level: Record<string, unknown>, bound: string, exclusive: string): void {
  if (level[exclusive] === true) [level[exclusive], level[bound]] = [level[bound], undefined];
  else if (level[exclusive] === false) delete level[exclusive];
}

function hasFormat(value: Json, format: string): boolean {
  return typeof value !== 'string' || (formatNamed(format)?.test(value) ?? true);
}

function firstRepeat(items: readonly Json[]): { i: number; j: number } | undefined {
  const seen = new Map<string, number>();
  for (const [i, item] of items.entries()) {
    const print = fingerprint(item);
    const j = seen.get(print);
    if (j !== undefined) return { i, j };
    seen.set(print, i);
  }
  return undefined;
}

/** ajv knows no bigint. The nearest number has the same type, and nearly the same value. */
function withoutBigints(value: Json): Json {
  if (!hasBigint(value)) return value;
  if (Array.isArray(value)) return value.map(withoutBigints);
  if (!isObject(value)) return Number(value);
  return mapValues(value, withoutBigints);
}

function hasBigint(value: Json): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(hasBigint) : typeof value === 'bigint';
}
