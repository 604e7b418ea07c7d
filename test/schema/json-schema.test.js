import { Ajv } from 'ajv';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { problemsFrom } from '../../src/schema/ajv-problems.ts';
import { withDefaults } from '../../src/schema/defaults.ts';
import { compileSchema } from '../../src/schema/json-schema.ts';
import { formatPath } from '../../src/util/field-path.ts';

const closed = (properties, more) => ({ type: 'object', properties, additionalProperties: false, ...more });
const string = { type: 'string' };
const integer = { type: 'integer' };
const show = ({ rule, path, message, hint }) => `${rule} ${formatPath(path)}: ${message}${hint ? ` (${hint})` : ''}`;
const tagged = (kind, properties) => closed({ kind: { const: kind }, ...properties });
const either = closed({ a: string, b: string }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] });

const CASES = [
  [
    'a misspelt required key is one problem',
    closed({ replicas: integer }, { required: ['replicas'] }),
    { replcas: 1 },
    ['unknown-field replcas: unknown field replcas (did you mean replicas?)'],
  ],
  [
    'a key too high',
    closed({ spec: closed({ size: integer }) }, { required: ['spec'] }),
    { size: 1 },
    ['unknown-field size: unknown field size (size belongs under spec)'],
  ],
  [
    'a key too low',
    closed({ size: integer, tls: closed({}) }),
    { tls: { size: 1 } },
    ['unknown-field tls.size: unknown field size (size belongs one level up)'],
  ],
  [
    'an inherited name is not present',
    { required: ['constructor'] },
    {},
    ['required constructor: constructor is required'],
  ],
  [
    'a wrong type hides what follows from it',
    closed({ a: { ...string, enum: ['x'] } }),
    { a: 1 },
    ['wrong-type a: a must be a string, not a number'],
  ],
  [
    'an enum',
    closed({ a: { enum: ['Always', 'Never'] } }),
    { a: 'always' },
    ['enum a: a must be Always or Never, not "always" (did you mean Always?)'],
  ],
  [
    'a secret is not quoted',
    closed({ a: { writeOnly: true, items: { maximum: 5 } } }),
    { a: [1234] },
    ['range a[0]: a[0] must be at most 5'],
  ],
  ['a large integer', { items: { anyOf: [integer, string] } }, [2n ** 60n], []],
  [
    'alternative types',
    { anyOf: [integer, { anyOf: [string, { type: 'array' }] }] },
    true,
    ['wrong-type : the value must be an integer, a string or a list, not a boolean'],
  ],
  [
    'the alternative of the right type',
    { anyOf: [string, { ...integer, minimum: 1 }] },
    0,
    ['range : the value must be at least 1, not 0'],
  ],
  [
    'the alternative with the right tag',
    { oneOf: [tagged('a', { x: string }), tagged('b', { x: integer })] },
    { kind: 'b', x: 's' },
    ['wrong-type x: x must be an integer, not a string'],
  ],
  ['neither of two keys', either, {}, ['required : a or b is required']],
  ['both of two keys', either, { a: '', b: '' }, ['one-of : a and b cannot both be set']],
  [
    'a condition',
    JSON.parse('{"if": {"required": ["a"]}, "then": {"required": ["b"]}}'),
    { a: 1 },
    ['required b: b is required'],
  ],
  ['a key', { propertyNames: { maxLength: 2 } }, { abc: 1 }, ['length abc: the key must have at most 2 characters']],
  [
    'a repeat',
    closed({ a: { uniqueItems: true } }),
    {
      a: [
        { x: 1, y: 2 },
        { y: 2, x: 1 },
      ],
    },
    ['duplicate-item a[1]: a[1] repeats a[0]'],
  ],
];

for (const [name, schema, value, expected] of CASES) {
  test(name, async () => {
    assert.equal((await compileSchema(schema))(value).map(show), expected);
    const plain = new Ajv({ allErrors: true, strict: false, ownProperties: true }).compile(schema);
    plain(value);
    assert.equal(problemsFrom(plain.errors ?? [], value, schema).map(show), expected);
  });
}

const rulesFor = async (schema, value) => (await compileSchema(schema))(value).map(({ rule }) => rule);

test('patterns are RE2, and do not backtrack', async () => {
  assert.equal(await rulesFor({ pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`), ['pattern']);
  assert.equal(await rulesFor({ pattern: '(?i)^[[:alpha:]]x\\z' }, 'aX'), []);
  assert.equal(await rulesFor({ pattern: '(?=a)' }, 'a'), ['invalid-schema']);
});

test('a schema may contain itself', async () => {
  const tree = closed({ size: integer });
  tree.properties.children = { type: 'array', items: tree };
  const [problem] = (await compileSchema(tree))({ children: [{ children: [{ size: 1.5 }] }] });
  assert.is(show(problem), 'wrong-type children[0].children[0].size: size must be an integer, not a fraction');
});

test('bounds hold for large integers, and may be exclusive as in OpenAPI', async () => {
  assert.equal(await rulesFor({ ...integer, maximum: 10 }, 2n ** 60n), ['range']);
  assert.equal(await rulesFor({ minimum: 1, exclusiveMinimum: true }, 1), ['range']);
  assert.equal(await rulesFor({ minimum: 1, exclusiveMinimum: false }, 1), []);
});

test('keys named like methods are data', async () => {
  assert.equal(
    await rulesFor({ uniqueItems: true, items: { enum: [{ valueOf: 1 }] } }, [{ valueOf: 1 }, { valueOf: 2 }]),
    ['enum'],
  );
});

test('defaults fill absent keys and nulls that are not nullable', () => {
  const item = closed({
    a: { default: 1 },
    b: { default: 2, nullable: true },
    c: string,
    d: closed({ e: { default: 3 } }, { default: {} }),
  });
  assert.equal(withDefaults({ items: item }, [{ a: null, b: null, c: null }]), [{ a: 1, b: null, d: { e: 3 } }]);
});

test.run();
