// Long runs over the parsers: `npm run fuzz -- [PART_OF_A_NAME…] [--seed N] [--count N]`.
// Each find belongs in test/fuzz.test.js once it is mended.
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
  const { accepted, finds } = await fuzz(TARGETS[name]!, seed, count);
  console.log(`${name}, seed ${seed}: ${accepted} inputs accepted, ${finds.length} finds`);
  for (const { input, fault } of finds) console.log(`  ${JSON.stringify(input)}\n${fault.replace(/^/gm, '    ')}`);
  if (finds.length > 0) process.exitCode = 1;
}
