// The AppProject of an Application, as far as the repository shows it.
import { posix } from 'node:path';
import { addressOf, projectOf } from '../argocd/appset/clusters.ts';
import type { ProjectState } from '../evaluation/argocd/projects.ts';
import { clusterScoped, type KubeObject, type Manifest } from '../kube/object.ts';
import { readManifests } from '../kube/read.ts';
import { isKustomizationName } from '../sources/kustomize/kustomization.ts';
import { destinationOf, isProject, projectNameOf, withGlobalProjects, type Destination } from '../sync/project.ts';
import { settingsFrom } from '../sync/settings.ts';
import { isEqual } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { hasOwnNamespace } from '../workspace/rendered.ts';
import type { DeployedApp, Instance } from './deployed-app.ts';
import type { Deployment } from './discovery.ts';
import { excluder } from './file.ts';
import type { SharedObjects } from './shared-objects.ts';

interface Found {
  project: KubeObject;
  /** Set for one that no app renders. */
  file?: string;
  whyUncertain?: string | undefined;
}

export interface StatedProject extends ProjectState {
  /** Some file or render has a project of this name, even if it cannot be told which one counts. */
  isDefined: boolean;
  /** An app renders it, and so would prune it. */
  isSynced: boolean;
}

export class Projects {
  readonly #deployment: Deployment;
  readonly #shared: SharedObjects;
  readonly #rendered = memoised((instance: Instance) => this.#renderedIn(instance));
  #loose: Found[] | undefined;

  constructor(deployment: Deployment, shared: SharedObjects) {
    this.#deployment = deployment;
    this.#shared = shared;
  }

  /** The files with AppProjects that no app reads, and that someone must apply by hand. */
  get looseFiles(): string[] {
    return (this.#loose ??= this.#findLoose()).map(({ file }) => file!);
  }

  async of(app: DeployedApp): Promise<StatedProject> {
    const application = app.plan.application!.value;
    const loose = (this.#loose ??= this.#findLoose());
    const isBeside = ({ file }: Found): boolean => !app.parent && posix.dirname(file!) === posix.dirname(app.definedIn);
    const ranks = [
      await this.#rendered(app.instance),
      loose.filter(isBeside),
      loose.map((it) => ({ ...it, whyUncertain: it.whyUncertain ?? `no app deploys ${it.file}` })),
    ];
    const isNamed = ({ project }: Found): boolean => project.metadata.name === projectNameOf(application);
    const [found, ...others] = ranks.map((rank) => rank.filter(isNamed)).find((it) => it.length > 0) ?? [];
    const known = {
      destination: clusterOf(app),
      isDefined: found !== undefined,
      isSynced: found !== undefined && !found.file && !found.whyUncertain,
    };
    if (!found || others.some(({ project }) => !isEqual(project.spec, found.project.spec))) return known;
    const all = ranks.flat().map(({ project }) => project);
    const { globalProjects } = settingsFrom([], app.instance.settings);
    const unseen = globalProjects.find(({ projectName }) => !all.some(({ metadata }) => metadata.name === projectName));
    const whyUncertain = found.whyUncertain ?? (unseen && 'a global project is not in the repository');
    return { ...known, project: withGlobalProjects(found.project, all, globalProjects), whyUncertain };
  }

  async #renderedIn(instance: Instance): Promise<Found[]> {
    const { apps, fileIndex } = this.#deployment;
    const places = withFolders(fileIndex.mentions.projects);
    const holders = apps.filter(
      (it) => it.instance === instance && (it.rendered ?? it.plan.dependencies?.meets(places)),
    );
    const renders = await Promise.all(holders.map((app) => this.#shared.manifestsOf(app)));
    return renders.flatMap((manifests = [], at) =>
      projectsAmong(manifests).map((project) => ({ project, whyUncertain: holders[at]!.guess })),
    );
  }

  #findLoose(): Found[] {
    const { apps, fileIndex, revision, file: settings } = this.#deployment;
    const isExcluded = excluder(settings?.exclude ?? []);
    const kustomized = new Set(revision.files.filter(isKustomizationName).map((file) => posix.dirname(file)));
    return fileIndex.mentions.projects
      .filter((file) => !isExcluded(file) && !apps.some(({ plan }) => plan.dependencies?.paths.has(file)))
      .flatMap((file) => {
        const source = revision.tree().read(file);
        const whyUncertain = kustomized.has(posix.dirname(file)) ? `a kustomization may change ${file}` : undefined;
        const isTemplate = /\{\{|\$\{/.test(source.text) && !apps.some((it) => it.definedIn === file);
        return isTemplate
          ? []
          : projectsAmong(readManifests(source).manifests).map((project) => ({ project, file, whyUncertain }));
      });
  }
}

/** A namespace that was only assumed for a root is left out. */
function projectsAmong(manifests: readonly Manifest[]): KubeObject[] {
  return manifests
    .filter(({ value }) => isProject(value) && value.spec)
    .map((it) => (hasOwnNamespace(it) ? it.value : clusterScoped(it.value)));
}

function clusterOf({ plan, instance: { clusters = [] } }: DeployedApp): Destination {
  const stated = destinationOf(plan.application!.value);
  const secret = clusters.find((it) => addressOf(it).name === stated.name || addressOf(it).server === stated.server);
  if (!secret) return stated;
  const { name, server } = addressOf(secret);
  // A plain list may leave the server out, and then one is made up.
  return { name, server: server === `https://${name}` ? stated.server : server, project: projectOf(secret) };
}
