// The README's picture: the coloured output of the demo's diff, as SVG.
import { stripVTControlCharacters } from 'node:util';
import { wrap } from '../../src/util/wrap.ts';

export const DIFF_PICTURE = 'docs/diff.svg';
export const DEMO_DIFF = ['diff', 'fixtures/platform', '--live', 'fixtures/live/platform.yaml'];

/** By ANSI code. The picture brings its own background, so it suits a light page and a dark one. */
const STYLES: Record<string, string> = {
  1: 'font-weight="bold" fill="#ffffff"',
  2: 'fill="#9198a1"',
  31: 'fill="#ff7b72"',
  32: 'fill="#56d364"',
  33: 'fill="#e3b341"',
  34: 'fill="#79c0ff"',
  35: 'fill="#d2a8ff"',
};
const ESCAPE = '\u001b';
const COLOURED = new RegExp(`${ESCAPE}\\[(\\d+)m(.*?)${ESCAPE}\\[0m`, 'g');
const [COLUMN, ROW, MARGIN] = [8.5, 20, 20];
const MOST_COLUMNS = 80;

export async function diffPicture(): Promise<string> {
  const printed = [`$ keelson ${DEMO_DIFF.join(' ')}`, ...(await colouredOutput()).trimEnd().split('\n')];
  const lines = printed.flatMap((line) => (columnsOf(line) > MOST_COLUMNS ? wrap(line, MOST_COLUMNS) : line));
  const width = Math.ceil(Math.max(...lines.map(columnsOf)) * COLUMN) + 2 * MARGIN;
  const height = lines.length * ROW + 2 * MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<rect x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="8" fill="#151b23" stroke="#3d444d"/>
<g font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#d1d7e0">
${lines.map(textElement).join('\n')}
</g>
</svg>
`;
}

function columnsOf(line: string): number {
  return stripVTControlCharacters(line).length;
}

async function colouredOutput(): Promise<string> {
  const { runProgram } = await import('../../src/cli/program.ts');
  let output = '';
  const out = { write: (text: string) => (output += text), isTTY: true };
  await runProgram(DEMO_DIFF, { cwd: process.cwd(), variables: {}, stdin: async () => '', out, err: out });
  return output;
}

function textElement(line: string, row: number): string {
  const spans = line
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replace(COLOURED, (_, code: string, text: string) => `<tspan ${STYLES[code]}>${text}</tspan>`);
  return `<text x="${MARGIN}" y="${MARGIN + (row + 0.75) * ROW}" xml:space="preserve">${spans}</text>`;
}
