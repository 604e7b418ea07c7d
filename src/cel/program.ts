import { celEnv, plan, type CelResult, type CelValue } from '@bufbuild/cel';
import { memoised } from '../util/memoised.ts';
import { COLLECTIONS } from './collections.ts';
import { chargeTo, SPEND, type Budget } from './cost.ts';
import { FORMATS } from './formats.ts';
import { expandMacros, parseMarked } from './macros.ts';
import { NETWORK } from './network.ts';
import { OPTIONALS } from './optional.ts';
import { QUANTITY } from './quantity.ts';
import { REGEX } from './regex.ts';
import { SEMVER } from './semver.ts';
import { shortcutFor, type Plain, type Shortcut } from './shortcut.ts';
import { STRINGS } from './strings.ts';
import { argumentsOf, call, childrenOf, nameOf, type Expr } from './syntax.ts';
import { URLS } from './url.ts';
import { unescapeName } from './values.ts';

export interface Program {
  /** The fields below `self` that it reads, each as far as plain selections lead. */
  readonly reads: readonly (readonly string[])[];
  /** Each variable that it uses, with the fields that it selects: `['request', 'name']`. */
  readonly inputs: readonly (readonly string[])[];
  readonly usesOldSelf: boolean;
  run(variables: Record<string, CelValue>, budget: Budget): CelResult;
  /** The same on plain JSON. Undefined where only `run` can tell. */
  runPlain(variables: Record<string, Plain>, budget: Budget): Plain;
}

export interface CompileError {
  readonly error: string;
  /** It is not CEL, so the server refuses it too. */
  readonly isSyntaxError: boolean;
}

/** Calls whose result may be much larger than their arguments. */
const GROWING = new Set(['_+_', 'join', 'format', 'split']);
/** Calls that read all of an operand, whatever they return. */
const SCANNING = new Set(
  `@in contains indexOf lastIndexOf isSorted sum min max distinct sort reverse slice unwrap unwrapOpt
  intersects equivalent lowerAscii upperAscii`.split(/\s+/),
);
/** Operators that the evaluator knows without a function. */
const CONTROL = new Set(['_[_]', '_?_:_', '_&&_', '_||_', '@not_strictly_false']);
/** The names of types, and the namespaces of types and functions. */
const PREDECLARED = `bool bytes double dyn int list map null_type optional_type string type uint
  base64 cel cidr format google ip kubernetes lists math net optional sets strings`.split(/\s+/);

/** Kubernetes' own types, which are maps here. */
const OPAQUE_TYPES = ['kubernetes', 'net', 'optional_type'];

/** Upstream: `baseOpts` in apiserver's cel/environment, without the authorizer. */
const env = celEnv({
  funcs: [STRINGS, REGEX, COLLECTIONS, OPTIONALS, QUANTITY, URLS, FORMATS, NETWORK, SEMVER, SPEND].flat(),
});

/** A program, or why the expression cannot be evaluated here. */
export const compile = memoised((expression: string): Program | CompileError => {
  let root: Expr | undefined;
  try {
    root = parseMarked(expression);
    return build(expandMacros(root));
  } catch (error) {
    if (!root && expression.includes('`')) return { error: 'quoted names are not supported', isSyntaxError: false };
    return { error: (error as Error).message.split('\n')[0]!, isSyntaxError: !root };
  }
});

function build(root: Expr): Program {
  const chains: string[][] = [];
  const variables = new Set<string>();
  function inspect(expr: Expr): void {
    const chain = chainOf(expr);
    if (chain) return void chains.push(chain);
    const { exprKind } = expr;
    if (exprKind.case === 'callExpr') {
      const { function: name, target } = exprKind.value;
      const qualified = [...((target && chainOf(target)) ?? []), name].join('.');
      if (!CONTROL.has(name) && !isOfAuthorizer(expr) && !env.funcs.find(name) && !env.funcs.find(qualified))
        throw new Error(`the function ${name} is not supported`);
    }
    childrenOf(expr).forEach(inspect);
    if (exprKind.case === 'comprehensionExpr') {
      variables.add(exprKind.value.iterVar).add(exprKind.value.accuVar);
      meter(exprKind.value.iterRange!);
    }
    if (exprKind.case === 'callExpr' && SCANNING.has(exprKind.value.function))
      for (const operand of childrenOf(expr)) if (!PREDECLARED.includes(chainOf(operand)?.[0] ?? '')) meter(operand);
    // A macro appends to its result once per iteration, which was charged with its range.
    if (exprKind.case === 'callExpr' && GROWING.has(exprKind.value.function) && !isAccumulator(exprKind.value.args[0]))
      meter(expr);
  }
  inspect(root);
  const type = chains.find(([name]) => OPAQUE_TYPES.includes(name!) && !variables.has(name!));
  if (type) throw new Error(`the type ${type.join('.')} is not supported`);
  let evaluate: ReturnType<typeof plan> | undefined;
  let shortcut: Shortcut | undefined;
  return {
    reads: chains.filter(([variable]) => variable === 'self').map((chain) => chain.slice(1).map(unescapeName)),
    inputs: chains.filter(([name]) => !variables.has(name!) && !PREDECLARED.includes(name!)),
    usesOldSelf: chains.some(([variable]) => variable === 'oldSelf'),
    run(variables, budget) {
      chargeTo(budget);
      return (evaluate ??= plan(env, root))(variables);
    },
    runPlain(variables, budget) {
      chargeTo(budget);
      return (shortcut ??= shortcutFor(root, env))(variables);
    },
  };
}

/** Charges the size of an expression's result to the cost budget. */
function meter(expr: Expr): void {
  Object.assign(expr, call(SPEND.name, { ...expr }));
}

/** No run binds the authorizer, so such a call is an error, but only if it is reached. */
function isOfAuthorizer(expr: Expr): boolean {
  const target = expr.exprKind.case === 'callExpr' ? expr.exprKind.value.target : undefined;
  return target ? isOfAuthorizer(target) : chainOf(expr)?.[0] === 'authorizer';
}

function isAccumulator(expr: Expr | undefined): boolean {
  return nameOf(expr) === '@result';
}

/** `self.a.b` as its names. */
function chainOf(expr: Expr): string[] | undefined {
  const { exprKind } = expr;
  const [container, key] = argumentsOf('@optionalStep', expr) ?? [];
  const field = key?.exprKind.case === 'constExpr' ? key.exprKind.value.constantKind : undefined;
  if (field?.case === 'stringValue') return chainOf(container!)?.concat(field.value);
  if (exprKind.case === 'identExpr') return [exprKind.value.name];
  return exprKind.case === 'selectExpr' ? chainOf(exprKind.value.operand!)?.concat(exprKind.value.field) : undefined;
}
