// What is wrong with an Application, an ApplicationSet or an AppProject: to its CRD, and then to Argo CD itself.
import type { CheckResult, Problem } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema, Schema } from '../schema/schema.ts';
import { allSchemas } from '../schema/walk.ts';
import { isPartial } from '../sync/ownership.ts';
import { formatPath, mapsAt, textAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { nearest } from '../util/suggest.ts';
import { decodeAsArgocd } from './argocd-decoding.ts';
import { asWarning, invalid, isFilled } from './argocd-problem.ts';
import { ARGOCD_SCHEMAS, NESTED_GENERATOR_SCHEMAS } from './argocd-schemas.ts';
import { sourceProblems } from './argocd-sources.ts';

const COMBINING = ['matrix', 'merge'] as const;
const UNFILLED = /\{\{[^{}]{0,100}\}\}|<no value>/;
const CRD_TYPE = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

const ownCatalog = memoised((catalog: SchemaCatalog) =>
  catalog.withCrds(Object.entries(ARGOCD_SCHEMAS).map(([kind, schema]) => crdOf(kind, schema))),
);

const FIELD_NAMES = new Set(
  Object.values(ARGOCD_SCHEMAS).flatMap((root) => allSchemas(root).flatMap((it) => Object.keys(it.properties ?? {}))),
);

function crdOf(kind: string, schema: Schema): KubeObject {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: 'v1alpha1', served: true, schema: { openAPIV3Schema: schema as JsonObject } }];
  return { ...CRD_TYPE, metadata: {}, spec: { group: 'argoproj.io', names: { kind, plural }, versions } };
}

/** keelson's own schema for one of these kinds. */
export function ownKindOf({ apiVersion, kind }: KubeObject, catalog: SchemaCatalog): KindSchema {
  return ownCatalog(catalog).find(apiVersion, kind)!;
}

/** Argo CD has only ever had one version. A later one may add another, so this must not stop a render. */
export function unknownVersion({ apiVersion, kind }: KubeObject, isRender = false): Problem {
  const message = `Argo CD has no ${kind} in ${apiVersion}`;
  const problem: Problem = { rule: 'unknown-kind', path: ['apiVersion'], message, hint: 'use argoproj.io/v1alpha1' };
  return isRender ? asWarning(problem) : problem;
}

/**
 * Adds what Argo CD refuses to what the schema `found`. A render must not stop a sync that the server lets through,
 * so there only what the server is sure to refuse is an error.
 */
export function withArgocdProblems(
  object: KubeObject,
  found: CheckResult,
  { hasCrd, isRender }: { hasCrd: boolean; isRender: boolean },
): CheckResult {
  const isUnsure = ({ rule, path }: Problem): boolean =>
    !hasCrd && rule === 'unknown-field' && (isRender || mayBeNewer(path));
  const isSound = !isPartial(object) && found.problems.every(({ rule }) => rule !== 'wrong-type');
  const refused = isSound ? specProblems(object) : [];
  const problems = [
    ...found.problems.map((it) => (isUnsure(it) ? asWarning(it) : it)),
    ...(isRender ? refused.map(asWarning) : refused),
  ];
  return { ...found, problems };
}

/** A field that is neither misplaced nor misspelt may come from a later Argo CD. */
function mayBeNewer(path: FieldPath): boolean {
  const name = String(path.at(-1));
  return path[0] === 'spec' && !FIELD_NAMES.has(name) && nearest(name, FIELD_NAMES) === undefined;
}

function specProblems({ kind, spec }: KubeObject): Problem[] {
  if (!isObject(spec)) return [];
  if (kind === 'Application')
    return [...sourceProblems(spec), ...destinationProblems(spec.destination), ...unfilledParameters(spec)];
  return kind === 'ApplicationSet' ? generatorProblems(spec, ['spec']) : [];
}

/** GetDestinationCluster. */
function destinationProblems(destination: Json | undefined): Problem[] {
  if (!isObject(destination) || Boolean(destination.name) !== Boolean(destination.server)) return [];
  const message = `a destination names its cluster by name or by server${destination.name ? ', and not by both' : ''}`;
  return [invalid(['spec', 'destination'], message)];
}

/** What an ApplicationSet leaves where its generator lacks a parameter. No cluster, project or source has such a name. */
function unfilledParameters(spec: JsonObject): Problem[] {
  const sources = mapsAt(spec, 'sources').map((_, at) => ['sources', at]);
  const names = [
    ['project'],
    ...['server', 'name'].map((key) => ['destination', key]),
    ...[['source'], ...sources].flatMap((source) => ['repoURL', 'targetRevision'].map((key) => [...source, key])),
  ];
  return names.flatMap((path) => {
    const [hole] = UNFILLED.exec(textAt(spec, ...path)) ?? [];
    if (hole === undefined) return [];
    const hint = "look for a misspelt parameter in the ApplicationSet's template, or one that its generator lacks";
    return invalid(['spec', ...path], `${formatPath(path)} holds ${hole}, a parameter that was not filled in`, hint);
  });
}

function generatorProblems(parent: Json | undefined, path: FieldPath, depth = 0): Problem[] {
  return mapsAt(parent, 'generators').flatMap((generator, at) => {
    const here = [...path, 'generators', at];
    return [
      ...unusedParts(generator, here, depth > 0),
      ...COMBINING.flatMap((type) => combinationProblems(type, generator[type] ?? null, [...here, type], depth)),
    ];
  });
}

function combinationProblems(type: (typeof COMBINING)[number], spec: Json, path: FieldPath, depth: number): Problem[] {
  const { unknown = [], mistyped = [] } = depth === 1 ? decodeAsArgocd(spec, NESTED_GENERATOR_SCHEMAS[type], path) : {};
  const children = valueAt(spec, ['generators']);
  if (!Array.isArray(children) || mistyped.length > 0) return [...unknown, ...mistyped];
  if (type === 'matrix' ? children.length === 2 : children.length >= 2)
    return [...unknown, ...generatorProblems(spec, path, depth + 1)];
  return [...unknown, invalid(path, `a ${type} takes ${type === 'matrix' ? 'exactly' : 'at least'} two generators`)];
}

/** What the CRD allows in a generator, and Argo CD never reads. */
function unusedParts(generator: JsonObject, path: FieldPath, isChild: boolean): Problem[] {
  const unused = (steps: FieldPath, message: string, hint: string): Problem[] =>
    isFilled(valueAt(generator, steps)) ? [asWarning(invalid([...path, ...steps], message, hint))] : [];
  const templates = (isChild ? Object.keys(generator) : []).flatMap((type) =>
    unused(
      [type, 'template'],
      'Argo CD ignores the template of a generator in a matrix or merge',
      'move it to the outermost matrix or merge',
    ),
  );
  if (mapsAt(generator, 'git', 'directories').length === 0) return templates;
  const message = 'Argo CD ignores the files of a git generator that has directories';
  return [...templates, ...unused(['git', 'files'], message, 'write two generators')];
}
