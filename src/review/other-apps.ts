// The other apps on an app's cluster: what it takes from them, gives to them, or shares with them.
import { identityOf, clusterScoped, type KubeObject } from '../kube/object.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { Mentions } from '../repository/mentions.ts';
import { clusterOf, type SharedObjects } from '../repository/shared-objects.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isHook } from '../sync/options.ts';
import { isPartial } from '../sync/ownership.ts';
import { textAt } from '../util/field-path.ts';
import { append, groupBy } from '../util/group.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';
import type { Pair } from './pairs.ts';
import { applicationOf } from './removals.ts';
import type { Deployments } from './unreviewed.ts';

export type Side = 'base' | 'head';

/** An object as another app renders it. */
export interface RenderedBy {
  pair: Pair;
  object: KubeObject;
}

/** Names that a template computes are in no file, so this many apps of one namespace are rendered to see them. */
const FEW = 5;

/** Nothing is rendered or read until an app gains or loses an object. */
export class OtherApps {
  readonly #deployments: Deployments;
  readonly #shared: Record<Side, SharedObjects>;
  readonly #affected: ReadonlySet<Pair>;
  readonly #byCluster: Record<Side, Map<string, Pair[]>>;
  readonly #renders = { base: this.#renderer('base'), head: this.#renderer('head') };
  readonly #changed = { base: this.#indexer('base'), head: this.#indexer('head') };
  #mentions: Mentions | undefined;

  constructor(
    pairs: readonly Pair[],
    affected: readonly Pair[],
    deployments: Deployments,
    shared: Record<Side, SharedObjects>,
  ) {
    this.#deployments = deployments;
    this.#shared = shared;
    this.#affected = new Set(affected);
    const on = (side: Side): Map<string, Pair[]> =>
      groupBy(
        pairs.filter((pair) => applicationOf(pair[side])),
        (pair) => placeOf(pair[side]!),
      );
    this.#byCluster = { base: on('base'), head: on('head') };
  }

  /** Of the head's files. */
  get mentions(): Mentions {
    return (this.#mentions ??= new Mentions(this.#deployments.head));
  }

  /** The apps that one side has on the cluster of `app`, which may be among them. */
  around(app: DeployedApp, side: Side): Pair[] {
    return this.#byCluster[side].get(placeOf(app)) ?? [];
  }

  /** An app's own objects by `keyOf`. Undefined if it does not render. */
  objectsOf(pair: Pair, side: Side): Promise<Map<string, KubeObject> | undefined> {
    return this.#renders[side](pair);
  }

  /** What the apps that the change reaches hold on that cluster, by `keyOf`. It is empty if there is only this one. */
  async changedAround(pair: Pair, app: DeployedApp, side: Side): Promise<Map<string, RenderedBy[]>> {
    const hasOthers = this.around(app, side).some((it) => it !== pair && this.#affected.has(it));
    return hasOthers ? this.#changed[side](placeOf(app)) : new Map();
  }

  /** The other apps that render this object on the head: of those that change, that name it, or that share its namespace. */
  async holdersOf(pair: Pair, object: KubeObject): Promise<RenderedBy[]> {
    const key = keyOf(object);
    const changed = (await this.changedAround(pair, pair.head!, 'head')).get(key) ?? [];
    const others = this.around(pair.head!, 'head').filter((it) => !this.#affected.has(it));
    const candidates = others.length > 0 ? this.#mayHold(others, object) : [];
    const renders = await Promise.all(candidates.map((it) => this.objectsOf(it, 'head')));
    const unchanged = candidates.flatMap((it, at) =>
      renders[at]?.has(key) ? { pair: it, object: renders[at].get(key)! } : [],
    );
    return [...changed, ...unchanged].filter((it) => it.pair.head!.name !== pair.head!.name);
  }

  #mayHold(others: readonly Pair[], object: KubeObject): Pair[] {
    const { kind, metadata } = scoped(object);
    const { name = '', namespace } = metadata;
    const inNamespace = others.filter(({ head }) => namespaceOf(head!) === namespace);
    const readers = (among: readonly Pair[], files: string[]): Pair[] => {
      const places = withFolders(files);
      return files.length > 0 ? among.filter(({ head }) => head!.plan.dependencies?.meets(places)) : [];
    };
    return [
      ...new Set([
        ...(inNamespace.length <= FEW ? inNamespace : readers(inNamespace, this.mentions.filesWith({ name, kind }))),
        ...readers(others, this.mentions.filesWith({ name, kind, ...(namespace && { namespace }) })),
      ]),
    ];
  }

  #renderer(side: Side): (pair: Pair) => Promise<Map<string, KubeObject> | undefined> {
    return memoised(async (pair: Pair) => {
      const manifests = pair[side] ? await this.#shared[side].manifestsOf(pair[side]) : [];
      return manifests && ownObjects(manifests.map(({ value }) => value));
    });
  }

  #indexer(side: Side): (place: string) => Promise<Map<string, RenderedBy[]>> {
    return memoised(async (place: string) => {
      const pairs = this.#byCluster[side].get(place)!.filter((pair) => this.#affected.has(pair));
      const renders = await Promise.all(pairs.map((pair) => this.objectsOf(pair, side)));
      const index = new Map<string, RenderedBy[]>();
      for (const [at, pair] of pairs.entries())
        for (const [key, object] of renders[at] ?? []) append(index, key, { pair, object });
      return index;
    });
  }
}

/** By `keyOf`. A hook belongs to one sync, and a partial object to someone else. */
export function ownObjects(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(
    objects.filter((it) => it.metadata.name && !isHook(it) && !isPartial(it)).map((it) => [keyOf(it), it]),
  );
}

/** An object's identity in the cluster, whichever namespace a chart has written into a cluster-scoped one. */
export function keyOf(object: KubeObject): string {
  return identityOf(scoped(object));
}

export function namespaceOf(app: DeployedApp): string {
  return textAt(applicationOf(app), 'spec', 'destination', 'namespace');
}

function scoped(object: KubeObject): KubeObject {
  return loadCatalog().find(object.apiVersion, object.kind)?.namespaced === false ? clusterScoped(object) : object;
}

/** Each Argo CD has an in-cluster of its own. */
function placeOf(app: DeployedApp): string {
  return `${app.instance.name} ${clusterOf(app)}`;
}
