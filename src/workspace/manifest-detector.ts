import { posix } from 'node:path';
import { misnamedAmong } from '../app/misnamed.ts';
import { isTestFile } from '../app/test-file.ts';
import { EncodingError } from '../files/decode.ts';
import {
  asciiIn,
  GARBLED,
  holdsObjects,
  isBlank,
  isCutShort,
  isFailedOutput,
  isGarbled,
  isOfAnotherTool,
  looksLikeManifest,
  looksLikeWholeApplication,
  meantAsManifests,
  wrappingOf,
} from '../kube/resemblance.ts';
import { FileError, unlessUnreadable } from '../util/errors.ts';
import { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { isError, type Finding, type Skipped } from '../findings/finding.ts';
import { joinOutputs, type Output } from '../kube/output.ts';
import { isManifestFileName, markBelowComment, toManifests } from '../kube/read.ts';
import {
  isKustomizationName,
  misspeltFields,
  readKustomization,
  type Kustomization,
} from '../sources/kustomize/kustomization.ts';
import { undecodable } from '../sources/manifests.ts';
import { hasStraySkipMark, SKIP_MARK, STRAY_SKIP_MARK } from '../sync/options.ts';
import { groupBy } from '../util/group.ts';
import { isObject } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { readYaml } from '../yaml/read.ts';

/** The manifests that were found in one file. */
export interface Classification extends Output {
  source: SourceText;
  /** They are patches or get patched, so what they lack may yet be supplied. */
  unfinished: boolean;
  placeholder: RegExp;
}

const TEMPLATE_TAG = /\{\{|\{%|<%|#@/;
const TEMPLATE_LINE = new RegExp(`^[ \\t]*(${TEMPLATE_TAG.source})`, 'm');
/** Helm values and tools' hidden settings are often left empty. */
export const MAY_BE_EMPTY = /values|(^|\/)\./i;
/** What Flux, envsubst, kustomize's vars or a script fills in before a server sees it. */
const VARIABLE = /\$\{[^{}]+\}|\$\(\w+\)|\{\{[^{}]+\}\}/;
/** What people write where a kustomization is to put the real value. */
const VARIABLE_OR_PLACEHOLDER = new RegExp(
  `${VARIABLE.source}|^_$|^<.+>$|^[A-Z]+(_[A-Z]+)+$|PLACEHOLDER|REPLACE|CHANGE|PATCH|OVERRID|placeholder`,
);
/** kubeadm, kubectl patch and Talos take patches that no kustomization lists. */
const PATCH_PATH = /(^|[/._-])patch(es)?[/._-]/;

/** An object for the cluster, which some keep under the name of kustomize's own file. */
const FLUX_KUSTOMIZATION = /^apiVersion: *["']?kustomize\.toolkit\.fluxcd\.io\/[^]*^metadata:/m;

const OTHER_TEMPLATE = 'a template of another tool; validate its output';
const FAILED_OUTPUT = 'an error message, an error page or a Git LFS pointer; write or fetch the file again';

/** Tells a repository's manifests from its other YAML and JSON: workflows, charts, values, kustomizations and their patches. */
export class ManifestDetector {
  readonly skipped: Skipped[] = [];
  /** By their folder. */
  readonly kustomizations = new Map<string, Kustomization>();
  readonly #tree: FileTree;
  readonly #charts: Set<string>;
  readonly #kustomizeInputs = new Set<string>();
  readonly #patches = new Set<string>();
  readonly #kustomized = new Set<string>();
  readonly #patched = new Set<string>();
  readonly #holdsManifests: (folder: string) => boolean;

  /** `files` are all that lie around the ones to be classified. */
  constructor(tree: FileTree, files: readonly string[]) {
    this.#tree = tree;
    this.#charts = new Set(
      files.filter((file) => posix.basename(file) === 'Chart.yaml').map((file) => posix.dirname(file)),
    );
    const byFolder = groupBy(files.filter(isManifestFileName), (file) => posix.dirname(file));
    const isManifest = (file: string): boolean => holdsObjects(unlessUnreadable(() => tree.read(file).text) ?? '');
    this.#holdsManifests = memoised((folder: string) => byFolder.get(folder)?.some(isManifest) ?? false);
    const { kustomizations } = this;
    for (const file of files.filter(isKustomizationName)) {
      const source = this.#read(file);
      if (source instanceof SourceText) kustomizations.set(posix.dirname(file), readKustomization(source));
    }
    for (const [folder, { inputs, patches, resources, reshapes }] of kustomizations) {
      for (const resource of resources) this.#kustomized.add(posix.join(folder, resource.value));
      for (const input of inputs) this.#kustomizeInputs.add(posix.join(folder, input.value));
      for (const patch of patches) this.#patches.add(posix.join(folder, patch.value));
      if (reshapes) this.#markPatched(folder);
    }
  }

  classify(path: string): Classification | undefined {
    if (this.chartOf(path)) return undefined;
    const misnamed = this.#kustomizeInputs.has(path) ? [] : misnamedAmong(this.#tree, [path]);
    this.skipped.push(...misnamed);
    if (misnamed.length > 0 || !(isManifestFileName(path) || this.#kustomized.has(path))) return undefined;
    if (this.#kustomizeInputs.has(path) && !this.#kustomized.has(path))
      return this.#patches.has(path) ? this.#brokenPatch(path) : undefined;
    const source = this.#read(path);
    if (source instanceof EncodingError) return this.#undecodable(path, source);
    if (source && hasStraySkipMark(source.text)) return this.#skip(source, STRAY_SKIP_MARK);
    if (!source || source.text.includes(SKIP_MARK)) return undefined;
    const isListed = this.#kustomized.has(path);
    if (!isListed && isTestFile(path, source.text)) return undefined;
    if (!isListed && isFailedOutput(source.text)) return this.#skip(source, FAILED_OUTPUT);
    const isKustomization = isKustomizationName(path) && !FLUX_KUSTOMIZATION.test(source.text);
    const isEmpty = isBlank(source.text) && (isListed || !this.#mayBeEmpty(path));
    const isExpected = isListed || isKustomization || isEmpty;
    // The cheap test avoids parsing a lock file of many megabytes, away from manifests.
    if (!isExpected && !/apiVersion|kind|metadata|^[{ ]{0,4}"?spec"?:/im.test(source.text))
      return this.#other(path, source);

    const { documents, findings } = readYaml(source, 'kubectl');
    const candidates = isKustomization ? [] : meantAsManifests(documents, isListed);
    const errors = findings.filter(isError);
    if (isKustomization && !isEmpty && errors.length === 0)
      return faultsOnly(source, documents.flatMap(misspeltFields));
    const isBroken = errors.length > 0 && (isExpected || looksLikeManifest(source.text));
    if (candidates.length === 0 && !isBroken && !isEmpty) return this.#other(path, source);
    if (isTemplate(source, errors)) return this.#skip(source, OTHER_TEMPLATE);
    if (candidates.some(({ value }) => isObject(value) && isObject(value.sops)))
      return this.#skip(source, 'encrypted with SOPS');
    return {
      ...joinOutputs([
        { manifests: [], findings: [...findings, ...markBelowComment(source)] },
        ...candidates.map(toManifests),
      ]),
      source,
      unfinished:
        this.#patched.has(path) || (PATCH_PATH.test(path) && !isListed && !looksLikeWholeApplication(source.text)),
      placeholder: isListed ? VARIABLE_OR_PLACEHOLDER : VARIABLE,
    };
  }

  isPatch(path: string): boolean {
    return this.#patches.has(path);
  }

  /** The chart that a file is part of. Its `crds` folder is not, since Helm does not template it. */
  chartOf(path: string): string | undefined {
    const folder = posix.dirname(path);
    if (!this.#charts.has(folder)) return folder === '.' ? undefined : this.chartOf(folder);
    return posix.basename(path) === 'crds' ? undefined : folder;
  }

  /** A file with no sign of a manifest is another tool's, unless no tool could read it. */
  #other(path: string, source: SourceText): undefined {
    if (!this.#isBesideManifests(path) || isOfAnotherTool(source.text) || !isGarbled(source.text)) return undefined;
    return this.#skip(source, TEMPLATE_TAG.test(source.text) ? OTHER_TEMPLATE : GARBLED);
  }

  /** A folder of manifests may be hidden too, as `.argocd` is. */
  #mayBeEmpty(path: string): boolean {
    return MAY_BE_EMPTY.test(path) && (/values/i.test(path) || !this.#isBesideManifests(path));
  }

  /** A hidden file holds a tool's settings, such as JSON with comments. */
  #isBesideManifests(path: string): boolean {
    return !posix.basename(path).startsWith('.') && this.#holdsManifests(posix.dirname(path));
  }

  #markPatched(path: string): void {
    if (this.#patched.has(path)) return;
    this.#patched.add(path);
    for (const resource of this.kustomizations.get(path)?.resources ?? []) {
      this.#markPatched(posix.join(path, resource.value).replace(/\/$/, ''));
    }
  }

  #brokenPatch(path: string): Classification | undefined {
    const source = this.#read(path);
    if (source instanceof EncodingError) return this.#undecodable(path, source);
    if (!source) return undefined;
    if (isCutShort(source.text)) return this.#skip(source, 'a patch that is empty or cut short');
    if (isFailedOutput(source.text)) return this.#skip(source, FAILED_OUTPUT);
    const errors = readYaml(source, 'kubectl').findings.filter(isError);
    return isTemplate(source, errors) ? undefined : faultsOnly(source, errors);
  }

  #undecodable(path: string, error: EncodingError): Classification | undefined {
    const bytes = this.#tree.readBytes(path);
    // A crash can leave a file of the right length that holds only zeros.
    const isZeros = !bytes.some(Boolean);
    const isExpected = isKustomizationName(path) || this.#kustomized.has(path) || this.#patches.has(path);
    const wrapping = wrappingOf(bytes);
    if (wrapping && !isExpected) return this.#skip({ name: error.location.file }, wrapping);
    if (!isZeros && !isExpected && !looksLikeManifest(asciiIn(bytes)))
      return this.#isBesideManifests(path) ? this.#skip({ name: error.location.file }, GARBLED) : undefined;
    return faultsOnly(new SourceText(error.location.file, ''), undecodable(error).findings);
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

  #skip({ name }: Pick<SourceText, 'name'>, reason: string): undefined {
    this.skipped.push({ file: name, reason });
    return undefined;
  }
}

function faultsOnly(source: SourceText, findings: Finding[]): Classification | undefined {
  return findings.length > 0
    ? { manifests: [], findings, source, unfinished: false, placeholder: VARIABLE }
    : undefined;
}

/** A tag in a quoted value, as alert rules and ApplicationSets have, does not make a file with a syntax error elsewhere a template. */
function isTemplate({ text }: SourceText, errors: readonly Finding[]): boolean {
  if (errors.length === 0) return false;
  const lines = text.split('\n');
  return TEMPLATE_LINE.test(text) || errors.some(({ line }) => TEMPLATE_TAG.test(lines[line - 1] ?? ''));
}
