import { posix } from 'node:path';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import { expectPath } from '../../files/path-text.ts';
import type { SourceText } from '../../files/source-text.ts';
import { FileTree } from '../../files/tree.ts';
import { errorAt, InputError, isError } from '../../findings/finding.ts';
import { FileError, Unsupported } from '../../util/errors.ts';
import { isEqual, type Json } from '../../util/json.ts';
import { sha256 } from '../../util/sha256.ts';
import { readDocuments } from '../../yaml/read.ts';
import { locationOf, sourced, type Sourced, type Span } from '../../yaml/sourced.ts';
import { isHttp, isRemote, withoutCredentials, type GitAddress } from '../resolvers/git-address.ts';
import { mirrorOf, type Checkout } from '../resolvers/git.ts';
import type { RemoteCharts } from '../resolvers/helm-repository.ts';
import type { Build, Settings } from './build.ts';
import { inlineTexts, parsedKustomization } from './kustomization.ts';
import type { Rewrite } from './rewrite.ts';
import type { Content } from './warnings.ts';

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
export interface Referrer {
  folder: string;
  rewrite: Rewrite;
}

/**
 * One repository's part in a build, which no path in it can leave.
 * Without resolvers, whatever is remote or runs a program is refused. With them, it is fetched or left out.
 */
export class RepositoryCopy {
  readonly build: Build;
  /** Its `reads` are the files to copy, and the links on the way to them. */
  readonly tree: FileTree;
  /** Its folder in the sandbox. */
  readonly root: string;
  readonly resolvers: Resolvers | undefined;
  /** For a fetched repository: the remote base, named in the checkout, that led to it. */
  readonly via: GitAddress | undefined;
  /** The folders that have been followed, each with 1 if something in it is left out. */
  readonly folders = new Map<string, number>();
  /** The files of plugins' settings that have been followed. */
  readonly plugins = new Set<string>();
  /** Goes up whenever something is left out, so a kustomization can tell whether anything below it was. */
  omissions = 0;
  readonly #rewritten = new Map<string, Json[]>();

  constructor(build: Build, { storage }: FileTree, resolvers?: Resolvers, via?: GitAddress) {
    this.build = build;
    this.tree = new FileTree(storage);
    this.root = build.copies.length === 0 ? 'repository' : `remote-${build.copies.length}`;
    this.resolvers = resolvers;
    this.via = via;
    build.copies.push(this);
  }

  /** The kustomization in a folder. kustomize resolves the folder's links before it follows any path from there. */
  open(path: string): KustomizationFile {
    const tree = this.tree;
    const folder = tree.realPath(path);
    const parsed = parsedKustomization(tree, folder);
    if (!parsed) {
      const fault = tree.kind(folder) ? 'is not a folder with a kustomization.yaml' : 'does not exist';
      throw new FileError(`${tree.display(path)} ${fault}`);
    }
    const { file, source, documents, findings } = parsed;
    if (findings.some(isError)) throw new InputError(findings);
    this.inspect(file, 'kustomization');
    const document = documents.find(({ value }) => value !== null);
    return { folder, file, document: document ?? sourced({}, { source, start: 0, end: 0 }) };
  }

