import type { SourceText } from '../files/source-text.ts';
import type { Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { isObject, put, type Json, type JsonObject } from '../util/json.ts';
import { entriesOf, itemsOf, locationOf, writtenText, type Sourced, type Span } from '../yaml/sourced.ts';
import { credentialsIn, urlPasswordsIn } from './credentials.ts';
import { SecretSearch, SHORTEST_TRACEABLE } from './search.ts';

export const HIDDEN = '(hidden)';
export const WITHHELD = 'the details are withheld, because secrets could not be hidden in them';

const PUBLIC_SECRET_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);
const PRIVATE_KEY =
  /(?:-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-)[^]*?(?:-----END [A-Z0-9 ]{0,32}-----|$)/g;
/** How PKCS #1, PKCS #8 and SEC 1 begin: a sequence, and then its version. */
const DER_PRIVATE_KEY = /^0[^]{1,3}\cB\cA[\0\cA][0\cB\cD]/;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----/g;
/** Long base64 may be wrapped. */
const CERTIFICATE_OR_BASE64 = new RegExp(
  String.raw`${CERTIFICATE.source}|(?:[\w+/-]{60,76}\r?\n *)+[\w+/-]*=*|[\w+/-]{6}[\w+/-]*=*`,
  'g',
);
/** A line of a longer secret is looked for by itself from this length. */
const SHORTEST_LINE = 16;
/** Rules that fire before anyone can know whether the value on their line is secret. */
const BLIND_RULES = new Set<RuleId>(['unknown-field', 'duplicate-key', 'yaml-syntax', 'not-a-manifest']);
/** `password:hunter2` without its space is text, where a map was meant. */
const NOT_A_COLLECTION = /must be (a map|an object|a list|an array)/;
/** Rules that fire before a component's schema is read. Their own value is harmless, but `{a: b}` beside it may not be. */
const EARLY_RULES = new Set<RuleId>(['path', 'reference', 'unknown-template', 'component', 'set']);
const APP_FILE_FIELD = /^(components|environments)\b/;
const CREDENTIAL_WORD = /passw|secret|token|credential/i;
/** A key into which its value has slipped, or the part of a value that a comma has cut off. */
const MISTYPED_KEY = /(?<=^[\s-]{0,80})[\w.-]{1,80}[:=;\s]\S.*?(?=:\s|:$|$)|(?<=[{,] ?)(?:[^\s,{}:]|:(?!\s)| (?=\S))+/g;
const INLINE_MAP = /(?<!\$)\{\s*["']?[\w.]/;

/** Learns the secrets that pass through a run, and hides them in whatever is reported. */
export class Masker {
  readonly #secrets = new SecretSearch();
  readonly #writeOnly = new SecretSearch();
  readonly #writeOnlyNames = new Set<string>();
  readonly #secretNodes: Sourced[] = [];
  readonly #harmlessFiles = new Set<string>();
  #secretLines: Set<string> | undefined;

  /** Every scalar in `value` is secret. Certificates are public. */
  addValue(value: Json | undefined, into: SecretSearch = this.#secrets): void {
    if (typeof value === 'object' && value !== null) {
      for (const child of Object.values(value)) this.addValue(child, into);
      return;
    }
    const text = String(value ?? '')
      .replace(CERTIFICATE, '')
      .trim();
    if (text.length < SHORTEST_TRACEABLE || text === 'true' || text === 'false') return;
    for (const form of new Set([text, JSON.stringify(text).slice(1, -1)])) into.add(form);
    for (const line of text.includes('\n') ? text.split('\n') : []) {
      if (line.trim().length >= SHORTEST_LINE) into.add(line.trim());
    }
  }

  /** A Secret may hold an ordinary word or a port. What is marked as secret is hidden even as a key or a number. */
  addWriteOnly(value: Json | undefined): void {
    this.addValue(value, this.#writeOnly);
  }

  /** The words under which `writeOnly` values are given or rendered, whether or not they are set. */
  addWriteOnlyNames(names: readonly string[]): void {
    for (const name of names) this.#writeOnlyNames.add(wordsOf(name));
  }

  get hasWriteOnly(): boolean {
    return this.#writeOnlyNames.size > 0 || !this.#writeOnly.isEmpty;
  }

  namesWriteOnly(text: string): boolean {
    const words = wordsOf(text);
    return [...this.#writeOnlyNames].some((name) => words.includes(name));
  }

  countWriteOnly(text: string): number {
    return [...this.#writeOnly.spansIn(text)].length;
  }

  /** A secret value, and the lines on which it is written. */
  addNode(node: Sourced): void {
    this.addValue(node.value);
    this.addLines(node);
  }

  /** The lines on which a value is written, but not its text wherever else that appears. */
  addLines(node: Sourced): void {
    this.#secretNodes.push(node);
    this.#secretLines = undefined;
  }

  addSecretsOf(other: Masker): void {
    this.#secrets.addAll(other.#secrets);
    this.#secrets.addAll(other.#writeOnly);
  }

  addObject(object: JsonObject): void {
    this.addValue(credentialsIn(object));
    if (!isMeantAsSecret(object)) return;
    const { data, stringData, metadata } = object;
    if (isObject(metadata)) this.addValue([metadata.data ?? null, metadata.stringData ?? null]);
    // A slip in the indentation puts an entry in the wrong map, and a missing space makes it a key or plain text.
    const fields = Object.entries(object).filter(([key]) => !PUBLIC_SECRET_FIELDS.has(key));
    this.addValue(fields.map(([key, value]) => (key === 'data' && isObject(value) ? null : value)));
    const entries = [data, stringData].flatMap((it) => (isObject(it) ? Object.entries(it) : []));
    this.addWriteOnly([...fields, ...entries].flatMap(([key]) => (/[^\w.-]/.test(key) ? key : [])));
    for (const encoded of isObject(data) ? Object.values(data) : []) {
      const decoded = typeof encoded === 'string' ? Buffer.from(encoded, 'base64').toString() : encoded;
      const isPublic = typeof decoded === 'string' && decoded !== '' && decoded.replace(CERTIFICATE, '').trim() === '';
      if (!isPublic) this.addValue([encoded, decoded]);
    }
  }

  addManifest(manifest: Sourced<JsonObject>): void {
    this.addObject(manifest.value);
    if (!isMeantAsSecret(manifest.value)) return;
    for (const [name, { node }] of entriesOf(manifest)) {
      if (PUBLIC_SECRET_FIELDS.has(name)) continue;
      this.addLines(node);
      for (const [stray, { key }] of node.entries ?? []) if (lacksColon(stray, key)) this.addWriteOnly(stray);
    }
  }

  /** A manifest file that never mentions a secret may be quoted even where it does not parse. */
  addManifestFile({ name, text }: SourceText): void {
    const isManifest = /\bkind\b/.test(text);
    if (isManifest && !/kind\W*secret|stringData|PRIVATE KEY/i.test(text)) this.#harmlessFiles.add(name);
  }

  /** Hides what `other` knows too. */
  text(text: string, other?: Masker): string {
    // Each way of finding a secret sees the text as it is, since what one hides could be part of another's match.
    const searches = [this.#secrets, this.#writeOnly, ...(other ? [other.#writeOnly] : [])];
    const spans = [...searches.flatMap((it) => [...it.spansIn(text)]), ...urlPasswordsIn(text)];
    for (const { 0: key, index } of text.matchAll(PRIVATE_KEY)) spans.push([index, index + key.length]);
    for (const { 0: run, index } of text.matchAll(CERTIFICATE_OR_BASE64)) {
      if (this.#encodesSecret(run, other)) spans.push([index, index + run.length]);
    }
    return withHidden(text, spans);
  }

  /** A key, or a path of keys. */
  name(text: string): string {
    return withHidden(text, [...this.#writeOnly.spansIn(text), ...urlPasswordsIn(text)]);
  }

  /** Other text may run into the base64, so each of its four alignments is tried. */
  #encodesSecret(run: string, other: Masker | undefined): boolean {
    if (run.startsWith('-----BEGIN ')) return false;
    return [0, 1, 2, 3].some((offset) => {
      const decoded = Buffer.from(run.slice(offset), 'base64').toString();
      return (run.length >= 64 && DER_PRIVATE_KEY.test(decoded)) || this.text(decoded, other) !== decoded;
    });
  }

  value(value: Json, other?: Masker): Json {
    if (typeof value === 'string') return this.text(value, other);
    if (Array.isArray(value)) return value.map((item) => this.value(item, other));
    if (typeof value === 'number' && [this, other].some((it) => it?.countWriteOnly(String(value)))) return HIDDEN;
    if (!isObject(value)) return value;
    const masked: JsonObject = {};
    for (const [key, child] of Object.entries(value)) put(masked, this.name(key), this.value(child, other));
    return masked;
  }

  findings(findings: readonly Finding[]): Finding[] {
    this.#secretLines ??= new Set(this.#secretNodes.flatMap(linesOf));
    // What one finding may not quote, no other may.
    for (const it of findings) {
      if (this.#mayHoldSecret(it.excerpt?.text ?? '', it)) this.#secretLines.add(`${it.file}:${it.line}`);
    }
    return findings.map((finding) => this.#finding(finding));
  }

  #finding({ excerpt, ...finding }: Finding): Finding {
    const shown = excerpt && this.#showable(excerpt.text, finding);
    const isMarked = shown !== undefined && finding.column <= shown.length + 1;
    const slip = new Masker();
    if (excerpt && shown !== excerpt.text) slip.addWriteOnly(mistypedKeyAt(excerpt.text, finding.column - 1));
    const field = finding.field && slip.name(this.name(finding.field));
    const message = this.text(finding.message, slip);
    // A secret that a suggestion has made valid is no longer recognised.
    const isAboutSecret = field !== finding.field || message !== finding.message;
    if (isAboutSecret && finding.hint?.startsWith('did you mean')) delete finding.hint;
    return {
      ...finding,
      ...(finding.file.startsWith('--set ') && { file: this.name(finding.file) }),
      ...(field !== undefined && { field }),
      message,
      ...(finding.hint !== undefined && { hint: this.text(finding.hint, slip) }),
      ...(isMarked && { excerpt: { text: shown, width: Math.min(excerpt!.width, shown.length - finding.column + 2) } }),
    };
  }

  /** Hides secrets in all that Node prints of an error. If that fails, nothing of the error is left. */
  error(thrown: unknown): unknown {
    try {
      if (!(thrown instanceof Error)) return new Error(this.text(String(thrown)));
      for (const key of new Set(['message', 'stack', ...Object.getOwnPropertyNames(thrown)])) {
        const value: unknown = Reflect.get(thrown, key);
        if (typeof value !== 'string' && (typeof value !== 'object' || value === null)) continue;
        Object.defineProperty(thrown, key, { value: this.#part(value), writable: true, configurable: true });
      }
      return thrown;
    } catch {
      return new Error(WITHHELD);
    }
  }

  /** Any other object, such as a request, could hold a secret in any form. */
  #part(value: unknown): unknown {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#part(item));
    return value instanceof Error ? this.error(value) : HIDDEN;
  }

  /** The whole line, or only as far as its first key, or nothing. */
  #showable(line: string, { file, line: number }: Finding): string | undefined {
    if (!this.#secretLines!.has(`${file}:${number}`) && this.text(line) === line) return line;
    const key = /^[\s-]{0,200}["']?[\w./$-]{1,320}["']?:(?=\s|$)/.exec(line)?.[0];
    if (key === undefined || this.text(key) !== key) return undefined;
    return key === line ? line : `${key} ${HIDDEN}`;
  }

  #mayHoldSecret(line: string, { file, rule, message, field = '' }: Finding): boolean {
    const isBlind = BLIND_RULES.has(rule) || NOT_A_COLLECTION.test(message);
    if (this.#harmlessFiles.has(file)) return isBlind && CREDENTIAL_WORD.test(line);
    if (rule === 'invalid-schema' && line.includes('writeOnly')) return line.includes('default');
    const isEarly = EARLY_RULES.has(rule) || APP_FILE_FIELD.test(field);
    // A value that another overrides, or one in a comment, is known only by its name.
    return isBlind || (isEarly && INLINE_MAP.test(line)) || (!/\.hbs$/i.test(file) && this.namesWriteOnly(line));
  }
}

/** In `{password: a,b}` the end of the value is such a key. */
export function lacksColon(name: string, key: Span): boolean {
  return writtenText(key) === name && /[,}]/.test(key.source.text[key.end] ?? '');
}

function isMeantAsSecret({ apiVersion, kind, stringData }: JsonObject): boolean {
  const isCustom = typeof apiVersion === 'string' && apiVersion.includes('.');
  return !isCustom && (stringData !== undefined || (typeof kind === 'string' && /^secrets?$/i.test(kind)));
}

function mistypedKeyAt(line: string, position: number): string | undefined {
  const match = [...line.matchAll(MISTYPED_KEY)].findLast(({ index }) => index <= position);
  if (!match) return undefined;
  const [key, end] = [match[0], match.index + match[0].length];
  const isProper = /^["']?[\w./$-]+["']?$/.test(key) && line[end] === ':';
  return isProper || position > end ? undefined : key;
}

function wordsOf(text: string): string {
  return ` ${text} `.toLowerCase().replace(/[^a-z\d]+/g, ' ');
}

function withHidden(text: string, spans: [start: number, end: number][]): string {
  let [shown, copied] = ['', 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= copied) shown += text.slice(copied, start) + HIDDEN;
    copied = Math.max(copied, end);
  }
  return shown + text.slice(copied);
}

function linesOf(node: Sourced): string[] {
  const children = node.items ? itemsOf(node) : [...(node.entries?.values() ?? [])].map((entry) => entry.node);
  if (children.length > 0) return children.flatMap(linesOf);
  const first = locationOf(node).line;
  const last = node.source.locate(Math.max(node.start, node.end - 1)).line;
  return Array.from({ length: last - first + 1 }, (_, offset) => `${node.source.name}:${first + offset}`);
}
