// What Argo CD itself refuses in a sync, although the API server would take each object.
import type { Change } from '../../diff/change.ts';
import { appliesServerSide, type DiffOptions } from '../../diff/options.ts';
import { otherOwner } from '../../diff/risks/adopt.ts';
import { isError, withoutExcerpt, type Finding, type Problem } from '../../findings/finding.ts';
import { byIdentity, counterpartIn, identityOf, type KubeObject, type Manifest } from '../../kube/object.ts';
import { about, refKey } from '../../kube/reference.ts';
import type { SchemaCatalog } from '../../schema/catalog.ts';
import { isCrd } from '../../schema/crd.ts';
import { prunesAutomatically, syncOptionsIn } from '../../sync/deletion.ts';
import { isSkipped, isSyncTask } from '../../sync/hooks.ts';
import { isHook } from '../../sync/options.ts';
import { isPartial } from '../../sync/ownership.ts';
import { formatPath, mapsAt, textAt, valueAt } from '../../util/field-path.ts';
import { errorsIn } from '../../validate/validate.ts';
import { hasOwnNamespace, objectsOf, type RenderedApp } from '../../workspace/rendered.ts';
import { findingFor } from '../../yaml/sourced.ts';
import { projectProblems, type ProjectState } from './projects.ts';

/** An Application with what it renders, on one side of a change. */
export interface RenderedApplication extends ProjectState {
  application: Manifest;
  parts: readonly RenderedApp[];
}

/** What both sides are judged against. */
export interface RefusalContext extends DiffOptions {
  live: readonly KubeObject[];
  isExcluded: (object: KubeObject) => boolean;
}

/** Those about the Application as a whole name no object. */
export async function refusalsOf(rendered: RenderedApplication, context: RefusalContext): Promise<Finding[]> {
  const { application, parts } = rendered;
  const { catalog, isExcluded } = context;
  const live = byIdentity(context.live);
  const oldCatalog = catalogBeforeSync(parts.flatMap(objectsOf), live, catalog);
  const project = projectProblems(application, rendered);
  const findings = project.ofApplication.map((problem) => placedAt(application, problem));

  for (const { app, manifests } of parts) {
    for (const manifest of manifests.filter(({ value }) => !isExcluded(value) && isSyncTask(value))) {
      const object = manifest.value;
      const isNamespaced = catalog.find(object.apiVersion, object.kind)?.namespaced;
      const counterpart = isHook(object) ? undefined : counterpartIn(live, object);
      const problems =
        isNamespaced && !app && lacksNamespace(manifest, application.value)
          ? [NO_NAMESPACE]
          : project.ofObject({ object, isNamespaced });
      if (counterpart) problems.push(...sharedProblems(counterpart, application.value, context));
      if (counterpart && oldCatalog) problems.push(...(await newFieldProblems(object, oldCatalog, context)));
      findings.push(...problems.map((it) => ({ ...placedAt(manifest, it), ...about(object, isNamespaced) })));
    }
  }
  return findings;
}

/** An app that renders nothing is stopped by the plugin, or else by an automatic sync, for which hooks do not count (autoSync). */
export function emptyAppRefusals({ application, parts }: RenderedApplication, changes: readonly Change[]): Finding[] {
  const objects = parts.flatMap(objectsOf);
  if (objects.some((it) => !isHook(it) || isSkipped(it)) || parts.some(({ omissions }) => omissions?.length)) return [];
  const { value } = application;
  const refusal = (path: string[], message: string, hint: string): Finding[] => [
    placedAt(application, { rule: 'empty-app', path: ['spec', ...path], message, hint }),
  ];
  const usesPlugin = [valueAt(value, ['spec', 'source']), ...mapsAt(value, 'spec', 'sources')].some((source) =>
    valueAt(source, ['plugin']),
  );
  if (usesPlugin && objects.length === 0 && parts.some(({ app }) => app && !app.settings.value.allowEmpty))
    return refusal(
      ['source'],
      'the app renders no object, so the plugin fails',
      'set allowEmpty: true in keelson.yaml',
    );
  const allowsEmpty = valueAt(value, ['spec', 'syncPolicy', 'automated', 'allowEmpty']) === true;
  if (!prunesAutomatically(value) || allowsEmpty || changes.length === 0) return [];
  return refusal(
    ['syncPolicy', 'automated'],
    `the app renders ${objects.length > 0 ? 'only hooks' : 'no object'}, and an automatic sync refuses to prune everything`,
    'set allowEmpty: true there, or remove the Application',
  );
}

