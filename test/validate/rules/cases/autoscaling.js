import { specMaker } from '../../../support/rule-cases.js';

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const [v1, v2] = ['v1', 'v2'].map((version) =>
  specMaker(`autoscaling/${version}`, 'HorizontalPodAutoscaler', { scaleTargetRef, maxReplicas: 3 }),
);
const both = (edits) => [v1(edits), v2(edits)];
const utilization = { type: 'Utilization', averageUtilization: 200 };
const average = { type: 'AverageValue', averageValue: '1m' };
const value = { type: 'Value', value: 1 };
const SOURCES = {
  Resource: { name: 'cpu', target: utilization },
  ContainerResource: { name: 'memory', container: 'web', target: average },
  Pods: { metric: { name: 'requests' }, target: average },
  Object: {
    metric: { name: 'requests' },
    describedObject: { kind: 'Service', name: 'web' },
    target: { ...average, ...value },
  },
  External: { metric: { name: 'queue' }, target: value },
};
const metric = (type, edits) =>
  v2({ metrics: [{ type, [type[0].toLowerCase() + type.slice(1)]: { ...SOURCES[type], ...edits } }] });
const scaling = (rules) => v2({ 'behavior.scaleDown': rules });
const policy = (edits) => scaling({ policies: [{ type: 'Pods', value: 1, periodSeconds: 1800, ...edits }] });

export const cases = {
  'autoscaler-replicas': {
    refused: [{ ...v2(), spec: undefined }, ...both({ maxReplicas: -1 }), ...both({ minReplicas: 4 })],
    accepted: both({ minReplicas: 3 }),
  },
  'scale-to-zero': { refused: both({ minReplicas: 0 }) },
  'autoscaler-reference': {
    refused: [
      ...both({ 'scaleTargetRef.name': 'shop/web' }),
      ...both({ 'scaleTargetRef.kind': 'apps/Deployment' }),
      ...[undefined, 'v1', 'apps/v1/beta'].flatMap((apiVersion) => both({ 'scaleTargetRef.apiVersion': apiVersion })),
      metric('Object', { describedObject: { apiVersion: 'a/b/c', kind: 'Service', name: 'web' } }),
    ],
    accepted: both({ scaleTargetRef: { apiVersion: 'v1', kind: 'ReplicationController', name: 'Web' } }),
  },
  'metric-source': {
    refused: [
      v2({ metrics: [null] }),
      metric('Pods', { metric: { name: '' } }),
      ...[{ type: 'Cpu' }, { type: 'Pods' }, { type: 'Resource', resource: SOURCES.Resource, pods: SOURCES.Pods }].map(
        (it) => v2({ metrics: [it] }),
      ),

      ...[{ name: 'disk' }, { container: 'Web' }].map((edits) => metric('ContainerResource', edits)),

      metric('External', { metric: { name: 'a/b' } }),
    ],
    accepted: [...Object.keys(SOURCES).map((type) => metric(type)), metric('Resource', { name: 'disk' })],
  },
  'metric-target': {
    refused: [
      ...[
        value,
        { ...average, ...utilization },
        { ...utilization, type: 'Percent' },

        { ...utilization, averageUtilization: 0 },
      ].map((target) => metric('Resource', { target })),
      metric('ContainerResource', { target: value }),
      metric('Pods', { target: value }),
      metric('Pods', { target: { ...average, averageValue: 0 } }),
      metric('Object', { target: utilization }),
      metric('External', { target: { ...average, ...value } }),
      metric('External', { target: { ...value, value: '-1' } }),
      v1({ targetCPUUtilizationPercentage: 0 }),
    ],
    accepted: [metric('Resource', { target: { ...average, type: 'Utilization' } })],
  },
  'scaling-behavior': {
    refused: [
      scaling({ policies: [null] }),
      ...[{ stabilizationWindowSeconds: 3601 }, { stabilizationWindowSeconds: -1 }, { selectPolicy: 'Off' }].map(
        scaling,
      ),
      ...[{ type: 'Replicas' }, { value: -1 }, { periodSeconds: -1 }, { periodSeconds: 1801 }].map(policy),
    ],
    accepted: [scaling({ stabilizationWindowSeconds: 3600, selectPolicy: 'Disabled' }), policy({})],
  },
};
