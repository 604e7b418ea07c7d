// The problems that block a merge, each with its fix.
import { type Allowance, type Change } from '../../diff/change.ts';
import { isError, type Finding } from '../../findings/finding.ts';
import { describeRef, refKey } from '../../kube/reference.ts';
import type { AppReport } from '../../review/app-report.ts';
import { groupBy } from '../../util/group.ts';
import { quote } from '../../yaml/quote.ts';
import { groupAlike } from './alike.ts';

/** An app, or an object in it. */
export interface Affected {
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
  /** Lines of YAML to paste, shown after the hint. */
  allow?: string[];
}

export interface Blocker extends Cause {
  affected: Affected[];
}

export function blockersOf(apps: readonly AppReport[]): Blocker[] {
  const failedFirst = [...apps.filter(({ error }) => error !== null), ...apps.filter(({ error }) => error === null)];
  return groupAlike(failedFirst.flatMap(causesOf), {
    nameOf: ({ target }) => target.change?.name ?? (target.object === undefined ? target.app.name : ''),
    // A hint may be a command to copy, so it is never given with a placeholder.
    contentOf: ({ cause }, rewrite) => ({ ...cause, message: rewrite(cause.message) }),
  }).map(({ items, content }) => ({ ...content, affected: items.map(({ target }) => target) }));
}

function causesOf(app: AppReport): { target: Affected; cause: Cause }[] {
  const errors = app.findings.filter(isError);
  const errorsByObject = groupBy(errors, ({ ref }) => ref && refKey(ref));
  const reported = new Set<Finding | undefined>();
  const ofChanges = app.changes.flatMap((change) => {
    const target = { app, change, object: describeRef(change) };
    const causes = riskCauses(change, app);
    if (change.action === 'rejected') {
      const finding = errorsByObject.get(refKey(change))?.find(({ message }) => change.reason?.includes(message));
      reported.add(finding);
      const source = finding && sourceOf(finding);
      const hint = change.hint === `see ${source}` ? undefined : change.hint;
      causes.unshift({ label: 'rejected', message: change.reason ?? 'the server would refuse it', source, hint });
    }
    return causes.map((cause) => ({ target, cause }));
  });
  const failure = app.error === null ? undefined : failureCause(app.error, errors);
  reported.add(failure?.finding);
  return [
    ...(failure ? [{ target: { app }, cause: failure.cause }] : []),
    ...ofChanges,
    ...errors
      .filter((finding) => !reported.has(finding))
      .map((finding) => ({ target: { app, object: finding.object }, cause: findingCause(finding) })),
  ];
}

/** An app's error repeats the first finding of its render, if there is one. The finding also has the fix. */
function failureCause(error: string, errors: readonly Finding[]): { cause: Cause; finding: Finding | undefined } {
  const finding = errors.find((it) => error === `${sourceOf(it)}:${it.column}: ${it.message}`);
  return { cause: { ...(finding ? findingCause(finding) : { message: error }), label: 'failed' }, finding };
}

function findingCause(finding: Finding): Cause {
  const message = [finding.field, finding.message].filter(Boolean).join(': ');
  return { label: 'invalid', message, source: sourceOf(finding), hint: finding.hint };
}

export function sourceOf({ file, line }: Finding): string {
  return `${file}:${line}`;
}

function riskCauses({ riskDetails = [] }: Change, { environment }: AppReport): Cause[] {
  const place = `its keelson.yaml${environment === null ? '' : `, under environments.${environment}`}`;
  return riskDetails
    .filter(({ blocks }) => blocks)
    .map(({ risk, message, allow }) => ({
      label: risk,
      message,
      ...(allow && {
        hint: `if this is meant, pass \`--allow ${risk}\`, or for a keelson app add to ${place}`,
        allow: allowYaml(allow),
      }),
    }));
}

function allowYaml({ risk, object, to }: Allowance): string[] {
  return ['allow:', `  - {risk: ${risk}, object: ${quote(object)}${to === undefined ? '' : `, to: ${quote(to)}`}}`];
}
