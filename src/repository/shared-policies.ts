// The admission policies that one app installs for the others on its cluster.
import { posix } from 'node:path';
import { sourcesOf } from '../argocd/sources/spec.ts';
import { impliedNamespace } from '../diff/namespace.ts';
import type { Skipped } from '../findings/finding.ts';
import { isSecret, type KubeObject } from '../kube/object.ts';
import { policyOf } from '../sync/application.ts';
import { Unsupported } from '../util/errors.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { memoised } from '../util/memoised.ts';
import { isClass, isPolicy, namespaceJudgedBy, Policies, VALIDATING_BINDING } from '../validate/admission/policies.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf, withNamespace } from '../workspace/rendered.ts';
import { writeJson } from '../yaml/json-text.ts';
import { AppWords, WORD } from './app-words.ts';
import { isTemplated, type DeployedApp } from './deployed-app.ts';
import type { Deployment } from './discovery.ts';
import type { Renders } from './renders.ts';
import { clusterOf } from './shared-objects.ts';

/** A template may compute a namespace's name. Up to this many such apps are rendered though they do not name it. */
const FEW = 20;

interface Holders {
  /** The apps that read a file which mentions a policy for the whole cluster. */
  global: DeployedApp[];
  /** The same for one namespace. */
  local: DeployedApp[];
}

/** An app is rendered for this only if it reads a file that mentions a policy. */
export class SharedPolicies {
  readonly #deployment: Deployment;
  readonly #renders: Renders;
  readonly #holders = new Map<readonly DeployedApp[], Holders>();
  readonly #words: AppWords;
  readonly #objects = new Map<string, Promise<KubeObject[] | undefined>>();
  readonly #bindingsAmong = memoised((apps: readonly DeployedApp[]) => this.#readBindings(apps));
  #clusters: Map<DeployedApp, DeployedApp[]> | undefined;

  constructor(deployment: Deployment, renders: Renders) {
    this.#deployment = deployment;
    this.#renders = renders;
    this.#words = new AppWords(deployment.revision);
  }

  /** The apps on an app's cluster, itself among them. Without an Application, an app's cluster is not known. */
  appsOnClusterOf(app: DeployedApp): readonly DeployedApp[] {
    this.#clusters ??= new Map(
      byCluster(this.#deployment.apps).flatMap((apps) => apps.map((it) => [it, apps] as const)),
    );
    return this.#clusters.get(app) ?? [];
  }

