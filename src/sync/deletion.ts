// What Argo CD deletes: in a sync that prunes, and along with an Application. The two heed different options.
import { annotationOf, groupKindOf, type KubeObject } from '../kube/object.ts';
import { textAt, textsAt, valueAt } from '../util/field-path.ts';
import { own } from '../util/json.ts';
import { listIn, syncOptionsOf } from './options.ts';
import type { SettingKeys } from './settings.ts';

const CASCADING = /^resources-finalizer\.argocd\.argoproj\.io(\/(back|fore)ground)?$/;

/** Deleting this Application deletes its objects (CascadedDeletion). */
export function cascades(application: KubeObject): boolean {
  return textsAt(application, 'metadata', 'finalizers').some((it) => CASCADING.test(it));
}

/** `Prune=false` or `Delete=confirm`, and who says so, if that is the option in force. An object outranks its Application. */
export function optionInForce(
  option: `${'Prune' | 'Delete'}=${string}`,
  object: KubeObject,
  ofApplication: readonly string[] = [],
): string | undefined {
  const isSameKey = (it: string): boolean => it.startsWith(option.replace(/=.*/, '='));
  const stated = syncOptionsOf(object).find(isSameKey);
  if ((stated ?? ofApplication.find(isSameKey)) !== option) return undefined;
  return `${stated ? 'it' : 'its Application'} has ${option}`;
}

/** Why an object outlives its Application, if it does (shouldBeDeleted). `Prune=false` is no such reason. */
export function whyOutlives(object: KubeObject, application: KubeObject): string | undefined {
  if (!cascades(application)) return 'its Application has no resources finalizer';
  if (groupKindOf(object) === 'CustomResourceDefinition.apiextensions.k8s.io') return 'no CRD is deleted with an app';
  if (listIn(object, 'helm.sh/resource-policy').includes('keep')) return 'it has helm.sh/resource-policy: keep';
  return optionInForce('Delete=false', object, syncOptionsIn(application));
}

export function syncOptionsIn(application: KubeObject): string[] {
  return textsAt(application, 'spec', 'syncPolicy', 'syncOptions');
}

/** It protects a claim from `helm uninstall` and from the app's deletion, and is often taken to stop a prune too. */
export function isKeptOnDeletionOnly(object: KubeObject): boolean {
  return annotationOf(object, 'helm.sh/resource-policy') === 'keep' || syncOptionsOf(object).includes('Delete=false');
}

/** Whether Argo CD prunes without being asked to; undefined if it does not sync by itself. */
export function prunesAutomatically(application: KubeObject): boolean | undefined {
  const automated = valueAt(application, ['spec', 'syncPolicy', 'automated']);
  return automated && valueAt(automated, ['enabled']) !== false ? valueAt(automated, ['prune']) === true : undefined;
}

/** What an ApplicationSet may do to the Applications that it has made: sync, create-only, create-update or create-delete (DefaultPolicy). */
export function applicationsSyncOf(set: KubeObject, settings: SettingKeys): string {
  const ofController = own(settings, 'applicationsetcontroller.policy');
  const override = own(settings, 'applicationsetcontroller.enable.policy.override');
  const mayOverride = override ? override === 'true' : !ofController;
  return (mayOverride && textAt(set, 'spec', 'syncPolicy', 'applicationsSync')) || ofController || 'sync';
}
