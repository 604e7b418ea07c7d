import { isObject, mapValues, type Json } from '../../util/json.ts';
import { writeJson } from '../../yaml/json-text.ts';

/** What these keys hold is output or input as it is, even where it equals a path. */
const DATA = /^(metadata|common(Annotations|Labels)|labels|(generatorO|o)ptions|literals|valuesInline|repo)$/;

/** Changes to the copy of a kustomization, or of a plugin's settings, that keep kustomize from fetching or running anything. */
export class Rewrite {
  /** By the JSON of the value that is replaced. */
  readonly #changes = new Map<string, Json | undefined>();

  get isEmpty(): boolean {
    return this.#changes.size === 0;
  }

  replace(value: Json, replacement: Json): void {
    this.#changes.set(writeJson(value), replacement);
  }

  /** Takes an item out of its list. */
  remove(value: Json): void {
    this.#changes.set(writeJson(value), undefined);
  }

  /** Undefined if the value itself is removed. */
  apply(value: Json): Json | undefined {
    if (this.isEmpty) return value;
    const key = writeJson(value);
    const result = this.#changes.has(key) ? this.#changes.get(key) : value;
    if (Array.isArray(result)) return result.map((item) => this.apply(item)).filter((item) => item !== undefined);
    if (isObject(result))
      return mapValues(result, (child, name) => (DATA.test(name) ? child : (this.apply(child) ?? null)));
    // A generator's file may be written KEY=PATH.
    const [, name, path] = (typeof result === 'string' && /^([^=\n]+)=(.+)$/.exec(result)) || [];
    const moved = path === undefined ? undefined : this.#changes.get(writeJson(path));
    return typeof moved === 'string' ? `${name}=${moved}` : result;
  }
}
