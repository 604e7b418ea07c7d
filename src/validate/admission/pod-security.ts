// Upstream: the admission and policy packages of pod-security-admission.
import type { KubeObject } from '../../kube/object.ts';
import { mapsAt, valueAt } from '../../util/field-path.ts';
import { isEqual, type Json } from '../../util/json.ts';
import { violationsOf } from './pod-standards.ts';
import type { AdmissionRequest, Objection } from './request.ts';

const PREFIX = 'pod-security.kubernetes.io/';
const MODES = ['enforce', 'warn', 'audit'];
const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;

function labelOf(namespace: KubeObject, name: string): string | undefined {
  const value = valueAt(namespace, ['metadata', 'labels', PREFIX + name]);
  return typeof value === 'string' ? value : undefined;
}

export function hasPodSecurity(namespace: KubeObject): boolean {
  return MODES.some((mode) => labelOf(namespace, mode) !== undefined);
}

/** What a pod violates under each mode of its namespace. A violation is given once, for the strongest mode. */
export function checkPodSecurity({ object, old }: AdmissionRequest, namespace: KubeObject, minor: number): Objection[] {
  if (old && isEqual(imagesOf(old), imagesOf(object))) return [];
  const found = new Map<string, Objection>();
  for (const mode of MODES) {
    const level = labelOf(namespace, mode);
    const version = VERSION.exec(labelOf(namespace, `${mode}-version`) ?? 'latest');
    if ((level !== 'baseline' && level !== 'restricted') || !version) continue;
    const by = `Pod Security (${mode}: ${level}:${version[0]}) of the namespace ${namespace.metadata.name}`;
    const standard = Math.min(minor, Number(version[1] ?? minor));
    for (const { path, message: reason, hint } of violationsOf(object, level, standard)) {
      const objection = { by, reason, path, hint, policies: [namespace], isWarning: mode !== 'enforce' };
      if (!found.has(path.join())) found.set(path.join(), { rule: 'pod-security', ...objection });
    }
  }
  return [...found.values()];
}

/** An update of a pod is judged only if these change. Upstream: isSignificantPodUpdate. */
function imagesOf(pod: KubeObject): Json[] {
  return ['containers', 'initContainers'].map((list) => mapsAt(pod, 'spec', list).map(({ image }) => image ?? null));
}
