import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { generatePathsFor, noticesChange, uncoveredPaths } from '../../../src/argocd/application/generate-paths.ts';
import { Dependencies } from '../../../src/workspace/dependencies.ts';

const reach = (...paths) => new Dependencies(new Set(paths));

test('the annotation lists the folder, and each outermost input beyond it', () => {
  assert.is(generatePathsFor('apps/a', reach('t/x.hbs', 'apps/a/keelson.lock', 't', 'apps/ab')), '.;/apps/ab;/t');
  assert.is(generatePathsFor('apps/a', reach('apps')), '/apps');
  assert.is(generatePathsFor('apps/a', reach('fleet/a;b/c.yaml')), '.;/fleet');
  assert.is(generatePathsFor('apps/a', reach('a;b.yaml')), '');
  assert.is(generatePathsFor('.', reach('keelson.yaml')), '');
});

test('an annotation covers what Argo CD would match', () => {
  const inputs = reach('apps/a/keelson.yaml', 'apps/a/keelson.lock', 'fleet/east.yaml', 't/web', 't/web/x.hbs');
  const cases = [
    [undefined, []],
    ['/', []],
    ['.; ../../fleet/ ;/t', []],
    ['.;/fleet/*.yaml;/t/web/*', []],
    ['.', ['fleet/east.yaml', 't/web']],
    ['keelson.yaml;/fleet;/t', ['apps/a/keelson.lock']],
    ['.;/flee;/t/*', ['fleet/east.yaml', 't/web/x.hbs']],
  ];
  for (const [annotation, missed] of cases) assert.equal(uncoveredPaths(annotation, ['apps/a'], inputs), missed);
});

test('one changed file under the annotation is enough, in any source', () => {
  const cases = [
    [undefined, ['base/a.yaml'], true],
    ['.', ['base/a.yaml'], false],
    ['.', ['base/a.yaml', 'extra/README.md'], true],
    ['../base', ['base/deep/a.yaml'], true],
    ['/ba?e/[a-c].yaml', ['base/a.yaml'], true],
    ['/base/**', ['base/deep/a.yaml'], false],
    ['/{base,web}/*', ['base/a.yaml'], false],
  ];
  for (const [annotation, files, isNoticed] of cases)
    assert.is(noticesChange(annotation, ['web', 'extra'], files), isNoticed, annotation);
});

test('a generated annotation covers its inputs, whatever their names', () => {
  const name = fc.constantFrom('a', 'b', 'a;b', 'a ', ' a', '*', '[a]', '..a');
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const property = fc.property(path, fc.array(path), (folder, paths) => {
    const inputs = reach(`${folder}/keelson.lock`, ...paths);
    assert.equal(uncoveredPaths(generatePathsFor(folder, inputs), [folder], inputs), []);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.run();
