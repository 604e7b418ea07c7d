// Reads what `--live` names.
import { join, parse } from 'node:path';
import { lockKey } from '../../app/lock-file.ts';
import type { MissingPrerequisites } from '../../diff/options.ts';
import { withoutServerFields } from '../../diff/predict.ts';
import { FileError, NoAnswerError } from '../../util/errors.ts';
import type { Skipped } from '../../findings/finding.ts';
import { byIdentity, counterpartIn, describeObject, identityOf, type KubeObject } from '../../kube/object.ts';
import { joinOutputs } from '../../kube/output.ts';
import { isManifestFileName, toManifests } from '../../kube/read.ts';
import { about } from '../../kube/reference.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { isCrd } from '../../schema/crd.ts';
import { textAt } from '../../util/field-path.ts';
import { isEqual, own } from '../../util/json.ts';
import { objectsOf } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import { readYaml } from '../../yaml/read.ts';
import type { AppAndLock } from '../connections.ts';
import type { LiveState } from '../state.ts';
import { absenceIn } from './coverage.ts';
import { snapshotIn, type Snapshot } from './file.ts';
import { assumeUnchanged } from './hide.ts';
import { policyGaps } from './policies.ts';

/** A snapshot, or objects that stand for the whole cluster. */
type Saved = { identity: string; state: LiveState } | KubeObject[];

/** A review asks for the same file once for each app. */
const opened = new WeakMap<Run, Map<string, Promise<Saved>>>();

export function openSaved(path: string, all: readonly AppAndLock[], run: Run): Promise<Saved> {
  const file = run.paths.isFolder(path) ? fileForEnvironment(path, all, run) : path;
  const files = opened.get(run) ?? new Map<string, Promise<Saved>>();
  opened.set(run, files);
  if (!files.has(file)) files.set(file, readSaved(file, run));
  return files.get(file)!;
}

function fileForEnvironment(folder: string, all: readonly AppAndLock[], run: Run): string {
  const environments = [...new Set(all.flatMap(({ app }) => app?.environment ?? []))];
  if (environments.length > 1) throw new NoAnswerError(`one snapshot cannot stand for ${environments.join(' and ')}`);
  const environment = environments[0] ?? run.options.env;
  const stem = lockKey(environment);
  const { tree, path } = run.paths.folder(folder);
  const [name, other] = tree.list(path).filter((it) => isManifestFileName(it) && parse(it).name === stem);
  if (other !== undefined)
    throw new FileError(`${folder} holds two snapshots of one environment, ${name} and ${other}`, 'remove one of them');
  if (name !== undefined) return join(folder, name);
  const [expected, flag] = [join(folder, `${stem}.yaml`), environment === undefined ? '' : ` --env ${environment}`];
  throw new FileError(
    `there is no ${expected}: a folder given to --live holds one snapshot for each environment`,
    `run keelson snapshot${flag} > ${expected}`,
  );
}

async function readSaved(file: string, run: Run): Promise<Saved> {
  const source = await run.paths.optionFile(file);
  run.masker.addManifestFile(source);
  const { documents, findings } = readYaml(source, 'kubectl');
  const written = documents.filter(({ value }) => value !== null);
  const snapshot = await snapshotIn(file, { documents, findings }, run);
  if (snapshot) return { identity: snapshot.cluster.identity, state: snapshotState(snapshot) };
  if (written.some(({ value }) => textAt(value, 'metadata', 'continue')))
    run.skip(file, 'it holds one page of a longer list, so what is on the other pages is taken to be absent');
  const saved = joinOutputs([{ manifests: [], findings }, ...written.map(toManifests)]);
  for (const manifest of saved.manifests) run.masker.addManifest(manifest);
  run.expectWhole(saved.findings);
  const objects = objectsOf(saved);
  const last = byIdentity(objects);
  // Two dumps of one cluster may differ in an object's status.
  const differs = (a: KubeObject, b: KubeObject): boolean =>
    a !== b &&
    (a.metadata.deletionTimestamp !== b.metadata.deletionTimestamp ||
      !isEqual(withoutServerFields(a), withoutServerFields(b)));
  const repeated = objects.find((it) => it.metadata.name && differs(it, last.get(identityOf(it))!));
  if (repeated)
    run.skip(file, `it holds different copies of an object, such as ${describeObject(repeated)}; the last counts`);
  return objects;
}

function snapshotState(snapshot: Snapshot): LiveState {
  const { kubeVersion, apiVersions, namespace } = snapshot.cluster;
  const { schemas } = snapshot;
  const whole = byIdentity(snapshot.objects);
  const isAbsent = absenceIn(snapshot.covers, apiVersions);
  const crds = snapshot.objects.filter(isCrd);
  const catalog = loadCatalog(kubeVersion, schemas).withCrds(crds);
  const served = new Set(apiVersions);
  const isMissing = (name: string): boolean => isAbsent({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  const missingFor = (wanted: readonly KubeObject[]): MissingPrerequisites => ({
    unserved: new Set(wanted.filter(({ apiVersion }) => !served.has(apiVersion))),
    namespaces: new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? []).filter(isMissing)),
  });
  return {
    namespace,
    capabilities: async () => ({ kubeVersion, apiVersions }),
    async read(wanted, apps) {
      const kinds = new Set(wanted.map(({ kind }) => kind));
      const objects = [
        ...apps.flatMap((app) => own(snapshot.apps, app) ?? []),
        ...snapshot.argocd,
        ...crds.filter(({ spec }) => kinds.has((spec as { names?: { kind: string } } | undefined)?.names?.kind ?? '')),
      ];
      const skipped = skippedFor(apps, snapshot);
      const unknown = new Set<KubeObject>();
      for (const desired of wanted) {
        const saved = counterpartIn(whole, desired);
        if (!saved && !isAbsent(desired)) unknown.add(desired);
        if (!saved) continue;
        const { object, hiddenPaths } = assumeUnchanged(saved, desired, catalog.find(desired.apiVersion, desired.kind));
        objects.push(object);
        if (hiddenPaths.length === 0) continue;
        const reason = `the snapshot hides these values, so they were not compared: ${hiddenPaths.join(', ')}`;
        skipped.push({ ...about(object), reason });
      }
      skipped.push(...policyGaps(snapshot, wanted));
      const { policies = { objects: [], complete: [], gaps: [] } } = snapshot;
      return { objects, unknown, policies, missing: missingFor(wanted), skipped, kubeVersion, schemas, apiVersions };
    },
  };
}

function skippedFor(apps: readonly string[], snapshot: Snapshot): Skipped[] {
  const uncovered = apps.filter((app) => own(snapshot.apps, app) === undefined);
  return [
    ...(uncovered.length < apps.length ? snapshot.gaps : []),
    ...uncovered.map(
      (app) =>
        `the snapshot does not cover the app ${app}, so deletions were not checked and its Application was not read`,
    ),
  ].map((reason) => ({ reason }));
}
