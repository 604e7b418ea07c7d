import { loadApp, type App, type Component } from '../app/app.ts';
import type { AppFile } from '../app/app-file.ts';
import { Facts } from '../app/facts.ts';
import { lockedCluster, readLock, type LockedCluster } from '../app/lock-file.ts';
import { misdirectedValues } from '../app/values.ts';
import { SourceText } from '../files/source-text.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { joinOutputs, type Output } from '../kube/output.ts';
import { warnOfCiphertext } from '../kube/sops.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { readPaths, renderComponent } from '../sources/components.ts';
import { inNamespace } from '../sources/namespace.ts';
import { protectPartialObjects } from '../sources/partial.ts';
import { OutputSize } from '../template/limits.ts';
import { flatMap } from '../util/group.ts';
import { itemsOf, nodeAt, sourced, type Sourced } from '../yaml/sourced.ts';
import type { PlainFile } from './inputs.ts';
import type { Run } from './run.ts';

/** What one app in one environment, or one plain file, asks of a cluster. */
export interface RenderedApp extends PlainFile {
  app?: App;
  locked?: LockedCluster | undefined;
  facts: Facts;
  /** The CRDs that are given as schemas only. */
  crds: readonly KubeObject[];
  /** The component that each of `manifests` came from, by position. */
  origins?: readonly Component[];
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
  const { app, findings: appFindings } = await loadApp(file, environment);
  const settings = app.settings.value;
  const locked = assumed ?? lockedCluster(await readLock(file.folder), environment);
  const fromArgocd = settings.clusterFacts === 'argocd' ? run.options.argocdFacts : undefined;
  const facts = new Facts([run.options, fromArgocd ?? {}, settings], locked);
  const { masker, templates } = run;
  const { variables, signal } = run.options;
  const context = {
    app,
    facts,
    overrides: await run.overridesFor(app),
    masker,
    templates,
    variables,
    signal,
    outputSize: new OutputSize(),
  };

  const components = app.components.filter(({ enabled }) => enabled);
  const outputs: Output[] = [];
  for (const component of components) {
    run.options.signal?.throwIfAborted();
    outputs.push(await renderComponent(component, context));
    if (context.outputSize.isExceeded) break;
  }
  const { manifests, findings } = protectPartialObjects(joinOutputs(outputs));
  const schemas = readPaths(itemsOf(nodeAt(app.settings, 'crds')), context);
  return withNamespace({
    app,
    locked,
    facts,
    manifests,
    crds: [...schemas.manifests.map(({ value }) => value), ...(await run.crds())],
    origins: flatMap([...outputs.entries()], ([index, output]) => output.manifests.map(() => components[index]!)),
    findings: [...appFindings, ...misdirectedValues(app, context.overrides), ...schemas.findings, ...findings],
  });
}

export async function renderFiles(files: readonly PlainFile[], run: Run): Promise<RenderedApp[]> {
  const shared = { facts: new Facts([run.options]), crds: await run.crds() };
  return files.map((file) => withNamespace({ ...shared, ...file, ...protectPartialObjects(warnOfCiphertext(file)) }));
}

export function objectsOf({ manifests }: { manifests: readonly Manifest[] }): KubeObject[] {
  return manifests.map(({ value }) => value);
}

/** Gives a namespace to the objects that name none. */
export function withNamespace(desired: RenderedApp, name = desired.facts.namespace): RenderedApp {
  const { app, facts, crds, manifests } = desired;
  if (name === undefined) return desired;
  // Never Argo CD's version, which must not change the output.
  const catalog = loadCatalog(facts.kubeVersion).withCrds([...crds, ...objectsOf(desired)]);
  const written = nodeAt(app?.settings, 'namespace');
  const namespace = written?.value === name ? (written as Sourced<string>) : flagValue('--namespace', name);
  return { ...desired, manifests: manifests.map((manifest) => inNamespace(manifest, namespace, catalog)) };
}

function flagValue(flag: string, value: string): Sourced<string> {
  return sourced(value, { source: new SourceText(flag, value), start: 0, end: value.length });
}
