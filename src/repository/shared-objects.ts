// What one app installs for the others: CRDs for a cluster, and AppProjects for an Argo CD.
import { addressOf } from '../argocd/appset/clusters.ts';
import { IN_CLUSTER } from '../argocd/constants.ts';
import { groupKindOf, type KubeObject, type Manifest } from '../kube/object.ts';
import { readManifests } from '../kube/read.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isCrd } from '../schema/crd.ts';
import { textAt } from '../util/field-path.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { DeployedApp, Instance } from './deployed-app.ts';
import type { Deployment } from './discovery.ts';
import type { Renders } from './renders.ts';

/** An app is rendered for this only if it reads a file that mentions what is wanted. */
export class SharedObjects {
  readonly #deployment: Deployment;
  readonly #renders: Renders;
  readonly #textOf = memoised((file: string) => this.#deployment.revision.tree().read(file).text);

  constructor(deployment: Deployment, renders: Renders) {
    this.#deployment = deployment;
    this.#renders = renders;
  }

  /** The CRDs for these of an app's objects that another app installs on its cluster. */
  async crdsFor(app: DeployedApp, objects: readonly KubeObject[]): Promise<KubeObject[]> {
    const neighbours = this.#deployment.apps.filter(
      (other) => other.instance === app.instance && other.plan !== app.plan && clusterOf(other) === clusterOf(app),
    );
    const builtIn = loadCatalog(app.instance.kubeVersion);
    const own = new Set(objects.filter(isCrd).map(definedKind));
    const kinds = new Set(objects.filter(({ apiVersion, kind }) => !builtIn.find(apiVersion, kind)).map(groupKindOf));
    const found = [...kinds].filter((kind) => !own.has(kind)).map((kind) => this.#crdOf(kind, neighbours));
    return (await Promise.all(found)).filter((crd) => crd !== undefined);
  }

  /** The AppProjects that an instance's apps render, and those written beside its hand-applied Applications. */
  async projectsOf(instance: Instance): Promise<Manifest[]> {
    const { apps, survey, revision } = this.#deployment;
    const own = apps.filter((app) => app.instance === instance);
    const places = withFolders(survey.mentions.projects);
    const holders = own.filter(({ plan, rendered }) => rendered ?? plan.reach?.meets(places));
    const beside = survey.mentions.projects.filter((file) =>
      own.some(({ definedIn, parent, isRoot }) => !parent && !isRoot && definedIn === file),
    );
    return [
      ...beside.flatMap((file) => readManifests(revision.tree().read(file)).manifests),
      ...(await Promise.all(holders.map((app) => this.#manifestsOf(app)))).flat(),
    ].filter(({ value }) => groupKindOf(value) === 'AppProject.argoproj.io');
  }

  async #crdOf(groupKind: string, apps: readonly DeployedApp[]): Promise<KubeObject | undefined> {
    const [, kind = '', group = ''] = /^(\w+)\.([\w.-]+)$/.exec(groupKind) ?? [];
    if (!kind) return undefined;
    const marks = [`kind["']?: *["']?${kind}\\b`, `group["']?: *["']?${group}`].map((it) => new RegExp(it));
    const files = this.#deployment.survey.mentions.crds.filter((it) =>
      marks.every((mark) => mark.test(this.#textOf(it))),
    );
    const places = withFolders(files);
    for (const app of apps.filter(({ plan }) => plan.reach?.meets(places))) {
      const objects = objectsOf({ manifests: await this.#manifestsOf(app) });
      const crd = objects.find((object) => isCrd(object) && definedKind(object) === groupKind);
      if (crd) return crd;
    }
    return undefined;
  }

  async #manifestsOf({ plan, rendered }: DeployedApp): Promise<readonly Manifest[]> {
    const result = rendered ?? (await this.#renders.of(plan, this.#deployment.revision));
    return result instanceof Error ? [] : result.manifests;
  }
}

export function definedKind(crd: KubeObject): string {
  return `${textAt(crd, 'spec', 'names', 'kind')}.${textAt(crd, 'spec', 'group')}`;
}

/** The server of an app's destination, or its name where the server is not known. Undefined without an Application. */
export function clusterOf({ plan: { application }, instance: { clusters = [] } }: DeployedApp): string | undefined {
  if (!application) return undefined;
  const [name, server] = ['name', 'server'].map((key) => textAt(application.value, 'spec', 'destination', key));
  const known = [IN_CLUSTER, ...clusters.map(addressOf)].findLast((it) => it.name === name);
  return (server || known?.server || name)?.replace(/\/$/, '');
}
