import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { globMatcher } from '../../src/util/glob.ts';

const matching = (glob, crossesFolders, paths) =>
  paths.split(' ').filter(globMatcher(glob, { crossesFolders })).join(' ');

test('a star crosses folders only where it may', () => {
  const paths = 'a.yaml x/a.yaml x/y/a.yaml a.json';
  assert.is(matching('*.yaml', false, paths), 'a.yaml');
  assert.is(matching('*.yaml', true, paths), 'a.yaml x/a.yaml x/y/a.yaml');
  assert.is(matching('**/*.yaml', false, paths), 'a.yaml x/a.yaml x/y/a.yaml');
  assert.is(matching('**/*.yaml', true, paths), 'x/a.yaml x/y/a.yaml');
  assert.is(matching('x/**', false, paths), 'x/a.yaml x/y/a.yaml');
  assert.is(matching('x?a.yaml', false, paths), '');
});

test('classes, choices and escapes', () => {
  for (const [glob, paths, expected] of [
    ['[a-c]', 'a c d -', 'a c'],
    ['[!a-c]', 'a d', 'd'],
    ['[^a]', 'a d', 'd'],
    ['[a\\]-]', 'a ] - b', 'a ] -'],
    ['{a,b{1,[2,]},}x', 'ax b1x b2x b,x x bx', 'ax b1x b2x b,x x'],
    ['\\*.(a)+', '*.(a)+ x.(a)+', '*.(a)+'],
    ['?', '🚢 ab', '🚢'],
  ])
    assert.is(matching(glob, false, paths), expected, glob);
});

test('a malformed glob stands for itself or matches nothing', () => {
  for (const glob of ['[a', 'a]', '[]', '{a,b', 'a}', 'a\\']) assert.is(matching(glob, true, `a ${glob}`), glob);
  assert.is(matching('[z-a]', true, 'a z'), '');
});

test('any text matches itself once it is escaped, and no glob throws', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab/*?[]!^-{},\\'.split('')) });
  const property = fc.property(text, fc.boolean(), (glob, crossesFolders) => {
    globMatcher(glob, { crossesFolders })(glob);
    return globMatcher(glob.replace(/./g, '\\$&'), { crossesFolders })(glob);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('globs that would keep a backtracking matcher busy for years', () => {
  for (const glob of ['*a'.repeat(50), '{a,a}'.repeat(100), `${'{'.repeat(5000)}a${'}'.repeat(5000)}`])
    assert.is(matching(`${glob}b`, true, 'a'.repeat(200)), '');
});

test.run();