  addSettings(document: Sourced, { folder }: Referrer): Settings {
    const settings = { document, folder: { tree: this.tree, path: folder } };
    this.build.settings.push(settings);
    // kustomize tries text that it cannot use as a path, in which .. would cancel all that makes it look like YAML.
    for (const text of inlineTexts(document)) {
      const path = posix.normalize(`${folder}/${text.value}`);
      if (text.value.startsWith('/') || path.startsWith('../') || !/[\n{]/.test(path))
        this.refuse(text, 'kustomize would take this text for a path');
    }
    return settings;
  }

  addFile(reference: Sourced<string>, from: Referrer, content: Content): void {
    this.attempt(reference, () => {
      if (isHttp(reference.value)) return this.addRemoteFile(reference, from, content);
      const path = this.existing(reference, from);
      if (this.tree.kind(path) !== 'file') throw new FileError(`${this.tree.display(path)} is a folder, not a file`);
      this.inspect(path, content);
    });
  }

  /** Has the render warn of mistakes in a file. */
  inspect(path: string, content: Content): void {
    this.build.inspected.push({ tree: this.tree, path, content });
  }

  /** The copy lies below the kustomization's folder, where the load restrictor allows it. */
  addRemoteFile(reference: Sourced<string>, from: Referrer, content: Content): void {
    const { value: url } = reference;
    const resolvers = this.resolversFor(reference);
    const mirror = this.reachable(url, mirrorOf(url, resolvers));
    const bytes = mirror
      ? mirror.tree.readBytes(mirror.path)
      : this.build.need(`file ${url}`, () => resolvers.remotes.download(url, this.via));
    if (!bytes) return;
    const name = posix.basename(new URL(url).pathname).replace(/[^\w.-]|^\.*$/g, '_');
    this.build.inspected.push({ ...(mirror ?? { reference, name, bytes }), content });
    const folder = `.fetched-${sha256(url).slice(0, 16)}`;
    // Through a link of that name, the download would replace a file that has been checked.
    if (this.tree.storage.kind(posix.join(from.folder, folder))) throw new FileError(`the name ${folder} is taken`);
    const path = `${folder}/${name}`;
    this.build.files.set(this.inSandbox(posix.join(from.folder, path)), bytes);
    from.rewrite.replace(url, path);
  }

  /** Only a fetch would show that the app depends on those files, and so a change to them would go unseen. */
  reachable<T>(url: string, inCheckout: T | undefined): T | undefined {
    if (inCheckout && this.via)
      throw new Unsupported(`${withoutCredentials(url)} leads from a fetched repository back to this one`);
    return inCheckout;
  }

  existing(reference: Sourced<string>, { folder }: Pick<Referrer, 'folder'>): string {
    expectPath(reference.value);
    if (isRemote(reference.value)) throw notFetched(reference);
    const path = this.tree.join(folder, reference.value);
    if (this.tree.kind(path) === undefined) throw new FileError(`${this.tree.display(path)} does not exist`);
    return path;
  }

  resolversFor(reference: Span): Resolvers {
    if (!this.resolvers) throw notFetched(reference);
    return this.resolvers;
  }

  inSandbox(path: string): string {
    return posix.join(this.root, this.tree.realPath(path));
  }

  /** For an item that only adds objects. If it cannot be had, the rest is built without it. */
  orOmit(item: Sourced, from: Referrer, step: () => void): void {
    try {
      this.attempt(item, step);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.leaveOut(item, from, error.message);
    }
  }

  leaveOut(item: Sourced, { rewrite }: Referrer, reason: string): void {
    rewrite.remove(item.value);
    this.build.omissions.push({ file: item.source.name, reason });
    this.omissions++;
  }

  attempt(at: Span, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.build.findings.push(...findingsIn(error, at));
    }
  }

  refuse(at: Span, message: string, hint?: string): void {
    this.build.findings.push(errorAt(locationOf(at), 'kustomize-plugin', message, hint));
  }

  /** A file that is used in two ways could lose the changes that one of them needs. */
  rewrite(path: string, documents: Json[], at: Span): void {
    const file = this.inSandbox(path);
    if (!isEqual(this.#rewritten.get(file) ?? documents, documents))
      this.refuse(at, 'this file is used in two ways that keelson cannot combine');
    this.#rewritten.set(file, documents);
    this.build.rewrite(file, documents);
  }
}

function notFetched(reference: Span): Error {
  return invalidAt(reference, 'remote-source', 'this is remote, and nothing is fetched', 'commit a copy of it');
}

/** Throws on invalid YAML: a file that cannot be checked must not reach kustomize. */
export function documentsIn(source: SourceText): Sourced[] {
  return readDocuments(source).filter(({ value }) => value !== null);
}
