// The parser lacks the syntax of optionals and most of Kubernetes' macros. This turns them into what it has.
import { parse } from '@bufbuild/cel';
import { own } from '../util/json.ts';
import { argumentsOf, call, literal, nameOf, node, rewrite, type Expr } from './syntax.ts';

export const MARK = '__optional__';
/** Strings and comments come first, so that what they hold is ignored. */
const TOKENS =
  /[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\[^]|[^\\])*?\1|\/\/.*|(\.\s*\?\s*)|([[{,])\s*\?/g;

/** The two variables of a comprehension, bound around its body. */
const withBoth = (body: string): string => `LET(A, __pair__[0], LET(B, __pair__[1], ${body}))`;
const existsOne = `_pairs(T).exists_one(__pair__, ${withBoth('C')})`;
const mapped = (step: string): string => `_pairs(T).map(__pair__, ${withBoth(step)})`;
const filtered = (step: string): string => `_pairs(T).map(__pair__, ${withBoth('C')}, ${withBoth(step)})`;

/**
 * Each macro, by name and number of arguments, as CEL over its target `T` and its arguments `A` to `D`.
 * `LET(name, value, body)` binds a variable, and `_f` is the function `@f`, which no rule can name.
 */
const MACROS: Record<string, string> = {
  'all/3': `_pairs(T).all(__pair__, ${withBoth('C')})`,
  'exists/3': `_pairs(T).exists(__pair__, ${withBoth('C')})`,
  'existsOne/3': existsOne,
  'exists_one/3': existsOne,
  'transformList/3': mapped('C'),
  'transformList/4': filtered('D'),
  'transformMap/3': `_merged(${mapped('{A: C}')})`,
  'transformMap/4': `_merged(${filtered('{A: D}')})`,
  'transformMapEntry/3': `_merged(${mapped('C')})`,
  'transformMapEntry/4': `_merged(${filtered('D')})`,
  'sortBy/2': '_sortedByKey(T.map(A, [B, A]))',
  'optMap/2': '[T].unwrapOpt().map(A, B).first()',
  'optFlatMap/2': '[T].unwrapOpt().map(A, B).unwrapOpt().first()',
  // These two evaluate their argument only if they need it.
  'or/1': 'LET(__first__, T, __first__.hasValue() ? __first__ : A)',
  'orValue/1': 'LET(__first__, T, __first__.hasValue() ? __first__.value() : A)',
};

/** Parses an expression with its optional steps marked, in ways that are plain CEL. */
export function parseMarked(expression: string): Expr {
  const marked = expression.replace(TOKENS, (token, _quote, select?: string, opening?: string) => {
    if (select) return `.${MARK}`;
    return opening ? `${opening}${MARK} ? 0 : ` : token;
  });
  return parse(marked).expr;
}

export function expandMacros(root: Expr): Expr {
  return rewrite(root, (expr) => optionalSyntax(expr) ?? macro(expr));
}

/** `a.?b`, `a[?b]`, `[?a]` and `{?a: b}`. */
function optionalSyntax(expr: Expr): Expr | undefined {
  const { case: kind, value } = expr.exprKind;
  if (kind === 'selectExpr' && value.field.startsWith(MARK))
    return call('@optionalStep', value.operand!, literal(value.field.slice(MARK.length)));
  if (kind === 'listExpr' && value.elements.some(unmarked)) {
    value.elements = value.elements.map((item) => unmarked(item) ?? call('optional.of', item));
    return call('optional.unwrap', expr);
  }
  if (kind === 'structExpr') {
    const keys = value.entries.map(({ keyKind }) => (keyKind.case === 'mapKey' ? unmarked(keyKind.value) : undefined));
    if (!keys.some(Boolean)) return undefined;
    for (const [index, entry] of value.entries.entries()) {
      if (keys[index]) entry.keyKind = { case: 'mapKey', value: keys[index] };
      else entry.value = call('optional.of', entry.value!);
    }
    return call('@unwrapEntries', expr);
  }
  const [container, index] = argumentsOf('_[_]', expr) ?? [];
  const key = index && unmarked(index);
  return key && call('@optionalStep', container!, key);
}

/** The operand of `?a` in an index, a list or a map's key. */
export function unmarked(expr: Expr): Expr | undefined {
  const [condition, , operand] = argumentsOf('_?_:_', expr) ?? [];
  return nameOf(condition) === MARK ? operand : undefined;
}

export function isMacro({ exprKind }: Expr): boolean {
  const { case: kind, value } = exprKind;
  return kind === 'callExpr' && !!value.target && Object.hasOwn(MACROS, `${value.function}/${value.args.length}`);
}

function macro({ exprKind }: Expr): Expr | undefined {
  if (exprKind.case !== 'callExpr' || !exprKind.value.target) return undefined;
  const { function: name, target, args } = exprKind.value;
  const template = own(MACROS, `${name}/${args.length}`);
  if (template === undefined) return undefined;

  const operands: Record<string, Expr | undefined> = { T: target, A: args[0], B: args[1], C: args[2], D: args[3] };
  const variable = (operand: Expr | undefined): string => {
    const declared = nameOf(operand);
    if (declared === undefined) throw new Error(`a variable of ${name} must be a plain name`);
    return declared;
  };
  // An operand is copied, because a template may use it twice.
  return rewrite(parse(template).expr, (expr) => {
    const { case: kind, value } = expr.exprKind;
    if (kind === 'identExpr') return structuredClone(own(operands, value.name));
    if (kind === 'comprehensionExpr' && value.iterVar === 'A') value.iterVar = variable(operands.A);
    if (kind !== 'callExpr') return undefined;
    if (value.function === 'LET') return bind(variable(value.args[0]), value.args[1]!, value.args[2]!);
    return /^_\w+$/.test(value.function) ? call(value.function.replace('_', '@'), ...value.args) : undefined;
  });
}

/** As cel-go binds a variable: it is the accumulator of a loop over nothing. */
function bind(accuVar: string, accuInit: Expr, result: Expr): Expr {
  const nothing = node({
    case: 'listExpr',
    value: { $typeName: 'cel.expr.Expr.CreateList', elements: [], optionalIndices: [] },
  });
  const loop = { iterRange: nothing, iterVar: '', iterVar2: '', loopCondition: literal(''), loopStep: literal('') };
  return node({
    case: 'comprehensionExpr',
    value: { $typeName: 'cel.expr.Expr.Comprehension', ...loop, accuVar, accuInit, result },
  });
}
