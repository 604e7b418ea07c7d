// Runs the expressions of one ValidatingAdmissionPolicy on one request.
import { celMap, isCelError, type CelValue } from '@bufbuild/cel';
import { compile, type Program } from '../../cel/program.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import type { SchemaCatalog } from '../../schema/catalog.ts';
import { formatPath, mapsAt, startsWith, textAt } from '../../util/field-path.ts';
import { own, type JsonObject } from '../../util/json.ts';
import { celInput, type Observer } from './cel-input.ts';
import { isNamespaced, pluralOf, unknownNamespace } from './matching.ts';
import type { AdmissionRequest } from './request.ts';

/** What an expression gives, the error that the server would get from it, or why neither is known. */
export type Outcome = { value: CelValue } | { error: string } | { unknown: string };

export const TOO_COSTLY = "it is past CEL's cost limit";

/** The server allows an expression a million units, and takes about five for a loop's iteration, which is one here. */
const MAX_COST = 200_000;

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
  readonly #assigned = new Map<string, string | undefined>();

  constructor(text: string, declared: ReadonlyMap<string, Expression>) {
    this.text = text;
    this.program = compile(text);
    const direct = 'inputs' in this.program ? this.program.inputs : [];
    const names = direct.filter(([root]) => root === 'variables').map(([, name]) => name);
    this.variables = new Map([...declared].filter(([name]) => names.includes(name) || names.includes(undefined)));
    const all = [...direct, ...[...this.variables.values()].flatMap((it) => it.inputs)];
    this.inputs = [...new Map(all.map((it) => [it.join('.'), it])).values()];
  }

  reads(...path: string[]): boolean {
    return this.inputs.some((input) => startsWith(input, path));
  }

  /** A field that it reads and that only the server knows. */
  assignedField(kind: string): string | undefined {
    if (!this.#assigned.has(kind)) {
      const fields = `${ASSIGNED['*']} ${own(ASSIGNED, kind) ?? ''}`.trim().split(' ');
      const isRead = (field: string): boolean =>
        ['object', 'oldObject'].some((it) => this.reads(it, ...field.split('.')));
      this.#assigned.set(kind, fields.find(isRead));
    }
    return this.#assigned.get(kind);
  }
}

/** A policy's variables by name. Each may use those before it. */
export function variablesOf(policy: KubeObject): Map<string, Expression> {
  const variables = new Map<string, Expression>();
  for (const it of mapsAt(policy, 'spec', 'variables'))
    variables.set(textAt(it, 'name'), new Expression(textAt(it, 'expression'), variables));
  return variables;
}

/** The inputs that every policy shares. What is not known is left out, so that reading it is an error. */
export function inputsOf(
  request: AdmissionRequest,
  namespace: KubeObject | undefined,
  catalog: SchemaCatalog,
  observer?: Observer,
): Record<string, CelValue> {
  const { object, old, kind } = request;
  const namespaceObject = namespace && celInput(namespace, catalog.find('v1', 'Namespace'));
  return {
    object: celInput(object, kind, observer),
    oldObject: old ? celInput(old, kind) : null,
    request: celInput(attributesOf(request)),
    params: null,
    ...(isNamespaced(request) ? namespaceObject && { namespaceObject } : { namespaceObject: null }),
  };
}

function attributesOf(request: AdmissionRequest): JsonObject {
  const { apiVersion, kind: kindName, metadata } = request.object;
  const [group, version] = [groupOf(apiVersion), apiVersion.slice(apiVersion.indexOf('/') + 1)];
  const [kind, resource] = [
    { group, version, kind: kindName },
    { group, version, resource: pluralOf(request) },
  ];
  const namespace = request.kind?.plural === 'namespaces' ? metadata.name : request.namespace;
  return {
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    operation: request.old ? 'UPDATE' : 'CREATE',
    dryRun: false,
    ...(metadata.name && { name: metadata.name }),
    ...(namespace && { namespace }),
  };
}

/** One evaluation of a policy: a request, one parameter, and the variables worked out so far. */
export class Activation {
  readonly #request: AdmissionRequest;
  readonly #inputs: Record<string, CelValue>;
  #variables: Map<Expression, Outcome> | undefined;

  constructor(request: AdmissionRequest, inputs: Record<string, CelValue>) {
    this.#request = request;
    this.#inputs = inputs;
  }

  evaluate(expression: Expression): Outcome {
    const { program } = expression;
    if ('error' in program) return { unknown: program.error };
    const assigned = expression.assignedField(this.#request.object.kind);
    if (assigned) return { unknown: `it reads ${formatPath(assigned.split('.'))}, which the server fills in` };

    // A variable that fails is left out, so it fails only an expression that needs its value.
    let inputs = this.#inputs;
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

  #variable(variable: Expression): Outcome {
    this.#variables ??= new Map();
    return this.#variables.get(variable) ?? this.#variables.set(variable, this.evaluate(variable)).get(variable)!;
  }

  #unknownInput(expression: Expression): string | undefined {
    const request = this.#request;
    if (expression.reads('authorizer') || expression.reads('request', 'userInfo')) return 'it depends on the user';
    if (expression.reads('request', 'options') || expression.reads('request', 'uid')) return 'it depends on the client';
    const lacksName = isNamespaced(request) && request.namespace === '';
    const readsName = expression.reads('request', 'namespace') || expression.reads('object', 'metadata', 'namespace');
    const lacksObject = expression.reads('namespaceObject') && this.#inputs.namespaceObject === undefined;
    return lacksObject || (lacksName && readsName) ? unknownNamespace(request) : undefined;
  }
}
