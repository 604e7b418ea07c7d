import { resolve, relative } from 'node:path';
import type { App } from '../app/app.ts';
import { lockKey } from '../app/lock-file.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { toPosix } from '../files/disk.ts';
import type { FileContent } from '../files/write.ts';
import type { Finding, Skipped } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { readCrd } from '../live/related.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { NoAnswerError } from '../util/errors.ts';
import { valueAt } from '../util/field-path.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import { itemsOf, locationOf, nodeAt } from '../yaml/sourced.ts';
import { writeYaml } from '../yaml/write.ts';

/** Gathers the CRDs of the custom kinds that apps render, as a file for each in one folder. */
export class SavedCrds {
  readonly skipped: Skipped[] = [];
  readonly #files = new Map<string, FileContent>();
  readonly #folder: string;
  readonly #cwd: string;

  /** In `folder`, `${env}` is the environment's name. */
  constructor(folder: string, cwd: string) {
    this.#folder = folder;
    this.#cwd = cwd;
  }

  files(): FileContent[] {
    return [...this.#files.keys()].sort().map((key) => this.#files.get(key)!);
  }

  async add(app: App, rendered: RenderedApp, cluster: Cluster): Promise<void> {
    for (const object of customObjects(rendered)) {
      const crd = await readCrd(cluster, object);
      if (crd) this.#keep(app, crd);
      else this.skipped.push({ ...about(object), reason: `no CRD defines ${groupKindOf(object)}` });
    }
  }

  #keep({ file, environment }: App, crd: KubeObject): void {
    const { tree } = file.folder;
    const folder = this.#folder.split('${env}').join(lockKey(environment));
    const absolute = resolve(this.#cwd, folder, `${crd.metadata.name}.yaml`);
    const text = writeYaml(asSchema(crd));
    if ((this.#files.get(absolute)?.text ?? text) !== text) {
      const hint = "give each environment its own folder, as in --save-crds 'crds/${env}'";
      throw new NoAnswerError(`the clusters have different versions of the CRD ${crd.metadata.name}`, hint);
    }
    const path = toPosix(relative(resolve(this.#cwd, tree.display('.')), absolute));
    this.#files.set(absolute, { tree, path, text });
  }
}

/** An app may name the folder of its CRDs before they are first saved. */
export function isMissingCrdFolder({ rule, file, line, column }: Finding, app: App): boolean {
  const paths = itemsOf(nodeAt(app.settings, 'crds')).map(locationOf);
  return rule === 'path' && paths.some((at) => at.file === file && at.line === line && at.column === column);
}

/** One object of each kind that neither Kubernetes nor the app itself defines. */
function customObjects(rendered: RenderedApp): KubeObject[] {
  const objects = objectsOf(rendered);
  const catalog = loadCatalog(rendered.facts.kubeVersion).withCrds(objects);
  const custom = objects.filter(({ apiVersion, kind }) => !catalog.find(apiVersion, kind));
  return [...new Map(custom.map((object) => [groupKindOf(object), object])).values()];
}

/** Without what differs between two clusters that run the same release: metadata, status, the conversion webhook's CA. */
function asSchema(crd: KubeObject): KubeObject {
  const spec = ['group', 'names', 'scope', 'versions'].map((key) => [key, valueAt(crd, ['spec', key])!] as const);
  return {
    apiVersion: crd.apiVersion,
    kind: crd.kind,
    metadata: { name: crd.metadata.name! },
    spec: Object.fromEntries(spec),
  };
}
