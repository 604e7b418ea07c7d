// What the apps of an ApplicationSet would read, where its generators cannot be run.
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';
import { sourced } from '../yaml/sourced.ts';
import { foldersOf, planOf, valueFilesOf, type PlanContext } from './plans.ts';
import type { Revision } from './revision.ts';
import { fixedPartOf } from './this-repository.ts';

/** `isComplete` unless a parameter, a `templatePatch` or a generator's own template could lead elsewhere. */
export async function templateInputs(
  set: Manifest,
  revision: Revision,
  context: PlanContext,
): Promise<{ paths: string[]; isComplete: boolean }> {
  const template = valueAt(set.value, ['spec', 'template']);
  if (!isObject(template)) return { paths: [], isComplete: false };
  const application = template as KubeObject;
  const sources = sourcesOf(application);
  const named = [
    ...foldersOf(application, context),
    ...sources.flatMap((source) => valueFilesOf(source, application, context)),
  ];

  const paths = named.map(fixedPartOf).filter((path) => path !== '.');
  for (const source of sources.filter((it) => textAt(it, 'path') && context.isHere(textAt(it, 'repoURL'))))
    if (!hasParameter(folderOf(source))) paths.push(...(await readBy(source, set, revision, context)));
  const isOverridden =
    textAt(set.value, 'spec', 'templatePatch') !== '' ||
    /"template":/.test(writeJson(valueAt(set.value, ['spec', 'generators']) ?? null));
  const hasSources = sources.some((source) => textAt(source, 'repoURL'));
  const urls = sources.filter(({ chart }) => !chart).map((source) => textAt(source, 'repoURL'));
  return { paths, isComplete: hasSources && !isOverridden && ![...named, ...urls].some(hasParameter) };
}

function hasParameter(text: string): boolean {
  return text.includes('{{');
}

/** A kustomization's bases and a chart's file:// dependencies may lie outside the folder. */
async function readBy(written: JsonObject, set: Manifest, revision: Revision, context: PlanContext): Promise<string[]> {
  const source = { repoURL: textAt(written, 'repoURL'), path: folderOf(written) };
  const application = sourced({ ...set.value, kind: 'Application', spec: { source } }, set);
  return [...((await planOf(application, 'template', revision, context)).dependencies?.paths ?? [])];
}
