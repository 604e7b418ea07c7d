import type { Problem, Severity } from '../manifest/finding.ts';
import { own } from '../manifest/json.ts';
import type { KubeObject } from '../manifest/object.ts';
import { didYouMean } from '../manifest/suggest.ts';
import { SKIP_RULES, skippedRules } from '../sync/ownership.ts';
import { ruleSummaries } from './rule-ids.ts';

/** Rules by id, lowered for a whole app or run. */
export type RuleLevels = Readonly<Record<string, 'warning' | 'off'>>;

export function lowered<T extends { rule: string; severity?: Severity }>(
  found: readonly T[],
  levels: RuleLevels | undefined,
): T[] {
  return found.flatMap((it) => {
    const level = own(levels, it.rule);
    if (level === undefined) return it;
    return level === 'off' ? [] : { ...it, severity: level };
  });
}

/** An object's problems, less those of the rules that its annotation skips. */
export function withoutSkipped(problems: readonly Problem[], object: KubeObject): readonly Problem[] {
  const skipped = skippedRules(object);
  if (skipped.length === 0) return problems;
  const unknown = skipped.flatMap((id) => unknownRule(id) ?? []);
  return [
    ...problems.filter(({ rule }) => !skipped.includes(rule)),
    ...unknown.map((problem) => ({ ...problem, path: ['metadata', 'annotations', SKIP_RULES] })),
  ];
}

/** Only a warning, so that files written for a later keelson still render. */
export function unknownRule(id: string): Omit<Problem, 'path'> | undefined {
  const known = ruleSummaries();
  if (known.has(id)) return undefined;
  const hint = didYouMean(id, known.keys()) ?? 'each finding shows its rule in brackets';
  return { rule: 'unknown-rule', severity: 'warning', message: `there is no validation rule ${id}`, hint };
}
