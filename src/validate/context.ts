import type { RuleLevels } from '../findings/severities.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { Policies } from './admission/policies.ts';

/** What is known of the cluster that an object goes to. Every check of one object gets the same context. */
export interface ClusterContext {
  /** Its Kubernetes version and its schemas. */
  catalog: SchemaCatalog;
  /** APIs that it is stated to serve beyond the catalog's, as `group/version` or `group/version/Kind`. */
  apiVersions?: readonly string[];
  /** The verdict decides whether the plugin prints anything. */
  isRender?: boolean | undefined;
  /** What its admission reads. Absent where no policy is known. */
  policies?: Policies | undefined;
  levels?: RuleLevels | undefined;
}
