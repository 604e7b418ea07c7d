import type { Problem } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { SKIP_RULES, skippedRules } from '../sync/ownership.ts';
import { didYouMean } from '../util/suggest.ts';
import { ruleSummaries } from './rule-ids.ts';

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
