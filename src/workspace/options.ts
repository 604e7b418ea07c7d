import type { StatedFacts } from '../app/facts.ts';
import type { Variables } from '../files/variables.ts';
import type { Skipped } from '../findings/finding.ts';
import type { RuleLevels } from '../findings/severities.ts';
import type { JsonObject } from '../util/json.ts';

/** Set by the Argo CD plugin. The library still accepts them, but they are not part of its manual. */
interface SidecarOptions {
  /** @internal The paths are untrusted too, and must stay inside the repository around `cwd`. */
  confined?: boolean | undefined;
  /** @internal What Argo CD says of the cluster. It counts only where the app says `clusterFacts: argocd`. */
  argocdFacts?: StatedFacts | undefined;
}

/** What to read, and what is known about its cluster. Each option is the command-line flag of the same name. */
export interface InputOptions extends StatedFacts, SidecarOptions {
  /** The folder that paths are relative to; by default the process's. */
  cwd?: string | undefined;
  /** The environment to render. */
  env?: string | undefined;
  /** Values keyed by component: an object, or a list of objects and file paths, of which the later wins. */
  values?: JsonObject | readonly (JsonObject | string)[] | undefined;
  /** Each is `COMPONENT.KEY=VALUE`. */
  set?: readonly string[] | undefined;
  /** Files and folders of CRDs, used as schemas. */
  crds?: readonly string[] | undefined;
  /** Files and folders of what the cluster's admission reads: Namespaces, limits, quotas, policies and parameters. */
  policies?: readonly string[] | undefined;
  /** Validation rules to lower, by id, beyond those that the app lowers. */
  rules?: RuleLevels | undefined;
  /** The content of the path `-`. */
  stdin?: (() => Promise<Uint8Array | string>) | undefined;
  /** The environment variables. PATH finds helm and kustomize, which see none of the others. */
  variables?: Variables | undefined;
  /** Kills a running helm or kustomize. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** @internal Gets the given files that were of no use, where the result has no `skipped` to name them in. */
  onSkipped?: ((skipped: readonly Skipped[]) => void) | undefined;
}

export interface SchemaOptions {
  /** Folders and URL templates of JSON Schemas, as kubeconform takes them, for custom kinds that have no CRD. */
  schemaLocation?: readonly string[] | undefined;
}

export interface CacheOptions {
  /** False neither reads nor writes the cache of fetched sources and tool output. */
  cache?: boolean | undefined;
}

export interface ClusterOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** The environment variables that choose a kubeconfig and a proxy. */
  variables?: Variables | undefined;
  /** Gets a credential plugin's messages, such as a login code, while it runs. With it, a plugin may also prompt. */
  stderr?: { write(text: string): unknown; readonly isTTY?: boolean } | undefined;
}

/** For a command that compares one path with its cluster. */
export interface PathOptions extends InputOptions, ClusterOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
}
