export const API_VERSION = 'argoproj.io/v1alpha1';
/** With it, deleting an Application deletes the app's objects. */
export const FINALIZER = 'resources-finalizer.argocd.argoproj.io';
/** Argo CD's own cluster, by both of its names. */
export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };
/** The `repoURL` of a root that names none. */
export const THIS_REPOSITORY = '.';
