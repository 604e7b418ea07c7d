import type { RiskDetail } from '../change.ts';
import type { WriteMethod } from '../options.ts';
import type { Prediction } from '../predict.ts';
import { networkChanges } from './cluster-network.ts';
import { datastoreMoves } from './datastore.ts';
import { lossesByDeletion, lossesByScaling } from './deletion.ts';
import { restarts } from './restart.ts';
import { versionSkews } from './skew.ts';
import { versionMoves } from './versions.ts';

const CHECKS = [restarts, versionMoves, versionSkews, datastoreMoves, networkChanges, lossesByScaling];

/** What may hurt when an object that exists is written. */
export function risksOfUpdate(update: Prediction, method: WriteMethod): RiskDetail[] {
  return [
    ...CHECKS.flatMap((check) => check(update)),
    ...(method === 'recreate' ? lossesByDeletion(update.before, 'deleted and created again') : []),
  ];
}
