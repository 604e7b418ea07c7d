// Makes one small change to a valid object, of the sort that people make by mistake. The result may well be valid.
import type { KubeObject } from '../../src/kube/object.ts';
import { childSchema, type Schema } from '../../src/schema/schema.ts';
import { valueAt, type FieldPath } from '../../src/util/field-path.ts';
import { clone, isEqual, isObject, type Json, type JsonObject } from '../../src/util/json.ts';
import type { Sample } from './corpus.ts';
import { seededRandom, type Random } from './random.ts';
import { invent, LENGTHS, NAMES, nearMisses, OTHER_TYPES } from './values.ts';

export interface Mutant {
  sample: Sample;
  /** The key in `MUTATIONS` of what was done. */
  mutation: string;
  path: FieldPath;
  object: KubeObject;
}

/** A field of a sample. */
interface Site {
  sample: Sample;
  path: FieldPath;
  /** Its key, or for an item, that of its list. */
  name: string;
  value: Json;
  schema: Schema | undefined;
}

/** The field's new value, a new key for it, a new field below it, or its removal. */
type Edit = { set: Json | undefined } | { rename: string } | { add: string; value: Json } | 'remove';

/** Gives nothing where it does not apply. */
type Mutation = (site: Site, random: Random) => Edit | false;

const MUTATIONS: Record<string, Mutation> = {
  remove: () => 'remove',
  null: (_, random) => random.below(2) === 0 && { set: null },
  empty: ({ value }) => ({ set: emptyLike(value) }),
  'wrong type': (_, random) => random.below(2) === 0 && { set: random.pick(OTHER_TYPES) },
  'misspelt key': ({ path, name }, random) =>
    typeof path.at(-1) === 'string' &&
    random.below(3) === 0 && { rename: random.pick([name.slice(0, -1), `${name}s`, otherCase(name)])! },
  'bad key': ({ sample, path }, random) =>
    isObject(schemaAt(sample, path.slice(0, -1))?.additionalProperties) && { rename: random.pick(NAMES)! },
  'near miss': ({ name, value, schema }, random) =>
    typeof value !== 'object' && { set: random.pick(nearMisses(name, schema)) },
  'off by one': ({ value }, random) =>
    typeof value === 'number' && { set: random.pick([value - 1, value + 1, -value]) },
  case: ({ value }) => typeof value === 'string' && { set: otherCase(value) },
  'bad name': ({ value }, random) => typeof value === 'string' && { set: random.pick(NAMES) },
  'stray character': ({ value }, random) =>
    typeof value === 'string' && { set: value + random.pick([' ', '-', '.', '/', '_', ':', '\n'])! },
  'too long': ({ value }, random) => typeof value === 'string' && { set: value.padEnd(random.pick(LENGTHS)!, 'a') },
  'repeated item': ({ value }, random) => Array.isArray(value) && { set: [...value, random.pick(value) ?? null] },
  "sibling's value": (site, random) => ({ set: random.pick(namesakes(site))?.value }),
  'added field': ({ value, schema }, random) => {
    const absent = Object.entries(schema?.properties ?? {}).filter(([key]) => isObject(value) && !(key in value));
    const [key, child] = random.pick(absent) ?? [];
    return key !== undefined && { add: key, value: invent(key, child!, random) };
  },
};

/** Maps are few beside scalars, and most of the schema is only reached by adding to them. */
const DRAWS = [...Object.keys(MUTATIONS), ...Array<string>(4).fill('added field'), 'near miss', 'near miss'];

/** An endless stream that depends only on the samples and the seed. Every field is as likely as any other. */
export function* mutants(samples: readonly Sample[], seed: number): Generator<Mutant, never> {
  const random = seededRandom(seed);
  const sites = samples.flatMap(sitesOf);
  for (;;) {
    const site = random.pick(sites)!;
    // Any other change to a URL might lead off this machine.
    const mutation = site.name === 'url' ? 'near miss' : random.pick(DRAWS)!;
    const edit = MUTATIONS[mutation]!(site, random);
    const changed = edit && applyEdit(site, edit);
    if (changed && !isEqual(changed.object, site.sample.object)) yield { sample: site.sample, mutation, ...changed };
  }
}

function applyEdit({ sample, path, value }: Site, edit: Edit): Pick<Mutant, 'object' | 'path'> | undefined {
  const object = clone(sample.object);
  if (edit !== 'remove' && 'add' in edit) {
    (valueAt(object, path) as JsonObject)[edit.add] = edit.value;
    return { object, path: [...path, edit.add] };
  }
  const step = path.at(-1);
  if (step === undefined) return undefined;
  const parent = valueAt(object, path.slice(0, -1)) as JsonObject;
  if (edit !== 'remove' && 'set' in edit) {
    if (edit.set === undefined) return undefined;
    parent[step] = clone(edit.set);
    return { object, path };
  }
  if (Array.isArray(parent)) parent.splice(step as number, 1);
  else delete parent[step];
  if (edit === 'remove') return { object, path };
  parent[edit.rename] = clone(value);
  return { object, path: [...path.slice(0, -1), edit.rename] };
}

/** Every field but the object's own type, which decides where it is sent. */
function sitesOf(sample: Sample): Site[] {
  const below = (value: Json, path: FieldPath, name: string): Site[] => {
    const children = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
    return [
      { sample, path, name, value, schema: schemaAt(sample, path) },
      ...children.flatMap(([step, child]) => below(child, [...path, step], typeof step === 'string' ? step : name)),
    ];
  };
  return below(sample.object, [], '').filter(({ path }) => path[0] !== 'apiVersion' && path[0] !== 'kind');
}

function schemaAt({ kind }: Sample, path: FieldPath): Schema | undefined {
  return path.reduce<Schema | undefined>(childSchema, kind.schema);
}

/** The other fields of the object that have this one's name or its parent, and its type. */
function namesakes({ sample, path, name, value }: Site): Site[] {
  const parent = path.slice(0, -1).join();
  return sitesOf(sample).filter(
    (it) =>
      typeof it.value === typeof value &&
      (it.name === name || (typeof value !== 'object' && it.path.slice(0, -1).join() === parent)),
  );
}

function emptyLike(value: Json): Json {
  if (typeof value === 'object') return Array.isArray(value) ? [] : {};
  return typeof value === 'number' ? 0 : '';
}

function otherCase(text: string): string {
  return text === text.toLowerCase() ? text.charAt(0).toUpperCase() + text.slice(1) : text.toLowerCase();
}
