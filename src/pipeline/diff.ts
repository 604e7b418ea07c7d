import type { Change } from '../diff/change.ts';
import { diffObjects } from '../diff/diff.ts';
import { InputError, isError, type Finding } from '../manifest/finding.ts';
import type { Masker } from '../manifest/masker.ts';
import { describeObject } from '../manifest/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { check, crdsOf, type Verdict } from './check.ts';
import { objectsOf, withNamespace } from './desired.ts';
import { openLiveState } from './live-state.ts';
import type { ClusterOptions, InputOptions } from './options.ts';
import { renderPath } from './render.ts';
import { Run } from './run.ts';

export interface DiffOptions extends InputOptions, ClusterOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
  /** A file of live objects, which stands for the whole cluster. */
  live?: string | undefined;
  /** Predicts a forced server-side apply instead of a client-side one. */
  serverSide?: boolean | undefined;
}

export interface DiffResult extends Verdict {
  /** Every object, changed or not. */
  changes: Change[];
}

/** What a sync would do. Throws an InputError if the input cannot be rendered; an invalid object is `rejected`. */
export function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return Run.start(options, async (run) => {
    const rendered = await renderPath(options.path ?? '.', run);
    const unrenderable = rendered.flatMap((desired) => desired.findings);
    if (unrenderable.some(isError)) throw new InputError(unrenderable);

    const state = await openLiveState(rendered, options, run);
    try {
      const all = rendered.map((desired) => withNamespace(desired, desired.facts.namespace ?? state.namespace));
      const desired = all.flatMap(objectsOf);
      const live = await state.read(desired);
      for (const object of live) run.masker.addObject(object);

      const verdict = await check(all, run);
      const findings = run.report(verdict.findings);
      const catalog = loadCatalog(all[0]?.facts.kubeVersion).withCrds(crdsOf(all));
      const { changes, skipped } = await diffObjects(desired, live, {
        catalog,
        serverSide: options.serverSide ?? false,
      });
      return {
        changes: rejectInvalid(changes, findings).map((change) => masked(change, run.masker)),
        skipped: [...verdict.skipped, ...skipped],
        findings,
      };
    } finally {
      state.close();
    }
  });
}

function rejectInvalid(changes: readonly Change[], findings: readonly Finding[]): Change[] {
  const firstErrors = new Map(
    findings
      .filter(isError)
      .reverse()
      .map((finding) => [finding.object, finding]),
  );
  return changes.map((change) => {
    const { apiVersion, kind, name, namespace } = change;
    const error = firstErrors.get(describeObject({ apiVersion, kind, metadata: { name, namespace: namespace ?? '' } }));
    return error
      ? { ...change, action: 'rejected', reason: [error.field, error.message].filter(Boolean).join(': ') }
      : change;
  });
}

function masked(change: Change, masker: Masker): Change {
  const fields = change.fields.map((field) => ({
    ...field,
    ...(field.from !== undefined && { from: masker.value(field.from) }),
    ...(field.to !== undefined && { to: masker.value(field.to) }),
  }));
  return { ...change, fields };
}
