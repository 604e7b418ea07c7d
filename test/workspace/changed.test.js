import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { branchOf, configMap, remarksOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const FILES = { 'm/a.yaml': configMap('a'), 'm/b.yaml': configMap('b'), 'c.yaml': configMap('c') };

async function checked(cwd, ...paths) {
  const { report } = await keelsonJson(['validate', '--changed', ...paths], { cwd });
  return [report.objects, ...report.skipped.map(({ file }) => file)];
}

test('a folder stands for its files, and a link may lead into the repository', async () => {
  const { path } = branchOf(FILES);
  assert.equal([await checked(path, 'm'), await checked(path, '.')], [[2], [3]]);
  const link = join(scratch({}), 'link');
  symlinkSync(path, link);
  assert.equal(await checked(link, join(link, 'c.yaml')), [1]);
});

test('a path that leads nowhere is named, unless it was removed', async () => {
  const { path } = branchOf(FILES);
  rmSync(join(path, 'c.yaml'));
  assert.equal(await checked(path, 'c.yaml', 'm/x.yaml', '../x.yaml'), [0, 'm/x.yaml', '../x.yaml']);
  assert.equal(await checked(join(path, 'm'), 'm/a.yaml'), [0, 'm/a.yaml']);
  assert.is((await keelson(['validate', '--changed', 'm/a.yaml\nm/b.yaml'], { cwd: path })).code, 2);
});

test('a kustomization that still lists a removed file or folder is checked', async () => {
  const repo = branchOf({
    ...FILES,
    'm/kustomization.yaml': 'resources: [a.yaml, b.yaml]',
    'prod/kustomization.yaml': 'resources: [../m/]',
    'other/kustomization.yaml': 'resources: [generated.yaml]',
  });
  repo.git('mv', 'm/b.yaml', 'm/c.yaml');
  assert.is(
    await remarksOf(repo, 'validate', '--changed', 'm/c.yaml'),
    'warning m/kustomization.yaml:1: b.yaml does not exist',
  );
  repo.git('rm', '-rf', 'm');
  assert.is(
    await remarksOf(repo, 'validate', '--changed', 'c.yaml'),
    'warning prod/kustomization.yaml:1: ../m/ does not exist',
  );
});

test.run();
