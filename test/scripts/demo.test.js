import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diff } from '../../src/index.ts';

test('the demo shows the drift in its saved state, and nothing else', async () => {
  const { changes } = await diff({ path: 'fixtures/platform', live: 'fixtures/live/platform.yaml' });
  assert.equal(
    changes
      .filter(({ action }) => action !== 'unchanged')
      .map(({ name, fields }) => [name, ...fields.map(({ path }) => path.split('.').at(-1))]),
    [
      ['catalog', 'value', 'image'],
      ['tenant-a', 'replicas'],
    ],
    'run: npx tsx scripts/generate-demo-state.ts',
  );
});

test.run();
