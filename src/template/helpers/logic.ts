import { isEqual } from '../../util/json.ts';
import type { TemplateValue } from '../ast.ts';
import { errorIn } from '../error.ts';
import { unionOf } from '../expression-schema.ts';
import { isSet, isTruthy } from '../value.ts';
import type { Arguments } from './arguments.ts';
import { helper, type CallSchemas, type Helper } from './helper.ts';

const anyArgument = { returns: ({ args }: CallSchemas) => unionOf(args) };

export const logicHelpers: Record<string, Helper> = {
  eq: helper('a b', areEqual),
  ne: helper('a b', (args) => !areEqual(args)),
  not: helper('value', (args) => !isTruthy(args.peek(0))),
  and: helper('a b…', (args) => firstOrLast(args, (value) => !isTruthy(value)), anyArgument),
  or: helper('a b…', (args) => firstOrLast(args, isTruthy), anyArgument),
  default: helper('value fallback…', (args) => firstOrLast(args, isSet), anyArgument),
  isSet: helper('value', (args) => isSet(args.peek(0))),
  nonEmpty: helper('value', nonEmpty, anyArgument),
  if: helper('condition then [else]', choose, { returns: ({ args }) => unionOf(args.slice(1)) }),
  typeOf: helper('value', (args) => typeOf(args.peek(0))),
  fail: helper('message… at=', fail),
};

function areEqual(args: Arguments): boolean {
  return isEqual(args.deep(0)?.value ?? null, args.deep(1)?.value ?? null);
}

/** The first argument that passes `test`, or else the last. Those after it are not evaluated. */
function firstOrLast(args: Arguments, test: (value: TemplateValue) => boolean): TemplateValue {
  for (let index = 0; ; index++) {
    const value = args.peek(index);
    if (index === args.count - 1 || test(value)) return value;
  }
}

function nonEmpty(args: Arguments): TemplateValue {
  const node = args.peek(0);
  return node?.value === false || isTruthy(node) ? node : undefined;
}

function choose(args: Arguments): TemplateValue {
  const isTrue = isTruthy(args.peek(0));
  args.host.context.trace?.noteCondition(args.call.args[0]!, isTrue);
  if (isTrue) return args.peek(1);
  return args.count === 3 ? args.peek(2) : undefined;
}

function typeOf(node: TemplateValue): string {
  if (!isSet(node)) return node === undefined ? 'unset' : 'null';
  if (typeof node.value === 'object') return Array.isArray(node.value) ? 'list' : 'map';
  return typeof node.value === 'bigint' ? 'number' : typeof node.value;
}

function fail(args: Arguments): never {
  const message = args.all((index) => args.text(index)).join('');
  throw errorIn(args.option('at') ?? args.call, 'template-fail', message);
}
