// When a resource is left out of a build, kustomize fails on each patch that is meant for one of its objects.
import { SourceText } from '../../files/source-text.ts';
import { textAt } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import type { Build, KustomizationCopy } from './build.ts';

/** Gives an item of a kustomization's list without its part for the missing object. Undefined if nothing is left of it. */
type Drop = (item: Json, read: (path: string) => string) => Json | undefined;

interface MissingTarget {
  object: string;
  /** By the kustomization's key. */
  drops: Record<string, Drop>;
}

const NO_PATCH_TARGET = /no matches for Id (\w+)\.[^/\s]+\/(\S+)\.([^.\s;]+);/;
const NO_MERGE_TARGET = /Kind:"(ConfigMap|Secret)".*?Name:"([^"]*)".*does not exist; cannot merge or replace/s;
const NO_REPLICAS_TARGET = /resource with name (\S+) does not match a config/;
/** These take a value from the missing object, so the objects that are there would come out wrong without them. */
const NO_SOURCE = /nothing selected by|cannot be mapped to a field|no matches for|no resource matches/;

/** Whether kustomize's error is about an object that the build does not have. */
export function isAboutMissingObject(error: string): boolean {
  return missingTargetIn(error) !== undefined || NO_SOURCE.test(error);
}

/** Drops what changes only the object that kustomize could not find, and names that object. Undefined if nothing does. */
export function dropPatchesOfMissing(error: string, build: Build): string | undefined {
  const missing = missingTargetIn(error);
  if (!missing) return undefined;
  // Innermost first, as kustomize builds them. A later one may have the object.
  for (const kustomization of build.kustomizations.filter((it) => it.mayLackObjects)) {
    if (!dropFrom(kustomization, missing)) continue;
    build.rewrite(kustomization.file, [kustomization.value]);
    return missing.object;
  }
  return undefined;
}

function dropFrom({ value, original: { folder } }: KustomizationCopy, { drops }: MissingTarget): boolean {
  const read = (written: string): string => {
    const path = folder.tree.join(folder.path, written);
    return folder.tree.kind(path) === 'file' ? folder.tree.read(path).text : '';
  };
  let hasChanged = false;
  for (const [key, drop] of Object.entries(drops)) {
    if (!isObject(value) || !Array.isArray(value[key])) continue;
    const items = value[key];
    const kept = items.map((item) => drop(item, read));
    hasChanged ||= kept.some((item, index) => item !== items[index]);
    value[key] = kept.filter((item) => item !== undefined);
  }
  return hasChanged;
}

function missingTargetIn(error: string): MissingTarget | undefined {
  const [, kind, name, namespace] = NO_PATCH_TARGET.exec(error) ?? NO_MERGE_TARGET.exec(error) ?? [];
  const [, scaled] = NO_REPLICAS_TARGET.exec(error) ?? [];
  if (scaled) return { object: scaled, drops: { replicas: (it) => (textAt(it, 'name') === scaled ? undefined : it) } };
  if (!kind) return undefined;
  const object = `${kind}/${name}`;
  if (namespace === undefined) {
    const drop: Drop = (it) =>
      textAt(it, 'name') === name && /merge|replace/.test(textAt(it, 'behavior')) ? undefined : it;
    return { object, drops: { [kind === 'Secret' ? 'secretGenerator' : 'configMapGenerator']: drop } };
  }
  const isTarget = (patch: Json | undefined): boolean =>
    textAt(patch, 'kind') === kind &&
    textAt(patch, 'metadata', 'name') === name &&
    (textAt(patch, 'metadata', 'namespace') || '[noNs]') === namespace;
  return { object, drops: patchDrops(isTarget) };
}

/** A file may hold the patches of several objects. The others are kept, as text in the kustomization. */
function patchDrops(isTarget: (patch: Json | undefined) => boolean): Record<string, Drop> {
  const without = (text: string, original: Json, inline: (rest: string) => Json): Json | undefined => {
    const patches = text.split(/^---.*$/m).filter((it) => parse(it) !== undefined);
    const rest = patches.filter((it) => !isTarget(parse(it)));
    if (rest.length === patches.length) return original;
    return rest.length === 0 ? undefined : inline(rest.map((it) => `${it}\n`).join('---\n'));
  };
  return {
    patchesStrategicMerge: (item, read) =>
      typeof item === 'string' ? without(/[\n{]/.test(item) ? item : read(item), item, (rest) => rest) : item,
    patches(item, read) {
      if (!isObject(item) || item.target) return item;
      const { path: _path, ...options }: JsonObject = item;
      return without(textAt(item, 'patch') || read(textAt(item, 'path')), item, (patch) => ({ ...options, patch }));
    },
  };
}

function parse(text: string): Json | undefined {
  return readYaml(new SourceText('', text), 'kubectl').documents[0]?.value ?? undefined;
}
