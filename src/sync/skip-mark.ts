/** Argo CD passes over a file that holds this anywhere. */
export const SKIP_MARK = '+argocd:skip-file-rendering';
