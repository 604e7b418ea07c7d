import type { App } from '../app/app.ts';
import type { Allowance, Change, RiskDetail } from '../diff/change.ts';
import type { BlockingRisk } from '../diff/risks/detail.ts';
import { warningAt, type Finding } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { compareVersions, parseVersion } from '../kube/version.ts';
import type { Masker } from '../secrets/masker.ts';
import { groupBy } from '../util/group.ts';
import { itemsOf, locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';

interface Entry extends Allowance {
  node: Sourced;
}

/**
 * Lifts the block from each risk that the app file or the run permits, and warns of entries that permit nothing.
 * One for an `uncompared` object may yet be needed.
 */
export function applyAllowances(
  changes: readonly Change[],
  uncompared: readonly KubeObject[],
  app: App | undefined,
  allowedRisks: readonly BlockingRisk[],
  masker: Masker,
): { changes: Change[]; findings: Finding[] } {
  const entries = entriesOf(app);
  const byObject = groupBy(entries, ({ object }) => object);
  const namesakes = groupBy(changes, shortName);
  const used = new Set<Entry>();

  const judge = (detail: RiskDetail, change: Change): RiskDetail => {
    const { allow } = detail;
    if (!allow) return detail;
    // An entry permits one object, so it may leave the namespace out only where no other has the name.
    const names = namesakes.get(shortName(change))!.length === 1 ? [allow.object, shortName(change)] : [allow.object];
    const shown = { ...allow, ...(allow.to !== undefined && { to: masker.text(allow.to) }) };
    const permitting = names
      .flatMap((name) => byObject.get(name) ?? [])
      .filter((entry) => isSameMove(entry, allow) || isSameMove(entry, shown));
    for (const entry of permitting) used.add(entry);
    const isAllowed = permitting.length > 0 || allowedRisks.some((risk) => risk === detail.risk);
    return { ...detail, allow: shown, blocks: !isAllowed };
  };

  const judged = changes.map((change) =>
    change.riskDetails ? { ...change, riskDetails: change.riskDetails.map((it) => judge(it, change)) } : change,
  );
  const unjudged = new Set(
    uncompared.flatMap(({ kind, metadata }) => [
      `${kind}/${metadata.name}`,
      `${kind}/${metadata.namespace}/${metadata.name}`,
    ]),
  );
  const idle = entries.filter((entry) => !used.has(entry) && !unjudged.has(entry.object));
  return { changes: judged, findings: idle.map(unused) };
}

function entriesOf(app: App | undefined): Entry[] {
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

function unused({ risk, object, to, node }: Entry): Finding {
  return warningAt(
    locationOf(node),
    'unused-allow',
    `this entry permits nothing: the sync has no blocking ${risk} of ${object} ${to === undefined ? 'by deletion' : `to ${to}`}`,
    'remove it if the move is done; otherwise use the entry that diff prints',
  );
}
