// A large render is the same few objects over and over, with other names and numbers in them. A check that passed on
// one such object passes on the next, unless it read a value that differs. So only those checks are run again.
import type { FieldPath } from '../../manifest/field-path.ts';
import type { Json, JsonObject } from '../../manifest/json.ts';
import type { KubeObject } from '../../manifest/object.ts';
import type { KindSchema } from '../../schema/schema.ts';
import type { RuleSet } from './apply.ts';
import { Field, type Subject } from './field.ts';
import type { Check, Outcome } from './rule.ts';

/** One check at one place. */
interface Reader {
  readonly check: Check;
  readonly path: FieldPath;
}

/** A part of an object that passed. A scalar has the checks that read it, and a map or list its own parts. */
interface Part {
  readonly step: string;
  readonly value: Json;
  readonly readers: Reader[];
  readonly parts: Part[];
}

/** What a run has seen of one kind. */
interface History {
  readonly precedents: Part[];
  /** How many objects passed that were like none of those. */
  unlike: number;
}

/** Taking a precedent costs several plain checks. So only the 4th, 8th, 16th… unlike object becomes one. */
const isDue = (unlike: number): boolean => unlike >= 4 && Number.isInteger(Math.log2(unlike));

/** An object with more parts seldom has a twin, and the notes of who reads what could outgrow the heap. */
const MAX_PARTS = 2000;

/** Passes objects through a set of rules, for the length of one run. */
export class Precedents {
  readonly #rules: RuleSet;
  readonly #byKind = new Map<KindSchema, History>();

  constructor(rules: RuleSet) {
    this.#rules = rules;
  }

  /** Whether no rule finds anything. All the subjects of one `kind` must have the same `minor`. */
  passes(subject: Subject, kind: KindSchema): boolean {
    let seen = this.#byKind.get(kind);
    if (!seen) this.#byKind.set(kind, (seen = { precedents: [], unlike: 0 }));
    for (const precedent of seen.precedents) {
      const stale = new Set<Reader>();
      if (hasShapeOf(precedent, subject.object, stale)) return passesAgain(stale, subject);
    }
    if (this.#rules.check(subject, kind.schema, false).length > 0) return false;
    const precedent = isDue(++seen.unlike) && partOf('', subject.object);
    if (precedent && sizeOf(precedent) <= MAX_PARTS) {
      this.#noteReaders(precedent, subject, kind);
      seen.precedents.push(precedent);
    }
    return true;
  }

  /** Runs the rules on a copy that notes who reads what. */
  #noteReaders(root: Part, subject: Subject, kind: KindSchema): void {
    let reader: Reader | undefined;
    let latest = root;
    const object = watched(root, (scalar) => {
      if (!reader) latest = scalar;
      else if (scalar.readers.at(-1) !== reader) scalar.readers.push(reader);
    }) as KubeObject;
    this.#rules.forEachCheck({ ...subject, object }, kind.schema, ({ check }, field) => {
      reader = { check, path: field.path };
      // A check on a scalar is handed the value, which the walk has only just read.
      if (typeof field.value !== 'object') latest.readers.push(reader);
      check(field);
      reader = undefined;
    });
  }
}

function partOf(step: string, value: Json): Part {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return { step, value, readers: [], parts: entries.map(([key, child]) => partOf(key, child)) };
}

function sizeOf({ parts }: Part): number {
  return parts.reduce((sum, part) => sum + sizeOf(part), 1);
}

function watched({ value, parts }: Part, onRead: (scalar: Part) => void): Json {
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value) ? [] : {};
  for (const part of parts) {
    const child = watched(part, onRead);
    const get = (): Json => {
      if (typeof child !== 'object') onRead(part);
      return child;
    };
    Object.defineProperty(copy, part.step, { get, enumerable: true });
  }
  return copy;
}

/** Whether only scalars differ, and not in their type. Adds the readers of those to `stale`. */
function hasShapeOf({ value: old, readers, parts }: Part, value: Json, stale: Set<Reader>): boolean {
  if (typeof value !== typeof old || value === null || old === null) return false;
  if (typeof value !== 'object') {
    for (let index = 0; index < readers.length; index++) stale.add(readers[index]!);
    return true;
  }
  if (Array.isArray(value) !== Array.isArray(old)) return false;
  // A list's positions count as keys.
  const children = value as JsonObject;
  let index = 0;
  for (const key in children) {
    const part = parts[index++];
    const child = children[key]!;
    if (part?.step !== key || (child !== part.value && !hasShapeOf(part, child, stale))) return false;
  }
  return index === parts.length;
}

function passesAgain(stale: ReadonlySet<Reader>, subject: Subject): boolean {
  const root = new Field(subject.object, subject);
  for (const { check, path } of stale) {
    let field = root;
    for (let index = 0; index < path.length; index++)
      field = new Field((field.value as JsonObject)[path[index]!], subject, field, path[index]);
    const outcome = check(field);
    if (outcome && complains(outcome)) return false;
  }
  return true;
}

function complains(outcome: Outcome): boolean {
  return Array.isArray(outcome) ? outcome.some(complains) : Boolean(outcome);
}
