import { expectClearMap } from '../../app/app-file.ts';
import { schemaError } from '../../app/findings.ts';
import { loadRuleChecker } from '../../cel/rules.ts';
import type { SourceText } from '../../files/source-text.ts';
import { byPosition, InputError, type Finding, type Problem } from '../../findings/finding.ts';
import { explainScalar } from '../../schema/ajv-problems.ts';
import { loadChecker } from '../../schema/json-schema.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { isWriteOnly, schemasAt } from '../../schema/walk.ts';
import { toPointer, valueAt, type FieldPath } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { readConfig } from '../../yaml/read.ts';
import {
  entriesOf,
  findingFor,
  isSameSpan,
  itemsOf,
  nodeAt,
  sourcedMap,
  type Sourced,
  type Span,
} from '../../yaml/sourced.ts';
import { applyDefaults, type DefaultOf } from './defaults.ts';
import { referencesIn, withValuesFile } from './inferred.ts';
import { SchemaLinker } from './linker.ts';
import { brokenRules } from './rules.ts';
import { MAX_CHECKS, MAX_UNFOLDED, takesTooManyChecks, unfold } from './size.ts';

/** What a template accepts. */
export interface ValuesSchema {
  /** References are linked, and an object with `properties` is closed unless it says otherwise. */
  readonly schema: Schema;
  /** About its files' YAML, and rules that never apply. */
  readonly warnings: readonly Finding[];
  /**
   * Merges a user's values, which may still hold nulls, over the defaults, and checks the result.
   * `unknown` are the paths of `$live` values that are missing from the lock: those are null, and count as valid.
   */
  resolve(values: Sourced, unknown?: readonly FieldPath[]): { values: Sourced<JsonObject>; findings: Finding[] };
  /** The defaults that are written for one value, from the weakest. */
  defaultsAt(path: FieldPath): Sourced[];
}

/** A template has one of these, or both. */
export interface ValuesFiles {
  /** `values.schema.yaml` or `.json`. */
  schema?: SourceText | undefined;
  /** `values.yaml`. */
  defaults?: SourceText | undefined;
}

const FEWER_REFERENCES = 'look for a definition that is referred to twice at each level';

type Written = SchemaLinker['written'];

/**
 * Throws an `InputError` with all that is wrong with the files.
 * With `isTrusted`, their patterns, CEL rules and defaults are not checked.
 */
export async function loadValuesSchema(files: ValuesFiles, { isTrusted = false } = {}): Promise<ValuesSchema> {
  const warnings: Finding[] = [];
  const defaults = files.defaults && readDefaults(files.defaults, warnings);
  const document = files.schema ? readConfig(files.schema, warnings) : sourcedMap(new Map(), defaults!);
  const linker = new SchemaLinker(document);
  const stated = linker.link(document);
  const { written } = linker;
  stated.type ??= 'object';
  const schema = defaults ? withValuesFile(stated, defaults, written) : stated;
  const broken = isTrusted ? [] : [...(await brokenPatterns(written)), ...(await brokenRules(written, warnings))];
  throwIfAny([...linker.findings, ...undeclaredRequiredKeys(written), ...broken]);
  if (schema.type !== 'object')
    throwIfAny([schemaError(written.get(schema)!.get('type')!.node, 'the type of the values must be object')]);

  const { size, isRecursive } = unfold(written.keys());
  if (size > MAX_UNFOLDED)
    throwIfAny([schemaError(document, `references make this more than ${MAX_UNFOLDED} schemas`, FEWER_REFERENCES)]);
  const checkCost = (against: Schema, node: Sourced | undefined): void => {
    if (isRecursive && node && takesTooManyChecks(against, node.value))
      throwIfAny([schemaError(document, `one value takes more than ${MAX_CHECKS} checks`, FEWER_REFERENCES)]);
  };

  const [check, checkRules] = await Promise.all([loadChecker(schema), loadRuleChecker(schema)]);
  const defaultOf: DefaultOf = (it) => written.get(it)?.get('default');
  for (const it of written.keys()) checkCost(it, defaultOf(it)?.node);
  if (!isTrusted) throwIfAny([...written.keys()].flatMap((it) => brokenDefault(it, defaultOf, check)));

  return {
    schema,
    warnings,
    defaultsAt(path) {
      const found: Sourced[] = [];
      for (let depth = path.length; depth >= 0; depth--) {
        const holder = path.slice(0, depth).reduce<Schema | undefined>(childSchema, schema);
        const node = nodeAt(holder && defaultOf(holder)?.node, ...path.slice(depth));
        if (node && !found.some((it) => isSameSpan(it, node))) found.push(node);
      }
      return found;
    },
    resolve(given, unknown = []) {
      const pending = new Set(unknown.map(toPointer));
      const empty = sourcedMap(new Map(), given);
      const values = applyDefaults(schema, given.value === null ? empty : given, defaultOf, pending);
      checkCost(schema, values);
      const problems = check(schema, values.value).filter(
        ({ path, part }) => part === 'key' || !pending.has(toPointer(path)),
      );
      // A rule that reads a wrong value, or one that was misspelt, would only report the same mistake again.
      const invalid = problems.map(({ path, part }) => (part === 'key' ? path.slice(0, -1) : path));
      const rules = checkRules(values.value, undefined, [...unknown, ...invalid]);
      const skipped = rules.skipped.map(({ path, reason }) => ({ rule: 'cel' as const, path, message: reason }));
      return {
        values: isObject(values.value) ? (values as Sourced<JsonObject>) : empty,
        findings: [...problems, ...rules.problems, ...skipped].map((problem) =>
          findingWithoutSecrets(schema, values, problem),
        ),
      };
    },
  };
}

