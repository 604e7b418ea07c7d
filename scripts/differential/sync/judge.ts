// Holds keelson's prediction against what the server did.
import type { FieldChange } from '../../../src/diff/change.ts';
import { compareFields } from '../../../src/diff/compare.ts';
import type { KubeObject } from '../../../src/kube/object.ts';
import type { SchemaCatalog } from '../../../src/schema/catalog.ts';
import { normalForm } from '../../../src/schema/normal/normal-form.ts';
import { toPointer, valueAt, type FieldPath } from '../../../src/util/field-path.ts';
import { isEqual, isObject, type Json } from '../../../src/util/json.ts';
import { writeJson } from '../../../src/yaml/json-text.ts';
import { diffObjects } from '../../lib/evaluate.ts';
import { dependsOnCluster } from '../compare.ts';
import type { Played } from './play.ts';

export interface Judgement {
  title: string;
  /** What the server did. `cluster state` is a refusal that another cluster would not give. */
  verdict: 'unchanged' | 'update' | 'rejected' | 'cluster state';
  /** How the prediction differs, if it does. */
  miss: string | undefined;
  /** The diff said that its prediction may be inexact. */
  doubted: boolean;
}

/** No one can know which address or port the server will choose. */
export const ALLOCATED = /\/(clusterIPs?|ipFamilies|ipFamilyPolicy|nodePort|healthCheckNodePort)$/;

export async function judge(played: Played, catalog: SchemaCatalog): Promise<Judgement> {
  const { plan, desired, live, stored, refusal } = played;
  const { changes, skipped } = await diffObjects([desired], [live], {
    catalog,
    serverSide: plan.secondBy === 'server',
  });
  const { action, reason, fields } = changes[0]!;
  const verdict = verdictOf(played);
  const common = { title: `${plan.title} (${plan.firstBy}, ${plan.secondBy})`, verdict, doubted: skipped.length > 0 };
  if (verdict === 'cluster state' || (verdict === 'rejected' && action === verdict))
    return { ...common, miss: undefined };

  const changed = changedPointers(content(live), content(stored), []);
  if (action !== verdict) {
    const [said, did] = [reason ?? fields.map(({ pointer }) => pointer).join(), refusal ?? changed.join()];
    return { ...common, miss: `predicted ${action} (${said}), but it was ${verdict} (${did})` };
  }
  const kind = catalog.find(desired.apiVersion, desired.kind);
  const real = compareFields(content(normalForm(live, kind)), content(normalForm(stored, kind)), kind?.schema);
  const [shown, expected] = [fields, real].map((list) =>
    list.filter(({ pointer, from }) => from !== undefined || !ALLOCATED.test(pointer)).map(withoutNodePorts),
  ) as [string[], string[]];
  const differences = [
    ...shown.filter((it) => !expected.includes(it)).map((it) => `shows ${it}`),
    ...expected.filter((it) => !shown.includes(it)).map((it) => `lacks ${it}`),
    // `real` passed through the normal form, which must not have hidden anything.
    ...changed.filter((it) => !real.some(({ pointer }) => overlaps(pointer, it))).map((it) => `hides ${it}`),
  ];
  return { ...common, miss: differences.length > 0 ? differences.join('; ') : undefined };
}

function verdictOf({ live, stored, refusal }: Played): Judgement['verdict'] {
  if (refusal !== undefined) return dependsOnCluster(refusal) ? 'cluster state' : 'rejected';
  return isEqual(content(live), content(stored)) ? 'unchanged' : 'update';
}

/** An object without what every write may change. It owes nothing to the code under test. */
export function content({ status: _status, metadata, ...rest }: KubeObject): KubeObject {
  const { labels = {}, annotations, finalizers = [] } = metadata;
  const written = Object.entries(annotations ?? {}).filter(([key]) => !/last-applied|template.generation/.test(key));
  return { ...rest, metadata: { labels, finalizers, annotations: Object.fromEntries(written) } };
}

export function changedPointers(from: Json | undefined, to: Json | undefined, path: FieldPath): string[] {
  if (isEqual(from, to)) return [];
  const areLists = Array.isArray(from) && Array.isArray(to) && from.length === to.length;
  if (!areLists && !(isObject(from) && isObject(to))) return [toPointer(path)];
  const steps = areLists ? [...from.keys()] : [...new Set([from, to].flatMap((map) => Object.keys(map as object)))];
  return steps.flatMap((step) => changedPointers(valueAt(from, [step]), valueAt(to, [step]), [...path, step]));
}

/** Whether one field holds the other, wherever in their lists they stand. */
export function overlaps(...pointers: [string, string]): boolean {
  const [a, b] = pointers.map((pointer) => `${pointer.replace(/\/\d+(?=\/|$)/g, '/*')}/`) as [string, string];
  return a.startsWith(b) || b.startsWith(a);
}

/** A field change as text, less the port that the server may have chosen for a new item. */
function withoutNodePorts(change: FieldChange): string {
  return writeJson({ ...change }).replace(/"nodePort":(\d+|"\(allocated\)"),/g, '');
}

export function summarize(judgements: readonly Judgement[]): string {
  const share = (all: readonly Judgement[]): string => `${all.filter(({ miss }) => !miss).length} of ${all.length}`;
  const counted = judgements.filter(({ verdict }) => verdict !== 'cluster state');
  const missed = counted.filter(({ miss }) => miss);
  return [
    `agreed on ${share(counted)} (${(100 - (100 * missed.length) / counted.length).toFixed(2)}%)`,
    ...['unchanged', 'update', 'rejected'].map(
      (it) => `${it} ${share(counted.filter(({ verdict }) => verdict === it))}`,
    ),
    `${missed.filter(({ doubted }) => doubted).length} of the misses were reported as inexact`,
    `${judgements.length - counted.length} refused for the cluster's state`,
  ].join('; ');
}

export function describeMisses(judgements: readonly Judgement[]): string[] {
  return judgements.flatMap(({ title, miss, doubted }) =>
    miss ? `${title}\n    ${doubted ? '(inexact) ' : ''}${miss}` : [],
  );
}
