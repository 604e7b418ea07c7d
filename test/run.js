// Runs each test file in its own process, one per core: `node test/run.js [PART_OF_A_PATH…]`.
// uvu exits 0 when a hook throws, when a non-Error is thrown and when no test ran, so its totals decide.
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const FILE_TIMEOUT_MS = 300_000;

function runFile(file) {
  const child = spawn(process.execPath, ['--import', 'tsx', file], {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: FILE_TIMEOUT_MS,
    env: { ...process.env, KUBECONFIG: join(import.meta.dirname, 'no-kubeconfig') },
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stderr.on('data', (chunk) => (output += chunk));
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, output })));
}

function tally({ code, output }) {
  const totals = /Total:\s+(\d+)\s+Passed:\s+(\d+)\s+Skipped:\s+(\d+)/.exec(stripVTControlCharacters(output));
  const [total, passed, skipped] = totals?.slice(1).map(Number) ?? [0, 0, 0];
  const broken = code !== 0 || total + skipped === 0;
  return { passed, skipped, failed: Math.max(total - passed, broken ? 1 : 0) };
}

const filters = process.argv.slice(2);
const queue = readdirSync('test', { recursive: true })
  .map((name) => join('test', name))
  .filter((file) => file.endsWith('.test.js'))
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
  .sort((a, b) => a.localeCompare(b));
const sum = { passed: 0, failed: 0, skipped: 0 };

async function work() {
  while (queue.length > 0) {
    const file = queue.shift();
    const started = performance.now();
    const result = await runFile(file);
    const counts = tally(result);
    for (const outcome of Object.keys(sum)) sum[outcome] += counts[outcome];
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    console.log(`${counts.failed ? 'FAIL' : 'ok  '} ${file} (${counts.passed} in ${seconds} s)`);
    if (counts.failed || counts.skipped) console.log(result.output);
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
console.log(`${sum.passed} passed, ${sum.failed} failed${sum.skipped ? `, ${sum.skipped} skipped` : ''}`);
process.exitCode = sum.failed > 0 || sum.passed === 0 ? 1 : 0;
