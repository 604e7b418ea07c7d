import type { SourceText } from '../files/source-text.ts';
import type { Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import type { Json } from '../util/json.ts';
import { itemsOf, locationOf, type Sourced } from '../yaml/sourced.ts';
import { credentialsUnder } from './credentials.ts';
import { credentialsOnLines } from './credentials-in-text.ts';
import { HIDDEN } from './hidden.ts';

/** After these errors, nothing tells whether the value on the line is secret. */
const STRUCTURE_RULES = new Set<RuleId>([
  'unknown-field',
  'unknown-tag',
  'duplicate-key',
  'yaml-syntax',
  'not-a-manifest',
]);
/** `password:hunter2` without its space is text, where a map was meant. */
const NOT_A_COLLECTION = /must be (a map|an object|a list|an array)/;
/** Rules that fire before a component's schema is read. Their own value is harmless, but `{a: b}` beside it may not be. */
const EARLY_RULES = new Set<RuleId>(['path', 'reference', 'unknown-template', 'component', 'set', 'patch']);
const APP_FILE_FIELD = /^(components|environments)\b/;
/** Where an Application or ApplicationSet gives values, of which only a render tells whether they go into a Secret. */
const VALUES_FIELD =
  /^spec\.(?=template|source|generators).*\b(values|valuesObject|parameters|env|patches|extVars|tlas|elements)\b/;
const VALUES_ON_LINE = /\b(valuesObject|values|parameters|env|patches|extVars|tlas|elements)["']?: ?[{["']/;
/** A word for a credential, a variable's value, a URL that may have been cut off before its `@`, or a line of a key. */
const CREDENTIAL_HINT =
  /pass|secret|token|credential|\wkey\b|_key\b|^\W{0,200}value\b|:\/\/[^\s/:]*:|^\s{0,200}[a-z\d+/]{20,}=*\s*\\?$/i;
/** A key that has run into its value, or the part of a value that a comma has cut off. */
const MISTYPED_KEY =
  /(?<=^[\s-]{0,80})[\w.-]{1,80}[:=;\s]\S.*?(?=:\s|:$|$)|(?<=[{,] {0,8})(?! )(?:[^\s,{}:]|:(?!\s)| (?=\S))+/g;
/** A map on one line: in braces, or in a string with escaped line breaks. */
const INLINE_MAP = /(?<!\$)\{\s*["']?[\w.]|\\n/;

/** A longer line is not worth the search. */
const LONGEST_SEARCHED = 2_000_000;

type KnownSecrets = { text(text: string): string; namesWriteOnly(text: string): boolean };

/** Decides how much of a source line a finding may quote. */
export class Excerpts {
  readonly #secretNodes: Sourced[] = [];
  readonly #secretLines = new Set<string>();
  readonly #harmlessFiles = new Set<string>();
  readonly #values: Json[] = [];
  readonly #credentials = new Set<string>();

  hideLinesOf(node: Sourced): void {
    this.#secretNodes.push(node);
  }

  /** A credential's name may be on another line than its value. They are only looked for once a line is to be quoted. */
  addValues(values: Json): void {
    this.#values.push(values);
  }

  /** Whether a finding marks a value whose name says that it is a credential. */
  marksCredential({ excerpt, column }: Pick<Finding, 'excerpt' | 'column'>): boolean {
    if (!excerpt) return false;
    for (const it of credentialsUnder('', this.#values.splice(0))) if (it !== '') this.#credentials.add(it);
    return this.#credentials.has(unquoted(excerpt.text.slice(column - 1, column - 1 + excerpt.width)));
  }

  /** A manifest file that never mentions a secret may be quoted even where it does not parse. */
  addManifestFile({ name, text }: SourceText): void {
    // `data` outside a ConfigMap may be a Secret's, whose kind is misspelt or cut off.
    const hasUnknownData = /^data:/m.test(text) && !/ConfigMap/i.test(text);
    if (hasUnknownData || /kind\W*secret|stringData|PRIVATE KEY/i.test(text)) return;
    if (/kind\W*Application/.test(text) && /\b(values|valuesObject|parameters|env|elements)["']?:/.test(text)) return;
    if (/\bkind\b/.test(text)) this.#harmlessFiles.add(name);
  }

  /** Call this before `shown`: a line that one finding may not quote, no other may. */
  hideSuspectLines(findings: readonly Finding[], known: KnownSecrets): void {
    for (const line of this.#secretNodes.splice(0).flatMap(linesOf)) this.#secretLines.add(line);
    for (const it of findings)
      if (this.marksCredential(it) || this.#mayHoldSecret(it, known)) this.#secretLines.add(`${it.file}:${it.line}`);
  }

  /** The whole line, or only as far as its first key, or nothing. */
  shown(line: string, { file, line: number }: Finding, known: KnownSecrets): string | undefined {
    const mayBeShown = line.length <= LONGEST_SEARCHED && !this.#secretLines.has(`${file}:${number}`);
    if (mayBeShown && known.text(line) === line) return line;
    const key = /^[\s-]{0,200}["']?[\w./$-]{1,320}["']?:(?=\s|$)/.exec(line)?.[0];
    if (key === undefined || known.text(key) !== key) return undefined;
    return key === line ? line : `${key} ${HIDDEN}`;
  }

  #mayHoldSecret({ file, rule, message, field = '', excerpt, ref }: Finding, known: KnownSecrets): boolean {
    const line = excerpt?.text ?? '';
    // The value of a `--set` that found no place is not known to its schema.
    if (rule === 'set') return true;
    if (VALUES_FIELD.test(field) || (ref?.kind.startsWith('Application') && VALUES_ON_LINE.test(line))) return true;
    const isMalformed = STRUCTURE_RULES.has(rule) || NOT_A_COLLECTION.test(message);
    if (this.#harmlessFiles.has(file)) return isMalformed && CREDENTIAL_HINT.test(line);
    if (rule === 'invalid-schema' && line.includes('writeOnly')) return line.includes('default');
    const isEarly = EARLY_RULES.has(rule) || APP_FILE_FIELD.test(field);
    if (isMalformed || (isEarly && INLINE_MAP.test(line))) return true;
    // A value that another overrides, one in a comment, or one that is not yet rendered, is known only by its name.
    return /\.hbs$/i.test(file) ? writesCredential(line) : known.namesWriteOnly(line) || assignsCredential(line);
  }
}

/** A secretGenerator's `KEY=VALUE` is taken for a file under `envs`, and for `KEY=FILE` under `files`. */
export function literalTakenForPath({ rule, message, column, excerpt }: Finding): string | undefined {
  if (rule !== 'path' || !message.includes(' does not exist')) return undefined;
  const marked = excerpt?.text.slice(column - 1, column - 1 + excerpt.width) ?? '';
  const underFiles = /^[^=]*=(?!.*\.[a-z]{2,10}["']?$)(.+?)["']?$/.exec(marked)?.[1];
  return underFiles ?? assignmentTakenForPath(message);
}

/** The value of a `KEY=VALUE` that an error names as a missing file, such as one that lacks its `--set`. */
export function assignmentTakenForPath(message: string): string | undefined {
  return /^[^=]*=(.+)(?: does not exist|: no such file)/.exec(message)?.[1];
}

/** What a finding on a hidden line marks, if its message or hint could give a secret away by quoting it. */
export function suspectTextAt(
  { text: line, width }: NonNullable<Finding['excerpt']>,
  { rule, column, field = '' }: Finding,
  isNamed: boolean,
): string | undefined {
  const isValue = (isNamed || VALUES_FIELD.test(field) || assignsCredential(line)) && !STRUCTURE_RULES.has(rule);
  const marked = line.slice(column - 1, column - 1 + width);
  const isKey = line[column - 1 + width] === ':';
  return isValue && !isKey ? unquoted(marked) : mistypedKeyAt(line, column - 1);
}

function unquoted(text: string): string {
  return text.replace(/^["']|["']$/g, '');
}

/** Whether a template's line holds one itself: beside its tags, or as a string in one. */
function writesCredential(line: string): boolean {
  return assignsCredential(line.replace(/\{\{[^{}]*\}\}/g, (tag) => /"([^"]{4,})"/.exec(tag)?.[1] ?? '$(VALUE)'));
}

function assignsCredential(line: string): boolean {
  return credentialsOnLines(line).some((it) => !/^(true|false|null|\{\}|\[\])$/.test(it));
}

/** The key at `position`, if it looks like part of a value. */
function mistypedKeyAt(line: string, position: number): string | undefined {
  const match = [...line.matchAll(MISTYPED_KEY)].findLast(({ index }) => index <= position);
  if (!match) return undefined;
  const [key, end] = [match[0], match.index + match[0].length];
  const isProper = /^["']?[\w./$-]+["']?$/.test(key) && line[end] === ':';
  return isProper || position > end ? undefined : key;
}

function linesOf(node: Sourced): string[] {
  const children = node.items ? itemsOf(node) : [...(node.entries?.values() ?? [])].map((entry) => entry.node);
  if (children.length > 0) return children.flatMap(linesOf);
  const first = locationOf(node).line;
  const last = node.source.locate(Math.max(node.start, node.end - 1)).line;
  return Array.from({ length: last - first + 1 }, (_, offset) => `${node.source.name}:${first + offset}`);
}
