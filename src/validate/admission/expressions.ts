// Runs the expressions of one ValidatingAdmissionPolicy on one request.
import { celMap, isCelError, type CelValue } from '@bufbuild/cel';
import { compile, type Program } from '../../cel/program.ts';
import type { Plain } from '../../cel/shortcut.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt } from '../../util/field-path.ts';
import { mapValues, type Json, type JsonObject } from '../../util/json.ts';
import { toCelValue, withImplicitFields, type Observer } from './cel-input.ts';
import { isNamespaced, pluralOf, versionOf } from './matching.ts';
import type { AdmissionRequest } from './request.ts';
import { namesUnknownField, ON_USER, UNKNOWN_NAMESPACE, unknownFieldsOf } from './unknown-fields.ts';

/** What an expression gives, the error that the server would get from it, or why neither is known. */
export type Outcome = { value: CelValue } | { error: string } | { unknown: string };

export const TOO_COSTLY = "it is past CEL's cost limit";

/** The server allows an expression a million units, and takes about five for a loop's iteration, which is one here. */
const MAX_COST = 200_000;

const HEAD = ['apiVersion', 'kind', 'metadata'];

/** An operator on scalars that do not go together, such as a named port and a number. The server fails too. */
const MISMATCH = /overload for '_\W+_' applied to '\((int|double|string|bool), (int|double|string|bool)\)'/;

/** An expression, with what it reads directly and through the policy's variables. */
export class Expression {
  readonly text: string;
  readonly program: ReturnType<typeof compile>;
  /** The variables that it names. */
  readonly variables: ReadonlyMap<string, Expression>;
  readonly inputs: Program['inputs'];
  readonly mayReadUnknown: ReturnType<typeof namesUnknownField>;

  constructor(text: string, declared: ReadonlyMap<string, Expression>) {
    this.text = text;
    this.program = compile(text);
    const direct = 'inputs' in this.program ? this.program.inputs : [];
    const names = direct.filter(([root]) => root === 'variables').map(([, name]) => name);
    this.variables = new Map([...declared].filter(([name]) => names.includes(name) || names.includes(undefined)));
    const all = [...direct, ...[...this.variables.values()].flatMap((it) => it.inputs)];
    this.inputs = [...new Map(all.map((it) => [it.join('.'), it])).values()];
    this.mayReadUnknown = namesUnknownField(text);
  }

  reads(name: string): boolean {
    return this.inputs.some(([root]) => root === name);
  }

  get readsBody(): boolean {
    return this.inputs.some(
      ([root, field = '']) => (root === 'object' || root === 'oldObject') && !HEAD.includes(field),
    );
  }
}

/** A policy's variables by name. Each may use those before it. */
export function variablesOf(policy: KubeObject): Map<string, Expression> {
  const variables = new Map<string, Expression>();
  for (const it of mapsAt(policy, 'spec', 'variables'))
    variables.set(textAt(it, 'name'), new Expression(textAt(it, 'expression'), variables));
  return variables;
}

/** What an expression can read. What is not known is left out, so that reading it is an error. */
export class Inputs {
  readonly request: AdmissionRequest;
  readonly plain: JsonObject;
  /** Why the last unknown field that was asked for is not known. */
  missed: string | undefined;
  readonly #observer: Observer | undefined;
  #converted: Record<string, CelValue> | undefined;

  /** `observer` is told what is read of `object`. */
  constructor(request: AdmissionRequest, plain: JsonObject, observer?: Observer) {
    this.request = request;
    this.plain = plain;
    this.#observer = observer;
  }

  /** Without `readsBody`, no expression looks beyond the object's type and metadata. */
  static of(request: AdmissionRequest, namespaceObject: KubeObject | undefined, readsBody: boolean): Inputs {
    const { object, old } = request;
    const kind = readsBody ? request.kind : undefined;
    const plain: JsonObject = {
      object: withImplicitFields(object, kind),
      oldObject: old ? withImplicitFields(old, kind) : null,
      request: attributesOf(request),
      params: null,
    };
    if (namespaceObject || !isNamespaced(request)) plain.namespaceObject = namespaceObject ?? null;
    return new Inputs(request, plain);
  }

  get isObserved(): boolean {
    return this.#observer !== undefined;
  }

