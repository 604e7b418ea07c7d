import { own } from '../util/json.ts';
import type { Severity } from './finding.ts';
import type { RuleId } from './rules.ts';

/** Rules by id, lowered for a whole app or run. */
export type RuleLevels = Readonly<Record<string, 'warning' | 'off'>>;

export function applySeverities<T extends { rule: RuleId; severity?: Severity }>(
  found: readonly T[],
  levels: RuleLevels | undefined,
): T[] {
  return found.flatMap((it) => {
    const level = own(levels, it.rule);
    if (level === undefined) return it;
    return level === 'off' ? [] : { ...it, severity: level };
  });
}
