import { celEnv, parse, plan, type CelResult, type CelValue } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { memoised } from '../util/memoised.ts';
import { COLLECTIONS } from './collections.ts';
import { chargeTo, METERED, SPEND, type Budget } from './cost.ts';
import { LIBRARY } from './library.ts';
import { NETWORK } from './network.ts';
import { OPTIONAL_STEP, optionalSelection, rewriteOptionals, restoreOptional } from './optional-syntax.ts';
import { SEMVER } from './semver.ts';
import { unescapeName } from './values.ts';

type Expr = ReturnType<typeof parse>['expr'];

export interface Program {
  /** The fields below `self` that it reads, each as far as plain selections lead. */
  readonly reads: readonly (readonly string[])[];
  /** Each variable that it uses, with the fields that it selects: `['request', 'name']`. */
  readonly inputs: readonly (readonly string[])[];
  readonly usesOldSelf: boolean;
  run(variables: Record<string, CelValue>, budget: Budget): CelResult;
}

export interface CompileError {
  readonly error: string;
  /** It is not CEL, so the server refuses it too. */
  readonly isSyntaxError: boolean;
}

/** CEL that the parser lacks: `[?a]`, `{?a: b}` and names in backticks. */
const UNPARSED = /[[{,]\s*\?|`/;
/** Calls whose result may be much larger than their arguments. */
const GROWING = new Set(['_+_', 'join', 'format', 'split']);
/** Calls that read all of an operand, whatever they return. */
const SCANNING = new Set(
  `@in contains find findAll indexOf lastIndexOf isSorted sum min max distinct sort reverse flatten
  intersects equivalent lowerAscii upperAscii`.split(/\s+/),
);
/** Operators that the evaluator knows without a function. */
const CONTROL = new Set(['_[_]', '_?_:_', '_&&_', '_||_', '@not_strictly_false']);
/** The names of types, and the namespaces of types and functions. */
const PREDECLARED = `bool bytes double dyn int list map null_type optional_type string type uint
  base64 cel cidr format google ip kubernetes lists math net optional sets strings`.split(/\s+/);

const env = celEnv({
  funcs: [...strings, ...COLLECTIONS, ...LIBRARY, ...NETWORK, ...SEMVER, OPTIONAL_STEP, ...METERED],
});

/** A program, or why the expression cannot be evaluated here. */
export const compile = memoised((expression: string) => tryToBuild(expression, []));

/** The same for a rule with `optionalOldSelf`, where a field of `oldSelf` is an optional too. */
export const compileWithOptionalOldSelf = memoised((expression: string) => tryToBuild(expression, ['oldSelf']));

function tryToBuild(expression: string, optionals: readonly string[]): Program | CompileError {
  let root: Expr | undefined;
  try {
    root = parse(rewriteOptionals(expression)).expr;
    restoreOptionals(root, optionals);
    return build(root);
  } catch (error) {
    if (!root && UNPARSED.test(expression))
      return { error: 'optional items and quoted names are not supported', isSyntaxError: false };
    return { error: (error as Error).message.split('\n')[0]!, isSyntaxError: !root };
  }
}

function restoreOptionals(expr: Expr, optionals: readonly string[]): void {
  for (const child of childrenOf(expr)) restoreOptionals(child, optionals);
  restoreOptional(expr, optionals);
}

function build(root: Expr): Program {
  const chains: string[][] = [];
  const declared = new Set(PREDECLARED);
  function inspect(expr: Expr): void {
    const chain = chainOf(expr);
    if (chain) return void chains.push(chain);
    const { exprKind } = expr;
    if (exprKind.case === 'callExpr') {
      const { function: name, target } = exprKind.value;
      const qualified = [...((target && chainOf(target)) ?? []), name].join('.');
      if (!CONTROL.has(name) && !env.funcs.find(name) && !env.funcs.find(qualified))
        throw new Error(`the function ${name} is not supported`);
    }
    childrenOf(expr).forEach(inspect);
    if (exprKind.case === 'comprehensionExpr') {
      declared.add(exprKind.value.iterVar).add(exprKind.value.accuVar);
      meter(exprKind.value.iterRange!);
    }
    if (exprKind.case === 'callExpr' && SCANNING.has(exprKind.value.function))
      for (const operand of childrenOf(expr)) if (!PREDECLARED.includes(chainOf(operand)?.[0] ?? '')) meter(operand);
    // A macro appends to its result once per iteration, which was charged with its range.
    if (exprKind.case === 'callExpr' && GROWING.has(exprKind.value.function) && !isAccumulator(exprKind.value.args[0]))
      meter(expr);
  }
  inspect(root);
  const evaluate = plan(env, root);
  return {
    reads: chains.filter(([variable]) => variable === 'self').map((chain) => chain.slice(1).map(unescapeName)),
    inputs: chains.filter(([name]) => !declared.has(name!)),
    usesOldSelf: chains.some(([variable]) => variable === 'oldSelf'),
    run(variables, budget) {
      chargeTo(budget);
      return evaluate(variables);
    },
  };
}

/** Charges the size of an expression's result to the cost budget. */
function meter(expr: Expr): void {
  const args = [{ ...expr }];
  expr.exprKind = { case: 'callExpr', value: { $typeName: 'cel.expr.Expr.Call', function: SPEND, args } };
}

function isAccumulator(expr: Expr | undefined): boolean {
  return expr?.exprKind.case === 'identExpr' && ['@result', '__result__'].includes(expr.exprKind.value.name);
}

/** `self.a.b` as its names. */
function chainOf(expr: Expr): string[] | undefined {
  const { exprKind } = expr;
  const selection = optionalSelection(expr);
  if (selection) return chainOf(selection[0])?.concat(selection[1]);
  if (exprKind.case === 'identExpr') return [exprKind.value.name];
  return exprKind.case === 'selectExpr' ? chainOf(exprKind.value.operand!)?.concat(exprKind.value.field) : undefined;
}

function childrenOf({ exprKind: { case: kind, value } }: Expr): Expr[] {
  switch (kind) {
    case 'selectExpr':
      return [value.operand!];
    case 'callExpr':
      return value.target ? [value.target, ...value.args] : value.args;
    case 'listExpr':
      return value.elements;
    case 'structExpr':
      return value.entries.flatMap(({ keyKind, value: item }) =>
        keyKind.case === 'mapKey' ? [keyKind.value, item!] : [item!],
      );
    case 'comprehensionExpr':
      return [value.iterRange!, value.accuInit!, value.loopCondition!, value.loopStep!, value.result!];
    default:
      return [];
  }
}
