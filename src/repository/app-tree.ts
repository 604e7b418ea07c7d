import { THIS_REPOSITORY } from '../argocd/constants.ts';
import { filesBehind } from '../argocd/appset/origins.ts';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError, type Skipped } from '../findings/finding.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { isApplication } from '../sync/application.ts';
import { FileError, NoAnswerError, Unsupported } from '../util/errors.ts';
import { mapsAt, textAt } from '../util/field-path.ts';
import type { JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { Dependencies } from '../workspace/dependencies.ts';
import { writeJson } from '../yaml/json-text.ts';
import { sourced, type Sourced } from '../yaml/sourced.ts';
import { Copies } from './copies.ts';
import { applicationNamer, isDefinition } from './definitions.ts';
import {
  asRenderError,
  causeOf,
  failedPlan,
  type DeployedApp,
  type Instance,
  type Plan,
  type RenderError,
} from './deployed-app.ts';
import { definitionsInValuesOf, planLocalPart } from './local-part.ts';
import { mayDefineApps } from './parents.ts';
import { planOf, rootApplication, valueFilesOf, type PlanContext } from './plans.ts';
import type { Renders } from './renders.ts';
import type { Revision } from './revision.ts';
import { buildSettings } from './settings.ts';
import { leavesRoot } from './takeover.ts';
import { templateInputs } from './template-inputs.ts';
import type { Identity } from './this-repository.ts';

/** What the instances of one revision share. */
export interface TreeContext {
  revision: Revision;
  identity: Identity;
  nameOf: (application: KubeObject) => string;
  sources: Omit<PlanContext, keyof Identity | keyof Instance>;
  renders: Renders;
  /** Every file and folder. */
  places: ReadonlySet<string>;
  /** The files that define Applications, with their folders. Only an app that reads one is rendered to find more. */
  definingPlaces: ReadonlySet<string>;
  /** The Applications and ApplicationSets that are written out in files. */
  written: readonly { file: string; kind: string; name: string }[];
  heldClusters: readonly KubeObject[];
  /** For each file of cluster Secrets that cannot be read, a sentence that says so. */
  lostClusters: () => string[];
  /** The file that a manifest was written in, by its path from the repository's top. */
  fileOf: (manifest: Sourced) => string | undefined;
}

/** What is applied by hand: a source, or Applications and ApplicationSets as a file has them. */
export type Root = Pick<DeployedApp, 'definedIn' | 'guess'> &
  ({ source: Sourced<JsonObject> } | { manifests: readonly Manifest[] });

/** Where an Application was found. */
type Origin = Pick<DeployedApp, 'definedIn' | 'lineage' | 'parent' | 'guess'>;

const MAX_NESTING = 10;
export const CLUSTERS_GUESS = 'its cluster is assumed';

/** The apps of one instance: what it starts from, and all that descends from that. */
export class AppTree {
  readonly instance: Instance;
  /** The Applications and ApplicationSets that were met. */
  readonly definitions: KubeObject[] = [];
  readonly assumedClusters = new Set<string>();
  readonly skipped: Skipped[] = [];
  /** Records what generators read. */
  readonly inputs: FileTree;
  readonly clusterLists = new Set<string>();
  readonly #apps = new Map<Plan, DeployedApp>();
  readonly #copies = new Copies();
  readonly #context: TreeContext;
  readonly #planContext: PlanContext;
  #nameOf: TreeContext['nameOf'] | undefined;

  constructor(instance: Instance, context: TreeContext) {
    const { isHere, isThisBranch } = context.identity;
    this.instance = instance;
    this.inputs = context.revision.tree();
    this.#context = context;
    this.#planContext = {
      ...context.sources,
      isHere: (repoURL) => repoURL === THIS_REPOSITORY || isHere(repoURL),
      isThisBranch,
      settings: buildSettings(instance.settings),
      kubeVersion: instance.kubeVersion,
      apiVersions: instance.apiVersions,
    };
  }

  /** Parents come before their children. A root that an Application has taken over is listed as that Application. */
  get apps(): DeployedApp[] {
    const all = [...this.#apps.values()];
    const takenOver = new Set(all.filter((app) => app.isRoot && this.#isTakenOver(app, all)));
    const listed = new Map<DeployedApp | undefined, DeployedApp>();
    for (const app of all.filter((it) => !takenOver.has(it))) {
      const copies = this.#copies.of(app, takenOver).map(({ definedIn, lineage, parent }) => ({
        definedIn,
        lineage,
        parent: listed.get(parent),
      }));
      listed.set(app, { ...app, parent: listed.get(app.parent), copies });
    }
    return [...listed.values()];
  }

  async addRoots(roots: readonly Root[]): Promise<void> {
    const apps: DeployedApp[] = [];
    for (const root of roots) {
      const origin = { definedIn: root.definedIn, lineage: [root.definedIn], guess: root.guess };
      if ('source' in root) apps.push(await this.#rootApp(root.source, origin));
      else apps.push(...(await this.#appsOf(root.manifests, origin)));
    }
    if (this.instance.name !== undefined) this.#nameOf ??= await this.#namerFor(apps);
    await this.add(apps);
  }

  /** Each Argo CD may be installed in a namespace of its own, which the Applications of its roots show. */
  async #namerFor(roots: readonly DeployedApp[]): Promise<TreeContext['nameOf']> {
    const renders = await Promise.all(roots.map(async (it) => (await this.#withRender(it)).rendered));
    const first = renders.flatMap((it) => (!it || it instanceof Error ? [] : it.manifests.filter(isDefinition)));
    return first.length > 0 ? applicationNamer(first.map(({ value }) => value)) : this.#context.nameOf;
  }

  /** Adds these and their descendants, a generation at a time, so that the order does not depend on which render ends first. */
  async add(apps: readonly DeployedApp[]): Promise<void> {
    for (const app of apps) this.#copies.add(app);
    const unseen = [...new Map(apps.toReversed().map((app) => [app.plan, app])).values()]
      .filter(({ plan }) => !this.#apps.has(plan))
      .reverse();
    if (unseen.length === 0) return;
    const parents = await Promise.all(unseen.map((app) => this.#withRender(app)));
    for (const app of parents) this.#apps.set(app.plan, app);
    const families = await Promise.all(parents.map((parent) => this.#childrenOf(parent)));
    const next: DeployedApp[] = [];
    for (const [at, children] of families.entries())
      next.push(...(await this.#afterSelfUpdate(parents[at]!, children)));
    await this.add(next);
  }

  /** Whether an Application has this folder as its source, with at least these value files. */
  hasAppAt(path: string, valueFiles: readonly string[], among = [...this.#apps.values()]): boolean {
    return among.some(({ isRoot, plan: { application, error } }) => {
      if (isRoot || !application || error instanceof NoAnswerError) return false;
      return sourcesOf(application.value).some((source) => {
        if (folderOf(source) !== path || !this.#planContext.isHere(textAt(source, 'repoURL'))) return false;
        const used = valueFilesOf(source, application.value, this.#planContext);
        return valueFiles.every((file) => used.includes(file));
      });
    });
  }

  #isTakenOver(root: DeployedApp, among: DeployedApp[]): boolean {
    const { value } = root.plan.application!;
    const valueFiles = valueFilesOf(sourcesOf(value)[0]!, value, this.#planContext);
    return among.some((app) => this.hasAppAt(root.path, valueFiles, [app]) && !leavesRoot(app, root));
  }

  /** A parent may render a new version of its own Application. From then on, Argo CD syncs only that one. */
  async #afterSelfUpdate(parent: DeployedApp, children: DeployedApp[]): Promise<DeployedApp[]> {
    const alike = children.filter((child) => !parent.isRoot || this.hasAppAt(parent.path, [], [child]));
    const candidates = parent.isRoot ? await Promise.all(alike.map((child) => this.#withRender(child))) : alike;
    const successor = candidates.find((child) =>
      parent.isRoot
        ? child.lineage.at(-1) === parent.name && this.#isTakenOver(parent, [child])
        : child.name === parent.name && child.path === parent.path && child.plan !== parent.plan,
    );
    if (!successor || this.#apps.has(successor.plan)) return children;
    this.#apps.delete(parent.plan);
    return [{ ...successor, parent: parent.parent, lineage: parent.lineage }];
  }

  async #withRender(app: DeployedApp): Promise<DeployedApp> {
    const { plan, isRoot, placeholderFor, lineage } = app;
    if (placeholderFor || lineage.length > MAX_NESTING) return app;
    const { renders, revision } = this.#context;
    const mayHaveChildren = isRoot || (await mayDefineApps(app, this.#context, this.#planContext));
    return mayHaveChildren ? { ...app, rendered: await renders.of(plan, revision) } : app;
  }

  async #childrenOf(parent: DeployedApp): Promise<DeployedApp[]> {
    const { name, rendered, definedIn, lineage, guess } = parent;
    if (!rendered) return [];
    const origin = { definedIn, lineage: [...lineage, name], parent, guess };
    const unknown = (cause: string): Promise<DeployedApp> => {
      const fault = new Unsupported(`the app that holds them does not render: ${cause}`);
      return this.#placeholder(`Applications of ${name}`, name, { ...origin, lineage }, fault);
    };
    if (!(rendered instanceof Error)) {
      const [leftOut] = rendered.omissions ?? [];
      const isRootOfApps = parent.isRoot && parent.plan.dependencies?.meets(this.#context.definingPlaces);
      return leftOut && isRootOfApps && !rendered.manifests.some(isDefinition)
        ? [await unknown(leftOut.reason)]
        : this.#appsOf(rendered.manifests, origin);
    }
    // Where the roots are declared, a missing helm must not pass for a repository without apps.
    const isMachine = rendered instanceof NoAnswerError && rendered.code !== 'file' && rendered !== parent.plan.error;
    if (isMachine && this.instance.isDeclared) throw rendered;
    // Argo CD goes on syncing the children of a parent that lists a file which is gone.
    const lacksFiles = rendered instanceof InputError && rendered.findings.every(({ rule }) => rule === 'path');
    const local = rendered instanceof Unsupported || lacksFiles ? await this.#localDefinitions(parent) : [];
    return local.length > 0 ? this.#appsOf(local, origin) : [await unknown(causeOf(rendered))];
  }

  async #localDefinitions({ name, isRoot, plan: { application } }: DeployedApp): Promise<Manifest[]> {
    if (!application) return [];
    const { renders, revision } = this.#context;
    const plan = await planLocalPart(application, isRoot ? 'root' : name, revision, this.#planContext);
    if (!plan) return definitionsInValuesOf(application, revision.tree(), this.#planContext);
    const rendered = await renders.of(plan, revision);
    return rendered instanceof Error ? [] : rendered.manifests.filter(isDefinition);
  }

  async #appsOf(manifests: readonly Manifest[], from: Origin): Promise<DeployedApp[]> {
    const apps: DeployedApp[] = [];
    for (const manifest of manifests.filter(isDefinition)) {
      this.definitions.push(manifest.value);
      const origin = { ...from, definedIn: this.#fileOf(manifest, from) };
      if (isApplication(manifest.value)) apps.push(await this.#appOf(manifest, origin));
      else apps.push(...(await this.#generatedBy(manifest, origin)));
    }
    return apps;
  }

  /** kustomize does not say where an object came from, so it is the input that holds its name, without prefix and suffix. */
  #fileOf(manifest: Manifest, { parent, definedIn }: Origin): string {
    const { fileOf, written } = this.#context;
    const { kind, metadata } = manifest.value;
    const printedAt = fileOf(manifest) ?? definedIn;
    const inputs = parent?.plan.hasChart
      ? []
      : written.filter(({ file }) => parent?.plan.dependencies?.paths.has(file));
    const [longest] = inputs
      .filter((it) => it.kind === kind && textAt(metadata, 'name').includes(it.name))
      .sort((a, b) => b.name.length - a.name.length || Number(b.file === printedAt) - Number(a.file === printedAt));
    return longest?.file ?? printedAt;
  }

  async #generatedBy(set: Manifest, origin: Origin): Promise<DeployedApp[]> {
    const name = `ApplicationSet ${set.value.metadata.name}`;
    // One of its own apps renders it again.
    if (origin.lineage.includes(name)) return [];
    const { revision, heldClusters, lostClusters, places } = this.#context;
    const { expand } = await import('./clusters.ts');
    const losses = new Set<string>();
    const context = {
      ...this.#planContext,
      lose: (reason: string) => void losses.add(reason),
      tree: this.inputs,
      files: revision.allFiles,
      clusters: this.instance.clusters,
      skip: (file: string, reason: string) => void this.skipped.push({ file, reason }),
      note: (reason: string) => void this.skipped.push({ file: origin.definedIn, object: name, reason }),
    };
    try {
      const { applications, assumed } = await expand(set.value, context, heldClusters, places);
      // One without generators is a pattern for another controller to fill in.
      const hasGenerator = mapsAt(set.value, 'spec', 'generators').some((it) => Object.keys(it).length > 0);
      if (hasGenerator && applications.length + losses.size === 0) context.note('it generates no Application');
      for (const cluster of assumed ?? []) this.assumedClusters.add(cluster);
      const within = {
        ...origin,
        lineage: [...origin.lineage, name],
        guess: origin.guess ?? (assumed && CLUSTERS_GUESS),
      };
      const apps = await Promise.all(
        applications.map(async (it) => ({
          ...(await this.#appOf(sourced(it, set), within)),
          generatedBy: set.value,
          generatedFrom: filesBehind(it),
        })),
      );
      const lost = assumed ? lostClusters() : [];
      if (lost.length > 0) losses.add(`some of its clusters are not known: ${lost.join('; ')}`);
      if (losses.size === 0) return apps;
      const fault = new Unsupported([...losses].join('; '));
      return [...apps, await this.#placeholder(name, name, origin, fault, set)];
    } catch (error) {
      return [await this.#placeholder(name, name, origin, asRenderError(error), set)];
    }
  }

  async #rootApp(source: Sourced<JsonObject>, origin: Origin): Promise<DeployedApp> {
    const { revision } = this.#context;
    const application = rootApplication(source, revision);
    const name = textAt(source.value, 'chart') || folderOf(source.value);
    const plan =
      (await this.#missingRoot(source.value, application)) ??
      (await planOf(application, 'root', revision, this.#planContext));
    const path = source.value.chart ? origin.definedIn : name;
    return { ...origin, instance: this.instance, name, path, environment: undefined, plan, isRoot: true };
  }

  /** The plan of a root whose path is not there. A root has no Application that a hint could name. */
  async #missingRoot(source: JsonObject, application: Manifest): Promise<Plan | undefined> {
    const { revision, places } = this.#context;
    const path = folderOf(source);
    if (source.repoURL || path.startsWith('..') || revision.tree().kind(path)) return undefined;
    return revision.trace(`missing root ${path}`, (tree) => {
      tree.reads.add(path);
      const meant = nearest(path, [...places]);
      const hint = meant ? `did you mean ${meant}?` : 'correct its path in the repository file, or remove it';
      const error = new FileError(`the root ${tree.display(path)} does not exist`, hint);
      return { application, dependencies: new Dependencies(tree.reads), ...failedPlan(error) };
    });
  }

  async #appOf(application: Manifest, origin: Origin): Promise<DeployedApp> {
    const name = (this.#nameOf ?? this.#context.nameOf)(application.value);
    const plan = await planOf(application, name, this.#context.revision, this.#planContext);
    const main = sourcesOf(application.value).find((source) => textAt(source, 'path'));
    const path = main ? folderOf(main) : origin.definedIn;
    return { ...origin, instance: this.instance, name, path, environment: plan.apps?.[0]?.environment, plan };
  }

  /** Stands for apps that cannot be found. A change reaches it if it edits the ApplicationSet, or where its template points. */
  async #placeholder(
    name: string,
    placeholderFor: string,
    origin: Origin,
    fault: RenderError,
    set?: Manifest,
  ): Promise<DeployedApp> {
    const { revision, definingPlaces } = this.#context;
    const { paths = [], isComplete = false } = set ? await templateInputs(set, revision, this.#planContext) : {};
    const key = `failed ${name} ${fault.message} ${writeJson([set?.value ?? null, paths])}`;
    const plan = await revision.trace(key, ({ reads }) => {
      for (const path of paths) reads.add(path);
      return { ...failedPlan(fault), dependencies: new Dependencies(reads) };
    });
    const hasKnownInputs = isComplete && !paths.some((path) => definingPlaces.has(path));
    const place = { instance: this.instance, path: origin.definedIn, environment: undefined };
    return { ...origin, ...place, name, plan, placeholderFor, hasKnownInputs, applicationSet: set?.value };
  }
}
