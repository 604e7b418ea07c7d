import type { CheckResult, Problem } from '../findings/finding.ts';
import { unknownRule } from '../findings/rules.ts';
import { applySeverities } from '../findings/severities.ts';
import { groupKindOf, groupOf, type KubeObject, type Manifest } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { directiveSlips } from '../sync/directives.ts';
import { annotationSlips, isPartial, PARTIAL, SKIP_RULES, skippedRules } from '../sync/ownership.ts';
import { formatPath, valueAt } from '../util/field-path.ts';
import { crossObjectChecker } from './across-objects.ts';
import { checkBeyondSchema } from './beyond-schema.ts';
import { checkBuiltIn } from './built-in.ts';
import { kindOf, type ClusterContext } from './context.ts';
import { duplicateFinder } from './duplicates.ts';
import { unknownKindProblem, unservedProblem } from './unknown-kind.ts';

const ARGOCD_KINDS = ['Application', 'ApplicationSet', 'AppProject'];

export interface ValidateOptions {
  /** The manifests are a whole app, so an object that is not among them is missing. */
  isApp?: boolean;
  /** Another tool, such as Kustomize, will change them, so only what is wrong with a single value is an error. */
  unfinished?: boolean | undefined;
  /** Matches the values that another tool fills in. Their errors are listed as skipped. */
  placeholder?: RegExp | undefined;
  /** That of the Application that syncs them. */
  policy?: SyncPolicy | undefined;
}

/** Validates each manifest as the API server does on a create. Call it on them in their order. */
export function validatorFor(
  manifests: readonly Manifest[],
  cluster: ClusterContext,
  { isApp = false, unfinished, placeholder, policy }: ValidateOptions,
): (manifest: Manifest) => Promise<CheckResult> {
  const checkAcross = crossObjectChecker(
    manifests.map(({ value }) => value),
    isApp,
    policy,
  );
  const checkDuplicate = duplicateFinder();
  return async (manifest) => {
    const object = manifest.value;
    const kind = cluster.catalog.find(object.apiVersion, object.kind);
    const asWritten = await (unfinished ? validateUnfinished : validateObject)(object, kind, cluster);
    const { problems, skipped } = placeholder ? withoutPlaceholders(asWritten, object, placeholder) : asWritten;
    const all = problems.concat(
      annotationSlips(object),
      directiveSlips(object),
      checkDuplicate(manifest, kind),
      unfinished ? [] : checkAcross(object),
    );
    return { problems: applySeverities(withoutSkipped(all, object), cluster.levels), skipped };
  };
}

/** The errors in one object, or in an update to it from `old`. A kind without a schema is not itself one. */
export async function errorsIn(object: KubeObject, cluster: ClusterContext, old?: KubeObject): Promise<Problem[]> {
  const { catalog, levels } = cluster;
  const kind = catalog.find(object.apiVersion, object.kind);
  const checked = kindOf(object, cluster);
  const known = checked ? (await checkSchema(object, checked, catalog, old)).problems : [];
  const problems = [...known, ...(await checkBeyondSchema(object, kind, catalog, known))];
  return applySeverities(withoutSkipped(problems, object), levels).filter(({ severity }) => severity !== 'warning');
}

async function validateObject(
  object: KubeObject,
  kind: KindSchema | undefined,
  cluster: ClusterContext,
): Promise<CheckResult> {
  const { catalog, servedVersions, isRender = false } = cluster;
  const served = isRender ? undefined : servedVersions?.get(groupKindOf(object));
  if (served?.includes(object.apiVersion) === false)
    return { problems: [unservedProblem(object, served)], skipped: [] };
  const isOfArgocd = object.apiVersion === 'argoproj.io/v1alpha1' && isArgocdKind(object);
  const argocd = isOfArgocd ? await import('./argocd.ts') : undefined;
  const known = kind ?? argocd?.ownKindOf(object, catalog);
  const found = await (known ? checkObject(object, known, catalog) : checkUnknown(object, cluster));
  const { problems, skipped } =
    argocd?.withArgocdProblems(object, found, { hasCrd: kind !== undefined, isRender }) ?? found;
  return { problems: [...problems, ...(await checkBeyondSchema(object, known, catalog, problems))], skipped };
}

function isArgocdKind({ apiVersion, kind }: KubeObject): boolean {
  return groupOf(apiVersion) === 'argoproj.io' && ARGOCD_KINDS.includes(kind);
}

