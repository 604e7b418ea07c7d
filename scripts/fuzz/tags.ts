// Handlebars tags, written well and badly, to hold the fast reader of tags to Handlebars' own parser.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/files/package.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { parseFast } from '../../src/template/fast-tags.ts';
import { HandlebarsFile } from '../../src/template/handlebars.ts';
import type { Random } from '../differential/random.ts';
import { mutate, pick, several } from './text.ts';

const PATHS = 'a·a.b·a-b.c_d·this·this.a·./a·../a·../../a.b·@key·@../index·as·else·elsewhere·$a·trueish·thisOne'.split(
  '·',
);
const LITERALS = `1·-2.50·007·true·false·null·undefined·""·"a }} b"·"\\""·'it\\'s'·"\\\\"·'"'·"é😀\n"`.split('·');
const SLIPS =
  '{{·}}·{·}·~·#·/·>·!·--·^·&·*·@·(·)·=·|·as |·.·..·[·]·"·\'·\\· ·\n·\t·\u00a0·else·{{else}}·{{/if}}·this·null·true·0·-·é'.split(
    '·',
  );

export function builtInFiles(): string[] {
  const folder = packagePath('templates');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.hbs'));
  return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
}

export function generatedTags(random: Random): string {
  const text = body(random, 2);
  return random.below(3) === 0 ? text : mutate(random, text, SLIPS);
}

export function mutatedTags(random: Random, files: readonly string[]): string {
  return mutate(random, pick(random, files), SLIPS);
}

function body(random: Random, depth: number): string {
  const tag = (inside: string): string =>
    `{{${pick(random, ['', '', '~'])}${inside}${pick(random, ['', '', '~', ' ', '\n~'])}}}`;
  const block = (): string => {
    const name = pick(random, ['if', 'each', 'a.b', 'undefined', '"if"']);
    const opening = (): string => `${name}${argumentsOf(random, 1)}${pick(random, ['', '', ' as |x|', ' as |x y|'])}`;
    const others = [`else ${opening()}`, ' else'].filter(() => random.below(3) === 0);
    return [`#${opening()}`, ...others].map((it) => tag(it) + body(random, depth - 1)).join('') + tag(`/${name}`);
  };
  const statements = [
    (): string => pick(random, ['a: b\n', ' ', '} ', '😀', '\n']),
    (): string => tag(pick(random, ['', ' ', '> ']) + pick(random, [...PATHS, ...LITERALS]) + argumentsOf(random, 2)),
    (): string => tag(pick(random, ['! note', '!-- a }} b --', '!--'])),
    ...(depth > 0 ? [block] : []),
  ];
  return several(random, 3, () => pick(random, statements)()).join('');
}

function argumentsOf(random: Random, depth: number): string {
  const expression = (): string =>
    depth > 0 && random.below(4) === 0
      ? `(${pick(random, PATHS)}${argumentsOf(random, depth - 1)})`
      : pick(random, pick(random, [PATHS, LITERALS]));
  const some = (make: () => string): string => several(random, 3, make).slice(1).join('');
  return (
    some(() => pick(random, [' ', '\n  ']) + expression()) +
    some(() => ` ${pick(random, ['k', 'true'])}=${expression()}`)
  );
}

/** Whatever the fast reader takes, Handlebars must take too, and make the same of. */
export function checkParsersAgree(text: string): boolean {
  if (!parseFast(text)) return false;
  const source = new SourceText('input', text);
  assert.deepEqual(outline(new HandlebarsFile(source)), outline(new HandlebarsFile(source, { inFull: true })));
  return true;
}

const READ = 'type body path name params hash pairs key value program inverse blockParams escaped data depth parts';

/** All that `parse.ts` reads of a tree. */
function outline(file: HandlebarsFile): unknown {
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (typeof value !== 'object' || value === null) return value;
    const node = value as hbs.AST.Node & Record<string, unknown>;
    const fields = Object.fromEntries(READ.split(' ').map((key) => [key, visit(node[key])]));
    if ('body' in node || 'pairs' in node) return { ...fields, type: undefined };
    const { start, end } = file.spanOf(node);
    if (node.type === 'BlockStatement') return { ...fields, start };
    if (node.type === 'CommentStatement') return { type: node.type, start, end };
    return { ...fields, start, end, original: node.type !== 'ContentStatement' && node.original };
  };
  return visit(file.program);
}
