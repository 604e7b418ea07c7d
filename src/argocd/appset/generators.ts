import { NoAnswerError, Unsupported } from '../../util/errors.ts';
import { mapsAt } from '../../util/field-path.ts';
import { isObject, mapValues, own, type JsonObject } from '../../util/json.ts';
import { clusters } from './clusters.ts';
import { decoded, optionalList, optionalMap, optionalMaps, optionalString, parseData } from './data.ts';
import { git } from './git.ts';
import { show, toJson } from './go/print.ts';
import { isTrue } from './go/value.ts';
import { madeOf } from './origins.ts';
import { flatten, overlay, selectorOf, type AppSetContext, type Generator } from './parameters.ts';
import { withoutSuspects, type Renderer } from './renderer.ts';

const GENERATORS: Record<string, Generator> = { list, git, clusters, matrix, merge };

export interface Generated {
  template: JsonObject;
  sets: JsonObject[];
}

/** Argo CD's `Transform`: runs one item of `generators`. `outer` holds the parameters of a matrix's first generator. */
export function generate(
  { selector, ...generators }: JsonObject,
  renderer: Renderer,
  context: AppSetContext,
  outer: JsonObject = {},
): Generated[] {
  const selects = selectorOf(selector);
  const named = Object.entries(generators).filter(([, spec]) => spec !== null);
  return named.map(([name, written]) => {
    const generator = own(GENERATORS, name);
    if (!generator) throw new Unsupported(`keelson cannot run the ${name} generator`);
    const { template, ...spec } = optionalMap(written, name);
    const sets = generator(isTrue(outer) ? interpolate(spec, outer, renderer) : spec, renderer, context);
    renderer.budget.spend(sets);
    return {
      template: optionalMap(template, 'template'),
      sets: selector ? sets.filter((set) => selects(flatten(set))) : sets,
    };
  });
}

/** `values` may also use the generator's own parameters, which do not exist yet. */
function interpolate({ values, ...spec }: JsonObject, outer: JsonObject, renderer: Renderer): JsonObject {
  return {
    ...renderer.deep(spec, outer),
    values: mapValues(optionalMap(values, 'values'), (value, key) =>
      renderer.textIfKnown(optionalString(value, `values.${key}`), outer),
    ),
  };
}

function childSets(child: JsonObject, renderer: Renderer, context: AppSetContext, outer?: JsonObject): JsonObject[] {
  const [only, another] = generate(child, renderer, context, outer);
  if (!only) throw new NoAnswerError('an item of a matrix or merge generator names no generator');
  if (another) throw new NoAnswerError('an item of a matrix or merge generator names more than one generator');
  return only.sets;
}

function matrix(spec: JsonObject, renderer: Renderer, context: AppSetContext): JsonObject[] {
  const children = childrenOf(spec);
  if (children.length !== 2) throw new NoAnswerError(`a matrix generator needs two generators, not ${children.length}`);
  return childSets(children[0]!, renderer, context).flatMap((first) =>
    childSets(children[1]!, renderer, context, first).map((second) => {
      renderer.budget.spend(first);
      const both = renderer.isGo ? overlay(second, first) : union(mapValues(first, show), mapValues(second, show));
      return madeOf([first, second], both);
    }),
  );
}

function union(first: JsonObject, second: JsonObject): JsonObject {
  const clash = Object.keys(second).find((key) => Object.hasOwn(first, key) && first[key] !== second[key]);
  if (clash === undefined) return { ...first, ...second };
  const hint = clash.startsWith('path') ? 'set pathParamPrefix on a git generator' : undefined;
  throw new NoAnswerError(`the two generators of a matrix give different values for ${clash}`, hint);
}

function merge(spec: JsonObject, renderer: Renderer, context: AppSetContext): JsonObject[] {
  const children = childrenOf(spec);
  if (children.length < 2) throw new NoAnswerError('a merge generator needs two generators or more');
  const keys = optionalList(spec.mergeKeys, 'mergeKeys').map((key) => optionalString(key, 'each of mergeKeys'));
  if (keys.length === 0) throw new NoAnswerError('a merge generator needs mergeKeys');
  const [base, ...overrides] = children.map((child) => byMergeKeys(childSets(child, renderer, context), keys));
  return [...base!].map(([identity, set]) =>
    overrides
      .map((sets) => sets.get(identity) ?? {})
      .reduce(
        (merged, override) =>
          madeOf([merged, override], renderer.isGo ? overlay(merged, override) : { ...merged, ...override }),
        set,
      ),
  );
}

function byMergeKeys(sets: JsonObject[], keys: string[]): Map<string, JsonObject> {
  const found = new Map<string, JsonObject>();
  for (const set of sets) {
    const identity = toJson(Object.fromEntries(keys.map((key) => [key, own(set, key) ?? null])));
    if (found.has(identity))
      throw new NoAnswerError(`a generator in a merge gives the mergeKeys ${withoutSuspects(identity, set)} twice`);
    found.set(identity, set);
  }
  return found;
}

/** A matrix or merge may hold another, but that one may not. */
function childrenOf(spec: JsonObject): JsonObject[] {
  const children = optionalMaps(spec.generators, 'generators');
  const nested = (items: JsonObject[]): JsonObject[] =>
    items.flatMap((item) => [item.matrix, item.merge]).filter(isObject);
  if (nested(children).some(({ generators }) => nested(optionalMaps(generators, 'generators')).length > 0))
    throw new NoAnswerError('matrix and merge generators nest only one level deep');
  return children;
}

/** Argo CD's `ListGenerator`. */
function list(spec: JsonObject, { isGo }: Renderer, { note }: AppSetContext): JsonObject[] {
  const elements = optionalMaps(spec.elements, 'elements');
  const more = parseData(optionalString(spec.elementsYaml, 'elementsYaml'), 'elementsYaml', (slip) =>
    note?.(`in elementsYaml, ${slip}`),
  );
  return decoded([...(isGo ? elements : elements.map(plainElement)), ...optionalMaps(more, 'elementsYaml')]);
}

function plainElement({ values, ...others }: JsonObject): JsonObject {
  return flatten({ ...stringsOnly(others), values: stringsOnly(optionalMap(values, "an element's values")) });
}

function stringsOnly(map: JsonObject): JsonObject {
  return mapValues(map, (value, key) => optionalString(value, `without goTemplate, an element's ${key}`));
}

/** These generators, and those inside them. */
export function withNested(generators: JsonObject[]): JsonObject[] {
  return generators.flatMap((it) => [
    it,
    ...withNested(['matrix', 'merge'].flatMap((key) => mapsAt(it, key, 'generators'))),
  ]);
}
