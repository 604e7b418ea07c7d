import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

const VALUES = text`
  # A web service.

  # How many pods
  # to run.
  replicas: 2
  ratio: 1.0
  image:
    # Not this.
    # -- Where it is.
    # @default -- web
    repository: web
    tag: "1"
  labels: {}
    # team: a
  args: []
  host:
  ports:
    - {name: http, port: 80}
    - {name: dns, protocol: UDP}
`;
const ECHO = 'apiVersion: example.com/v1\nkind: Echo\nmetadata: {name: a}\nspec: {{values}}\n';

function app(values, files = {}) {
  return scratch({
    'keelson.yaml': `version: 1\ncomponents:\n  web:\n    template: ./web\n    values: ${values}\n`,
    'web/values.yaml': VALUES,
    'web/a.yaml.hbs': ECHO,
    ...files,
  });
}

const valuesOf = async (...args) => (await keelsonJson(['render'], { cwd: app(...args) })).report.items[0].spec;

async function errorsOf(...args) {
  const { report } = await keelsonJson(['validate'], { cwd: app(...args) });
  return report.findings.map(({ file, line, rule, field }) => `${file}:${line} ${rule} ${field}`);
}

test('its values are defaults: maps merge, lists replace and null removes', async () => {
  assert.equal(await valuesOf('{image: {tag: "2"}, ports: [{port: 1}], replicas: null, ratio: 0.5}'), {
    ratio: 0.5,
    image: { repository: 'web', tag: '2' },
    labels: {},
    args: [],
    ports: [{ port: 1 }],
  });
});

test('an empty map, an empty list and a null take anything', async () => {
  const { labels, args, host } = await valuesOf('{labels: {a: {b: 1}}, args: [1, {a: b}], host: [a]}');
  assert.equal([labels, args, host], [{ a: { b: 1 } }, [1, { a: 'b' }], ['a']]);
  const other = await valuesOf('{labels: [a], args: {b: 1}, host: 1}');
  assert.equal([other.labels, other.args, other.host], [['a'], { b: 1 }, 1]);
  const { report } = await keelsonJson(['render', '--set', 'web.args=[a,b]', '--set', 'web.labels=a'], {
    cwd: app('{}'),
  });
  assert.equal([report.items[0].spec.args, report.items[0].spec.labels], [['a', 'b'], 'a']);
});

test('an empty default keeps its type where the schema describes its keys or items', async () => {
  const schema = 'properties: {labels: {additionalProperties: {type: string}}, args: {items: {type: string}}}';
  assert.equal(await errorsOf('{labels: a, args: a}', { 'web/values.schema.yaml': schema }), [
    'keelson.yaml:5 wrong-type labels',
    'keelson.yaml:5 wrong-type args',
  ]);
});

test('wrong types and misspelt names are caught, in the app and in the template', async () => {
  assert.equal(await errorsOf('{replicas: 1.5, image: {tga: a}, ports: [{prot: 1}]}'), [
    'keelson.yaml:5 wrong-type replicas',
    'keelson.yaml:5 unknown-field image.tga',
    'keelson.yaml:5 unknown-field ports[0].prot',
  ]);
  const misspelt = { 'web/a.yaml.hbs': ECHO.replace('{{values}}', '{{values.image.tga}}') };
  assert.equal(await errorsOf('{}', misspelt), ['web/a.yaml.hbs:4 unknown-name null']);
});

test('comments are descriptions, however the file is saved', async () => {
  for (const saved of [VALUES, `---\n${VALUES}`, `\n${VALUES}`, `\ufeff${VALUES.replaceAll('\n', '\r\n')}`]) {
    const { report } = await keelsonJson(['explain', './web'], { cwd: app('{}', { 'web/values.yaml': saved }) });
    assert.is(report.description, 'A web service.');
    assert.equal(
      report.values.filter((it) => it.description).map((it) => [it.path, it.type, it.default, it.description]),
      [
        ['replicas', 'integer', 2, 'How many pods to run.'],
        ['image.repository', 'string', 'web', 'Where it is.'],
      ],
    );
  }
});

test('a schema beside it refines it', async () => {
  const files = {
    'web/values.schema.yaml': text`
      required: [host]
      properties:
        replicas: {minimum: 1, default: 9}
        ratio: {type: [number, string]}
        image: {additionalProperties: {type: string}}
        extra: {default: 1}
    `,
  };
  const { replicas, ratio, image, extra } = await valuesOf('{host: a, ratio: 5%, image: {digest: d}}', files);
  assert.equal([replicas, ratio, image, extra], [2, '5%', { repository: 'web', tag: '1', digest: 'd' }, 1]);
  assert.equal((await errorsOf('{replicas: 0, lables: {}}', files)).map((it) => it.split(' ')[2]).sort(), [
    'host',
    'lables',
    'replicas',
  ]);
});

test('the schema true keeps a default, and takes anything at any depth', async () => {
  const files = { 'web/values.schema.yaml': 'properties: {image: true, ports: true}' };
  const { image, ports } = await valuesOf('{image: {tag: 2, more: {a: b}}, ports: [{port: a, other: 1}]}', files);
  assert.equal([image, ports], [{ repository: 'web', tag: 2, more: { a: 'b' } }, [{ port: 'a', other: 1 }]]);
});

test('two values that share a definition keep their own defaults', async () => {
  const files = {
    'web/values.yaml': 'a: {size: {n: 1}}\nb: {size: {n: 2}}\n',
    'web/values.schema.yaml': text`
      $defs: {disk: {properties: {size: {properties: {n: {type: integer}}}}}}
      properties: {a: {$ref: "#/$defs/disk"}, b: {$ref: "#/$defs/disk"}, c: {$ref: "#/$defs/disk"}}
    `,
  };
  assert.equal(await valuesOf('{c: {size: {}}}', files), {
    a: { size: { n: 1 } },
    b: { size: { n: 2 } },
    c: { size: {} },
  });
});

test('a default that breaks the schema, a reference and a list are errors in values.yaml', async () => {
  const broken = await errorsOf('{}', { 'web/values.schema.yaml': 'properties: {replicas: {minimum: 3}}' });
  assert.match(broken.join(), /^web\/values.yaml:5 invalid-schema \w+$/);
  assert.equal(await errorsOf('{}', { 'web/values.yaml': 'a: {$file: b}' }), ['web/values.yaml:1 invalid-schema null']);
  assert.equal(await errorsOf('{}', { 'web/values.yaml': '- a' }), ['web/values.yaml:1 wrong-type null']);
});

test('validate checks a template with a values.yaml that no app uses', async () => {
  const cwd = scratch({ 'web/values.yaml': 'a: 1\n', 'web/a.yaml.hbs': ECHO.replace('{{values}}', '{{values.b}}') });
  assert.match((await keelson(['validate'], { cwd })).stdout, 'values has no field b');
});

test.run();
