// Defaulting and conversion that depend on other fields, as in SetDefaults_Pod and SetDefaults_Job.
import { valueAt } from '../../util/field-path.ts';
import { clone, isObject, mapsIn, put, type JsonObject } from '../../util/json.ts';

/** Changes a struct in place, once all its fields are in normal form. */
type Rewrite = (struct: JsonObject) => void;

export const REWRITES: Readonly<Record<string, Rewrite>> = {
  'core.v1.Secret': foldStringData,
  'core.v1.Namespace': labelWithName,
  'core.v1.ServiceAccount': keepSecretNames,
  'core.v1.PodSpec': syncServiceAccount,
  'core.v1.Pod': defaultPod,
  'core.v1.ReplicationController': inheritTemplateLabels,
  'core.v1.ReplicationControllerSpec': (spec) => {
    const labels = valueAt(spec, ['template', 'metadata', 'labels']);
    if (isObject(labels)) spec.selector ??= clone(labels);
  },
  'core.v1.LimitRangeItem': defaultLimits,
  'core.v1.ServicePort': (port) => {
    if (port.port !== undefined) port.targetPort ||= port.port;
  },
  'core.v1.ServiceSpec': (spec) => {
    if (spec.sessionAffinity === 'None') delete spec.sessionAffinityConfig;
  },
  'apps.v1.StatefulSetSpec': (spec) => mapsIn(spec.volumeClaimTemplates).forEach(tidyClaimTemplate),
  'batch.v1.Job': defaultJob,
  'autoscaling.v2.HorizontalPodAutoscalerBehavior': defaultScaling,
};

function foldStringData(secret: JsonObject): void {
  const { data = {}, stringData } = secret;
  if (!isObject(data) || !isObject(stringData)) return;
  if (Object.values(stringData).some((text) => typeof text !== 'string')) return;
  for (const [key, text] of Object.entries(stringData)) put(data, key, Buffer.from(text as string).toString('base64'));
  secret.data = data;
  delete secret.stringData;
}

function labelWithName({ metadata }: JsonObject): void {
  if (!isObject(metadata) || metadata.name === undefined) return;
  const labels = (metadata.labels ??= {});
  if (isObject(labels)) labels['kubernetes.io/metadata.name'] = metadata.name;
}

function keepSecretNames(account: JsonObject): void {
  for (const reference of mapsIn(account.secrets)) {
    for (const key of Object.keys(reference)) if (key !== 'name') delete reference[key];
  }
}

/** `serviceAccount` is an old name for `serviceAccountName`, and the server keeps both. */
function syncServiceAccount(spec: JsonObject): void {
  const name = spec.serviceAccountName ?? spec.serviceAccount;
  if (name !== undefined) spec.serviceAccount = spec.serviceAccountName = name;
}

/** A Pod has these defaults, but a pod template does not. */
function defaultPod({ spec }: JsonObject): void {
  if (!isObject(spec)) return;
  spec.enableServiceLinks ??= true;
  for (const { resources, ports } of [...mapsIn(spec.containers), ...mapsIn(spec.initContainers)]) {
    if (isObject(resources)) inherit(resources, 'requests', 'limits');
    if (spec.hostNetwork !== true) continue;
    for (const port of mapsIn(ports)) if (port.containerPort !== undefined) port.hostPort ??= port.containerPort;
  }
}

/** A Job has these defaults, but a CronJob's template does not. */
function defaultJob(job: JsonObject): void {
  const { spec } = job;
  if (!isObject(spec)) return;
  if (spec.parallelism === undefined) spec.completions ??= 1;
  spec.parallelism ??= 1;
  spec.backoffLimit ??= spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1;
  spec.completionMode ??= 'NonIndexed';
  spec.manualSelector ??= false;
  spec.suspend ??= false;
  spec.podReplacementPolicy ??= spec.podFailurePolicy === undefined ? 'TerminatingOrFailed' : 'Failed';
  inheritTemplateLabels(job);
}

function inheritTemplateLabels(workload: JsonObject): void {
  const labels = valueAt(workload, ['spec', 'template', 'metadata', 'labels']);
  if (isObject(labels) && isObject(workload.metadata)) workload.metadata.labels ??= clone(labels);
}

function defaultLimits(item: JsonObject): void {
  if (item.type !== 'Container') return;
  inherit(item, 'default', 'max');
  inherit(item, 'defaultRequest', 'default');
  inherit(item, 'defaultRequest', 'min');
}

/** The server overwrites a claim template's type, and gives it a status that means nothing. */
function tidyClaimTemplate(claim: JsonObject): void {
  delete claim.apiVersion;
  delete claim.kind;
  delete claim.status;
}

function defaultScaling(behavior: JsonObject): void {
  const pods = { type: 'Pods', value: 4, periodSeconds: 15 };
  const percent = { type: 'Percent', value: 100, periodSeconds: 15 };
  const defaults = {
    scaleUp: { selectPolicy: 'Max', stabilizationWindowSeconds: 0, policies: [pods, percent] },
    scaleDown: { selectPolicy: 'Max', policies: [{ ...percent }] },
  };
  for (const [direction, rules] of Object.entries(defaults)) {
    const written = behavior[direction] ?? {};
    if (isObject(written)) behavior[direction] = { ...rules, ...written };
  }
}

/** Gives one map of quantities the keys that only its sibling has. */
function inherit(parent: JsonObject, target: string, source: string): void {
  const [written = {}, inherited] = [parent[target], parent[source]];
  if (isObject(written) && isObject(inherited)) parent[target] = { ...inherited, ...written };
}
