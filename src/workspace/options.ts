import type { StatedFacts } from '../app/facts.ts';
import type { Variables } from '../files/variables.ts';
import type { RuleLevels } from '../findings/severities.ts';

/** What to read, and what is known about its cluster. Each option is the command-line flag of the same name. */
export interface InputOptions extends StatedFacts {
  /** The folder that paths are relative to; by default the process's. */
  cwd?: string | undefined;
  /** The environment to render. */
  env?: string | undefined;
  /** Files of values, keyed by component. */
  values?: readonly string[] | undefined;
  /** Each is `COMPONENT.KEY=VALUE`. */
  set?: readonly string[] | undefined;
  /** Files and folders of CRDs, used as schemas. */
  crds?: readonly string[] | undefined;
  /** Validation rules to lower, by id, beyond those that the app lowers. */
  rules?: RuleLevels | undefined;
  /** The content of the path `-`. */
  stdin?: (() => Promise<Uint8Array | string>) | undefined;
  /** The paths are untrusted too, and must stay inside the repository around `cwd`. */
  confined?: boolean | undefined;
  /** What Argo CD says of the cluster. It changes the output only where the app says `clusterFacts: argocd`. */
  argocdFacts?: StatedFacts | undefined;
  /** The environment variables. PATH finds helm and kustomize, which see none of the others. */
  variables?: Variables | undefined;
  /** Kills a running helm or kustomize. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ClusterOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** The environment variables that choose a kubeconfig and a proxy. */
  variables?: Variables | undefined;
  /** Gets a credential plugin's messages, such as a login code, while it runs. With it, a plugin may also prompt. */
  stderr?: { write(text: string): unknown; readonly isTTY?: boolean } | undefined;
}
