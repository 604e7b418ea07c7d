// Compares a review with what the plain tools print on both sides.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isBlocking, type Change } from '../../src/diff/change.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import type { AppReport, AppsReport } from '../../src/review/app-report.ts';
import { labelOf, latest, type Pair } from '../../src/review/pairs.ts';
import { HIDDEN } from '../../src/secrets/masker.ts';
import { fromPointer, valueAt } from '../../src/util/field-path.ts';
import { groupBy } from '../../src/util/group.ts';
import { withFolders } from '../../src/workspace/dependencies.ts';
import type { PlainResult, PlainTools } from './plain-tools.ts';

export interface Replayed {
  report: AppsReport;
  isExcluded: (file: string) => boolean;
  pairs: readonly Pair[];
  changed: readonly string[];
  tools: Record<'base' | 'head', PlainTools>;
}

/**
 * From the worst. `blocked` is exit 3, which only a reader can call right or false. `partial` names something as not
 * judged, and `network` is that where the cause is --offline. `unchecked` is an answer that the tools could not check.
 * `undeployed` names a changed file that no app reads, and the tools' own list of inputs agrees.
 */
const VERDICTS = [
  'silent miss',
  'false failure',
  'wrong',
  'blocked',
  'partial',
  'unchecked',
  'undeployed',
  'network',
  'right',
] as const;
type Note = [verdict: (typeof VERDICTS)[number], text: string];

const NEEDS_NETWORK = /offline|cannot be fetched|are not checked, as what could be built/;
const NOTES_SHOWN = 4;

export function verdictOn(replayed: Replayed): { verdict: string; details: string[] } {
  const { report, pairs } = replayed;
  const touched = withFolders(replayed.changed);
  const reached = pairs.filter((pair) => mayChange(pair, touched, replayed));
  const inputs = new Set(reached.flatMap((pair) => inputsOf(pair, replayed)));
  const isRead = (file: string): boolean => [...withFolders([file])].some((place) => inputs.has(place));
  const notes = [
    ...reached.flatMap((pair) => checkApp(pair, replayed)),
    ...checkFiles(isRead, replayed),
    ...report.apps.flatMap((app) => checkOutcome(app, reached)),
    ...report.skipped.map(({ object, ref, reason }): Note => {
      // An object without a schema, or that a webhook may judge, is still compared.
      const isCompared = ref !== undefined || /schema|CRD|was not evaluated/.test(reason);
      return [
        NEEDS_NETWORK.test(reason) ? 'network' : isCompared ? 'right' : 'partial',
        `skipped ${object ?? ''}: ${reason}`,
      ];
    }),
    ...(report.unreviewed ?? [])
      .filter(({ reason }) => !reason.startsWith('only skipped apps'))
      .map(({ file, reason }): Note => [
        isRead(file) || /^(only apps|its? (held|Applications))/.test(reason) ? 'partial' : 'undeployed',
        `unreviewed ${file}: ${reason}`,
      ]),
  ];
  const byVerdict = groupBy(notes, ([verdict]) => verdict);
  const found = VERDICTS.filter((verdict) => byVerdict.has(verdict));
  const details = found.flatMap((verdict) => {
    const all = byVerdict.get(verdict)!.map(([, text]) => `${verdict}: ${text.slice(0, 240)}`);
    return all.length > NOTES_SHOWN
      ? [...all.slice(0, NOTES_SHOWN), `${verdict}: and ${all.length - NOTES_SHOWN} more`]
      : all;
  });
  return { verdict: found[0] ?? 'right', details };
}

function applicationsOf({ base, head }: Pair): (KubeObject | undefined)[] {
  return [base, head].map((app) => app?.plan.application?.value);
}

function inputsOf(pair: Pair, { tools }: Replayed): string[] {
  const [before, after] = applicationsOf(pair);
  return [...(before ? tools.base.inputsOf(before) : []), ...(after ? tools.head.inputsOf(after) : [])];
}

function mayChange(pair: Pair, touched: ReadonlySet<string>, replayed: Replayed): boolean {
  const [before, after] = applicationsOf(pair);
  return !isDeepStrictEqual(before?.spec, after?.spec) || inputsOf(pair, replayed).some((path) => touched.has(path));
}

function isReportOf(pair: Pair, { name, instance }: AppReport): boolean {
  return name === pair.name && (instance === undefined || instance === latest(pair).instance.name);
}

