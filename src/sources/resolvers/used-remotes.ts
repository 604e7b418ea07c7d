import type { FileTree } from '../../files/tree.ts';
import { append } from '../../util/group.ts';
import { isKustomizationName, readKustomization } from '../kustomize/kustomization.ts';
import { isFileUrl, isHttp, isRemote, remoteBaseOf, repositoryKey, type GitAddress } from './git-address.ts';
import { ignoringInputErrors } from '../source.ts';

/** An Application's `repoURL`, in a manifest, a template or the values of a chart of Applications. Not in a comment. */
const REPO_URL = /^[^#\n]*\brepo_?url\b.*/gim;
const URL_VALUE = /\brepo_?url["']?\s*:\s*["']?([^\s"',}]+)/gi;
const MAY_DEFINE_APPLICATIONS = /\.(ya?ml|json|jsonnet|libsonnet|tpl|hbs)$/i;

/** The repositories and servers that one side of a change gets files from. */
export class UsedRemotes {
  readonly #urls = new Map<string, string[]>();
  readonly #bases = new Set<string>();
  readonly #origins = new Set<string>();

  static async in(tree: FileTree, files: Iterable<string>): Promise<UsedRemotes> {
    const used = new UsedRemotes();
    for (const file of files) {
      if (isKustomizationName(file) || MAY_DEFINE_APPLICATIONS.test(file))
        await ignoringInputErrors(() => used.#read(tree, file));
    }
    return used;
  }

  /** The URL to fetch a used repository by. It is one that was written here, so a branch cannot choose the protocol or user. */
  urlOf(url: string): string | undefined {
    const written = this.#urls.get(repositoryKey(url));
    return written?.includes(url) ? url : written?.[0];
  }

  /** Whether a kustomization builds on this very revision, and so on whatever that builds on. */
  hasBase({ url, revision }: GitAddress): boolean {
    return this.#bases.has(`${repositoryKey(url)} ${revision}`);
  }

  downloadsFrom(url: string): boolean {
    return this.#origins.has(new URL(url).origin);
  }

  #read(tree: FileTree, file: string): void {
    const source = tree.read(file);
    if (/repo_?url/i.test(source.text)) {
      for (const line of source.text.match(REPO_URL) ?? [])
        for (const [, url] of line.matchAll(URL_VALUE)) this.#addRepository(url!);
    }
    if (!isKustomizationName(file) || !/\/\/|@|github\.com/i.test(source.text)) return;
    const { resources, inputs } = readKustomization(source);
    for (const { value } of inputs) if (isHttp(value)) this.#origins.add(new URL(value).origin);
    for (const { value } of resources.filter((it) => isRemote(it.value))) {
      if (isFileUrl(value)) this.#origins.add(new URL(value).origin);
      else this.#addBase(remoteBaseOf(value));
    }
  }

  #addBase(base: GitAddress | undefined): void {
    if (!base) return;
    this.#addRepository(base.url);
    this.#bases.add(`${repositoryKey(base.url)} ${base.revision}`);
  }

  #addRepository(url: string): void {
    append(this.#urls, repositoryKey(url), url);
  }
}
