// Whether an evaluation has an admission step. Without a policy, none of admission's code is loaded.
import type { KubeObject } from '../../kube/object.ts';
import { isPolicy, Policies } from '../../validate/admission/policies.ts';
import type { ClusterContext } from '../../validate/context.ts';
import { objectsOf, type RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import type { AdmissionStep } from './step.ts';
import type { SyncAdmission, SyncSources } from './sync.ts';

/** What `--policies` names. */
export async function givenPolicies(run: Run): Promise<KubeObject[]> {
  return run.options.policies?.length ? (await import('../../live/given-policies.ts')).readGivenPolicies(run) : [];
}

/** `given` is what `--policies` names. It outranks what other apps install, and the app's or file's own outrank both. */
export async function admissionWithoutLive(
  rendered: RenderedApp,
  given: readonly KubeObject[],
  cluster: ClusterContext,
): Promise<AdmissionStep | undefined> {
  const all = [...(rendered.policies ?? []), ...given, ...(rendered.unfinished ? [] : objectsOf(rendered))];
  if (!all.some(isPolicy)) return undefined;
  const { AdmissionStep } = await import('./step.ts');
  return AdmissionStep.for({
    ...cluster,
    policies: new Policies(all, { hasOtherApps: rendered.policies !== undefined }),
  });
}

export async function admissionOfSync(
  sources: SyncSources,
  cluster: ClusterContext,
): Promise<SyncAdmission | undefined> {
  const { desired, others, earlier, given, view, namespace } = sources;
  const lists = [desired, others, earlier, given, view.policies?.objects ?? view.objects];
  if (!namespace && !lists.some((objects) => objects.some(isPolicy))) return undefined;
  const { SyncAdmission } = await import('./sync.ts');
  return SyncAdmission.for(sources, cluster);
}
