import { isEqual } from '../manifest/json.ts';
import type { KubeObject } from '../manifest/object.ts';
import { clusterMinor } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import { respectsIgnored } from '../sync/application.ts';
import { isCreateOnce, isPartial } from '../sync/ownership.ts';
import { changeOf, withNote, withRisks, type Change } from './change.ts';
import { compareFields } from './compare.ts';
import { doubtsAbout } from './doubts.ts';
import { withoutGatedFields } from './feature-gates.ts';
import { ignoredFields, withLiveValues } from './ignored.ts';
import { lastApplied } from './last-applied.ts';
import { appliesServerSide, writeMethodOf, type DiffOptions, type Outcome } from './options.ts';
import { predict, predictRecreate, predictReplace, type Prediction } from './predict.ts';
import { judgeResync, judgeUpdate } from './reject/reject.ts';
import { risksOfUpdate } from './risks/risks.ts';
import { withAppLabel } from './tracking.ts';

const REWRITES = { replace: predictReplace, recreate: predictRecreate };

/** What a sync does to an object that exists. */
export async function diffExisting(
  rendered: KubeObject,
  live: KubeObject,
  kind: KindSchema | undefined,
  options: DiffOptions,
): Promise<Outcome> {
  const { policy } = options;
  const { accepted: desired, doubts: gated } = withoutGatedFields(
    withAppLabel(rendered, live, options.tracking),
    live,
    kind?.schema,
    clusterMinor(options.catalog),
  );
  const serverSide = appliesServerSide(desired, options);
  const applied = predict(desired, live, kind, serverSide);
  const { selectors, unread } = ignoredFields(desired, live, kind, policy);
  const compared =
    isCreateOnce(desired) && !policy ? { ...applied, after: applied.before } : withLiveValues(applied, selectors, kind);
  const doubts = [
    ...gated,
    ...doubtsAbout({ desired, live, kind, serverSide, ...compared }),
    ...unread.map(
      (expression) =>
        `keelson cannot follow the jqPathExpression ${expression}, so what it ignores may show as changes`,
    ),
  ];
  if (isEqual(compared.before, compared.after))
    return { change: judgeResync(inSync(desired, applied, kind), desired, live, options), doubts };

  // Argo CD compares by apply whatever the method, so the method matters only once something differs.
  const method = writeMethodOf(desired, options);
  const written = method === 'replace' || method === 'recreate' ? REWRITES[method](desired, live, kind) : applied;
  const { before, after } = !policy || respectsIgnored(policy) ? withLiveValues(written, selectors, kind) : written;
  const notes =
    method === 'recreate' ? { notes: ['it has Force=true and Replace=true, so it is deleted and created again'] } : {};
  const update = changeOf(after, 'update', { fields: compareFields(before, after, kind?.schema), ...notes });
  const change = await judgeUpdate(update, { desired, live, before, after }, options);
  const risky = withRisks(change, risksOfUpdate({ before, after }, method));
  return { change: takesOver(desired, live) ? warnOfTakeover(risky) : risky, doubts };
}

/** A partial object's first server-side apply inherits whatever a client-side one set, unless that was its own. */
function takesOver(desired: KubeObject, live: KubeObject): boolean {
  return isPartial(desired) && !isPartial(live) && lastApplied(live) !== undefined;
}

function warnOfTakeover(change: Change): Change {
  if (!change.fields.some(({ to, hidden, presence }) => (hidden ? presence === 'removed' : to === undefined)))
    return change;
  const wayOut = 'have its owner apply it server-side first';
  const noted = withNote(
    change,
    `it was made by a client-side apply, so this partial object removes the fields that it lacks; ${wayOut}`,
  );
  return change.action === 'rejected' ? { ...noted, hint: wayOut } : noted;
}

function inSync(desired: KubeObject, { before, after }: Prediction, kind: KindSchema | undefined): Change {
  const fields = isCreateOnce(desired) ? compareFields(before, after, kind?.schema) : [];
  if (fields.length === 0) return changeOf(after, 'unchanged');
  const certificates = fields.filter(({ to }) => typeof to === 'string' && to.includes('-----BEGIN CERTIFICATE-----'));
  const notes = certificates.map(
    ({ path }) => `a new certificate in ${path} is held back; turn create-once off to let it arrive`,
  );
  return changeOf(after, 'kept', {
    reason: 'it is created once, so the sync leaves it as it is',
    fields,
    ...(notes.length > 0 && { notes }),
  });
}
