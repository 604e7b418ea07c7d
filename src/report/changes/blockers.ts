// What stands in the way of a merge, each with its way out.
import { type Allowance, type Change } from '../../diff/change.ts';
import { isError, type Finding } from '../../findings/finding.ts';
import { describeRef, refKey } from '../../kube/reference.ts';
import type { AppReport } from '../../review/app-report.ts';
import { groupBy } from '../../util/group.ts';
import { quote } from '../../yaml/quote.ts';
import { groupAlike } from './alike.ts';

/** An app, or an object in it. */
export interface Culprit {
  app: AppReport;
  object?: string | undefined;
  change?: Change;
}

interface Cause {
  /** `failed`, `rejected`, `invalid`, or a risk. */
  label: string;
  message: string;
  /** As `file:line`. */
  source?: string | undefined;
  hint?: string | undefined;
  /** Lines of YAML to paste, to which the hint leads up. */
  allow?: string[];
}

export interface Blocker extends Cause {
  culprits: Culprit[];
}

export function blockersOf(apps: readonly AppReport[]): Blocker[] {
  const failedFirst = [...apps.filter(({ error }) => error !== null), ...apps.filter(({ error }) => error === null)];
  return groupAlike(failedFirst.flatMap(causesOf), {
    nameOf: ({ culprit }) => culprit.change?.name ?? '',
    // A hint may be a command to copy, so it is never given with a stand-in.
    contentOf: ({ cause }, rewrite) => ({ ...cause, message: rewrite(cause.message) }),
  }).map(({ items, content }) => ({ ...content, culprits: items.map(({ culprit }) => culprit) }));
}

function causesOf(app: AppReport): { culprit: Culprit; cause: Cause }[] {
  const errors = app.findings.filter(isError);
  const errorsByObject = groupBy(errors, ({ ref }) => ref && refKey(ref));
  const told = new Set<Finding | undefined>();
  const ofChanges = app.changes.flatMap((change) => {
    const culprit = { app, change, object: describeRef(change) };
    const causes = riskCauses(change, app);
    if (change.action === 'rejected') {
      const finding = errorsByObject.get(refKey(change))?.find(({ message }) => change.reason?.includes(message));
      told.add(finding);
      const source = finding && sourceOf(finding);
      const hint = change.hint === `see ${source}` ? undefined : change.hint;
      causes.unshift({ label: 'rejected', message: change.reason ?? 'the server would refuse it', source, hint });
    }
    return causes.map((cause) => ({ culprit, cause }));
  });
  return [
    ...(app.error === null ? [] : [{ culprit: { app }, cause: { label: 'failed', message: app.error } }]),
    ...ofChanges,
    ...errors
      .filter((finding) => !told.has(finding))
      .map((finding) => ({ culprit: { app, object: finding.object }, cause: findingCause(finding) })),
  ];
}

function findingCause(finding: Finding): Cause {
  const message = [finding.field, finding.message].filter(Boolean).join(': ');
  return { label: 'invalid', message, source: sourceOf(finding), hint: finding.hint };
}

export function sourceOf({ file, line }: Finding): string {
  return `${file}:${line}`;
}

function riskCauses({ riskDetails = [] }: Change, { environment }: AppReport): Cause[] {
  const place = `the app's keelson.yaml${environment === null ? '' : `, under environments.${environment}`}`;
  return riskDetails
    .filter(({ blocks }) => blocks)
    .map(({ risk, message, allow }) => ({
      label: risk,
      message,
      ...(allow && { hint: `if this is meant, pass \`--allow ${risk}\` or add to ${place}`, allow: allowYaml(allow) }),
    }));
}

function allowYaml({ risk, object, to }: Allowance): string[] {
  return ['allow:', `  - {risk: ${risk}, object: ${quote(object)}${to === undefined ? '' : `, to: ${quote(to)}`}}`];
}
