import { isCelError, type CelValue } from '@bufbuild/cel';
import { fingerprint } from '../schema/fingerprint.ts';
import { childSchema, type CelRule, type Schema } from '../schema/schema.ts';
import { parsePath, startsWith, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import type { Budget } from './cost.ts';
import { optional } from './opaque.ts';
import { compile, compileWithOptionalOldSelf, type Program } from './program.ts';
import type { RuleResults } from './rules.ts';
import { typedValues } from './values.ts';

/** A value, its schema, and what stood in its place before the update. */
interface Place {
  schema: Schema;
  path: FieldPath;
  value: Json;
  old: Json | undefined;
  /** It, or something that holds it, is as it was. */
  unchanged: boolean;
}

/** Loop turns for one object. The server allows a rule a million units of cost, and a turn takes several. */
const MAX_COST = 1_000_000;

export function checkRules(
  schema: Schema,
  value: Json,
  old: Json | undefined,
  unknown: readonly FieldPath[],
): RuleResults {
  const results: RuleResults = { problems: [], unchecked: [] };
  const budget: Budget = { left: MAX_COST };
  const typed = typedValues();

  function apply(rule: CelRule, place: Place): void {
    const { path } = place;
    const giveUp = (cause: string): void =>
      void results.unchecked.push({ path, reason: `the rule ${oneLine(rule.rule)} was not checked: ${cause}` });
    const program = (rule.optionalOldSelf ? compileWithOptionalOldSelf : compile)(rule.rule);
    if ('fault' in program) return giveUp(program.fault);
    if (!applies(rule, program, place) || readsAny(program, path, unknown)) return;

    const before = place.old === undefined ? undefined : typed(place.schema, place.old);
    const variables = {
      self: typed(place.schema, place.value),
      oldSelf: rule.optionalOldSelf ? optional(before) : (before ?? null),
    };
    const verdict = program.run(variables, budget);
    if (budget.left < 0) return giveUp('it costs too much to evaluate');
    if (verdict === true) return;
    if (verdict === false) {
      const field = parsePath(rule.fieldPath?.replace(/^\./, '').replace(/\['(.*?)'\]/g, '[$1]') ?? '') ?? [];
      results.problems.push({ rule: 'cel', path: [...path, ...field], message: messageOf(rule, variables, budget) });
    } else if (!isCelError(verdict)) giveUp('it gives neither true nor false');
    // The server may have an overload that is missing here.
    else if (verdict.message.includes('no matching overload')) giveUp(verdict.message);
    else
      results.problems.push({ rule: 'cel', path, message: `the rule ${oneLine(rule.rule)} fails: ${verdict.message}` });
  }

  function visit(place: Place): void {
    if (place.value === null) return;
    for (const rule of place.schema['x-kubernetes-validations'] ?? []) apply(rule, place);
    for (const part of place.schema.allOf ?? []) visit({ ...place, schema: part });
    for (const child of childrenOf(place)) visit(child);
  }

  visit({ schema, path: [], value, old, unchanged: isEqual(value, old) });
  return {
    ...results,
    problems: [...new Map(results.problems.map((it) => [fingerprint([...it.path, it.message]), it])).values()],
  };
}

/** A transition rule needs an old value. Any other is ratcheted: what an update leaves alone may stay wrong. */
function applies(rule: CelRule, program: Program, { old, unchanged }: Place): boolean {
  return program.usesOldSelf ? old !== undefined || rule.optionalOldSelf === true : !unchanged;
}

function readsAny(program: Program, path: FieldPath, fields: readonly FieldPath[]): boolean {
  const overlap = (a: FieldPath, b: FieldPath): boolean => startsWith(a, b) || startsWith(b, a);
  return fields.some((field) => program.reads.some((read) => overlap([...path, ...read], field)));
}

function messageOf(rule: CelRule, variables: Record<string, CelValue>, budget: Budget): string {
  const program = typeof rule.messageExpression === 'string' ? compile(rule.messageExpression) : undefined;
  const computed = program && 'run' in program ? program.run(variables, budget) : undefined;
  if (typeof computed === 'string' && computed.trim() !== '' && !computed.includes('\n')) return computed.trim();
  return oneLine(rule.message || `failed rule: ${rule.rule}`);
}

function childrenOf({ schema, path, value, old, unchanged }: Place): Place[] {
  const steps = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  // Only the items of a map list can be told to be the same ones.
  const keys = schema['x-kubernetes-list-type'] === 'map' ? schema['x-kubernetes-list-map-keys'] : undefined;
  const identity = (item: Json): string => fingerprint((keys ?? []).map((key) => valueAt(item, [key]) ?? null));
  const oldItems = new Map(keys && Array.isArray(old) ? old.map((item) => [identity(item), item]) : []);
  return steps.flatMap(([step, item]) => {
    const child = childSchema(schema, step);
    if (!child) return [];
    const before = (typeof step === 'number' ? oldItems.get(identity(item)) : valueAt(old, [step])) ?? undefined;
    return {
      schema: child,
      path: [...path, step],
      value: item,
      old: before,
      unchanged: unchanged || isEqual(item, before),
    };
  });
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}
