import type { Problem } from '../findings/finding.ts';
import { groupKindOf, isSecret, type KubeObject } from '../kube/object.ts';
import { clusterMinor, type SchemaCatalog } from '../schema/catalog.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import type { KindSchema } from '../schema/schema.ts';
import { isPartial } from '../sync/ownership.ts';
import { formatPath, startsWith, toPointer, valueAt } from '../util/field-path.ts';
import { memoised } from '../util/memoised.ts';
import { checkBuiltIn } from './built-in.ts';
import { surelyDecodes } from './decodes.ts';
import { RuleSet } from './rules/rule-set.ts';
import { RULES } from './rules/index.ts';

const commonRules = new RuleSet(RULES);
const extendedRules = memoised(loadRules);
const KINDS_WITH_DEFERRED_RULES = new Set(RULES.flatMap(({ deferred }) => deferred?.kinds ?? []));

/** Runs the rules, and drops the problems that only follow from the `known` ones of the schema check. */
export async function checkBeyondSchema(
  object: KubeObject,
  kind: KindSchema | undefined,
  catalog: SchemaCatalog,
  known: readonly Problem[],
): Promise<Problem[]> {
  const groupKind = groupKindOf(object);
  const rules = KINDS_WITH_DEFERRED_RULES.has(groupKind) ? await extendedRules(groupKind) : commonRules;
  const minor = clusterMinor(catalog);
  const normal = normalForm(object, kind);
  const blanks = kind && !kind.custom && !isPartial(object) ? blankFields(object, normal, kind, catalog) : [];
  const problems = rules.check({ object: normal, kind, minor }, kind?.schema, isPartial(object));
  if (problems.length === 0) return blanks;
  const isConsequence = consequenceTest(
    known.filter(({ severity }) => severity !== 'warning'),
    object,
  );
  const unexplained = problems
    .map((problem) => whereWritten(problem, object))
    .map((problem) =>
      isSkippedForStatefulSet(problem, object, minor) || isBehindFeatureGate(problem, object)
        ? { ...problem, severity: 'warning' as const }
        : problem,
    )
    .filter((problem) => !isConsequence(problem));
  // A rule says more about a blank field than that it is required.
  const refused = new Set(unexplained.filter((it) => it.severity !== 'warning').map((it) => formatPath(it.path)));
  return [...blanks.filter(({ path }) => !refused.has(formatPath(path))), ...unexplained];
}

/** Required fields that are written as `""` or 0, or whose list item is null: to the server they are left out. */
function blankFields(object: KubeObject, normal: KubeObject, kind: KindSchema, catalog: SchemaCatalog): Problem[] {
  if (surelyDecodes(kind.schema, object)) return [];
  return checkBuiltIn(normal, kind, catalog).flatMap((problem) => {
    const written = valueAt(object, problem.path);
    if (problem.rule !== 'required') return [];
    const item = problem.path.slice(0, -1);
    if (typeof item.at(-1) === 'number' && valueAt(object, item) === null)
      return { ...problem, hint: 'the item is empty: fill it in, or remove its dash' };
    if (written !== '' && written !== 0) return [];
    return { ...problem, message: `${problem.message}, and cannot be ${written === '' ? 'empty' : '0'}` };
  });
}

/** Rules see a Secret's stringData as part of its data. */
function whereWritten(problem: Problem, object: KubeObject): Problem {
  if (!isSecret(object) || problem.path[0] !== 'data') return problem;
  const path = ['stringData', ...problem.path.slice(1)];
  return valueAt(object, path) === undefined ? problem : { ...problem, path };
}

async function loadRules(groupKind: string): Promise<RuleSet> {
  const loading = RULES.map(async (rule) =>
    rule.deferred?.kinds.includes(groupKind) ? { ...rule, checks: await rule.deferred.load() } : rule,
  );
  return new RuleSet(await Promise.all(loading));
}

/** Before 1.34 the server validates two fields of a StatefulSet's pod spec, and none of its claims. The rest fails when a pod is created. */
function isSkippedForStatefulSet({ path }: Problem, object: KubeObject, minor: number): boolean {
  if (minor >= 34 || groupKindOf(object) !== 'StatefulSet.apps') return false;
  if (startsWith(path, ['spec', 'volumeClaimTemplates'])) return true;
  return (
    startsWith(path, ['spec', 'template', 'spec']) && path[3] !== 'restartPolicy' && path[3] !== 'activeDeadlineSeconds'
  );
}

/** The server drops these projections and image volumes before validation while their gates are off, which is the default. */
function isBehindFeatureGate({ path }: Problem, object: KubeObject): boolean {
  return path.some((step, index) => {
    if (path[index - 2] === 'sources') return step === 'clusterTrustBundle' || step === 'podCertificate';
    return (
      path[index - 2] === 'volumes' &&
      step !== 'name' &&
      valueAt(object, [...path.slice(0, index), 'image']) !== undefined
    );
  });
}

/** Tells whether a problem only follows from one of the `causes`. */
function consequenceTest(causes: readonly Problem[], object: KubeObject): (problem: Problem) => boolean {
  const invalid = new Set(causes.map(({ path }) => toPointer(path)));
  // A misspelt field leaves its map incomplete.
  const incomplete = new Set(
    causes.filter(({ rule }) => rule === 'unknown-field').map(({ path }) => toPointer(path.slice(0, -1))),
  );
  return ({ path }) =>
    Array.from({ length: path.length + 1 }, (_, depth) => toPointer(path.slice(0, depth))).some(
      (parent, depth) =>
        invalid.has(parent) ||
        (incomplete.has(parent) && (depth === path.length || valueAt(object, path.slice(0, depth + 1)) === undefined)),
    );
}
