// The checks that need the CEL parser. Types and cost are left to the server.
import { didYouMean } from '../../manifest/suggest.ts';
import { compile } from '../../schema/cel/program.ts';
import { isResource, onSchemas } from './crd-schema.ts';
import type { Field } from './field.ts';
import { on, type Check, type Outcome } from './rule.ts';

const ADMISSION = [
  'MatchCondition expression',
  'Variable expression',
  'Validation expression',
  'Validation messageExpression',
  'AuditAnnotation valueExpression',
];

function syntax(expression: Field): Outcome {
  const program = expression.isSet ? compile(expression.text) : undefined;
  return (
    program &&
    'fault' in program &&
    program.isMalformed &&
    expression.problem(`${expression.name} is not CEL: ${program.fault}`)
  );
}

function fieldsRead(rule: Field, self: Field): Outcome {
  const program = compile(rule.text);
  return 'reads' in program && program.reads.map((read) => undeclared(read, self, rule));
}

function undeclared([name, ...deeper]: readonly string[], schema: Field, rule: Field): Outcome {
  const properties = schema.at('properties');
  if (name === undefined || !properties.isSet || schema.at('additionalProperties').isSet) return undefined;
  if (isResource(schema) && ['apiVersion', 'kind', 'metadata'].includes(name)) return undefined;
  if (properties.at(name).isSet) return undeclared(deeper, properties.at(name), rule);
  const names = properties.entries.map((it) => it.name);
  return rule.problem(`the rule reads ${name}, which the schema does not declare`, didYouMean(name, names));
}

function validationRule(it: Field, self: Field): Outcome {
  const [rule, message] = [it.at('rule'), it.at('message')];
  return [
    syntax(rule),
    syntax(it.at('messageExpression')),
    fieldsRead(rule, self),
    /[\r\n]/.test(message.text.trim()) && message.problem('message must be one line'),
    /[\r\n]/.test(rule.text.trim()) && !message.isSet && rule.keyProblem('a rule of several lines needs a message'),
  ];
}

export const CHECKS: Record<string, Check> = {
  ...on(
    ADMISSION.map((place) => `admissionregistration.v1.${place}`),
    syntax,
  ),
  ...onSchemas((schema) => schema.at('x-kubernetes-validations').items.map((it) => validationRule(it, schema))),
};
