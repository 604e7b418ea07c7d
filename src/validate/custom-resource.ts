import { hasRules, loadRuleChecker } from '../cel/rules.ts';
import type { CheckResult, Problem } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import type { KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { withDefaults } from '../schema/defaults.ts';
import { compileSchema } from '../schema/json-schema.ts';
import { keyOf } from '../schema/list-items.ts';
import { checkedPath, isUnchangedAt } from '../schema/ratcheting.ts';
import { childSchema, type KindSchema, type Schema } from '../schema/schema.ts';
import { allSchemas } from '../schema/walk.ts';
import { isPartial } from '../sync/ownership.ts';
import { formatPath, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, type Json } from '../util/json.ts';
import { checkDefinition } from './built-in.ts';
import { closedSchema } from './structural.ts';

type CustomResourceChecker = (object: KubeObject, catalog: SchemaCatalog, old?: KubeObject) => CheckResult;

/** After such an error the server evaluates no CEL rule. Upstream: hasBlockingErr. */
const BLOCKS_CEL = new Set<RuleId>(['wrong-type', 'required', 'enum', 'format', 'length']);

const checkers = new WeakMap<KindSchema, Promise<CustomResourceChecker>>();

/** Checks an object against its CRD in the order of `customResourceStrategy.Validate`: schema, list types, then CEL. */
export async function checkCustomResource(
  object: KubeObject,
  kind: KindSchema,
  catalog: SchemaCatalog,
  old?: KubeObject,
): Promise<CheckResult> {
  if (!checkers.has(kind)) checkers.set(kind, createChecker(kind));
  return (await checkers.get(kind)!)(object, catalog, old);
}

async function createChecker({ schema, statusSubresource }: KindSchema): Promise<CustomResourceChecker> {
  const [checkSchema, checkRules] = await Promise.all([compileSchema(closedSchema(schema)), loadRuleChecker(schema)]);
  // The server decodes a status that has its own endpoint, then discards it.
  const isEnforced = ({ path, rule }: Problem): boolean =>
    !statusSubresource || path[0] !== 'status' || rule === 'unknown-field';

  return (object, catalog, old) => {
    const value = withDefaults(schema, object);
    const problems = [...checkSchema(value), ...extensionProblems(schema, value, catalog)]
      .filter(isEnforced)
      .map((it) => (isListForFormat(it, schema, value) ? { ...it, severity: 'warning' as const } : it));
    const unusable = problems.find((it) => it.rule === 'invalid-schema');
    if (unusable) return { problems: problems.filter((it) => it !== unusable), skipped: [unusable.message] };
    if (isPartial(object)) {
      return { problems, skipped: allSchemas(schema).some(hasRules) ? ['CEL rules need the whole object'] : [] };
    }
    // A ratcheted error does not block the CEL rules.
    const isNew = (problem: Problem): boolean => !isUnchangedAt(checkedPath(problem), old, value, schema);
    if (problems.some((it) => BLOCKS_CEL.has(it.rule) && isNew(it))) return { problems, skipped: [] };

    if (statusSubresource && !old) delete value.status;
    const rules = checkRules(value, old);
    const skipped = rules.skipped.map(({ path, reason }) =>
      path.length > 0 ? `${formatPath(path)}: ${reason}` : reason,
    );
    return { problems: [...problems, ...rules.problems], skipped };
  };
}

/** The server's type check lets a list pass for a string that has a format. */
function isListForFormat({ rule, path }: Problem, root: Schema, object: Json): boolean {
  if (rule !== 'wrong-type' || path.includes('metadata') || !Array.isArray(valueAt(object, path))) return false;
  const schema = path.reduce<Schema | undefined>(childSchema, root);
  return schema?.type === 'string' && schema.format !== undefined;
}

/** What JSON Schema cannot say: that a list's keys are unique, and that a resource's metadata is an ObjectMeta. */
function extensionProblems(root: Schema, object: KubeObject, catalog: SchemaCatalog): Problem[] {
  const objectMeta = root.properties!.metadata!;
  const problems: Problem[] = [];

  function visit(schema: Schema | undefined, value: Json, path: FieldPath): void {
    if (schema === undefined) return;
    if (Array.isArray(value)) {
      if (schema['x-kubernetes-list-type'] === 'map')
        for (const it of repeatedKeys(schema, value, path)) problems.push(it);
      value.forEach((item, index) => visit(schema.items, item, [...path, index]));
    } else if (isObject(value)) {
      const isResource = schema === root || schema['x-kubernetes-embedded-resource'];
      for (const [key, child] of Object.entries(value)) {
        if (isResource && key === 'metadata') visitMetadata(child, [...path, key]);
        else visit(childSchema(schema, key), child, [...path, key]);
      }
    }
  }

  function visitMetadata(metadata: Json, path: FieldPath): void {
    for (const it of checkDefinition(metadata, objectMeta, catalog))
      problems.push({ ...it, path: [...path, ...it.path] });
  }

  visit(root, object, []);
  return problems;
}

function* repeatedKeys(schema: Schema, items: readonly Json[], path: FieldPath): Generator<Problem> {
  const keys = (schema['x-kubernetes-list-map-keys'] ?? []).filter((key) => typeof key === 'string');
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    if (!isObject(item) || keys.length === 0) continue;
    const key = keyOf(item, keys);
    const first = seen.get(key);
    if (first === undefined) seen.set(key, index);
    else
      yield {
        rule: 'duplicate-item',
        path: [...path, index],
        message: `item ${index} has the same ${keys.join(' and ')} as item ${first}`,
      };
  }
}
