// What the server finds wrong with a CRD's rule before it runs: its types and its cost. This is a part of what cel-go's
// checker does. It knows a type only where the schema or a literal states it, and never overestimates a cost.
import { childSchema, type Schema } from '../schema/schema.ts';
import { own } from '../util/json.ts';
import { isMacro, MARK, parseMarked, unmarked } from './macros.ts';
import { childrenOf, type Expr } from './syntax.ts';
import { unescapeName } from './values.ts';

/** The variables whose types are known. */
type Scope = Readonly<Record<string, Schema | undefined>>;

interface Estimate {
  schema?: Schema | undefined;
  cost: number;
}

export interface StaticCheck {
  /** CEL's name for the type of the result. */
  type: string | undefined;
  typeErrors: string[];
  /** The least that the server can estimate for one evaluation. */
  cost: number;
}

const MAX_REQUEST_BYTES = 3 * 1024 * 1024;

const TYPES: Record<string, string> = { integer: 'int', number: 'double', boolean: 'bool', array: 'list' };
const FORMATS: Record<string, string> = {
  byte: 'bytes',
  duration: 'duration',
  date: 'timestamp',
  'date-time': 'timestamp',
};
/** The shortest JSON of each type. */
const MIN_SIZES: Record<string, number> = { bool: 4, int: 1, double: 1, duration: 3, timestamp: 21 };

const BOOL: Schema = { type: 'boolean' };
const LITERALS: Record<string, Schema> = {
  stringValue: { type: 'string', maxLength: 0 },
  int64Value: { type: 'integer' },
  doubleValue: { type: 'number' },
  boolValue: BOOL,
};

const LOGIC = ['_&&_', '_||_', '!_'];
const ORDER = ['_<_', '_<=_', '_>_', '_>=_'];
const ARITHMETIC = ['_+_', '_-_', '_*_', '_/_', '_%_'];
const TESTS = [...LOGIC, ...ORDER, '_==_', '_!=_', '@in', 'matches', 'startsWith', 'endsWith'];
const ON_STRINGS = ['matches', 'startsWith', 'endsWith', 'find', 'findAll', 'lowerAscii', 'upperAscii', 'split'];
/** Calls that cost one unit, whatever they are given. */
const CONSTANT = ['!_', '@not_strictly_false', 'size'];

/** The expression must parse. */
export function checkStatically(expression: string, variables: Scope): StaticCheck {
  const typeErrors: string[] = [];

  function estimate(expr: Expr, scope: Scope): Estimate {
    const { case: kind, value } = expr.exprKind;
    if (kind === 'constExpr') return { schema: own(LITERALS, value.constantKind.case ?? ''), cost: 0 };
    if (kind === 'identExpr') return { schema: own(scope, value.name), cost: own(scope, value.name) ? 1 : 0 };
    if (kind === 'selectExpr') {
      const { schema, cost } = estimate(value.operand!, scope);
      const field = value.field.startsWith(MARK) ? undefined : fieldOf(schema, value.field);
      return value.testOnly ? { schema: BOOL, cost } : { schema: field, cost: cost + (field ? 1 : 0) };
    }
    if (kind === 'comprehensionExpr') {
      const range = estimate(value.iterRange!, scope);
      const inner = { ...scope, [value.iterVar]: range.schema?.items, [value.accuVar]: {} };
      const step = estimate(value.loopCondition!, inner).cost + estimate(value.loopStep!, inner).cost;
      return { cost: range.cost + maxSize(range.schema) * step };
    }
    if (kind === 'callExpr' && isMacro(expr)) return { cost: estimate(value.target!, scope).cost };

    const operands = childrenOf(expr).map((child) => estimate(child, scope));
    const costs = operands.map(({ cost }) => cost);
    const total = costs.reduce((sum, cost) => sum + cost, 0);
    if (kind !== 'callExpr') return { cost: total };
    const { function: name, args } = value;
    if (name === '_?_:_') return { cost: total - Math.min(costs[1]!, costs[2]!) };

    const [first, second] = operands.map(({ schema }) => schema);
    const error = typeError(name, first, second);
    if (error) typeErrors.push(error);
    const cost = total + costOfCall(name, first, second, args.at(-1));
    if (name === '_[_]') return { schema: unmarked(args[1]!) ? undefined : first?.items, cost };
    return { schema: TESTS.includes(name) ? BOOL : name === 'size' ? LITERALS.int64Value : undefined, cost };
  }

  const { schema, cost } = estimate(parseMarked(expression), variables);
  return { type: typeOf(schema), typeErrors, cost };
}

