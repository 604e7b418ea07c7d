import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInNames } from '../../src/template/built-in.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

const cwd = scratch({
  'web/values.schema.yaml': text`
    description: A web server. It serves.
    required: [name, mode]
    properties:
      name: {type: string, description: "Either \`a|<b>\` or <b>*c*</b>."}
      mode: {type: string, enum: [fast, "1"], default: fast}
      password: {type: string, writeOnly: true, default: swordfish, enum: [swordfish, marlin]}
      ports:
        type: array
        items:
          required: [port]
          properties:
            port: {x-kubernetes-int-or-string: true}
      disks:
        type: object
        additionalProperties: {$ref: "#/$defs/disk"}
    $defs:
      disk:
        properties:
          example.com/size: {type: integer, default: 0}
          mirror: {$ref: "#/$defs/disk"}
  `,
  'broken/values.schema.yaml': 'properties: {name: {type: strnig}}',
});

test('a table has a row for each value, nested ones too, and text stays text', async () => {
  assert.equal((await keelson(['explain', './web', '-o', 'markdown'], { cwd })).stdout.split('\n'), [
    '| value | type | default | description |',
    '| --- | --- | --- | --- |',
    '| `name` | string | **required** | Either `a\\|<b>` or \\<b>\\*c\\*\\</b>. |',
    '| `mode` | string | `fast` | One of `fast`, `"1"`. |',
    '| `password` | string | `"(hidden)"` |  |',
    '| `ports` | list of map |  |  |',
    '| `ports[].port` | integer or string | **required** |  |',
    '| `disks` | map of map |  |  |',
    '| `disks.*[example.com/size]` | integer | `0` |  |',
    '| `disks.*.mirror` | map |  |  |',
    '',
  ]);
});

test('JSON and text say the same', async () => {
  const { report } = await keelsonJson(['explain', './web'], { cwd });
  assert.equal([report.template, report.summary], ['./web', 'A web server.']);
  assert.equal(report.values[1], {
    path: 'mode',
    type: 'string',
    default: 'fast',
    required: false,
    description: null,
    allowed: ['fast', '1'],
  });
  assert.match(
    (await keelson(['explain', './web'], { cwd })).stdout,
    '\nmode  string, default fast\n    One of: fast, "1"\n',
  );
});

test('every built-in template is listed, pinned, with a summary', async () => {
  const { templates } = (await keelsonJson(['explain'])).report;
  assert.equal(
    templates.map(({ template }) => template.replace(/@1$/, '')),
    builtInNames(),
  );
  const { stdout } = await keelson(['explain']);
  for (const { template, summary } of templates) {
    assert.match(template, /@\d+$/);
    assert.match(stdout, summary);
  }
});

test('an unknown template and a broken schema are no answer', async () => {
  const [unknown, broken] = [
    await keelson(['explain', 'web'], { cwd }),
    await keelson(['explain', './broken'], { cwd }),
  ];
  assert.equal([unknown.code, broken.code], [2, 2]);
  assert.match(unknown.stderr, 'a folder is written ./web');
  assert.match(broken.stderr, 'broken/values.schema.yaml:1:');
});

test('the defaults below a value that allOf marks writeOnly are hidden, also from editors', async () => {
  const login = { allOf: [{ writeOnly: true }], properties: { pin: { type: 'string', default: 'swordfish' } } };
  const cwd = scratch({
    'web/values.schema.yaml': JSON.stringify({ properties: { login } }),
    'web/a.yaml.hbs': '',
    'keelson.yaml': { version: 1, components: { web: { template: './web' } } },
  });
  assert.match((await keelson(['explain', './web'], { cwd })).stdout, /login\.pin.*\(hidden\)/);
  await keelson(['schema'], { cwd });
  assert.not.match(readFileSync(`${cwd}/keelson.schema.json`, 'utf8'), 'swordfish');
});

test.run();
