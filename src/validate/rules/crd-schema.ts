// The schema in a CRD. Upstream: ValidateStructural and ValidateCustomResourceDefinitionOpenAPISchema.
import { isObject } from '../../util/json.ts';
import { forbidden, isEmpty, oneOf, required, unique } from './checks.ts';
import type { Field } from './field.ts';
import { on, type Check, type FieldCheck, type Violations } from './rule.ts';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const EMBEDDED = 'x-kubernetes-embedded-resource';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
const LIST_TYPE = 'x-kubernetes-list-type';
const MAP_KEYS = 'x-kubernetes-list-map-keys';
const MAP_TYPE = 'x-kubernetes-map-type';

const UNSUPPORTED = [
  '$ref',
  '$schema',
  'id',
  'definitions',
  'dependencies',
  'patternProperties',
  'additionalItems',
  'uniqueItems',
];
const NOT_IN_BRANCHES = [
  'type',
  'title',
  'description',
  'default',
  'nullable',
  'additionalProperties',
  PRESERVE,
  EMBEDDED,
  INT_OR_STRING,
  LIST_TYPE,
  MAP_KEYS,
  MAP_TYPE,
  'x-kubernetes-validations',
];
const FORBIDDEN_WITH_STATUS = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'enum',
  'default',
  'minProperties',
  'maxProperties',
  EMBEDDED,
  MAP_TYPE,
];

const ROOT = 'apiextensions.v1.CustomResourceValidation openAPIV3Schema';

/** The check on each schema that describes a field. */
export function onSchemas(check: Check): FieldCheck {
  const visit: Check = (schema) => [check(schema), childrenOf(schema).map(visit)];
  return on(ROOT, visit);
}

/** The schemas within `allOf`, `anyOf`, `oneOf` and `not`, at any depth, which only restrict values. */
export function branchesBelow(schema: Field): Field[] {
  const within = (branch: Field): Field[] => [
    branch,
    ...[...childrenOf(branch), ...branchesOf(branch)].flatMap(within),
  ];
  return branchesOf(schema).flatMap(within);
}

export function isResource(schema: Field): boolean {
  return isRoot(schema) || schema.at(EMBEDDED).isSet;
}

function isRoot({ step, parent }: Field): boolean {
  return step === 'openAPIV3Schema' && parent?.step === 'schema';
}

function childrenOf(schema: Field): Field[] {
  return [...schema.at('properties').entries, schema.at('items'), schema.at('additionalProperties')].filter(isMap);
}

function branchesOf(schema: Field): Field[] {
  return [...['allOf', 'anyOf', 'oneOf'].flatMap((key) => schema.at(key).items), schema.at('not')].filter(isMap);
}

function isMap({ value }: Field): boolean {
  return isObject(value);
}

function mustBe(type: string, schema: Field, why: string): Violations {
  return schema.at('type').text !== type && schema.at('type').problem(`type must be ${type} ${why}`);
}

export function structure(schema: Field): Violations {
  const [type, extra] = [schema.at('type'), schema.at('additionalProperties')];
  return [
    oneOf('object', 'array', 'string', 'integer', 'number', 'boolean')(type),
    !type.isSet &&
      !schema.at(PRESERVE).isSet &&
      !schema.at(INT_OR_STRING).isSet &&
      type.problem(`${schema.name} needs a type`, `add one, or ${PRESERVE}: true`),
    type.text === 'array' && required('items')(schema),
    schema.at('items').items.length > 0 && schema.at('items').keyProblem('items must be one schema, not a list'),
    extra.isSet &&
      typeof extra.value !== 'boolean' &&
      !isMap(extra) &&
      extra.problem('additionalProperties must be a schema or a boolean'),
    schema.at('properties').isSet && extra.value !== true && forbidden('beside properties')(extra),
    schema.at(PRESERVE).value === false && schema.at(PRESERVE).problem(`${PRESERVE} can only be true`, 'remove it'),
    schema.at(INT_OR_STRING).isSet &&
      [PRESERVE, EMBEDDED].map((key) => forbidden(`beside ${INT_OR_STRING}`)(schema.at(key))),
    isResource(schema) && resource(schema),
  ];
}

function resource(schema: Field): Violations {
  const field = (key: string, type: string): Violations =>
    schema.at('properties', key).isSet && mustBe(type, schema.at('properties', key), `for ${key}`);
  const isEmbedded = schema.at(EMBEDDED).isSet;
  return [
    (isEmbedded || schema.at('type').isSet) && mustBe('object', schema, 'for a whole resource'),
    forbidden('for a whole resource')(schema.at('additionalProperties')),
    isEmbedded && !schema.at(PRESERVE).isSet && required('properties')(schema),
    field('apiVersion', 'string'),
    field('kind', 'string'),
    field('metadata', 'object'),
  ];
}

