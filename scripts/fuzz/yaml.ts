// Inputs on which the fast YAML reader and the full parser might disagree.
import { deepStrictEqual } from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/files/package.ts';
import { composeDocument } from '../../src/yaml/compose.ts';
import { readFast } from '../../src/yaml/fast.ts';
import type { Random } from '../differential/random.ts';
import { jumble, mutate, pick, several } from './text.ts';

const OFFSET = 7;

/** Throws if the fast reader takes a document and reads it differently. Says whether it took it. */
export function checkReadersAgree(text: string): boolean {
  const ended = text.endsWith('\n') ? text : `${text}\n`;
  // A stream is cut at these lines before either reader sees it.
  if (/^---/m.test(ended)) return false;
  const documents = readFast(ended, OFFSET);
  if (documents) deepStrictEqual({ documents, problems: [], aliased: 0 }, composeDocument(ended, OFFSET));
  return documents !== undefined;
}

export function documentsIn(stream: string): string[] {
  return stream.split(/^---.*\n/m);
}

/** The documents of the project's own YAML files, but for a chart's templates, which are not YAML yet. */
export function realDocuments(): string[] {
  return ['fixtures', 'templates'].flatMap((folder) =>
    readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(yaml|lock)$/.test(file) && !/chart\/templates\/|\.test\.yaml$/.test(file))
      .sort()
      .flatMap((file) => documentsIn(readFileSync(join(packagePath(folder), file), 'utf8'))),
  );
}

const YAML_PIECES = [
  ...'-:#\'"\\|>+[]{},?&*!%@`~=<.12a \n\t\r\u00a0\u3000\ufeff'.split(''),
  ...'  ,\n\n,\n ,\n  ,\n    ,- ,: ,:\n, #,...,|2,\\\n,\\x41,\\ud800,😀'.split(','),
];

/** Some lines of a real document, damaged. */
export function mutatedDocument(random: Random, documents: readonly string[]): string {
  const lines = pick(random, documents).split('\n');
  const start = random.below(lines.length);
  const margin = lines[start]!.search(/\S|$/);
  const excerpt = lines.slice(start, start + 1 + random.below(12));
  const end = excerpt.findIndex((line) => line.trim() !== '' && line.search(/\S/) < margin);
  return mutate(random, excerpt.slice(0, end < 0 ? undefined : end).join('\n'), YAML_PIECES);
}

/** A document in a mix of every style, mostly well formed. */
export function generatedDocument(random: Random): string {
  const text = collection(random, ' '.repeat(pick(random, [0, 0, 0, 2])), 3);
  return random.below(3) === 0 ? mutate(random, text, YAML_PIECES) : text;
}

const WORDS = ['a', 'b c', 'on', '1.10', '-x', 'a:b', 'a#b', 'é', '<<', '~', 'x-', 'a/b', "it's", 'p  q'];
const ESCAPES = ['\\n', '\\"', '\\\\', '\\ ', '\\t', '\\u00e9', '\\U0001F600', '\\_', '\\0'];

function collection(random: Random, margin: string, depth: number): string {
  const isList = random.below(3) === 0;
  const key = (): string => (random.below(4) === 0 ? `"${pick(random, WORDS)}"` : pick(random, WORDS));
  return several(random, 3, () => margin + (isList ? '-' : `${key()}:`) + value(random, margin, depth, isList)).join(
    '',
  );
}

/** What follows a dash or a key's colon, up to the end of its last line. */
function value(random: Random, margin: string, depth: number, isItem: boolean): string {
  const inner = margin + ' '.repeat(pick(random, [1, 2, 2, 2, 4]));
  const end = pick(random, ['\n', '\n', '\n', '  \n', ' # c\n', '\n\n', '\n# c\n', `\n${inner}# c\n`, `\n${inner}\n`]);
  const breaks = [`\n${inner}`, ` \n\n${inner} `];
  const lead = pick(random, [' ', ' ', ' ', '  ', end + inner]);
  switch (random.below(depth > 0 ? 10 : 6)) {
    case 0:
      return end;
    case 1:
      return lead + several(random, 3, () => pick(random, WORDS)).join(pick(random, [' ', ...breaks])) + end;
    case 2:
      return `${lead}"${jumble(random, [...WORDS, ...ESCAPES, ...breaks, ' ', '\n', `\\\n${inner}`], 4)}"${end}`;
    case 3:
      return `${lead}'${jumble(random, ['a', "''", '"', '\\', ' ', ': ', ' #', '\n', ...breaks], 4)}'${end}`;
    case 4:
      return blockScalar(random, inner);
    case 5:
      return lead + flow(random, inner, 2) + end;
    case 6:
      if (!isItem) return end + collection(random, margin, depth - 1);
      return ` ${collection(random, `${margin}  `, depth - 1).trimStart()}`;
    default:
      return end + collection(random, inner, depth - 1);
  }
}

function blockScalar(random: Random, margin: string): string {
  const header = pick(random, ['|', '>']) + pick(random, ['', '', '-', '+', '2', '1-', '+2', ' # c']);
  const line = (): string => pick(random, ['', ' ', margin, `${margin}  `]);
  const text = (): string => margin + pick(random, ['a', 'a', 'b: c ', '# d', '  e', '\tf', '- g']);
  const lines = several(random, 5, () => (random.below(3) === 0 ? line() : text())).slice(random.below(2));
  return ` ${[header, ...lines].join('\n')}\n`;
}

function flow(random: Random, margin: string, depth: number): string {
  if (depth === 0 || random.below(3) === 0) return pick(random, [...WORDS, '"a, b"', "'c'", '[]', '{}']);
  const gap = (): string => pick(random, ['', '', ' ', ' ', '\n', `\n${margin}`, ` # c\n${margin}`]);
  const isList = random.below(2) === 0;
  const key = (): string => (isList ? '' : pick(random, ['k: ', '"k":', "'k': ", 'k l:\n']));
  const entries = several(random, 3, () => gap() + key() + flow(random, margin, depth - 1) + gap());
  const inside = entries.join(',') + pick(random, ['', '', ',']);
  return isList ? `[${inside}]` : `{${inside}}`;
}
