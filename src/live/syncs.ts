import { applicationName } from '../app/app.ts';
import { NoAnswerError } from '../util/errors.ts';
import { objectsOf, withNamespace, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { LiveState, LiveView } from './state.ts';

/** What one Application syncs: an app, or all the plain files together. */
export interface Sync {
  /** Plain manifests have none unless it is stated. */
  name: string | undefined;
  parts: RenderedApp[];
}

/** Gives every object its namespace, and reads all that the syncs depend on. */
export async function readForSyncs(
  rendered: readonly RenderedApp[],
  state: LiveState,
  statedName: string | undefined,
  run: Run,
): Promise<{ syncs: Sync[]; view: LiveView }> {
  const all = rendered.map((desired) => withNamespace(desired, desired.facts.namespace ?? state.namespace));
  const plain = all.filter(({ app }) => !app);
  const syncs: Sync[] = [
    ...all.flatMap((desired) =>
      desired.app ? { name: statedName ?? applicationName(desired.app), parts: [desired] } : [],
    ),
    ...(plain.length > 0 ? [{ name: statedName, parts: plain }] : []),
  ];
  if (statedName !== undefined && syncs.length > 1) {
    throw new NoAnswerError('--app names one Application, and the input holds several', 'give one app at a time');
  }
  const view = await state.read(
    all.flatMap(objectsOf),
    syncs.flatMap(({ name }) => name ?? []),
  );
  for (const object of [...view.objects, ...(view.secretHolders ?? [])]) run.masker.addObject(object);
  return { syncs, view };
}