function readDefaults(source: SourceText, warnings: Finding[]): Sourced {
  const document = readConfig(source, warnings);
  expectClearMap(document, "a template's values");
  throwIfAny(referencesIn(document));
  return sourcedMap(entriesOf(document), document);
}

/** The finding for a problem, without its source line if that may show a secret. */
function findingWithoutSecrets(schema: Schema, values: Sourced, problem: Problem): Finding {
  const secret = isWriteOnly(schema, problem.path);
  const finding = findingFor(values, explainScalar(values, problem, secret));
  // An unknown key may be a secret one misspelt, and then the masker does not know its value.
  const siblings = problem.rule === 'unknown-field' ? schemasAt(schema, problem.path.slice(0, -1)) : [];
  const nearSecret = siblings.some((it) => Object.values(it.properties ?? {}).some((child) => child.writeOnly));
  if (nearSecret || (secret && valueAt(values.value, problem.path) !== undefined)) delete finding.excerpt;
  return finding;
}

function undeclaredRequiredKeys(written: Written): Finding[] {
  return [...written].flatMap(([{ properties = {}, additionalProperties, patternProperties }, keywords]) => {
    if (additionalProperties !== false || patternProperties) return [];
    return (itemsOf(keywords.get('required')?.node) as Sourced<string>[])
      .filter((name) => !Object.hasOwn(properties, name.value))
      .map((name) =>
        schemaError(
          name,
          `${name.value} is required, but is not among the properties`,
          didYouMean(name.value, Object.keys(properties)),
        ),
      );
  });
}

async function brokenPatterns(written: Written): Promise<Finding[]> {
  const patterns = [...written.values()].flatMap((keywords): [string, Span][] => {
    const pattern = keywords.get('pattern')?.node;
    const keys = Array.from(entriesOf(keywords.get('patternProperties')?.node), ([text, { key }]): [string, Span] => [
      text,
      key,
    ]);
    return pattern ? [[pattern.value as string, pattern], ...keys] : keys;
  });
  if (patterns.length === 0) return [];
  const { RE2JS } = await import('@bufbuild/re2');
  return [...new Map(patterns)].flatMap(([pattern, span]) => {
    try {
      RE2JS.compile(pattern);
      return [];
    } catch (error) {
      return schemaError(
        span,
        (error as Error).message,
        'patterns are RE2, as in a CRD: no lookaround, no backreferences',
      );
    }
  });
}

/** A default may leave required keys to the user, but what it does say must be right. */
function brokenDefault(
  schema: Schema,
  defaultOf: DefaultOf,
  check: (schema: Schema, value: Json) => Problem[],
): Finding[] {
  const written = defaultOf(schema)?.node;
  if (!written || written.value === null) return [];
  const filled = applyDefaults(schema, written, defaultOf, new Set());
  return check(schema, filled.value)
    .filter(({ rule }) => rule !== 'required')
    .map((problem) => findingWithoutSecrets(schema, filled, problem))
    .map((finding) => ({
      ...finding,
      rule: 'invalid-schema',
      message: `the default breaks its schema: ${finding.message}`,
    }));
}

/** Reports each position once, since a definition is checked again for each reference to it. */
function throwIfAny(findings: readonly Finding[]): void {
  const byPlace = new Map(findings.map((finding) => [`${finding.file}:${finding.line}:${finding.column}`, finding]));
  if (byPlace.size > 0) throw new InputError([...byPlace.values()].sort(byPosition));
}