/** Reports only the errors that a partial object would have too. A later patch may fix the others. */
async function validateUnfinished(
  object: KubeObject,
  kind: KindSchema | undefined,
  cluster: ClusterContext,
): Promise<CheckResult> {
  const whole = await validateObject(object, kind, cluster);
  if (whole.problems.length === 0) return whole;
  const annotations = { ...object.metadata.annotations, [PARTIAL]: 'true' };
  const { problems } = await validateObject(
    { ...object, metadata: { ...object.metadata, annotations } },
    kind,
    cluster,
  );
  const note = 'it is not valid by itself, but is a patch or gets one; validate the result, as from kustomize build';
  return {
    problems,
    skipped: problems.length < whole.problems.length ? [...whole.skipped, note] : whole.skipped,
  };
}

function withoutPlaceholders({ problems, skipped }: CheckResult, object: KubeObject, placeholder: RegExp): CheckResult {
  const isPlaceholder = ({ path, part }: Problem): boolean => {
    const written = part === 'key' ? path.at(-1) : valueAt(object, path);
    return typeof written === 'string' && placeholder.test(written);
  };
  const fields = new Set(problems.filter(isPlaceholder).map(({ path }) => formatPath(path)));
  return {
    problems: problems.filter((problem) => !isPlaceholder(problem)),
    skipped: [...skipped, ...[...fields].map((field) => `${field} holds a placeholder for another tool to fill`)],
  };
}

async function checkObject(object: KubeObject, kind: KindSchema, catalog: SchemaCatalog): Promise<CheckResult> {
  const { problems, skipped } = await checkSchema(object, kind, catalog);
  const kept = isPartial(object) ? problems.filter((it) => it.rule !== 'required') : [...problems];
  if (kind.deprecation !== undefined)
    kept.unshift({ rule: 'deprecated-api', severity: 'warning', path: ['apiVersion'], message: kind.deprecation });
  return { problems: kept, skipped };
}

async function checkSchema(
  object: KubeObject,
  kind: KindSchema,
  catalog: SchemaCatalog,
  old?: KubeObject,
): Promise<CheckResult> {
  if (!kind.custom) return { problems: checkBuiltIn(object, kind, catalog), skipped: [] };
  const { checkCustomResource } = await import('./custom-resource.ts');
  const { problems, skipped } = await checkCustomResource(object, kind, catalog, old);
  // Metadata is Kubernetes' own.
  const withOrigin = (it: Problem): Problem =>
    it.path[0] === 'metadata' ? it : { ...it, message: `${it.message} (by the schema in ${kind.origin})` };
  return { problems: kind.origin ? problems.map(withOrigin) : problems, skipped };
}

async function checkUnknown(object: KubeObject, cluster: ClusterContext): Promise<CheckResult> {
  const { catalog, locations, isRender, apiVersions = [] } = cluster;
  const { apiVersion, kind } = object;
  // Argo CD states every API of the cluster, and `apps/v1` must not hide a misspelt kind.
  const isStated =
    apiVersions.includes(`${apiVersion}/${kind}`) || (apiVersions.includes(apiVersion) && !catalog.serves(apiVersion));
  const problem = isStated ? undefined : unknownKindProblem(object, catalog);
  if (problem) return { problems: [problem], skipped: [] };
  if (!isStated && isArgocdKind(object))
    return { problems: [(await import('./argocd.ts')).unknownVersion(object, isRender)], skipped: [] };
  const missing = `no schema for ${apiVersion}`;
  if (catalog.isBuiltInGroup(groupOf(apiVersion))) return { problems: [], skipped: [missing] };
  const { kind: found, fault } = (isRender ? undefined : await locations?.lookUp(object, catalog)) ?? {};
  if (found) {
    const { problems, skipped } = await checkObject(object, found, catalog);
    return { problems, skipped: fault ? [...skipped, fault] : skipped };
  }
  const advice = `give one with --crds${isRender ? '' : ' or --schema-location'}`;
  return { problems: [], skipped: [fault ? `${missing}: ${fault}` : `${missing}; ${advice}`] };
}

/** An object's problems, without those of the rules that its `keelson/skip-rules` annotation names. */
export function withoutSkipped(problems: readonly Problem[], object: KubeObject): readonly Problem[] {
  const skipped = skippedRules(object);
  if (skipped.length === 0) return problems;
  const unknown = skipped.flatMap((id) => unknownRule(id) ?? []);
  return [
    ...problems.filter(({ rule }) => !skipped.includes(rule)),
    ...unknown.map((problem) => ({ ...problem, path: ['metadata', 'annotations', SKIP_RULES] })),
  ];
}
