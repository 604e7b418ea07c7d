import type { Problem } from '../findings/finding.ts';
import { unknownRule } from '../findings/rules.ts';
import type { KubeObject } from '../kube/object.ts';
import { SKIP_RULES, skippedRules } from '../sync/ownership.ts';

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
