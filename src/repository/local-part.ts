// A parent often cannot be rendered for a reason that has nothing to do with its Applications: it also installs
// Argo CD from a URL. Its children are then found in the part of it that is here.
import { posix } from 'node:path';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { Listed } from '../files/listed-storage.ts';
import { SourceText } from '../files/source-text.ts';
import { FileTree } from '../files/tree.ts';
import type { Manifest } from '../kube/object.ts';
import { ignoringInputErrors } from '../sources/source.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isObject, jsonMerge, mapValues, type Json, type JsonObject } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';
import { sourced } from '../yaml/sourced.ts';
import { writeYaml } from '../yaml/write.ts';
import { definitionsInValues } from './apps-chart.ts';
import type { Plan } from './deployed-app.ts';
import { Kustomizations } from './kustomizations.ts';
import { planApplication, planKey, valueFilesOf, type PlanContext } from './plans.ts';
import type { Revision } from './revision.ts';

/** The plan of an Application's kustomizations without what they fetch or run. Undefined if it has none. */
export function planLocalPart(
  application: Manifest,
  name: string,
  revision: Revision,
  context: PlanContext,
): Promise<Plan | undefined> {
  return revision.trace(`local part ${planKey(application, name, context)}`, async (tree) => {
    const kustomizations = new Kustomizations(tree);
    const folders = sourcesOf(application.value)
      .filter((source) => context.isHere(textAt(source, 'repoURL')))
      .flatMap((source) => [...kustomizations.builtBy(folderOf(source))]);
    const rewritten = folders.flatMap((folder): [string, Listed][] => {
      const { file, document } = kustomizations.at(folder) ?? {};
      if (!file || !isObject(document)) return [];
      const text = writeYaml(localPart(document, folder, tree));
      return [[file, { kind: 'file', read: () => Buffer.from(text) }]];
    });
    if (rewritten.length === 0) return undefined;
    const local = new FileTree(revision.storage.with(rewritten));
    const plan = await planApplication(application, name, local, context);
    for (const path of local.reads) tree.reads.add(path);
    return plan;
  });
}

function localPart(kustomization: JsonObject, folder: string, tree: FileTree): JsonObject {
  const kindOf = (path: string): string | undefined => tree.storage.kind(posix.join(folder, path));
  const isLocal = (item: Json): boolean => typeof item === 'string' && kindOf(item) !== undefined;
  // kustomize refuses a patch that names an object which is no longer there, unless it has a target.
  const canApply = (patch: Json): boolean => {
    const written = typeof patch === 'string' ? patch : textAt(patch, 'path') || textAt(patch, 'patch');
    const text = kindOf(written) === 'file' ? Buffer.from(tree.storage.read(posix.join(folder, written))) : written;
    const isMissing = kindOf(written) === undefined && !written.includes(':');
    return (
      isMissing || valueAt(patch, ['target']) !== undefined || /kind["']?:\s*["']?Application/.test(text.toString())
    );
  };
  const standsAlone = (generator: Json): boolean => !['merge', 'replace'].includes(textAt(generator, 'behavior'));
  const keeps = new Map<string, (item: Json) => boolean>([
    ['resources', isLocal],
    ['bases', isLocal],
    ['components', isLocal],
    ['patches', canApply],
    ['patchesStrategicMerge', canApply],
    ['configMapGenerator', standsAlone],
    ['secretGenerator', standsAlone],
    ['generators', () => false],
    ['helmCharts', () => false],
  ]);
  const kept = mapValues(kustomization, (value, key) =>
    Array.isArray(value) ? value.filter(keeps.get(key) ?? (() => true)) : value,
  );
  // kustomize also refuses a kustomization that is empty.
  return { buildMetadata: [], resources: [], ...kept };
}

/** What the argocd-apps chart makes of an Application's values. */
export async function definitionsInValuesOf(
  application: Manifest,
  tree: FileTree,
  context: PlanContext,
): Promise<Manifest[]> {
  const found: Manifest[] = [];
  for (const source of sourcesOf(application.value)) {
    const defaults = context.isHere(textAt(source, 'repoURL')) ? [posix.join(folderOf(source), 'values.yaml')] : [];
    const paths = [...defaults, ...valueFilesOf(source, application.value, context)];
    const files = (await Promise.all(paths.map((path) => ignoringInputErrors(() => tree.read(path))))).filter(
      (file) => file !== undefined,
    );
    const layers = [...files, new SourceText('', textAt(source, 'helm', 'values'))]
      .map((file) => readYaml(file, 'kubectl').documents[0]?.value)
      .concat([valueAt(source, ['helm', 'valuesObject'])]);
    const values = layers.filter(isObject).reduce(jsonMerge, {});
    const at = files.length > 0 ? { source: files.at(-1)!, start: 0, end: 0 } : application;
    found.push(...definitionsInValues(values).map((definition) => sourced(definition, at)));
  }
  return found;
}
