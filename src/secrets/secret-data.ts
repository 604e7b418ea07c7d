// What is secret in a Secret, however badly it is written.
import { textAt, valueAt } from '../util/field-path.ts';
import { isObject, stringsIn, type Json, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';

export const PUBLIC_SECRET_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);
export const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----/g;
/** A longer number cannot be a port. */
export const PORT_DIGITS = 5;
const METADATA_FIELD =
  /^(name|generateName|namespace|uid|resourceVersion|generation|selfLink|finalizers|ownerReferences|managedFields|(creation|deletion)\w+)$/;

/** A Secret, also one whose kind is misspelt or missing. */
export function isMeantAsSecret({ apiVersion, kind, data, stringData }: JsonObject): boolean {
  if (typeof apiVersion === 'string' && apiVersion.includes('.')) return false;
  if (stringData !== undefined || (typeof kind === 'string' && /^secrets?$/i.test(kind))) return true;
  if (data === undefined || kind === 'ConfigMap') return false;
  return typeof kind !== 'string' || nearest(kind, ['Secret']) !== undefined;
}

/** What wrong indentation has put in a Secret's metadata. */
function misplacedIn(metadata: Json | undefined): Json[] {
  return Object.entries(isObject(metadata) ? metadata : {}).flatMap(([key, value]) => {
    if (key !== 'labels' && key !== 'annotations') return METADATA_FIELD.test(key) ? [] : [value];
    const entries = isObject(value) ? value : {};
    return 'data' in entries || 'stringData' in entries
      ? Object.values(entries)
      : Object.values(entries).filter(isObject);
  });
}

/** Some controllers keep a copy of what they applied in an annotation, as base64 of gzip or zip. */
function packedCopiesIn(secret: JsonObject): string[] {
  return stringsIn(valueAt(secret, ['metadata', 'annotations'])).filter((it) => /^(H4sI|UEsDB)/.test(it));
}

/** `strays` must also be hidden as keys and numbers: a missing space makes a key of an entry, and missing quotes a number. */
export function dataOf(secret: JsonObject): { values: Json[]; strays: Json[] } {
  const { data, stringData, metadata } = secret;
  const fields = Object.entries(secret).filter(([key]) => !PUBLIC_SECRET_FIELDS.has(key));
  const sections = [...misplacedIn(metadata), ...fields.map(([, value]) => value)];
  const encoded = sections.flatMap((it) => (isObject(it) && it !== stringData ? Object.values(it) : []));
  const entries = [data, stringData].flatMap((it) => (isObject(it) ? Object.entries(it) : []));
  const scalars = sections.flatMap((it) => (isObject(it) ? Object.values(it) : it));
  return {
    values: [
      ...sections.filter((it) => it !== data || !isObject(it)),
      ...encoded.flatMap(withDecoded),
      ...packedCopiesIn(secret),
      // YAML folds a generator's literal into the `type` on the line above it.
      ...Array.from(textAt(secret, 'type').matchAll(/ - [\w.-]+=(.+?)(?= - |$)/g), ([, value]) => value!),
    ],
    strays: [
      ...[...fields, ...entries].map(([key]) => key).filter((key) => /[^\w.-]/.test(key)),
      // A value in braces is a map with itself as the key.
      ...entries.flatMap(([, it]) => (isObject(it) ? Object.keys(it).filter((key) => it[key] === null) : [])),
      ...scalars.filter((it) => (typeof it === 'number' || typeof it === 'bigint') && String(it).length > PORT_DIGITS),
    ],
  };
}

/** Nothing, for certificates, which are public. */
function withDecoded(encoded: Json): Json[] {
  if (typeof encoded !== 'string') return [encoded];
  const decoded = Buffer.from(encoded, 'base64').toString();
  return decoded !== '' && decoded.replace(CERTIFICATE, '').trim() === '' ? [] : [encoded, decoded];
}
