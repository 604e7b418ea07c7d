import { isAbsolute } from 'node:path';
import type { StatedFacts } from '../../app/facts.ts';
import type { Variables } from '../../files/variables.ts';
import { parseVersion } from '../../kube/version.ts';
import { NoAnswerError } from '../../util/errors.ts';

/** What the sidecar's administrator chose. An Application cannot set these: Argo CD prefixes its variables with `ARGOCD_ENV_`. */
export interface SidecarSettings {
  validation: 'error' | 'warn';
  timeoutSeconds: number;
  /** The path of the live guard's settings. */
  guard: string | undefined;
}

/** Argo CD's 60 s include fetching the repository and unpacking it. */
const DEFAULT_TIMEOUT_SECONDS = 50;

export function sidecarSettings({ KEELSON_VALIDATION, KEELSON_TIMEOUT, KEELSON_GUARD }: Variables): SidecarSettings {
  const validation = KEELSON_VALIDATION || 'error';
  if (validation !== 'error' && validation !== 'warn')
    throw new NoAnswerError('KEELSON_VALIDATION must be error or warn');
  const timeoutSeconds = Number(KEELSON_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (!(timeoutSeconds > 0 && timeoutSeconds <= 86_400))
    throw new NoAnswerError('KEELSON_TIMEOUT must be a number of seconds, up to a day');
  // A relative path would be read from the repository.
  if (KEELSON_GUARD && !isAbsolute(KEELSON_GUARD)) throw new NoAnswerError('KEELSON_GUARD must be an absolute path');
  return { validation, timeoutSeconds, guard: KEELSON_GUARD || undefined };
}

/** An empty variable says nothing, as under the source hydrator. */
export function argocdFacts({ ARGOCD_APP_NAMESPACE, KUBE_VERSION, KUBE_API_VERSIONS }: Variables): StatedFacts {
  return {
    namespace: ARGOCD_APP_NAMESPACE || undefined,
    kubeVersion: KUBE_VERSION || undefined,
    apiVersions: KUBE_API_VERSIONS ? KUBE_API_VERSIONS.split(',') : undefined,
  };
}

/** A server's `v1.33.4-eks-1` as Argo CD writes it in KUBE_VERSION: `1.33.4`. */
export function asKubeVersionVariable(gitVersion: string | undefined): string | undefined {
  return gitVersion && parseVersion(gitVersion)?.numbers.join('.');
}
