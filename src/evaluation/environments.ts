// What differs between two environments of the same apps.
import { changeBetween, pairObjects, type ObjectPair } from '../diff/between.ts';
import type { Change } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import { flatMap } from '../util/group.ts';
import { renderWhole } from '../workspace/render.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { clusterContexts } from './context.ts';
import { emptySkip } from './evaluate.ts';
import type { DiffResult } from './sync.ts';

/** The changes that lead from the environment `other` to the run's own. The result holds no secret. */
export async function diffEnvironments(path: string, other: string, run: Run): Promise<DiffResult> {
  const ours = await renderWhole(path, run);
  const theirs = await renderWhole(path, run.fork({ options: { env: other } }));
  const contextOf = clusterContexts(ours, run);
  // The same path gives the same apps and files, in the same order.
  const changes = flatMap([...ours.entries()], ([index, after]): Change[] => {
    const before = theirs[index]!;
    const { catalog } = contextOf([after]);
    return pairObjects(objectsOf(before), objectsOf(after)).map((pair) =>
      changeBetween(inOneNamespace(pair, before, after), catalog),
    );
  });
  return {
    changes: changes.map((change) => masked(change, run.masker)),
    findings: run.report([...ours, ...theirs].flatMap((it) => it.findings)),
    skipped: ours.flatMap((it, index) => (theirs[index]!.manifests.length === 0 ? emptySkip(it) : [])),
  };
}

/** That each object lies in its own app's namespace is no difference. */
function inOneNamespace({ before, after }: ObjectPair, from: RenderedApp, to: RenderedApp): ObjectPair {
  const namespace = after?.metadata.namespace;
  const isAtHome =
    namespace !== undefined && namespace === to.facts.namespace && before?.metadata.namespace === from.facts.namespace;
  return { after, before: before && isAtHome ? { ...before, metadata: { ...before.metadata, namespace } } : before };
}
