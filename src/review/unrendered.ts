// An app that cannot be rendered here still shows what was changed in its values.
import type { Change, FieldChange } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { masked, MIN_COPY_LENGTH } from '../diff/masked.ts';
import type { FileTree } from '../files/tree.ts';
import { isManifestFileName } from '../kube/read.ts';
import type { Revision } from '../repository/revision.ts';
import { credentialsUnder } from '../secrets/credentials.ts';
import { strayKeysIn } from '../secrets/stray-keys.ts';
import { HIDDEN, type Masker } from '../secrets/masker.ts';
import { MIN_SECRET_LENGTH, SecretSearch } from '../secrets/search.ts';
import { replaceSuspects, suspectsIn } from '../secrets/suspects.ts';
import { isKustomizationName } from '../sources/kustomize/kustomization.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { isObject, mapValues, type Json, type JsonObject } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';
import { readYaml } from '../yaml/read.ts';
import { markedValuesIn } from './marked-values.ts';
import type { Pair } from './pairs.ts';
import { settingsMatcher } from './settings-files.ts';
import { reads } from './unreviewed.ts';

export type Revisions = Record<'base' | 'head', Revision>;

const NOT_RENDERED = 'this is the file as it is written: what it does to the objects is not known';

const CHART_GENERATOR = 'HelmChartInflationGenerator';

/** Marks a secret value, so that it can be compared before it is hidden. No YAML text starts with it. */
const MARK = '\0';

/** The changes to the value files, Chart.yaml and kustomizations that an app reads. */
export function fileChanges(pair: Pair, changed: readonly string[], revisions: Revisions, masker: Masker): Change[] {
  if (!pair.base || !pair.head) return [];
  const files = changed
    .filter((file) => isManifestFileName(file) && !/(^|\/)(templates|crds)\//.test(file))
    // What a folder only leads to is mostly shared, and another app may put it into a Secret.
    .filter((file) => [pair.base!, pair.head!].some((app) => app.plan.named?.includes(file) ?? reads(app, file)));
  if (files.length === 0) return [];
  const sides = (['base', 'head'] as const).map((side) => {
    const [app, tree] = [pair[side]!, revisions[side].tree()];
    const isSettings = settingsMatcher(app, tree);
    return (file: string) => settingsIn(file, tree, isSettings(file) || !reads(app, file));
  });
  return files.flatMap((file) => {
    const [before, after] = sides.map((settingsOf) => settingsOf(file));
    masker.addWriteOnly([before, after].flatMap(strayKeysIn));
    masker.addWriteOnly(markedValuesIn([before ?? null, after ?? null], revisions));
    masker.addHeldBy([before ?? null, after ?? null]);
    const fields = before && after ? compareValues(before, after) : [];
    return fields.length > 0 ? masked({ ...fileChange(file, fields), notes: [NOT_RENDERED] }, masker) : [];
  });
}

/** A change to a file that is no Kubernetes object. */
export function fileChange(name: string, fields: FieldChange[], action: Change['action'] = 'update'): Change {
  return { apiVersion: '', kind: 'File', namespace: null, name, action, risks: [], reason: null, fields };
}

/** Hides all that may be secret by its name. */
export function compareValues(before: JsonObject, after: JsonObject): FieldChange[] {
  // An alias repeats a value under another name.
  const copies = suspectsIn([before, after]).filter(({ length }) => length >= MIN_COPY_LENGTH);
  const secrets = new SecretSearch();
  for (const it of [...credentialsUnder('', [before, after]), ...copies])
    if (it.length >= MIN_SECRET_LENGTH) secrets.add(it);
  const shown = (value: Json): Json => withoutSecrets(value, secrets);
  const [from, to] = [before, after].map((it) => replaceSuspects(it, marked) as JsonObject);
  return compareFields(from!, to!, undefined).map((field) => {
    if (!isMarked(field.from) && !isMarked(field.to))
      return {
        ...field,
        ...(field.from !== undefined && { from: shown(field.from) }),
        ...(field.to !== undefined && { to: shown(field.to) }),
      };
    const presence = field.from === undefined ? 'added' : field.to === undefined ? 'removed' : undefined;
    return { pointer: field.pointer, path: field.path, hidden: true, ...(presence && { presence }) };
  });
}

/** Empty for a file that is absent, and undefined for one that holds objects or data, or cannot be read. */
function settingsIn(file: string, tree: FileTree, mayBeSettings: boolean): JsonObject | undefined {
  return unlessUnreadable(() => {
    if (!tree.kind(file)) return {};
    const { documents, findings } = readYaml(tree.read(file), 'kubectl');
    const value = documents[0]?.value ?? {};
    if (findings.some(({ rule }) => rule === 'yaml-syntax') || documents.length > 1 || !isObject(value))
      return undefined;
    const isManifest = value.kind && value.apiVersion && !isKustomizationName(file);
    const isSettings = isManifest ? value.kind === CHART_GENERATOR : mayBeSettings;
    return isSettings && !value.sops ? value : undefined;
  });
}

/** For `compareValues`, which then says that it changes, and not how. */
export function marked(value: Json): string {
  return MARK + writeJson(value);
}

function isMarked(value: Json | undefined): boolean {
  return typeof value === 'string' && value.startsWith(MARK);
}

function withoutSecrets(value: Json, secrets: SecretSearch): Json {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, secrets));
  if (isObject(value)) return mapValues(value, (child) => withoutSecrets(child, secrets));
  const isSecret = typeof value === 'string' && (isMarked(value) || !secrets.spansIn(value).next().done);
  return isSecret ? HIDDEN : value;
}
