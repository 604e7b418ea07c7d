import { annotationOf, type KubeObject } from '../kube/object.ts';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** As Argo CD spells it, such as `Prune=false`. Case matters. */
export type SyncOption = `${string}=${string}`;

/** The object's own sync options, without those of its Application. */
export function syncOptionsOf(object: KubeObject): string[] {
  return listIn(object, SYNC_OPTIONS);
}

export function hasSyncOption(object: KubeObject, option: SyncOption): boolean {
  return syncOptionsOf(object).includes(option);
}

/** A comma-separated annotation, read as Argo CD reads one: trimmed, without empty or repeated items. */
export function listIn(object: KubeObject, annotation: string): string[] {
  const items = annotationOf(object, annotation)
    ?.split(',')
    .map((item) => item.trim());
  return items ? [...new Set(items)].filter((item) => item !== '') : [];
}
