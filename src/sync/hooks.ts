import type { KubeObject } from '../kube/object.ts';
import { listIn } from './options.ts';

/** The phases in which an object runs as a hook; none for an ordinary object. A hook never affects the sync status. */
export function hookPhases(object: KubeObject): string[] {
  const phases = listIn(object, 'argocd.argoproj.io/hook');
  // Helm 2's crd-install is the one Helm hook that Argo CD applies as an ordinary object.
  return phases.length > 0 ? phases : listIn(object, 'helm.sh/hook').filter((phase) => phase !== 'crd-install');
}

export function isHook(object: KubeObject): boolean {
  return hookPhases(object).length > 0;
}
