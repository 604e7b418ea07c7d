import { isError, type Finding, type ObjectRef } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { byIdentity, type KubeObject } from '../kube/object.ts';
import { refKey } from '../kube/reference.ts';
import { parsePath, textAt, valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import type { Json } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';

/** What a change edits. An old warning matters again where it says that such a part is not read. */
export interface Edits {
  /** Takes a file's name as findings give it. */
  includes(file: string): boolean;
  before: readonly KubeObject[];
  after: readonly KubeObject[];
}

/** A finding of the base, which excuses one of the head. */
interface Precedent {
  /** The named list item that has it. Undefined if there is none, or none has that name now, so any may be the one. */
  item: string | undefined;
  /** The field of the head that it excuses. */
  excused?: string;
}

interface Index {
  findings: Map<string, Precedent[]>;
  invalid: Set<string>;
  /** The fields that have no effect, with their values. */
  ignored: Set<string>;
  /** The findings of lost text that none of the head has been paired with yet. */
  unpaired: Map<string, Finding[]>;
}

const NO_EDITS: Edits = { includes: () => false, before: [], after: [] };
const LOSS_RULES = new Set<RuleId>([
  'not-a-manifest',
  'duplicate-key',
  'duplicate-object',
  'unknown-field',
  'yaml-syntax',
]);
/** Their warnings say that a field of an object has no effect. */
const IGNORED_FIELD_RULES = new Set<RuleId>(['application-spec', 'unknown-field']);

/** What was already wrong before a change. The base is evaluated only once a question needs it. */
export class Baseline {
  /** The base's render stands in for live state. */
  readonly #isLiveState: boolean;
  readonly #evaluateBase: () => Promise<readonly Finding[]>;
  readonly #edits: Edits;
  #index: Promise<Index> | undefined;
  #after: Map<string, KubeObject> | undefined;

  constructor(evaluateBase: () => Promise<readonly Finding[]>, isLiveState: boolean, edits = NO_EDITS) {
    this.#edits = edits;
    this.#evaluateBase = evaluateBase;
    this.#isLiveState = isLiveState;
  }

  /** The finding as a review reports it: a warning that the base had is dropped, and such an error becomes a warning. */
  async filter(finding: Finding): Promise<Finding | undefined> {
    if (!this.#isOld(finding, await this.#load())) return finding;
    if (!isError(finding) && !(isAboutLostText(finding) && this.#edits.includes(finding.file))) return undefined;
    return { ...finding, severity: 'warning', inBase: true, message: `${finding.message} (already so on the base)` };
  }

  #isOld(finding: Finding, { findings, ignored, unpaired }: Index): boolean {
    if (isAboutLostText(finding)) return unpaired.get(this.#keyOfLostText(finding))?.pop() !== undefined;
    if (!isError(finding) && IGNORED_FIELD_RULES.has(finding.rule))
      return ignored.has(keyWithValue(finding, this.#objectsAfter()));
    // An item that repeats another's mistake makes a new one.
    const [precedents = [], { field = '' }] = [findings.get(keyOf(finding)), finding];
    const free = precedents.filter(({ excused = field }) => excused === field);
    const item = free.length > 0 && itemOf(finding, this.#objectsAfter());
    const precedent = free.find((it) => it.item === item) ?? free.find((it) => it.item === undefined);
    if (precedent) precedent.excused = field;
    return precedent !== undefined;
  }

  /** An item that is renamed keeps its mistakes. */
  #precedentsOf(alike: readonly Finding[], before: ReadonlyMap<string, KubeObject>): Precedent[] {
    const items = alike.map((it) => itemOf(it, before));
    const left = new Set(items.some(Boolean) ? itemsIn(this.#objectsAfter().get(refKey(alike[0]!.ref!))) : []);
    return items.map((item) => ({ item: left.has(item) ? item : undefined }));
  }

  #objectsAfter(): Map<string, KubeObject> {
    return (this.#after ??= byIdentity(this.#edits.after));
  }

  /** Edited files count as one, since text may move between them, and within them. */
  #keyOfLostText(finding: Finding): string {
    return [keyOf(finding).replace(/\bline \d+/g, ''), this.#edits.includes(finding.file) || finding.file].join('\n');
  }

  /** Whether the object only seems to be live: it was invalid on the base, so the server never stored it. */
  async wasNeverStored(ref: ObjectRef): Promise<boolean> {
    return this.#isLiveState && (await this.#load()).invalid.has(refKey(ref));
  }

  #load(): Promise<Index> {
    return (this.#index ??= this.#evaluateBase().then((findings) => {
      const before = byIdentity(this.#edits.before);
      return {
        findings: new Map(
          Array.from(groupBy(findings, keyOf), ([key, alike]) => [key, this.#precedentsOf(alike, before)]),
        ),
        invalid: new Set(findings.filter(isError).flatMap(({ ref }) => (ref ? refKey(ref) : []))),
        ignored: new Set(
          findings.filter(({ rule }) => IGNORED_FIELD_RULES.has(rule)).map((it) => keyWithValue(it, before)),
        ),
        unpaired: groupBy(findings.filter(isAboutLostText), (it) => this.#keyOfLostText(it)),
      };
    }));
  }
}

/** Whether it says that a file, or a part of one, does not reach any object. */
export function isAboutLostText({ rule, ref }: Finding): boolean {
  return !ref && LOSS_RULES.has(rule);
}

/** A finding stays the same one when lines or list items before it move. */
function keyOf({ rule, ref, field, message }: Finding): string {
  return [rule, ref && refKey(ref), field?.replace(/\[\d+\]/g, ''), message].join('\n');
}

/** The innermost list item with a name in which a finding's field lies, as `/api/http` for a container's port. */
function itemOf({ ref, field = '' }: Finding, objects: ReadonlyMap<string, KubeObject>): string {
  const [object, path = []] = [ref && objects.get(refKey(ref)), parsePath(field)];
  const names = path.map((step, at) => typeof step === 'number' && textAt(object, ...path.slice(0, at + 1), 'name'));
  return names.map((name) => (name ? `/${name}` : '')).join('');
}

/** Every item that `itemOf` can give in a value. */
function itemsIn(value: Json | undefined, above = ''): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.values(value).flatMap((child) => {
    const name = Array.isArray(value) && textAt(child, 'name');
    return name ? [`${above}/${name}`, ...itemsIn(child, `${above}/${name}`)] : itemsIn(child, above);
  });
}

/** Also with the name of the map that holds the field, such as a container. */
function keyWithValue(finding: Finding, objects: ReadonlyMap<string, KubeObject>): string {
  const [object, path] = [finding.ref && objects.get(refKey(finding.ref)), parsePath(finding.field ?? '')];
  if (!object || !path) return keyOf(finding);
  const holder = textAt(valueAt(object, path.slice(0, -1)), 'name');
  return [keyOf(finding), holder, writeJson(valueAt(object, path) ?? null)].join('\n');
}

export async function applyBaseline(findings: readonly Finding[], baseline: Baseline | undefined): Promise<Finding[]> {
  const filtered = await Promise.all(findings.map(async (finding) => (baseline ? baseline.filter(finding) : finding)));
  return filtered.filter((finding) => finding !== undefined);
}
