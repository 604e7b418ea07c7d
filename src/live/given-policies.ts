// Reads what `--policies` names: manifests, folders of them, and snapshots.
import type { SourceText } from '../files/source-text.ts';
import type { Skipped } from '../findings/finding.ts';
import { describeObject, groupKindOf, isSecret, type KubeObject, type Manifest } from '../kube/object.ts';
import { readPlainFile } from '../sources/manifests.ts';
import { NoAnswerError } from '../util/errors.ts';
import { textAt } from '../util/field-path.ts';
import { isClass, isPolicy, VALIDATING_BINDING, VALIDATING_POLICY } from '../validate/admission/policies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { readYaml } from '../yaml/read.ts';
import { skipIfInvalid } from './given-faults.ts';
import { SNAPSHOT_KIND, snapshotIn, type Snapshot } from './snapshot/file.ts';
import { policyGaps } from './snapshot/policies.ts';

interface PolicyFile {
  name: string;
  objects: KubeObject[];
  manifests?: readonly Manifest[];
  snapshot?: Snapshot;
}

/** A review asks once for each app. */
const read = new WeakMap<Run, Promise<PolicyFile[]>>();

export async function readGivenPolicies(run: Run): Promise<KubeObject[]> {
  const objects = (await filesOf(run)).flatMap((it) => it.objects);
  // A policy's message may quote its parameter.
  for (const secret of objects.filter(isSecret)) run.masker.addObject(secret);
  return objects;
}

/** What the snapshots among the files could not read, and the namespaces of these objects that none of them covers. */
export async function gapsOfGivenPolicies(wanted: readonly KubeObject[], run: Run): Promise<Skipped[]> {
  const snapshots = (await filesOf(run)).flatMap(({ snapshot }) => snapshot ?? []);
  const uncovered = wanted.filter((it) => snapshots.every((snapshot) => policyGaps(snapshot, [it]).length > 0));
  return [
    ...snapshots.flatMap(({ policies }) => policies!.gaps).map((reason) => ({ reason })),
    ...(snapshots[0] ? policyGaps(snapshots[0], uncovered) : []),
  ];
}

function filesOf({ root }: Run): Promise<PolicyFile[]> {
  if (!read.has(root)) read.set(root, readAll(root));
  return read.get(root)!;
}

async function readAll(run: Run): Promise<PolicyFile[]> {
  const sources = await Promise.all(run.options.policies!.map((path) => run.paths.files(path)));
  const files = await Promise.all(sources.flat().map((source) => readFile(source, run)));
  skipIfIdle(files, run);
  // This comes last, since a mistake on a line is the better reason.
  for (const { manifests = [] } of files) await skipIfInvalid(manifests, run);
  return files;
}

/** A file that is cut short, or the wrong one, would switch its checks off. */
function skipIfIdle(files: readonly PolicyFile[], run: Run): void {
  const all = files.flatMap(({ objects }) => objects);
  const bindings = all.filter((it) => groupKindOf(it) === VALIDATING_BINDING);
  const bound = new Set(bindings.map((it) => textAt(it, 'spec', 'policyName')));
  const hasPolicy = all.some((it) => isPolicy(it) || isClass(it));
  for (const { name, objects } of files.filter((it) => !it.snapshot && it.objects.length > 0)) {
    const unbound = objects.find((it) => groupKindOf(it) === VALIDATING_POLICY && !bound.has(it.metadata.name ?? ''));
    if (unbound) run.skip(name, `no binding in --policies names its ${describeObject(unbound)}`);
    if (!hasPolicy) run.skip(name, 'it holds no policy');
  }
}

async function readFile(source: SourceText, run: Run): Promise<PolicyFile> {
  const { name } = source;
  const snapshot = source.text.includes(SNAPSHOT_KIND) && (await snapshotIn(name, readYaml(source, 'kubectl'), run));
  if (snapshot) {
    if (snapshot.policies) return { name, objects: snapshot.policies.objects, snapshot };
    throw new NoAnswerError(`the snapshot ${source.name} is too old to hold admission policies`, 'take it again');
  }
  const file = readPlainFile(source, run.masker);
  run.expectWhole(file.findings);
  return { name, manifests: file.manifests, objects: objectsOf(file).map((it) => placed(it, source.name, run)) };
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
