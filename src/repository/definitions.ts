import { posix } from 'node:path';
import { isVendored } from '../app/package-address.ts';
import { API_VERSION } from '../argocd/constants.ts';
import { drySourceOf, sourcesOf } from '../argocd/sources/spec.ts';
import { EncodingError } from '../files/decode.ts';
import { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import { groupKindOf, type KubeObject, type Manifest } from '../kube/object.ts';
import { isManifestFileName, readManifests } from '../kube/read.ts';
import { asciiIn, looksLikeWholeApplication } from '../kube/resemblance.ts';
import { ARGOCD_NAMESPACES, isApplication } from '../sync/application.ts';
import { unpack } from '../sources/helm/archive.ts';
import { FileError, unlessUnreadable, Unsupported } from '../util/errors.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { mapValues } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { Dependencies } from '../workspace/dependencies.ts';
import { ManifestDetector, type Classification } from '../workspace/manifest-detector.ts';
import { findingFor } from '../yaml/sourced.ts';
import { holdsAppsValues } from './apps-chart.ts';
import type { Revision } from './revision.ts';
import { failedPlan, type Plan } from './deployed-app.ts';

/** What a file holds of Applications and ApplicationSets. A template, a patch or a values file has no `manifests`. */
export interface Definitions {
  file: string;
  manifests: Manifest[];
  broken?: Plan;
  /** The parser's warnings. A repeated key may have cost the file an Application. */
  slips?: Finding[];
}

/** What a file's text mentions. It tells which few files to parse, or which few apps to render, to find such a thing. */
const MENTIONS = {
  crds: /CustomResourceDefinition/,
  projects: /\bkind["']?\s*:\s*["']?AppProject\b/,
  // An indented kind alone is a reference to one, as in ignoreDifferences or a patch's target.
  clusterPolicies:
    /^kind: *["']?(Validating|Mutating)(AdmissionPolicy|WebhookConfiguration)|(admissionregistration\.k8s\.io|kyverno\.io|gatekeeper\.sh)\/v\d/m,
  // The labels that an Application gives its namespace are known without a render of its parent.
  namespacePolicies:
    /\bkind["']?\s*:\s*["']?(LimitRange|ResourceQuota)\b|pod-security\.kubernetes\.io(?<!managedNamespaceMetadata(?:.|\r?\n(?= )){0,400})/,
  namespaces: /\bkind["']?\s*:\s*["']?Namespace\b/,
  settings: /\bargocd-cm\b|kustomize\.?[bB]uildOptions/,
  clusters: /argocd\.argoproj\.io\/secret-type["']?\s*:\s*["']?cluster/,
};
export type Topic = keyof typeof MENTIONS;

/** What one pass over a revision's files finds. */
export interface FileIndex {
  definitions: Definitions[];
  /** The files that mention each topic. */
  mentions: Record<Topic, string[]>;
  /** Those that seem to, but are not text. */
  undecodable: Record<Topic, string[]>;
  /** The manifests and faults of a file, unless it is excluded, a template, a patch or values. */
  classify: Sift;
}

export const DEFINES_APPLICATION = /\bkind["']?\s*:\s*["']?Application(Set)?\b/;
/** One of these survives a misspelt or missing `kind` or `apiVersion`. */
const MAY_DEFINE_APPLICATION = new RegExp(`${DEFINES_APPLICATION.source}|\\brepoURL["']?\\s*:`);
/** Values and JSON Schemas have a `repoURL` too, and can be long. */
const HAS_SPEC = /\b[sS]pec["']?\s*:/;
const KINDS = ['Application', 'ApplicationSet'];
const JSONNET = /\.(jsonnet|libsonnet)$/;

/** An excluded file is only searched, as a template is: test data can be large, and is no evidence of what is deployed. */
export async function indexFiles(revision: Revision, isExcluded: (file: string) => boolean): Promise<FileIndex> {
  const charts = new Dependencies(
    new Set(
      revision.files
        .filter((file) => posix.basename(file) === 'Chart.yaml')
        .map((file) => posix.join(posix.dirname(file), 'templates')),
    ),
  );
  let detector: ManifestDetector | undefined;
  // An Application often lies beside its chart, so only a chart's templates and values are ruled out.
  const files = revision.files.filter((file) => posix.basename(file) !== 'Chart.yaml');
  const isValues = (file: string): boolean =>
    posix.basename(file).startsWith('values') &&
    !looksLikeWholeApplication(unlessUnreadable(() => asciiIn(revision.tree().readBytes(file))) ?? '');
  const sift = (file: string): Classification | undefined =>
    isValues(file) ? undefined : (detector ??= new ManifestDetector(revision.tree(), files)).classify(file);
  const isOnlySearched = (file: string): boolean =>
    !isManifestFileName(file) || charts.includes(file) || isExcluded(file);
  const noFiles = (): Record<Topic, string[]> => mapValues(MENTIONS, () => []) as FileIndex['mentions'];
  const fileIndex: FileIndex = {
    definitions: [],
    mentions: noFiles(),
    undecodable: noFiles(),
    classify: (file) => (isOnlySearched(file) ? undefined : sift(file)),
  };
  for (const file of revision.files.filter(
    (path) => isManifestFileName(path) || /\.(hbs|tpl)$/i.test(path) || JSONNET.test(path) || isVendored(path),
  )) {
    const isTemplate = isOnlySearched(file);
    const { definitions, topics, isUndecodable } = await revision.trace(`fileIndex ${isTemplate} ${file}`, (tree) =>
      indexFile(file, tree, isTemplate, sift),
    );
    if (definitions) fileIndex.definitions.push(definitions);
    for (const topic of topics) fileIndex[isUndecodable ? 'undecodable' : 'mentions'][topic].push(file);
  }
  return fileIndex;
}

type Sift = (file: string) => Classification | undefined;

function indexFile(
  file: string,
  tree: FileTree,
  isTemplate: boolean,
  sift: Sift,
): { definitions?: Definitions | undefined; topics: Topic[]; isUndecodable?: true } {
  try {
    const source = file.endsWith('.tgz') ? textInArchive(file, tree) : tree.read(file);
    return { definitions: definitionsIn(file, source, isTemplate, sift), topics: topicsIn(source.text) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (!(error instanceof EncodingError))
      return { definitions: broken(file, new Unsupported(error.message)), topics: [] };
    const text = asciiIn(tree.readBytes(file));
    const mentioned = { topics: topicsIn(text), isUndecodable: true as const };
    if (!MAY_DEFINE_APPLICATION.test(text)) return mentioned;
    return { ...mentioned, definitions: isTemplate ? { file, manifests: [] } : sift(file) && broken(file, error) };
  }
}

function topicsIn(text: string): Topic[] {
  return (Object.keys(MENTIONS) as Topic[]).filter((topic) => MENTIONS[topic].test(text));
}

/** All of a packaged chart as one text. The app that uses a damaged one reports it. */
export function textInArchive(file: string, tree: FileTree): SourceText {
  const packed = tree.readBytes(file);
  try {
    return new SourceText(
      file,
      unpack(packed)
        .map(([, bytes]) => bytes.toString('latin1'))
        .join('\n'),
    );
  } catch {
    return new SourceText(file, '');
  }
}

function broken(file: string, fault: Error, manifests: Manifest[] = []): Definitions {
  return { file, manifests, broken: failedPlan(fault) };
}

function definitionsIn(file: string, source: SourceText, isTemplate: boolean, sift: Sift): Definitions | undefined {
  const { text } = source;
  const namesGroup = text.includes('argoproj.io/');
  if (namesGroup && JSONNET.test(file) && /["']Application(Set)?["']/.test(text))
    return broken(file, new Unsupported('its Applications are written in Jsonnet'));
  const mention = namesGroup && DEFINES_APPLICATION.test(text) ? { file, manifests: [] } : undefined;
  if (isTemplate || !MAY_DEFINE_APPLICATION.test(text)) return mention;
  if (!mention && holdsAppsValues(source)) return { file, manifests: [] };
  if (!mention && !HAS_SPEC.test(text)) return undefined;

  const { manifests, findings } = readManifests(source);
  const definitions = manifests.filter((it) => isDefinition(it) && definitionErrors(it).length === 0);
  const faults = [...findings.filter(isError), ...manifests.flatMap(definitionErrors)];
  // A values file or a patch may resemble an Application without being one.
  const isBroken =
    faults.length > 0 &&
    ((findings.some(({ rule }) => rule === 'yaml-syntax') && /^kind:\s*Application/m.test(text)) ||
      (findings.some(isError) ? sift(file) !== undefined : sift(file)?.unfinished === false));
  if (isBroken) return broken(file, new InputError(faults), definitions);
  const isMeant = definitions.length > 0 || looksLikeWholeApplication(text);
  const slips = isMeant ? findings.filter((it) => !isError(it)) : [];
  return mention && { file, manifests: definitions, ...(slips.length > 0 && { slips }) };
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
  const misTyped = misTypedName(manifest.value);
  if (misTyped) return fault('metadata', `the ${misTyped} of the ${kind} must be a string; quote it`);
  return fault('kind', `the ${kind} has no ${kind === 'Application' ? 'source with a repoURL' : 'generators'}`);
}

/** YAML reads a name such as `2048` or `no` as a number or a boolean. */
function misTypedName({ metadata }: KubeObject): string | undefined {
  return ['name', 'generateName', 'namespace'].find((key) => typeof (valueAt(metadata, [key]) ?? '') !== 'string');
}

/** One without a repository or generators is a patch to another. */
export function isDefinition({ value }: Manifest): boolean {
  if (misTypedName(value)) return false;
  if (isApplication(value))
    return drySourceOf(value) !== undefined || sourcesOf(value).some((source) => textAt(source, 'repoURL'));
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
  return ({ metadata }) => {
    const [namespace, name] = [metadata.namespace, textAt(metadata, 'name') || textAt(metadata, 'generateName')];
    return isUsual && namespace && !ARGOCD_NAMESPACES.includes(namespace) ? `${namespace}_${name}` : name;
  };
}
