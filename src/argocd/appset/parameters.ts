import type { FileTree } from '../../files/tree.ts';
import type { KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { isObject, mapValues, own, put, type Json, type JsonObject } from '../../util/json.ts';
import { optionalList, optionalMap, optionalMaps, optionalString } from './data.ts';
import { show } from './go/print.ts';
import { asStringMap, isStringMap } from './go/value.ts';
import type { Renderer } from './renderer.ts';

/** A cluster, as a plain list gives it. */
export interface Cluster {
  name: string;
  server?: string;
  project?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** What generators read. */
export interface AppSetContext {
  tree: FileTree;
  /** Every path in the repository, relative to its root. */
  files: readonly string[];
  isHere(repoURL: string): boolean;
  /** What its git generators read outside the checkout, by the URL and revision with a space between. */
  elsewhere?: ReadonlyMap<string, FileTree>;
  /** Argo CD's cluster Secrets; undefined if the user gave none. */
  clusters: readonly KubeObject[] | undefined;
  /** Without `clusters`: some to assume instead, each of which meets every selector. */
  assumedClusters?: readonly Cluster[];
  /** Is told of a file that is likely a mistake, although Argo CD accepts it. */
  skip?: (file: string, reason: string) => void;
  /** The same for a part of the ApplicationSet itself. */
  note?: (reason: string) => void;
  /** Is told why some of the Applications cannot be known. */
  lose?: (reason: string) => void;
}

/** Gives one set of parameters for each Application. */
export type Generator = (spec: JsonObject, renderer: Renderer, context: AppSetContext) => JsonObject[];

/** Strings under keys such as `a.b.0`, which is all that selectors and plain templates can read. */
export function flatten(parameters: JsonObject): JsonObject {
  const flat: JsonObject = {};
  const add = (key: string, value: Json): void => {
    if (value === null || typeof value !== 'object') put(flat, key, show(value));
    else for (const [step, item] of Object.entries(value)) add(`${key}.${step}`, item);
  };
  for (const [key, value] of Object.entries(parameters)) add(key, value);
  return flat;
}

/** Adds a generator's `values`, which are templates over its other parameters. */
export function withValues(parameters: JsonObject, spec: JsonObject, renderer: Renderer): JsonObject {
  const values = mapValues(optionalMap(spec.values, 'values'), (value, key) =>
    renderer.text(optionalString(value, `values.${key}`), parameters),
  );
  if (Object.keys(values).length === 0) return parameters;
  return { ...parameters, ...(renderer.isGo ? { values: asStringMap(values) } : flatten({ values })) };
}

/** Maps merge, and anything else in `winner` replaces, even null. */
export function overlay(base: JsonObject, winner: JsonObject): JsonObject {
  const won = mapValues(winner, (value, key) => {
    const under = own(base, key);
    return isObject(under) && isObject(value) ? overlay(under, value) : value;
  });
  const merged = { ...base, ...won };
  return isStringMap(base) ? asStringMap(merged) : merged;
}

/** A LabelSelector as a test. A malformed one is refused, since it would otherwise select everything. */
export function selectorOf(value: Json | undefined): (labels: JsonObject) => boolean {
  const selector = optionalMap(value, 'selector');
  for (const [key, label] of Object.entries(optionalMap(selector.matchLabels, 'matchLabels')))
    optionalString(label, `matchLabels.${key}`);
  for (const term of optionalMaps(selector.matchExpressions, 'matchExpressions')) checkTerm(term);
  return (labels) => unmetKey(selector, labels) === undefined;
}

function checkTerm(term: JsonObject): void {
  if (!optionalString(term.key, 'key')) throw new NoAnswerError('a term of a selector has no key');
  const operator = optionalString(term.operator, 'operator');
  const needsValues = operator === 'In' || operator === 'NotIn';
  if (!needsValues && operator !== 'Exists' && operator !== 'DoesNotExist')
    throw new NoAnswerError(`a selector's operator must be In, NotIn, Exists or DoesNotExist, not "${operator}"`);
  const hasValues = optionalList(term.values, 'values').length > 0;
  if (hasValues !== needsValues)
    throw new NoAnswerError(`a selector's ${operator} ${needsValues ? 'needs' : 'takes no'} values`);
}
