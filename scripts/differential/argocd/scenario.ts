// A scenario is a repository at two commits. Argo CD syncs the first; then keelson predicts the sync of the second.
import type { KubeObject } from '../../../src/kube/object.ts';
import type { Json, JsonObject } from '../../../src/util/json.ts';

/**
 * By path: text, one YAML document, a list of documents, or `{linkTo: PATH}`. `argocd/` holds what an administrator applies by hand,
 * as objects: Applications, ApplicationSets and AppProjects.
 */
export type Files = Record<string, string | JsonObject | JsonObject[] | null>;

/** `diff` is of the folder `app`, for the Application `$NAME`. */
export type Question = 'diff' | 'review --cluster' | 'review --offline';

/**
 * Many scenarios share a cluster. Everywhere in one, `$NAME` stands for a name of its own, and `$REPO` for its
 * repository's URL. Its namespaces, cluster-scoped objects and Applications must have `$NAME` in their names.
 */
export interface Scenario {
  name: string;
  a: Files;
  /** The files that differ from `a`. Null removes one. */
  b: Files;
  /** In the cluster from the start, after the namespace `$NAME`. */
  existing?: KubeObject[];
  /** False leaves the namespace `$NAME` to the sync. */
  namespace?: false;
  /** What others do to the cluster between the syncs: a patch, or an object to apply. */
  drift?: (Drift | KubeObject)[];
  /** Keys of argocd-cm. A scenario with any has Argo CD to itself. */
  settings?: Record<string, string>;
  /** The folders of keelson apps to lock before the first commit, as the guard requires. */
  lock?: string[];
  /** Flags for `keelson argocd application app`, which then gives the Application at each commit. */
  application?: string[];
  /** False leaves the repository without the Secret by which Argo CD knows it to be git. */
  registered?: false;
  /** Has Argo CD render once more after the sync, as it does for any later commit. */
  rendersAgain?: true;
  /** By default, all three. */
  ask?: Question[];
  /** A rule whose warning stands for the outcome in `review --offline`, which cannot see the cluster. */
  offlineWarns?: string;
}

export interface Drift {
  /** `Deployment/web`. */
  object: string;
  /** A merge patch, or as a list a JSON patch. */
  patch: Json;
  subresource?: string;
}

export type Effect = 'create' | 'update' | 'recreate' | 'delete';

/** What Argo CD did with the second commit. */
export interface Outcome {
  /** `Failed` includes a refusal to start, and `Waits` is a sync that will not finish by itself. */
  result: 'Succeeded' | 'Failed' | 'Waits';
  /** What was written, by `Kind/name`, or outside the namespace `$NAME` by `Kind/namespace/name`. */
  objects: Record<string, Effect>;
  status: 'Synced' | 'OutOfSync' | 'Unknown';
}

export function keyOf(kind: string, namespace: string | null | undefined, name: string | null | undefined): string {
  return [kind, namespace !== '$NAME' && namespace, name].filter(Boolean).join('/');
}

/** A copy of JSON data with each text replaced, in keys too. */
export function replaced<T>(data: T, replacements: Record<string, string>): T {
  const text = Object.entries(replacements).reduce(
    (all, [from, to]) => all.replaceAll(from, () => to),
    JSON.stringify(data),
  );
  return JSON.parse(text) as T;
}
