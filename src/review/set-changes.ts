// What changes in the ApplicationSets that are applied by hand, and that their apps do not show.
import { changeOf, type Change } from '../diff/change.ts';
import type { Skipped } from '../findings/finding.ts';
import { identityOf, type KubeObject } from '../kube/object.ts';
import type { Output } from '../kube/output.ts';
import { CLUSTERS_GUESS } from '../repository/app-tree.ts';
import type { Deployment } from '../repository/deployment.ts';
import { isEqual, isObject, mapValues, pick, type Json, type JsonObject } from '../util/json.ts';
import { objectsOf } from '../workspace/rendered.ts';
import { besideSpec } from './application-change.ts';
import { labelOf, latest, type Pair } from './pairs.ts';
import { applicationOf } from './removals.ts';
import { compareValues, marked } from './unrendered.ts';

/** Only an app's own render tells which of these go into a Secret. */
const GIVES_VALUES = /^(elements|elementsYaml|values|valuesObject|value|plugin|patch|templatePatch)$/;

const TAKES_OVER = 'it generates Applications that the base defines otherwise';

/** `after` is what the file holds, and `readBase` gives what any file held. */
export function setChanges(
  file: string,
  after: Output,
  readBase: (file: string) => Output,
  pairs: readonly Pair[],
): Change[] {
  const inFile = pairs.filter((pair) => !latest(pair).parent && latest(pair).definedIn === file);
  if (inFile.length === 0) return [];
  return setsIn(after).flatMap((set) => {
    const name = stepOf(set);
    const apps = inFile.filter((pair) => latest(pair).lineage.at(-1) === name);
    // The placeholder of a set whose apps are not known shows the change.
    if (inFile.some((pair) => latest(pair).placeholderFor === name)) return [];
    // The set may have come from another file, along with its apps.
    const files = new Set([file, ...apps.flatMap(({ base }) => (base && !base.parent ? base.definedIn : []))]);
    const old = [...files].map(readBase).flatMap(setsIn);
    const namesakes = old.filter((it) => it.metadata.name === set.metadata.name);
    const earlier = namesakes.find((it) => it.metadata.namespace === set.metadata.namespace) ?? namesakes[0];
    const hidden = shownBy(apps);
    const rest = (it: KubeObject): JsonObject => ({
      ...besideSpec(it),
      spec: withMarkedValues(pick(it.spec, (key) => !hidden.includes(key))),
    });
    const former = earlier ?? old.find((it) => apps.some(({ base }) => base?.lineage.at(-1) === stepOf(it)));
    const fields = former ? compareValues(rest(former), rest(set)) : [];
    if (earlier) return fields.length > 0 ? changeOf(set, 'update', { fields }) : [];
    return apps.some((pair) => applicationOf(pair.base))
      ? changeOf(set, 'create', { fields, notes: [TAKES_OVER] })
      : [];
  });
}

/** As a lineage names it. */
function stepOf(set: KubeObject): string {
  return `ApplicationSet ${set.metadata.name}`;
}

/** The skip for a set that the change removes, and whose apps were never known. */
export function removedUnknownSet(pair: Pair, { definitions }: Deployment): Skipped[] {
  const { applicationSet, path } = pair.base!;
  if (!applicationSet) return [];
  const stays = [...definitions.values()].flat().some((it) => identityOf(it) === identityOf(applicationSet));
  const reason = 'the change removes it, and the apps that may go with it are not known';
  return stays ? [] : [{ file: path, object: labelOf(pair), reason }];
}

function withMarkedValues(value: Json, isGiven = false): Json {
  if (Array.isArray(value)) return value.map((item) => withMarkedValues(item, isGiven));
  if (!isObject(value)) return isGiven && value !== null && typeof value !== 'boolean' ? marked(value) : value;
  return mapValues(value, (child, key) =>
    key === 'matchExpressions' ? child : withMarkedValues(child, isGiven || GIVES_VALUES.test(key)),
  );
}

function setsIn(file: Output): KubeObject[] {
  return objectsOf(file).filter(({ kind }) => kind === 'ApplicationSet');
}

/** The parts of a set's spec whose edits these apps of it show. On an assumed cluster, an edit may not take effect. */
function shownBy(apps: readonly Pair[]): string[] {
  const differing = apps.filter(({ base, head }) => !isEqual(applicationOf(base), applicationOf(head)));
  if (differing.length === 0 || apps.some((pair) => latest(pair).guess === CLUSTERS_GUESS)) return [];
  // An app that comes or goes shows no edit to the template.
  const showsTemplate = differing.some(({ base, head }) => base && head);
  return ['generators', ...(showsTemplate ? ['template', 'templatePatch'] : [])];
}
