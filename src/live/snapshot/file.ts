// The file that `keelson snapshot` prints.
import { checkAgainst } from '../../app/file-format.ts';
import { invalidAt } from '../../app/findings.ts';
import { InputError } from '../../findings/finding.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Bundle } from '../../schema/bundle.ts';
import { isBundle } from '../../schema/cluster-bundle.ts';
import type { Schema } from '../../schema/schema.ts';
import { NoAnswerError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import type { Run } from '../../workspace/run.ts';
import type { readYaml } from '../../yaml/read.ts';
import { nodeAt, type Sourced } from '../../yaml/sourced.ts';
import type { Coverage } from './coverage.ts';

export const SNAPSHOT_KIND = 'KeelsonSnapshot';
export const SNAPSHOT_VERSION = 1;

export type Snapshot = {
  kind: typeof SNAPSHOT_KIND;
  version: number;
  cluster: {
    /** The UID of its kube-system namespace. */
    identity: string;
    kubeVersion: string;
    apiVersions: string[];
    /** The context's, for objects that name none. */
    namespace: string;
  };
  covers: Coverage;
  /** By the name of each Application: its policy, and the metadata of what it may track. */
  apps: Record<string, KubeObject[]>;
  /** The keys of Argo CD's settings that bear on a sync. */
  argocd: KubeObject[];
  /** The counterparts of what was rendered, and the CRDs of their kinds. */
  objects: KubeObject[];
  /** What admission reads. An older keelson did not save it. */
  policies?: { objects: KubeObject[]; complete: string[]; gaps: string[] };
  /** The cluster's built-in schemas, if the keelson that took it did not bundle that version. */
  schemas?: Bundle & JsonObject;
  /** What could not be read for the apps. */
  gaps: string[];
};

const all = (properties: Record<string, Schema>): Schema => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});
const listOf = (items: Schema): Schema => ({ type: 'array', items });
const mapOf = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });
const text: Schema = { type: 'string' };
const texts = listOf(text);
const objects = listOf(all({ apiVersion: text, kind: text, metadata: all({ name: text }) }));

// `version` is written last, so a file that was cut short lacks it.
const REQUIRED_PARTS = all({
  version: { type: 'integer', enum: [SNAPSHOT_VERSION] },
  cluster: all({ identity: text, kubeVersion: text, apiVersions: texts, namespace: text }),
  covers: all({ namespaces: texts, namespaced: mapOf(texts), clusterScoped: mapOf(texts), absent: texts }),
  apps: mapOf(objects),
  argocd: objects,
  objects,
  gaps: texts,
});
const SNAPSHOT_SCHEMA: Schema = {
  ...REQUIRED_PARTS,
  properties: { ...REQUIRED_PARTS.properties, policies: all({ objects, complete: texts, gaps: texts }) },
};

/** Undefined if the file holds none. */
export async function snapshotIn(
  file: string,
  { documents, findings }: ReturnType<typeof readYaml>,
  run: Run,
): Promise<Snapshot | undefined> {
  const written = documents.filter(({ value }) => value !== null);
  if (!written.some((it) => nodeAt(it, 'kind')?.value === SNAPSHOT_KIND)) return undefined;
  run.expectWhole(findings);
  if (written.length > 1)
    throw new NoAnswerError(`${file} holds more than a snapshot`, 'take one snapshot of the folder with all the apps');
  return toSnapshot(written[0]!);
}

async function toSnapshot(document: Sourced): Promise<Snapshot> {
  const version = nodeAt(document, 'version');
  if (typeof version?.value === 'number' && version.value > SNAPSHOT_VERSION) {
    const message = `this snapshot has version ${version.value}, and this keelson reads up to version ${SNAPSHOT_VERSION}`;
    throw invalidAt(version, 'format-version', message, 'upgrade keelson');
  }
  const findings = await checkAgainst(SNAPSHOT_SCHEMA, document);
  if (findings.length > 0) throw new InputError(findings.map((it) => ({ ...it, hint: 'take the snapshot again' })));
  const schemas = nodeAt(document, 'schemas');
  if (schemas && !isBundle(schemas.value))
    throw invalidAt(schemas, 'invalid-value', 'these schemas are not whole', 'take the snapshot again');
  return document.value as Snapshot;
}
