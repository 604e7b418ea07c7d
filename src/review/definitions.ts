import { posix } from 'node:path';
import { sourcesOf } from '../argocd/sources/spec.ts';
import { Unsupported } from '../argocd/unsupported.ts';
import { FileError } from '../files/errors.ts';
import type { FileTree } from '../files/tree.ts';
import { textAt } from '../manifest/field-path.ts';
import { InputError, isError } from '../manifest/finding.ts';
import { groupKindOf, type KubeObject, type Manifest } from '../manifest/object.ts';
import { readManifests } from '../manifest/read.ts';
import { Reach } from '../pipeline/inputs/reach.ts';
import { isManifestFileName } from '../render/plain.ts';
import { ARGOCD_NAMESPACES, isApplication } from '../sync/application.ts';
import type { Side } from './side.ts';
import { failedPlan, type Plan } from './target.ts';

/** What a file holds of Applications and ApplicationSets. */
export interface Definitions {
  file: string;
  manifests: Manifest[];
  broken?: Plan;
}

const DEFINES_APPLICATION = /\bkind["']?\s*:\s*["']?Application(Set)?\b/;
const JSONNET = /\.(jsonnet|libsonnet)$/;

/** Every file that defines an Application or an ApplicationSet, if only as a template. */
export async function findDefinitions(side: Side): Promise<Definitions[]> {
  const charts = new Reach(
    new Set(
      side.files
        .filter((file) => posix.basename(file) === 'Chart.yaml')
        .map((file) => posix.join(posix.dirname(file), 'templates')),
    ),
  );
  const found: Definitions[] = [];
  for (const file of side.files.filter(
    (path) => isManifestFileName(path) || /\.(hbs|tpl)$/i.test(path) || JSONNET.test(path),
  )) {
    const isTemplate = !isManifestFileName(file) || charts.includes(file);
    const { value } = await side.trace(`definitions ${isTemplate} ${file}`, (tree) =>
      readDefinitions(file, tree, isTemplate),
    );
    if (value) found.push(value);
  }
  return found;
}

function readDefinitions(file: string, tree: FileTree, isTemplate: boolean): Definitions | undefined {
  try {
    const source = tree.read(file);
    if (!source.text.includes('argoproj.io/')) return undefined;
    if (JSONNET.test(file) && /["']Application(Set)?["']/.test(source.text))
      return { file, manifests: [], broken: failedPlan(new Unsupported('its Applications are written in Jsonnet')) };
    if (!DEFINES_APPLICATION.test(source.text)) return undefined;
    if (isTemplate) return { file, manifests: [] };
    const { manifests, findings } = readManifests(source);
    // A values file or a patch may mention the kind without being a manifest.
    const isBroken =
      findings.some((it) => isError(it) && it.rule === 'yaml-syntax') && /^kind:\s*Application/m.test(source.text);
    return {
      file,
      manifests: manifests.filter(isDefinition),
      ...(isBroken && { broken: failedPlan(new InputError(findings)) }),
    };
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

/** One without a repository or generators is a patch to another. */
export function isDefinition({ value }: Manifest): boolean {
  if (isApplication(value)) return sourcesOf(value).some((source) => textAt(source, 'repoURL'));
  return (
    groupKindOf(value) === 'ApplicationSet.argoproj.io' &&
    Array.isArray((value.spec as KubeObject | undefined)?.generators)
  );
}

/**
 * Names Applications as Argo CD tracks them: `NAMESPACE_NAME` outside its own namespace.
 * If none of `written` is in one of its usual namespaces, it is installed elsewhere, and all count as inside.
 */
export function applicationNamer(written: readonly KubeObject[]): (application: KubeObject) => string {
  const isUsual = written.some(({ metadata }) => ARGOCD_NAMESPACES.includes(metadata.namespace ?? ''));
  return ({ metadata: { namespace, generateName = '', name = generateName } }) =>
    isUsual && namespace && !ARGOCD_NAMESPACES.includes(namespace) ? `${namespace}_${name}` : name;
}
