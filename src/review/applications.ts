import { posix } from 'node:path';
import { joinSources, planSources } from '../argocd/sources/plan.ts';
import type { RemoteCharts } from '../argocd/sources/remote-charts.ts';
import { folderOf, sourcesOf, textAt } from '../argocd/sources/spec.ts';
import { Unsupported } from '../argocd/unsupported.ts';
import { FileError } from '../files/errors.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError, isError } from '../manifest/finding.ts';
import { writeJson } from '../manifest/json-text.ts';
import { groupKindOf, type KubeObject, type Manifest } from '../manifest/object.ts';
import { readManifests } from '../manifest/read.ts';
import { sourced } from '../manifest/sourced.ts';
import { Reach } from '../pipeline/reach.ts';
import type { Run } from '../pipeline/run.ts';
import { isManifestFileName } from '../render/plain.ts';
import { isApplication } from '../sync/application.ts';
import type { Side } from './side.ts';
import { asFault, failedPlan, tryToRender, type Fault, type Plan, type Target } from './target.ts';

export interface Surroundings {
  rootName: string;
  isHere: (repoURL: string) => boolean;
  charts: RemoteCharts;
  clusters: readonly KubeObject[] | undefined;
  run: Run;
}

/** What a file holds of Applications and ApplicationSets. */
export interface Definitions {
  file: string;
  manifests: Manifest[];
  broken?: Plan;
}

