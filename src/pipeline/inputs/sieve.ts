import { posix } from 'node:path';
import { EncodingError, FileError } from '../../files/errors.ts';
import { SourceText } from '../../files/source-text.ts';
import type { FileTree } from '../../files/tree.ts';
import { isError, type Skipped } from '../../manifest/finding.ts';
import { isObject, type Json } from '../../manifest/json.ts';
import { groupOf } from '../../manifest/object.ts';
import { joinOutputs, type Output } from '../../manifest/output.ts';
import { toManifests } from '../../manifest/read.ts';
import { readYaml } from '../../manifest/yaml/read.ts';
import { isKustomizationName, readKustomization, type Kustomization } from '../../render/kustomization.ts';
import { isManifestFileName, undecodable } from '../../render/plain.ts';
import { SKIP_MARK } from '../../sync/skip-mark.ts';

/** The manifests that were found in one file. */
export interface Sifted extends Output {
  source: SourceText;
  /** They are patches or get patched, so what they lack may yet be supplied. */
  unfinished: boolean;
  placeholder: RegExp;
}

/** Tools whose settings look like Kubernetes objects, but are never sent to a server. */
const TOOL_GROUP =
  /(^|\.)(config\.k8s\.io|config\.kubernetes\.io|kubeadm\.k8s\.io|audit\.k8s\.io|kind\.x-k8s\.io|backstage\.io|eksctl\.io|k3d\.io|kpt\.dev)$|^(skaffold|builtin)$/;
