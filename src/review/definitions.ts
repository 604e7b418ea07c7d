import { posix } from 'node:path';
import { API_VERSION } from '../argocd/constants.ts';
import { sourcesOf } from '../argocd/sources/spec.ts';
import { EncodingError } from '../files/decode.ts';
import type { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import { groupKindOf, type KubeObject, type Manifest } from '../kube/object.ts';
import { isManifestFileName, readManifests } from '../kube/read.ts';
import { ARGOCD_NAMESPACES, isApplication } from '../sync/application.ts';
import { FileError, Unsupported } from '../util/errors.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { nearest } from '../util/suggest.ts';
import { Dependencies } from '../workspace/dependencies.ts';
import { ManifestDetector, type Classification } from '../workspace/manifest-detector.ts';
import { asciiIn } from '../workspace/resemblance.ts';
import { findingFor } from '../yaml/sourced.ts';
import type { Side } from './side.ts';
import { failedPlan, type Plan } from './target.ts';

/** What a file holds of Applications and ApplicationSets. */
export interface Definitions {
  file: string;
  manifests: Manifest[];
  broken?: Plan;
}

const DEFINES_APPLICATION = /\bkind["']?\s*:\s*["']?Application(Set)?\b/;
/** One of these survives a misspelt or missing `kind` or `apiVersion`. */
const MAY_DEFINE_APPLICATION = new RegExp(`${DEFINES_APPLICATION.source}|\\brepoURL["']?\\s*:`);
const KINDS = ['Application', 'ApplicationSet'];
const JSONNET = /\.(jsonnet|libsonnet)$/;

/** Every file that defines an Application or an ApplicationSet, if only as a template. */
export async function findDefinitions(side: Side): Promise<Definitions[]> {
  const charts = new Dependencies(
    new Set(
      side.files
        .filter((file) => posix.basename(file) === 'Chart.yaml')
        .map((file) => posix.join(posix.dirname(file), 'templates')),
    ),
  );
  let detector: ManifestDetector | undefined;
  // An Application often lies beside its chart, so only a chart's templates and values are ruled out.
  const files = side.files.filter((file) => posix.basename(file) !== 'Chart.yaml');
  const sift = (file: string): Classification | undefined =>
    posix.basename(file).startsWith('values')
      ? undefined
      : (detector ??= new ManifestDetector(side.tree(), files)).classify(file);
  const found: Definitions[] = [];
  for (const file of side.files.filter(
    (path) => isManifestFileName(path) || /\.(hbs|tpl)$/i.test(path) || JSONNET.test(path),
  )) {
    const isTemplate = !isManifestFileName(file) || charts.includes(file);
    const { value } = await side.trace(`definitions ${isTemplate} ${file}`, (tree) =>
      readDefinitions(file, tree, isTemplate, sift),
    );
    if (value) found.push(value);
  }
  return found;
}

function readDefinitions(
  file: string,
  tree: FileTree,
  isTemplate: boolean,
  sift: (file: string) => Classification | undefined,
): Definitions | undefined {
  const broken = (fault: Error, manifests: Manifest[] = []): Definitions => ({
    file,
    manifests,
    broken: failedPlan(fault),
  });
  let source: SourceText;
  try {
    source = tree.read(file);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (!(error instanceof EncodingError)) return broken(new Unsupported(error.message));
    if (!MAY_DEFINE_APPLICATION.test(asciiIn(tree.readBytes(file)))) return undefined;
    if (isTemplate) return { file, manifests: [] };
    return sift(file) && broken(error);
  }
  const { text } = source;
  const namesGroup = text.includes('argoproj.io/');
  if (namesGroup && JSONNET.test(file) && /["']Application(Set)?["']/.test(text))
    return broken(new Unsupported('its Applications are written in Jsonnet'));
  const mention = namesGroup && DEFINES_APPLICATION.test(text) ? { file, manifests: [] } : undefined;
  if (isTemplate || !MAY_DEFINE_APPLICATION.test(text)) return mention;

  const { manifests, findings } = readManifests(source);
  const definitions = manifests.filter((it) => isDefinition(it) && definitionErrors(it).length === 0);
  const faults = [...findings.filter(isError), ...manifests.flatMap(definitionErrors)];
  // A values file or a patch may resemble an Application without being one.
  const isBroken =
    faults.length > 0 &&
    ((findings.some(({ rule }) => rule === 'yaml-syntax') && /^kind:\s*Application/m.test(text)) ||
      (findings.some(isError) ? sift(file) !== undefined : sift(file)?.unfinished === false));
  return isBroken ? broken(new InputError(faults), definitions) : mention && { file, manifests: definitions };
}

/** What keeps an object that was meant as an Application or an ApplicationSet from being one. */
function definitionErrors(manifest: Manifest): Finding[] {
  const { apiVersion, kind, metadata } = manifest.value;
  const fault = (key: string, message: string): Finding[] => [
    findingFor(manifest, { rule: 'not-a-manifest', path: [key], message }),
  ];
  if (isDefinition(manifest))
    return metadata.name || metadata.generateName ? [] : fault('metadata', `the ${kind} has no name`);
  const meant = KINDS.includes(kind) ? kind : nearest(kind, KINDS);
  const hasShape = ['destination', 'generators'].some((key) => valueAt(manifest.value, ['spec', key]));
  if (!meant) return hasShape && apiVersion === API_VERSION ? fault('kind', `Argo CD has no ${kind}`) : [];
  if (!apiVersion.startsWith('argoproj.io/'))
    return hasShape ? fault('apiVersion', `the apiVersion of an ${meant} is ${API_VERSION}`) : [];
  if (kind !== meant) return fault('kind', `Argo CD has no ${kind}; did you mean ${meant}?`);
  if (valueAt(manifest.value, ['spec', 'sourceHydrator'])) return [];
  return fault('kind', `the ${kind} has no ${kind === 'Application' ? 'source with a repoURL' : 'generators'}`);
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
