import type { Problem } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import { isPartial, PARTIAL } from '../sync/ownership.ts';
import { formatPath, valueAt } from '../util/field-path.ts';
import { checkerAcross } from './across-objects.ts';
import { checkBeyondSchema } from './beyond-schema.ts';
import { checkBuiltIn } from './built-in.ts';
import type { ClusterContext } from './context.ts';
import { duplicateFinder } from './duplicates.ts';
import { withoutSkipped } from './skip-rules.ts';
import { unknownKindProblem } from './unknown-kind.ts';
import type { Verdict } from './verdict.ts';

export interface ValidateOptions {
  /** The manifests are a whole app, so what they refer to and lack is missing. */
  isApp?: boolean;
  /** Something else goes on to change them, so only what is wrong with a single value is an error. */
  unfinished?: boolean | undefined;
  /** Matches the values that something else fills in, whose faults are therefore not judged. */
  placeholder?: RegExp | undefined;
}

/** Gives the API server's verdict on creating each of the manifests. Call it on them in their order. */
export function validatorFor(
  manifests: readonly Manifest[],
  cluster: ClusterContext,
  { isApp = false, unfinished, placeholder }: ValidateOptions,
): (manifest: Manifest) => Promise<Verdict> {
  const checkAcross = checkerAcross(
    manifests.map(({ value }) => value),
    isApp,
  );
  const checkDuplicate = duplicateFinder();
  return async (manifest) => {
    const object = manifest.value;
    const kind = cluster.catalog.find(object.apiVersion, object.kind);
    const asWritten = await (unfinished ? judgeUnfinished : judge)(object, kind, cluster);
    const { problems, unchecked } = placeholder ? withoutPlaceholders(asWritten, object, placeholder) : asWritten;
    const all = problems.concat(checkDuplicate(manifest, kind), unfinished ? [] : checkAcross(object));
    return { problems: applySeverities(withoutSkipped(all, object), cluster.levels), unchecked };
  };
}

/** The errors in one object, or in an update to it from `old`. A kind without a schema is not itself one. */
export async function errorsIn(
  object: KubeObject,
  { catalog, levels }: ClusterContext,
  old?: KubeObject,
): Promise<Problem[]> {
  const kind = catalog.find(object.apiVersion, object.kind);
  const known = kind ? (await checkSchema(object, kind, catalog, old)).problems : [];
  const problems = [...known, ...(await checkBeyondSchema(object, kind, catalog, known))];
  return applySeverities(withoutSkipped(problems, object), levels).filter(({ severity }) => severity !== 'warning');
}

async function judge(object: KubeObject, kind: KindSchema | undefined, cluster: ClusterContext): Promise<Verdict> {
  const { problems, unchecked } = kind
    ? await checkObject(object, kind, cluster.catalog)
    : checkUnknown(object, cluster);
  return { problems: [...problems, ...(await checkBeyondSchema(object, kind, cluster.catalog, problems))], unchecked };
}

/** What would be wrong even with a partial object stays an error. The rest may yet be mended, and is left to a check of the result. */
async function judgeUnfinished(
  object: KubeObject,
  kind: KindSchema | undefined,
  cluster: ClusterContext,
): Promise<Verdict> {
  const whole = await judge(object, kind, cluster);
  if (whole.problems.length === 0) return whole;
  const annotations = { ...object.metadata.annotations, [PARTIAL]: 'true' };
  const { problems } = await judge({ ...object, metadata: { ...object.metadata, annotations } }, kind, cluster);
  const note = 'it is not valid by itself, but is a patch or gets one; validate the result, as from kustomize build';
  return {
    problems,
    unchecked: problems.length < whole.problems.length ? [...whole.unchecked, note] : whole.unchecked,
  };
}

function withoutPlaceholders({ problems, unchecked }: Verdict, object: KubeObject, placeholder: RegExp): Verdict {
  const isExcused = ({ path, part }: Problem): boolean => {
    const written = part === 'key' ? path.at(-1) : valueAt(object, path);
    return typeof written === 'string' && placeholder.test(written);
  };
  const fields = new Set(problems.filter(isExcused).map(({ path }) => formatPath(path)));
  return {
    problems: problems.filter((problem) => !isExcused(problem)),
    unchecked: [...unchecked, ...[...fields].map((field) => `${field} holds a placeholder for another tool to fill`)],
  };
}

async function checkObject(object: KubeObject, kind: KindSchema, catalog: SchemaCatalog): Promise<Verdict> {
  const { problems, unchecked } = await checkSchema(object, kind, catalog);
  const kept = isPartial(object) ? problems.filter((it) => it.rule !== 'required') : problems;
  return { problems: [...deprecationOf(kind), ...kept], unchecked };
}

async function checkSchema(
  object: KubeObject,
  kind: KindSchema,
  catalog: SchemaCatalog,
  old?: KubeObject,
): Promise<Verdict> {
  if (!kind.custom) return { problems: checkBuiltIn(object, kind, catalog), unchecked: [] };
  const { checkCustomResource } = await import('./custom-resource.ts');
  return checkCustomResource(object, kind, catalog, old);
}

function deprecationOf({ deprecation }: KindSchema): Problem[] {
  if (deprecation === undefined) return [];
  return [{ rule: 'deprecated-api', severity: 'warning', path: ['apiVersion'], message: deprecation }];
}

function checkUnknown(object: KubeObject, { catalog, apiVersions = [] }: ClusterContext): Verdict {
  const { apiVersion, kind } = object;
  // Argo CD states every API of the cluster, and `apps/v1` must not excuse a misspelt kind.
  const isStated =
    apiVersions.includes(`${apiVersion}/${kind}`) || (apiVersions.includes(apiVersion) && !catalog.serves(apiVersion));
  const problem = isStated ? undefined : unknownKindProblem(object, catalog);
  return problem
    ? { problems: [problem], unchecked: [] }
    : { problems: [], unchecked: [`no schema for ${apiVersion}`] };
}
