// When a hook runs, and when Argo CD deletes it. Follows the package sync/hook of gitops-engine.
import type { KubeObject } from '../kube/object.ts';
import { hookPhases, isHook, listIn } from './options.ts';

type DeletePolicy = 'BeforeHookCreation' | 'HookSucceeded' | 'HookFailed';

const SYNC_PHASES = ['PreSync', 'pre-install', 'pre-upgrade', 'Sync', 'PostSync', 'post-install', 'post-upgrade'];

const HELM_POLICIES: Record<DeletePolicy, string> = {
  BeforeHookCreation: 'before-hook-creation',
  HookSucceeded: 'hook-succeeded',
  HookFailed: 'hook-failed',
};

/** Every full sync runs it, which is not so for a test, or a hook for a failure or a deletion. */
export function runsInSync(hook: KubeObject): boolean {
  return hookPhases(hook).some((phase) => SYNC_PHASES.includes(phase));
}

/** Argo CD checks its kind and its project before any sync starts. A test or a hook for a deletion is not looked at. */
export function isSyncTask(object: KubeObject): boolean {
  return !isHook(object) || runsInSync(object) || hookPhases(object).includes('SyncFail');
}

/** Argo CD neither applies nor prunes it. */
export function isSkipped(object: KubeObject): boolean {
  return hookPhases(object).join() === 'Skip';
}

/** A hook that states no policy has BeforeHookCreation. */
export function hasDeletePolicy(hook: KubeObject, policy: DeletePolicy): boolean {
  const [own, helm] = [
    listIn(hook, 'argocd.argoproj.io/hook-delete-policy'),
    listIn(hook, 'helm.sh/hook-delete-policy'),
  ];
  const stated = Object.entries(HELM_POLICIES).filter(([name, inHelm]) => own.includes(name) || helm.includes(inHelm));
  return stated.length === 0 ? policy === 'BeforeHookCreation' : stated.some(([name]) => name === policy);
}

/** A successful sync leaves it in the cluster. */
export function outlivesSync(hook: KubeObject): boolean {
  return runsInSync(hook) && !hasDeletePolicy(hook, 'HookSucceeded');
}
