import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN } from '../support/cli.js';
import { eventually } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`${signal} ends a running tool, and leaves no values on disk`, async () => {
    const [TMPDIR, note] = [scratch({}), join(scratch({ pid: '' }), 'pid')];
    // A real helm cannot be made to wait.
    const cwd = scratch({
      'bin/helm': `#!/bin/sh\necho $$ > ${note}\nexec /bin/sleep 60\n`,
      'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'keelson.yaml': { version: 1, components: { web: { helm: { chart: './web' }, values: { password: 'a' } } } },
    });
    chmodSync(join(cwd, 'bin/helm'), 0o755);
    const child = spawn(process.execPath, [BIN, 'render'], { cwd, env: { PATH: join(cwd, 'bin'), TMPDIR } });
    const pid = await eventually('helm runs', () => readFileSync(note, 'utf8').trim());
    assert.is(readdirSync(TMPDIR).length, 1);
    child.kill(signal);
    assert.equal([await once(child, 'exit'), readdirSync(TMPDIR)], [[null, signal], []]);
    await eventually('helm has ended', () => !isRunning(pid));
  });
}

/** An orphan that has ended may not have been reaped yet. */
function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

test.run();