  /** What judges these objects of an app and is not among them, with a skip for each app that might hold more. */
  async policiesFor(
    app: DeployedApp,
    objects: readonly KubeObject[],
  ): Promise<{ objects: KubeObject[]; skipped: Skipped[] }> {
    const sameCluster = this.appsOnClusterOf(app);
    const { global, local } = this.#holdersAmong(sameCluster);
    const namespaces = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
    const namesOne = (holder: DeployedApp): boolean => [...namespaces].some((name) => this.#words.has(holder, name));
    const templated = local.filter(isTemplated);
    const near = [...local.filter(namesOne), ...(templated.length <= FEW ? templated : [])];
    // What keelson only guessed to be deployed must not fail what surely is.
    const { withParameters } = await this.#bindingsAmong(sameCluster);
    const holders = [...new Set([...global, ...near, ...withParameters])].filter(
      (it) => it !== app && (!it.guess || app.guess),
    );
    const renders = await Promise.all(holders.map(this.#objectsOf));
    const all = [...sameCluster.flatMap(managedNamespace), ...renders.flatMap((it) => it ?? [])];
    const known = new Policies([...all, ...objects].filter(isPolicy));
    const isRelevant = (object: KubeObject): boolean => {
      if (!isPolicy(object)) return isClass(object) || known.isParameter(object);
      const namespace = namespaceJudgedBy(object);
      return namespace === undefined || namespaces.has(namespace);
    };
    const unrendered = holders.filter((it, index) => !renders[index] && (global.includes(it) || namesOne(it)));
    return {
      objects: all.filter(isRelevant),
      skipped: await Promise.all(unrendered.map((it) => this.#skipFor(it))),
    };
  }

  /** An app's policies, and the parameters that it holds for any on its cluster. */
  async installedBy(app: DeployedApp): Promise<KubeObject[]> {
    const sameCluster = this.appsOnClusterOf(app);
    const { global, local } = this.#holdersAmong(sameCluster);
    const { known, withParameters } = await this.#bindingsAmong(sameCluster);
    const objects = ([...global, ...local, ...withParameters].includes(app) && (await this.#objectsOf(app))) || [];
    return [...managedNamespace(app), ...objects.filter((it) => isPolicy(it) || known.isParameter(it))];
  }

  /** A cluster's policies and bindings, and the apps whose files have the name or the labels of a parameter. */
  async #readBindings(apps: readonly DeployedApp[]): Promise<{ known: Policies; withParameters: DeployedApp[] }> {
    const renders = await Promise.all(this.#holdersAmong(apps).global.map(this.#objectsOf));
    const known = new Policies(renders.flatMap((it) => it ?? []).filter(isPolicy));
    const wanted = known
      .list(VALIDATING_BINDING)
      .map((binding) => valueAt(binding, ['spec', 'paramRef']))
      .map((ref) => `${textAt(ref, 'name')} ${writeJson(valueAt(ref, ['selector', 'matchLabels']) ?? {})}`.match(WORD))
      .filter((words) => words !== null);
    const mayHold = (app: DeployedApp): boolean =>
      wanted.some((words) => words.toReversed().every((word) => this.#words.has(app, word)));
    return { known, withParameters: apps.filter(mayHold) };
  }

  /** The apps on an app's cluster that may have objects in one of these namespaces: they name it, or their templates compute it. */
  async tenantsOf(app: DeployedApp, namespaces: readonly string[]): Promise<DeployedApp[]> {
    const sameCluster = this.appsOnClusterOf(app);
    const naming = sameCluster.filter((it) => namespaces.some((name) => this.#words.has(it, name)));
    const templated = sameCluster.filter((it) => isTemplated(it) && !naming.includes(it));
    const renders = await Promise.all((templated.length <= FEW ? templated : []).map(this.#objectsOf));
    const isInside = ({ metadata }: KubeObject): boolean => namespaces.includes(metadata.namespace!);
    return [...naming, ...templated.filter((_, index) => renders[index]?.some(isInside))];
  }

  #holdersAmong(apps: readonly DeployedApp[]): Holders {
    if (!this.#holders.has(apps)) {
      const { clusterPolicies, namespacePolicies, namespaces } = this.#deployment.fileIndex.mentions;
      const reading = (files: readonly string[]): DeployedApp[] => {
        const places = withFolders(files);
        return places.size > 0 ? apps.filter(({ plan }) => plan.dependencies?.meets(places)) : [];
      };
      const global = reading(clusterPolicies);
      // Only a policy for the whole cluster reads a Namespace's other labels.
      const local = reading([...namespacePolicies, ...(global.length > 0 ? namespaces : [])]);
      if (apps.length === 0) return { global, local };
      this.#holders.set(apps, { global, local });
    }
    return this.#holders.get(apps)!;
  }

  async #skipFor({ name, plan, rendered }: DeployedApp): Promise<Skipped> {
    const error = rendered ?? (await this.#renders.of(plan, this.#deployment.revision));
    const why = error instanceof Unsupported ? `: ${error.message}` : '';
    return { reason: `admission was checked without ${name}, which does not render${why}` };
  }

  /** An ApplicationSet often gives each cluster the same source, which is then rendered once. */
  readonly #objectsOf = (app: DeployedApp): Promise<KubeObject[] | undefined> => {
    const { instance, name, path, plan } = app;
    const { value } = plan.application!;
    const source = writeJson([sourcesOf(value), textAt(value, 'spec', 'destination', 'namespace')]);
    const usesName =
      isTemplated(app) ||
      source.includes('ARGOCD_APP_') ||
      this.#deployment.revision.storage.files.has(posix.join(path, `.argocd-source-${name}.yaml`));
    const key = [instance.name, usesName ? name : '', source].join('\n');
    if (!this.#objects.has(key)) this.#objects.set(key, this.#render(app));
    return this.#objects.get(key)!;
  };

  /** Undefined if it does not render. Its Secrets are left out, since only its own report masks them. */
  async #render({ plan, rendered }: DeployedApp): Promise<KubeObject[] | undefined> {
    const result = rendered ?? (await this.#renders.of(plan, this.#deployment.revision));
    if (result instanceof Error) return undefined;
    return objectsOf(withNamespace(result, result.facts.namespace ?? 'default')).filter((it) => !isSecret(it));
  }
}

/** Two Applications with one name cannot be in one Argo CD, so an inferred instance that has such is split by folder. */
function byCluster(apps: readonly DeployedApp[]): DeployedApp[][] {
  const placed = apps.filter((app) => clusterOf(app) !== undefined);
  return [...groupBy(placed, ({ instance }) => instance).values()]
    .flatMap((ofInstance) => [...groupBy(ofInstance, clusterOf).values()])
    .flatMap((group) => {
      const isOne = group[0]!.instance.isDeclared || new Set(group.map(({ name }) => name)).size === group.length;
      return isOne ? [group] : [...groupBy(group, (it) => posix.dirname(it.lineage[0] ?? it.definedIn)).values()];
    });
}

function managedNamespace({ plan: { application } }: DeployedApp): KubeObject[] {
  const policy = application && policyOf(application.value);
  const namespace = policy?.namespaceMetadata && impliedNamespace(policy, []);
  return namespace ? [namespace] : [];
}
