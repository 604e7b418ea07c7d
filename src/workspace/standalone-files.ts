import { posix } from 'node:path';
import type { FileTree } from '../files/tree.ts';
import { isKustomizationName } from '../sources/kustomize/kustomization.ts';
import { unbuiltWarnings } from '../sources/kustomize/warnings.ts';
import { VALUES_FILE_NAME } from '../template/folder.ts';
import { sharedPartials } from '../template/partials.ts';
import { Dependencies } from './dependencies.ts';
import type { Inputs } from './inputs.ts';
import { ManifestDetector } from './manifest-detector.ts';
import type { Run } from './run.ts';

/**
 * Finds the manifests, charts and templates among `files`, leaving out those in the dependencies of the apps.
 * `all` is every file around them.
 */
export function classifyStandalone(
  files: readonly string[],
  tree: FileTree,
  all: readonly string[],
  ofApps: readonly Dependencies[],
  run: Run,
  { namesPatches = false } = {},
): Omit<Inputs, 'apps'> {
  const used = new Dependencies(new Set(ofApps.flatMap(({ paths }) => [...paths])));
  const detector = new ManifestDetector(tree, all);
  const standalone = files.filter((file) => !used.includes(file));
  const detected = standalone.flatMap((file) => detector.classify(file) ?? []);
  for (const { source, manifests } of detected) {
    run.masker.addManifestFile(source);
    for (const manifest of manifests) run.masker.addManifest(manifest);
  }
  const warnings = standalone
    .filter((file) => isKustomizationName(file) && !detector.chartOf(file))
    .flatMap((file) => {
      const parsed = detector.kustomizations.get(posix.dirname(file));
      return parsed ? unbuiltWarnings(tree, file, parsed) : [];
    });
  const withValues = foldersWith(VALUES_FILE_NAME, all);
  const withTemplate = foldersWith(/\.ya?ml\.hbs$/i, all);
  const [given, touched] = [new Set(files), foldersWith(/./, standalone)];
  const callsGiven = (folder: string): boolean =>
    !used.includes(folder) && [...sharedPartials(tree, folder).values()].some((file) => given.has(file));
  const templates = [...withTemplate].filter((folder) => touched.has(folder) || callsGiven(folder));
  const charts = [...new Set(standalone.flatMap((file) => detector.chartOf(file) ?? []))];
  const listed = (reason: string) => (folder: string) => ({ file: tree.display(folder), reason });
  return {
    files: [...detected, ...warnings.map((it) => ({ manifests: [], findings: [it] }))],
    templates: templates.filter((folder) => withValues.has(folder)).map((path) => ({ tree, path })),
    unrendered: [
      ...charts.map(listed('a Helm chart that no app here renders; validate the output of helm template')),
      ...standalone
        .filter((file) => namesPatches && detector.isPatch(file))
        .map(listed('a patch for kustomize, of which only the syntax is checked; keelson apps validate builds it')),
      ...templates
        .filter((it) => !withValues.has(it))
        .map(listed('it has templates, but no values.schema.yaml or values.yaml')),
    ],
    skipped: detector.skipped,
  };
}

function foldersWith(name: RegExp, files: readonly string[]): Set<string> {
  return new Set(files.filter((file) => name.test(posix.basename(file))).map((file) => posix.dirname(file)));
}
