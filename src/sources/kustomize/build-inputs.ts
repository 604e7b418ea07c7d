import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import { SourceText } from '../../files/source-text.ts';
import { FileTree } from '../../files/tree.ts';
import { errorAt, isError, type Finding } from '../../findings/finding.ts';
import { FileError } from '../../util/errors.ts';
import { readDocuments, readYaml } from '../../yaml/read.ts';
import { entriesOf, locationOf, nodeAt, sourced, type Sourced, type Span } from '../../yaml/sourced.ts';
import {
  fieldsOf,
  isInline,
  KUSTOMIZATION_NAMES,
  kustomizationOf,
  PLUGIN_LISTS,
  pluginInputs,
  strings,
} from './kustomization.ts';

const REMOTE = /^([a-z][a-z\d+.-]*:\/\/|https?:|git::|gh:|github\.com[:/]|[\w-]+@[^/:]*[:/])/i;
const BUILT_IN_PLUGIN = /^(?!Helm)\w+(Generator|Transformer)$/;
/** What a kustomization of plugins' settings may hold. Any other key could rewrite them after they were checked. */
const PLUGIN_KUSTOMIZATION_KEYS = /^(apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix)$/;

/** Follows kustomize's `KustTarget.AccumulateTarget` to find every file that a build reads. `findings` say why it must not run. */
export class BuildInputs {
  /** Its `reads` are the files, and the links on the way to them. */
  readonly tree: FileTree;
  readonly findings: Finding[] = [];
  /** Kustomizations and plugins' settings, with the folder that their paths start from. */
  readonly settings: { document: Sourced; folder: string }[] = [];
  readonly #visited = new Set<string>();

  constructor({ storage }: FileTree) {
    this.tree = new FileTree(storage);
  }

  /** The kustomization in a folder. kustomize resolves the folder's links before it follows any path from there. */
  open(path: string): { folder: string; file: string; document: Sourced } {
    const { tree } = this;
    const folder = tree.realPath(path);
    const [file] = KUSTOMIZATION_NAMES.map((name) => posix.join(folder, name)).filter((it) => tree.kind(it) === 'file');
    if (file === undefined) {
      const fault = tree.kind(folder) ? 'is not a folder with a kustomization.yaml' : 'does not exist';
      throw new FileError(`${tree.display(path)} ${fault}`);
    }
    const source = tree.read(file);
    return { folder, file, document: documentsIn(source)[0] ?? sourced({}, { source, start: 0, end: 0 }) };
  }

  addKustomization(document: Sourced, folder: string): void {
    this.settings.push({ document, folder });
    for (const chart of fieldsOf(document, 'helmCharts', 'helmChartInflationGenerator'))
      this.#refuse(chart, 'a kustomization may not run helm', 'make the chart a helm component, and give that patches');

    const { resources, inputs } = kustomizationOf(document);
    const plugins = new Set(strings(fieldsOf(document, ...PLUGIN_LISTS)));
    for (const resource of resources) this.#follow(resource, folder, (path) => this.#addResource(path));
    for (const input of inputs) if (!plugins.has(input)) this.#follow(input, folder);
    for (const plugin of plugins) {
      if (isInline(plugin)) this.#attempt(plugin, () => this.#addInlinePlugins(plugin, folder));
      else this.#follow(plugin, folder, (path) => this.#addPlugins(path, folder));
    }
  }

  #addResource(path: string): void {
    if (this.tree.kind(path) === 'file' || !this.#isNew(path)) return;
    const { document, folder } = this.open(path);
    this.addKustomization(document, folder);
  }

  /** The paths in a plugin's settings start from `listedIn`, the folder of the kustomization that lists it. */
  #addPlugins(path: string, listedIn: string): void {
    if (!this.#isNew(path, listedIn)) return;
    if (this.tree.kind(path) === 'file') {
      for (const settings of documentsIn(this.tree.read(path))) this.#addPlugin(settings, listedIn);
      return;
    }
    const { document, folder } = this.open(path);
    for (const [name, { key }] of entriesOf(document)) {
      if (!PLUGIN_KUSTOMIZATION_KEYS.test(name))
        this.#refuse(key, `a kustomization of plugins' settings may not have ${name}`, 'list them under resources');
    }
    for (const resource of kustomizationOf(document).resources)
      this.#follow(resource, folder, (inner) => this.#addPlugins(inner, listedIn));
  }

  #addInlinePlugins(text: Sourced<string>, listedIn: string): void {
    const { documents, findings } = readYaml(new SourceText(text.source.name, text.value), 'kubectl');
    if (findings.some(isError)) throw invalidAt(text, 'yaml-syntax', "these plugin's settings are not valid YAML");
    for (const { value } of documents) if (value !== null) this.#addPlugin(sourced(value, text), listedIn);
  }

  #addPlugin(settings: Sourced, listedIn: string): void {
    const kind = nodeAt(settings, 'kind');
    const isBuiltIn =
      nodeAt(settings, 'apiVersion')?.value === 'builtin' &&
      typeof kind?.value === 'string' &&
      BUILT_IN_PLUGIN.test(kind.value);
    if (!isBuiltIn) {
      const hint = "only kustomize's built-in generators and transformers run, and not its Helm one";
      this.#refuse(kind ?? settings, 'this plugin would run a program', hint);
      return;
    }
    this.settings.push({ document: settings, folder: listedIn });
    for (const input of pluginInputs(settings)) this.#follow(input, listedIn);
  }

  /** Without `add`, the path must be a file. */
  #follow(reference: Sourced<string>, folder: string, add?: (path: string) => void): void {
    this.#attempt(reference, () => {
      if (REMOTE.test(reference.value)) {
        throw invalidAt(reference, 'remote-source', 'this is remote, and nothing is fetched', 'commit a copy of it');
      }
      const path = this.tree.join(folder, reference.value);
      const kind = this.tree.kind(path);
      if (kind === undefined) throw new FileError(`${this.tree.display(path)} does not exist`);
      if (add) add(path);
      else if (kind !== 'file') throw new FileError(`${this.tree.display(path)} is a folder, not a file`);
    });
  }

  #attempt(at: Span, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.findings.push(...findingsIn(error, at));
    }
  }

  #isNew(path: string, listedIn = ''): boolean {
    const key = `${this.tree.realPath(path)}\0${listedIn}`;
    return !this.#visited.has(key) && Boolean(this.#visited.add(key));
  }

  #refuse(at: Span, message: string, hint: string): void {
    this.findings.push(errorAt(locationOf(at), 'kustomize-plugin', message, hint));
  }
}

/** Throws on invalid YAML: a file that cannot be checked must not reach kustomize. */
function documentsIn(source: SourceText): Sourced[] {
  return readDocuments(source).filter(({ value }) => value !== null);
}
