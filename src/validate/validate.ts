import { formatPath, valueAt } from '../manifest/field-path.ts';
import { byPosition, MAX_FINDINGS, type Finding, type Problem, type Skipped } from '../manifest/finding.ts';
import { describeObject, isSecret, type KubeObject, type Manifest } from '../manifest/object.ts';
import { findingFor, locationOf } from '../manifest/sourced.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import { isPartial, PARTIAL } from '../sync/ownership.ts';
import { checkerAcross } from './across-objects.ts';
import { checkBeyondSchema } from './beyond-schema.ts';
import { checkBuiltIn } from './built-in.ts';
import { duplicateFinder } from './duplicates.ts';
import { lowered, withoutSkipped, type RuleLevels } from './lowering.ts';
import { Screen } from './screen.ts';
import { unknownKindProblem } from './unknown-kind.ts';
import type { Verdict } from './verdict.ts';

export interface ValidateOptions {
  catalog: SchemaCatalog;
  /** APIs that the cluster is stated to serve beyond the catalog's, as `group/version` or `group/version/Kind`. */
  apiVersions?: readonly string[];
  levels?: RuleLevels | undefined;
  /** The manifests are a whole app, so what they refer to and lack is missing. */
  isApp?: boolean;
  /** Something else goes on to change them, so only what is wrong with a single value is an error. */
  unfinished?: boolean | undefined;
  /** Matches the values that something else fills in, whose faults are therefore not judged. */
  placeholder?: RegExp | undefined;
  /** One for all of a run's files lets each profit from the others. */
  screen?: Screen | undefined;
}

export interface Validation {
  findings: Finding[];
  skipped: Skipped[];
}

const SOUND: Verdict = { problems: [], unchecked: [] };

/** The API server's verdict on each manifest, offline. CRDs among the manifests apply to all of them. */
export async function validateManifests(manifests: readonly Manifest[], options: ValidateOptions): Promise<Validation> {
  const objects = manifests.map((it) => it.value);
  const catalog = options.catalog.withCrds(objects);
  const result: Validation = { findings: [], skipped: [] };
  if (catalog.unbundled) {
    const reason = `no schemas for Kubernetes ${catalog.unbundled.version}; used those of ${catalog.version}`;
    result.skipped.push({ reason });
  }

  const checkAcross = checkerAcross(objects, options.isApp ?? false);
  const checkDuplicate = duplicateFinder();
  const { screen = new Screen() } = options;
  const withCrds = { ...options, catalog };
  for (const manifest of manifests) {
    const object = manifest.value;
    const kind = catalog.find(object.apiVersion, object.kind);
    const verdict = screen.passes(object, kind, catalog) ? SOUND : await judgeInFull(object, kind, withCrds);
    const found = verdict.problems.concat(
      checkDuplicate(manifest, kind),
      options.unfinished ? [] : checkAcross(object),
    );
    const problems = withoutSkipped(found, object);
    if (problems.length > 0 || verdict.unchecked.length > 0)
      record(manifest, { ...verdict, problems: lowered(problems, options.levels) }, result);
  }
  return result;
}

/** The errors in one object, or in an update to it from `old`. A kind without a schema is not itself one. */
export async function errorsIn(
  object: KubeObject,
  { catalog, levels, screen }: Pick<ValidateOptions, 'catalog' | 'levels' | 'screen'>,
  old?: KubeObject,
): Promise<Problem[]> {
  const kind = catalog.find(object.apiVersion, object.kind);
  if (screen?.passes(object, kind, catalog)) return [];
  const known = kind ? (await checkSchema(object, kind, catalog, old)).problems : [];
  const problems = [...known, ...(await checkBeyondSchema(object, kind, catalog, known))];
  return lowered(withoutSkipped(problems, object), levels).filter(({ severity }) => severity !== 'warning');
}

async function judgeInFull(
  object: KubeObject,
  kind: KindSchema | undefined,
  options: ValidateOptions,
): Promise<Verdict> {
  const asWritten = await (options.unfinished ? judgeUnfinished : judge)(object, kind, options);
  return options.placeholder ? lessPlaceholders(asWritten, object, options.placeholder) : asWritten;
}

async function judge(object: KubeObject, kind: KindSchema | undefined, options: ValidateOptions): Promise<Verdict> {
  const { problems, unchecked } = kind
    ? await checkObject(object, kind, options.catalog)
    : checkUnknown(object, options);
  return { problems: [...problems, ...(await checkBeyondSchema(object, kind, options.catalog, problems))], unchecked };
}

/** What would be wrong even with a partial object stays an error. The rest may yet be mended, and is left to a check of the result. */
async function judgeUnfinished(
  object: KubeObject,
  kind: KindSchema | undefined,
  options: ValidateOptions,
): Promise<Verdict> {
  const whole = await judge(object, kind, options);
  if (whole.problems.length === 0) return whole;
  const annotations = { ...object.metadata.annotations, [PARTIAL]: 'true' };
  const { problems } = await judge({ ...object, metadata: { ...object.metadata, annotations } }, kind, options);
  const note = 'it is not valid by itself, but is a patch or gets one; validate the result, as from kustomize build';
  return {
    problems,
    unchecked: problems.length < whole.problems.length ? [...whole.unchecked, note] : whole.unchecked,
  };
}

function lessPlaceholders({ problems, unchecked }: Verdict, object: KubeObject, placeholder: RegExp): Verdict {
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

function checkUnknown(object: KubeObject, { catalog, apiVersions = [] }: ValidateOptions): Verdict {
  const { apiVersion, kind } = object;
  // Argo CD states every API of the cluster, and `apps/v1` must not excuse a misspelt kind.
  const isStated =
    apiVersions.includes(`${apiVersion}/${kind}`) || (apiVersions.includes(apiVersion) && !catalog.serves(apiVersion));
  const problem = isStated ? undefined : unknownKindProblem(object, catalog);
  return problem
    ? { problems: [problem], unchecked: [] }
    : { problems: [], unchecked: [`no schema for ${apiVersion}`] };
}

function record(manifest: Manifest, { problems, unchecked }: Verdict, { findings, skipped }: Validation): void {
  const object = describeObject(manifest.value);
  const errorsFirst = problems.toSorted((a, b) => Number(a.severity === 'warning') - Number(b.severity === 'warning'));
  const placed = (problems.length > MAX_FINDINGS ? errorsFirst.slice(0, MAX_FINDINGS) : problems).map((problem) =>
    place(manifest, problem),
  );
  for (const finding of placed.sort(byPosition)) findings.push({ ...finding, object });
  for (const reason of unchecked) skipped.push({ file: locationOf(manifest).file, object, reason });
}

function place(manifest: Manifest, problem: Problem): Finding {
  const isHidden = isSecret(manifest.value) && (problem.path[0] === 'data' || problem.path[0] === 'stringData');
  const finding = findingFor(manifest, explainScalar(manifest, problem, isHidden));
  if (isHidden) delete finding.excerpt;
  return finding;
}
