import { errorAt, type Finding } from '../findings/finding.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { own, type Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { itemsOf, locationOf, type Sourced } from '../yaml/sourced.ts';
import { describeLiveReference, type LiveReference, type LiveUse } from './live-reference.ts';
import type { LockedCluster } from './lock-file.ts';

/** What someone states about the cluster: flags, the app file, or Argo CD. */
export interface StatedFacts {
  namespace?: string | undefined;
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | undefined;
}

/** All that a render may know about its cluster. Undefined means unknown, never absent. */
export class Facts {
  readonly namespace: string | undefined;
  readonly kubeVersion: string | undefined;
  /** What the render asked for, which is what `keelson lock` has to record. */
  readonly askedApis = new Set<string>();
  /** What a chart asked for, and got a default for, since nothing states it. */
  readonly guessed = new Set<'kubeVersion' | 'apiVersions'>();
  readonly missingValues = new Map<string, LiveUse>();
  readonly #statedApis: readonly string[] | undefined;
  readonly #lockedApis: LockedCluster['apis'];
  readonly #lockedValues: Map<string, Json>;
  readonly #cachedAnswer = memoised((api: string) => this.#answer(api));

  /** For each fact, the first of `statements` that sets it wins. The lock is the fallback. */
  constructor(statements: readonly StatedFacts[], locked: LockedCluster = {}) {
    const stated = <Key extends keyof StatedFacts>(key: Key): StatedFacts[Key] =>
      statements.find((it) => it[key] !== undefined)?.[key];
    this.namespace = stated('namespace');
    this.kubeVersion = stated('kubeVersion') ?? locked.kubeVersion;
    this.#statedApis = stated('apiVersions');
    this.#lockedApis = locked.apis;
    this.#lockedValues = new Map(locked.live?.map((entry) => [describeLiveReference(entry), entry.value]));
  }

  /** `api` is `group/version` or `group/version/Kind`. */
  hasApi(api: string): boolean | undefined {
    this.askedApis.add(api);
    return this.#cachedAnswer(api);
  }

  get statesApis(): boolean {
    return this.#statedApis !== undefined;
  }

  /** The APIs that the cluster is said to serve. */
  servedApis(): readonly string[] {
    return this.#statedApis ?? Object.keys(this.#lockedApis ?? {}).filter((api) => this.#lockedApis![api]);
  }

  liveValue(reference: LiveReference): Json | undefined {
    return this.#lockedValues.get(describeLiveReference(reference));
  }

  noteMissing(use: LiveUse): void {
    this.missingValues.set(describeLiveReference(use.reference), use);
  }

  #answer(api: string): boolean | undefined {
    if (this.#statedApis && listsApi(this.#statedApis, api)) return true;
    const locked = this.#statedApis ? undefined : own(this.#lockedApis, api);
    if (locked !== undefined) return locked;
    // Without a version, a built-in API is known only if the oldest and the newest bundled versions agree.
    const versions = this.kubeVersion === undefined ? ['1.0', undefined] : [this.kubeVersion];
    const served = versions.map((version) => loadCatalog(version).serves(api));
    if (served.includes(true)) return served.includes(false) ? undefined : true;
    return this.#statedApis ? false : undefined;
  }
}

/** A group and version stands for all its kinds, unless the list names some of them. */
function listsApi(listed: readonly string[], api: string): boolean {
  const namesKindsOf = (version: string): boolean => listed.some((entry) => entry.startsWith(`${version}/`));
  if (listed.includes(api) || namesKindsOf(api)) return true;
  const version = api.replace(/\/[A-Z]\w*$/, '');
  return listed.includes(version) && !namesKindsOf(version);
}

const API = /^([a-z0-9.-]+\/[a-z][a-z0-9-]*|v\d+)(\/[A-Z]\w*)?$/;
export const API_HINT = 'write GROUP/VERSION or GROUP/VERSION/KIND, such as route.openshift.io/v1';

/** An API that the list omits counts as absent, so a malformed entry would silently drop objects. */
export function isApiName(text: string): boolean {
  return API.test(text);
}

export function malformedApis(list: Sourced | undefined): Finding[] {
  return (itemsOf(list) as Sourced<string>[])
    .filter(({ value }) => !isApiName(value))
    .map((item) => errorAt(locationOf(item), 'invalid-value', `${item.value} does not name an API`, API_HINT));
}
