import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import type { Json, JsonObject } from '../util/json.ts';

/** Argo CD's HealthStatusCode. */
export type Health = 'Healthy' | 'Suspended' | 'Progressing' | 'Missing' | 'Degraded' | 'Unknown';

export interface HealthStatus {
  health: Health;
  reason: string;
}

export const healthy = (reason: string): HealthStatus => ({ health: 'Healthy', reason });
export const progressing = (reason: string): HealthStatus => ({ health: 'Progressing', reason });
export const degraded = (reason: string): HealthStatus => ({ health: 'Degraded', reason });
export const suspended = (reason: string): HealthStatus => ({ health: 'Suspended', reason });

/** The server leaves out a count that is zero. */
export function countAt(object: Json | undefined, ...path: string[]): number {
  const value = valueAt(object, path);
  return typeof value === 'number' ? value : 0;
}

/** The condition of this type among those of a `status`, if it is in that state. */
export function conditionOf(status: Json | undefined, type: string, state?: 'True' | 'False'): JsonObject | undefined {
  return mapsAt(status, 'conditions').find((it) => it.type === type && (state === undefined || it.status === state));
}

/** `summary`, followed by the message or reason of a condition or status, if it has one. */
export function withMessage(summary: string, source: Json | undefined): string {
  const said = textAt(source, 'message') || textAt(source, 'reason');
  return said ? `${summary}: ${said}` : summary;
}
