import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { SourceText } from '../../src/files/source-text.ts';
import { loadValuesSchema } from '../../src/template/values/schema.ts';
import { readConfig } from '../../src/yaml/read.ts';
import { locate } from '../../src/yaml/sourced.ts';

const load = (text) => loadValuesSchema({ schema: new SourceText('schema', text) });
const show = ({ file, line, column, message, hint }) =>
  `${file}:${line}:${column} ${message}${hint ? ` (${hint})` : ''}`;
const resolve = (schema, text, unknown) => schema.resolve(readConfig(new SourceText('app', text)), unknown);
const faults = (text) =>
  load(text).then(
    () => [],
    (error) => error.findings.map(show),
  );

const web = await load(`required: [name]
properties:
  name: {type: string}
  replicas: {type: integer, default: 1}
  labels: {additionalProperties: {type: string}, default: {team: a, tier: web}}
  ports: {type: array, items: {$ref: '#/$defs/port'}, default: [{port: 80}]}
  admin: {$ref: '#/$defs/port', default: {port: 9000}}
  probe: {properties: {path: {default: /}}}
  login: {properties: {password: {type: string, writeOnly: true}}}
$defs:
  port: {required: [port], properties: {port: {type: integer}, protocol: {default: TCP}}}
`);

test('values are laid over defaults, which point into the schema', () => {
  const { values, findings } = resolve(
    web,
    'name: a\nlabels: {tier: null, x: z}\nports: [{port: 1}, {port: 2, protocol: null}]',
  );
  assert.equal(findings, []);
  assert.equal(values.value, {
    name: 'a',
    replicas: 1,
    labels: { team: 'a', x: 'z' },
    ports: [{ port: 1, protocol: 'TCP' }, { port: 2 }],
    admin: { port: 9000, protocol: 'TCP' },
  });
  const { file, line } = locate(values, ['replicas']);
  assert.equal([file, line], ['schema', 4]);
});

test('every mistake is reported where it was written', () => {
  assert.equal(resolve(web, 'nmae: a\nreplicas: "3"\nlabels: {a: off, b: 1.10}\nprboe: null').findings.map(show), [
    'app:1:1 unknown field nmae (did you mean name?)',
    'app:4:1 unknown field prboe (did you mean probe?)',
    'app:2:11 replicas must be an integer, not a string ("3" is quoted, which makes it a string: remove the quotes)',
    'app:3:13 a must be a string, not a boolean (off is read as false: write "off" in quotes)',
    'app:3:21 b must be a string, not a number (1.10 is read as a number: write "1.10" in quotes)',
  ]);
});

test('a value that the lock lacks counts as present and valid', () => {
  const { values, findings } = resolve(web, 'name: null', [['name']]);
  assert.equal([values.value.name, findings], [null, []]);
  assert.equal(
    resolve(web, 'name: null').findings.map(({ rule }) => rule),
    ['required'],
  );
});

test('secrets are in no finding', () => {
  for (const key of ['password', 'pasword']) {
    const { findings } = resolve(web, `name: a\nlogin:\n  ${key}: 987654`);
    assert.is(findings.length, 1);
    assert.not.match(JSON.stringify(findings), '987654');
  }
});

test('branches that only constrain stay open; those that define are closed', async () => {
  const schema = await load(`allOf: [{properties: {base: {default: 1}}}]
if: {properties: {mode: {const: a}}, required: [mode]}
then: {required: [target]}
properties:
  mode: {type: string}
  target: {anyOf: [{type: string}, {type: object, properties: {host: {type: string}}}]}`);
  assert.equal(resolve(schema, 'mode: a').findings.map(show), ['app:1:1 target is required']);
  assert.equal(resolve(schema, 'target: {hots: a}').findings.map(show), [
    'app:1:10 unknown field hots (did you mean host?)',
  ]);
  assert.equal(resolve(schema, '{}').values.value, { base: 1 });
});

test('a keyword beside a reference adds to it', async () => {
  const schema = await load("properties: {a: {$ref: '#/$defs/a', maximum: 9}}\n$defs: {a: {maximum: 5}}");
  assert.equal(resolve(schema, 'a: 7').findings.map(show), ['app:1:4 a must be at most 5, not 7']);
});

test('a broken schema is refused with all its faults', async () => {
  const found = await faults(`required: [nmae]
properties:
  name: {type: strng, defualt: a}
  b: {$ref: 'other.json'}
  c: {$ref: '#/$defs/none'}
  d: {pattern: '(?=a)'}
  e: {minimum: one}
  f: string`);
  assert.equal(
    found.map((it) => it.split(' ')[0].slice('schema:'.length)),
    ['1:12', '3:16', '3:23', '4:13', '5:13', '6:16', '7:16', '8:6'],
  );
});

test('a default must fit its schema', async () => {
  assert.equal(await faults('properties:\n  tag: {type: string, default: 1.10}'), [
    'schema:2:32 the default breaks its schema: the value must be a string, not a number (1.10 is read as a number: write "1.10" in quotes)',
  ]);
});

test('loops are refused', async () => {
  assert.match((await faults("anyOf: [{$ref: '#'}]"))[0], 'defined as itself');
  assert.match((await faults("properties: {next: {$ref: '#', default: {}}}"))[0], 'expands to more than');
});

test('CEL rules see defaults, and pass over what is unknown or already wrong', async () => {
  const schema = await load(`properties: {min: {type: integer}, max: {type: integer, default: 3}}
x-kubernetes-validations:
  - {rule: self.min <= self.max, fieldPath: .min, messageExpression: "'min is above ' + string(self.max)"}`);
  assert.equal(resolve(schema, 'min: 4').findings.map(show), ['app:1:6 min is above 3']);
  assert.equal(resolve(schema, 'min: null', [['min']]).findings, []);
  assert.equal(
    resolve(schema, 'min: four').findings.map(({ rule }) => rule),
    ['wrong-type'],
  );
});

test('a rule that cannot be evaluated is refused', async () => {
  const found = await faults(`properties: {size: {}}
x-kubernetes-validations: [{rule: 'self.size >'}, {rule: self.szie > 1}, {rule: odd(self.size)}]`);
  assert.match(found.join('\n'), /invalid CEL.*\n.*did you mean size.*\n.*odd is not supported/);
});

test('a rule that needs an old value is a warning', async () => {
  const { warnings } = await load("x-kubernetes-validations: [{rule: 'self == oldSelf'}, {rule: 'true'}]");
  assert.equal(
    warnings.map(({ message }) => message),
    ['this rule never applies, since values have no oldSelf'],
  );
});

test('a rule that costs too much does not pass', async () => {
  const schema = await load("x-kubernetes-validations: [{rule: 'self.a.all(x, self.a.exists(y, true))'}]");
  assert.match(resolve(schema, `a: [${Array(1100).fill(0).join()}]`).findings[0].message, 'costs too much');
});

test.run();
