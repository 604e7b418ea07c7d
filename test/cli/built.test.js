// What only the built CLI has: parts that are loaded late, and real standard streams.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, cpSync, createReadStream, openSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN, keelson, ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n';
const app = (data, schema = 'type: object') => ({
  'keelson.yaml': 'version: 1\ncomponents: {web: {template: ./t, values: {a b: c}}}',
  't/values.schema.yaml': schema,
  't/a.yaml.hbs': `${HEAD}data: ${data}\n`,
});

test('rare YAML, a wrong value and a CEL rule need no node_modules', () => {
  const copy = scratch({});
  for (const part of ['dist/cli', 'schemas', 'package.json'])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  const render = (files) => {
    const { stdout, stderr } = spawnSync(process.execPath, [join(copy, 'dist/cli/keelson.js'), 'render'], {
      cwd: scratch(files),
      encoding: 'utf8',
    });
    return stdout + stderr;
  };
  assert.match(render(app('{a: &n web, b: *n}')), 'b: web');
  assert.match(render(app('{a: {{values.[a b]}} }')), 'a: c');
  assert.match(render(app('{}', 'properties: {a b: {type: integer}}')), 'wrong-type');
  assert.match(
    render(app('{}', `x-kubernetes-validations: [{rule: "'a'.upperAscii() == 'b'", message: not so}]`)),
    'not so',
  );
});

test('a pipe that does not wait for its reader gets everything', async () => {
  const cwd = scratch({ 'a.yaml': `${HEAD}data: {a: ${'é'.repeat(400_000)}}` });
  const fifo = join(cwd, 'fifo');
  execFileSync('mkfifo', [fifo]);
  const idleReader = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(fifo, constants.O_WRONLY | constants.O_NONBLOCK);
  const reader = openSync(fifo, constants.O_RDONLY);
  // Node makes a child's first three descriptors wait, so the shell moves a fourth into place.
  const child = spawn('sh', ['-c', 'exec "$0" "$1" render a.yaml >&3', process.execPath, BIN], {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit', writer],
  });
  const ended = once(child, 'exit');
  for (const descriptor of [idleReader, writer]) closeSync(descriptor);
  await sleep(1000);
  assert.is(await text(createReadStream('', { fd: reader })), (await keelson(['render', 'a.yaml'], { cwd })).stdout);
  assert.equal(await ended, [0, null]);
});

test.run();
