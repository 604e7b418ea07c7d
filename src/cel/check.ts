import { isCelError, type CelValue } from '@bufbuild/cel';
import { fingerprint } from '../schema/fingerprint.ts';
import { keyOf } from '../schema/list-items.ts';
import { childSchema, type CelRule, type Schema } from '../schema/schema.ts';
import { parsePath, startsWith, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import type { Budget } from './cost.ts';
import { optional } from './optional.ts';
import { compile, type Program } from './program.ts';
import type { RuleResults } from './rules.ts';
import { typedValues } from './values.ts';

/** A value, its schema, and its value before the update. */
interface ValueNode {
  schema: Schema;
  path: FieldPath;
  value: Json;
  old: Json | undefined;
  /** It, or a value that contains it, equals its old value. */
  unchanged: boolean;
}

/** Loop iterations for one object. The server allows a rule a million units of cost, and an iteration takes several. */
const MAX_COST = 1_000_000;

/** Upstream: `Validator.Validate` in apiextensions' schema/cel. */
export function checkRules(
  schema: Schema,
  value: Json,
  old: Json | undefined,
  unknown: readonly FieldPath[],
): RuleResults {
  const results: RuleResults = { problems: [], skipped: [] };
  const budget: Budget = { left: MAX_COST };
  const typed = typedValues();

  function apply(rule: CelRule, node: ValueNode): void {
    const { path } = node;
    const skip = (cause: string): void =>
      void results.skipped.push({ path, reason: `the rule ${oneLine(rule.rule)} was not checked: ${cause}` });
    const program = compile(rule.rule);
    if ('error' in program) return skip(program.error);
    if (!applies(rule, program, node) || readsAny(program, path, unknown)) return;

    const before = node.old === undefined ? undefined : typed(node.schema, node.old);
    const variables = {
      self: typed(node.schema, node.value),
      oldSelf: rule.optionalOldSelf ? optional(before) : (before ?? null),
    };
    const result = program.run(variables, budget);
    if (budget.left < 0) return skip('it costs too much to evaluate');
    if (result === true) return;
    if (result === false) {
      const field = parsePath(rule.fieldPath?.replace(/^\./, '').replace(/\['(.*?)'\]/g, '[$1]') ?? '') ?? [];
      results.problems.push({ rule: 'cel', path: [...path, ...field], message: messageOf(rule, variables, budget) });
    } else if (!isCelError(result)) skip('it gives neither true nor false');
    // The server may have an overload that is missing here.
    else if (result.message.includes('no matching overload')) skip(result.message);
    else
      results.problems.push({ rule: 'cel', path, message: `the rule ${oneLine(rule.rule)} fails: ${result.message}` });
  }

  function visit(node: ValueNode): void {
    if (node.value === null) return;
    for (const rule of node.schema['x-kubernetes-validations'] ?? []) apply(rule, node);
    for (const part of node.schema.allOf ?? []) visit({ ...node, schema: part });
    for (const child of childrenOf(node)) visit(child);
  }

  visit({ schema, path: [], value, old, unchanged: isEqual(value, old) });
  return {
    ...results,
    problems: [...new Map(results.problems.map((it) => [fingerprint([...it.path, it.message]), it])).values()],
  };
}

/** A transition rule needs an old value. Any other is ratcheted: what an update leaves alone may stay wrong. */
function applies(rule: CelRule, program: Program, { old, unchanged }: ValueNode): boolean {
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

function childrenOf({ schema, path, value, old, unchanged }: ValueNode): ValueNode[] {
  const steps = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  // Only the items of a map list can be matched with their old values.
  const keys = schema['x-kubernetes-list-type'] === 'map' ? schema['x-kubernetes-list-map-keys'] : undefined;
  const oldItems = new Map(keys && Array.isArray(old) ? old.map((item) => [keyOf(item, keys), item]) : []);
  return steps.flatMap(([step, item]) => {
    const child = childSchema(schema, step);
    if (!child) return [];
    const before =
      (typeof step === 'number' ? keys && oldItems.get(keyOf(item, keys)) : valueAt(old, [step])) ?? undefined;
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
