import { textAt } from '../../util/field-path.ts';
import { own } from '../../util/json.ts';
import type { ApplicationContext } from './source.ts';
import { destinationOf } from './spec.ts';

/** Argo CD's `Env.Envsubst`. The commit is not known before the merge, so both sides get the same placeholder. */
export function envsubst(text: string, { name, source, application }: ApplicationContext): string {
  const variables: Record<string, string> = {
    ARGOCD_APP_NAME: name,
    ARGOCD_APP_NAMESPACE: destinationOf(application) ?? '',
    ARGOCD_APP_PROJECT_NAME: textAt(application.value, 'spec', 'project'),
    ARGOCD_APP_SOURCE_PATH: textAt(source, 'path'),
    ARGOCD_APP_SOURCE_REPO_URL: textAt(source, 'repoURL'),
    ARGOCD_APP_SOURCE_TARGET_REVISION: textAt(source, 'targetRevision'),
    ARGOCD_APP_REVISION: 'a'.repeat(40),
    ARGOCD_APP_REVISION_SHORT: 'a'.repeat(7),
    ARGOCD_APP_REVISION_SHORT_8: 'a'.repeat(8),
  };
  return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
    const key = braced ?? bare;
    return key === undefined ? '$' : (own(variables, key) ?? '');
  });
}