const DEFINES_APPLICATION = /\bkind["']?\s*:\s*["']?Application(Set)?\b/;
const MAX_NESTING = 10;

/** Every file that defines an Application or an ApplicationSet, if only as a template. */
export async function findDefinitions(side: Side): Promise<Definitions[]> {
  const charts = new Reach(
    new Set(
      side.files
        .filter((file) => posix.basename(file) === 'Chart.yaml')
        .map((file) => posix.join(posix.dirname(file), 'templates')),
    ),
  );
  const found: Definitions[] = [];
  for (const file of side.files.filter((path) => isManifestFileName(path) || /\.(hbs|tpl)$/.test(path))) {
    const isTemplate = !isManifestFileName(file) || charts.includes(file);
    const { value } = await side.trace(`definitions ${isTemplate} ${file}`, (tree) =>
      readDefinitions(file, tree, isTemplate),
    );
    if (value) found.push(value);
  }
  return found;
}

function readDefinitions(file: string, tree: FileTree, isTemplate: boolean): Definitions | undefined {
  try {
    const source = tree.read(file);
    if (!source.text.includes('argoproj.io/') || !DEFINES_APPLICATION.test(source.text)) return undefined;
    if (isTemplate) return { file, manifests: [] };
    const { manifests, findings } = readManifests(source);
    // A values file or a patch may mention the kind without being a manifest.
    const isBroken =
      findings.some((it) => isError(it) && it.rule === 'yaml-syntax') && /^kind:\s*Application/m.test(source.text);
    return {
      file,
      manifests: manifests.filter(isDefinition),
      ...(isBroken && { broken: failedPlan(new InputError(findings)) }),
    };
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

/** One without a repository or generators is a patch to another. */
function isDefinition({ value }: Manifest): boolean {
  if (isApplication(value)) return sourcesOf(value).some((source) => textAt(source, 'repoURL'));
  return (
    groupKindOf(value) === 'ApplicationSet.argoproj.io' &&
    Array.isArray((value.spec as KubeObject | undefined)?.generators)
  );
}

/** The Applications that are written down, generated, or rendered by other apps. */
export class Applications {
  readonly #side: Side;
  readonly #around: Surroundings;
  readonly #definitions: readonly Definitions[];

  constructor(side: Side, definitions: readonly Definitions[], around: Surroundings) {
    this.#side = side;
    this.#definitions = definitions;
    this.#around = around;
  }

  async find(): Promise<Target[]> {
    const written: Target[] = [];
    for (const { file, manifests, broken } of this.#definitions) {
      if (broken)
        written.push({ name: file, path: file, environment: undefined, lineage: [file], plan: broken, hides: file });
      for (const manifest of manifests) written.push(...(await this.#targetsOf(manifest, [file])));
    }

    const known = new Set(written.map(({ plan }) => plan));
    const all = new Set(written);
    // A Set visits what is added to it on the way.
    for (const parent of all) {
      const children = await this.#childrenOf(parent);
      const novel = children.filter(({ plan }) => !known.has(plan));
      for (const child of novel) all.add(child);
      for (const { plan } of novel) known.add(plan);
      // Where a parent changes an Application on its way, as a kustomization does, only the result is synced.
      const asWritten = new Set(children.map(({ plan }) => plan));
      const names = new Set(novel.map(({ name }) => name));
      for (const target of names.size > 0 ? written : []) {
        const isInput = parent.plan.reach!.includes(target.lineage[0]!);
        if (isInput && names.has(target.name) && !asWritten.has(target.plan) && target !== parent) all.delete(target);
      }
    }
    return [...all];
  }

  async #targetsOf(manifest: Manifest, lineage: readonly string[]): Promise<Target[]> {
    if (isApplication(manifest.value)) return [await this.#target(manifest, lineage)];
    const name = `ApplicationSet ${manifest.value.metadata.name}`;
    const { expandApplicationSet } = await import('../argocd/appset/expand.ts');
    try {
      const generated = await expandApplicationSet(manifest.value, {
        ...this.#around,
        tree: this.#side.tree(),
        files: this.#side.files,
      });
      const targets: Target[] = [];
      for (const application of generated)
        targets.push(await this.#target(sourced(application, manifest), [...lineage, name]));
      return targets;
    } catch (error) {
      return [await this.#failed(name, name, lineage, asFault(error))];
    }
  }

  async #failed(name: string, hides: string, lineage: readonly string[], fault: Fault): Promise<Target> {
    const { value: plan } = await this.#side.trace(`failed ${name} ${fault.message}`, () => failedPlan(fault));
    return { name, path: lineage[0]!, environment: undefined, lineage, plan, hides };
  }

  async #target(application: Manifest, lineage: readonly string[]): Promise<Target> {
    const name = application.value.metadata.name ?? application.value.metadata.generateName ?? '';
    const { metadata, spec = null } = application.value;
    const key = `application ${writeJson([name, metadata.annotations ?? null, spec])}`;
    const { value: plan } = await this.#side.trace(key, (tree) => this.#plan(application, name, tree));
    const sources = sourcesOf(application.value);
    const main = sources.find((source) => textAt(source, 'path'));
    const path = main ? folderOf(main) : lineage[0]!;
    return { name, path, environment: plan.apps?.[0]?.environment, lineage, plan };
  }

  async #plan(application: Manifest, name: string, tree: FileTree): Promise<Plan> {
    const known = { application, reach: new Reach(tree.reads) };
    try {
      const sources = await planSources({ ...this.#around, application, name, tree });
      return {
        ...known,
        apps: sources.flatMap(({ app }) => app ?? []),
        render: async (run) => joinSources(await Promise.all(sources.map((source) => source.render(run)))),
      };
    } catch (error) {
      // Its folder may be the one that is missing.
      for (const source of sourcesOf(application.value)) if (textAt(source, 'path')) tree.reads.add(folderOf(source));
      return { ...known, ...failedPlan(error) };
    }
  }

  /** Only an app that reads a file with a definition in it is rendered to look for more. */
  async #childrenOf({ name, plan, lineage }: Target): Promise<Target[]> {
    const { reach, fault } = plan;
    if (!reach || fault || lineage.length > MAX_NESTING || !this.#definitions.some(({ file }) => reach.includes(file)))
      return [];
    if (!RENDERED.has(plan)) RENDERED.set(plan, this.#renderDefinitions(plan));
    const manifests = await RENDERED.get(plan)!;
    if (!manifests)
      return [
        await this.#failed(
          `Applications of ${name}`,
          name,
          lineage,
          new Unsupported('the app that holds them does not render'),
        ),
      ];
    const children: Target[] = [];
    for (const manifest of manifests) children.push(...(await this.#targetsOf(manifest, [...lineage, name])));
    return children;
  }

  /** Undefined if it fails. Why is reported with the app itself, when a change reaches it. */
  async #renderDefinitions(plan: Plan): Promise<Manifest[] | undefined> {
    const desired = await tryToRender(plan, this.#around.run.fork({ templates: this.#side.templates }));
    return desired instanceof Error ? undefined : desired.manifests.filter(isDefinition);
  }
}

/** By plan, so that a parent that the change does not reach is rendered once for both sides. */
const RENDERED = new WeakMap<Plan, Promise<Manifest[] | undefined>>();
