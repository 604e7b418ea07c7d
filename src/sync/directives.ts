// Argo CD compares its directives letter by letter, and passes over one that it does not know.
// A later Argo CD may know more, so only a word that is nearly one of these is a slip.
import type { Problem } from '../findings/finding.ts';
import { annotationOf, groupOf, type KubeObject } from '../kube/object.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, own } from '../util/json.ts';
import { didYouMean, nearest } from '../util/suggest.ts';
import { listIn } from './options.ts';

const PREFIX = 'argocd.argoproj.io/';
const switches = (names: string): string[] => names.split(' ').flatMap((it) => [`${it}=true`, `${it}=false`]);

const SYNC_OPTIONS = [
  ...switches('ApplyOutOfSyncOnly ClientSideApplyMigration CreateNamespace Delete FailOnSharedResource Force Prune'),
  ...switches('PruneLast Replace RespectIgnoreDifferences ServerSideApply SkipDryRunOnMissingResource Validate'),
  'Delete=confirm',
  'Prune=confirm',
  ...['background', 'foreground', 'orphan'].map((it) => `PrunePropagationPolicy=${it}`),
];
/** The annotations that hold a list of words. */
const WORDS: Record<string, string[]> = {
  hook: ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete', 'Skip'],
  'hook-delete-policy': ['BeforeHookCreation', 'HookSucceeded', 'HookFailed'],
  'sync-options': SYNC_OPTIONS,
  'compare-options': ['IgnoreExtraneous', ...switches('IncludeMutationWebhook ServerSideDiff')],
};
const OF_SYNC = [...Object.keys(WORDS), 'sync-wave'];
const NAMES = [
  OF_SYNC,
  ['application-set-refresh', 'client-side-apply-migration-manager', 'deletion-approved', 'hydrate'],
  ['ignore-default-links', 'ignore-healthcheck', 'ignore-resource-updates', 'ignore-restart-policy'],
  ['installation-id', 'managed-by-url', 'manifest-generate-paths', 'refresh', 'skip-reconcile', 'tracking-id'],
].flat();
/** What an ApplicationSet or another tool has yet to fill in. */
const VARIABLE = /\{\{|\$[{(]/;

/** Warnings for Argo CD's annotations on an object, and for the sync options of an Application or an ApplicationSet. */
export function directiveSlips(object: KubeObject): Problem[] {
  const { annotations } = object.metadata;
  const keys = Object.keys(isObject(annotations) ? annotations : {}).filter((key) => /^argo[^/]*\//i.test(key));
  return [...keys.flatMap((key) => annotationSlips(object, key)), ...syncPolicySlips(object)];
}

function annotationSlips(object: KubeObject, key: string): Problem[] {
  const path = ['metadata', 'annotations', key];
  const name = key.slice(key.indexOf('/') + 1);
  if (!key.startsWith(PREFIX)) return OF_SYNC.includes(name) ? slip(path, key, `did you mean ${PREFIX}${name}?`) : [];
  const meant = NAMES.includes(name) ? undefined : nearest(name, NAMES);
  if (meant) return slip(path, key, `did you mean ${PREFIX}${meant}?`);
  const text = annotationOf(object, key) ?? '';
  if (VARIABLE.test(text)) return [];
  if (name === 'sync-wave') return /^([+-]?\d+)?$/.test(text) ? [] : slip(path, 'this wave', 'write a whole number');
  return listIn(object, key).flatMap((word) => slip(path, word, correctionOf(word, own(WORDS, name) ?? [])));
}

function syncPolicySlips(object: KubeObject): Problem[] {
  if (groupOf(object.apiVersion) !== 'argoproj.io') return [];
  const path = [...(object.kind === 'ApplicationSet' ? ['spec', 'template'] : []), 'spec', 'syncPolicy', 'syncOptions'];
  const options = valueAt(object, path);
  return (Array.isArray(options) ? options : []).flatMap((word, index) =>
    typeof word === 'string' && !VARIABLE.test(word)
      ? slip([...path, index], word, correctionOf(word, SYNC_OPTIONS))
      : [],
  );
}

function correctionOf(word: string, known: readonly string[]): string | undefined {
  if (known.includes(word)) return undefined;
  // Such as `CreateNamespace`, `Prune: false`, or two options in one.
  const [name] = /^\w*/.exec(word)!;
  const example = /^\w+=\w+$/.test(word) ? undefined : known.find((it) => it.startsWith(`${name}=`));
  return didYouMean(word, known) ?? (example && `write each option by itself, as in ${example}`);
}

function slip(path: FieldPath, what: string, hint: string | undefined): Problem[] {
  const message = `Argo CD does not understand ${what}`;
  return hint ? [{ rule: 'argocd-directive', severity: 'warning', path, message, hint }] : [];
}
