// Invents scenarios: an Application with sync options, a few objects, a change to them, and perhaps drift.
import type { KubeObject } from '../../../src/kube/object.ts';
import { jsonMerge, type JsonObject } from '../../../src/util/json.ts';
import { seededRandom, type Random } from '../random.ts';
import { annotated, application, configMap, keelsonApp } from './manifests.ts';
import { SAMPLES, type Sample } from './samples.ts';
import type { Drift, Files, Scenario } from './scenario.ts';

type Annotations = Record<string, string>;

/** One object at both commits. */
interface History {
  sample: Sample;
  first: KubeObject | undefined;
  second: KubeObject | undefined;
  drift: Drift[];
  story: string;
}

const OPTIONS = 'argocd.argoproj.io/sync-options';
const HOOK = 'argocd.argoproj.io/hook';

/** Each with its chance, in percent. */
const APP_OPTIONS = {
  'ServerSideApply=true': 25,
  'Replace=true': 8,
  'ApplyOutOfSyncOnly=true': 15,
  'RespectIgnoreDifferences=true': 25,
  'PruneLast=true': 10,
  'CreateNamespace=true': 20,
};

const MARKS: Annotations[] = [
  ...['Replace=true', 'Force=true', 'Force=true,Replace=true', 'ServerSideApply=true', 'Prune=false'].map((it) => ({
    [OPTIONS]: it,
  })),
  ...['PreSync', 'Sync', 'PostSync', 'Skip'].map((it) => ({ [HOOK]: it })),
  ...['HookSucceeded', 'HookFailed'].map((it) => ({ [HOOK]: 'PreSync', [`${HOOK}-delete-policy`]: it })),
  ...['pre-upgrade', 'post-install', 'test'].map((it) => ({ 'helm.sh/hook': it })),
  ...['-1', '1'].map((it) => ({ 'argocd.argoproj.io/sync-wave': it })),
];

const CHANGES = [
  'same',
  'same',
  'same',
  'edited',
  'edited',
  'edited',
  'reverted',
  'added',
  'removed',
  'marked',
  'unmarked',
] as const;

/** The scenario of each number depends on that and the seed alone, so that one can be played again by itself. */
export function generateScenario(seed: number, number: number): Scenario {
  const random = seededRandom(seededRandom(seed).below(2 ** 30) + number);
  const chance = (percent: number): boolean => random.below(100) < percent;
  const [isAutomatic, usesPlugin, drifts] = [chance(30), chance(25), chance(40)];
  const options = Object.entries(APP_OPTIONS).flatMap(([option, percent]) => (chance(percent) ? option : []));
  const toggled = chance(15) ? random.pick(Object.keys(APP_OPTIONS))! : undefined;
  const later = options.includes(toggled!)
    ? options.filter((it) => it !== toggled)
    : [...options, toggled ?? []].flat();

  const samples = new Set(Array.from({ length: 2 + random.below(4) }, () => random.pick(SAMPLES)!));
  const histories = [...samples].map((sample) =>
    historyOf(sample, random, options.includes('ServerSideApply=true'), drifts),
  );
  const ignored = histories.flatMap(({ sample: { object, drift } }) =>
    drift && chance(30)
      ? { group: '*', kind: object.kind, name: object.metadata.name!, jsonPointers: [drift.pointer] }
      : [],
  );
  const teams = chance(50) ? ['shop', random.pick(['shop', 'sales'])!] : [];
  // Nobody syncs by hand without a change to show for it.
  const releases = ['1', isAutomatic && chance(30) ? '1' : '2'];

  const [a, b] = [options, later].map((syncOptions, side): Files => {
    const objects = [
      configMap('release', { number: releases[side]! }),
      ...histories.flatMap((it) => (side === 0 ? it.first : it.second) ?? []),
    ];
    const team = teams[side];
    const syncPolicy = {
      syncOptions,
      ...(isAutomatic && { automated: { prune: true } }),
      ...(team && { managedNamespaceMetadata: { labels: { team } } }),
    };
    const source: JsonObject = usesPlugin ? { plugin: { name: 'keelson' } } : {};
    const all = [...histories.flatMap(({ sample }) => sample.definition ?? []), ...objects];
    return {
      'argocd/app.yaml': application({ source, syncPolicy, ignoreDifferences: ignored }),
      ...(usesPlugin ? keelsonApp(all) : { 'app/all.yaml': all }),
    };
  }) as [Files, Files];

  const drift = histories.flatMap((it) => it.drift);
  const settled = histories.flatMap(({ sample, first }) => (first && stays(first) ? (sample.settled ?? []) : []));
  const setting = [isAutomatic && 'automatic', usesPlugin && 'plugin', ...options, toggled && `toggles ${toggled}`];
  const story = [
    setting.filter(Boolean).join(' '),
    ...histories.map((it) => it.story),
    ...ignored.map(({ kind }) => `ignores in ${kind}`),
  ];
  return {
    name: `${number}: ${story.filter(Boolean).join('; ')}`,
    a,
    b,
    // A first sync fails if Argo CD looks at a new CRD before the server has established it.
    existing: histories.flatMap(({ sample }) => sample.definition ?? []),
    drift: [...settled, ...drift],
    // The repository cannot show drift.
    ...(drift.length > 0 && { ask: ['diff', 'review --cluster'] }),
  };
}

function historyOf(sample: Sample, random: Random, isServerSide: boolean, drifts: boolean): History {
  const { object, edits, immutable } = sample;
  const change = random.pick(CHANGES)!;
  // A first sync that fails would leave nothing to compare.
  const possible = MARKS.filter(
    (it) => !(isServerSide && it[OPTIONS] === 'Force=true') && (!sample.definition || OPTIONS in it),
  );
  const mark = change.endsWith('marked') || random.below(100) < 30 ? random.pick(possible)! : undefined;
  const isRefused = immutable !== undefined && random.below(100) < 20;
  const edit = isRefused ? immutable : random.pick(edits)!;
  const marked = mark ? annotated(object, mark) : object;
  const edited = jsonMerge(marked, edit) as KubeObject;
  const [first, second] = {
    same: [marked, marked],
    edited: [marked, edited],
    reverted: [edited, marked],
    added: [undefined, marked],
    removed: [marked, undefined],
    marked: [object, marked],
    unmarked: [marked, object],
  }[change];

  const isDrifted = drifts && first && stays(first) && sample.drift && random.below(100) < 60;
  const name = `${object.kind}/${object.metadata.name}`;
  const how = change === 'edited' || change === 'reverted' ? JSON.stringify(edit) : '';
  return {
    sample,
    first,
    second,
    drift: isDrifted ? [{ object: name, patch: sample.drift!.patch }] : [],
    story: [object.kind, change, how, ...Object.values(mark ?? {}), isDrifted && 'drifted'].filter(Boolean).join(' '),
  };
}

/** Whether the first sync leaves it in the cluster. */
function stays({ metadata }: KubeObject): boolean {
  return !Object.values(metadata.annotations ?? {}).some((it) => ['Skip', 'HookSucceeded', 'test'].includes(it));
}
