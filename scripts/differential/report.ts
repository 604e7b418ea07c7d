import { isError } from '../../src/findings/finding.ts';
import { formatPath, valueAt } from '../../src/util/field-path.ts';
import type { Outcome, Trial } from './compare.ts';

export function countOf(trials: readonly Trial[], outcome: Outcome): number {
  return trials.filter((trial) => trial.outcome === outcome).length;
}

/** A refusal that keelson only warned of counts against it. */
export function summarize(trials: readonly Trial[]): string {
  const count = (outcome: Outcome): number => countOf(trials, outcome);
  const refused = count('caught') + count('warned') + count('missed');
  const share = ((100 * count('caught')) / refused).toFixed(2);
  return [
    `${trials.length} mutants`,
    `caught ${count('caught')} of ${refused} refusals (${share}%), warned of ${count('warned')}, missed ${count('missed')}`,
    `${count('false alarm')} false alarms in ${count('false alarm') + count('accepted')} accepted`,
    `${count('cluster state')} refused for the cluster's state`,
  ].join('; ');
}

/** The trials with one outcome by cause, the commonest first, each with an edit of the corpus that reproduces it. */
export function describeCauses(trials: readonly Trial[], outcome: Outcome): string[] {
  const byCause = new Map<string, Trial[]>();
  for (const trial of trials.filter((it) => it.outcome === outcome)) {
    const cause = causeOf(trial);
    if (!byCause.has(cause)) byCause.set(cause, []);
    byCause.get(cause)!.push(trial);
  }
  return [...byCause]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([cause, group]) => `${String(group.length).padStart(4)}  ${cause}\n      ${reproducer(group[0]!)}`);
}

/** The last steps of the field and the complaint about it, less the particular value. */
function causeOf({ refusal, findings }: Trial): string {
  const error = findings.find(isError);
  const { field = '', message } = error ?? refusal?.details?.causes?.[0] ?? { message: refusal!.message };
  const place = field
    .replace(/\[.*?\]/g, '')
    .split('.')
    .slice(-2)
    .join('.');
  const general = message.replace(/(Invalid value): .*?: (?=[a-zA-Z`])/s, '').replace(/"(\\.|[^"\\])*"/g, '"…"');
  return `${error ? `[${error.rule}] ` : ''}${place}: ${general
    .replace(/-?\b\d+\b/g, 'N')
    .replace(/\s+/g, ' ')
    .slice(0, 160)}`;
}

function reproducer({ mutant: { sample, mutation, path, object } }: Trial): string {
  const { kind, metadata } = sample.object;
  const change = mutation === 'remove' ? 'removed' : `= ${JSON.stringify(valueAt(object, path))}`;
  return `${sample.file}, ${kind} ${metadata.name ?? metadata.generateName}: ${formatPath(path)} ${change} (${mutation})`;
}
