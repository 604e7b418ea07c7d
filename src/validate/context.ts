import type { RuleLevels } from '../findings/severities.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { Policies } from './admission/policies.ts';
import type { KindSchema, TypeName } from '../schema/schema.ts';
import type { SchemaLocations } from '../workspace/schemas/locations.ts';

/** What is known of the cluster that an object goes to. Every check of one object gets the same context. */
export interface ClusterContext {
  /** Its Kubernetes version and its schemas. */
  catalog: SchemaCatalog;
  /** Where to look for the schema of a custom kind that has no CRD. A render looks nowhere. */
  locations?: SchemaLocations | undefined;
  /** APIs that it is stated to serve beyond the catalog's, as `group/version` or `group/version/Kind`. */
  apiVersions?: readonly string[];
  /** By `Kind.group`, what the CRDs that the change writes serve. `catalog` keeps the versions that they end, since live objects have them. */
  servedVersions?: ReadonlyMap<string, readonly string[]> | undefined;
  /** The verdict decides whether the plugin prints anything. */
  isRender?: boolean | undefined;
  /** What its admission reads. Absent where no policy is known. */
  policies?: Policies | undefined;
  levels?: RuleLevels | undefined;
}

/** The schema that an object which has been validated was checked against. */
export function kindOf(type: TypeName, { catalog, locations }: ClusterContext): KindSchema | undefined {
  return catalog.find(type.apiVersion, type.kind) ?? locations?.found(type, catalog);
}