  get converted(): Record<string, CelValue> {
    if (this.#converted) return this.#converted;
    const unknown = unknownFieldsOf(this.request, this.plain);
    const onUnknown = (why: string): void => void (this.missed = why);
    const convert = (value: Json, name: string): CelValue =>
      toCelValue(value, {
        unknown,
        onUnknown,
        observer: name === 'object' ? this.#observer : undefined,
      });
    return (this.#converted = mapValues({ namespaceObject: UNKNOWN_NAMESPACE, ...this.plain }, convert));
  }

  with(more: JsonObject): Inputs {
    return new Inputs(this.request, { ...this.plain, ...more });
  }
}

function attributesOf(request: AdmissionRequest): JsonObject {
  const { apiVersion, kind: kindName, metadata } = request.object;
  const group = groupOf(apiVersion);
  const version = versionOf(apiVersion);
  const kind = { group, version, kind: kindName };
  const resource = { group, version, resource: pluralOf(request) };
  const operation = request.old ? 'UPDATE' : 'CREATE';
  const attributes: JsonObject = {
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    operation,
    dryRun: false,
  };
  const namespace = request.kind?.plural === 'namespaces' ? metadata.name : request.namespace;
  if (metadata.name) attributes.name = metadata.name;
  if (namespace) attributes.namespace = namespace;
  return attributes;
}

/** One evaluation of a policy: a request, one parameter, and the variables worked out so far. */
export class Activation {
  readonly #inputs: Inputs;
  #variables: Map<Expression, Outcome> | undefined;
  #plainVariables: Map<Expression, Plain> | undefined;

  constructor(inputs: Inputs) {
    this.#inputs = inputs;
  }

  /** A quick test. False says nothing. */
  isSurelyTrue(expression: Expression): boolean {
    return this.#plainValue(expression) === true;
  }

  evaluate(expression: Expression): Outcome {
    const { program } = expression;
    if ('error' in program) return { unknown: /\bauthorizer\b/.test(expression.text) ? ON_USER : program.error };
    const quick = this.#inputs.isObserved ? undefined : this.#plainValue(expression);
    if (typeof quick === 'boolean') return { value: quick };

    // A variable that fails is left out, so it fails only an expression that needs its value.
    let inputs = this.#inputs.converted;
    let failed: Outcome | undefined;
    if (expression.variables.size > 0) {
      const values = new Map<string, CelValue>();
      for (const [name, variable] of expression.variables) {
        const outcome = this.#variable(variable);
        if ('value' in outcome) values.set(name, outcome.value);
        else if (!failed || 'unknown' in outcome) failed = outcome;
      }
      inputs = { ...inputs, variables: celMap(values) };
    }

    const budget = { left: MAX_COST };
    this.#inputs.missed = undefined;
    const result = program.run(inputs, budget);
    if (budget.left < 0) return { unknown: TOO_COSTLY };
    if (!isCelError(result)) return { value: result };
    const unknown = this.#inputs.missed ?? (expression.reads('authorizer') ? ON_USER : undefined);
    if (unknown) return { unknown };
    // The server may have an overload that is missing here.
    const { message } = result;
    if (message.includes('no matching overload') && !MISMATCH.test(message)) return { unknown: message };
    return failed ?? { error: message };
  }

  /** Undefined where only the full evaluator can tell. */
  #plainValue(expression: Expression): Plain {
    const { program, variables } = expression;
    if ('error' in program || expression.mayReadUnknown?.(this.#inputs.request)) return undefined;
    if (variables.size === 0) return program.runPlain(this.#inputs.plain, { left: MAX_COST });
    const known = (this.#plainVariables ??= new Map());
    const values: Record<string, Plain> = {};
    for (const [name, variable] of variables) {
      if (!known.has(variable)) known.set(variable, this.#plainValue(variable));
      values[name] = known.get(variable);
      if (values[name] === undefined) return undefined;
    }
    return program.runPlain({ ...this.#inputs.plain, variables: values }, { left: MAX_COST });
  }

  #variable(variable: Expression): Outcome {
    this.#variables ??= new Map();
    return this.#variables.get(variable) ?? this.#variables.set(variable, this.evaluate(variable)).get(variable)!;
  }
}
