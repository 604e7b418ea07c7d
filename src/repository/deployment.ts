import { realpathSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { isAppFileName } from '../app/app-file.ts';
import type { PassedOver } from '../app/misnamed.ts';
import { toPosix } from '../files/disk.ts';
import { readSides } from '../files/git-sides.ts';
import { workTreeOf } from '../files/git.ts';
import type { KubeObject } from '../kube/object.ts';
import { RemoteCharts } from '../sources/resolvers/helm-repository.ts';
import { Remotes, type RemoteOptions } from '../sources/resolvers/remotes.ts';
import { UsedRemotes } from '../sources/resolvers/used-remotes.ts';
import { ignoringInputErrors } from '../sources/source.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { applicationNamer, indexFiles, type FileIndex } from './definitions.ts';
import { Discovery, type Deployment } from './discovery.ts';
import { REPOSITORY_FILE } from './file-schema.ts';
import { excluder, parseRepositoryFile, readRepositoryFile, useSchemasOf, type RepositoryFile } from './file.ts';
import { Renders } from './renders.ts';
import { Revision } from './revision.ts';
import { gitNamesOf, identityOf } from './this-repository.ts';

export type { Deployment };

export interface RepositoryOptions extends RemoteOptions {
  /** The repository file, if it is not keelson.repo.yaml at the top. */
  config?: string | undefined;
  /** The URLs by which Applications name this repository, beyond its git remotes. */
  repo?: readonly string[] | undefined;
  /** A file of Argo CD's cluster Secrets, or a plain list of clusters, for ApplicationSets' clusters generator. */
  clusters?: string | undefined;
}

/** What the working tree around the run's folder deploys. */
export async function findDeployed(options: RepositoryOptions, run: Run): Promise<Deployment> {
  const cwd = realpathSync(run.paths.cwd);
  const root = workTreeOf(cwd);
  const { head } = readSides(root, undefined, cwd, options.offline);
  const [deployment] = (await findDeployments([new Revision(head)], root, options, run)) as [Deployment];
  return { ...deployment, skipped: [...deployment.skipped, ...unseenFolders(deployment)] };
}

/** The folders that may hold apps and cannot be read, such as a submodule that is not checked out. */
export function unseenFolders({ revision: { storage }, file }: Deployment): PassedOver[] {
  const isExcluded = excluder(file?.exclude ?? []);
  return [...storage.unreadable]
    .filter(([folder]) => !isExcluded(folder))
    .map(([folder, { message }]) => ({ file: storage.display(folder), reason: message }));
}

/**
 * What each revision deploys. The first is the newest: an older one without a valid repository file uses the first's.
 * `base` is the branch that is deployed, if that is known.
 */
export async function findDeployments(
  revisions: readonly Revision[],
  root: string,
  options: RepositoryOptions & { base?: string },
  run: Run,
): Promise<Deployment[]> {
  const files = await repositoryFiles(revisions, root, options.config, run);
  // Both sides are judged by the newest schemas, so that adding some fails only what a change gets wrong.
  useSchemasOf(files[0], revisions[0]!.tree(), run);
  const fileIndexes: FileIndex[] = [];
  for (const [at, revision] of revisions.entries())
    fileIndexes.push(await indexFiles(revision, excluder(files[at]?.exclude ?? [])));

  const names = gitNamesOf(root, options.base);
  const stated = [...(options.repo ?? []), ...files.flatMap((file) => file?.repoURLs ?? [])];
  const places = withFolders(revisions.flatMap((revision) => revision.files));
  const known = [...new Set(fileIndexes.flatMap(({ definitions }) => definitions))].flatMap(objectsOf);
  let identity = identityOf(names, stated, known, places);
  const oldest = revisions.at(-1)!;
  const remotes = new Remotes(options, {
    root,
    cwd: run.paths.cwd,
    cache: run.cache,
    variables: run.options.variables ?? {},
    signal: run.options.signal,
    isHere: (url) => identity.isHere(url),
    findUsed: () => UsedRemotes.in(oldest.tree(), oldest.files),
  });
  run.onEnd(() => remotes.close());
  const shared = {
    run,
    renders: new Renders(run),
    isStandalone:
      fileIndexes.every(({ definitions }) => definitions.length === 0) &&
      ![...places].some((path) => isAppFileName(basename(path))),
    nameOf: applicationNamer(known),
    clusters: options.clusters === undefined ? undefined : await givenClusters(options.clusters, run),
    sources: {
      rootName: basename(root),
      remotes,
      charts: new RemoteCharts(options.offline ? undefined : (run.options.variables ?? {})),
    },
  };

  const deployments: Deployment[] = [];
  for (const [at, revision] of revisions.entries()) {
    const discovery = new Discovery(revision, files[at], fileIndexes[at]!, shared);
    // Rendered Applications and argocd-cm can change how sources are read. The second pass reuses all that they do not affect.
    const first = await discovery.pass(identity);
    const learnt = at === 0 ? identityOf(names, stated, [...known, ...discovery.definitions()], places) : identity;
    const isSettled = !discovery.learnSettings(first) && learnt.key === identity.key;
    identity = learnt;
    deployments.push(isSettled ? first : await discovery.pass(identity));
  }
  return deployments;
}

async function repositoryFiles(
  [newest, ...older]: readonly Revision[],
  root: string,
  config: string | undefined,
  run: Run,
): Promise<(RepositoryFile | undefined)[]> {
  const path =
    config === undefined ? REPOSITORY_FILE : toPosix(relative(root, resolve(realpathSync(run.paths.cwd), config)));
  const isInTree = config === undefined || newest!.storage.files.has(path);
  const file = await (isInTree
    ? readRepositoryFile(newest!.tree(), path)
    : parseRepositoryFile(await run.paths.optionFile(config)));
  const own = older.map((it) =>
    ignoringInputErrors(() => (isInTree ? readRepositoryFile(it.tree(), path) : undefined)),
  );
  return [file, ...(await Promise.all(own)).map((it) => it ?? file)];
}

async function givenClusters(path: string, run: Run): Promise<KubeObject[]> {
  const { readClusters } = await import('./clusters.ts');
  return readClusters(await run.paths.files(path), path, run);
}
