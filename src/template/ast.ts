import type { Sourced, Span } from '../yaml/sourced.ts';

/** A template's file, after Handlebars' syntax tree was reduced to what this language has. */
export type Body = readonly Statement[];

export type Statement = Text | Output | Conditional | Section | Let | Group | PartialCall | Fail;

/** YAML as it stands in the file, from `start` to `end`. */
export interface Text extends Span {
  readonly kind: 'text';
  /** Unique within a template. */
  readonly id: number;
  readonly text: string;
  /** It begins with `---`, and holds no other. */
  readonly opensDocument: boolean;
}

/** `{{expression}}`: a value that becomes part of a document. */
export interface Output extends Span {
  readonly kind: 'output';
  readonly id: number;
  readonly value: Expression;
}

/** `#if`, and `#unless` with its branches swapped. */
export interface Conditional extends Span {
  readonly kind: 'if';
  readonly subject: Expression;
  readonly body: Body;
  readonly otherwise: Body;
}

/** A block that sets `this`. */
export interface Section extends Span {
  readonly kind: 'each' | 'with';
  readonly subject: Expression;
  /** The names in `as |item key|`. */
  readonly names: readonly string[];
  readonly body: Body;
  readonly otherwise: Body;
}

/** Names that hold until the end of the enclosing body. */
export interface Let extends Span {
  readonly kind: 'let';
  readonly bindings: readonly Binding[];
}

/** `#let`: a body of its own, which begins with a `Let`. */
export interface Group extends Span {
  readonly kind: 'group';
  readonly body: Body;
}

export interface PartialCall extends Span {
  readonly kind: 'partial';
  readonly name: string;
  readonly context: Expression | undefined;
  readonly bindings: readonly Binding[];
  readonly indent: string;
}

/** `{{fail …}}` standing by itself. */
export interface Fail extends Span {
  readonly kind: 'fail';
  readonly call: Call;
}

export interface Binding extends Span {
  readonly name: string;
  readonly value: Expression;
}

export type Expression = Literal | Path | Call;

export interface Literal extends Span {
  readonly kind: 'literal';
  readonly value: TemplateValue;
}

export interface Path extends Span {
  readonly kind: 'path';
  /** What it starts from: a name in scope, `this`, or a loop's `@index` and the like. */
  readonly from: 'name' | 'this' | 'loop';
  /** How many `../` precede it. */
  readonly up: number;
  readonly steps: readonly string[];
}

export interface Call extends Span {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly options: readonly Binding[];
}

/** What an expression yields. Undefined is "unset". */
export type TemplateValue = Sourced | undefined;

export interface PartialFile {
  readonly body: Body;
  /** The names that it defines for its caller: those of its `let`s, if it holds nothing else. */
  readonly exports: readonly string[];
}

/** A template's parsed files. */
export interface Program {
  readonly files: readonly Body[];
  readonly partials: ReadonlyMap<string, PartialFile>;
}
