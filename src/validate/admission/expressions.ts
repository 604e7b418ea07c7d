// Runs the expressions of one ValidatingAdmissionPolicy on one request.
import { celMap, isCelError, type CelValue } from '@bufbuild/cel';
import { compile, type Program } from '../../cel/program.ts';
import type { Plain } from '../../cel/shortcut.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { mapsAt, startsWith, textAt } from '../../util/field-path.ts';
import { mapValues, type Json, type JsonObject } from '../../util/json.ts';
import { toCelValue, withImplicitFields, type Observer } from './cel-input.ts';
import { isNamespaced, pluralOf, unknownNamespace, versionOf } from './matching.ts';
import { allocatesNodePorts } from './quota-usage.ts';
import type { AdmissionRequest } from './request.ts';

/** What an expression gives, the error that the server would get from it, or why neither is known. */
export type Outcome = { value: CelValue } | { error: string } | { unknown: string };

export const TOO_COSTLY = "it is past CEL's cost limit";
const ON_USER = 'it depends on the user';

/** The server allows an expression a million units, and takes about five for a loop's iteration, which is one here. */
const MAX_COST = 200_000;

/** Of the deepest input that is asked about, such as `object.spec.clusterIP`. */
const DEPTH = 3;
const HEAD = ['apiVersion', 'kind', 'metadata'];

/** Fields that the server or a controller fills in, with values that cannot be foreseen. */
const ASSIGNED: Record<string, string> = {
  '*': 'status metadata.uid metadata.creationTimestamp metadata.generation metadata.resourceVersion metadata.managedFields',
  Job: 'spec.selector',
  Pod: 'spec.priority spec.preemptionPolicy spec.overhead',
  PersistentVolumeClaim: 'metadata.finalizers',
  Service: 'spec.clusterIP spec.clusterIPs spec.ipFamilies spec.ipFamilyPolicy spec.healthCheckNodePort',
};

/** An expression, with what it reads directly and through the policy's variables. */
export class Expression {
  readonly text: string;
  readonly program: ReturnType<typeof compile>;
  /** The variables that it names. */
  readonly variables: ReadonlyMap<string, Expression>;
  readonly inputs: Program['inputs'];
  readonly #assigned: [kind: string, field: string][];
  /** A loop's variable reads it, which `inputs` does not follow. */
  readonly #namesNodePort: boolean;

  constructor(text: string, declared: ReadonlyMap<string, Expression>) {
    this.text = text;
    this.program = compile(text);
    const direct = 'inputs' in this.program ? this.program.inputs : [];
    const names = direct.filter(([root]) => root === 'variables').map(([, name]) => name);
    this.variables = new Map([...declared].filter(([name]) => names.includes(name) || names.includes(undefined)));
    // Where `spec` is `object.spec`, `variables.spec.type` reads `object.spec.type`.
    const aliased = direct.flatMap(([root, name, ...rest]) =>
      (root === 'variables' ? (declared.get(name!)?.inputs ?? []) : []).map((input) =>
        [...input, ...rest].slice(0, DEPTH),
      ),
    );
    const all = [...direct, ...aliased, ...[...this.variables.values()].flatMap((it) => it.inputs)];
    this.inputs = [...new Map(all.map((it) => [it.join('.'), it])).values()];
    this.#namesNodePort = /\bnodePort\b/.test(text) || [...this.variables.values()].some((it) => it.#namesNodePort);
    this.#assigned = Object.entries(ASSIGNED).flatMap(([kind, fields]) =>
      fields
        .split(' ')
        .filter((field) => ['object', 'oldObject'].some((root) => this.reads(root, ...field.split('.'))))
        .map((field): [string, string] => [kind, field]),
    );
  }

  reads(...path: string[]): boolean {
    return this.inputs.some((input) => startsWith(input, path));
  }

  get readsBody(): boolean {
    return this.inputs.some(
      ([root, field = '']) => (root === 'object' || root === 'oldObject') && !HEAD.includes(field),
    );
  }

  /** A field that it reads and that only the server knows. */
  assignedField(object: KubeObject): string | undefined {
    if (this.#namesNodePort && awaitsNodePort(object)) return 'nodePort';
    if (this.#assigned.length === 0) return undefined;
    return this.#assigned.find(([owner]) => owner === '*' || owner === object.kind)?.[1];
  }
}

/** Upstream: initNodePorts. */
function awaitsNodePort(object: KubeObject): boolean {
  return (
    object.kind === 'Service' &&
    allocatesNodePorts(object) &&
    mapsAt(object, 'spec', 'ports').some(({ nodePort }) => !nodePort)
  );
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
  readonly plain: JsonObject;
  readonly #observer: Observer | undefined;
  #converted: Record<string, CelValue> | undefined;

  /** `observer` is told what is read of `object`. */
  constructor(plain: JsonObject, observer?: Observer) {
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
    return new Inputs(plain);
  }

  get isObserved(): boolean {
    return this.#observer !== undefined;
  }

  get converted(): Record<string, CelValue> {
    const convert = (value: Json, name: string): CelValue =>
      toCelValue(value, name === 'object' ? this.#observer : undefined);
    return (this.#converted ??= mapValues(this.plain, convert));
  }

  with(more: JsonObject): Inputs {
    return new Inputs({ ...this.plain, ...more });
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
  readonly #request: AdmissionRequest;
  readonly #inputs: Inputs;
  #variables: Map<Expression, Outcome> | undefined;
  #plainVariables: Map<Expression, Plain> | undefined;

  constructor(request: AdmissionRequest, inputs: Inputs) {
    this.#request = request;
    this.#inputs = inputs;
  }

  /** A quick test. False says nothing. */
  isSurelyTrue(expression: Expression): boolean {
    return this.#plainValue(expression) === true && !expression.assignedField(this.#request.object);
  }

  evaluate(expression: Expression): Outcome {
    const { program } = expression;
    if ('error' in program) return { unknown: /\bauthorizer\b/.test(expression.text) ? ON_USER : program.error };
    const assigned = expression.assignedField(this.#request.object);
    if (assigned) return { unknown: `it reads ${assigned}, which the server fills in` };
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
    const result = program.run(inputs, budget);
    if (budget.left < 0) return { unknown: TOO_COSTLY };
    if (!isCelError(result)) return { value: result };
    const unknown = this.#unknownInput(expression);
    if (unknown) return { unknown };
    // The server may have an overload that is missing here.
    if (result.message.includes('no matching overload')) return { unknown: result.message };
    return failed ?? { error: result.message };
  }

  /** Undefined where only the full evaluator can tell. */
  #plainValue({ program, variables }: Expression): Plain {
    if ('error' in program) return undefined;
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

  #unknownInput(expression: Expression): string | undefined {
    const request = this.#request;
    if (expression.reads('authorizer') || expression.reads('request', 'userInfo')) return ON_USER;
    if (expression.reads('request', 'options') || expression.reads('request', 'uid')) return 'it depends on the client';
    const lacksName = isNamespaced(request) && request.namespace === '';
    const readsName = expression.reads('request', 'namespace') || expression.reads('object', 'metadata', 'namespace');
    const lacksObject = expression.reads('namespaceObject') && this.#inputs.plain.namespaceObject === undefined;
    return lacksObject || (lacksName && readsName) ? unknownNamespace(request) : undefined;
  }
}