export function forbiddenKeywords(schema: Field): Violations {
  const branches = branchesBelow(schema);
  return [
    [schema, ...branches].map((it) => UNSUPPORTED.map((key) => forbidden('in a CRD')(it.at(key)))),
    branches
      .filter((branch) => !isIntOrStringBranch(branch))
      .map((branch) =>
        NOT_IN_BRANCHES.map(
          (key) =>
            branch.at(key).value !== false &&
            forbidden('within allOf, anyOf, oneOf or not', 'move it outside')(branch.at(key)),
        ),
      ),
  ];
}

/** The one place where a branch may have a type. */
function isIntOrStringBranch({ parent }: Field): boolean {
  return parent!.step === 'anyOf' && parent!.items.map((it) => it.at('type').text).join() === 'integer,string';
}

export function rootSchema(version: Field): Violations {
  const root = version.at('schema', 'openAPIV3Schema');
  const metadata = root.at('properties', 'metadata');
  const restrictions = [
    ...metadata.entries.filter(({ name }) => name !== 'type' && name !== 'properties'),
    ...metadata.at('properties').entries.filter(({ name }) => name !== 'name' && name !== 'generateName'),
  ];
  return [
    forbidden('at the root')(root.at('nullable')),
    restrictions
      .filter(({ name }) => name !== 'example' && name !== 'externalDocs')
      .map(forbidden('for metadata, of which only name and generateName can be restricted')),
    version.at('subresources', 'status').isSet &&
      FORBIDDEN_WITH_STATUS.map((key) =>
        forbidden('at the root of a version with the status subresource')(root.at(key)),
      ),
    branchesOf(root).map((branch) => declared(branch, root)),
  ];
}

/** A branch of the root may restrict only the fields that the schema declares. */
function declared(branch: Field, schema: Field): Violations {
  if (!schema.isSet) return branch.keyProblem(`${branch.name} is restricted here, but the schema does not declare it`);
  return [
    branchesOf(branch).map((it) => declared(it, schema)),
    branch.at('items').isSet && declared(branch.at('items'), schema.at('items')),
    !schema.at('additionalProperties').isSet &&
      branch.at('properties').entries.map((it) => declared(it, schema.at('properties', it.name))),
  ];
}

export function listTopology(schema: Field): Violations {
  const [listType, mapType, items] = [schema.at(LIST_TYPE), schema.at(MAP_TYPE), schema.at('items')];
  return [
    mapType.isSet && [oneOf('atomic', 'granular')(mapType), mustBe('object', schema, `beside ${MAP_TYPE}`)],
    listType.isSet && [oneOf('atomic', 'set', 'map')(listType), mustBe('array', schema, `beside ${LIST_TYPE}`)],
    listType.text === 'map' ? mapList(schema) : forbidden(`unless ${LIST_TYPE} is map`)(schema.at(MAP_KEYS)),
    listType.text === 'set' && !isAtomic(items) && items.keyProblem('the items of a set must be scalars, or atomic'),
    ['set', 'map'].includes(listType.text) && forbidden(`for the items of a ${listType.text}`)(items.at('nullable')),
  ];
}

function isAtomic(schema: Field): boolean {
  if (schema.at('type').text === 'object') return schema.at(MAP_TYPE).text === 'atomic';
  return isEmpty(schema.at(LIST_TYPE)) || schema.at(LIST_TYPE).text === 'atomic';
}

function mapList(list: Field): Violations {
  const [keys, items] = [list.at(MAP_KEYS), list.at('items')];
  if (items.at('type').text !== 'object') return mustBe('object', items, 'for the items of a map list');
  const requiredKeys = new Set(items.at('required').items.map(({ text }) => text));
  const checkKey = (key: Field): Violations => {
    const field = items.at('properties', key.text);
    if (!field.isSet) return key.problem(`the items have no property ${key.text}`);
    if (['object', 'array'].includes(field.at('type').text) || field.at('nullable').isSet)
      return key.problem(`the key ${key.text} must be a scalar that cannot be null`);
    return (
      !requiredKeys.has(key.text) &&
      !field.at('default').isSet &&
      key.problem(`the key ${key.text} must be required or have a default`)
    );
  };
  return [required(MAP_KEYS)(list), unique()(keys), keys.items.map(checkKey)];
}
