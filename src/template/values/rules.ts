import { schemaError } from '../../app/findings.ts';
import { hasRules } from '../../cel/rules.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { allSchemas } from '../../schema/walk.ts';
import { textAt } from '../../util/field-path.ts';
import { didYouMean } from '../../util/suggest.ts';
import { itemsOf, locationOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import type { SchemaLinker } from './linker.ts';

const NEVER_APPLIES = 'this rule never applies, since values have no oldSelf';

/** The CEL rules of a values schema that could never be evaluated. Those that only never apply go to `warnings`. */
export async function brokenRules(written: SchemaLinker['written'], warnings: Finding[]): Promise<Finding[]> {
  const ruled = [...written].filter(([schema]) => hasRules(schema));
  if (ruled.length === 0) return [];
  const { compile } = await import('../../cel/program.ts');
  const conditional = new Set([...written.keys()].flatMap(conditionalParts).flatMap(allSchemas));

  return ruled.flatMap(([schema, keywords]) => {
    const { key, node } = keywords.get('x-kubernetes-validations')!;
    if (conditional.has(schema)) {
      return schemaError(
        key,
        'a rule cannot stand in a part that applies conditionally',
        'move it up, and put the condition in the rule',
      );
    }
    for (const item of itemsOf(node)) {
      const program = compile(textAt(item.value, 'rule'));
      if ('usesOldSelf' in program && program.usesOldSelf && !nodeAt(item, 'optionalOldSelf')?.value)
        warnings.push(
          warningAt(locationOf(item), 'invalid-schema', NEVER_APPLIES, "put it in the object's CRD or in a policy"),
        );
    }
    const expressions = itemsOf(node).flatMap((rule) => ['rule', 'messageExpression'].map((it) => nodeAt(rule, it)));
    return expressions
      .filter((it): it is Sourced<string> => typeof it?.value === 'string')
      .flatMap((expression) => {
        const program = compile(expression.value);
        const errors =
          'error' in program
            ? [[`invalid CEL: ${program.error}`] as const]
            : program.reads.flatMap((read) => unknownField(schema, read));
        return errors.map(([message, hint]) => schemaError(expression, message, hint));
      });
  });
}

function conditionalParts(schema: Schema): Schema[] {
  const { anyOf = [], oneOf = [], patternProperties = {} } = schema;
  const single = [schema.not, schema.if, schema.then, schema.else, schema.contains, schema.propertyNames];
  return [...anyOf, ...oneOf, ...Object.values(patternProperties), ...single.filter((it) => it !== undefined)];
}

function unknownField(schema: Schema, [name, ...rest]: readonly string[]): [message: string, hint?: string][] {
  if (name === undefined) return [];
  const child = childSchema(schema, name);
  if (child) return unknownField(child, rest);
  if (schema.additionalProperties !== false || schema.patternProperties) return [];
  return [[`the rule reads the unknown field ${name}`, didYouMean(name, Object.keys(schema.properties ?? {}))]];
}
