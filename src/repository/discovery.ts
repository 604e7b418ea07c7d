import { InputError, type Skipped } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { readManifests } from '../kube/read.ts';
import { isCheckedOut } from '../sources/resolvers/git.ts';
import { isEqual } from '../util/json.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { AppTree, type TreeContext } from './app-tree.ts';
import { findCandidates, type Candidates } from './candidates.ts';
import type { FileIndex } from './definitions.ts';
import type { DeployedApp, Instance, Plan } from './deployed-app.ts';
import { excluder, type DeclaredInstance, type RepositoryFile } from './file.ts';
import { inferRoots, withoutWorseGuesses, type InferredRoot } from './infer.ts';
import { keelsonApps, withoutApplication, type KeelsonApp } from './keelson-apps.ts';
import type { Renders } from './renders.ts';
import type { Revision } from './revision.ts';
import { buildSettings, misspeltSettings, settingsHeldIn, settingsRenderedBy, type Settings } from './settings.ts';
import { standaloneCandidates } from './standalone.ts';
import type { Identity } from './this-repository.ts';
import { namesakesIn } from './namesakes.ts';
import { outsideLinks } from './outside-links.ts';
import { unreadable } from './unreadable.ts';

/** What one revision of a repository deploys. */
export interface Deployment {
  readonly revision: Revision;
  readonly file: RepositoryFile | undefined;
  readonly fileIndex: FileIndex;
  /** Parents come before their children. */
  readonly apps: readonly DeployedApp[];
  readonly instances: readonly Instance[];
  /** Set unless the repository file declares instances. */
  readonly inferred: (Omit<Candidates, 'candidates'> & { roots: readonly InferredRoot[] }) | undefined;
  /** The clusters that were assumed for the clusters generator, by instance. */
  readonly assumedClusters: ReadonlyMap<string | undefined, readonly string[]>;
  readonly identity: Identity;
  /** Whether the checkout stands for this `targetRevision` only by a guess. */
  readonly isAssumed: (revision: string) => boolean;
  /** The Applications and ApplicationSets that were met, by instance. */
  readonly definitions: ReadonlyMap<string | undefined, readonly KubeObject[]>;
  /** The files that decide which apps there are, although no app reads them: a generator's, or a list of clusters. */
  readonly inputs: ReadonlySet<string>;
  /** The lists of clusters among them. */
  readonly clusterLists: ReadonlySet<string>;
  /** What may have kept apps from being found, although Argo CD would not complain of it. */
  readonly skipped: readonly Skipped[];
}

/** What the revisions of one command share. */
interface Shared {
  run: Run;
  renders: Renders;
  /** No revision holds an Application or a keelson app. */
  isStandalone: boolean;
  nameOf: TreeContext['nameOf'];
  /** From `--clusters`, which outranks the repository file. */
  clusters: readonly KubeObject[] | undefined;
  sources: Omit<TreeContext['sources'], 'mirrors'>;
}

/** Finds what one revision deploys. */
export class Discovery {
  readonly #revision: Revision;
  readonly #file: RepositoryFile | undefined;
  readonly #fileIndex: FileIndex;
  readonly #shared: Shared;
  readonly #isExcluded: (path: string) => boolean;
  /** argocd-cm, by the file that holds some of it. */
  readonly #held: ReadonlyMap<string, Settings>;
  /** By instance, once its apps are known. */
  readonly #settings = new Map<string | undefined, Settings>();
  #trees = new Map<string | undefined, AppTree>();
  #candidates: Candidates | undefined;

