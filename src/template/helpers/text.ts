import type { RE2JS } from '@bufbuild/re2';
import { costOfMatch } from '../../schema/pattern.ts';
import { NODE_SIZE } from '../../util/json.ts';
import { itemsOf, sourced, type Sourced } from '../../yaml/sourced.ts';
import { errorIn } from '../error.ts';
import { listOf, SCALAR } from '../expression-schema.ts';
import type { Arguments } from './arguments.ts';
import { helper, Lazy, type Helper } from './helper.ts';

// RE2 takes linear time whatever the pattern, and is what Kubernetes uses.
const re2 = new Lazy(() => import('@bufbuild/re2'));
const compiled = new WeakMap<object, RE2JS>();

export const textHelpers: Record<string, Helper> = {
  text: helper('part…', (args) =>
    joined(
      args,
      args.all((index) => args.text(index)),
      '',
    ),
  ),
  toString: helper('value', (args) => args.text(0)),
  join: helper('list separator', join),
  split: helper('text separator', split, { returns: () => listOf(SCALAR) }),
  trim: helper('text', (args) => args.text(0).trim()),
  trimPrefix: helper('text prefix', (args) => {
    const [text, prefix] = [args.text(0), args.text(1)];
    return text.startsWith(prefix) ? text.slice(prefix.length) : text;
  }),
  trimSuffix: helper('text suffix', (args) => {
    const [text, suffix] = [args.text(0), args.text(1)];
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  truncate: helper('text length', (args) => truncate(args.text(0), args.size(1))),
  replace: helper('text old new', (args) => joined(args, pieces(args, args.text(0)), args.text(2))),
  lower: helper('text', (args) => args.text(0).toLowerCase()),
  upper: helper('text', (args) => args.text(0).toUpperCase()),
  startsWith: helper('text prefix', (args) => args.text(0).startsWith(args.text(1))),
  endsWith: helper('text suffix', (args) => args.text(0).endsWith(args.text(1))),
  matches: helper('text pattern', matches, { needs: re2 }),
};

function joined(args: Arguments, parts: readonly string[], separator: string): string {
  args.reserve(parts.reduce((size, part) => size + part.length + separator.length, 0));
  return parts.join(separator);
}

function join(args: Arguments): string {
  const list = args.deep(0);
  if (!Array.isArray(list?.value)) throw args.wrongType(0, list, 'a list');
  const parts = itemsOf(list).map((item) => {
    if (typeof item.value !== 'object') return args.textOf(item, 0);
    throw errorIn(item, 'not-text', 'join needs strings, numbers or booleans, and this item is none');
  });
  return joined(args, parts, args.text(1));
}

/** The text between occurrences of the second argument. */
function pieces(args: Arguments, text: string): string[] {
  const separator = args.parsed(1, 'a text of one character or more', (it) => it || undefined);
  const parts = text.split(separator);
  args.reserve(parts.length * NODE_SIZE);
  return parts;
}

/** The parts keep the text's position, so that an error in one points there. */
function split(args: Arguments): Sourced {
  const node = args.peek(0);
  const text = args.textOf(node, 0);
  const parts = pieces(args, text);
  return args.listOf(text === '' ? [] : parts.map((part) => sourced(part, node!)));
}

/** Counts code points, so that no character is cut in half. */
function truncate(text: string, length: number): string {
  let end = 0;
  for (let count = 0; count < length && end < text.length; count++) end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  return text.slice(0, end);
}

function matches(args: Arguments): boolean {
  const [text, node] = [args.text(0), args.peek(1)];
  const pattern = args.textOf(node, 1);
  if (!compiled.has(node!)) {
    args.host.budget.spend('steps', pattern.length * NODE_SIZE, args.call);
    try {
      compiled.set(node!, re2.module.RE2JS.compile(pattern));
    } catch {
      throw errorIn(node!, 'invalid-value', 'this is not an RE2 pattern', 'RE2 has no lookaround or backreferences');
    }
  }
  const program = compiled.get(node!)!;
  args.host.budget.spend('steps', costOfMatch(program, text) / 4, args.call);
  return program.test(text);
}