function checkApp(pair: Pair, { report, tools }: Replayed): Note[] {
  const name = labelOf(pair);
  const app = report.apps.find((it) => isReportOf(pair, it));
  const isSkipped = report.skipped.some(({ object }) => object === name);
  const [old, now] = applicationsOf(pair);
  const nothing: PlainResult = { objects: [] };
  const [before, after] = [old ? tools.base.render(old) : nothing, now ? tools.head.render(now) : nothing];
  if (app?.error)
    return [
      'failure' in after && !('failure' in before)
        ? ['right', `${name} no longer renders`]
        : ['false failure', `${name}: ${app.error}`],
    ];
  if (!('objects' in before && 'objects' in after)) {
    if (isSkipped) return [];
    if ('failure' in after && 'objects' in before)
      return [[app ? 'wrong' : 'silent miss', `${name}: ${after.failure}`]];
    // A chart counts whole as an input here, so an app that the review left out need not have changed.
    return app ? [['unchecked', `${name}: ${Object.values('objects' in after ? before : after).join()}`]] : [];
  }

  const changes = app?.changes.filter(({ action, kind }) => action !== 'unchanged' && kind !== 'File') ?? [];
  const shown = new Set(changes.map(({ kind, name: object }) => `${kind}/${object}`));
  const differing = differences(before.objects, after.objects);
  // Argo CD never prunes a CRD.
  const remains = new Set(after.objects.map(keyOf));
  let missed = differing.filter(
    (key) => !shown.has(key) && (remains.has(key) || !key.startsWith('CustomResourceDefinition/')),
  );
  if (missed.length > 0 && now) {
    // What differs between two renders of one side is made up by the chart.
    const again = tools.head.render(now, true);
    const random = 'objects' in again ? differences(after.objects, again.objects) : [];
    missed = missed.filter((key) => !random.includes(key));
  }
  const invented = changes
    .filter((change) => !isArgoCdsOwn(change, pair))
    .map(({ kind, name: object }) => `${kind}/${object}`)
    .filter((key) => !differing.includes(key));
  const movesCluster = app?.changes.some(({ kind, notes }) => kind === 'Application' && notes) ?? false;
  const notes: Note[] = misquoted(changes, after.objects).map((text) => ['wrong', `${name}: ${text}`]);
  if (missed.length > 0 && !isSkipped)
    notes.push([app ? 'wrong' : 'silent miss', `${name} also changes ${missed.join(', ')}`]);
  if (invented.length > 0 && !isSkipped && !movesCluster)
    notes.push(['wrong', `${name} does not change ${invented.join(', ')}`]);
  return notes.length > 0 || differing.length === 0 ? notes : [['right', `${name}: ${differing.join(', ')}`]];
}

/** What no tool prints: the Application, the Namespace that it manages, and a hook that each sync makes again. */
function isArgoCdsOwn({ kind, name, fields, risks }: Change, pair: Pair): boolean {
  const [before, after] = applicationsOf(pair).map((it) =>
    valueAt(it, ['spec', 'syncPolicy', 'managedNamespaceMetadata']),
  );
  if (kind === 'Namespace') return !isDeepStrictEqual(before, after);
  return kind === 'Application' ? name === latest(pair).name : fields.length === 0 && risks.includes('recreate');
}

function keyOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name ?? metadata.generateName}`;
}

function differences(before: readonly KubeObject[], after: readonly KubeObject[]): string[] {
  const [old, now] = [groupBy(before, keyOf), groupBy(after, keyOf)];
  return [...new Set([...old.keys(), ...now.keys()])].filter((key) => !isDeepStrictEqual(old.get(key), now.get(key)));
}

/** New values that the tool did not print. The server writes quantities in its own way, so those are left out. */
function misquoted(changes: AppReport['changes'], objects: readonly KubeObject[]): string[] {
  const byKey = groupBy(objects, keyOf);
  return changes.flatMap(({ kind, name, fields }) =>
    fields.flatMap(({ pointer, path, to }) => {
      if (typeof to !== 'string' || to.includes(HIDDEN) || /resources|quota|hard/i.test(pointer)) return [];
      const printed = (byKey.get(`${kind}/${name}`) ?? []).map((it) => valueAt(it, fromPointer(pointer, it)));
      return printed.every((it) => it === undefined) || printed.includes(to)
        ? []
        : `${kind}/${name} has another ${path}`;
    }),
  );
}

/** The list of apps is keelson's own, so this checks it: a changed file in a chart or a kustomization is read by one, or named. */
function checkFiles(isRead: (file: string) => boolean, replayed: Replayed): Note[] {
  const { report, changed, pairs, tools } = replayed;
  const named = new Set([
    ...(report.unreviewed ?? []).map(({ file }) => file),
    ...pairs.map((it) => latest(it).definedIn),
  ]);
  return changed.flatMap((file): Note[] => {
    if (named.has(file) || isRead(file) || !/\.(ya?ml|json|tpl)$/.test(file)) return [];
    const owner = [...withFolders([file])].find((folder) => {
      if (tools.head.has(posix.join(folder, 'Chart.yaml'))) return true;
      return folder !== file && tools.head.inputsAt(folder).includes(file);
    });
    return owner === undefined || replayed.isExcluded(file)
      ? []
      : [['silent miss', `${file}, of ${owner}, is not named`]];
  });
}

function checkOutcome(app: AppReport, reached: readonly Pair[]): Note[] {
  const errors = app.findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  const blocks = app.changes
    .filter(isBlocking)
    .map(({ kind, name, reason, risks }) => `${kind}/${name}: ${reason ?? risks.join()}`);
  const notes = app.error ? [] : [...errors, ...blocks].map((text): Note => ['blocked', `${app.name}: ${text}`]);
  if (reached.some((pair) => isReportOf(pair, app))) return notes;
  return [
    ...notes,
    [app.error ? 'false failure' : 'unchecked', `${app.name} is not an Application whose inputs changed`],
  ];
}
