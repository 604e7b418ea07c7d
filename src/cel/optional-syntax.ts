// The parser does not know `a.?b` and `a[?b]`. They are rewritten as CEL that it does know, and then turned into calls.
import { celFunc, CelScalar, isCelList, isCelMap, type parse, type CelList, type CelValue } from '@bufbuild/cel';
import { contentOf, isOpaque, optional } from './opaque.ts';

type Expr = ReturnType<typeof parse>['expr'];

const MARK = '__optional__';
/** Strings and comments come first, so that what they hold is ignored. */
const TOKENS =
  /[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\[^]|[^\\])*?\1|\/\/.*|(\.\s*\?\s*)|(?<=[\w)\]}])(?<!\bin)(\[\s*\?)/g;

export const OPTIONAL_STEP = celFunc('@optionalStep', [CelScalar.DYN, CelScalar.DYN], CelScalar.DYN, (from, key) => {
  const container = isOpaque('optional', from) ? [...(contentOf('optional', from) as CelList)][0] : from;
  return optional(container === undefined ? undefined : (lookUp(container, key) ?? undefined));
});

function lookUp(container: CelValue, key: CelValue): CelValue | undefined {
  if (isCelList(container) && typeof key === 'bigint') return container.get(Number(key));
  if (isCelMap(container) && (typeof key === 'string' || typeof key === 'bigint')) return container.get(key);
  throw new Error('found no matching overload: expected a map or list');
}

export function rewriteOptionals(expression: string): string {
  return expression.replace(TOKENS, (token, _quote, select?: string, index?: string) => {
    if (select) return `.${MARK}`;
    return index ? `[${MARK} ? 0 : ` : token;
  });
}

/** Turns a rewritten step, and any step after one, into a call. Its operand must have been turned already. */
export function restoreOptional(expr: Expr, optionals: readonly string[]): void {
  const { exprKind } = expr;
  if (exprKind.case === 'selectExpr') {
    const { operand, field, testOnly } = exprKind.value;
    if (!field.startsWith(MARK) && !isOptional(operand!, optionals)) return;
    const step = call(OPTIONAL_STEP.name, [operand!, text(expr, field.replace(MARK, ''))]);
    expr.exprKind = testOnly ? call('hasValue', [], { ...expr, exprKind: step }) : step;
  } else if (exprKind.case === 'callExpr' && exprKind.value.function === '_[_]') {
    const [operand, index] = exprKind.value.args as [Expr, Expr];
    const marked = markedIndex(index);
    if (marked || isOptional(operand, optionals)) expr.exprKind = call(OPTIONAL_STEP.name, [operand, marked ?? index]);
  }
}

/** The operand and field of `a.?b`. */
export function optionalSelection({ exprKind }: Expr): [Expr, string] | undefined {
  if (exprKind.case !== 'callExpr' || exprKind.value.function !== OPTIONAL_STEP.name) return undefined;
  const [operand, { exprKind: key }] = exprKind.value.args as [Expr, Expr];
  const constant = key.case === 'constExpr' ? key.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? [operand, constant.value] : undefined;
}

function markedIndex({ exprKind }: Expr): Expr | undefined {
  if (exprKind.case !== 'callExpr' || exprKind.value.function !== '_?_:_') return undefined;
  const [{ exprKind: condition }, , index] = exprKind.value.args as [Expr, Expr, Expr];
  return condition.case === 'identExpr' && condition.value.name === MARK ? index : undefined;
}

function isOptional({ exprKind }: Expr, variables: readonly string[]): boolean {
  if (exprKind.case === 'identExpr') return variables.includes(exprKind.value.name);
  return exprKind.case === 'callExpr' && [OPTIONAL_STEP.name, 'or'].includes(exprKind.value.function);
}

function call(name: string, args: Expr[], target?: Expr): Expr['exprKind'] {
  return {
    case: 'callExpr',
    value: { $typeName: 'cel.expr.Expr.Call', function: name, args, ...(target && { target }) },
  };
}

function text(like: Expr, value: string): Expr {
  const constantKind = { case: 'stringValue', value } as const;
  return { ...like, exprKind: { case: 'constExpr', value: { $typeName: 'cel.expr.Constant', constantKind } } };
}
