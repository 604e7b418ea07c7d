import { isObject, type Json } from '../util/json.ts';

/** Text that is the same for equal values and for no others, to find them in a `Map`. */
export function fingerprint(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${fingerprint(key)}:${fingerprint(value[key])}`).join()}}`;
}
