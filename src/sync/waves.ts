// The order of a sync: by phase, and then by wave. Follows syncTasks and syncwaves.Wave in gitops-engine.
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { own } from '../util/json.ts';
import { hasSyncOption, hookPhases } from './options.ts';

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

const PHASES = ['PreSync', 'Sync', 'PostSync'];
const HELM_PHASES: Record<string, string> = {
  'pre-install': 'PreSync',
  'pre-upgrade': 'PreSync',
  'post-install': 'PostSync',
  'post-upgrade': 'PostSync',
};

/** The objects of one step are applied together, and must all be healthy before the next step starts. */
export interface Step {
  phase: string;
  wave: number;
}

/** The first step that applies an object. Undefined for a hook that a successful sync does not run. */
export function stepOf(object: KubeObject): Step | undefined {
  const named = hookPhases(object).map((it) => own(HELM_PHASES, it) ?? it);
  const phase = named.length === 0 ? 'Sync' : PHASES.find((it) => named.includes(it));
  const wave = [SYNC_WAVE, 'helm.sh/hook-weight']
    .map((key) => annotationOf(object, key) ?? '')
    .find((text) => /^[+-]?\d+$/.test(text));
  return phase === undefined ? undefined : { phase, wave: Number(wave ?? 0) };
}

/** The step that prunes each left-over object. Their waves run in reverse, and PruneLast comes after all of the Sync phase. */
export function pruneSteps(
  leftOver: readonly KubeObject[],
  applied: readonly Step[],
  options: readonly string[] = [],
): Map<KubeObject, Step> {
  const waveOf = (object: KubeObject): number => stepOf(object)?.wave ?? 0;
  const waves = [...new Set(leftOver.map(waveOf))].sort((a, b) => a - b);
  const last = applied.reduce(
    (most, { phase, wave }) => (phase === 'Sync' ? Math.max(most, wave) : most),
    Math.max(0, waves.at(-1) ?? 0),
  );
  return new Map(
    leftOver.map((object) => {
      const isLast = options.includes('PruneLast=true') || hasSyncOption(object, 'PruneLast=true');
      return [object, { phase: 'Sync', wave: isLast ? last + 1 : waves.at(-1 - waves.indexOf(waveOf(object)))! }];
    }),
  );
}

export function compareSteps(a: Step, b: Step): number {
  return PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.wave - b.wave;
}
