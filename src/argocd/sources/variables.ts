import { NOT_A_LITERAL } from '../../secrets/credential-names.ts';
import { HIDDEN, type Masker } from '../../secrets/masker.ts';
import { MIN_SECRET_LENGTH } from '../../secrets/search.ts';
import { mapsAt, textAt } from '../../util/field-path.ts';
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

/**
 * The secret parameters as they are written. A render sees them only after Argo CD has taken `$word` for a variable,
 * and helm a backslash for an escape. What is left may be too short to tell, and then counts as secret.
 */
export function alteredSecrets(context: ApplicationContext, masker: Masker): string[] {
  const { source } = context;
  const variables = ['extVars', 'tlas'].flatMap((key) => mapsAt(source, 'directory', 'jsonnet', key));
  return [...mapsAt(source, 'helm', 'parameters'), ...variables]
    .map((it) => textAt(it, 'value'))
    .filter((written) => /[$\\]/.test(written) && !NOT_A_LITERAL.test(written))
    .filter((written) => {
      const passed = envsubst(written, context);
      const forms = [passed, passed.replace(/\\(.)/g, '$1')];
      const isMostlyLost = passed.length < MIN_SECRET_LENGTH && written.length - passed.length >= MIN_SECRET_LENGTH;
      return isMostlyLost || forms.some((it) => masker.text(it) === HIDDEN);
    });
}