/** The changes, with each object that an error is about rejected. A deletion stays one. */
export function rejectRefused(changes: readonly Change[], findings: readonly Finding[]): Change[] {
  const errors = new Map(findings.filter(isError).flatMap((it) => (it.ref ? [[refKey(it.ref), it]] : [])));
  return changes.map((change) => {
    const error = errors.get(refKey(change));
    if (!error || change.action === 'rejected' || change.action === 'delete') return change;
    return { ...change, action: 'rejected', reason: error.message, ...(error.hint && { hint: error.hint }) };
  });
}

/** Without an excerpt: the line may hold a whole Secret, a generator or a chart's values. */
export function placedAt(manifest: Manifest, problem: Problem): Finding {
  return withoutExcerpt(findingFor(manifest, problem));
}

const NO_NAMESPACE: Problem = {
  rule: 'missing-namespace',
  path: ['metadata'],
  part: 'key',
  message: "it names no namespace, and neither does its Application's destination",
  hint: 'set metadata.namespace, or spec.destination.namespace in the Application',
};

/** A snapshot's Application has no destination at all. */
function lacksNamespace(manifest: Manifest, application: KubeObject): boolean {
  const destination = valueAt(application, ['spec', 'destination']);
  return destination !== undefined && !textAt(destination, 'namespace') && !hasOwnNamespace(manifest);
}

function sharedProblems(live: KubeObject, application: KubeObject, { tracking, deletions }: RefusalContext): Problem[] {
  if (!tracking || !syncOptionsIn(application).includes('FailOnSharedResource=true')) return [];
  const owner = otherOwner(live, tracking);
  if (!owner || owner === tracking.app || deletions?.whyDeletedFirst?.(live)) return [];
  const message = `Argo CD tracks it for the app ${owner}, so FailOnSharedResource=true fails the sync`;
  const hint = 'render it in one app only; to take it over, sync once without that option';
  return [{ rule: 'shared-object', path: ['metadata', 'name'], message, hint }];
}

/** The schemas while the cluster still has its old CRDs. Undefined if the sync writes none of those. */
function catalogBeforeSync(
  desired: readonly KubeObject[],
  live: ReadonlyMap<string, KubeObject>,
  catalog: SchemaCatalog,
): SchemaCatalog | undefined {
  const old = desired.filter(isCrd).flatMap((crd) => live.get(identityOf(crd)) ?? counterpartIn(live, crd) ?? []);
  return old.length > 0 ? catalog.withCrds(old) : undefined;
}

/** Argo CD compares before it syncs, so no wave brings the new CRD in time. */
async function newFieldProblems(object: KubeObject, old: SchemaCatalog, options: DiffOptions): Promise<Problem[]> {
  const isComparedByServer = appliesServerSide(object, options) || options.policy?.serverSideDiff;
  if (!isComparedByServer || isPartial(object) || !old.find(object.apiVersion, object.kind)?.custom) return [];
  const unknownIn = async (catalog: SchemaCatalog): Promise<Problem[]> =>
    (await errorsIn(object, { catalog })).filter(({ rule }) => rule === 'unknown-field');
  const unknown = await unknownIn(old);
  const stillUnknown = new Set(unknown.length > 0 ? (await unknownIn(options.catalog)).map(pathOf) : []);
  return unknown
    .filter((it) => !stillUnknown.has(pathOf(it)))
    .map((it) => ({
      ...it,
      rule: 'crd-first',
      message: `the cluster's CRD has no ${pathOf(it)} yet, so Argo CD fails to compare the object`,
      hint: 'merge and sync the CRD first, and use the field in a later change',
    }));
}

function pathOf({ path }: Problem): string {
  return formatPath(path);
}
