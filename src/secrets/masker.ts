import type { SourceText } from '../files/source-text.ts';
import { asInputError, InputError, type Finding } from '../findings/finding.ts';
import { lastApplied } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { FileError } from '../util/errors.ts';
import { isObject, put, type Json, type JsonObject } from '../util/json.ts';
import { entriesOf, writtenText, type Sourced, type Span } from '../yaml/sourced.ts';
import { withoutPublicEntries } from './public-entries.ts';
import { credentialsHeldBy, credentialsIn, isMeantAsApplication } from './credentials.ts';
import { credentialsOnLines } from './credentials-in-text.ts';
import { strayKeysIn } from './stray-keys.ts';
import { embeddedSecrets, isCustomResource, secretsIn, secretsInText, sectionsOf } from './embedded.ts';
import { BACKSLASHES, decoded, PERCENT, spansWhenDecoded, WRAPPED } from './escapes.ts';
import { assignmentTakenForPath, Excerpts, literalTakenForPath, suspectTextAt } from './excerpts.ts';
import { formsOf } from './forms.ts';
import { HIDDEN } from './hidden.ts';
import { BINARY_PRIVATE_KEY, privateKeyPartsIn, privateKeysIn } from './private-keys.ts';
import { MIN_SECRET_LENGTH, SecretSearch, spanOf, type TextSpan } from './search.ts';
import { CERTIFICATE, dataOf, isMeantAsSecret, PORT_DIGITS, PUBLIC_SECRET_FIELDS } from './secret-data.ts';
import { urlCredentialsIn } from './url-credentials.ts';
import { wrappedPasswordsIn } from './url-passwords.ts';

export { HIDDEN };
export const WITHHELD = 'the details are withheld, because secrets could not be hidden in them';

/** Where long base64 is wrapped: also after a backslash, after XML's carriage return, or between strings that code joins. */
const WRAP = String.raw`(?: ?\\?|&#(?:xD|13);)\r?\n[ \t]*|["'](?: ?\+)?\r?\n[ \t]*(?:\+ ?)?["']| `;
const CERTIFICATE_OR_BASE64 = new RegExp(
  String.raw`${CERTIFICATE.source}|(?:[\w+/-]{44,256}(?:${WRAP}))+[\w+/-]*=*|[\w+/-]{6}[\w+/-]*=*`,
  'g',
);
/** Most runs of base64's letters are ordinary words, which decode to noise that cannot hold a secret. */
const MAX_WORD_LENGTH = 40;
const READABLE = new RegExp(String.raw`[^\0-\cH\cN-\x1f\ufffd]{${MIN_SECRET_LENGTH}}`);
/** A password inside a longer secret is looked for by itself from this length. A shorter one is often the name of its user or its app. */
const MIN_PART_LENGTH = 9;
/** Long, and with a digit before a letter, or a sign that keys do not have. */
const UNLIKE_A_KEY = /^(?=[^]{12})[^]*?(\d[a-z]|[^\w./-])/i;

/** Learns the secrets that pass through a run, and hides them in whatever is reported. */
export class Masker {
  readonly #secrets = new SecretSearch();
  readonly #writeOnly = new SecretSearch();
  readonly #writeOnlyNames = new Set<string>();
  readonly #excerpts = new Excerpts();
  readonly #nodes = new WeakSet<Sourced>();
  readonly #isForValues: boolean;
  #former: Masker | undefined;

  /**
   * `isForValues` is for the values that an Application gives. A Secret's data counts there as a `writeOnly` value does:
   * it is also hidden as a number, and so is the value that it replaces.
   */
  constructor({ isForValues = false } = {}) {
    this.#isForValues = isForValues;
  }

