import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { restarts } from './restart.ts';

/** What may hurt when an object is written. */
export function risksOfUpdate(update: Prediction): RiskDetail[] {
  return restarts(update);
}
