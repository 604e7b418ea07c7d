import { schemaError } from '../../app/findings.ts';
import { hasRules } from '../../cel/rules.ts';
import type { Finding } from '../../findings/finding.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { allSchemas } from '../../schema/walk.ts';
import { didYouMean } from '../../util/suggest.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import type { SchemaLinker } from './linker.ts';

/** The CEL rules of a values schema that could never be evaluated. */
export async function brokenRules(written: SchemaLinker['written']): Promise<Finding[]> {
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
