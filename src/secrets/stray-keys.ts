// A slip in YAML's braces makes a key of a credential.
import { isObject, type Json } from '../util/json.ts';
import { CREDENTIAL, isCredentialName } from './credential-names.ts';

/** A real key with null removes a chart's default. */
const UNLIKE_A_SETTING = /^(?:\d|[A-Z].*[a-z]|(?:\D*\d+[a-zA-Z]){2})|[^\w./-]/;
const JOINED_ENTRY = new RegExp(`${CREDENTIAL}[:= ](.+)`, 'i');

/** Keys without a value that were meant as a credential, or as its end: `password: {A1b}`, `{password:a}` and `{password: a,4b7c}`. */
export function strayKeysIn(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return [];
  let before = '';
  return Object.entries(value).flatMap(([key, child]) => {
    const isCutOff = isCredentialName(before) && UNLIKE_A_SETTING.test(key);
    before = key;
    if (isCredentialName(key) && isObject(child) && Object.values(child).every((it) => it === null))
      return Object.keys(child).filter((it) => UNLIKE_A_SETTING.test(it));
    return child === null ? (JOINED_ENTRY.exec(key)?.[1] ?? (isCutOff ? key : [])) : strayKeysIn(child);
  });
}
