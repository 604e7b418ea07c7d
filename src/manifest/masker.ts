import type { SourceText } from '../files/source-text.ts';
import { credentialsIn, urlPasswordsIn } from './credentials.ts';
import type { Finding } from './finding.ts';
import { isObject, put, type Json, type JsonObject } from './json.ts';
import { isSecret } from './object.ts';
import { SecretSearch, SHORTEST_TRACEABLE } from './secret-search.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from './sourced.ts';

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
const BLIND_RULES = new Set(['unknown-field', 'duplicate-key', 'yaml-syntax']);
/** Rules that fire before a component's schema is read. Their own value is harmless, but `{a: b}` beside it may not be. */
const EARLY_RULES = new Set(['path', 'reference', 'unknown-template', 'component']);
const INLINE_MAP = /(?<!\$)\{\s*["']?[\w.]/;

/** Learns the secrets that pass through a run, and hides them in whatever is reported. */
export class Masker {
  readonly #secrets = new SecretSearch();
  readonly #secretNodes: Sourced[] = [];
  readonly #harmlessFiles = new Set<string>();
  #secretLines: Set<string> | undefined;

  /** Every scalar in `value` is secret. Certificates are public. */
  addValue(value: Json | undefined): void {
    if (typeof value === 'object' && value !== null) {
      for (const child of Object.values(value)) this.addValue(child);
      return;
    }
    const text = String(value ?? '')
      .replace(CERTIFICATE, '')
      .trim();
    if (text.length < SHORTEST_TRACEABLE || text === 'true' || text === 'false') return;
    for (const form of new Set([text, JSON.stringify(text).slice(1, -1)])) this.#secrets.add(form);
    for (const line of text.includes('\n') ? text.split('\n') : []) {
      if (line.trim().length >= SHORTEST_LINE) this.#secrets.add(line.trim());
    }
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
  }

  addObject(object: JsonObject): void {
    this.addValue(credentialsIn(object));
    if (!isSecret(object)) return;
    this.addValue(object.stringData);
    for (const encoded of isObject(object.data) ? Object.values(object.data) : []) {
      const decoded = typeof encoded === 'string' ? Buffer.from(encoded, 'base64').toString() : encoded;
      const isPublic = typeof decoded === 'string' && decoded !== '' && decoded.replace(CERTIFICATE, '').trim() === '';
      if (!isPublic) this.addValue([encoded, decoded]);
    }
  }

  addManifest(manifest: Sourced<JsonObject>): void {
    this.addObject(manifest.value);
    if (!isSecret(manifest.value)) return;
    for (const [name, { node }] of entriesOf(manifest)) if (!PUBLIC_SECRET_FIELDS.has(name)) this.addLines(node);
  }

  /** A manifest file that never mentions a secret may be quoted even where it does not parse. */
  addManifestFile({ name, text }: SourceText): void {
    if (!/kind["']?\s*:\s*["']?secret|stringData|PRIVATE KEY/i.test(text)) this.#harmlessFiles.add(name);
  }

  text(text: string): string {
    // Each way of finding a secret sees the text as it is, since what one hides could be part of another's match.
    const spans = [...this.#secrets.spansIn(text), ...urlPasswordsIn(text)];
    for (const { 0: key, index } of text.matchAll(PRIVATE_KEY)) spans.push([index, index + key.length]);
    for (const { 0: run, index } of text.matchAll(CERTIFICATE_OR_BASE64)) {
      if (this.#encodesSecret(run)) spans.push([index, index + run.length]);
    }
    let [shown, copied] = ['', 0];
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= copied) shown += text.slice(copied, start) + HIDDEN;
      copied = Math.max(copied, end);
    }
    return shown + text.slice(copied);
  }

  /** Other text may run into the base64, so each of its four alignments is tried. */
  #encodesSecret(run: string): boolean {
    if (run.startsWith('-----BEGIN ')) return false;
    return [0, 1, 2, 3].some((offset) => {
      const decoded = Buffer.from(run.slice(offset), 'base64').toString();
      return (run.length >= 64 && DER_PRIVATE_KEY.test(decoded)) || this.text(decoded) !== decoded;
    });
  }

  value(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isObject(value)) return value;
    const masked: JsonObject = {};
    for (const [key, child] of Object.entries(value)) put(masked, key, this.value(child));
    return masked;
  }

  finding({ excerpt, ...finding }: Finding): Finding {
    const shown = excerpt && this.#showable(excerpt.text, finding);
    const isMarked = shown !== undefined && finding.column <= shown.length + 1;
    return {
      ...finding,
      message: this.text(finding.message),
      ...(finding.hint !== undefined && { hint: this.text(finding.hint) }),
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
  #showable(line: string, { file, line: number, rule }: Finding): string | undefined {
    this.#secretLines ??= new Set(this.#secretNodes.flatMap(linesOf));
    const isUnknown =
      (BLIND_RULES.has(rule) || (EARLY_RULES.has(rule) && INLINE_MAP.test(line))) && !this.#harmlessFiles.has(file);
    if (!isUnknown && !this.#secretLines.has(`${file}:${number}`) && this.text(line) === line) return line;
    const key = /^[\s-]*["']?[\w./$-]+["']?:(?=\s|$)/.exec(line)?.[0];
    if (key === undefined || this.text(key) !== key) return undefined;
    return key === line ? line : `${key} ${HIDDEN}`;
  }
}

function linesOf(node: Sourced): string[] {
  const children = node.items ? itemsOf(node) : [...(node.entries?.values() ?? [])].map((entry) => entry.node);
  if (children.length > 0) return children.flatMap(linesOf);
  const first = locationOf(node).line;
  const last = node.source.locate(Math.max(node.start, node.end - 1)).line;
  return Array.from({ length: last - first + 1 }, (_, offset) => `${node.source.name}:${first + offset}`);
}
