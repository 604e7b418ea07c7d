import { groupKindOf } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import { isEqual } from '../../util/json.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';

const ROLLING_KINDS = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps']);
const TEMPLATE = ['spec', 'template'];

export function restarts({ before, after }: Prediction): RiskDetail[] {
  if (!ROLLING_KINDS.has(groupKindOf(after)) || isEqual(valueAt(before, TEMPLATE), valueAt(after, TEMPLATE))) return [];
  const waits = valueAt(after, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
  const message = `the pod template changes, so ${waits ? 'each pod changes when it is next deleted' : 'its pods are replaced'}`;
  return [{ risk: 'restart', message, blocks: false }];
}
