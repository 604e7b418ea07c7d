import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { freePorts } from '../../scripts/lib/daemons.ts';
import { eventually } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

test('a daemon and its folder go when its owner is killed outright', async () => {
  const [folder, [port]] = [scratch(), await freePorts(1)];
  const daemon = [process.execPath, '-e', `net.createServer().listen(${port}, '127.0.0.1')`];
  const script = `
    import { startDaemons } from '${new URL('../../scripts/lib/daemons.ts', import.meta.url).href}';
    startDaemons(${JSON.stringify(folder)}, [${JSON.stringify(daemon)}]);
    process.stdin.resume();`;
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
  await eventually('the daemon listens', () => isListening(port)).finally(() => owner.kill('SIGKILL'));
  await eventually('the folder is removed', () => !existsSync(folder));
  assert.not(await isListening(port));
});

test.run();
