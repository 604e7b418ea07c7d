// ValidatingAdmissionPolicies, with their bindings and parameters. Upstream: dispatcher.go and validator.go of that plugin.
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import type { SchemaCatalog } from '../../schema/catalog.ts';
import { normalForm } from '../../schema/normal/normal-form.ts';
import { mapsAt, textAt, textsAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { withImplicitFields } from './cel-input.ts';
import { Activation, Expression, Inputs, TOO_COSTLY, variablesOf, type Outcome } from './expressions.ts';
import { isNamespaced, Matcher, typeKeyOf, unknownNamespace, type Match } from './matching.ts';
import { parameterKey, VALIDATING_BINDING, VALIDATING_POLICY, type Policies } from './policies.ts';
import type { AdmissionRequest, Objection, Undecided } from './request.ts';

/** No policy can lock the cluster's administrators out of these. */
const EXEMPT = /AdmissionPolicy(Binding)?\.admissionregistration\.k8s\.io$/;

interface Validation {
  expression: Expression;
  message: string;
  messageExpression: Expression | undefined;
}

/** A policy with its expressions parsed. */
class Policy {
  readonly object: KubeObject;
  readonly name: string;
  readonly matcher: Matcher;
  readonly failsClosed: boolean;
  readonly hasParameters: boolean;
  readonly conditions: Expression[];
  readonly validations: Validation[];
  readonly auditValues: Expression[];
  readonly readsBody: boolean;

  constructor(object: KubeObject) {
    const variables = variablesOf(object);
    const parse = (it: JsonObject, key: string): Expression => new Expression(textAt(it, key), variables);
    this.object = object;
    this.name = `ValidatingAdmissionPolicy ${object.metadata.name}`;
    this.matcher = new Matcher(valueAt(object, ['spec', 'matchConstraints']));
    this.failsClosed = textAt(object, 'spec', 'failurePolicy') !== 'Ignore';
    this.hasParameters = isObject(valueAt(object, ['spec', 'paramKind']));
    this.conditions = mapsAt(object, 'spec', 'matchConditions').map((it) => parse(it, 'expression'));
    this.auditValues = mapsAt(object, 'spec', 'auditAnnotations').map((it) => parse(it, 'valueExpression'));
    this.validations = mapsAt(object, 'spec', 'validations').map((it) => ({
      expression: parse(it, 'expression'),
      message: oneLine(textAt(it, 'message') || `failed expression: ${textAt(it, 'expression')}`),
      messageExpression: it.messageExpression ? parse(it, 'messageExpression') : undefined,
    }));
    const ofValidations = this.validations.flatMap((it) => [it.expression, it.messageExpression]);
    this.readsBody = [...this.conditions, ...this.auditValues, ...ofValidations].some((it) => it?.readsBody);
  }

  /** A quick test, which nearly every request passes. False says nothing. */
  surelyAdmits(activation: Activation): boolean {
    if (this.hasParameters || this.conditions.length + this.auditValues.length > 0) return false;
    for (let index = 0; index < this.validations.length; index++)
      if (!activation.isSurelyTrue(this.validations[index]!.expression)) return false;
    return true;
  }
}

interface Binding {
  object: KubeObject;
  policy: Policy;
  matcher: Matcher;
}

/** A string is why the binding cannot be used. */
type Parameter = KubeObject | null | string;

const NO_PARAMETERS: Parameter[] = [null];

/** Something that a policy holds against a request. */
interface Failure {
  reason: string;
  /** The expression that said no. */
  expression?: Expression;
  /** It refuses the request whatever the binding's actions are. */
  isFatal?: boolean;
}

/** A run may judge thousands of files by the same policies. */
const parsed = new WeakMap<KubeObject, Policy>();
const matchers = new WeakMap<KubeObject, Matcher>();

function cached<T>(cache: WeakMap<KubeObject, T>, object: KubeObject, make: () => T): T {
  return cache.get(object) ?? cache.set(object, make()).get(object)!;
}

export class ValidatingPolicies {
  readonly #policies: Policies;
  readonly #catalog: SchemaCatalog;
  readonly #bindings: Binding[] = [];
  readonly #byType = new Map<string, { binding: Binding; isCertain: boolean }[]>();
  readonly #inputs = new WeakMap<KubeObject, KubeObject>();
  /** These are not run again, since each run takes long. */
  readonly #tooCostly = new Set<Policy>();
  /** The bindings whose policy is not known. */
  readonly orphans: KubeObject[] = [];

  constructor(policies: Policies, catalog: SchemaCatalog) {
    this.#policies = policies;
    this.#catalog = catalog;
    for (const object of policies.list(VALIDATING_BINDING)) {
      const policy = policies.get(VALIDATING_POLICY, textAt(object, 'spec', 'policyName'));
      if (!policy) this.orphans.push(object);
      else if (mapsAt(policy, 'spec', 'matchConstraints', 'resourceRules').length > 0)
        this.#bindings.push({
          object,
          policy: cached(parsed, policy, () => new Policy(policy)),
          matcher: cached(matchers, object, () => new Matcher(valueAt(object, ['spec', 'matchResources']))),
        });
    }
  }

  /** False if no request of this type meets a policy. */
  concerns(request: AdmissionRequest): boolean {
    return this.#bindingsFor(request, typeKeyOf(request)).length > 0;
  }

  check(request: AdmissionRequest, namespace: KubeObject | undefined, undecided: Undecided): Objection[] {
    const type = typeKeyOf(request);
    const objections: Objection[] = [];
    let shared: Inputs | undefined;
    let activation: Activation | undefined;
    const candidates = this.#bindingsFor(request, type);
    for (let index = 0; index < candidates.length; index++) {
      const { binding, isCertain } = candidates[index]!;
      const { policy } = binding;
      const match = isCertain || this.#match(binding, request, type, namespace);
      if (!match || this.#tooCostly.has(policy)) continue;
      if (match === true)
        shared ??= Inputs.of(
          request,
          namespace && this.#asInput(namespace),
          candidates.some((it) => it.binding.policy.readsBody),
        );
      if (match === true && policy.surelyAdmits((activation ??= new Activation(shared!)))) continue;
      const skip = this.#skipper(policy, undecided);
      if (match !== true) {
        skip(match.unknown);
        continue;
      }
      for (const params of policy.hasParameters ? this.#parametersOf(binding, request, skip) : NO_PARAMETERS) {
        const inputs = params === null ? shared! : shared!.with({ params });
        const failures =
          typeof params === 'string' ? [{ reason: params, isFatal: true }] : failuresOf(policy, inputs, skip);
        for (const failure of failures) objections.push(objectionOf(binding, failure, fieldRead(failure, inputs)));
      }
    }
    return objections;
  }

  #skipper(policy: Policy, undecided: Undecided): (why: string) => void {
    return (why) => {
      if (why === TOO_COSTLY) this.#tooCostly.add(policy);
      undecided(policy.name, why);
    };
  }

  /** The bindings that may match a type of request. Most match every such request, and are certain. */
  #bindingsFor(request: AdmissionRequest, type: string): { binding: Binding; isCertain: boolean }[] {
    if (!this.#byType.has(type)) {
      const candidates = (EXEMPT.test(groupKindOf(request.object)) ? [] : this.#bindings).flatMap((binding) => {
        const reaches = [binding.policy.matcher, binding.matcher].map((it) => it.reach(request, type));
        return reaches.includes('none') ? [] : { binding, isCertain: !reaches.includes('some') };
      });
      this.#byType.set(type, candidates);
    }
    return this.#byType.get(type)!;
  }

  #match(
    { policy, matcher }: Binding,
    request: AdmissionRequest,
    type: string,
    namespace: KubeObject | undefined,
  ): Match {
    const byBinding = matcher.match(request, type, namespace, this.#catalog);
    const byPolicy = byBinding && policy.matcher.match(request, type, namespace, this.#catalog);
    return byPolicy === true ? byBinding : byPolicy;
  }

  #asInput(object: KubeObject): KubeObject {
    const kind = this.#catalog.find(object.apiVersion, object.kind);
    return cached(this.#inputs, object, () => withImplicitFields(normalForm(object, kind), kind) as KubeObject);
  }

  /** The policy runs once for each. Upstream: CollectParams. */
  #parametersOf({ object, policy }: Binding, request: AdmissionRequest, skip: (why: string) => void): Parameter[] {
    const { paramKind } = policy.object.spec as JsonObject;
    const { paramRef } = object.spec as JsonObject;
    if (!isObject(paramKind) || !isObject(paramRef)) return NO_PARAMETERS;
    const type = { apiVersion: textAt(paramKind, 'apiVersion'), kind: textAt(paramKind, 'kind') };
    const kind = this.#catalog.find(type.apiVersion, type.kind);
    const [name, stated] = [textAt(paramRef, 'name'), textAt(paramRef, 'namespace')];
    const fail = (reason: string): string[] => (policy.failsClosed ? [reason] : []);
    if (kind?.namespaced === false && stated) return fail(`paramRef names a namespace, and a ${type.kind} has none`);
    if (kind?.namespaced && !stated && !isNamespaced(request) && request.kind?.plural !== 'namespaces')
      return fail('paramRef names no namespace, and the object has none');

    const namespace = stated || (isNamespaced(request) ? request.namespace : (request.object.metadata.name ?? ''));
    const places = kind?.namespaced === false ? [undefined] : kind || stated ? [namespace] : [namespace, ''];
    const groupKind = groupKindOf(type);
    const found = [...new Set(places)].flatMap((place) =>
      name && place !== undefined
        ? (this.#policies.get(groupKind, name, place) ?? [])
        : this.#policies
            .list(groupKind, place)
            .filter(({ metadata }) => (name ? metadata.name === name : !unmetKey(paramRef.selector, metadata.labels))),
    );
    if (found.length > 0) return found.map((it) => this.#asInput(it));

    const wanted = `${type.kind} ${name || 'that its selector matches'}`;
    const ownsNamespace = kind?.namespaced && this.#policies.holdsAllOf(namespace);
    const wasRead = places.some((place) =>
      this.#policies.complete.includes(parameterKey(groupKind, place ?? '', paramRef)),
    );
    if (wasRead || ownsNamespace)
      return paramRef.parameterNotFoundAction === 'Allow' ? [] : fail(`its parameter, the ${wanted}, does not exist`);
    skip(kind?.namespaced && !namespace ? unknownNamespace(request) : `its parameter, the ${wanted}, is not known`);
    return [];
  }
}

/** The field that an expression read last, which is nearly always the one that made it fail. */
function fieldRead({ expression }: Failure, { request, plain }: Inputs): FieldPath {
  let last: FieldPath = ['metadata', 'name'];
  if (expression) new Activation(new Inputs(request, plain, (path) => void (last = path))).evaluate(expression);
  return last;
}

function failuresOf(policy: Policy, inputs: Inputs, skip: (why: string) => void): Failure[] {
  const broken = (expression: Expression, error: string): Failure[] =>
    policy.failsClosed ? [{ reason: `the expression ${oneLine(expression.text)} fails: ${error}`, expression }] : [];
  let uncertainty: string | undefined;
  if (policy.conditions.length > 0) {
    // The server gives match conditions no namespace.
    const activation = new Activation(inputs.with({ namespaceObject: null }));
    const outcomes = policy.conditions.map((condition) => activation.evaluate(condition));
    if (outcomes.some((it) => 'value' in it && it.value === false)) return [];
    uncertainty = outcomes.find((it) => 'unknown' in it)?.unknown;
    const error = outcomes.find((it) => 'error' in it);
    if (error && !uncertainty) return broken(policy.conditions[outcomes.indexOf(error)]!, error.error);
  }

  const activation = new Activation(inputs);
  const failures: Failure[] = [];
  for (const validation of policy.validations) {
    const { expression } = validation;
    const outcome = activation.evaluate(expression);
    if ('unknown' in outcome) skip(outcome.unknown);
    else if ('error' in outcome) failures.push(...broken(expression, outcome.error));
    else if (outcome.value !== true) failures.push({ reason: messageOf(validation, activation), expression });
  }
  for (const expression of policy.auditValues) {
    const outcome = activation.evaluate(expression);
    if ('error' in outcome) failures.push(...broken(expression, outcome.error).map((it) => ({ ...it, isFatal: true })));
  }
  // Whether the policy applies matters only if it has something against the request.
  if (uncertainty && (failures.length > 0 || uncertainty === TOO_COSTLY)) skip(uncertainty);
  return uncertainty ? [] : failures;
}

function messageOf({ message, messageExpression }: Validation, activation: Activation): string {
  const outcome: Outcome | undefined = messageExpression && activation.evaluate(messageExpression);
  const computed = outcome && 'value' in outcome && typeof outcome.value === 'string' ? outcome.value.trim() : '';
  return computed === '' || computed.includes('\n') || computed.length > 5 * 1024 ? message : computed;
}

function objectionOf({ object, policy }: Binding, { reason, isFatal }: Failure, path: FieldPath): Objection {
  const { name } = object.metadata;
  return {
    rule: 'validating-policy',
    policies: [policy.object, object],
    by: name === policy.object.metadata.name ? policy.name : `${policy.name} (binding ${name})`,
    reason,
    path,
    isWarning: !isFatal && !textsAt(object, 'spec', 'validationActions').includes('Deny'),
  };
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}
