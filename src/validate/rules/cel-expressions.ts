// The checks that need the CEL parser.
import { compile, type Program } from '../../cel/program.ts';
import { checkStatically, maxOccurrences } from '../../cel/static-check.ts';
import { wellFormed } from '../../schema/crd.ts';
import { didYouMean } from '../../util/suggest.ts';
import { all, forbidden, since } from './checks.ts';
import { isResource, onSchemas } from './crd-schema.ts';
import { Field } from './field.ts';
import { on, type Check, type Violations } from './rule.ts';

const ADMISSION = [
  'MatchCondition expression',
  'Variable expression',
  'Validation expression',
  'Validation messageExpression',
  'AuditAnnotation valueExpression',
];
const ADMISSION_INPUTS = ['object', 'oldObject', 'request', 'params', 'namespaceObject', 'authorizer', 'variables'];

/** Upstream: `StaticEstimatedCostLimit`. */
const MAX_RULE_COST = 10_000_000;

function syntax(expression: Field): Violations {
  const program = expression.isSet ? compile(expression.text) : undefined;
  return (
    program &&
    'error' in program &&
    program.isSyntaxError &&
    expression.problem(`${expression.name} is not CEL: ${program.error}`)
  );
}

/** The expression is CEL, and uses no variables but these. */
function expressionOver(...names: string[]): Check {
  return (expression) => [
    syntax(expression),
    inputsOf(expression).map(
      ([name]) =>
        !names.includes(name!) &&
        expression.problem(`${expression.name} refers to ${name}, which is not defined here`, didYouMean(name!, names)),
    ),
  ];
}

function inputsOf(expression: Field): Program['inputs'] {
  const program = compile(expression.text);
  return 'inputs' in program ? program.inputs : [];
}

function policyVariables(expression: Field): Violations {
  const variables = new Field(expression.context.object, expression.context).at('spec', 'variables');
  const names = variables.items.map((it) => it.at('name').text);
  return inputsOf(expression).map(
    ([root, name]) =>
      root === 'variables' &&
      name !== undefined &&
      !names.includes(name) &&
      expression.problem(`the policy has no variable ${name}`, didYouMean(name, names)),
  );
}

function fieldsRead(rule: Field, self: Field): Violations {
  const program = compile(rule.text);
  return 'reads' in program && program.reads.map((read) => undeclared(read, self, rule));
}

function undeclared([name, ...deeper]: readonly string[], schema: Field, reader: Field): Violations {
  const properties = schema.at('properties');
  if (name === undefined || !properties.isSet || schema.at('additionalProperties').isSet) return undefined;
  if (isResource(schema) && ['apiVersion', 'kind', 'metadata'].includes(name)) return undefined;
  if (properties.at(name).isSet) return undeclared(deeper, properties.at(name), reader);
  const names = properties.entries.map((it) => it.name);
  return reader.problem(`${reader.name} refers to ${name}, which the schema does not declare`, didYouMean(name, names));
}

function transition(it: Field, self: Field): Violations {
  const program = compile(it.at('rule').text);
  if ('error' in program) return undefined;
  if (!program.usesOldSelf)
    return since(30, forbidden('on a rule that does not read oldSelf'))(it.at('optionalOldSelf'));
  return (
    isInUnkeyedList(self) &&
    it
      .at('rule')
      .problem('oldSelf is unknown within a list whose items have no keys', 'give the list x-kubernetes-list-type: map')
  );
}

function isInUnkeyedList({ step, parent }: Field): boolean {
  if (!parent) return false;
  const isItem = step === 'items' && parent.at('type').text === 'array';
  return (isItem && parent.at('x-kubernetes-list-type').text !== 'map') || isInUnkeyedList(parent);
}

/** Only the plain form, `.a.b`, is followed. */
function fieldPath(path: Field, self: Field): Violations {
  if (!path.isSet || path.text.includes('[')) return undefined;
  if (!path.text.startsWith('.')) return path.problem('fieldPath must start with "."', `write .${path.text}`);
  return undeclared(path.text.slice(1).split('.'), self, path);
}

function typesAndCost(it: Field, self: Field): Violations {
  const rule = it.at('rule');
  if ('error' in compile(rule.text)) return undefined;
  const schema = wellFormed(self.value!);
  const oldSelf = it.at('optionalOldSelf').value === true ? undefined : schema;
  const { type = 'bool', typeErrors, cost } = checkStatically(rule.text, { self: schema, oldSelf });
  if (typeErrors[0]) return rule.problem(`rule does not compile: ${typeErrors[0]}`);
  if (type !== 'bool') return rule.problem(`rule must give true or false, not ${type}`);
  return (
    cost * maxOccurrences(schema, limitsAround(self)) > MAX_RULE_COST &&
    rule.problem(
      'rule could cost more than the server allows',
      'give maxItems, maxProperties and maxLength to what it reads, and to the lists and maps around it',
    )
  );
}

/** The `maxItems` or `maxProperties` of each list and map that a schema lies in. */
function limitsAround({ step, parent }: Field): (number | undefined)[] {
  if (!parent || step === 'openAPIV3Schema') return [];
  if (step === 'items' && parent.at('type').text === 'array')
    return [parent.at('maxItems').number, ...limitsAround(parent)];
  const isValue = step === 'additionalProperties' && parent.at('type').text === 'object';
  return isValue ? [parent.at('maxProperties').number, ...limitsAround(parent)] : limitsAround(parent);
}

function validationRule(it: Field, self: Field): Violations {
  const [rule, message] = [it.at('rule'), it.at('message')];
  return [
    [rule, it.at('messageExpression')].map(expressionOver('self', 'oldSelf')),
    fieldsRead(rule, self),
    transition(it, self),
    typesAndCost(it, self),
    fieldPath(it.at('fieldPath'), self),
    /[\r\n]/.test(message.text.trim()) && message.problem('message must be one line'),
    /[\r\n]/.test(rule.text.trim()) && !message.isSet && rule.keyProblem('a rule of several lines needs a message'),
  ];
}

export const CHECKS = [
  on(
    ADMISSION.map((target) => `admissionregistration.v1.${target}`),
    all(expressionOver(...ADMISSION_INPUTS), policyVariables),
  ),
  onSchemas((schema) => schema.at('x-kubernetes-validations').items.map((it) => validationRule(it, schema))),
];
