// What a patch puts into a Secret. The patch itself need not say that it is for one.
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import { isObject, stringsIn, type Json, type JsonObject } from '../util/json.ts';
import { documentsIn } from './nested-yaml.ts';

/** Kyverno may write a kind after its version. */
const SECRET_KIND = /^(v1\/)?Secret$/;

/** The data that an entry of kustomize's or Flux's `patches`, or a rule of Kyverno's, sets in a Secret. */
export function dataPatchedBy(entry: Json): string[] {
  return (isObject(entry) ? patchesForSecrets(entry) : [])
    .flatMap((patch) => (typeof patch === 'string' ? documentsIn(patch) : [patch]))
    .flat()
    .filter(isObject)
    .flatMap((it) => (/^\/(data|stringData)/.test(textAt(it, 'path')) ? [it.value] : [it.data, it.stringData]))
    .flatMap((it) => (isObject(it) ? Object.values(it) : [it]))
    .filter((it) => typeof it === 'string');
}

function patchesForSecrets(entry: JsonObject): Json[] {
  const { mutate, match = null, patch = null } = entry;
  if (!isObject(mutate)) return valueAt(entry, ['target', 'kind']) === 'Secret' ? [patch] : [];
  if (!stringsIn(mutate.targets ?? match).some((it) => SECRET_KIND.test(it))) return [];
  return [mutate, ...mapsAt(mutate, 'foreach')].flatMap((it) => [
    it.patchStrategicMerge ?? null,
    it.patchesJson6902 ?? null,
  ]);
}
