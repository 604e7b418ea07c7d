import { describeType, isObject } from '../util/json.ts';
import { itemsOf, sourced, type Sourced, type Span } from '../yaml/sourced.ts';
import type { Binding, Body, Conditional, PartialCall, Program, Section, Statement, TemplateValue } from './ast.ts';
import { Draft } from './draft.ts';
import type { Evaluator } from './evaluate.ts';
import { errorIn, type Findings } from './error.ts';
import { checkLimit } from './limits.ts';
import { findName, TOP, withContext, withName, type Scope } from './scope.ts';
import { describe, isTruthy, sortedEntries } from './value.ts';

/** Runs a template's logic, and passes each document's draft to `onDraft` as soon as it ends. */
export class Interpreter {
  readonly #program: Program;
  readonly #evaluator: Evaluator;
  readonly #findings: Findings;
  readonly #onDraft: (draft: Draft) => void;
  #draft = new Draft();
  #indent = '';
  #partialDepth = 0;

  constructor(program: Program, evaluator: Evaluator, findings: Findings, onDraft: (draft: Draft) => void) {
    this.#program = program;
    this.#evaluator = evaluator;
    this.#findings = findings;
    this.#onDraft = onDraft;
  }

  run(): void {
    for (const body of this.#program.files) {
      this.#body(body, TOP);
      this.#endDocument();
    }
  }

  #endDocument(): void {
    try {
      if (this.#draft.pieces.length > 0) this.#onDraft(this.#draft);
    } catch (error) {
      this.#findings.recover(error);
    }
    this.#draft = new Draft();
  }

  /** Returns the scope at its end, or undefined if one of its names could not be given a value. */
  #body(body: Body, outer: Scope<TemplateValue>): Scope<TemplateValue> | undefined {
    let scope: Scope<TemplateValue> | undefined = outer;
    for (let index = 0; index < body.length; index++) {
      const statement = body[index]!;
      try {
        scope = this.#statement(statement, scope);
      } catch (error) {
        this.#findings.recover(error);
        this.#draft.hasErrors = true;
        if (statement.kind === 'let' || statement.kind === 'partial') scope = undefined;
      }
      if (!scope) break;
    }
    return scope;
  }

  /** Returns the scope of the next statement. */
  #statement(statement: Statement, scope: Scope<TemplateValue>): Scope<TemplateValue> | undefined {
    const evaluator = this.#evaluator;
    evaluator.budget.spend('steps', 1, statement);
    switch (statement.kind) {
      case 'text':
        if (this.#draft.endsAt(statement, this.#indent)) this.#endDocument();
        this.#draft.addText(statement, this.#indent);
        evaluator.trace?.noteText(this.#draft);
        break;
      case 'output':
        this.#draft.addValue(
          statement,
          this.#indent,
          evaluator.requireComplete(evaluator.evaluate(statement.value, scope)),
        );
        evaluator.trace?.noteOutput(this.#draft);
        break;
      case 'fail':
        evaluator.evaluate(statement.call, scope);
        break;
      case 'group':
        this.#body(statement.body, scope);
        break;
      case 'if':
      case 'each':
      case 'with':
        this.#block(statement, scope);
        break;
      case 'let':
        return statement.bindings.reduce((it, binding) => this.#bind(binding, it, it), scope);
      case 'partial':
        return this.#partial(statement, scope);
    }
    return scope;
  }

  #bind({ name, value }: Binding, from: Scope<TemplateValue>, into: Scope<TemplateValue>): Scope<TemplateValue> {
    const scope = withName(into, name, this.#evaluator.evaluate(value, from));
    this.#evaluator.trace?.noteName(scope.names!);
    return scope;
  }

  #block(block: Conditional | Section, scope: Scope<TemplateValue>): void {
    const { trace } = this.#evaluator;
    const subject = this.#evaluator.evaluate(block.subject, scope);
    trace?.enterBlock(block, isTruthy(subject), this.#draft);
    if (!isTruthy(subject)) this.#body(block.otherwise, scope);
    else if (block.kind === 'if') this.#body(block.body, scope);
    else if (block.kind === 'each') this.#each(block, subject, scope);
    else this.#body(block.body, withItem(withContext(scope, subject), block, subject));
    trace?.leaveBlock();
  }

  #each(section: Section, subject: Sourced, scope: Scope<TemplateValue>): void {
    const elements = elementsOf(subject, section.subject);
    const keyName = section.names[1];
    this.#evaluator.budget.spend('iterations', elements.length, section);
    for (const [index, { key, item }] of elements.entries()) {
      const loop = { key: key.value, index, count: elements.length, outer: scope.loop };
      const inner = withItem(withContext(scope, item, loop), section, item);
      this.#body(section.body, keyName === undefined ? inner : withName(inner, keyName, key));
    }
  }

  #partial(call: PartialCall, scope: Scope<TemplateValue>): Scope<TemplateValue> | undefined {
    const evaluator = this.#evaluator;
    const { body, exports } = this.#program.partials.get(call.name)!;
    let inner = call.context ? withContext(scope, evaluator.evaluate(call.context, scope)) : scope;
    for (const binding of call.bindings) inner = this.#bind(binding, scope, inner);
    checkLimit('partialDepth', this.#partialDepth + 1, call);

    const indent = this.#indent;
    this.#indent += call.indent;
    this.#partialDepth++;
    const after = this.#body(body, inner);
    this.#partialDepth--;
    this.#indent = indent;
    if (!after) return undefined;
    return exports.reduce((it, name) => {
      const defined = findName(after, name)!;
      const exported = withName(it, name, defined.value);
      evaluator.trace?.noteName(exported.names!, defined);
      return exported;
    }, scope);
  }
}

function withItem(scope: Scope<TemplateValue>, { names: [name] }: Section, item: Sourced): Scope<TemplateValue> {
  return name === undefined ? scope : withName(scope, name, item);
}

function elementsOf(subject: Sourced, at: Span): { key: Sourced<string | number>; item: Sourced }[] {
  const { value } = subject;
  if (Array.isArray(value)) return itemsOf(subject).map((item, index) => ({ key: sourced(index, at), item }));
  if (isObject(value))
    return sortedEntries(subject).map(([name, it]) => ({ key: sourced(name, it.key), item: it.node }));
  throw errorIn(at, 'wrong-type', `#each needs a list or a map, and ${describe(at)} is ${describeType(value)}`);
}
