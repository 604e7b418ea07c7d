import { InputError, isError } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { writeManifests } from '../kube/write.ts';
import { flatMap } from '../util/group.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { Verdict } from './evaluate.ts';

export interface RenderResult extends Verdict {
  objects: KubeObject[];
  /** The objects as `keelson render` prints them. */
  readonly yaml: string;
}

/** The whole output, or an InputError: Argo CD would prune whatever a partial one left out. */
export async function checkRender(all: readonly RenderedApp[], validate: boolean, run: Run): Promise<RenderResult> {
  const verdict = validate
    ? await (await import('./evaluate.ts')).evaluate(all, run, { isRender: true })
    : { findings: all.flatMap((it) => it.findings), skipped: [] };
  if (verdict.findings.some(isError)) throw new InputError(verdict.findings);
  const objects = flatMap(all, objectsOf);
  return {
    objects,
    findings: run.report(verdict.findings),
    skipped: verdict.skipped,
    get yaml(): string {
      return writeManifests(objects);
    },
  };
}
