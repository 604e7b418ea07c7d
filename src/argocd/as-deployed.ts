// For diff: renders a folder as the Application in the cluster would, with its parameters and directory options.
import { resolve } from 'node:path';
import { applicationName, loadApp, type App } from '../app/app.ts';
import { findAppFile, readAppFile } from '../app/app-file.ts';
import { isApiName, type StatedFacts } from '../app/facts.ts';
import { ClusterError } from '../cluster/errors.ts';
import { folderName, repositoryRoot, type Place } from '../files/repository.ts';
import { SourceText } from '../files/source-text.ts';
import { InputError, isError, type Skipped } from '../findings/finding.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import type { Connections } from '../live/connections.ts';
import { readArgocd } from '../live/related.ts';
import { openLiveState } from '../live/state.ts';
import { RemoteCharts } from '../sources/resolvers/helm-repository.ts';
import { Remotes } from '../sources/resolvers/remotes.ts';
import { UsedRemotes } from '../sources/resolvers/used-remotes.ts';
import { findApplication } from '../sync/application.ts';
import { findSettingsMaps, type SettingKeys } from '../sync/settings.ts';
import { Unsupported } from '../util/errors.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isEqual, type JsonObject } from '../util/json.ts';
import { refuseUnusedOptions, renderWhole } from '../workspace/render.ts';
import { objectsOf, withNamespace, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { sourced } from '../yaml/sourced.ts';
import { readParameters } from './plugin/parameters.ts';
import { asKubeVersionVariable } from './plugin/sidecar.ts';
import { folderOf, sourcesOf, withOverrides } from './sources/spec.ts';

interface Deployed {
  name: string;
  application: KubeObject;
  /** The one of its sources that is this folder. */
  source: JsonObject;
  folder: Place;
  facts: StatedFacts;
  settings: SettingKeys;
}

interface Question {
  path: string;
  app?: string | undefined;
  live?: string | undefined;
}

/** Without `rendered`, the folder is to be read as it is: no Application has it for a source, or `skipped` says why. */
export async function renderAsDeployed(
  question: Question,
  connections: Connections,
  run: Run,
): Promise<{ rendered?: RenderedApp[]; skipped: Skipped[] }> {
  const deployed = await findDeployed(question, connections, run).catch(async (error: unknown) => {
    // A fault in a file shows again when the folder is rendered and compared. A cluster may answer the second time.
    if (!(error instanceof ClusterError)) return undefined;
    // A mistake in the input is reported first.
    await renderWhole(question.path, run, true);
    throw error;
  });
  if (!deployed) return { skipped: [] };
  const render = (): Promise<RenderedApp[]> =>
    (findAppFile(deployed.folder) ? renderWithParameters : renderSources)(deployed, question.path, run);
  try {
    const rendered = await render();
    const hasChart = rendered.some((it) => it.hasChart || it.origins?.some(({ type }) => type === 'helm'));
    const again = hasChart ? (await render()).map(objectsOf) : undefined;
    const isStable = !again || isEqual(again, rendered.map(objectsOf));
    return { rendered: isStable ? rendered : rendered.map((it, at) => ({ ...it, again: again[at] })), skipped: [] };
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const reason = `it was read as it is, and not as the Application ${deployed.name} renders it: ${error.message}`;
    return { skipped: [{ file: question.path, reason: run.masker.text(reason) }] };
  }
}

async function findDeployed(
  { path, app: stated, live }: Question,
  connections: Connections,
  run: Run,
): Promise<Deployed | undefined> {
  if (!run.paths.isFolder(path)) return undefined;
  const folder = run.paths.folder(path);
  const app = findAppFile(folder) ? await appIn(folder, path, run) : undefined;
  const name = stated ?? (app && applicationName(app));
  if (name === undefined) return undefined;

  const state = await openLiveState(app ? [{ app }] : [], live, connections, run);
  const { objects } = await (state.cluster ? readArgocd(state.cluster, [name]) : state.read([], [name]));
  const application = findApplication(objects, name);
  const source = application && sourcesOf(application).find((it) => textAt(it, 'path') && folderOf(it) === folder.path);
  if (!source) return undefined;
  run.masker.addObject(application);
  const { kubeVersion, apiVersions } = (await state.capabilities?.()) ?? {};
  const namespace = textAt(application, 'spec', 'destination', 'namespace') || undefined;
  const settings = Object.assign({}, ...findSettingsMaps(objects).map(({ data }) => data)) as SettingKeys;
  const facts = { namespace, kubeVersion, apiVersions: apiVersions?.filter(isApiName) };
  return { name, application, source, folder, facts, settings };
}

async function appIn(folder: Place, path: string, run: Run): Promise<App> {
  const file = readAppFile(folder, folderName(resolve(run.paths.cwd, path)));
  return (await loadApp(file, run.options.env)).app;
}

/** The user's own flags come on top of the plugin's parameters. */
async function renderWithParameters(
  { name, source, folder, facts }: Deployed,
  path: string,
  run: Run,
): Promise<RenderedApp[]> {
  const { tree } = folder;
  const given = readParameters(valueAt(withOverrides(source, tree, name), ['plugin', 'parameters']) ?? null);
  // Reading them through the tree keeps an Application from naming a file outside the repository.
  const files = given.values.map((file) => tree.read(tree.join(folder.path, file)).name);
  const { env = given.env, values = [], set = [] } = run.options;
  const argocdFacts = { ...facts, kubeVersion: asKubeVersionVariable(facts.kubeVersion) };
  const options = { env, values: [...files, ...[values].flat()], set: [...given.set, ...set], argocdFacts };
  const all = await renderWhole(path, run.fork({ options }), true);
  return all.map((it) => withNamespace(it, it.facts.namespace ?? facts.namespace));
}

/** Nothing is fetched: a source elsewhere makes this throw Unsupported. */
async function renderSources(deployed: Deployed, path: string, run: Run): Promise<RenderedApp[]> {
  const { name, source, folder, facts, settings } = deployed;
  const { joinSources, planSources } = await import('./sources/plan.ts');
  refuseUnusedOptions({ apps: [], files: [], skipped: [] }, run.options);
  const { cwd } = run.paths;
  const root = repositoryRoot(resolve(cwd, path), cwd);
  const isHere = (url: string): boolean => url === source.repoURL;
  const { variables = {}, signal, kubeVersion = facts.kubeVersion, apiVersions = facts.apiVersions } = run.options;
  const findUsed = async (): Promise<UsedRemotes> => new UsedRemotes();
  const sources = await planSources({
    application: atWorkingTree(deployed),
    name,
    tree: folder.tree,
    rootName: folderName(root),
    isHere,
    isThisBranch: (revision) => revision === '',
    remotes: new Remotes({ offline: true }, { root, cwd, cache: undefined, variables, signal, isHere, findUsed }),
    charts: new RemoteCharts(undefined),
    settings,
    kubeVersion,
    apiVersions,
    mirrors: {},
  });
  const informed = run.fork({ options: { kubeVersion, apiVersions } });
  const rendered = joinSources(await Promise.all(sources.map((it) => it.render(informed))));
  if (rendered.findings.some(isError)) throw new InputError(rendered.findings);
  // What is left out of a render would show as deleted.
  if (rendered.omissions?.[0]) throw new Unsupported(rendered.omissions[0].reason);
  return [{ ...rendered, hasChart: rendered.hasChart || sources.some(({ isChart }) => isChart) }];
}

/** The working tree stands for the revision of this folder's source, even a pinned one. */
function atWorkingTree({ name, application, source }: Deployed): Manifest {
  const isSame = (it: JsonObject): boolean =>
    it.repoURL === source.repoURL && it.targetRevision === source.targetRevision;
  const sources = sourcesOf(application).map((it) => (isSame(it) ? { ...it, targetRevision: '' } : it));
  const value = { ...application, spec: { ...(application.spec as JsonObject), sources } };
  return sourced(value, { source: new SourceText(`Application ${name}`, ''), start: 0, end: 0 });
}
