// The entries of a Secret that only say which user, database, cluster or repository it is for. Their copies are shown.
import { textAt } from '../util/field-path.ts';
import { isObject, pick, type Json, type JsonObject } from '../util/json.ts';
import { isSuspectName } from './suspects.ts';

export const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
/** Argo CD shows these to all its users, and Applications repeat them. */
const ADDRESS_KEYS = new Set(['name', 'server', 'url', 'project', 'type', 'namespaces']);
const NAME_KEY = /(^|[_.-])(user|username|db|database|dbname|db_name)$/i;
/** Such as `postgres`, which also names images, Services and labels. A token in a user's place is longer. */
const PLAIN_NAME = /^[a-z][a-z_-]{0,11}$/;

export function withoutPublicEntries(secret: JsonObject): JsonObject {
  const isArgocds = textAt(secret, 'metadata', 'labels', SECRET_TYPE) !== '';
  const sections = ['data', 'stringData'].flatMap((name) => {
    const isPublic = (key: string, value: Json): boolean => {
      if (isArgocds && ADDRESS_KEYS.has(key)) return true;
      if (!NAME_KEY.test(key) || isSuspectName(key) || typeof value !== 'string') return false;
      return PLAIN_NAME.test(name === 'data' ? Buffer.from(value, 'base64').toString() : value);
    };
    const section = secret[name];
    return isObject(section) ? [[name, pick(section, (key, value) => !isPublic(key, value))]] : [];
  });
  return { ...secret, ...Object.fromEntries(sections) };
}
