import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Cache } from '../../src/files/cache.ts';
import { scratch } from '../support/scratch.js';

const entriesIn = (folder) =>
  readdirSync(join(folder, 'v1'))
    .filter((name) => name.length >= 64)
    .map((name) => join(folder, 'v1', name));

test('a value is found by its whole key, and by no other', () => {
  const folder = scratch();
  new Cache(folder).set(['ab', 'c'], 'value');
  assert.is(String(new Cache(folder).get(['ab', 'c'])), 'value');
  assert.is(new Cache(folder).get(['a', 'bc']), undefined);
});

test('an entry shows nothing of its key or value', () => {
  const folder = scratch();
  // Random bytes do not compress, so only encryption can hide them.
  const [key, value] = [randomBytes(32), randomBytes(64)];
  new Cache(folder).set([key], value);
  const [file] = entriesIn(folder);
  assert.not.ok(readFileSync(file).includes(value.subarray(8, 24)) || readFileSync(file).includes(key));
  assert.is(statSync(file).mode & 0o077, 0);
});

test('an entry that is cut short, changed or swapped is a miss, and is then replaced', async () => {
  const other = scratch();
  new Cache(other).set(['other'], 'wrong');
  for (const damage of [
    (file) => truncateSync(file, 0),
    (file) => truncateSync(file, statSync(file).size - 1),
    (file) =>
      writeFileSync(
        file,
        readFileSync(file).map((byte, at) => (at === 14 ? ~byte : byte)),
      ),
    (file) => writeFileSync(file, readFileSync(entriesIn(other)[0])),
  ]) {
    const folder = scratch();
    const cache = new Cache(folder);
    cache.set(['key'], 'old');
    damage(entriesIn(folder)[0]);
    assert.is(String(await cache.remember(['key'], async () => Buffer.from('new'))), 'new');
    assert.is(String(cache.get(['key'])), 'new');
  }
});

test('a folder that cannot be written is an empty cache', async () => {
  const cache = new Cache(join(scratch({ file: '' }), 'file'));
  assert.is(String(await cache.remember(['key'], async () => Buffer.from('value'))), 'value');
});

test('it stays within its limit over many runs, and keeps what is in use and what is not its own', () => {
  const folder = scratch({ 'v1/notes.txt': 'mine' });
  const limit = 256 * 1024;
  new Cache(folder, limit).set(['used'], 'value');
  for (let run = 0; run < 60; run++) {
    const cache = new Cache(folder, limit);
    for (const file of entriesIn(folder)) utimesSync(file, 1, statSync(file).mtimeMs / 1000 - 60);
    assert.ok(cache.get(['used']));
    cache.set([`${run}`], randomBytes(run % 10 === 9 ? 60_000 : 10_000));
    assert.ok(entriesIn(folder).reduce((sum, file) => sum + statSync(file).size, 0) <= limit);
  }
  assert.ok(existsSync(join(folder, 'v1/notes.txt')));
});

test('KEELSON_CACHE_DIR, XDG_CACHE_HOME and HOME choose the folder, in that order', () => {
  const root = scratch();
  const [HOME, XDG_CACHE_HOME] = [join(root, 'home'), join(root, 'xdg')];
  for (const [variables, folder] of [
    [{ HOME, XDG_CACHE_HOME, KEELSON_CACHE_DIR: 'own' }, 'own'],
    [{ HOME, XDG_CACHE_HOME }, 'xdg/keelson'],
    [{ HOME, XDG_CACHE_HOME: 'relative' }, 'home/.cache/keelson'],
  ]) {
    Cache.open(variables, root).set(['key'], 'value');
    assert.is(entriesIn(join(root, folder)).length, 1);
  }
  assert.is(Cache.open({}), undefined);
});

test.run();
