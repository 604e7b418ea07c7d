// The request that a sync sends for one object, and what the server would store.
import type { Skipped } from '../findings/finding.ts';
import { clusterScoped, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { clusterMinor } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import { respectsIgnored } from '../sync/application.ts';
import { isHook } from '../sync/options.ts';
import { isCreateOnce } from '../sync/ownership.ts';
import { isEqual } from '../util/json.ts';
import type { Request } from '../validate/update.ts';
import { withoutGatedFields } from './feature-gates.ts';
import { ignoredFields, withLiveValues } from './ignored.ts';
import { appliesServerSide, writeMethodOf, type DiffOptions } from './options.ts';
import { needsClientSideMigration } from './managed-fields.ts';
import { predict, predictClientSideMigration, predictRecreate, predictReplace } from './predict.ts';
import { withAppLabel } from './tracking.ts';
import { uncertaintiesOf } from './uncertainty.ts';

export interface Write extends Request {
  /** The object as it was rendered. `desired` is what the server takes from it. */
  rendered: KubeObject;
  kind: KindSchema | undefined;
  /** Why the prediction may be wrong. */
  skipped: Skipped[];
}

const REWRITES = { replace: predictReplace, recreate: predictRecreate };

export function predictWrite(rendered: KubeObject, live: KubeObject | undefined, options: DiffOptions): Write {
  const { catalog, policy, tracking } = options;
  const kind = catalog.find(rendered.apiVersion, rendered.kind);
  const scoped = kind?.namespaced === false ? clusterScoped(rendered) : rendered;
  if (isHook(rendered) || !live)
    return { verb: isHook(rendered) ? 'hook' : 'create', rendered, desired: scoped, live, kind, skipped: [] };

  const labelled = withAppLabel(scoped, live, tracking);
  const { accepted: desired, reasons: gated } = withoutGatedFields(labelled, live, kind?.schema, clusterMinor(catalog));
  const serverSide = appliesServerSide(desired, options);
  const applied = predict(desired, live, kind, serverSide);
  const { selectors, unread } = ignoredFields(desired, live, kind, policy);
  const compared =
    isCreateOnce(desired) && !policy ? { ...applied, after: applied.before } : withLiveValues(applied, selectors, kind);
  const skipped = [
    ...gated,
    ...uncertaintiesOf({ desired, live, kind, serverSide, ...compared }),
    ...unread.map((it) => `keelson cannot follow the jqPathExpression ${it}, so what it ignores may show as changes`),
  ].map((reason) => ({ ...about(live), reason }));

  const method = writeMethodOf(desired, options);
  const isMerged = method === 'client-side' || method === 'server-side';
  const common = { rendered, desired, live, kind, skipped, isMerged };
  // Argo CD compares by apply whatever the method, so the method matters only once something differs.
  if (isEqual(compared.before, compared.after)) return { ...common, verb: 'resync', update: applied };
  const written = isMerged ? applied : REWRITES[method](desired, live, kind);
  return {
    ...common,
    verb: method === 'recreate' ? 'recreate' : 'update',
    update: !policy || respectsIgnored(policy) ? withLiveValues(written, selectors, kind) : written,
    handover:
      method === 'server-side' && needsClientSideMigration(live)
        ? predictClientSideMigration(desired, live, kind)
        : undefined,
  };
}
