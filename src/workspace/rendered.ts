import { loadApp, type App, type Component } from '../app/app.ts';
import type { AppFile } from '../app/app-file.ts';
import { Facts } from '../app/facts.ts';
import { lockedCluster, readLock, type LockedCluster } from '../app/lock-file.ts';
import { misdirectedValues } from '../app/values.ts';
import { SourceText } from '../files/source-text.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { joinOutputs, type Output } from '../kube/output.ts';
import { warnOfCiphertext } from '../kube/sops.ts';
import { loadCatalog, type SchemaCatalog } from '../schema/catalog.ts';
import { componentSource, learnSecretsOfDisabled } from '../sources/components.ts';
import { manifestsSource } from '../sources/manifests.ts';
import { protectPartialObjects, protectSecretData } from '../sources/ownership.ts';
import { dependenciesOfAll, input, type Caveats, type Source } from '../sources/source.ts';
import type { RenderTrace } from '../sources/trace.ts';
import { OutputSize } from '../template/limits.ts';
import { flatMap } from '../util/group.ts';
import { itemsOf, nodeAt, sourced, LazySourcedMap, withNodeAt, type Sourced } from '../yaml/sourced.ts';
import type { PlainFile } from './inputs.ts';
import type { Run } from './run.ts';

/** The objects of one app in one environment, or of one plain file. */
export interface RenderedApp extends PlainFile, Caveats {
  app?: App;
  locked?: LockedCluster | undefined;
  facts: Facts;
  /** The CRDs that are given as schemas only. */
  crds: readonly KubeObject[];
  /** The CRDs of its kinds that another app is about to write. They outrank the cluster's. */
  incomingCrds?: readonly KubeObject[];
  /** The policies that other apps install on its cluster, with their parameters. */
  policies?: readonly KubeObject[];
  /** The component that each of `manifests` came from, by position. */
  origins?: readonly Component[];
  /** The objects of a second render, where they are not the same. */
  again?: readonly KubeObject[] | undefined;
  trace?: RenderTrace | undefined;
}

/**
 * Renders all that can be rendered, and reports the rest in `findings`.
 * Throws an InputError only if the app file is too broken to name its components.
 */
export async function renderApp(
  file: AppFile,
  environment: string | undefined,
  run: Run,
  assumed?: LockedCluster,
): Promise<RenderedApp> {
  const { app, findings } = await loadApp(file, environment);
  const rendered = await appSource(app, assumed).render(run);
  return { ...rendered, findings: [...findings, ...rendered.findings] };
}

/** An app in one environment: its lock, its enabled components and its `crds`. `assumed` stands in for the lock. */
export function appSource(app: App, assumed?: LockedCluster): Source<Run, RenderedApp> {
  const lock = input(app.file.folder, readLock);
  const components = app.components.filter(({ enabled }) => enabled);
  const sources = components.map((component) => componentSource(component, app));
  const crds = manifestsSource(itemsOf(nodeAt(app.settings, 'crds')), app);

  async function render(run: Run): Promise<RenderedApp> {
    const { masker, templates, cache, options } = run;
    const { variables, signal } = options;
    const settings = app.settings.value;
    const locked = assumed ?? lockedCluster(await lock.read(), app.environment);
    const fromArgocd = settings.clusterFacts === 'argocd' ? options.argocdFacts : undefined;
    const facts = new Facts([options, fromArgocd ?? {}, settings], locked);
    const overrides = await run.overridesFor(app);
    const trace = run.newTrace?.();
    const context = {
      facts,
      overrides,
      masker,
      templates,
      cache,
      variables,
      signal,
      trace,
      outputSize: new OutputSize(),
    };

    for (const it of app.components) if (!it.enabled) await learnSecretsOfDisabled(it, app, context);
    const outputs: Output[] = [];
    for (const source of sources) {
      signal?.throwIfAborted();
      outputs.push(await source.render(context));
      if (context.outputSize.isExceeded) break;
    }
    if (trace) trace.outputs = joinOutputs(outputs).manifests;
    const { manifests, findings } = protectSecretData(protectPartialObjects(joinOutputs(outputs)));
    const schemas = await crds.render(context);
    return withNamespace({
      app,
      locked,
      facts,
      trace,
      manifests,
      crds: [...objectsOf(schemas), ...(await run.crds())],
      origins: flatMap([...outputs.entries()], ([index, output]) => output.manifests.map(() => components[index]!)),
      findings: [
        ...misdirectedValues(app, overrides),
        ...app.file.references.warningsIn(app.environment),
        ...schemas.findings,
        ...findings,
      ],
    });
  }
  return { dependencies: () => dependenciesOfAll([lock, ...sources, crds]), render };
}

export async function renderFiles(files: readonly PlainFile[], run: Run): Promise<RenderedApp[]> {
  const shared = { facts: new Facts([run.options]), crds: await run.crds() };
  return files.map((file) => withNamespace({ ...shared, ...file, ...protectPartialObjects(warnOfCiphertext(file)) }));
}

export function objectsOf({ manifests }: { manifests: readonly Manifest[] }): KubeObject[] {
  return manifests.map(({ value }) => value);
}

const NAMESPACE_FLAG = '--namespace';

/** False if it names no namespace, or only the one that `withNamespace` gave it from outside its files. */
export function hasOwnNamespace(manifest: Manifest): boolean {
  const written = nodeAt(manifest, 'metadata', 'namespace');
  return Boolean(written?.value) && written!.source.name !== NAMESPACE_FLAG;
}

/** Gives a namespace to the objects that name none. */
export function withNamespace(rendered: RenderedApp, name = rendered.facts.namespace): RenderedApp {
  const { app, facts, crds, manifests } = rendered;
  if (name === undefined) return rendered;
  // Never Argo CD's version, which must not change the output.
  const catalog = loadCatalog(facts.kubeVersion).withCrds([...crds, ...objectsOf(rendered)]);
  const written = nodeAt(app?.settings, 'namespace');
  const namespace = written?.value === name ? (written as Sourced<string>) : flagValue(NAMESPACE_FLAG, name);
  return { ...rendered, manifests: manifests.map((manifest) => inNamespace(manifest, namespace, catalog)) };
}

/** Like Argo CD, it takes an unknown kind for namespaced. */
function inNamespace(manifest: Manifest, namespace: Sourced<string>, catalog: SchemaCatalog): Manifest {
  const { apiVersion, kind, metadata } = manifest.value;
  if ((metadata.namespace ?? '') !== '' || catalog.find(apiVersion, kind)?.namespaced === false) return manifest;
  const value = { ...manifest.value, metadata: { ...metadata, namespace: namespace.value } };
  return new LazySourcedMap(value, manifest, () =>
    withNodeAt(manifest, ['metadata', 'namespace'], namespace),
  ) as Sourced as Manifest;
}

function flagValue(flag: string, value: string): Sourced<string> {
  return sourced(value, { source: new SourceText(flag, value), start: 0, end: value.length });
}
