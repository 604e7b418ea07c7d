// What the server and its default mutating plugins add to a new object, before any policy sees it.
import { annotationOf, groupKindOf, type KubeObject, type Metadata } from '../../kube/object.ts';
import { mapsAt } from '../../util/field-path.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { amountsAt, containersIn, containersTotal, formatAmount } from './amounts.ts';
import { generatedName, jobLabels } from './created.ts';
import { applyLimitDefaults } from './limit-range.ts';
import { PRIORITY_CLASS, STORAGE_CLASS, type Policies } from './policies.ts';

const TOLERATED = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];
const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';
const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
const TOKEN_VOLUME = 'kube-api-access-bcdfg';

/** Changes a new object, in normal form, in place. */
export function mutate(object: KubeObject, ranges: readonly KubeObject[], policies: Policies): void {
  const { metadata } = object;
  if (metadata.generateName) metadata.name ??= generatedName(metadata.generateName);
  const kind = groupKindOf(object);
  if (kind === 'Pod') mutatePod(object, ranges, policies);
  else if (kind === 'PersistentVolumeClaim') mutateClaim(object, policies);
  else if (kind === 'Job.batch') labelTemplate(object);
  else if (kind === 'DaemonSet.apps') metadata.annotations = { [TEMPLATE_GENERATION]: '1', ...metadata.annotations };
}

function mutatePod(pod: KubeObject, ranges: readonly KubeObject[], policies: Policies): void {
  const { spec } = pod;
  if (!isObject(spec)) return;
  defaultPodRequests(pod, spec);
  applyLimitDefaults(pod, ranges);
  addServiceAccount(pod, spec, policies);
  addTolerations(spec);
  const priorityClass = policies.list(PRIORITY_CLASS).find(({ globalDefault }) => globalDefault === true);
  if (priorityClass) spec.priorityClassName ??= priorityClass.metadata.name ?? '';
}

/** Upstream: generateSelector in the strategy of Jobs. */
function labelTemplate({ metadata, spec }: KubeObject): void {
  if (!isObject(spec) || spec.manualSelector === true || !isObject(spec.template)) return;
  const written = (spec.template.metadata ?? {}) as Metadata;
  spec.template.metadata = { ...written, labels: { ...jobLabels(metadata.name ?? ''), ...written.labels } };
}

/** Upstream: DefaultStorageClass. */
function mutateClaim(claim: KubeObject, policies: Policies): void {
  const byDefault = policies
    .list(STORAGE_CLASS)
    .find((it) => annotationOf(it, 'storageclass.kubernetes.io/is-default-class') === 'true');
  const hasOldClass = annotationOf(claim, 'volume.beta.kubernetes.io/storage-class') !== undefined;
  if (byDefault && !hasOldClass && isObject(claim.spec)) claim.spec.storageClassName ??= byDefault.metadata.name ?? '';
}

/** A pod with limits of its own requests what its containers do, or else those limits. */
function defaultPodRequests(pod: KubeObject, { resources }: JsonObject): void {
  if (!isObject(resources) || !resources.limits) return;
  const ofContainers = [...containersTotal(pod, 'requests')].filter(([name]) => name === 'cpu' || name === 'memory');
  const defaults = [...amountsAt(resources, 'limits'), ...ofContainers];
  resources.requests = {
    ...Object.fromEntries(defaults.map(([name, amount]) => [name, formatAmount(name, amount)])),
    ...(resources.requests as JsonObject),
  };
}

function addServiceAccount(pod: KubeObject, spec: JsonObject, policies: Policies): void {
  const name = (spec.serviceAccount = spec.serviceAccountName ??= 'default');
  const account = policies.get('ServiceAccount', name as string, pod.metadata.namespace);
  if (account?.imagePullSecrets) spec.imagePullSecrets ??= account.imagePullSecrets;
  if ((spec.automountServiceAccountToken ?? account?.automountServiceAccountToken) === false) return;
  const sources = [{ serviceAccountToken: { expirationSeconds: 3607, path: 'token' } }];
  spec.volumes = [...mapsAt(spec, 'volumes'), { name: TOKEN_VOLUME, projected: { defaultMode: 0o644, sources } }];
  for (const { container } of containersIn(pod)) {
    const mounts = mapsAt(container, 'volumeMounts');
    if (mounts.some(({ mountPath }) => mountPath === TOKEN_PATH)) continue;
    container.volumeMounts = [...mounts, { name: TOKEN_VOLUME, mountPath: TOKEN_PATH, readOnly: true }];
  }
}

/** Upstream: DefaultTolerationSeconds. */
function addTolerations(spec: JsonObject): void {
  const written = mapsAt(spec, 'tolerations');
  const lacks = (taint: string): boolean =>
    !written.some(({ key = taint, effect = 'NoExecute' }) => key === taint && effect === 'NoExecute');
  spec.tolerations = [
    ...written,
    ...TOLERATED.filter(lacks).map((key) => ({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 })),
  ];
}
