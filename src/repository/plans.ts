import { posix } from 'node:path';
import { API_VERSION, THIS_REPOSITORY } from '../argocd/constants.ts';
import { joinSources, planSources } from '../argocd/sources/plan.ts';
import type { ApplicationContext, ApplicationSource } from '../argocd/sources/source.ts';
import { drySourceOf, folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { FileTree } from '../files/tree.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { dependenciesOfAll } from '../sources/source.ts';
import { textAt, textsAt } from '../util/field-path.ts';
import type { JsonObject } from '../util/json.ts';
import { Dependencies } from '../workspace/dependencies.ts';
import { stringifyJson } from '../yaml/json-text.ts';
import { sourced, type Sourced } from '../yaml/sourced.ts';
import { failedPlan, type Plan } from './deployed-app.ts';
import { namedPaths } from './named-paths.ts';
import { outsideInputs } from './outside-inputs.ts';
import type { Revision } from './revision.ts';

/** Of a root that states none. */
export const ROOT_NAMESPACE = 'argocd';

/** All that the Applications of one instance share. */
export type PlanContext = Omit<ApplicationContext, 'application' | 'name' | 'source' | 'tree'>;

/** One plan for all Applications that must render the same, in any instance and either revision. */
export function planOf(application: Manifest, name: string, revision: Revision, context: PlanContext): Promise<Plan> {
  return revision.trace(`application ${planKey(application, name, context)}`, (tree) =>
    planApplication(application, name, tree, context),
  );
}

export function planKey({ value }: Manifest, name: string, context: PlanContext): string {
  const { settings, kubeVersion, apiVersions, mirrors, isHere, isThisBranch } = context;
  const { namespace, labels, annotations, finalizers } = value.metadata;
  const places = sourcesOf(value).map((it) => [
    isHere(textAt(it, 'repoURL')),
    isThisBranch(textAt(it, 'targetRevision')),
  ]);
  const facts = [kubeVersion ?? null, [...(apiVersions ?? [])]];
  return stringifyJson([
    name,
    namespace ?? null,
    value.operation ?? null,
    labels ?? null,
    annotations ?? null,
    finalizers ?? null,
    value.spec ?? null,
    places,
    settings,
    facts,
    mirrors,
  ]);
}

export async function planApplication(
  application: Manifest,
  name: string,
  tree: FileTree,
  context: PlanContext,
): Promise<Plan> {
  const known = { application, dependencies: new Dependencies(tree.reads) };
  try {
    const sources = await planSources({ ...context, application, name, tree });
    const apps = sources.flatMap(({ app }) => app ?? []);
    return {
      ...known,
      apps,
      hasChart: sources.some(({ isChart }) => isChart),
      isIdle: (file) => isIdleInAll(sources, file),
      async render(run) {
        // A keelson app states its own facts, and says whether Argo CD's count.
        const { kubeVersion = context.kubeVersion, apiVersions = context.apiVersions } = run.options;
        const informed = apps.length > 0 ? run : run.fork({ options: { kubeVersion, apiVersions } });
        return joinSources(await Promise.all(sources.map((source) => source.render(informed))));
      },
    };
  } catch (error) {
    // Planning stopped before it had read these, and one of them may be what is missing.
    const valueFiles = sourcesOf(application.value).flatMap((it) => valueFilesOf(it, application.value, context));
    const folders = foldersOf(application.value, context);
    for (const path of [...folders, ...valueFiles, ...namedPaths(application.value, folders, tree)])
      tree.reads.add(path);
    const named = new Dependencies(new Set(tree.reads));
    const dry = drySourceOf(application.value);
    if (dry && context.isHere(textAt(dry, 'repoURL'))) folders.push(folderOf(dry));
    for (const path of folders) for (const input of [path, ...outsideInputs({ tree, path })]) tree.reads.add(input);
    return { ...known, ...failedPlan(error), named };
  }
}

/** A source that does not read the file at all has no say. */
async function isIdleInAll(sources: readonly ApplicationSource[], file: string): Promise<boolean> {
  const answers = await Promise.all(sources.map(async (source) => source.isIdle?.(file)));
  if (!answers.includes(true)) return false;
  const others = await dependenciesOfAll(sources.filter((_, at) => !answers[at]));
  return !others.some(({ path }) => path === file);
}

/** The folders in this repository that are an Application's sources. */
export function foldersOf(application: KubeObject, { isHere }: Pick<PlanContext, 'isHere'>): string[] {
  return sourcesOf(application)
    .filter((source) => textAt(source, 'path') && isHere(textAt(source, 'repoURL')))
    .map(folderOf);
}

/** Those of a source's value files that are in this repository, by their path from its top. */
export function valueFilesOf(
  source: JsonObject,
  application: KubeObject,
  { isHere }: Pick<PlanContext, 'isHere'>,
): string[] {
  return textsAt(source, 'helm', 'valueFiles').flatMap((written) => {
    const [first = '', ...rest] = written.split('/');
    const sources = sourcesOf(application);
    const ref = sources.find((it) => `$${textAt(it, 'ref')}` === first);
    // A misspelt ref fails the app. The file is still the one that it is meant to read.
    if (!ref && first.startsWith('$') && sources.length > 1) return posix.join('.', ...rest);
    if (!isHere(textAt(ref ?? source, 'repoURL'))) return [];
    return ref || first === '' ? posix.join('.', ...rest) : posix.join(folderOf(source), written);
  });
}

/** An Application that holds a root's source. A file stands for its folder, with only that file included. */
export function rootApplication(root: Sourced<JsonObject>, revision: Revision): Manifest {
  const path = folderOf(root.value);
  const isFile = !root.value.repoURL && revision.storage.files.get(path)?.kind === 'file';
  const include = posix.basename(path).replace(/[*?[{\\]/g, '\\$&');
  const { namespace = ROOT_NAMESPACE, ...written } = root.value;
  const source = isFile ? { path: posix.dirname(path), directory: { include } } : written;
  const spec = {
    source: { repoURL: THIS_REPOSITORY, ...source },
    destination: { name: 'in-cluster', namespace },
  };
  return sourced({ apiVersion: API_VERSION, kind: 'Application', metadata: { name: 'root' }, spec }, root);
}
