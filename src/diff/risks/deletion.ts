import { lastApplied } from '../../kube/last-applied.ts';
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import { own, type Json } from '../../util/json.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { blocking } from './blocking.ts';

const STATEFUL_SET = 'StatefulSet.apps';
const RETENTION = 'persistentVolumeClaimRetentionPolicy';

const LOST_WITH: Record<string, string> = {
  Namespace: 'everything in it is deleted too',
  PersistentVolumeClaim: 'its volume is released, and erased unless the reclaim policy is Retain',
  PersistentVolume: 'the cluster loses its record of the storage, which may be erased',
  'CustomResourceDefinition.apiextensions.k8s.io': 'every object of its kind is deleted too',
};

/** What is lost with an object that is pruned, or deleted to be created again. */
export function dataLossOnDeletion(live: KubeObject, how: 'deleted' | 'deleted and created again'): RiskDetail[] {
  const loss = deletesClaims(live, 'whenDeleted')
    ? 'its retention policy deletes its claims too'
    : own(LOST_WITH, groupKindOf(live));
  return loss ? [blocking('data-loss', live, `it is ${how}, so ${loss}`)] : [];
}

/** Why it cannot be told whether a deletion loses data. */
export function uncertaintiesOfDeletion(live: KubeObject): string[] {
  const isUnknown = groupKindOf(live) === STATEFUL_SET && specOf(live) === undefined;
  return isUnknown ? ['only its metadata was read, so its retention policy may delete its claims unseen'] : [];
}

export function dataLossOnScaling({ before, after }: Prediction): RiskDetail[] {
  if (!deletesClaims(after, 'whenScaled')) return [];
  const [old, next] = [ordinalsOf(before), ordinalsOf(after)];
  const staying = Math.max(0, Math.min(old.end, next.end) - Math.max(old.start, next.start));
  const leaving = old.end - old.start - staying;
  if (leaving <= 0) return [];
  const message = `it loses ${leaving} of its pods, and its retention policy deletes their claims`;
  const to = `replicas=${next.end - next.start}${next.start === 0 ? '' : `,start=${next.start}`}`;
  return [blocking('data-loss', after, message, to)];
}

function deletesClaims(object: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean {
  if (groupKindOf(object) !== STATEFUL_SET) return false;
  const spec = specOf(object);
  return valueAt(spec, [RETENTION, when]) === 'Delete' && valueAt(spec, ['volumeClaimTemplates', 0]) !== undefined;
}

/** Of an object that is pruned a cluster gives only the metadata, where a client-side apply leaves a copy of the rest. */
function specOf(object: KubeObject): Json | undefined {
  return object.spec ?? lastApplied(object)?.spec;
}

function ordinalsOf({ spec }: KubeObject): { start: number; end: number } {
  const start = Number(valueAt(spec, ['ordinals', 'start']) ?? 0);
  return { start, end: start + Number(valueAt(spec, ['replicas']) ?? 1) };
}
