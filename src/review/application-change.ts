import { sourcesOf, withoutLogin } from '../argocd/sources/spec.ts';
import { changeOf, type Change } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import type { KubeObject } from '../kube/object.ts';
import { textAt } from '../util/field-path.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import type { Pair } from './pairs.ts';

const LEFT_BEHIND = 'it moves to another cluster, and its objects stay behind in the old one';

/** What changes in an app's Application that its render does not show: its cluster, project, sync policy or revision. */
export function applicationChange(pair: Pair): Change[] {
  const [before, after] = applicationsOf(pair);
  const moves = changesCluster(pair);
  if (!before || !after || (isShownByParent(pair) && !moves)) return [];
  const fields = compareFields(settingsOf(before), settingsOf(after), undefined);
  return fields.length > 0 ? [changeOf(after, 'update', { fields, ...(moves && { notes: [LEFT_BEHIND] }) })] : [];
}

function isShownByParent({ head }: Pair): boolean {
  const { parent, lineage } = head!;
  // What an ApplicationSet generates is not in its parent's render.
  return parent !== undefined && lineage.at(-1) === parent.name && !(parent.rendered instanceof Error);
}

/** A name on one side and a server on the other may well be one cluster. */
export function changesCluster(pair: Pair): boolean {
  return ['name', 'server'].some((key) => {
    const [from, to] = applicationsOf(pair).map((it) => textAt(it, 'spec', 'destination', key).replace(/\/$/, ''));
    return from && to && from !== to;
  });
}

function applicationsOf({ base, head }: Pair): (KubeObject | undefined)[] {
  return [base, head].map((target) => target?.plan.application?.value);
}

/** Values and parameters are left out: the render shows what they do, and they may be secret. */
function settingsOf(application: KubeObject): JsonObject {
  const { metadata, spec } = application;
  const { source: _source, sources: written, ...rest } = isObject(spec) ? spec : {};
  const sources = sourcesOf(application).map((source) => ({
    repoURL: withoutLogin(textAt(source, 'repoURL')),
    targetRevision: textAt(source, 'targetRevision') || 'HEAD',
  }));
  return {
    metadata: { finalizers: metadata.finalizers ?? [] },
    spec: { ...rest, ...(written ? { sources } : { source: sources[0] ?? null }) },
  };
}
