// Measures the built CLI beside its peers: `npm run bench -- [PART_OF_A_NAME…] [--runs N] [--keep DIR] [--list]`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ADMISSION_ROWS } from './admission.ts';
import { Bench, type Row } from './bench.ts';
import { DIFF_ROWS } from './diff.ts';
import { RENDER_ROWS } from './render.ts';
import { CHART_REVIEW_ROWS } from './review-charts.ts';
import { REVIEW_ROWS } from './review.ts';
import { SHORT_CUT_ROWS } from './short-cuts.ts';
import { hardware, HEADER, tableLine } from './table.ts';
import { TEMPLATE_TEST_ROWS } from './template-tests.ts';
import { VALIDATE_ROWS } from './validate.ts';

// The rows that start an API server come last, since even an idle one takes its share of the cores.
const ROWS = [
  ...RENDER_ROWS,
  ...SHORT_CUT_ROWS,
  ...TEMPLATE_TEST_ROWS,
  ...REVIEW_ROWS,
  ...CHART_REVIEW_ROWS,
  ...VALIDATE_ROWS,
  ...ADMISSION_ROWS,
  ...DIFF_ROWS,
];

/** A whole name selects only its row, so that `render-helm-10` is not also `render-helm-1000`. */
function select(filters: readonly string[]): Row[] {
  const selects = (filter: string, { name }: Row): boolean =>
    ROWS.some((row) => row.name === filter) ? name === filter : name.includes(filter);
  const unknown = filters.find((filter) => !ROWS.some((row) => selects(filter, row)));
  if (unknown !== undefined) throw new Error(`no row is named like ${unknown}; --list gives the names`);
  return ROWS.filter((row) => filters.length === 0 || filters.some((filter) => selects(filter, row)));
}

async function measure(rows: readonly Row[], runs: number, keep: string | undefined): Promise<void> {
  const root = keep === undefined ? mkdtempSync(join(tmpdir(), 'keelson-bench-')) : resolve(keep);
  const bench = new Bench(root, runs);
  console.log(`Medians of up to ${runs} interleaved runs, on ${hardware()}.\n\n${HEADER}`);
  for (const row of rows) {
    try {
      for (const figure of await row.measure(bench)) console.log(tableLine(figure));
    } catch (error) {
      console.error(`${row.name} failed: ${String(error)}`);
      process.exitCode = 1;
    }
  }
  await bench.stop();
  if (keep === undefined) rmSync(root, { recursive: true });
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '11' }, keep: { type: 'string' }, list: { type: 'boolean' } },
});
if (!/^[1-9]\d*$/.test(flags.runs)) throw new Error(`--runs takes a positive whole number, not ${flags.runs}`);
const rows = select(positionals);
if (flags.list) console.log(rows.map(({ name }) => name).join('\n'));
else await measure(rows, Number(flags.runs), flags.keep);