/** A resource's `metadata` is not as its CRD declares it. */
function fieldOf(schema: Schema | undefined, name: string): Schema | undefined {
  return name === 'metadata' ? undefined : childSchema(schema, unescapeName(name));
}

function typeOf(schema: Schema | undefined): string | undefined {
  if (typeof schema?.type !== 'string' || schema['x-kubernetes-int-or-string']) return undefined;
  return (schema.type === 'string' ? own(FORMATS, schema.format ?? '') : own(TYPES, schema.type)) ?? schema.type;
}

function typeError(name: string, first: Schema | undefined, second: Schema | undefined): string | undefined {
  const [a, b] = [typeOf(first), typeOf(name === '@in' ? second?.items : second)];
  const shown = name.replace(/[_@]/g, '');
  const wanted = LOGIC.includes(name) ? 'bool' : ON_STRINGS.includes(name) ? 'string' : undefined;
  const wrong = wanted && [a, b].find((type) => type !== undefined && type !== wanted);
  if (wrong) return `${shown} takes a ${wanted}, not ${wrong}`;
  if (name === 'size' && ['int', 'double', 'bool'].includes(a ?? '')) return `${a} has no size`;
  if (a === undefined || b === undefined || a === b) return undefined;
  const areAmong = (...types: string[]): boolean => types.includes(a) && types.includes(b);
  const mustAgree =
    ['_==_', '_!=_', '@in'].includes(name) ||
    (ORDER.includes(name) && !areAmong('int', 'double')) ||
    (ARITHMETIC.includes(name) && !areAmong('timestamp', 'duration'));
  return mustAgree ? `${shown} cannot take ${a} and ${b}` : undefined;
}

/** Upstream: `functionCost` in cel-go's checker. */
function costOfCall(name: string, first: Schema | undefined, second: Schema | undefined, last?: Expr): number {
  if (name === '@in') return second?.items ? maxSize(second) : 0;
  const pattern = last?.exprKind.case === 'constExpr' ? last.exprKind.value.constantKind : undefined;
  if (name === 'matches' && pattern?.case === 'stringValue')
    return Math.floor(maxSize(first) / 10) * Math.ceil(Array.from(pattern.value).length / 4);
  return CONSTANT.includes(name) ? 1 : 0;
}

/** The most characters, items or entries that a value can have. Upstream: `SchemaDeclType`. */
function maxSize(schema: Schema | undefined): number {
  const { items, additionalProperties: values, maxItems, maxProperties, maxLength } = schema ?? {};
  const room = MAX_REQUEST_BYTES - 2;
  if (items) return Number(maxItems ?? Math.floor(room / (minSize(items) + 1)));
  if (typeof values === 'object') return Number(maxProperties ?? Math.floor(room / (minSize(values) + 6)));
  if (typeOf(schema) !== 'string') return 0;
  return maxLength === undefined ? (schema!.enum ? 0 : room) : Number(maxLength) * 4;
}

function minSize(schema: Schema): number {
  const needed = Object.entries(schema.properties ?? {}).filter(
    ([name, field]) => schema.required?.includes(name) && field.default === undefined,
  );
  const least = own(MIN_SIZES, typeOf(schema) ?? 'int') ?? 2;
  return needed.reduce((sum, [name, field]) => sum + Buffer.byteLength(name) + minSize(field) + 4, least);
}

/** How often a value can occur in one object, given the lists and maps around it. Upstream: `getExpressionCost`. */
export function maxOccurrences(schema: Schema, limits: readonly (number | undefined)[]): number {
  if (limits.includes(undefined)) return Math.floor(MAX_REQUEST_BYTES / (minSize(schema) + 1));
  return limits.reduce<number>((product, limit) => product * limit!, 1);
}
