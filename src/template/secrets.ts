import type { Schema } from '../schema/schema.ts';
import { HANDLEBARS, labelsOf } from '../secrets/labels.ts';
import type { Masker } from '../secrets/masker.ts';
import { writeOnlyNames } from '../secrets/values.ts';
import { isObject, type Json } from '../util/json.ts';
import type { Sourced } from '../yaml/sourced.ts';
import type { Program, TemplateValue } from './ast.ts';
import type { Draft } from './draft.ts';
import { encodingHelpers } from './helpers/encoding.ts';
import { textHelpers } from './helpers/text.ts';

/** The helpers whose result reveals their arguments. */
const REVEALING = new Set(Object.keys({ ...textHelpers, ...encodingHelpers }).filter((name) => name !== 'checksum'));

/** Tells the masker what a template computes from secret values, and which values it puts into a Secret. */
export class SecretTracker {
  readonly #masker: Masker;
  readonly #secretTexts: Set<string>;
  readonly #inputsOf = new WeakMap<Sourced, readonly TemplateValue[]>();
  readonly #draftsWithoutSecret = new Set<string>();
  readonly #secretSources = new Set<Sourced>();

  constructor(masker: Masker, writeOnly: readonly Sourced[]) {
    this.#masker = masker;
    this.#secretTexts = new Set(writeOnly.flatMap(({ value }) => textsIn(value)));
  }

  /** What is computed from a secret is secret. */
  noteCall(helper: string, inputs: readonly TemplateValue[], result: Sourced): void {
    if (!REVEALING.has(helper)) return;
    this.#inputsOf.set(result, inputs);
    if (this.#secretTexts.size === 0) return;
    if (!inputs.some((input) => textsIn(input?.value).some((text) => this.#secretTexts.has(text)))) return;
    for (const text of textsIn(result.value)) this.#secretTexts.add(text);
    this.#masker.addWriteOnly(result.value);
  }

  /** Records the values in a Secret's data. It searches the text, because a draft with errors is never parsed. */
  noteDraft({ pieces, indents, values }: Draft, key: string): void {
    if (this.#draftsWithoutSecret.has(key)) return;
    const topLevel = pieces.map((piece, index) => (piece.kind === 'text' && indents[index] === '' ? piece.text : ''));
    if (!topLevel.some((text) => /^kind: *["']?Secret\b/m.test(text))) return void this.#draftsWithoutSecret.add(key);
    let section: string | undefined;
    let slot = 0;
    for (const [index, piece] of pieces.entries()) {
      section = topLevel[index]!.match(/^\w+(?=:)/gm)?.at(-1) ?? section;
      const value = piece.kind === 'output' ? values[slot++] : undefined;
      if (value && (section === 'data' || section === 'stringData')) this.#secretSources.add(value);
    }
  }

  /**
   * Hides the lines of the values that Secrets were made from. After a failure there is no Secret for the masker
   * to learn from, so their text is hidden too, although some of it, such as a host's name, may be public.
   */
  hideSources({ hasFailed }: { hasFailed: boolean }): void {
    // The set grows as it is walked.
    for (const node of this.#secretSources) {
      const parts = this.#inputsOf.get(node) ?? node.items ?? Array.from(node.entries?.values() ?? [], (it) => it.node);
      for (const part of parts) if (part) this.#secretSources.add(part);
      if (parts.length > 0 || /\.hbs$/i.test(node.source.name)) continue;
      if (hasFailed) this.#masker.addNode(node);
      else this.#masker.addLines(node);
    }
  }
}

/** The `writeOnly` properties, and the keys and flags that they are rendered under. */
export function secretNamesIn({ files, partials }: Program, schema: Schema): string[] {
  const names = writeOnlyNames(schema);
  if (!names) return [];
  const bodies = [...files, ...Array.from(partials.values(), ({ body }) => body)];
  const texts = new Set(bodies.flat().map(({ source }) => source.text));
  return [...names, ...labelsOf(names, texts, HANDLEBARS)];
}

function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(textsIn);
  return value === undefined || value === null || value === '' || typeof value === 'boolean' ? [] : [String(value)];
}
