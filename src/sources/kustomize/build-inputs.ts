import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import type { Cache } from '../../files/cache.ts';
import type { Place } from '../../files/repository.ts';
import { SourceText } from '../../files/source-text.ts';
import { FileTree } from '../../files/tree.ts';
import { errorAt, isError } from '../../findings/finding.ts';
import { FileError, Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { clone, isObject, type Json } from '../../util/json.ts';
import { readDocuments, readYaml } from '../../yaml/read.ts';
import { entriesOf, locationOf, nodeAt, sourced, type Sourced, type Span } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import {
  describeAddress,
  isFileUrl,
  isHttp,
  isRemote,
  remoteBaseOf,
  withoutCredentials,
  type GitAddress,
} from '../resolvers/git-address.ts';
import { emptyTree, findInCheckout, mirrorOf, type Checkout } from '../resolvers/git.ts';
import { placeOfRemote, type RemoteCharts } from '../resolvers/helm-repository.ts';
import type { Build, Copy, Settings } from './build.ts';
import { confinedChart, inflatedChart, withoutIgnoredSettings } from './helm-charts.ts';
import {
  fieldsOf,
  inlineTexts,
  isInline,
  KUSTOMIZATION_NAMES,
  kustomizationOf,
  PLUGIN_LISTS,
  pluginInputs,
  strings,
} from './kustomization.ts';
import { Rewrite } from './rewrite.ts';

/** Where an Application's kustomization gets what is remote. */
export interface Resolvers extends Checkout {
  charts: RemoteCharts;
}

export interface KustomizationFile {
  folder: string;
  file: string;
  document: Sourced;
}

/** A file being followed: the folder that its paths start from, and the changes to its copy. */
interface Referrer {
  folder: string;
  rewrite: Rewrite;
}

const BUILT_IN_PLUGIN = /^(?!Helm)\w+(Generator|Transformer)$/;
/** What a kustomization of plugins' settings may hold. Any other key could rewrite them after they were checked. */
const PLUGIN_KUSTOMIZATION_KEYS = /^(apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix)$/;
const MAX_REPOSITORIES = 100;

/**
 * Follows kustomize's `KustTarget.AccumulateTarget` to find every file that a build reads in one repository.
 * Without resolvers it refuses whatever is remote or runs a program. With them, it fetches that or leaves it out.
 */
export class BuildInputs {
  readonly copy: Copy;
  readonly #build: Build;
  readonly #tree: FileTree;
  readonly #resolvers: Resolvers | undefined;
  /** The folders that have been followed, each with the number of gaps in it. */
  readonly #folders = new Map<string, number>();
  readonly #plugins = new Set<string>();
  #gaps = 0;

  constructor(build: Build, { storage }: FileTree, resolvers?: Resolvers, via?: GitAddress) {
    const { copies } = build;
    this.#build = build;
    this.#tree = new FileTree(storage);
    this.#resolvers = resolvers;
    this.copy = { tree: this.#tree, root: copies.length === 0 ? 'repository' : `remote-${copies.length}`, via };
    copies.push(this.copy);
  }

  /** The kustomization in a folder. kustomize resolves the folder's links before it follows any path from there. */
  open(path: string): KustomizationFile {
    const tree = this.#tree;
    const folder = tree.realPath(path);
    const [file] = KUSTOMIZATION_NAMES.map((name) => posix.join(folder, name)).filter((it) => tree.kind(it) === 'file');
    if (file === undefined) {
      const fault = tree.kind(folder) ? 'is not a folder with a kustomization.yaml' : 'does not exist';
      throw new FileError(`${tree.display(path)} ${fault}`);
    }
    const source = tree.read(file);
    return { folder, file, document: documentsIn(source)[0] ?? sourced({}, { source, start: 0, end: 0 }) };
  }

  /** `document` is the kustomization with an Application's additions. */
  addKustomization(opened: KustomizationFile, document = opened.document): void {
    const from = { folder: opened.folder, rewrite: new Rewrite() };
    const original = this.#addSettings(document, from);
    const gapsBefore = this.#gaps;
    const listed = (...keys: string[]): Sourced<string>[] => strings(fieldsOf(document, ...keys));
    for (const resource of listed('resources', 'bases'))
      this.#orGap(resource, from, () => this.#addResource(resource, from));
    // A component may change any object, so nothing can be said without it.
    for (const component of listed('components')) this.#attempt(component, () => this.#addResource(component, from));
    const plugins = new Set(listed(...PLUGIN_LISTS).map(({ value }) => value));
    for (const input of kustomizationOf(document).inputs) if (!plugins.has(input.value)) this.#addFile(input, from);
    for (const list of PLUGIN_LISTS) for (const entry of listed(list)) this.#addPluginEntry(entry, list, from);
    const [globals, repeated] = fieldsOf(document, 'helmGlobals');
    if (repeated) this.#refuse(repeated, 'helmGlobals is given twice');
    if (globals) from.rewrite.replace(globals.value, withoutIgnoredSettings(globals.value));
    for (const chart of fieldsOf(document, 'helmCharts')) this.#addChart(chart, globals, from);
    for (const chart of fieldsOf(document, 'helmChartInflationGenerator'))
      this.#refuse(chart, 'helmChartInflationGenerator is not run', 'write it as helmCharts');

    const [file, value] = [this.#inSandbox(opened.file), clone(from.rewrite.apply(document.value) ?? null)];
    if (document !== opened.document || !from.rewrite.isEmpty) this.#build.rewrite(file, [value]);
    const mayLackObjects = this.#gaps > gapsBefore || textAt(value, 'kind') === 'Component';
    this.#build.kustomizations.push({ file, value, original, mayLackObjects });
  }

  #addSettings(document: Sourced, { folder }: Referrer): Settings {
    const settings = { document, folder: { tree: this.#tree, path: folder } };
    this.#build.settings.push(settings);
    // kustomize tries text that it cannot use as a path, in which .. would cancel all that makes it look like YAML.
    for (const text of inlineTexts(document)) {
      const path = posix.normalize(`${folder}/${text.value}`);
      if (text.value.startsWith('/') || path.startsWith('../') || !/[\n{]/.test(path))
        this.#refuse(text, 'kustomize would take this text for a path');
    }
    return settings;
  }

  #addResource(reference: Sourced<string>, from: Referrer): void {
    if (isFileUrl(reference.value)) return this.#addRemoteFile(reference, from);
    if (isRemote(reference.value)) return this.#addRemoteBase(reference, from);
    const path = this.#existing(reference, from);
    if (this.#tree.kind(path) === 'folder') this.#addFolder(path);
  }

  #addFolder(path: string): void {
    const folder = this.#tree.realPath(path);
    const known = this.#folders.get(folder);
    if (known !== undefined) return void (this.#gaps += known);
    const gapsBefore = this.#gaps;
    this.#folders.set(folder, 0);
    this.addKustomization(this.open(path));
    this.#folders.set(folder, Math.min(this.#gaps - gapsBefore, 1));
  }

  #addFile(reference: Sourced<string>, from: Referrer): void {
    this.#attempt(reference, () => {
      if (isHttp(reference.value)) return this.#addRemoteFile(reference, from);
      const path = this.#existing(reference, from);
      if (this.#tree.kind(path) !== 'file') throw new FileError(`${this.#tree.display(path)} is a folder, not a file`);
    });
  }

  /** The copy lies below the kustomization's folder, where the load restrictor allows it. */
  #addRemoteFile(reference: Sourced<string>, from: Referrer): void {
    const { value: url } = reference;
    const resolvers = this.#resolversFor(reference);
    const mirror = this.#reachable(url, mirrorOf(url, resolvers));
    const content = mirror
      ? mirror.tree.readBytes(mirror.path)
      : this.#build.need(`file ${url}`, () => resolvers.remotes.download(url, this.copy.via));
    if (!content) return;
    const name = posix.basename(new URL(url).pathname).replace(/[^\w.-]|^\.*$/g, '_');
    const path = `.fetched-${createHash('sha256').update(url).digest('hex').slice(0, 16)}/${name}`;
    this.#build.files.set(this.#inSandbox(posix.join(from.folder, path)), content);
    from.rewrite.replace(url, path);
  }

  /** Its repository gets a folder of its own in the sandbox, which none of its paths can leave. */
  #addRemoteBase(reference: Sourced<string>, from: Referrer): void {
    const resolvers = this.#resolversFor(reference);
    const base = remoteBaseOf(reference.value);
    if (!base) throw new FileError(`${withoutCredentials(reference.value)} is not the address of a repository`);
    const own = this.#reachable(base.url, findInCheckout(base, resolvers));
    const tree =
      own ?? this.#build.need(`git ${base.url} ${base.revision}`, () => resolvers.remotes.open(base, this.copy.via));
    if (!tree) return;
    if (this.#build.copies.length > MAX_REPOSITORIES)
      throw new FileError('the remote bases name each other without end');
    if (own && own !== resolvers.tree) this.#build.unversioned.push(describeAddress(base));
    const inputs = new BuildInputs(this.#build, tree, resolvers, own ? undefined : (this.copy.via ?? base));
    inputs.#addFolder(base.path);
    this.#gaps += inputs.#gaps;
    from.rewrite.replace(
      reference.value,
      posix.relative(`/${this.#inSandbox(from.folder)}`, `/${inputs.#inSandbox(base.path)}`),
    );
  }

  /** Only a fetch would show that the app depends on those files, and so a change to them would go unseen. */
  #reachable<T>(url: string, inCheckout: T | undefined): T | undefined {
    if (inCheckout && this.copy.via)
      throw new Unsupported(`${withoutCredentials(url)} leads from a fetched repository back to this one`);
    return inCheckout;
  }

  #addChart(settings: Sourced, globals: Sourced | undefined, from: Referrer): void {
    const resolvers = this.#resolvers;
    if (!resolvers)
      return this.#refuse(
        settings,
        'a kustomization may not run helm',
        'make the chart a helm component, and give that patches',
      );
    from.rewrite.replace(settings.value, withoutIgnoredSettings(settings.value));
    this.#orGap(settings, from, () => {
      const { folder, remote, valueFiles } = inflatedChart(settings, globals, from.folder);
      const path = this.#tree.join(from.folder, folder);
      const isLocal = !remote || this.#tree.kind(path) === 'folder';
      // A new file there makes the chart a local one.
      this.#tree.reads.add(this.#tree.realPath(path));
      for (const file of valueFiles)
        if (isLocal || !posix.normalize(file.value).startsWith(`${folder}/`)) this.#addFile(file, from);
      if (isLocal) return void this.#build.charts.push(confinedChart({ tree: this.#tree, path }));
      const pull = (cache?: Cache): Promise<Place> =>
        resolvers.charts.resolve(placeOfRemote(remote, emptyTree()), remote, cache);
      const pulled = this.#build.need(`chart ${JSON.stringify(remote)}`, pull);
      if (!pulled) return;
      this.#build.charts.push(confinedChart(pulled));
      for (const file of pulled.tree.walk(pulled.path))
        this.#build.files.set(
          this.#inSandbox(posix.join(path, posix.relative(pulled.path, file))),
          pulled.tree.readBytes(file),
        );
    });
  }

  /** An item of `generators`, `transformers` or `validators`: the settings themselves, or their path. */
  #addPluginEntry(entry: Sourced<string>, list: string, from: Referrer): void {
    this.#attempt(entry, () => {
      if (!isInline(entry)) return this.#addPlugins(this.#existing(entry, from), list, from.folder);
      const { documents, findings } = readYaml(new SourceText(entry.source.name, entry.value), 'kubectl');
      if (findings.some(isError)) throw invalidAt(entry, 'yaml-syntax', "these plugin's settings are not valid YAML");
      const given = documents.filter(({ value }) => value !== null).map(({ value }) => sourced(value, entry));
      const rewritten = this.#addEachPlugin(given, list, from.folder);
      if (rewritten?.length === 0) from.rewrite.remove(entry.value);
      else if (rewritten) from.rewrite.replace(entry.value, rewritten.map((it) => writeYaml(it)).join('---\n'));
    });
  }

  /** The paths in a plugin's settings start from `listedIn`, the folder of the kustomization that lists it. */
  #addPlugins(path: string, list: string, listedIn: string): void {
    const key = [this.#tree.realPath(path), list, listedIn].join('\0');
    if (this.#plugins.has(key)) return;
    this.#plugins.add(key);
    if (this.#tree.kind(path) === 'file') {
      const rewritten = this.#addEachPlugin(documentsIn(this.#tree.read(path)), list, listedIn);
      if (rewritten) this.#build.rewrite(this.#inSandbox(path), rewritten);
      return;
    }
    const { document, folder } = this.open(path);
    for (const [name, entry] of entriesOf(document)) {
      if (!PLUGIN_KUSTOMIZATION_KEYS.test(name))
        this.#refuse(
          entry.key,
          `a kustomization of plugins' settings may not have ${name}`,
          'list them under resources',
        );
    }
    for (const resource of kustomizationOf(document).resources)
      this.#attempt(resource, () => this.#addPlugins(this.#existing(resource, { folder }), list, listedIn));
  }

  /** The settings that kustomize is to read instead, if they differ. */
  #addEachPlugin(documents: readonly Sourced[], list: string, folder: string): Json[] | undefined {
    const from = { folder, rewrite: new Rewrite() };
    for (const settings of documents) this.#addPlugin(settings, list, from);
    return from.rewrite.isEmpty ? undefined : (from.rewrite.apply(documents.map(({ value }) => value)) as Json[]);
  }

  #addPlugin(settings: Sourced, list: string, from: Referrer): void {
    const kind = textAt(settings.value, 'kind');
    const isBuiltIn = textAt(settings.value, 'apiVersion') === 'builtin';
    if (isBuiltIn && BUILT_IN_PLUGIN.test(kind)) {
      this.#addSettings(settings, from);
      for (const input of pluginInputs(settings)) this.#addFile(input, from);
    } else if (this.#resolvers && isBuiltIn && kind === 'HelmChartInflationGenerator') {
      this.#addSettings(settings, from);
      this.#addChart(settings, settings, from);
    } else if (this.#resolvers && !isBuiltIn && list !== 'transformers') {
      // It adds objects or checks them, and changes no other.
      const name = textAt(settings.value, 'metadata', 'name');
      this.#leaveOut(settings, from, `the kustomize plugin ${kind} ${name} is not run`);
      this.#dependOnFilesIn(settings.value, from.folder);
    } else {
      const hint = "only kustomize's built-in generators and transformers run, and not its Helm one";
      this.#refuse(nodeAt(settings, 'kind') ?? settings, 'this plugin would run a program', hint);
    }
  }

  /** What a plugin reads is its own affair, so any text in its settings is taken for a path. */
  #dependOnFilesIn(value: Json, folder: string): void {
    if (Array.isArray(value) || isObject(value))
      for (const child of Object.values(value)) this.#dependOnFilesIn(child, folder);
    if (typeof value !== 'string') return;
    try {
      this.#tree.kind(this.#tree.join(folder, value.replace(/^[^=]*=/, '')));
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
    }
  }

  #existing(reference: Sourced<string>, { folder }: Pick<Referrer, 'folder'>): string {
    if (isRemote(reference.value)) throw notFetched(reference);
    const path = this.#tree.join(folder, reference.value);
    if (this.#tree.kind(path) === undefined) throw new FileError(`${this.#tree.display(path)} does not exist`);
    return path;
  }

  #resolversFor(reference: Span): Resolvers {
    if (!this.#resolvers) throw notFetched(reference);
    return this.#resolvers;
  }

  #inSandbox(path: string): string {
    return posix.join(this.copy.root, this.#tree.realPath(path));
  }

  /** For an item that only adds objects. If it cannot be had, the rest is built without it. */
  #orGap(item: Sourced, from: Referrer, step: () => void): void {
    try {
      this.#attempt(item, step);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.#leaveOut(item, from, error.message);
    }
  }

  #leaveOut(item: Sourced, { rewrite }: Referrer, reason: string): void {
    rewrite.remove(item.value);
    this.#build.gaps.push({ file: item.source.name, reason });
    this.#gaps++;
  }

  #attempt(at: Span, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#build.findings.push(...findingsIn(error, at));
    }
  }

  #refuse(at: Span, message: string, hint?: string): void {
    this.#build.findings.push(errorAt(locationOf(at), 'kustomize-plugin', message, hint));
  }
}

function notFetched(reference: Span): Error {
  return invalidAt(reference, 'remote-source', 'this is remote, and nothing is fetched', 'commit a copy of it');
}

/** Throws on invalid YAML: a file that cannot be checked must not reach kustomize. */
function documentsIn(source: SourceText): Sourced[] {
  return readDocuments(source).filter(({ value }) => value !== null);
}
