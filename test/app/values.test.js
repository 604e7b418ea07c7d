import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { echoApp, errorsOf, valuesOf } from '../support/apps.js';
import { text } from '../support/scratch.js';

const ENVIRONMENTS = text`
  environments:
    east:
      components: {web: {values: {replicas: 2, labels: {zone: east}, args: [c]}}}
    west:
      extends: east
      components: {web: {values: {labels: {zone: west, team: null}, name: null}}}
`;
const app = { 'keelson.yaml': echoApp('{labels: {team: a}, args: [a, b]}', ENVIRONMENTS) };

test('maps merge and lists replace', async () => {
  assert.equal(await valuesOf(app, { env: 'east' }), {
    name: 'world',
    replicas: 2,
    labels: { team: 'a', zone: 'east' },
    args: ['c'],
  });
});

test('an environment extends another, and null removes a value or a default', async () => {
  assert.equal(await valuesOf(app, { env: 'west' }), { replicas: 2, labels: { zone: 'west' }, args: ['c'] });
});

test('--values beats the environment, a later file an earlier, and --set both', async () => {
  const files = {
    ...app,
    'a.yaml': 'web: {replicas: 3, name: a, debug: true}',
    'b.yaml': 'web: {replicas: 4, name: b}',
  };
  const values = await valuesOf(files, { env: 'east', values: ['a.yaml', 'b.yaml'], set: ['web.name=c'] });
  assert.equal([values.debug, values.replicas, values.name], [true, 4, 'c']);
});

for (const [assignment, key, expected] of [
  ['name=1.10', 'name', '1.10'],
  ['name=true', 'name', 'true'],
  ['name=[a]', 'name', '[a]'],
  ['name=a=b,c', 'name', 'a=b,c'],
  ['name=', 'name', ''],
  ['name=null', 'name', undefined],
  ['replicas=3', 'replicas', 3],
  ['ratio=0.50', 'ratio', 0.5],
  ['debug=false', 'debug', false],
  ['port=80', 'port', 80],
  ['port=http', 'port', 'http'],
  ['args=[x, "y"]', 'args', ['x', 'y']],
  ['args[1]=7', 'args', ['a', '7']],
  ['labels.app\\.kubernetes\\.io/name=1', 'labels', { team: 'a', 'app.kubernetes.io/name': '1' }],
  ['labels[a.b/c]=no', 'labels', { team: 'a', 'a.b/c': 'no' }],
  ['anything=1.10', 'anything', '1.10'],
  ['anything=12', 'anything', 12],
]) {
  test(`--set ${assignment} takes its type from the schema`, async () => {
    const values = await valuesOf(
      { 'keelson.yaml': echoApp('{labels: {team: a}, args: [a]}') },
      { set: [`web.${assignment}`] },
    );
    assert.equal(values[key], expected);
  });
}

for (const [assignment, expected] of [
  ['web.replicas=many', /^--set web\.replicas:1:14 wrong-type/],
  ['web.replcas=2', /^--set web\.replcas:1:1 unknown-field.*did you mean replicas/],
  ['wbe.replicas=2', /no component wbe \(did you mean web\?\)/],
  ['web.args[2]=x', /args has 0 items/],
  ['web.args=[a', /yaml-syntax/],
]) {
  test(`--set ${assignment} is refused`, async () => {
    const errors = await errorsOf({ 'keelson.yaml': echoApp() }, { set: [assignment] });
    assert.is(errors.length, 1, errors.join('\n'));
    assert.match(errors[0], expected);
  });
}

test('keys are always strings, and __proto__ is one of them', async () => {
  const { labels } = await valuesOf(
    { 'keelson.yaml': echoApp('{labels: {on: a, 010: b, __proto__: c}}') },
    { set: ['web.labels.constructor=d'] },
  );
  assert.equal(Object.entries(labels), [
    ['on', 'a'],
    ['010', 'b'],
    ['__proto__', 'c'],
    ['constructor', 'd'],
  ]);
});

test.run();
