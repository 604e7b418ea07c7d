import { own } from '../util/json.ts';
import { groupKindOf, type KubeObject } from './object.ts';

const TEMPLATE = ['spec', 'template'];

const POD_PATHS: Record<string, readonly string[]> = {
  Pod: [],
  ReplicationController: TEMPLATE,
  'DaemonSet.apps': TEMPLATE,
  'Deployment.apps': TEMPLATE,
  'ReplicaSet.apps': TEMPLATE,
  'StatefulSet.apps': TEMPLATE,
  'Job.batch': TEMPLATE,
  'CronJob.batch': ['spec', 'jobTemplate', ...TEMPLATE],
};

/** Where an object that runs pods describes them, with `metadata` and `spec`. */
export function podPathOf(object: KubeObject): readonly string[] | undefined {
  return own(POD_PATHS, groupKindOf(object));
}