  constructor(revision: Revision, file: RepositoryFile | undefined, fileIndex: FileIndex, shared: Shared) {
    this.#revision = revision;
    this.#file = file;
    this.#fileIndex = fileIndex;
    this.#shared = shared;
    this.#isExcluded = excluder(file?.exclude ?? []);
    const holders = fileIndex.mentions.settings.filter((path) => !this.#isExcluded(path));
    this.#held = new Map(holders.map((path) => [path, settingsHeldIn(path, revision.tree())]));
  }

  async pass(identity: Identity): Promise<Deployment> {
    const context = this.#contextFor(identity);
    const declared = this.#file?.instances ?? [];
    const ownApps = (await keelsonApps(this.#revision, context.sources.rootName)).filter(
      ({ definedIn }) => !this.#isExcluded(definedIn),
    );
    this.#trees = new Map();
    const trees = await Promise.all(declared.map((instance) => this.#walk(instance, context)));
    for (const tree of trees) {
      this.#trees.set(tree.instance.name, tree);
      await this.#addMisspelt(tree);
    }
    const inferred = declared.length > 0 ? undefined : await this.#infer(ownApps, context);

    const ownPlans = new Set(ownApps.map(({ plan }) => plan));
    const all = [...this.#trees.values()].flatMap(({ apps }) => apps);
    const found = withoutWorseGuesses(all, inferred?.roots ?? []).filter(({ plan }) => !ownPlans.has(plan));
    const { instance } = this.#treeOf(undefined, context);
    const apps = [...found, ...withoutApplication(ownApps, found).map((app) => ({ ...app, instance }))];
    return {
      revision: this.#revision,
      file: this.#file,
      fileIndex: this.#fileIndex,
      apps,
      instances: [...new Set(apps.map((app) => app.instance))],
      inferred,
      assumedClusters: new Map(
        [...this.#trees].flatMap(([name, { assumedClusters }]) =>
          assumedClusters.size > 0 ? [[name, [...assumedClusters].sort()]] : [],
        ),
      ),
      identity,
      isAssumed: (revision) =>
        !identity.namesThisBranch(revision) && isCheckedOut(revision, { ...identity, ...this.#shared.sources }),
      definitions: new Map([...this.#trees].map(([name, { definitions }]) => [name, definitions])),
      inputs: new Set([...this.#trees.values()].flatMap(({ inputs }) => [...inputs.reads])),
      clusterLists: new Set([...this.#trees.values()].flatMap(({ clusterLists }) => [...clusterLists])),
      skipped: [
        ...distinct([...this.#trees.values()].flatMap(({ skipped }) => skipped)),
        ...namesakesIn(apps),
        ...(apps.some(({ isRoot, plan }) => !isRoot && plan.application) ? outsideLinks(this.#revision) : []),
      ],
    };
  }

  /** The Applications and ApplicationSets that the last pass met. */
  definitions(): KubeObject[] {
    return [...this.#trees.values()].flatMap(({ definitions }) => definitions);
  }

  /**
   * Gives each instance its own argocd-cm. From the lowest, these rank: files that no app reads, files that its apps
   * read, the repository file, and what its apps render. Tells whether any of that bears on a render.
   */
  learnSettings({ apps, instances }: Deployment): boolean {
    const heldBy = (some: readonly DeployedApp[]): string[] =>
      [...this.#held.keys()].filter((file) =>
        some.some(({ plan, definedIn }) => plan.dependencies?.paths.has(file) || definedIn === file),
      );
    const read = new Set(heldBy(apps));
    const unread = [...this.#held.keys()].filter((file) => !read.has(file));
    const changed = instances.filter((instance) => {
      const own = apps.filter((app) => app.instance === instance);
      // An instance that was only inferred may well be part of another.
      const others = instance.isDeclared ? unread : this.#held.keys();
      const settings = { ...this.#settingsOf(instance.name, [...others, ...heldBy(own)]), ...settingsRenderedBy(own) };
      this.#settings.set(instance.name, settings);
      const before = instance.settings;
      instance.settings = settings;
      return !isEqual(buildSettings(settings), buildSettings(before));
    });
    return changed.length > 0;
  }

  #settingsOf(instance: string | undefined, holders: Iterable<string>): Settings {
    const stated = this.#file?.instances.find(({ name }) => name === instance)?.settings;
    return Object.assign({}, ...[...holders].map((file) => this.#held.get(file)), stated) as Settings;
  }

  #instance(name: string | undefined): Instance {
    const settings = this.#settings.get(name) ?? this.#settingsOf(name, this.#held.keys());
    return { name, isDeclared: false, settings, clusters: this.#shared.clusters };
  }

  #treeOf(name: string | undefined, context: TreeContext): AppTree {
    if (!this.#trees.has(name)) this.#trees.set(name, new AppTree(this.#instance(name), context));
    return this.#trees.get(name)!;
  }

  async #walk(declared: DeclaredInstance, context: TreeContext): Promise<AppTree> {
    const { name, roots, kubeVersion, apiVersions, clusters: listed } = declared;
    const files = this.#revision.tree();
    const { document } = this.#file!;
    const skipped: Skipped[] = misspeltSettings(declared.settings).map((reason) => ({
      file: document.source.name,
      reason,
    }));
    let { clusters } = this.#shared;
    if (!clusters && listed) {
      const { declaredClusters } = await import('./clusters.ts');
      const skip = (file: string, reason: string): void => void skipped.push({ file, reason });
      clusters = await declaredClusters(listed, files, { masker: this.#shared.run.masker, skip });
    }
    const facts = { kubeVersion, apiVersions, clusters, context: declared.context };
    const tree = new AppTree({ ...this.#instance(name), ...facts, isDeclared: true }, context);
    tree.skipped.push(...skipped);
    for (const file of files.reads) {
      tree.inputs.reads.add(file);
      tree.clusterLists.add(file);
    }
    await tree.addRoots(roots.map((source) => ({ source, definedIn: context.fileOf(source) ?? source.source.name })));
    return tree;
  }

  /** To the app that reads it, a misspelt Application is an object of an unknown kind, and no error. */
  async #addMisspelt(tree: AppTree): Promise<void> {
    for (const { file, broken: plan } of this.#fileIndex.definitions) {
      const isMisspelt =
        plan?.error instanceof InputError && plan.error.findings.every(({ rule }) => rule === 'not-a-manifest');
      if (isMisspelt && tree.apps.some((app) => app.plan.dependencies?.paths.has(file)))
        await addPlaceholder(tree, file, plan);
    }
  }

  async #infer(ownApps: readonly KeelsonApp[], context: TreeContext): Promise<Deployment['inferred']> {
    const definitions = this.#fileIndex.definitions.filter(({ file }) => !this.#isExcluded(file));
    const { candidates, leftOut, samples } = (this.#candidates ??= this.#shared.isStandalone
      ? standaloneCandidates(this.#revision)
      : findCandidates(this.#revision, definitions));
    const instances = { of: (name?: string) => this.#treeOf(name, context), all: () => [...this.#trees.values()] };
    const included = candidates.filter(({ file }) => !this.#isExcluded(file));
    const roots = await inferRoots(included, ownApps, instances, this.#revision);

    const tree = instances.of(undefined);
    for (const { file, broken: plan } of definitions) {
      if (!plan || samples.some((folder) => file.startsWith(`${folder}/`))) continue;
      // An app that renders the Jsonnet has shown its Applications.
      if (
        file.endsWith('sonnet') &&
        instances.all().some(({ apps }) => apps.some((app) => app.plan.dependencies?.includes(file)))
      )
        continue;
      await addPlaceholder(tree, file, plan);
    }
    return { roots, leftOut, samples };
  }

  #contextFor(identity: Identity): TreeContext {
    const revision = this.#revision;
    const { definitions, mentions } = this.#fileIndex;
    const { display } = revision.storage;
    const paths = new Map(revision.files.map((file) => [display(file), file]));
    let lost: string[] | undefined;
    return {
      revision,
      identity,
      sources: { ...this.#shared.sources, mirrors: this.#file?.mirrors ?? {} },
      renders: this.#shared.renders,
      nameOf: this.#shared.nameOf,
      places: withFolders(revision.files),
      definingPlaces: withFolders(definitions.map(({ file }) => file)),
      written: definitions.flatMap(({ file, manifests }) =>
        manifests.map(({ value: { kind, metadata } }) => ({ file, kind, name: metadata.name ?? '' })),
      ),
      heldClusters: mentions.clusters
        .filter((file) => !this.#isExcluded(file))
        .flatMap((file) => objectsOf(readManifests(revision.tree().read(file))))
        .filter(isReadableSecret),
      lostClusters: () => (lost ??= unreadable('clusters', this.#fileIndex, revision)),
      fileOf: ({ source }) => paths.get(source.name),
    };
  }
}

/** Stands for the apps of a file that is broken. */
async function addPlaceholder(tree: AppTree, file: string, plan: Plan): Promise<void> {
  const origin = { instance: tree.instance, definedIn: file, lineage: [file] };
  await tree.add([{ ...origin, name: file, path: file, environment: undefined, plan, placeholderFor: file }]);
}

function distinct(skipped: readonly Skipped[]): Skipped[] {
  return [...new Map(skipped.map((it) => [JSON.stringify(it), it])).values()];
}

/** Neither a template nor encrypted, nor a patch that only labels another. */
function isReadableSecret({ kind, data, stringData }: KubeObject): boolean {
  const text = JSON.stringify([data, stringData]);
  return kind === 'Secret' && text.includes('"server"') && !/\{\{|ENC\[/.test(text);
}
