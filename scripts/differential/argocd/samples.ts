// The model-written objects that generated scenarios are made of, each with what may happen to it.
import type { KubeObject } from '../../../src/kube/object.ts';
import type { JsonObject } from '../../../src/util/json.ts';
import {
  claim,
  configMap,
  deployment,
  job,
  object,
  roleBinding,
  service,
  widget,
  widgetDefinition,
} from './manifests.ts';
import type { Drift } from './scenario.ts';

export interface Sample {
  object: KubeObject;
  /** Its CRD. */
  definition?: KubeObject;
  /** Merge patches that leave it valid. */
  edits: JsonObject[];
  /** One that the server refuses as an update. */
  immutable?: JsonObject;
  /** What someone else may do to it, and the field that an Application would ignore for that. */
  drift?: { patch: JsonObject; pointer: string };
  /** What the controllers of a whole cluster would have done to it by the second sync. */
  settled?: Drift[];
}

const LABELLED = { metadata: { labels: { tier: 'gold' } } };
const RBAC = 'rbac.authorization.k8s.io';
const NEW_IMAGE = { image: 'registry.example.com/shop:1.1.0' };
const specOf = ({ spec }: KubeObject): JsonObject => ({ spec: spec! });
const reading = (...resources: string[]): JsonObject => ({ rules: [{ apiGroups: [''], resources, verbs: ['get'] }] });

export const SAMPLES: Sample[] = [
  {
    object: configMap('theme', { colour: 'red', font: 'serif' }),
    edits: [{ data: { colour: 'blue' } }, { data: { font: null } }, LABELLED],
    drift: { patch: { data: { colour: 'green', size: 'large' } }, pointer: '/data/colour' },
  },
  {
    object: object('v1', 'Secret', 'login', { stringData: { user: 'service account', token: 'first value' } }),
    edits: [{ stringData: { user: 'other account' } }, LABELLED],
    immutable: { type: 'example.com/login' },
    drift: { patch: { stringData: { token: 'rotated value' } }, pointer: '/data/token' },
  },
  {
    object: deployment('web'),
    edits: [
      specOf(deployment('web', NEW_IMAGE)),
      specOf(deployment('web', { env: [{ name: 'MODE', value: 'fast' }] })),
      { spec: { replicas: null } },
      { spec: { minReadySeconds: 5 } },
    ],
    immutable: specOf(deployment('shop')),
    drift: { patch: { spec: { replicas: 5 } }, pointer: '/spec/replicas' },
  },
  {
    object: { ...deployment('db', {}, { spec: { serviceName: 'db' } }), kind: 'StatefulSet' },
    edits: [specOf(deployment('db', NEW_IMAGE)), { spec: { replicas: 3 } }],
    immutable: { spec: { serviceName: 'database' } },
    drift: { patch: { spec: { replicas: 1 } }, pointer: '/spec/replicas' },
  },
  {
    object: service('web'),
    edits: [{ spec: { ports: [{ name: 'http', port: 8080 }] } }, { spec: { sessionAffinity: 'ClientIP' } }, LABELLED],
    immutable: { spec: { clusterIP: 'None' } },
    drift: {
      patch: { metadata: { annotations: { balancer: 'internal' } } },
      pointer: '/metadata/annotations/balancer',
    },
  },
  {
    object: claim('uploads'),
    edits: [LABELLED],
    immutable: { spec: { accessModes: ['ReadWriteMany'] } },
    settled: [
      {
        object: 'PersistentVolumeClaim/uploads',
        patch: { spec: { volumeName: 'disk', storageClassName: 'standard' } },
      },
      { object: 'PersistentVolumeClaim/uploads', patch: { status: { phase: 'Bound' } }, subresource: 'status' },
    ],
  },
  { object: job('seed'), edits: [{ spec: { backoffLimit: 2 } }], immutable: specOf(job('seed', NEW_IMAGE)) },
  {
    object: object('batch/v1', 'CronJob', 'report', {
      spec: { schedule: '0 3 * * *', jobTemplate: specOf(job('report')) },
    }),
    edits: [{ spec: { schedule: '0 4 * * *' } }, { spec: { concurrencyPolicy: 'Forbid' } }],
    drift: { patch: { spec: { suspend: true } }, pointer: '/spec/suspend' },
  },
  {
    object: object(`${RBAC}/v1`, 'Role', 'reader', reading('pods')),
    edits: [reading('pods', 'services'), LABELLED],
    drift: { patch: reading('pods', 'events'), pointer: '/rules' },
  },
  {
    object: roleBinding('audit', 'reader'),
    edits: [{ subjects: [{ apiGroup: RBAC, kind: 'Group', name: 'auditors' }] }, LABELLED],
    immutable: { roleRef: { name: 'writer' } },
  },
  {
    object: object('v1', 'ServiceAccount', 'worker'),
    edits: [{ automountServiceAccountToken: false }, LABELLED],
    drift: { patch: { imagePullSecrets: [{ name: 'registry' }] }, pointer: '/imagePullSecrets' },
  },
  {
    object: widget('edge', { size: 1, zones: ['a', 'b'] }),
    definition: widgetDefinition({ size: { type: 'integer' }, zones: { type: 'array', items: { type: 'string' } } }),
    edits: [{ spec: { zones: ['b'] } }, { spec: { size: null } }],
    drift: { patch: { spec: { size: 4 } }, pointer: '/spec/size' },
  },
];
