import type { SourceText } from '../files/source-text.ts';
import { credentialsIn } from './credentials.ts';
import type { Finding } from './finding.ts';
import { isObject, put, type Json, type JsonObject } from './json.ts';
import { isSecret } from './object.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from './sourced.ts';

export const HIDDEN = '(hidden)';

const PUBLIC_SECRET_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z0-9 ]*PRIVATE KEY-----|$)/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----/g;
/** The password of `scheme://user:password@host`, also where a message cuts it short. A port before a query is none. */
const URL_PASSWORD = /(:\/\/[^\s/:"]*:)(?!\d+[?#,;])([^\s/"]+)(?=[@\u2026])/g;
const VARIABLE = /^(\$\(\w+\)|\$\{\w+\}|\$[A-Z_][A-Z\d_]*|\{\{[^{}]+\}\})$/;
/** Rules that fire before anyone can know whether the value on their line is secret. */
const BLIND_RULES = new Set(['unknown-field', 'duplicate-key', 'yaml-syntax']);
/** Rules that fire before a component's schema is read. Their own value is harmless, but `{a: b}` beside it may not be. */
const EARLY_RULES = new Set(['path', 'reference', 'unknown-template', 'component']);
const INLINE_MAP = /(?<!\$)\{\s*["']?[\w.]/;
/** A shorter value cannot be told from ordinary text. It is still hidden where it is written. */
const SHORTEST_TRACEABLE = 4;
const SHORTEST_INSIDE_A_WORD = 8;

/** Learns the secrets that pass through a run, and hides them in whatever is reported. */
export class Masker {
  readonly #secrets = new Set<string>();
  readonly #secretNodes: Sourced[] = [];
  readonly #harmlessFiles = new Set<string>();
  #pattern: RegExp | undefined;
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
    const longLines = text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= 16);
    const encoded = Buffer.from(String(value)).toString('base64');
    for (const form of [text, JSON.stringify(text).slice(1, -1), encoded, ...longLines]) this.#secrets.add(form);
    this.#pattern = undefined;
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
    for (const secret of other.#secrets) this.#secrets.add(secret);
    this.#pattern = undefined;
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
    const withoutKeys = text.replace(PRIVATE_KEY, HIDDEN);
    if (this.#secrets.size === 0) return withoutUrlPasswords(withoutKeys);
    this.#pattern ??= anyOf(this.#secrets);
    return withoutUrlPasswords(withoutKeys.replace(this.#pattern, HIDDEN));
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

export function withoutUrlPasswords(text: string): string {
  return text.replace(URL_PASSWORD, (whole, user: string, password: string) =>
    VARIABLE.test(password) ? whole : user + HIDDEN,
  );
}

function linesOf(node: Sourced): string[] {
  const children = node.items ? itemsOf(node) : [...(node.entries?.values() ?? [])].map((entry) => entry.node);
  if (children.length > 0) return children.flatMap(linesOf);
  const first = locationOf(node).line;
  const last = node.source.locate(Math.max(node.start, node.end - 1)).line;
  return Array.from({ length: last - first + 1 }, (_, offset) => `${node.source.name}:${first + offset}`);
}

function anyOf(secrets: Iterable<string>): RegExp {
  const alternatives = [...secrets]
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return secret.length >= SHORTEST_INSIDE_A_WORD ? literal : `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])`;
    });
  return new RegExp(alternatives.join('|'), 'g');
}
