import { isManifestFileName } from '../kube/read.ts';
import { asciiIn } from '../kube/resemblance.ts';
import { append } from '../util/group.ts';
import type { Deployment } from './discovery.ts';
import { excluder } from './file.ts';

type Key = 'name' | 'kind' | 'namespace' | 'apiVersion' | 'group';

/** An apiVersion is taken up to its slash, which leaves the group. */
const MENTION = /\b(name|kind|namespace|apiVersion|group)["']?: *["']?([\w.:-]+)/g;

/** Which files write a name out. It tells which few apps to render, and what a repository takes for granted. */
export class Mentions {
  readonly #files = new Map<string, string[]>();

  constructor({ revision, file }: Deployment) {
    const isExcluded = excluder(file?.exclude ?? []);
    for (const path of revision.files) {
      const isText = isManifestFileName(path) || /\.(hbs|tpl|jsonnet|libsonnet)$/i.test(path);
      if (!isText || revision.storage.files.get(path)!.kind !== 'file' || isExcluded(path)) continue;
      const found = asciiIn(revision.storage.read(path)).matchAll(MENTION);
      for (const mention of new Set(Array.from(found, ([, key, value]) => `${key} ${value}`)))
        append(this.#files, mention, path);
    }
  }

  /** The files that have each of these keys with its value. */
  filesWith(wanted: Partial<Record<Key, string>>): string[] {
    const [first = [], ...others] = Object.entries(wanted).map(
      ([key, value]) => this.#files.get(`${key} ${value}`) ?? [],
    );
    return first.filter((file) => others.every((files) => files.includes(file)));
  }
}
