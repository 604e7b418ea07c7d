import { sourcesOf, withoutLogin } from '../argocd/sources/spec.ts';
import { changeOf, withNote, type Change } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { SourceText } from '../files/source-text.ts';
import { LAST_APPLIED } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { clusterOf } from '../repository/shared-objects.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isEqual, isObject, pick, type JsonObject } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';
import type { RenderedBy } from './other-apps.ts';
import type { Pair } from './pairs.ts';
import { compareValues } from './unrendered.ts';

const LEFT_BEHIND = 'it moves to another cluster, and its objects stay behind in the old one';

/**
 * What changes in an app's Application that its render does not show: its metadata, cluster, project, sync policy or revision.
 * Of an app that is not rendered, that is also all that its sources say.
 */
export function applicationChange(pair: Pair, isRendered = true): Change[] {
  const [before, after] = applicationsOf(pair);
  const moves = changesCluster(pair);
  if (!before || !after || (isShownByParent(pair) && !moves)) return [];
  const fields = [
    ...compareValues(besideSpec(before), besideSpec(after)),
    ...(isRendered
      ? compareFields(settingsOf(before, versionsOf), settingsOf(after, versionsOf), undefined)
      : compareValues(settingsOf(before, withParsedValues), settingsOf(after, withParsedValues))),
  ];
  return fields.length > 0 ? [changeOf(after, 'update', { fields, ...(moves && { notes: [LEFT_BEHIND] }) })] : [];
}

/** The same for a new app that takes its objects from one that is removed. */
export function changeOnRename(pair: Pair, arrivals: readonly RenderedBy[]): Change[] {
  const former = pair.base ? undefined : arrivals.find((it) => !it.pair.head)?.pair.base;
  if (!former) return [];
  return applicationChange({ ...pair, base: former }).map((it) =>
    withNote(it, `compared with ${former.name}, whose objects it takes`),
  );
}

/** Says `why` an Application that no parent shows is deleted and made again. `changes` are those of `applicationChange`. */
export function withReplacement(changes: Change[], pair: Pair, why: string | undefined): Change[] {
  if (!why || pair.base!.parent) return changes;
  const [change = changeOf(applicationsOf(pair)[1]!, 'update')] = changes;
  return [withNote(change, `${why}, which is then made again`)];
}

/** What changes in an ApplicationSet whose apps are not known, unless its parent shows that. */
export function applicationSetChange(pair: Pair): Change[] {
  const [before, after] = [pair.base?.applicationSet, pair.head?.applicationSet];
  if (!before || !after || isShownByParent(pair)) return [];
  const shown = ({ spec }: KubeObject): JsonObject => {
    const template = valueAt(spec, ['template']);
    if (!isObject(spec) || !isObject(template)) return { spec: spec ?? null };
    const { spec: own } = settingsOf({ metadata: {}, ...template } as KubeObject, withParsedValues);
    return { spec: { ...spec, template: { ...template, spec: own! } } };
  };
  const fields = compareValues({ ...besideSpec(before), ...shown(before) }, { ...besideSpec(after), ...shown(after) });
  return fields.length > 0 ? [changeOf(after, 'update', { fields })] : [];
}

/** kubectl's annotation repeats the values, and an `operation` may too. */
export function besideSpec({ metadata, operation }: KubeObject): JsonObject {
  const { namespace, finalizers = [], labels, annotations } = metadata;
  return {
    metadata: {
      ...(namespace && { namespace }),
      finalizers,
      labels: labels ?? {},
      annotations: pick(annotations, (key) => key !== LAST_APPLIED),
    },
    ...(operation && {
      operation: { sync: pick(valueAt(operation, ['sync']), (key) => !/^(sources?|manifests)$/.test(key)) },
    }),
  };
}

function isShownByParent({ head }: Pair): boolean {
  const { parent, lineage } = head!;
  // What an ApplicationSet generates is not in its parent's render.
  return parent !== undefined && lineage.at(-1) === parent.name && !(parent.rendered instanceof Error);
}

/** A name on one side and a server on the other may well be one cluster, unless the name's server is known. */
export function changesCluster(pair: Pair): boolean {
  const applications = applicationsOf(pair);
  for (const key of ['name', 'server']) {
    const [from, to] = applications.map((it) => textAt(it, 'spec', 'destination', key).replace(/\/$/, ''));
    if (from && to) return from !== to;
  }
  if (applications.includes(undefined)) return false;
  const servers = [pair.base!, pair.head!].map(clusterOf);
  return servers[0] !== servers[1] && servers.every((it) => it?.includes('://'));
}

/** Whether the same objects may be synced in another way, as under another sync policy. */
export function editsSettings(pair: Pair): boolean {
  const [before, after] = applicationsOf(pair).map((it) => it && settingsOf(it, () => ({})));
  return !isEqual(before, after);
}

export function editsSources(pair: Pair): boolean {
  const [before, after] = applicationsOf(pair);
  return before !== undefined && after !== undefined && !isEqual(sourcesOf(before), sourcesOf(after));
}

function applicationsOf({ base, head }: Pair): (KubeObject | undefined)[] {
  return [base, head].map((app) => (app?.isRoot ? undefined : app?.plan.application?.value));
}

/** Values and parameters are left out: the render shows what they do, and they may be secret. */
function revisionOf(source: JsonObject): JsonObject {
  return {
    repoURL: withoutLogin(textAt(source, 'repoURL')),
    targetRevision: textAt(source, 'targetRevision') || 'HEAD',
  };
}

/** The render is by your own kustomize, whichever version the source asks for. */
function versionsOf(source: JsonObject): JsonObject {
  const version = textAt(source, 'kustomize', 'version');
  return { ...revisionOf(source), ...(version && { kustomize: { version } }) };
}

/** `helm.values` is text, which is compared key by key if it parses. */
function withParsedValues(source: JsonObject): JsonObject {
  const values = readYaml(new SourceText('', textAt(source, 'helm', 'values')), 'kubectl').documents[0]?.value;
  const helm = isObject(values) && isObject(source.helm) && { helm: { ...source.helm, values } };
  return { ...source, ...revisionOf(source), ...helm };
}

function settingsOf(application: KubeObject, shown: (source: JsonObject) => JsonObject): JsonObject {
  const { spec } = application;
  const { source: _source, sources: written, ...rest } = isObject(spec) ? spec : {};
  const sources = sourcesOf(application).map(shown);
  return {
    spec: { ...rest, ...(written ? { sources } : { source: sources[0] ?? null }) },
  };
}
