import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DiskStorage } from '../../src/files/disk.ts';
import { createFiles } from '../../src/files/new-files.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

const WEB = {
  'web/values.schema.yaml': text`
    examples:
      - greeting: "on\\n# and on\\n"
        limits: {cpu: "1.10"}
    required: [greeting]
    properties:
      greeting: {type: string, description: "What to say.\\nkind: not a key"}
      limits:
        description: The limits.
        properties:
          cpu: {type: string, description: In cores.}
  `,
  'web/web.yaml.hbs': text`
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{component}}
    data:
      greeting: {{values.greeting}}
      cpu: {{values.limits.cpu}}
      version: {{cluster.version}}
      {{#if (hasApi "v1/ConfigMap")}}
      {{#if (hasApi "one.example.com/v1")}}
      both: "{{hasApi "two.example.com/v1"}}"
      {{/if}}
      {{/if}}
  `,
};

const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort((a, b) => (a < b ? -1 : 1));

test('the app holds the example with its descriptions, the facts that are asked for, and its namespace', async () => {
  const cwd = scratch(WEB);
  const { code, stdout, stderr } = await keelson(['init', 'apps/My Shop', '--template', './web'], { cwd });
  assert.is(code, 0, stderr);
  assert.match(stdout, 'created apps/My Shop/keelson.yaml\n');
  const app = join(cwd, 'apps/My Shop');
  assert.is(
    readFileSync(join(app, 'keelson.yaml'), 'utf8').replace(/"1\.\d\d"/, 'NEWEST'),
    text`
      # yaml-language-server: $schema=./keelson.schema.json
      version: 1
      name: my-shop
      namespace: my-shop
      # The template asks for this. Correct it, or remove it and run keelson lock.
      kubeVersion: NEWEST
      # The template asks for this. Correct it, or remove it and run keelson lock.
      apiVersions:
        - one.example.com/v1
        - two.example.com/v1
      components:
        namespaces:
          manifests:
            - ./namespaces.yaml
        web:
          template: ../../web
          # keelson explain lists all the values of a template.
          values:
            # What to say. kind: not a key
            greeting: |
              on
              # and on
            # The limits.
            limits:
              # In cores.
              cpu: "1.10"
    `,
  );
  assert.match(readFileSync(join(app, 'keelson.schema.json'), 'utf8'), 'In cores.');
  const [namespace, { data }] = (await keelsonJson(['render', app], { cwd })).report.items;
  assert.equal([namespace.kind, namespace.metadata.name], ['Namespace', 'my-shop']);
  assert.equal([data.greeting, data.cpu, data.both], ['on\n# and on\n', '1.10', 'true']);
});

test('a template from outside the repository has to be ejected; a namespace of every cluster is not created', async () => {
  const [cwd, template] = [scratch(), join(scratch(WEB), 'web')];
  assert.match((await keelson(['init', '-t', template], { cwd })).stderr, '--eject');
  assert.is((await keelson(['init', '-t', template, '--eject', '-n', 'default'], { cwd })).code, 0);
  assert.equal(filesIn(cwd), [
    'keelson.schema.json',
    'keelson.yaml',
    'templates',
    'templates/web',
    'templates/web/values.schema.yaml',
    'templates/web/web.yaml.hbs',
  ]);
  assert.is((await keelsonJson(['render'], { cwd })).report.items[0].metadata.namespace, 'default');
});

test('whatever goes wrong, nothing is written', async () => {
  const schema = (content) => ({
    'web/values.schema.yaml': WEB['web/values.schema.yaml'].replace(/^examples:\n.*\n.*\n/, content),
  });
  const refuses = async (files, flags, message) => {
    const cwd = scratch({ ...WEB, ...files });
    const before = filesIn(cwd);
    const { code, stdout, stderr } = await keelson(['init', 'app', '-t', './web', ...flags], { cwd });
    assert.equal([code, stdout, filesIn(cwd)], [2, '', before]);
    assert.ok(stderr.includes(message), stderr);
  };
  await refuses({ 'app/keelson.yml': 'mine' }, [], 'app/keelson.yml already exists');
  await refuses({ 'app/keelson.lock': 'mine' }, [], 'app/keelson.lock already exists');
  await refuses({ 'app/namespaces.yaml': 'mine' }, [], 'app/namespaces.yaml already exists');
  await refuses({ 'app/templates/web/mine.txt': 'mine' }, ['--eject'], 'app/templates/web already exists');
  await refuses({ 'app/templates': 'mine' }, ['--eject'], 'not a directory');
  await refuses({ app: 'mine' }, [], 'app is not a folder');
  await refuses({}, ['-n', 'My_Shop'], 'try my-shop');
  await refuses({}, ['-t', './absent'], 'cannot read ./absent');
  await refuses(schema(''), [], 'has no example');
  await refuses(schema('examples: [{greeting: 1}]\n'), [], 'wrong-type');
});

test('a write that fails takes back those before it, and follows no link', () => {
  const root = scratch({ 'app/mine': '' });
  symlinkSync('../elsewhere', join(root, 'app/link'));
  const files = new Map(['app/a', 'app/new/deep/b', 'app/link'].map((path) => [path, Buffer.from('new')]));
  assert.throws(() => createFiles(new DiskStorage(root, root), files), /cannot write app\/link/);
  assert.equal(filesIn(join(root, 'app')), ['link', 'mine']);
  assert.not.ok(existsSync(join(root, 'elsewhere')));
});

test('--new-template starts a template that renders, and overwrites none', async () => {
  const cwd = scratch({ 'taken/templates/web/a.txt': '' });
  const { code, stdout, stderr } = await keelson(['init', 'shop', '--new-template', 'web'], { cwd });
  assert.is(code, 0, stderr);
  assert.match(stdout, 'created shop/templates/web/values.yaml\n');
  const { report } = await keelsonJson(['render', 'shop', '--set', 'web.greeting=hi'], { cwd });
  assert.equal(report.items.at(-1).data, { greeting: 'hi' });
  assert.match((await keelson(['init', 'taken', '--new-template', 'web'], { cwd })).stderr, 'already exists');
  assert.match((await keelson(['init', 'a', '--new-template', '../web'], { cwd })).stderr, 'cannot name a template');
});

test.run();
