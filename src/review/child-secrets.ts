// A parent shows the values in its Applications, and only their own renders tell which of those end up in a Secret.
import { isDifference, type Change } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import type { KubeObject } from '../kube/object.ts';
import type { LiveState } from '../live/state.ts';
import { sourcesIn, type DeployedApp } from '../repository/deployed-app.ts';
import { credentialsUnder, isMeantAsApplication } from '../secrets/credentials.ts';
import { looseEntries } from '../secrets/loose-entries.ts';
import { Masker } from '../secrets/masker.ts';
import { MIN_SECRET_LENGTH } from '../secrets/search.ts';
import { readsAsName, suspectsIn } from '../secrets/suspects.ts';
import { valueAt } from '../util/field-path.ts';
import { stringsIn, type Json, type JsonObject } from '../util/json.ts';
import { parametersIn } from './generator-files.ts';
import { latest, type Pair } from './pairs.ts';
import type { Renders } from './review-app.ts';
import type { Deployments } from './unreviewed.ts';

const INLINE_VALUES = [
  ['helm', 'values'],
  ['helm', 'valuesObject'],
  ['helm', 'parameters'],
  ['kustomize', 'patches'],
  ['directory', 'jsonnet'],
  ['plugin'],
];

const AMOUNT_OR_VERSION = /^(\d{1,5}[a-z]{0,2}|v?\d{1,4}(\.\d{1,4})+)$/i;

export class ChildSecrets {
  readonly #masker = new Masker({ isForValues: true });
  readonly #learnt = new Set<Pair>();
  readonly #deployments: Deployments;
  readonly #generators = new Set<KubeObject | string>();

  /** An ApplicationSet that generates nothing has no render to tell what is secret. */
  constructor(deployments: Deployments) {
    this.#deployments = deployments;
    for (const { definitions, apps } of Object.values(deployments)) {
      const inUse = new Set(apps.flatMap(({ lineage }) => lineage));
      const sets = [...definitions.values()].flat().filter(({ kind }) => kind === 'ApplicationSet');
      for (const { kind, metadata, spec = null } of sets)
        if (!inUse.has(`${kind} ${metadata.name}`)) this.#masker.addValue(suspectsIn(spec));
    }
  }

  /** `masker` has seen the renders. Where one is missing or partial, only names tell what is secret. */
  learn(pair: Pair, renders: Renders, masker: Masker): void {
    this.#learnt.add(pair);
    if (latest(pair).plan.application) this.#masker.addSecretsOf(masker);
    for (const side of ['base', 'head'] as const) {
      const [app, render] = [pair[side], renders[side]];
      if (app?.plan.application) this.#masker.addObject(app.plan.application.value);
      if (!app || !isIncomplete(render)) continue;
      this.#masker.addValue(suspectsIn(app.applicationSet?.spec ?? sourcesIn(app)));
      this.#learnGenerators(app, side);
    }
  }

  /** A generator's name for a value may say more than the chart's. One set or file may make hundreds of apps. */
  #learnGenerators({ generatedBy, generatedFrom = [] }: DeployedApp, side: keyof Deployments): void {
    const isNew = (it: KubeObject | string): boolean => !this.#generators.has(it) && Boolean(this.#generators.add(it));
    if (generatedBy && isNew(generatedBy)) this.#masker.addObject(generatedBy);
    for (const file of generatedFrom.filter((it) => isNew(`${side} ${it}`)))
      this.#masker.addValue(credentialsUnder('', parametersIn(file, this.#deployments[side].revision)));
  }

  /** The apps whose values these changes may show, although the change does not reach them or another job reviews them. */
  unknownAmong(pairs: readonly Pair[], changes: readonly Change[]): Pair[] {
    const definitions = changes.filter((it) => definesApps(it) && isDifference(it));
    // As a lineage names them.
    const shown = new Set(definitions.map(({ kind, name }) => (kind === 'Application' ? name : `${kind} ${name}`)));
    const isShown = (app: DeployedApp | undefined): boolean =>
      app !== undefined &&
      [app.name, app.plan.application?.value.metadata.name ?? '', ...app.lineage].some((it) => shown.has(it)) &&
      (app.applicationSet !== undefined || sourcesIn(app).flatMap(inlineValuesOf).length > 0);
    const inFiles = changes.filter(isOfFile).flatMap(({ fields }) => fields.flatMap(({ from, to }) => [from, to]));
    const quoted = inFiles.flatMap(stringsIn).join('\n');
    const isQuoted = (app: DeployedApp | undefined): boolean =>
      app !== undefined &&
      quoted !== '' &&
      sourcesIn(app)
        .flatMap(inlineValuesOf)
        .flatMap(stringsIn)
        .some((it) => isRepeatedIn(quoted, it));
    return pairs.filter(
      (pair) => !this.#learnt.has(pair) && [pair.base, pair.head].some((app) => isShown(app) || isQuoted(app)),
    );
  }

  hide(change: Change): Change {
    return definesApps(change) || isOfFile(change) ? withoutSuspects(masked(change, this.#masker)) : change;
  }
}

/** Tells the masker of the suspect values that only a live child holds. No render shows which of those are secret. */
export function learningLiveValues(state: LiveState, rendered: readonly KubeObject[], masker: Masker): LiveState {
  const suspectsAmong = (objects: readonly KubeObject[]): string[] =>
    objects.filter(definesApps).flatMap(({ spec = null }) => suspectsIn(spec));
  return {
    ...state,
    async read(wanted, apps) {
      const view = await state.read(wanted, apps);
      const known = new Set(suspectsAmong(rendered));
      const children = view.objects.filter(({ metadata }) => !apps.includes(metadata.name ?? ''));
      // A text that does not parse is suspect as a whole, which would hide every drift in it.
      const isValue = (it: string): boolean => !it.includes('\n') && !readsAsName(it);
      masker.addValue(suspectsAmong(children).filter((it) => !known.has(it) && isValue(it)));
      return view;
    },
  };
}

/** A rejected Application may hold its values where no render finds them. */
function withoutSuspects(change: Change): Change {
  if (change.action !== 'rejected') return change;
  const masker = new Masker();
  masker.addValue(suspectsIn(change.fields.map(({ pointer, to = null }) => ({ [pointer]: to }))));
  return masked(change, masker);
}

export function definesApps({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === 'Application' || kind === 'ApplicationSet' || isMeantAsApplication({ apiVersion, kind });
}

export function isIncomplete(render: Renders['head']): boolean {
  return render instanceof Error || Boolean(render?.omissions?.length);
}

function inlineValuesOf(source: JsonObject): Json[] {
  return INLINE_VALUES.map((path) => valueAt(source, path)).filter((it) => it !== undefined);
}

function isOfFile({ apiVersion, kind }: Change): boolean {
  return apiVersion === '' && kind === 'File';
}

/** Whether a text may repeat the value, or a value in it if that is YAML. Names, amounts and versions are in too many apps to render them all. */
function isRepeatedIn(quoted: string, value: string): boolean {
  return [value, ...looseEntries(value).map(([, inner]) => inner)].some(
    (it) => it.length >= MIN_SECRET_LENGTH && !readsAsName(it) && !AMOUNT_OR_VERSION.test(it) && quoted.includes(it),
  );
}
