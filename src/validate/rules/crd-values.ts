// The checks on a CRD that need RE2 and a schema validator.
import { RE2JS } from '@bufbuild/re2';
import { loadCatalog } from '../../schema/catalog.ts';
import { wellFormed } from '../../schema/crd.ts';
import { LazyValidator } from '../../schema/lazy-validator.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { isObject } from '../../util/json.ts';
import { checkDefinition } from '../built-in.ts';
import { closeField } from '../structural.ts';
import { branchesBelow, onSchemas } from './crd-schema.ts';
import type { Field } from './field.ts';
import type { Violations } from './rule.ts';

const TO_SCHEMA = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema'];

const validator = new LazyValidator(RE2JS);

function pattern(it: Field): Violations {
  try {
    return it.isSet && void RE2JS.compile(it.text);
  } catch (error) {
    return it.problem(
      `the pattern is not RE2: ${(error as Error).message}`,
      'RE2 has no look-around or back-references',
    );
  }
}

function defaultValue(schema: Field): Violations {
  const { value } = schema.at('default');
  if (value === undefined) return undefined;
  const { path } = schema.at('default');
  // The server checks the defaults of a resource's metadata as an ObjectMeta, which the schema need not spell out.
  const isMetadata = path.includes('metadata');
  return validator
    .check(closeField(wellFormed(schema.value!)), value)
    .filter(({ rule }) => rule !== 'invalid-schema' && !(isMetadata && rule === 'unknown-field'))
    .map(({ message, path: within }) => ({
      path: [...path, ...within],
      message: `the default breaks its schema: ${message}`,
    }));
}

/** OpenAPI leaves `items` and `additionalProperties` open, so the schema check stops there. The server's decoder goes on. */
function keywordTypes(nested: Field): Violations {
  if (!isObject(nested.value)) return undefined;
  const { kind, minor } = nested.context;
  const type = TO_SCHEMA.reduce<Schema | undefined>(childSchema, kind!.schema)!;
  return checkDefinition(nested.value, type, loadCatalog(`1.${minor}`))
    .filter(({ rule }) => rule === 'wrong-type')
    .map(({ message, path }) => ({ path: [...nested.path, ...path], message }));
}

export const CHECKS = [
  onSchemas((schema) => [
    [schema, ...branchesBelow(schema)].map((it) => pattern(it.at('pattern'))),
    defaultValue(schema),
    [schema.at('items'), schema.at('additionalProperties')].map(keywordTypes),
  ]),
];
