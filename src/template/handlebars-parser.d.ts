/// <reference types="handlebars" />

// The parser alone: the compiler and runtime would add to every start, and nothing here runs generated code.
declare module 'handlebars/dist/cjs/handlebars/compiler/base.js' {
  export function parseWithoutProcessing(text: string): hbs.AST.Program;
  /** Shared by all parses. After an error, its lexer holds the place where it stopped. */
  export const parser: { lexer: { matched: string; match: string } };
}
