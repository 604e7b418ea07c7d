// What validation's errors mean for a diff.
import { describeChange, type Change } from '../../diff/change.ts';
import { writeMethodOf } from '../../diff/options.ts';
import { rulesBrokenByOmission } from '../../diff/reject/invalid.ts';
import { isError, type Finding } from '../../manifest/finding.ts';
import { byIdentity, counterpartIn, describeObject, type KubeObject } from '../../manifest/object.ts';
import { objectsOf } from '../desired.ts';
import type { Compared } from './compare-sync.ts';

export function rejectInvalid(changes: readonly Change[], findings: readonly Finding[]): Change[] {
  const errors = findings.filter(isError).reverse();
  const firstErrors = new Map(errors.map((error) => [error.object, error]));
  // A finding names the namespace that a cluster-scoped object was given, and a change does not.
  const anywhere = new Map(errors.map((error) => [error.object?.replace(/ [^/]*\//, ' '), error]));
  return changes.map((change) => {
    const name = describeChange(change);
    const error = firstErrors.get(name) ?? (change.namespace === null ? anywhere.get(name) : undefined);
    if (!error || change.action === 'delete') return change;
    const reason = [error.field, error.message].filter(Boolean).join(': ');
    return { ...change, action: 'rejected', reason, hint: error.hint ?? `see ${error.file}:${error.line}` };
  });
}

/**
 * The server judges the merge with the live object, and so has the diff, so what a manifest merely leaves out is a warning.
 * Not in an app: its render fails, and nothing reaches the server.
 */
export async function excuseFragments(
  findings: Finding[],
  results: readonly Compared[],
  live: readonly KubeObject[],
): Promise<Finding[]> {
  const invalid = new Set(findings.filter(isError).map(({ object }) => object));
  if (invalid.size === 0) return findings;
  const existing = byIdentity(live);
  const excused = new Map<string | undefined, string[]>();
  for (const { sync, options } of results) {
    for (const object of sync.parts.filter(({ app }) => !app).flatMap(objectsOf)) {
      const name = describeObject(object);
      if (!invalid.has(name) || !counterpartIn(existing, object)) continue;
      const method = writeMethodOf(object, options);
      if (method === 'replace' || method === 'recreate') continue;
      excused.set(name, await rulesBrokenByOmission(object, options));
    }
  }
  const hint = 'it cannot be created as it is, only merged into the live object';
  return findings.map((it) => (excused.get(it.object)?.includes(it.rule) ? { ...it, severity: 'warning', hint } : it));
}
