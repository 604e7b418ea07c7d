import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openLiveState } from '../../src/live/state.ts';
import { Run } from '../../src/workspace/run.ts';
import { scratch, writeFiles } from '../support/scratch.js';

test('a run reads a file of live state once', async () => {
  const named = (name) => ({ 'live/default.json': { apiVersion: 'v1', kind: 'Namespace', metadata: { name } } });
  const cwd = scratch(named('first'));
  const nameIn = async (run) => {
    const state = await openLiveState([], 'live', undefined, run);
    return (await state.read([], [])).objects[0].metadata.name;
  };
  const run = new Run({ cwd });
  await nameIn(run);
  writeFiles(cwd, named('second'));
  assert.equal([await nameIn(run), await nameIn(new Run({ cwd }))], ['first', 'second']);
});

test.run();
