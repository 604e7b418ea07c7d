import type { JsonObject } from '../../util/json.ts';
import { itemsOf, nodeAt, sourced, sourcedList, withNodeAt, type Sourced, type Span } from '../../yaml/sourced.ts';

/** What an Application's `kustomize` block changes in the kustomization before it is built. */
export interface KustomizeEdits {
  namePrefix?: string | undefined;
  nameSuffix?: string | undefined;
  namespace?: string | undefined;
  /** As `kustomize edit set image` takes them: `[OLD=]NAME[:TAG][@DIGEST]`. */
  images?: readonly string[] | undefined;
  replicas?: readonly { name: string; count: number | string }[] | undefined;
  commonLabels?: Readonly<Record<string, string>> | undefined;
  labelWithoutSelector?: boolean | undefined;
  labelIncludeTemplates?: boolean | undefined;
  forceCommonLabels?: boolean | undefined;
  commonAnnotations?: Readonly<Record<string, string>> | undefined;
  forceCommonAnnotations?: boolean | undefined;
  patches?: readonly JsonObject[] | undefined;
  /** Relative to the kustomization. */
  components?: readonly string[] | undefined;
  ignoreMissingComponents?: boolean | undefined;
}

/** The edits that can name files. They are made first, so that their paths are checked like any other. */
export function withAdditions(
  document: Sourced,
  { patches = [], components = [], ignoreMissingComponents }: KustomizeEdits,
  at: Span,
  exists: (component: string) => boolean,
): Sourced {
  const present = new Set(itemsOf(nodeAt(document, 'components')).map(({ value }) => value));
  const found = ignoreMissingComponents ? components.filter(exists) : components;
  const additions = { patches, components: found.filter((path) => !present.has(path)) };
  return Object.entries(additions).reduce((result, [key, added]) => {
    if (added.length === 0) return result;
    const items = [...itemsOf(nodeAt(result, key)), ...added.map((value) => sourced(value, at))];
    return withNodeAt(result, [key], sourcedList(items, at));
  }, document);
}

/** The other edits, as the `kustomize edit` commands that Argo CD's `kustomize.Build` runs. */
export function editCommands(edits: KustomizeEdits): string[][] {
  const flag = (name: string, isSet: boolean | undefined): string[] => (isSet ? [`--${name}`] : []);
  const one = (value: string | undefined): string[] => (value ? [value] : []);
  const pairs = (map: Readonly<Record<string, string>> = {}): string[] => Object.entries(map).map((it) => it.join(':'));
  const labelFlags = [
    ...flag('force', edits.forceCommonLabels),
    ...flag('without-selector', edits.labelWithoutSelector),
    ...flag('include-templates', edits.labelIncludeTemplates),
  ];
  const commands: [command: string[], operands: readonly string[]][] = [
    [['set', 'nameprefix'], one(edits.namePrefix)],
    [['set', 'namesuffix'], one(edits.nameSuffix)],
    [['set', 'image'], edits.images ?? []],
    [['set', 'replicas'], (edits.replicas ?? []).map(({ name, count }) => `${name}=${count}`)],
    [['add', 'label', ...labelFlags], pairs(edits.commonLabels)],
    [['add', 'annotation', ...flag('force', edits.forceCommonAnnotations)], pairs(edits.commonAnnotations)],
    [['set', 'namespace'], one(edits.namespace)],
  ];
  return commands
    .filter(([, operands]) => operands.length > 0)
    .map(([command, operands]) => ['edit', ...command, '--', ...operands]);
}
