// Leaves out the kinds and fields that a team does not want to read, and counts them.
import { globMatcher } from '../../util/glob.ts';
import { isDifference, type Change } from '../../diff/change.ts';
import { groupKindOf } from '../../kube/object.ts';
import { count } from '../style.ts';
import type { AppChange } from './groups.ts';

interface Rule {
  text: string;
  /** Empty for every kind. */
  kind: string;
  /** Undefined for the whole object. */
  hasField: ((path: string) => boolean) | undefined;
}

/** A kind starts with a capital, and a field does not. */
const KIND_AND_FIELD = /^(?:([A-Z][\w.-]*)(?::|$))?(.*)$/s;

/** Each of `omit` is `KIND`, `FIELD` or `KIND:FIELD`. */
export function withoutOmitted(
  members: readonly AppChange[],
  omit: readonly string[],
): { shown: readonly AppChange[]; omitted: string | undefined } {
  const rules = omit.filter(Boolean).map(parseRule);
  const used = new Set<string>();
  const total = { objects: 0, fields: 0 };
  const isOmitted = (what: keyof typeof total, rule: Rule | undefined): boolean => {
    if (!rule) return false;
    used.add(rule.text);
    total[what]++;
    return true;
  };
  const shown = members.flatMap(({ app, change }) => {
    const own = rules.filter(({ kind }) => kind === '' || kind === change.kind || kind === groupKindOf(change));
    if (own.length === 0 || !isDifference(change) || mustBeShown(change)) return { app, change };
    if (
      isOmitted(
        'objects',
        own.find(({ hasField }) => !hasField),
      )
    )
      return [];
    const fields = change.fields.filter(
      ({ path }) =>
        !isOmitted(
          'fields',
          own.find(({ hasField }) => hasField!(path)),
        ),
    );
    const hasNothingLeft =
      change.action === 'update' && fields.length === 0 && change.risks.length === 0 && !change.notes;
    return hasNothingLeft ? [] : { app, change: { ...change, fields } };
  });
  const counts = [count(total.objects, 'object'), count(total.fields, 'changed field')].filter(
    (it) => !it.startsWith('0 '),
  );
  return {
    shown,
    omitted: used.size > 0 ? `Left out as asked: ${counts.join(' and ')} (${[...used].join(', ')}).` : undefined,
  };
}

/** A blocking risk is shown even where it is allowed. */
function mustBeShown({ action, riskDetails = [] }: Change): boolean {
  return (
    action === 'rejected' || riskDetails.some(({ risk, blocks, allow }) => blocks || allow || risk === 'privilege')
  );
}

/** A field is a path as the report prints it, where `*` stands for any text. It takes in the fields below it. */
function parseRule(text: string): Rule {
  const [, kind = '', field = ''] = KIND_AND_FIELD.exec(text)!;
  const glob = `${field.replace(/[^\w*]/g, '\\$&')}{,.*,\\[*}`;
  return { text, kind, hasField: field ? globMatcher(glob, { crossesFolders: true }) : undefined };
}