const LOOKS_LIKE_MANIFEST = /^(apiVersion|kind)\s*:[^]*^(metadata|spec|kind|apiVersion)\s*:|^\s{0,4}"apiVersion"\s*:/m;
const TEMPLATE_TAG = /\{\{|\{%|<%|^\s*#@/m;
/** What Flux, envsubst, kustomize's vars or a script fills in before a server sees it. */
const VARIABLE = /\$\{[^{}]+\}|\$\(\w+\)|\{\{[^{}]+\}\}/;
/** What people write where a kustomization is to put the real value. */
const VARIABLE_OR_STAND_IN = new RegExp(
  `${VARIABLE.source}|^_$|^<.+>$|^[A-Z]+(_[A-Z]+)+$|PLACEHOLDER|REPLACE|CHANGE|PATCH|OVERRID|placeholder`,
);
/** kubeadm, kubectl patch and Talos take patches that no kustomization lists. */
const PATCH_PATH = /(^|[/._-])patch(es)?[/._-]/;

/** Tells a repository's manifests from its other YAML and JSON: workflows, charts, values, kustomizations and their patches. */
export class Sieve {
  readonly skipped: Skipped[] = [];
  readonly #tree: FileTree;
  readonly #charts: Set<string>;
  readonly #kustomizeInputs = new Set<string>();
  readonly #kustomized = new Set<string>();
  readonly #reshaped = new Set<string>();

  /** `files` are all that lie around the ones to be sifted. */
  constructor(tree: FileTree, files: readonly string[]) {
    this.#tree = tree;
    this.#charts = new Set(
      files.filter((file) => posix.basename(file) === 'Chart.yaml').map((file) => posix.dirname(file)),
    );
    const kustomizations = new Map<string, Kustomization>();
    for (const file of files.filter(isKustomizationName)) {
      const source = this.#read(file);
      if (source instanceof SourceText) kustomizations.set(posix.dirname(file), readKustomization(source));
    }
    for (const [folder, { inputs, resources, reshapes }] of kustomizations) {
      for (const resource of resources) this.#kustomized.add(posix.join(folder, resource.value));
      for (const input of inputs) this.#kustomizeInputs.add(posix.join(folder, input.value));
      if (reshapes) this.#markReshaped(folder, kustomizations);
    }
  }

  sift(path: string): Sifted | undefined {
    if (
      !isManifestFileName(path) ||
      isKustomizationName(path) ||
      this.#kustomizeInputs.has(path) ||
      this.#isChartSource(path)
    )
      return undefined;
    const source = this.#read(path);
    if (source instanceof EncodingError) return this.#undecodable(path, source);
    // The cheap test spares parsing a lock file of many megabytes.
    if (!source || !/apiVersion|kind|metadata/.test(source.text) || source.text.includes(SKIP_MARK)) return undefined;

    const { documents, findings } = readYaml(source, 'kubectl');
    const candidates = documents.filter(({ value }) => isMeantAsManifest(value));
    const isBroken = findings.some(isError);
    if (candidates.length === 0 && !(isBroken && LOOKS_LIKE_MANIFEST.test(source.text))) return undefined;
    if (isBroken && TEMPLATE_TAG.test(source.text))
      return this.#skip(source, 'a template of another tool; validate its output');
    if (candidates.some(({ value }) => isObject(value) && isObject(value.sops)))
      return this.#skip(source, 'encrypted with SOPS');
    return {
      ...joinOutputs([{ manifests: [], findings }, ...candidates.map(toManifests)]),
      source,
      unfinished: this.#reshaped.has(path) || (PATCH_PATH.test(path) && !this.#kustomized.has(path)),
      placeholder: this.#kustomized.has(path) ? VARIABLE_OR_STAND_IN : VARIABLE,
    };
  }

  #markReshaped(path: string, kustomizations: ReadonlyMap<string, Kustomization>): void {
    if (this.#reshaped.has(path)) return;
    this.#reshaped.add(path);
    for (const resource of kustomizations.get(path)?.resources ?? []) {
      this.#markReshaped(posix.join(path, resource.value).replace(/\/$/, ''), kustomizations);
    }
  }

  /** All of a chart but its `crds` folder, which Helm does not template. */
  #isChartSource(path: string): boolean {
    const folder = posix.dirname(path);
    if (this.#charts.has(folder)) return posix.basename(path) !== 'crds';
    return folder !== '.' && this.#isChartSource(folder);
  }

  /** In nearly every encoding, the words that mark a manifest are ASCII with or without zeros between. */
  #undecodable(path: string, error: EncodingError): Sifted | undefined {
    const words = Buffer.from(this.#tree.readBytes(path))
      .toString('latin1')
      .replace(/[^\s -~]/g, '');
    if (!LOOKS_LIKE_MANIFEST.test(words)) return undefined;
    const source = new SourceText(error.location.file, '');
    return { ...undecodable(error), source, unfinished: false, placeholder: VARIABLE };
  }

  #read(path: string): SourceText | EncodingError | undefined {
    try {
      return this.#tree.read(path);
    } catch (error) {
      if (error instanceof EncodingError) return error;
      if (!(error instanceof FileError)) throw error;
      this.skipped.push({ file: this.#tree.display(path), reason: error.message });
      return undefined;
    }
  }

  #skip({ name }: SourceText, reason: string): undefined {
    this.skipped.push({ file: name, reason });
    return undefined;
  }
}

/** Two signs are enough, so that a manifest that lacks its `kind` or `apiVersion` is still reported. */
function isMeantAsManifest(value: Json): boolean {
  if (!isObject(value) || '$patch' in value) return false;
  const { apiVersion, kind, metadata, spec, data, items } = value;
  if (typeof apiVersion === 'string' && typeof kind === 'string') {
    const group = groupOf(apiVersion) || apiVersion;
    const isLocal =
      isObject(metadata) &&
      isObject(metadata.annotations) &&
      'config.kubernetes.io/local-config' in metadata.annotations;
    const isSettings =
      metadata === undefined &&
      items === undefined &&
      (kind === 'Config' || kind === 'Policy' || !/^(v1|apps|batch)$|\.k8s\.io$/.test(group));
    return !TOOL_GROUP.test(group) && !isLocal && !isSettings;
  }
  const hasType =
    (typeof apiVersion === 'string' && /(^|\/)v\d/.test(apiVersion)) ||
    (typeof kind === 'string' && /^[A-Z]/.test(kind));
  const hasName = isObject(metadata) && typeof metadata.name === 'string';
  return [hasType, hasName, isObject(spec) || (hasName && isObject(data))].filter(Boolean).length >= 2;
}
