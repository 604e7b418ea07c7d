import type { Cluster } from '../cluster/cluster.ts';
import { ClusterError, unlessRefused } from '../cluster/errors.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupOf } from '../kube/object.ts';
import type { Bundle } from '../schema/bundle.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isBundle } from '../schema/cluster-bundle.ts';
import { bundleOf, mayBeBuiltIn } from '../schema/openapi.ts';

interface ClusterSchemas {
  schemas?: Bundle;
  skipped: Skipped[];
}

/** A review asks once for each app. */
const read = new WeakMap<Cluster, Promise<ClusterSchemas>>();

/** The cluster's built-in schemas, from its OpenAPI v3. None if its version is bundled. */
export function readSchemas(cluster: Cluster): Promise<ClusterSchemas> {
  if (!read.has(cluster)) read.set(cluster, readIfUnbundled(cluster));
  return read.get(cluster)!;
}

async function readIfUnbundled(cluster: Cluster): Promise<ClusterSchemas> {
  const catalog = loadCatalog(await cluster.version());
  if (!catalog.unbundled) return { skipped: [] };
  // A group that is not known to be built in may be that of an aggregated server, which may be down.
  const documentOf = (apiVersion: string): Promise<object | undefined> =>
    catalog.isBuiltInGroup(groupOf(apiVersion))
      ? cluster.openApi(apiVersion)
      : unlessRefused(cluster.openApi(apiVersion));
  try {
    const documents = await Promise.all((await cluster.apiVersions()).filter(mayBeBuiltIn).map(documentOf));
    // Without the patch number, so that saved schemas outlast a patch release.
    const schemas = bundleOf(
      `v${catalog.unbundled.version}`,
      documents.filter((it) => it !== undefined),
    );
    if (isBundle(schemas)) return { schemas, skipped: [] };
    return { skipped: [{ reason: "the cluster's OpenAPI does not describe the built-in kinds" }] };
  } catch (error) {
    if (error instanceof ClusterError) return { skipped: [{ reason: error.message }] };
    throw error;
  }
}
