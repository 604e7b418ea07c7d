import { relative, resolve } from 'node:path';
import type { App } from '../app/app.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { toPosix } from '../files/disk.ts';
import type { Place } from '../files/repository.ts';
import type { FileContent } from '../files/write.ts';
import { readSchemas } from '../live/schemas.ts';
import { formatBundle, type Bundle } from '../schema/bundle.ts';
import { isBundle, savedSchemasName } from '../schema/cluster-bundle.ts';
import { NoAnswerError } from '../util/errors.ts';
import { tryParseJson } from '../yaml/json-text.ts';

/** Gathers the built-in schemas of the clusters whose versions are not bundled, as a file for each version. */
export class SavedSchemas {
  readonly #files = new Map<string, Place & { bundle: Bundle }>();
  readonly #folder: string | undefined;
  readonly #cwd: string;

  /** Without a folder, they go beside each app's lock. */
  constructor(folder: string | undefined, cwd: string) {
    this.#folder = folder;
    this.#cwd = cwd;
  }

  files(): FileContent[] {
    return Array.from(this.#files.values(), ({ tree, path, bundle }) => ({ tree, path, text: formatBundle(bundle) }));
  }

  async add({ file: { folder } }: App, cluster: Cluster): Promise<void> {
    const { schemas, skipped } = await readSchemas(cluster);
    if (skipped[0]) throw new NoAnswerError(skipped[0].reason, 'leave out --save-schemas', 'cluster');
    if (!schemas) return;
    const { tree } = folder;
    const name = savedSchemasName(schemas.serverVersion.slice(1));
    const absolute = resolve(this.#cwd, this.#folder ?? tree.display(folder.path), name);
    const path = toPosix(relative(resolve(this.#cwd, tree.display('.')), absolute));
    // Clusters of one version may enable different APIs, and share the file.
    const earlier = this.#files.get(absolute)?.bundle ?? (tree.kind(path) && tryParseJson(tree.read(path).text));
    const { kinds, definitions } = isBundle(earlier) ? earlier : schemas;
    const bundle = {
      ...schemas,
      kinds: { ...kinds, ...schemas.kinds },
      definitions: { ...definitions, ...schemas.definitions },
    };
    this.#files.set(absolute, { tree, path, bundle });
  }
}
