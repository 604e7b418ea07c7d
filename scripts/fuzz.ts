// Long runs over the parsers: `npm run fuzz -- [PART_OF_A_NAME…] [--seed N] [--count N]`.
// Add each failing input to test/fuzz.test.js once it is fixed.
import { parseArgs } from 'node:util';
import { fuzz } from './fuzz/run.ts';
import { TARGETS } from './fuzz/targets.ts';
import { wholeNumber } from './lib/flags.ts';

const { values: flags, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '100000' } },
});
const [seed, count] = [wholeNumber('seed', flags.seed), wholeNumber('count', flags.count)];
const names = Object.keys(TARGETS).filter((name) => filters.length === 0 || filters.some((it) => name.includes(it)));
if (names.length === 0) throw new Error(`the targets are ${Object.keys(TARGETS).join(', ')}`);

for (const name of names) {
  const { accepted, failures } = await fuzz(TARGETS[name]!, seed, count);
  console.log(`${name}, seed ${seed}: ${accepted} inputs accepted, ${failures.length} failures`);
  for (const { input, error } of failures) console.log(`  ${JSON.stringify(input)}\n${error.replace(/^/gm, '    ')}`);
  if (failures.length > 0) process.exitCode = 1;
}
