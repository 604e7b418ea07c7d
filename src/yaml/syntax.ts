/**
 * YAML as it was written: no scalar has a type yet, keys may repeat, and `<<` is a key like any other.
 * An alias is the very node that its anchor names. Offsets count UTF-16 code units from the start of the text.
 */
export type YamlNode = YamlScalar | YamlMap | YamlList;

export interface YamlScalar {
  readonly kind: 'scalar';
  /** With quotes, escapes and folding resolved. Empty and plain where a key has no value. */
  readonly text: string;
  /** Neither quoted nor a block, so the text decides its type. */
  readonly plain: boolean;
  readonly tag?: string;
  readonly start: number;
  readonly end: number;
}

export interface YamlMap {
  readonly kind: 'map';
  readonly pairs: readonly { readonly key: YamlNode; readonly value: YamlNode }[];
  readonly start: number;
  readonly end: number;
}

export interface YamlList {
  readonly kind: 'list';
  readonly items: readonly YamlNode[];
  readonly start: number;
  readonly end: number;
}

export interface SyntaxProblem {
  readonly message: string;
  readonly hint?: string;
  /** The text is too large, so no more of it is read. */
  readonly isLimit?: true;
  readonly start: number;
  readonly end: number;
}

export interface ParsedYaml {
  /** The documents that have content and no problem. */
  readonly documents: readonly YamlNode[];
  readonly problems: readonly SyntaxProblem[];
  /** The characters that aliases stand for. */
  readonly aliased?: number;
}

/** The hint for text that was taken for syntax. */
export const QUOTE_IT = 'put the value in quotes';
