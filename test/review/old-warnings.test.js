// What a review says of the warnings that the base already had.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, configMap, reviewChange } from '../support/review.js';

async function warningsAfter(files, change) {
  const { apps } = await reviewChange({ 'web.json': application('web', { path: 'web' }), ...files }, change);
  const findings = apps.flatMap((app) => app.findings);
  return findings.map(({ rule, file, inBase }) => `${inBase ? 'old' : 'new'} ${rule} ${file}`);
}

const pod = (...containers) => ({
  'web/pod.json': {
    apiVersion: 'v1',
    kind: 'PodTemplate',
    metadata: { name: 'web' },
    template: { spec: { containers: containers.map((it) => ({ image: 'a', ...it })) } },
  },
});

test('one empty file does not excuse another', async () => {
  const files = { 'web/a.yaml': configMap('a'), 'web/old.yaml': '' };
  assert.equal(await warningsAfter(files, { 'web/new.yaml': '' }), ['new not-a-manifest web/new.yaml']);
});

test('a repeated key stays old when its lines move, and is shown only if its file is edited', async () => {
  const repeated = `${configMap('a')}  key: again\n`;
  const files = { 'web/a.yaml': repeated };
  const moved = { 'web/a.yaml': `${configMap('b')}---\n${repeated}` };
  assert.equal(await warningsAfter(files, moved), ['old duplicate-key web/a.yaml']);
  assert.equal(await warningsAfter(files, { 'web/b.yaml': configMap('b') }), []);
});

test('a repeated key is old in a file that is renamed, and new in a second object', async () => {
  const repeated = (name) => `${configMap(name)}  key: again\n`;
  const files = { 'web/a.yaml': repeated('a') };
  const moved = { 'web/a.yaml': '# Moved.\n', 'web/b.yaml': repeated('a') };
  assert.equal(await warningsAfter(files, moved), ['old duplicate-key web/b.yaml']);
  assert.equal(await warningsAfter(files, { 'web/a.yaml': `${repeated('a')}---\n${repeated('b')}` }), [
    'old duplicate-key web/a.yaml',
    'new duplicate-key web/a.yaml',
  ]);
});

test('an edit to a file that Argo CD passes over says why nothing changes', async () => {
  const files = (value) => ({
    'web/a.yaml': configMap('a'),
    'web/b.yaml': configMap('b', value).replace(/kind.*/, ''),
  });
  assert.equal(await warningsAfter(files('old'), files('new')), ['old not-a-manifest web/b.yaml']);
});

test('an unknown field is a new warning if it is edited or copied, and not if it moves', async () => {
  const misspelt = { name: 'a', resource: { limits: { memory: '1Gi' } } };
  const after = (...containers) => warningsAfter(pod(misspelt), pod(...containers));
  assert.equal(await after({ ...misspelt, resource: {} }), ['new unknown-field web/pod.json']);
  assert.equal(await after(misspelt, { ...misspelt, name: 'b' }), ['new unknown-field web/pod.json']);
  assert.equal(await after({ name: 'b' }, { ...misspelt, image: 'b' }), []);
});

test.run();
