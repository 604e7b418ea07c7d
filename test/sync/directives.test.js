import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { application } from '../support/review.js';
import { scratch } from '../support/scratch.js';

async function hintsFor(object) {
  const { findings } = await validate({ cwd: scratch({ 'a.json': object }) });
  return findings
    .filter(({ rule, severity }) => rule === 'argocd-directive' && severity === 'warning')
    .map(({ hint }) => hint);
}

for (const [name, value, hint] of [
  ['hook', 'PreSync, PostDelete'],
  ['hook', 'Sync,Presync', 'did you mean PreSync?'],
  ['hook', 'AfterRollback'],
  ['hook-delete-policy', 'hook-succeeded', 'did you mean HookSucceeded?'],
  ['sync-options', 'Prune=confirm, Replace=false,Later=true'],
  ['sync-options', 'Prune=False', 'did you mean Prune=false?'],
  ['sync-options', 'Prune=false Delete=false', 'write each option by itself, as in Prune=true'],
  ['compare-options', 'IgnoreExtranous', 'did you mean IgnoreExtraneous?'],
  ['sync-wave', '-1'],
  ['sync-wave', '${WAVE}'],
  ['sync-wave', 'l', 'write a whole number'],
  ['sync-option', 'Prune=false', 'did you mean argocd.argoproj.io/sync-options?'],
  ['something-new', 'a'],
  ['argoproj.io/sync-wave', '1', 'did you mean argocd.argoproj.io/sync-wave?'],
  ['argocd-image-updater.argoproj.io/image-list', 'a'],
]) {
  test(`${name}: ${value} is ${hint ? 'a slip' : 'no slip'}`, async () => {
    const annotations = { [name.includes('/') ? name : `argocd.argoproj.io/${name}`]: value };
    assert.equal(
      await hintsFor({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations } }),
      hint ? [hint] : [],
    );
  });
}

test('the sync options of an Application and of an ApplicationSet are checked', async () => {
  const app = application('a', { path: 'a' });
  app.spec.syncPolicy = { syncOptions: ['CreateNamspace=true', 'ServerSideApply=true', 'Replace={{replace}}'] };
  const set = { ...app, kind: 'ApplicationSet', spec: { generators: [], template: { metadata: {}, spec: app.spec } } };
  for (const object of [app, set]) assert.equal(await hintsFor(object), ['did you mean CreateNamespace=true?']);
});

test.run();
