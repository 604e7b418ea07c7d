// Upstream: the admission and policy packages of pod-security-admission.
import type { KubeObject } from '../../kube/object.ts';
import { mapsAt, valueAt } from '../../util/field-path.ts';
import { isEqual, type Json } from '../../util/json.ts';
import { violationsOf, type Level } from './pod-standards.ts';
import type { AdmissionRequest, Objection } from './request.ts';

const PREFIX = 'pod-security.kubernetes.io/';
const MODES = ['enforce', 'warn', 'audit'];
const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;

function labelOf(namespace: KubeObject, name: string): string | undefined {
  const value = valueAt(namespace, ['metadata', 'labels', PREFIX + name]);
  return typeof value === 'string' ? value : undefined;
}

/** What one mode of a namespace holds its pods to. */
export interface Standard {
  by: string;
  level: Level;
  version: number;
  isWarning: boolean;
}

/** From the strongest mode. `minor` is the cluster's version. */
export function standardsOf(namespace: KubeObject, minor: number): Standard[] {
  return MODES.flatMap((mode) => {
    const level = labelOf(namespace, mode);
    const stated = VERSION.exec(labelOf(namespace, `${mode}-version`) ?? 'latest');
    if ((level !== 'baseline' && level !== 'restricted') || !stated) return [];
    const by = `Pod Security (${mode}: ${level}:${stated[0]}) of the namespace ${namespace.metadata.name}`;
    return { by, level, version: Math.min(minor, Number(stated[1] ?? minor)), isWarning: mode !== 'enforce' };
  });
}

/** What a pod violates under each mode of its namespace. A violation is given once, for the strongest mode. */
export function checkPodSecurity(
  { object, old }: AdmissionRequest,
  namespace: KubeObject,
  standards: readonly Standard[],
): Objection[] {
  if (old && isEqual(imagesOf(old), imagesOf(object))) return [];
  const found = new Map<string, Objection>();
  for (const { by, level, version, isWarning } of standards) {
    for (const { path, message: reason, hint } of violationsOf(object, level, version)) {
      const objection = { by, reason, path, hint, policies: [namespace], isWarning };
      if (!found.has(path.join())) found.set(path.join(), { rule: 'pod-security', ...objection });
    }
  }
  return [...found.values()];
}

/** An update of a pod is judged only if these change. Upstream: isSignificantPodUpdate. */
function imagesOf(pod: KubeObject): Json[] {
  return ['containers', 'initContainers'].map((list) => mapsAt(pod, 'spec', list).map(({ image }) => image ?? null));
}
