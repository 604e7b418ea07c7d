// Reads what `--policies` names: manifests, folders of them, and snapshots.
import { InputError, isError } from '../findings/finding.ts';
import type { SourceText } from '../files/source-text.ts';
import type { RuleId } from '../findings/rules.ts';
import { isSecret, type KubeObject, type Manifest } from '../kube/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { readPlainFile } from '../sources/manifests.ts';
import { NoAnswerError } from '../util/errors.ts';
import { validatorFor } from '../validate/validate.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { readYaml } from '../yaml/read.ts';
import { findingFor } from '../yaml/sourced.ts';
import { isSnapshot, SNAPSHOT_KIND, toSnapshot } from './snapshot/file.ts';

const MISSPELLINGS = new Set<RuleId>(['unknown-kind', 'namespace-name', 'unknown-field', 'required', 'wrong-type']);

/** A review asks once for each app. */
const read = new WeakMap<Run, Promise<KubeObject[]>>();

export async function readGivenPolicies(run: Run): Promise<KubeObject[]> {
  const { root } = run;
  if (!read.has(root)) read.set(root, readAll(root));
  const objects = await read.get(root)!;
  // A policy's message may quote its parameter.
  for (const secret of objects.filter(isSecret)) run.masker.addObject(secret);
  return objects;
}

async function readAll(run: Run): Promise<KubeObject[]> {
  const sources = await Promise.all(run.options.policies!.map((path) => run.paths.files(path)));
  return (await Promise.all(sources.flat().map((source) => readFile(source, run)))).flat();
}

async function readFile(source: SourceText, run: Run): Promise<KubeObject[]> {
  const snapshot = source.text.includes(SNAPSHOT_KIND) && readYaml(source, 'kubectl').documents.find(isSnapshot);
  if (snapshot) {
    const { policies } = await toSnapshot(snapshot);
    if (policies) return policies.objects;
    throw new NoAnswerError(`the snapshot ${source.name} is too old to hold admission policies`, 'take it again');
  }
  const file = readPlainFile(source, run.masker);
  if (file.findings.some(isError)) throw new InputError(file.findings);
  await skipIfMisspelt(source.name, file.manifests, run);
  return objectsOf(file).map((it) => placed(it, source.name, run));
}

/** A quota that is copied from a chart or an overlay often names no namespace. */
function placed(object: KubeObject, file: string, run: Run): KubeObject {
  const { kind, metadata } = object;
  if (metadata.namespace || (kind !== 'ResourceQuota' && kind !== 'LimitRange')) return object;
  const { namespace } = run.options;
  if (namespace !== undefined) return { ...object, metadata: { ...metadata, namespace } };
  run.skip(file, `its ${kind} names no namespace, so it limits no object that has one; add one, or pass --namespace`);
  return object;
}

/** A policy with a misspelt kind or field would admit everything. It is no error, since the cluster may be newer than the schemas. */
async function skipIfMisspelt(file: string, manifests: readonly Manifest[], run: Run): Promise<void> {
  const cluster = { catalog: loadCatalog(run.options.kubeVersion), levels: {} };
  const validate = validatorFor(manifests, cluster, {});
  for (const manifest of manifests.filter(({ value }) => !isSecret(value))) {
    const problem = (await validate(manifest)).problems.find(({ rule }) => MISSPELLINGS.has(rule));
    if (!problem) continue;
    const { line, message } = run.report([findingFor(manifest, problem)])[0]!;
    return run.skip(file, `line ${line} may not have the effect that is meant: ${message}`);
  }
}
