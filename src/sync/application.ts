import { groupKindOf, groupOf, type KubeObject, type Metadata } from '../kube/object.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../util/field-path.ts';
import { isObject } from '../util/json.ts';
import { prunesAutomatically } from './deletion.ts';

/** Where Argo CD's usual installations keep their Applications and argocd-cm. */
export const ARGOCD_NAMESPACES = ['argocd', 'openshift-gitops'];

/** An entry of an Application's `ignoreDifferences`. */
export type IgnoreRule = {
  group?: string;
  kind: string;
  name?: string;
  namespace?: string;
  jsonPointers?: string[];
  jqPathExpressions?: string[];
  managedFieldsManagers?: string[];
};

/** What an Application says about how its objects are compared and applied. */
export interface SyncPolicy {
  options: readonly string[];
  ignoreDifferences: readonly IgnoreRule[];
  /** Argo CD compares by a dry run on the server, and so knows its defaults. */
  serverSideDiff?: boolean;
  /** Argo CD starts a sync by itself, and only while the app is OutOfSync. */
  isAutomated?: boolean;
  /** Its automatic syncs leave what is no longer rendered. */
  prunesOnlyByHand?: boolean;
  /** The destination's. */
  namespace?: string;
  namespaceMetadata?: Pick<Metadata, 'labels' | 'annotations'> | undefined;
}

export function isApplication(object: KubeObject): boolean {
  return groupKindOf(object) === 'Application.argoproj.io';
}

/** Argo CD calls an Application outside its own namespace `NAMESPACE_NAME`. */
export function splitAppName(app: string): { namespace: string | undefined; name: string } {
  const [first, second] = app.split('_') as [string, string?];
  return second === undefined ? { namespace: undefined, name: first } : { namespace: first, name: second };
}

export function findApplication(objects: readonly KubeObject[], app: string): KubeObject | undefined {
  const { namespace, name } = splitAppName(app);
  const named = objects.filter((it) => isApplication(it) && it.metadata.name === name && it.spec !== undefined);
  if (namespace !== undefined) return named.find((it) => it.metadata.namespace === namespace);
  return named.find((it) => ARGOCD_NAMESPACES.includes(it.metadata.namespace ?? '')) ?? named[0];
}

export function policyOf(application: KubeObject): SyncPolicy {
  const ignoreDifferences = mapsAt(application, 'spec', 'ignoreDifferences').map((rule) => ({
    ...rule,
    kind: textAt(rule, 'kind'),
    jsonPointers: textsAt(rule, 'jsonPointers'),
    jqPathExpressions: textsAt(rule, 'jqPathExpressions'),
    managedFieldsManagers: textsAt(rule, 'managedFieldsManagers'),
  }));
  const syncPolicy = valueAt(application, ['spec', 'syncPolicy']);
  const [automated, managed] = ['automated', 'managedNamespaceMetadata'].map((key) => valueAt(syncPolicy, [key]));
  return {
    options: textsAt(syncPolicy, 'syncOptions'),
    ignoreDifferences,
    isAutomated: isObject(automated) && automated.enabled !== false,
    prunesOnlyByHand: prunesAutomatically(application) === false,
    namespace: textAt(application, 'spec', 'destination', 'namespace'),
    namespaceMetadata: isObject(managed) ? managed : undefined,
  };
}

export function rulesFor({ apiVersion, kind, metadata }: KubeObject, { ignoreDifferences }: SyncPolicy): IgnoreRule[] {
  return ignoreDifferences.filter(
    (rule) =>
      matchesGlob(groupOf(apiVersion), String(rule.group ?? '')) &&
      matchesGlob(kind, rule.kind) &&
      (!rule.name || rule.name === metadata.name) &&
      (!rule.namespace || rule.namespace === metadata.namespace),
  );
}

/** Ignored fields are then left alone by a sync, and not merely hidden from the diff. */
export function respectsIgnored({ options }: SyncPolicy): boolean {
  return options.includes('RespectIgnoreDifferences=true');
}

export function matchesGlob(text: string, glob: string): boolean {
  const [first = '', ...parts] = glob.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  const end = parts.reduce(
    (from, part) => (text.includes(part, from) ? text.indexOf(part, from) + part.length : Infinity),
    first.length,
  );
  return text.startsWith(first) && text.endsWith(last) && end <= text.length - last.length;
}
