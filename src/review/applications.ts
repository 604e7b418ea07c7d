import { joinSources, planSources } from '../argocd/sources/plan.ts';
import type { ApplicationContext } from '../argocd/sources/source.ts';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { FileTree } from '../files/tree.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { isApplication } from '../sync/application.ts';
import { Unsupported } from '../util/errors.ts';
import { textAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { Dependencies, withFolders } from '../workspace/dependencies.ts';
import type { Run } from '../workspace/run.ts';
import { writeJson } from '../yaml/json-text.ts';
import { sourced } from '../yaml/sourced.ts';
import { isDefinition, type Definitions } from './definitions.ts';
import { withoutApplication } from './pairs.ts';
import { rootCharts } from './root-charts.ts';
import type { Side } from './side.ts';
import { asRenderError, failedPlan, tryToRender, type Plan, type RenderError, type ReviewTarget } from './target.ts';

export interface DiscoveryContext extends Pick<ApplicationContext, 'rootName' | 'isHere' | 'isThisBranch' | 'charts'> {
  nameOf: (application: KubeObject) => string;
  clusters: readonly KubeObject[] | undefined;
  run: Run;
}

const MAX_NESTING = 10;

/** The Applications that are written down, generated, or rendered by other apps. */
export class Applications {
  readonly #side: Side;
  readonly #context: DiscoveryContext;
  readonly #definitions: readonly Definitions[];
  readonly #definingPlaces: ReadonlySet<string>;
  readonly #found = new Set<ReviewTarget>();
  readonly #plans = new Set<Plan>();
  readonly #rendered = new Set<Plan>();
  #written = new Map<string, ReviewTarget[]>();

  constructor(side: Side, definitions: readonly Definitions[], context: DiscoveryContext) {
    this.#side = side;
    this.#definitions = definitions;
    this.#definingPlaces = withFolders(definitions.map(({ file }) => file));
    this.#context = context;
  }

  /** All of them, and those of the keelson `apps` that none of them names. */
  async find(apps: readonly ReviewTarget[]): Promise<ReviewTarget[]> {
    const written: ReviewTarget[] = [];
    for (const { file, manifests, broken } of this.#definitions) {
      if (broken)
        written.push({ name: file, path: file, environment: undefined, lineage: [file], plan: broken, hides: file });
      for (const manifest of manifests) written.push(...(await this.#targetsOf(manifest, [file])));
    }
    this.#written = groupBy(written, ownName);
    await this.#add(written);

    for (const app of withoutApplication(apps, [...this.#found]))
      await this.#add(this.#unseen(await this.#childrenOf(app)));
    for (const chart of await rootCharts(this.#side, this.#definitions, [...this.#found, ...apps], this.#context)) {
      const children = await this.#childrenOf(chart, 'no Application names its chart, which does not render by itself');
      // An Application that names the chart has its real values, so it replaces the render with the defaults.
      const own = children.filter(({ path }) => path === chart.path);
      await this.#add(this.#unseen(own.length > 0 ? own : children));
    }
    const all = [...this.#found].map((it) => (this.#rendered.has(it.plan) ? { ...it, hasParent: true } : it));
    return [...all, ...withoutApplication(apps, all)];
  }

  /** Adds these, and all that descend from them. */
  async #add(targets: readonly ReviewTarget[]): Promise<void> {
    for (const target of targets) {
      this.#found.add(target);
      this.#plans.add(target.plan);
    }
    for (const parent of targets) {
      const children = await this.#childrenOf(parent);
      const plans = new Set(children.map(({ plan }) => plan));
      for (const { plan, lineage } of children) if (lineage.at(-1) === parent.name) this.#rendered.add(plan);
      const unseen = this.#unseen(children);
      // Where a parent changes an Application on its way, as a kustomization does, only the result is synced.
      for (const original of unseen.flatMap((child) => this.#written.get(ownName(child)) ?? [])) {
        const isInput = parent.plan.reach!.includes(original.lineage[0]!);
        if (
          isInput &&
          !plans.has(original.plan) &&
          (original !== parent || unseen.some(({ path }) => path === parent.path))
        )
          this.#found.delete(original);
      }
      await this.#add(unseen);
    }
  }

  #unseen(targets: readonly ReviewTarget[]): ReviewTarget[] {
    return targets.filter(({ plan }) => !this.#plans.has(plan));
  }

  async #targetsOf(manifest: Manifest, lineage: readonly string[]): Promise<ReviewTarget[]> {
    if (isApplication(manifest.value)) return [await this.#target(manifest, lineage)];
    const name = `ApplicationSet ${manifest.value.metadata.name}`;
    const { expandApplicationSet } = await import('../argocd/appset/expand.ts');
    try {
      const generated = await expandApplicationSet(manifest.value, {
        ...this.#context,
        tree: this.#side.tree(),
        files: this.#side.files,
      });
      const targets: ReviewTarget[] = [];
      for (const application of generated)
        targets.push(await this.#target(sourced(application, manifest), [...lineage, name]));
      return targets;
    } catch (error) {
      return [await this.#failed(name, name, lineage, asRenderError(error))];
    }
  }

  async #failed(name: string, hides: string, lineage: readonly string[], fault: RenderError): Promise<ReviewTarget> {
    const { value: plan } = await this.#side.trace(`failed ${name} ${fault.message}`, () => failedPlan(fault));
    return { name, path: lineage[0]!, environment: undefined, lineage, plan, hides };
  }

  async #target(application: Manifest, lineage: readonly string[]): Promise<ReviewTarget> {
    const name = this.#context.nameOf(application.value);
    const { metadata, spec = null } = application.value;
    const key = `application ${writeJson([name, metadata.annotations ?? null, metadata.finalizers ?? null, spec])}`;
    const { value: plan } = await this.#side.trace(key, (tree) => this.#plan(application, name, tree));
    const sources = sourcesOf(application.value);
    const main = sources.find((source) => textAt(source, 'path'));
    const path = main ? folderOf(main) : lineage[0]!;
    return { name, path, environment: plan.apps?.[0]?.environment, lineage, plan };
  }

  async #plan(application: Manifest, name: string, tree: FileTree): Promise<Plan> {
    const known = { application, reach: new Dependencies(tree.reads) };
    try {
      const sources = await planSources({ ...this.#context, application, name, tree });
      return {
        ...known,
        apps: sources.flatMap(({ app }) => app ?? []),
        hasChart: sources.some(({ isChart }) => isChart),
        render: async (run) => joinSources(await Promise.all(sources.map((source) => source.render(run)))),
      };
    } catch (error) {
      // Its folder may be the one that is missing.
      for (const source of sourcesOf(application.value)) if (textAt(source, 'path')) tree.reads.add(folderOf(source));
      return { ...known, ...failedPlan(error) };
    }
  }

  /** Only an app that reads a file with a definition in it is rendered to look for more. */
  async #childrenOf(
    { name, plan, lineage }: ReviewTarget,
    ifBroken = 'the app that holds them does not render',
  ): Promise<ReviewTarget[]> {
    if (plan.error || lineage.length > MAX_NESTING || !plan.reach?.meets(this.#definingPlaces)) return [];
    if (!RENDERED.has(plan)) RENDERED.set(plan, this.#renderDefinitions(plan));
    const manifests = await RENDERED.get(plan)!;
    if (!manifests) return [await this.#failed(`Applications of ${name}`, name, lineage, new Unsupported(ifBroken))];
    const children: ReviewTarget[] = [];
    for (const manifest of manifests) children.push(...(await this.#targetsOf(manifest, [...lineage, name])));
    return children;
  }

  /** Undefined if it fails. Why is reported with the app itself, when a change reaches it. */
  async #renderDefinitions(plan: Plan): Promise<Manifest[] | undefined> {
    const desired = await tryToRender(plan, this.#context.run.fork({ templates: this.#side.templates }));
    return desired instanceof Error ? undefined : desired.manifests.filter(isDefinition);
  }
}

function ownName({ plan, name }: ReviewTarget): string {
  return plan.application?.value.metadata.name ?? name;
}

/** By plan, so that a parent that the change does not reach is rendered once for both sides. */
const RENDERED = new WeakMap<Plan, Promise<Manifest[] | undefined>>();
