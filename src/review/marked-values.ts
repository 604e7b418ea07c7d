// An app that does not render may never reach its schema. What any schema in the repository marks is then hidden by name.
import type { Revision } from '../repository/revision.ts';
import { looseEntries } from '../secrets/loose-entries.ts';
import { documentsIn } from '../secrets/nested-yaml.ts';
import { isValueKey } from '../secrets/parameters.ts';
import { writeOnlyNames } from '../secrets/values.ts';
import { marksIn } from '../sources/helm/secrets.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { textAt } from '../util/field-path.ts';
import { isObject, type Json } from '../util/json.ts';

const VALUES_SCHEMA = /(^|\/)values\.schema\.(json|ya?ml)$/i;

const namesByRevision = new WeakMap<Revision, string[]>();

/** What stands under a name that is `writeOnly` on either side: as a key, in a parameter's path, or in YAML held as text. */
export function markedValuesIn(root: Json, revisions: Record<'base' | 'head', Revision>): Json[] {
  const names = new Set(Object.values(revisions).flatMap(markedNamesIn));
  const isMarked = (path: string): boolean => path.split(/[.[]/).some((step) => names.has(step));
  const visit = (value: Json): Json[] => {
    if (Array.isArray(value)) return value.flatMap(visit);
    if (isObject(value))
      return Object.entries(value).flatMap(([key, child]) =>
        isMarked((isValueKey(key) && textAt(value, 'name')) || key) ? [child] : visit(child),
      );
    if (typeof value !== 'string' || ![...names].some((name) => value.includes(name))) return [];
    return [
      ...documentsIn(value).flatMap((it) => (typeof it === 'object' ? visit(it) : [])),
      ...looseEntries(value).flatMap(([name, text]) => (isMarked(name) ? text : [])),
    ];
  };
  return names.size > 0 ? visit(root) : [];
}

function markedNamesIn(revision: Revision): string[] {
  if (!namesByRevision.has(revision)) {
    const names = revision.allFiles
      .filter((file) => VALUES_SCHEMA.test(file))
      .map((file) => unlessUnreadable(() => revision.tree().read(file).text) ?? '')
      .filter((text) => text.includes('writeOnly'))
      .flatMap((text) => writeOnlyNames(marksIn(documentsIn(text)[0])) ?? []);
    namesByRevision.set(revision, names);
  }
  return namesByRevision.get(revision)!;
}
