import { groupKindOf } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import { isEqual } from '../../util/json.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { networkChanges } from './cluster-network.ts';
import { datastoreMoves } from './datastore.ts';
import { dataLossOnDeletion, dataLossOnScaling } from './deletion.ts';
import { versionSkews } from './skew.ts';
import { versionMoves } from './versions.ts';

const ROLLING_KINDS = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps']);
const TEMPLATE = ['spec', 'template'];
const CHECKS = [restarts, versionMoves, versionSkews, datastoreMoves, networkChanges, dataLossOnScaling];

/** What may hurt when an object that exists is written. With a `cause`, it is deleted and created again for that. */
export function risksOfUpdate(update: Prediction, cause?: string): RiskDetail[] {
  const risks = CHECKS.flatMap((check) => check(update));
  if (cause === undefined) return risks;
  const stopsPods = ROLLING_KINDS.has(groupKindOf(update.after)) && !risks.some(({ risk }) => risk === 'restart');
  return [
    { risk: 'recreate', message: `${cause}, so it is deleted and created again`, blocks: false },
    ...(stopsPods ? [{ risk: 'restart', message: 'its pods are deleted with it', blocks: false } as const] : []),
    ...risks,
    ...dataLossOnDeletion(update.before, 'deleted and created again'),
  ];
}

function restarts({ before, after }: Prediction): RiskDetail[] {
  if (!ROLLING_KINDS.has(groupKindOf(after)) || isEqual(valueAt(before, TEMPLATE), valueAt(after, TEMPLATE))) return [];
  const waits = valueAt(after, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
  const message = `the pod template changes, so ${waits ? 'each pod changes when it is next deleted' : 'its pods are replaced'}`;
  return [{ risk: 'restart', message, blocks: false }];
}
