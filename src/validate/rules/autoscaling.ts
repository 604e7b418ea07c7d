// Upstream: ValidateHorizontalPodAutoscaler.
import { all, atLeast, between, exactlyOne, oneOf, required, since, union } from './checks.ts';
import { dnsLabel, validName, pathSegment } from './names.ts';
import { containerResource, quantityIn } from './resource-names.ts';
import { on, rule, type Check, type Rule } from './rule.ts';

const V2 = 'autoscaling.v2';
const inV1AndV2 = (type: string): string[] => [`autoscaling.v1.${type}`, `${V2}.${type}`];

/** The field that describes each type of metric. */
const SOURCES = {
  Resource: 'resource',
  ContainerResource: 'containerResource',
  Pods: 'pods',
  Object: 'object',
  External: 'external',
};

const replicaRange: Check = (spec) => {
  const [least, most] = [spec.at('minReplicas').number ?? 1, spec.at('maxReplicas')];
  return (
    (most.number ?? 0) < Math.max(least, 1) &&
    most.problem(`maxReplicas must be at least ${least > 1 ? `minReplicas (${least})` : 1}, not ${most.number ?? 0}`)
  );
};

const groupAndVersion: Check = (reference) => {
  const apiVersion = reference.at('apiVersion');
  const parts = apiVersion.text.split('/');
  const needsGroup = reference.step === 'scaleTargetRef' && reference.at('kind').text !== 'ReplicationController';
  return (
    (parts.length > 2 || (needsGroup && (parts.length < 2 || parts[0] === ''))) &&
    apiVersion.problem('apiVersion must name a group and a version', 'for a Deployment or StatefulSet, write apps/v1')
  );
};

const target =
  (check: Check): Check =>
  (source) =>
    check(source.at('target'));

export const AUTOSCALING_RULES: Rule[] = [
  rule('autoscaler-replicas', [on(inV1AndV2('HorizontalPodAutoscalerSpec'), replicaRange)]),
  rule('scale-to-zero', [
    on(
      inV1AndV2('HorizontalPodAutoscalerSpec minReplicas'),
      (least) =>
        least.number! < 1 &&
        least.problem(
          `minReplicas must be at least 1, not ${least.number}`,
          'if the cluster enables HPAScaleToZero, set rules: {scale-to-zero: "off"} in keelson.yaml',
        ),
    ),
  ]),
  rule('autoscaler-reference', [
    on(inV1AndV2('CrossVersionObjectReference'), all(required('kind', 'name'), since(34, groupAndVersion))),
    on(
      ['kind', 'name'].flatMap((key) => inV1AndV2(`CrossVersionObjectReference ${key}`)),
      validName(pathSegment),
    ),
  ]),
  rule('metric-source', [
    on(`${V2}.MetricSpec`, union('type', SOURCES)),
    on(`${V2}.ResourceMetricSource`, required('name')),
    on(`${V2}.ContainerResourceMetricSource`, required('name', 'container')),
    on(`${V2}.ContainerResourceMetricSource name`, validName(containerResource)),
    on(`${V2}.ContainerResourceMetricSource container`, validName(dnsLabel)),
    on(`${V2}.ObjectMetricSource`, required('describedObject', 'metric')),
    on([`${V2}.PodsMetricSource`, `${V2}.ExternalMetricSource`], required('metric')),
    on(`${V2}.MetricIdentifier`, required('name')),
    on(`${V2}.MetricIdentifier name`, validName(pathSegment)),
  ]),
  rule('metric-target', [
    on(
      [`${V2}.ResourceMetricSource`, `${V2}.ContainerResourceMetricSource`],
      target(exactlyOne('averageUtilization', 'averageValue')),
    ),
    on(`${V2}.PodsMetricSource`, target(required('averageValue'))),
    on(`${V2}.ExternalMetricSource`, target(exactlyOne('value', 'averageValue'))),
    on(
      `${V2}.ObjectMetricSource`,
      target(
        (it) =>
          !it.at('value').isSet && !it.at('averageValue').isSet && it.problem('target needs value or averageValue'),
      ),
    ),
    on(`${V2}.MetricTarget`, required('type')),
    on(`${V2}.MetricTarget type`, oneOf('Utilization', 'Value', 'AverageValue')),
    on(
      [`${V2}.MetricTarget value`, `${V2}.MetricTarget averageValue`],
      (value) => (quantityIn(value)?.coefficient ?? 1n) <= 0n && value.problem(`${value.name} must be above 0`),
    ),
    on(
      [
        `${V2}.MetricTarget averageUtilization`,
        'autoscaling.v1.HorizontalPodAutoscalerSpec targetCPUUtilizationPercentage',
      ],
      atLeast(1),
    ),
  ]),
  rule('scaling-behavior', [
    on(`${V2}.HPAScalingRules stabilizationWindowSeconds`, between(0, 3600)),
    on(`${V2}.HPAScalingRules selectPolicy`, oneOf('Max', 'Min', 'Disabled')),
    on(`${V2}.HPAScalingPolicy`, (policy) => [
      required('type')(policy),
      ['value', 'periodSeconds'].map(
        (key) => !policy.at(key).isSet && policy.at(key).problem(`${key} must be at least 1`),
      ),
    ]),
    on(`${V2}.HPAScalingPolicy type`, oneOf('Pods', 'Percent')),
    on(`${V2}.HPAScalingPolicy value`, atLeast(1)),
    on(`${V2}.HPAScalingPolicy periodSeconds`, between(1, 1800)),
  ]),
];
