import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render } from '../../src/index.ts';
import { hasSyncOption, SYNC_OPTIONS } from '../../src/sync/options.ts';
import { forbidsDowngrade, ignoredPointers, isCreateOnce, isPartial, skippedRules } from '../../src/sync/ownership.ts';
import { errorsOf } from '../support/apps.js';
import { scratch, text } from '../support/scratch.js';

const annotated = (annotations) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations } });

const partial = (options) => text`
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: theirs
    annotations:
      keelson/partial: "true"
      ${options === undefined ? '' : `${SYNC_OPTIONS}: ${options}`}
`;

async function renderedOptions(files) {
  const { objects } = await render({ cwd: scratch(files) });
  return objects[0].metadata.annotations[SYNC_OPTIONS];
}

test('a switch is on only when it is "true"', () => {
  const readers = { 'create-once': isCreateOnce, partial: isPartial, 'no-downgrade': forbidsDowngrade };
  for (const [name, read] of Object.entries(readers)) {
    const answers = ['true', 'false', undefined].map((value) => read(annotated({ [`keelson/${name}`]: value })));
    assert.equal(answers, [true, false, false]);
    assert.is(read(annotated(null)), false);
  }
});

test('lists are trimmed, and hold no empty or repeated item', () => {
  const object = annotated({
    'keelson/ignore': '/spec/replicas, /data/a~1b,',
    'keelson/skip-rules': 'a,\nb,a',
    [SYNC_OPTIONS]: 'Prune=false , replace=true',
  });
  assert.equal(ignoredPointers(object), ['/spec/replicas', '/data/a~1b']);
  assert.equal(skippedRules(object), ['a', 'b']);
  assert.equal(skippedRules(annotated()), []);
  assert.equal([hasSyncOption(object, 'Prune=false'), hasSyncOption(object, 'Replace=true')], [true, false]);
});

test('a partial object is protected, wherever it comes from', async () => {
  const app = (source) => `version: 1\ncomponents: {a: {${source}}}\n`;
  for (const files of [
    { 'a.yaml': partial() },
    { 'keelson.yaml': app('manifests: [./a.yaml]'), 'a.yaml': partial() },
    { 'keelson.yaml': app('template: ./t'), 't/values.schema.yaml': 'type: object', 't/a.yaml.hbs': partial() },
  ]) {
    assert.is(await renderedOptions(files), 'ServerSideApply=true,Prune=false,Delete=false');
  }
});

test('it keeps its own options, and a second render changes nothing', async () => {
  const once = await renderedOptions({ 'a.yaml': partial('Validate=false, Prune=false') });
  assert.is(once, 'Validate=false,Prune=false,ServerSideApply=true,Delete=false');
  assert.is(await renderedOptions({ 'a.yaml': partial(once) }), once);
});

test('other objects are left alone', async () => {
  assert.is(await renderedOptions({ 'a.json': annotated({ [SYNC_OPTIONS]: ' Replace=true' }) }), ' Replace=true');
});

test('an option that undoes the protection is refused', async () => {
  for (const option of ['Replace=true', 'Force=true', 'ServerSideApply=false', 'Prune=confirm', 'Delete=confirm']) {
    const errors = await errorsOf({ 'a.yaml': partial(option) }, { path: 'a.yaml' });
    assert.is(errors.length, 1);
    assert.match(errors[0], `a.yaml:7:38 partial-sync-option: ${option} would let Argo CD`);
  }
});

test.run();