  /** Every scalar in `value` is secret. Certificates are public. */
  addValue(value: Json | undefined, into: SecretSearch = this.#secrets): void {
    if (typeof value === 'object' && value !== null) {
      for (const child of Object.values(value)) this.addValue(child, into);
      return;
    }
    const whole = String(value ?? '').trim();
    const text = whole.replace(CERTIFICATE, '').trim();
    if (text.length < MIN_SECRET_LENGTH || text === 'true' || text === 'false') return;
    const parts = credentialsInside(text).filter(({ length }) => length >= MIN_PART_LENGTH);
    // A copy has the certificates between its other parts. In a bundle, those are only comments.
    if (!whole.includes(text))
      parts.push(
        ...whole
          .split(CERTIFICATE)
          .map((it) => it.trim())
          .filter((it) => it.length >= MIN_PART_LENGTH && /^[^#\s]/m.test(it)),
      );
    for (const form of [text, ...parts].flatMap(formsOf)) into.add(form);
  }

  /** Unlike a Secret's data, which may be an ordinary word or a port, these are also hidden in keys and numbers. */
  addWriteOnly(value: Json | undefined): void {
    this.addValue(value, this.#writeOnly);
  }

  /** The live text that secrets replace. It is hidden in findings and errors, where a server or a policy may quote it. */
  addFormer(texts: string[]): void {
    if (texts.length > 0) (this.#former ??= new Masker()).addWriteOnly(texts);
  }

  /** As `text`, for a message that may quote the live object. */
  message(text: string): string {
    return this.text(text, this.#former);
  }

  /** The keys, variables and flags that hold `writeOnly` values, whether or not they are set. */
  addWriteOnlyNames(names: readonly string[]): void {
    for (const name of names) this.#writeOnlyNames.add(isShortFlag(name) ? ` ${name}` : wordsOf(name));
  }

  get hasWriteOnly(): boolean {
    return this.#isForValues || this.#writeOnlyNames.size > 0 || !this.#writeOnly.isEmpty;
  }

  namesWriteOnly(text: string): boolean {
    const [words, written] = [wordsOf(text), ` ${text}`];
    return [...this.#writeOnlyNames].some((name) => (isShortFlag(name.trim()) ? written : words).includes(name));
  }

  countWriteOnly(text: string): number {
    return [...this.#writeOnly.spansIn(text), ...(this.#isForValues ? this.#secrets.spansIn(text) : [])].length;
  }

  /** A secret value, and the lines on which it is written. */
  addNode(node: Sourced): void {
    this.addValue(node.value);
    this.addLines(node);
  }

  /** Hides the source lines of a value, but not its text elsewhere. */
  addLines(node: Sourced): void {
    this.#excerpts.hideLinesOf(node);
    this.#nodes.add(node);
  }

  /** Whether this very value is secret, however short it is, or went into a Secret. */
  holds(node: Sourced): boolean {
    return this.#nodes.has(node);
  }

  /** A component's values. Those that a name marks are hidden where a line is quoted, and not in the objects. */
  addComponentValues(values: Json): void {
    this.#excerpts.addValues(values);
  }

  addManifestFile(source: SourceText): void {
    this.#excerpts.addManifestFile(source);
  }

  addSecretsOf(other: Masker): void {
    this.#secrets.addAll(other.#secrets);
    this.#secrets.addAll(other.#writeOnly);
    if (this.#isForValues) for (const name of other.#writeOnlyNames) this.#writeOnlyNames.add(name);
  }

  addObject(object: JsonObject): void {
    const credentials = credentialsIn(object);
    this.addValue(credentials);
    this.addWriteOnly(credentials.filter((it) => /^-?[\d.]+$/.test(it)));
    if (isMeantAsApplication(object)) this.addWriteOnly(strayKeysIn(object.spec));
    this.#addEmbedded(embeddedSecrets(object));
    if (isCustomResource(object)) this.addValue([privateKeyPartsIn(object), credentialsHeldBy(object)]);
    const isSecret = isMeantAsSecret(object);
    // Of an object that is pruned, only the metadata is read.
    const mayHoldSecret = isSecret || (isCustomResource(object) && object.spec === undefined);
    const before = mayHoldSecret && isObject(object.metadata) && lastApplied(object as KubeObject);
    if (isSecret) for (const it of before ? [object, before] : [object]) this.#addSecret(withoutPublicEntries(it));
    else if (before) this.addObject(before);
  }

  /** Values may hold whole objects and keys, as a custom resource does. */
  addHeldBy(values: Json): void {
    this.#addEmbedded(secretsIn(values));
    this.addValue([privateKeyPartsIn(values), credentialsHeldBy(values)]);
  }

  #addEmbedded(secrets: readonly JsonObject[]): void {
    for (const secret of secrets) this.#addSecret(sectionsOf(secret));
  }

  #addSecret(object: JsonObject): void {
    const { values, strays } = dataOf(object);
    this.addValue(values);
    this.addWriteOnly(strays);
  }

  addManifest(manifest: Sourced<JsonObject>): void {
    this.addObject(manifest.value);
    this.addIfMerged(manifest);
    if (!isMeantAsSecret(manifest.value)) return;
    for (const [name, { node }] of entriesOf(manifest)) {
      if (PUBLIC_SECRET_FIELDS.has(name)) continue;
      this.addLines(node);
      for (const [stray, { key }] of node.entries ?? []) if (lacksColon(stray, key)) this.addWriteOnly(stray);
    }
  }

  /** A forgotten `---` can give a Secret's data the kind of the ConfigMap after it. */
  addIfMerged(document: Sourced): void {
    const { value } = document;
    if (isObject(value) && value.kind === 'ConfigMap' && /^kind: *["']?Secret\b[^]*^kind:/m.test(writtenText(document)))
      this.#addEmbedded([value]);
  }

  /** Also hides the `writeOnly` values that `other` knows. */
  text(text: string, other?: Masker): string {
    return withHidden(text, this.#spansIn(text, other, false));
  }

  /** The parts of a text that `text` hides. */
  secretsIn(text: string): string[] {
    return this.#spansIn(text, undefined, false).map((span) => text.slice(...span));
  }

  #spansIn(text: string, other: Masker | undefined, isInBase64: boolean): TextSpan[] {
    // Each way of finding a secret sees the text as it is, since what one hides could be part of another's match.
    const searches = [this.#secrets, this.#writeOnly, ...(other ? [other.#writeOnly] : [])];
    const embedded = secretsInText(text);
    if (embedded.length > 0) {
      const inText = new Masker();
      inText.#addEmbedded(embedded);
      searches.push(inText.#secrets);
    }
    const findKnown = (within: string): TextSpan[] => searches.flatMap((it) => [...it.spansIn(within)]);
    const findPlain = (within: string): TextSpan[] => [
      ...findKnown(within),
      ...urlCredentialsIn(within),
      ...privateKeysIn(within),
    ];
    const find = (within: string): TextSpan[] => [
      ...findPlain(within),
      ...[...within.matchAll(CERTIFICATE_OR_BASE64)].filter(([run]) => this.#encodesSecret(run, other)).map(spanOf),
    ];
    return [
      ...find(text),
      // Decoding each level of nested base64 three times would take exponential time.
      ...[PERCENT, BACKSLASHES].flatMap((escapes) => spansWhenDecoded(text, escapes, isInBase64 ? findPlain : find)),
      ...spansWhenDecoded(text, WRAPPED, (joined) => [...findKnown(joined), ...wrappedPasswordsIn(joined)]),
    ];
  }

  /** A key, or a path of keys. A Secret's data is hidden there unless it could be an ordinary word or a name. */
  name(text: string): string {
    const data = [...this.#secrets.spansIn(text)].filter((span) => UNLIKE_A_KEY.test(text.slice(...span)));
    return withHidden(text, [...data, ...this.#writeOnly.spansIn(text), ...urlCredentialsIn(text)]);
  }

  /** Other text may run into the base64, so each of its four alignments is tried. */
  #encodesSecret(run: string, other: Masker | undefined): boolean {
    if (run.startsWith('-----BEGIN ')) return false;
    return [0, 1, 2, 3].some((offset) => {
      const plain = Buffer.from(run.slice(offset), 'base64').toString();
      if (run.length < MAX_WORD_LENGTH && !READABLE.test(plain)) return false;
      return (run.length >= 64 && BINARY_PRIVATE_KEY.test(plain)) || this.#spansIn(plain, other, true).length > 0;
    });
  }

  value(value: Json, other?: Masker): Json {
    if (typeof value === 'string') return this.text(value, other);
    if (Array.isArray(value)) return value.map((item) => this.value(item, other));
    if (typeof value === 'number' || typeof value === 'bigint')
      return this.#isSecretNumber(String(value), other) ? HIDDEN : value;
    if (!isObject(value)) return value;
    const masked: JsonObject = {};
    for (const [key, child] of Object.entries(value)) put(masked, this.name(key), this.value(child, other));
    return masked;
  }

  /** A short number in a Secret is often a port. */
  #isSecretNumber(digits: string, other: Masker | undefined): boolean {
    if ([this, other].some((it) => it?.countWriteOnly(digits))) return true;
    return digits.length > PORT_DIGITS && withHidden(digits, [...this.#secrets.spansIn(digits)]) === HIDDEN;
  }

  findings(findings: readonly Finding[]): Finding[] {
    for (const finding of findings) this.addValue(literalTakenForPath(finding));
    this.#excerpts.hideSuspectLines(findings, this);
    return findings.map((finding) => this.#finding(finding));
  }

  #finding({ excerpt, ...finding }: Finding): Finding {
    const shown = excerpt && this.#excerpts.shown(excerpt.text, finding, this);
    const isMarked = shown !== undefined && finding.column <= shown.length + 1;
    const mistyped = new Masker();
    if (excerpt && shown !== excerpt.text)
      mistyped.addWriteOnly(suspectTextAt(excerpt, finding, this.#excerpts.marksCredential({ ...finding, excerpt })));
    const field = finding.field && mistyped.name(this.name(finding.field));
    const message = this.text(this.#former ? this.message(finding.message) : finding.message, mistyped);
    // A suggestion would spell out a near copy of the secret, which the search does not recognise.
    const isAboutSecret = field !== finding.field || message !== finding.message;
    if (isAboutSecret && finding.hint?.startsWith('did you mean')) delete finding.hint;
    return {
      ...finding,
      ...(finding.file.startsWith('--set ') && { file: this.name(finding.file) }),
      ...(field !== undefined && { field }),
      message,
      ...(finding.hint !== undefined && { hint: this.text(finding.hint, mistyped) }),
      ...(isMarked && { excerpt: { text: shown, width: Math.min(excerpt!.width, shown.length - finding.column + 2) } }),
    };
  }

  /** Hides secrets in all that Node prints of an error. If that fails, nothing of the error is left. */
  error(thrown: unknown): unknown {
    try {
      const invalid = asInputError(thrown);
      if (invalid instanceof InputError) return new InputError(this.findings(invalid.findings));
      if (thrown instanceof FileError) this.addValue(assignmentTakenForPath(thrown.message));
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
    if (typeof value === 'string') return this.message(value);
    if (Array.isArray(value)) return value.map((item) => this.#part(item));
    return value instanceof Error ? this.error(value) : HIDDEN;
  }
}

/** Whether a key has no colon. In `{password: a,b}`, `b` is such a key, although it was meant as part of the value. */
export function lacksColon(name: string, key: Span): boolean {
  return writtenText(key) === name && /[,}]/.test(key.source.text[key.end] ?? '');
}

/** The passwords inside a secret that is a URL or a configuration file. Each may also turn up by itself. */
function credentialsInside(secret: string): string[] {
  const written = [...urlCredentialsIn(secret).map((span) => secret.slice(...span)), ...credentialsOnLines(secret)];
  // A copy need not be escaped as this one is.
  return written.flatMap((it) => [
    ...new Set([it, decoded(it, PERCENT), decoded(it, BACKSLASHES), it.replaceAll("''", "'")]),
  ]);
}

/** Its value may follow without a space. */
function isShortFlag(name: string): boolean {
  return /^-[a-z]$/i.test(name);
}

function wordsOf(text: string): string {
  return ` ${text} `.toLowerCase().replace(/[^a-z\d]+/g, ' ');
}

function withHidden(text: string, spans: TextSpan[]): string {
  let [shown, copied] = ['', 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= copied) shown += text.slice(copied, start) + HIDDEN;
    copied = Math.max(copied, end);
  }
  return shown + text.slice(copied);
}
