import { celFunc, celMethod, CelScalar, listType, type CelFunc } from '@bufbuild/cel';
import { RE2JS } from '@bufbuild/re2';
import { costOfMatch } from '../schema/pattern.ts';
import { memoised } from '../util/memoised.ts';
import { chargeForText } from './cost.ts';

const { BOOL, INT, STRING } = CelScalar;

type Prog = ReturnType<RE2JS['re2']>['prog'];

/** A partial match: the instruction that it has reached, and where it began. */
type Threads = Map<number, number>;

/** `InstOp` and `EmptyOp` of Go's regexp/syntax, as the library numbers them. */
const OP = { alt: 1, altMatch: 2, capture: 3, emptyWidth: 4, match: 6, nop: 7, rune: 8 };
const EDGE = { beginLine: 1, endLine: 2, beginText: 4, endText: 8, word: 16, noWord: 32 };

const compile = memoised((pattern: string) => RE2JS.compile(pattern));

function matches(text: string, pattern: string): boolean {
  const compiled = compile(pattern);
  chargeForText((costOfMatch(compiled, text) + pattern.length) / 2);
  return compiled.test(text);
}

/** As Go's `Regexp.FindAllString`. */
function findAll(this: string, pattern: string, most = -1n): string[] {
  if (!matches(this, pattern)) return [];
  const [{ prog }, characters] = [compile(pattern).re2(), Array.from(this)];
  const found: string[] = [];
  let previousEnd = -1;
  for (let from = 0; from <= characters.length && found.length !== Number(most);) {
    const match = firstMatch(prog, characters, from);
    if (!match) break;
    const [start, end] = match;
    // An empty match right after another does not count.
    if (end !== previousEnd) found.push(characters.slice(start, end).join(''));
    previousEnd = end;
    from = end === from ? end + 1 : end;
  }
  return found;
}

/** The library says whether a pattern matches but not where, so this runs its program: Pike's VM, in order of priority. */
function firstMatch(prog: Prog, characters: readonly string[], from: number): [number, number] | undefined {
  let match: [number, number] | undefined;
  let waiting: Threads = new Map();
  for (let at = from; at <= characters.length && (!match || waiting.size > 0); at++) {
    if (!match && !waiting.has(prog.start)) waiting.set(prog.start, at);
    const threads = followed(prog, waiting, edgesBetween(characters[at - 1], characters[at]));
    chargeForText(threads.size);
    waiting = new Map();
    for (const [pc, start] of threads) {
      const inst = prog.getInst(pc);
      if (inst.op === OP.match) {
        match = [start, at];
        break;
      }
      const advances = inst.op >= OP.rune && at < characters.length && inst.matchRune(characters[at]!.codePointAt(0)!);
      if (advances && !waiting.has(inst.out)) waiting.set(inst.out, start);
    }
  }
  return match;
}

/** The threads after every step that takes no character. */
function followed(prog: Prog, waiting: Threads, edges: number): Threads {
  const threads: Threads = new Map();
  const stack = [...waiting].reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [pc, start] = next;
    if (threads.has(pc)) continue;
    threads.set(pc, start);
    const { op, out, arg } = prog.getInst(pc);
    if (op === OP.alt || op === OP.altMatch) stack.push([arg, start], [out, start]);
    else if (op === OP.nop || op === OP.capture || (op === OP.emptyWidth && (arg & ~edges) === 0))
      stack.push([out, start]);
  }
  return threads;
}

function edgesBetween(before = '', after = ''): number {
  return (
    (before === '' ? EDGE.beginText | EDGE.beginLine : before === '\n' ? EDGE.beginLine : 0) |
    (after === '' ? EDGE.endText | EDGE.endLine : after === '\n' ? EDGE.endLine : 0) |
    (/\w/.test(before) === /\w/.test(after) ? EDGE.noWord : EDGE.word)
  );
}

/** CEL's `matches`, and Regex in apiserver's cel/library. */
export const REGEX: CelFunc[] = [
  celFunc('matches', [STRING, STRING], BOOL, matches),
  celMethod('matches', STRING, [STRING], BOOL, function (pattern) {
    return matches(this, pattern);
  }),
  celMethod('find', STRING, [STRING], STRING, function (pattern) {
    return findAll.call(this, pattern, 1n)[0] ?? '';
  }),
  celMethod('findAll', STRING, [STRING], listType(STRING), findAll),
  celMethod('findAll', STRING, [STRING, INT], listType(STRING), findAll),
];
