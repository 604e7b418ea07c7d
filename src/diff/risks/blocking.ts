import type { KubeObject } from '../../kube/object.ts';
import type { Risk, RiskDetail } from '../change.ts';

export const BLOCKING_RISKS = ['downgrade', 'version-skew', 'data-loss', 'pods-refused'] as const satisfies Risk[];

export type BlockingRisk = (typeof BLOCKING_RISKS)[number];

/** A risk that blocks until it is allowed. `to` is where the move ends; a deletion has none. */
export function blocking(risk: BlockingRisk, { kind, metadata }: KubeObject, message: string, to?: string): RiskDetail {
  const object = [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');
  return { risk, message, allow: { risk, object, ...(to !== undefined && { to }) }, blocks: true };
}
