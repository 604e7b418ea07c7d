import { RE2JS } from '@bufbuild/re2';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LazyValidator } from '../../src/schema/lazy-validator.ts';
import { surelySatisfies } from '../../src/schema/satisfies.ts';

const key = fc.constantFrom('a', 'b', 'ab', 'constructor');
const small = fc.integer({ min: 0, max: 3 });
const scalar = fc.oneof(fc.constantFrom(null, true, 1.5, '', '😀😀', '10.0.0.1'), small, key);
const plain = { noNullPrototype: true, maxKeys: 2 };

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), plain),
  ),
}));

const { schema } = fc.letrec((tie) => {
  const inner = tie('schema');
  const branches = fc.array(inner, { minLength: 1, maxLength: 2 });
  const type = fc.constantFrom('string', 'integer', 'number', 'boolean', 'array', 'object');
  const one = (keywords) =>
    fc.oneof(...Object.entries(keywords).map(([name, it]) => it.map((argument) => ({ [name]: argument }))));
  const bounds =
    'minLength maxLength minItems maxItems minProperties maxProperties minimum maximum exclusiveMinimum exclusiveMaximum';
  const flat = fc.oneof(
    one({
      type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 2 })),
      enum: fc.array(value, { minLength: 1, maxLength: 2 }),
      const: scalar,
      required: fc.uniqueArray(key, { maxLength: 2 }),
      pattern: fc.constantFrom('^a', 'b$'),
      format: fc.constant('ipv4'),
      uniqueItems: fc.boolean(),
      nullable: fc.constant(true),
    }),
    one(Object.fromEntries(bounds.split(' ').map((name) => [name, small]))),
  );
  const nested = fc.oneof(
    one({
      items: inner,
      contains: inner,
      propertyNames: inner,
      not: inner,
      allOf: branches,
      anyOf: branches,
      oneOf: branches,
    }),
    one({
      properties: fc.dictionary(key, inner, plain),
      patternProperties: fc.dictionary(fc.constant('^a'), inner, plain),
      additionalProperties: fc.oneof(fc.boolean(), inner),
    }),
    fc
      .tuple(inner, inner, inner)
      .map((parts) => Object.fromEntries(['if', 'then', 'else'].map((name, index) => [name, parts[index]]))),
  );
  const merged = (part) => fc.array(part, { maxLength: 3 }).map((parts) => Object.assign({}, ...parts));
  return { schema: fc.oneof({ maxDepth: 2 }, merged(flat), merged(fc.oneof(flat, nested))) };
});

test('the quick check says yes exactly when ajv does', () => {
  const validator = new LazyValidator(RE2JS);
  const matches = (pattern, text) => RE2JS.compile(pattern).test(text);
  const verdicts = new Set();
  fc.assert(
    fc.property(schema, fc.array(value, { minLength: 8, maxLength: 8 }), (it, values) => {
      for (const each of values) {
        const verdict = surelySatisfies(it, each, matches);
        verdicts.add(verdict);
        assert.is(verdict, validator.check(it, each).length === 0);
      }
    }),
    { seed: 1, numRuns: 600 },
  );
  assert.is(verdicts.size, 2);
});

test('a keyword that the quick check does not know is left to ajv, at any depth', () => {
  const passes = (it) => surelySatisfies(it, [4], () => true);
  assert.ok(passes({ items: { minimum: 2, description: 'a note', 'x-kubernetes-int-or-string': true } }));
  for (const unknown of [{ minContains: 2 }, { multipleOf: 3 }]) {
    for (const it of [unknown, { items: unknown }, { not: unknown }, { oneOf: [unknown, {}] }])
      assert.not.ok(passes(it), JSON.stringify(it));
  }
});

test.run();
