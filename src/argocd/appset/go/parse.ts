import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import type { Scalar } from '../../../util/json.ts';
import { functionNamed } from './functions.ts';
import { constantOf, scan, type Piece } from './scan.ts';

export type Expression =
  | { type: 'constant'; value: Scalar }
  | { type: 'dot' }
  | { type: 'variable'; name: string }
  | { type: 'field'; of: Expression; name: string }
  | { type: 'call'; name: string; args: Expression[]; piped?: Expression };

/** An expression, and the variables that take its value. */
export interface Pipeline {
  variables: string[];
  declares: boolean;
  value: Expression;
}

export interface Block {
  type: 'if' | 'with' | 'range';
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node = string | Block | { type: 'action'; pipeline: Pipeline } | { type: 'break' } | { type: 'continue' };

export function parse(template: string): Node[] {
  const parser = new Parser(scan(template));
  const { nodes, closer } = parser.nodes(false);
  if (closer) throw new NoAnswerError(`unexpected {{ ${closer} }}`);
  return nodes;
}

class Parser {
  /** What is yet to be read, last first: of the template, and of the current action. */
  readonly #pieces: Piece[];
  #tokens: string[] = [];
  readonly #variables = ['$'];

  constructor(pieces: Piece[]) {
    this.#pieces = pieces.toReversed();
  }

  /** Reads up to an `else`, an `end` or the end of the template. */
  nodes(inLoop: boolean): { nodes: Node[]; closer?: string } {
    const nodes: Node[] = [];
    for (let piece = this.#pieces.pop(); piece !== undefined; piece = this.#pieces.pop()) {
      if (typeof piece === 'string') {
        nodes.push(piece);
        continue;
      }
      this.#tokens = piece.toReversed();
      const closer = this.#take('else', 'end');
      if (closer) return { nodes, closer };
      nodes.push(this.#action(inLoop));
    }
    return { nodes };
  }

  #action(inLoop: boolean): Node {
    const unknown = this.#take('define', 'template', 'block');
    if (unknown) throw new Unsupported(`keelson does not run {{ ${unknown} }} in a template`);
    const type = this.#take('if', 'with', 'range', 'break', 'continue');
    if (type === undefined) return { type: 'action', pipeline: this.#pipeline(1) };
    if (type !== 'break' && type !== 'continue') return this.#block(type, inLoop);
    if (!inLoop) throw new NoAnswerError(`{{ ${type} }} is outside a range`);
    this.#finish();
    return { type };
  }

  #block(type: Block['type'], inLoop: boolean): Block {
    const outerVariables = this.#variables.length;
    const pipeline = this.#pipeline(type === 'range' ? 2 : 1);
    const { nodes: body, closer } = this.nodes(inLoop || type === 'range');
    const isChained = closer === 'else' && type !== 'range' && this.#take(type);
    const otherwise = isChained ? [this.#block(type, inLoop)] : this.#rest(type, closer, inLoop);
    this.#variables.length = outerVariables;
    return { type, pipeline, body, otherwise };
  }

  /** What is between a block's body and its `end`. */
  #rest(type: string, bodyCloser: string | undefined, inLoop: boolean): Node[] {
    this.#finish();
    const { nodes, closer } = bodyCloser === 'else' ? this.nodes(inLoop) : { nodes: [], closer: bodyCloser };
    if (closer !== 'end') throw new NoAnswerError(`{{ ${type} }} has no {{ end }}`);
    this.#finish();
    return nodes;
  }

  #pipeline(maxVariables: number): Pipeline {
    const declares = this.#tokens.includes(':=');
    const variables: string[] = [];
    if (declares || this.#tokens.includes('=')) {
      do {
        if (!this.#peek()?.startsWith('$')) throw this.#unexpected();
        variables.push(this.#tokens.pop()!);
      } while (variables.length < maxVariables && this.#take(','));
      if (!this.#take(':=', '=')) throw this.#unexpected();
    }
    const value = this.#commands();
    this.#finish();
    if (declares) this.#variables.push(...variables);
    return { variables, declares, value };
  }

  #commands(): Expression {
    let value = this.#command();
    while (this.#take('|') && this.#peek() !== undefined) {
      const next = this.#command();
      if (next.type !== 'call' || next.piped) throw new NoAnswerError('only a function can follow |');
      value = { ...next, piped: value };
    }
    return value;
  }

  #command(): Expression {
    if (this.#peek() === 'nil') throw new NoAnswerError('nil is not a command');
    const isParenthesized = this.#peek() === '(';
    const head = this.#operand();
    const args: Expression[] = [];
    while (this.#tokens.at(-1) === ' ' && !['|', ')', undefined].includes(this.#peek())) args.push(this.#operand());
    if (args.length === 0) return head;
    if (head.type !== 'call' || isParenthesized) throw new NoAnswerError('only a function can be given arguments');
    return { ...head, args };
  }

  #operand(): Expression {
    let operand = this.#term();
    while (isField(this.#tokens.at(-1))) operand = { type: 'field', of: operand, name: this.#tokens.pop()!.slice(1) };
    return operand;
  }

  #term(): Expression {
    if (this.#take('(')) {
      if (this.#peek()?.startsWith('$') && this.#tokens.includes(':='))
        throw new Unsupported('keelson does not run a template that declares a variable in parentheses');
      const inner = this.#commands();
      if (!this.#take(')')) throw this.#unexpected();
      return inner;
    }
    const token = this.#peek();
    if (token === undefined || /^[:=|),]/.test(token)) throw this.#unexpected();
    if (isField(token)) return { type: 'dot' };
    this.#tokens.pop();
    if (token === '.') return { type: 'dot' };
    if (token.startsWith('$')) {
      if (!this.#variables.includes(token)) throw new NoAnswerError(`the variable ${token} is not defined`);
      return { type: 'variable', name: token };
    }
    const value = token === 'nil' ? null : constantOf(token);
    if (value !== undefined) return { type: 'constant', value };
    // Go refuses an unknown function even in a branch that is never taken.
    functionNamed(token);
    return { type: 'call', name: token, args: [] };
  }

  #peek(): string | undefined {
    if (this.#tokens.at(-1) === ' ') this.#tokens.pop();
    return this.#tokens.at(-1);
  }

  #take<T extends string>(...wanted: T[]): T | undefined {
    const found = wanted.find((token) => token === this.#peek());
    if (found) this.#tokens.pop();
    return found;
  }

  #finish(): void {
    if (this.#peek() !== undefined) throw this.#unexpected();
  }

  #unexpected(): NoAnswerError {
    return new NoAnswerError(`unexpected ${this.#peek() ?? '}}'}`);
  }
}

function isField(token: string | undefined): boolean {
  return /^\.\D/.test(token ?? '');
}
