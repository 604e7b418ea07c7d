// What the apps of an ApplicationSet would read, where its generators cannot be run.
import { posix } from 'node:path';
import { withNested } from '../argocd/appset/generators.ts';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { isManifestFileName } from '../kube/read.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import { globMatcher } from '../util/glob.ts';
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

  const paths = [...named.map(fixedPartOf).filter((path) => path !== '.'), ...generatorFiles(set, revision, context)];
  for (const source of sources.filter((it) => textAt(it, 'path') && context.isHere(textAt(it, 'repoURL'))))
    if (!hasParameter(folderOf(source))) paths.push(...(await readBy(source, set, revision, context)));
  const isOverridden =
    textAt(set.value, 'spec', 'templatePatch') !== '' ||
    /"template":/.test(writeJson(valueAt(set.value, ['spec', 'generators']) ?? null));
  const hasSources = sources.some((source) => textAt(source, 'repoURL'));
  const urls = sources.filter(({ chart }) => !chart).map((source) => textAt(source, 'repoURL'));
  return { paths, isComplete: hasSources && !isOverridden && ![...named, ...urls].some(hasParameter) };
}

/** The files that its git generators may read, whatever a matrix fills in. */
function generatorFiles(set: Manifest, { allFiles }: Revision, { isHere }: PlanContext): string[] {
  return withNested(mapsAt(set.value, 'spec', 'generators'))
    .filter((generator) => isHere(textAt(generator, 'git', 'repoURL')))
    .flatMap((generator) => mapsAt(generator, 'git', 'files').filter(({ exclude }) => exclude !== true))
    .map((entry) => posix.normalize(textAt(entry, 'path').replace(/\{\{.*?\}\}/g, '*')))
    .flatMap((pattern) =>
      allFiles
        .filter(globMatcher(pattern, { crossesFolders: true }))
        .filter((file) => !pattern.endsWith('*') || isManifestFileName(file)),
    );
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
