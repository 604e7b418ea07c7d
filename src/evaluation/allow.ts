import type { App } from '../app/app.ts';
import type { Allowance, Change, RiskDetail } from '../diff/change.ts';
import type { BlockingRisk } from '../diff/risks/blocking.ts';
import { warningAt, type Finding } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { compareVersions, parseVersion } from '../kube/version.ts';
import type { Masker } from '../secrets/masker.ts';
import { groupBy } from '../util/group.ts';
import { itemsOf, locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';

interface AllowEntry extends Allowance {
  node: Sourced;
}

/**
 * Lifts the block from each risk that the app file or the run permits, and warns of entries that permit nothing.
 * An entry for a `skipped` object may still be needed, and gets no warning.
 */
export function applyAllowances(
  changes: readonly Change[],
  skipped: readonly KubeObject[],
  app: App | undefined,
  allowedRisks: readonly BlockingRisk[],
  masker: Masker,
): { changes: Change[]; findings: Finding[] } {
  const entries = entriesOf(app);
  const byObject = groupBy(entries, ({ object }) => object);
  const byShortName = groupBy(changes, shortName);
  const used = new Set<AllowEntry>();

  const applyTo = (detail: RiskDetail, change: Change): RiskDetail => {
    const { allow } = detail;
    if (!allow) return detail;
    // An entry permits one object, so it may leave the namespace out only where no other has the name.
    const names = byShortName.get(shortName(change))!.length === 1 ? [allow.object, shortName(change)] : [allow.object];
    const shown = { ...allow, ...(allow.to !== undefined && { to: masker.text(allow.to) }) };
    const permitting = names
      .flatMap((name) => byObject.get(name) ?? [])
      .filter((entry) => isSameMove(entry, allow) || isSameMove(entry, shown));
    for (const entry of permitting) used.add(entry);
    const isAllowed = permitting.length > 0 || allowedRisks.some((risk) => risk === detail.risk);
    return { ...detail, allow: shown, blocks: !isAllowed };
  };

  const allowed = changes.map((change) =>
    change.riskDetails ? { ...change, riskDetails: change.riskDetails.map((it) => applyTo(it, change)) } : change,
  );
  const skippedNames = new Set(
    skipped.flatMap(({ kind, metadata }) => [
      `${kind}/${metadata.name}`,
      `${kind}/${metadata.namespace}/${metadata.name}`,
    ]),
  );
  const unusedEntries = entries.filter((entry) => !used.has(entry) && !skippedNames.has(entry.object));
  return { changes: allowed, findings: unusedEntries.map(unused) };
}

function entriesOf(app: App | undefined): AllowEntry[] {
  const nodes = itemsOf(nodeAt(app?.settings, 'allow'));
  return (app?.settings.value.allow ?? []).map((entry, index) => ({ ...entry, node: nodes[index]! }));
}

function shortName({ kind, name }: Change): string {
  return `${kind}/${name}`;
}

function isSameMove(a: Allowance, b: Allowance): boolean {
  if (a.risk !== b.risk) return false;
  const [first, second] = [parseVersion(a.to ?? ''), parseVersion(b.to ?? '')];
  return first && second ? compareVersions(first, second) === 0 : a.to === b.to;
}

function unused({ risk, object, to, node }: AllowEntry): Finding {
  return warningAt(
    locationOf(node),
    'unused-allow',
    `this entry permits nothing: the sync has no blocking ${risk} of ${object} ${to === undefined ? 'by deletion' : `to ${to}`}`,
    'remove it if the move is done; otherwise use the entry that diff prints',
  );
}
