// Values that are known for credentials by their names.
import { textAt } from '../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { nearest } from '../util/suggest.ts';
import { AUTHORIZATION_KEY, CREDENTIAL, isCredentialName } from './credential-names.ts';
import { credentialsOfEntry, credentialsOnLines } from './credentials-in-text.ts';
import { literalsIn } from './jsonnet.ts';
import { looseEntries } from './loose-entries.ts';
import { commentedOut, nestedYaml } from './nested-yaml.ts';
import { flagBefore, isValueKey, labelOf, pairsAmong } from './parameters.ts';
import { dataPatchedBy } from './patches.ts';
import { repositoryPasswordIn } from './url-passwords.ts';

/** Spares most text a parse. An escape could spell any name. */
const MAY_NAME_CREDENTIAL = new RegExp(
  String.raw`(?:${CREDENTIAL}|pass)(?![a-z])|authorization|identified|\\[xu\n]`,
  'i',
);

/** The values and parameters in an Application or ApplicationSet, also a misspelt one, whose names say that they are credentials. */
export function credentialsIn(object: JsonObject): string[] {
  if (!isMeantAsApplication(object)) return [];
  // An exported one has its earlier values in its status, and wrong indentation puts them anywhere.
  const { metadata: _metadata, ...rest } = object;
  return credentialsUnder('', rest);
}

/** Those in the Applications that a custom resource holds for its operator to create, and in its patches for Secrets. */
export function credentialsHeldBy(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.values(value).flatMap((child) => {
    if (isObject(child) && isMeantAsApplication(child)) return credentialsIn(child);
    return [...dataPatchedBy(child), ...credentialsHeldBy(child)];
  });
}

export function isMeantAsApplication({ apiVersion, kind }: JsonObject): boolean {
  if (typeof apiVersion !== 'string' || !apiVersion.startsWith('argo') || typeof kind !== 'string') return false;
  return kind.startsWith('Application') || nearest(kind, ['Application', 'ApplicationSet']) !== undefined;
}

/** The values at any depth whose key, or whose variable's name, says that they are credentials. Also inside text. */
export function credentialsUnder(key: string, value: Json | undefined): string[] {
  return named(key, value, (text) => (MAY_NAME_CREDENTIAL.test(text) ? credentialsInText(text) : []));
}

/** A review meets an Application's values in its parent, in each of its own renders, and on both sides. */
const credentialsInText = memoised((outermost: string): string[] =>
  // The lines are searched too, since a template may not parse, and a comment is not read.
  nestedYaml(outermost, MAY_NAME_CREDENTIAL).flatMap((it) => [
    ...named('', [...it.documents, ...commentedOut(it.text)]),
    ...credentialsOnLines(it.text),
    ...(it.isPartial || it.text.includes('#')
      ? looseEntries(it.text).flatMap(([name, text]) => named(name, text))
      : []),
  ]),
);

function marksCredential(name: string): boolean {
  return isCredentialName(name) || AUTHORIZATION_KEY.test(name);
}

function named(key: string, value: Json | undefined, inOtherText?: (text: string) => string[]): string[] {
  if (Array.isArray(value))
    return [...value, ...pairsAmong(value)].flatMap((item, index) =>
      named(flagBefore(value, index) ?? key, item, inOtherText),
    );
  if (isObject(value)) {
    // An operation of a patch has a path for a name.
    const label = isCredentialName(key) ? key : (labelOf(value, marksCredential) ?? (textAt(value, 'path') || key));
    const nameOf = (inner: string): string => {
      // A plugin's parameter has its text under `string`, and a header may have several.
      if (isValueKey(inner) || inner === 'string' || (inner === 'values' && AUTHORIZATION_KEY.test(label)))
        return label;
      return /passwords$/i.test(key) ? key : inner;
    };
    const inside = Object.entries(value).flatMap(([inner, child]) => named(nameOf(inner), child, inOtherText));
    // A variable of Jsonnet may be code, in which the secret stands in quotes.
    if (value.code === true) inside.push(...named('', literalsIn(textAt(value, 'value'), textAt(value, 'name'))));
    return [...inside, ...dataPatchedBy(value)];
  }
  if (value === undefined || value === null || typeof value === 'boolean') return [];
  const login = key === 'repoURL' && !String(value).includes(':/') && repositoryPasswordIn(String(value));
  return login ? [String(value).slice(...login)] : credentialsOfEntry(key, String(value), inOtherText);
}
