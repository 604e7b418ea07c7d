// Runs each test file in its own process: `node test/run.js [PART_OF_A_PATH…]`.
// uvu exits 0 when a hook throws, when a non-Error is thrown and when no test ran, so its totals decide.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { bundleTests } from './support/bundle.js';
import { scratch } from './support/scratch.js';

const FILE_TIMEOUT_MS = Number(process.env.TEST_TIMEOUT_SECONDS ?? 1200) * 1000;
const ENV = {
  ...process.env,
  KUBECONFIG: join(import.meta.dirname, 'no-kubeconfig'),
  KEELSON_CACHE_DIR: scratch(),
  // Servers and tools written in Go live for seconds here, so they need not collect garbage as eagerly.
  GOGC: '400',
};

const running = new Set();
process.on('exit', () => running.forEach(killGroup));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

/** Each file leads a process group, so that whatever it started ends with it. */
async function runFile(bundle) {
  const child = spawn(process.execPath, ['--enable-source-maps', bundle], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: ENV,
    detached: true,
  });
  running.add(child);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stderr.on('data', (chunk) => (output += chunk));
  const timer = setTimeout(() => {
    output += `\ntimed out after ${FILE_TIMEOUT_MS / 1000} s: TEST_TIMEOUT_SECONDS sets the limit\n`;
    killGroup(child);
  }, FILE_TIMEOUT_MS);
  child.on('exit', () => {
    clearTimeout(timer);
    killGroup(child);
    running.delete(child);
  });
  const [code] = await once(child, 'close');
  return { code, output };
}

function killGroup({ pid }) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Nothing of it is left.
  }
}

function tally({ code, output }) {
  const totals = /Total:\s+(\d+)\s+Passed:\s+(\d+)\s+Skipped:\s+(\d+)/.exec(stripVTControlCharacters(output));
  const [total, passed, skipped] = totals?.slice(1).map(Number) ?? [0, 0, 0];
  const broken = code !== 0 || total + skipped === 0;
  return { passed, skipped, failed: Math.max(total - passed, broken ? 1 : 0) };
}

// The slow files go first, so that no core is left waiting for one at the end.
const SLOW = ['test/e2e/argocd', 'test/e2e/install', 'test/deploy/sidecar', 'test/e2e/'];
const rankOf = (file) => [...SLOW, ''].findIndex((start) => file.startsWith(start));
const filters = process.argv.slice(2);
const queue = readdirSync('test', { recursive: true })
  .map((name) => join('test', name))
  .filter((file) => file.endsWith('.test.js'))
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
  .sort((a, b) => rankOf(a) - rankOf(b) || a.localeCompare(b));
const bundleOf = await bundleTests(queue);
const sum = { passed: 0, failed: 0, skipped: 0 };

async function work() {
  while (queue.length > 0) {
    const file = queue.shift();
    const started = performance.now();
    const result = await runFile(bundleOf(file));
    const counts = tally(result);
    for (const outcome of Object.keys(sum)) sum[outcome] += counts[outcome];
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    console.log(`${counts.failed ? 'FAIL' : 'ok  '} ${file} (${counts.passed} in ${seconds} s)`);
    if (counts.failed || counts.skipped) console.log(result.output);
  }
}

// One more than there are cores, since a file often waits for a server.
await Promise.all(Array.from({ length: availableParallelism() + 1 }, work));
console.log(`${sum.passed} passed, ${sum.failed} failed${sum.skipped ? `, ${sum.skipped} skipped` : ''}`);
process.exitCode = sum.failed > 0 || sum.passed === 0 ? 1 : 0;
