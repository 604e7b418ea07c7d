import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';

const CREDENTIAL_KEY = /(password|passphrase|token|(api|access|secret|private)[-_]?key|client[-_]?secret)$/i;
const YAML_ENTRY = /^[ \t-]*["']?([\w.-]+)["']?:[ \t]+(?:"(.*)"|'(.*)'|(\S+))/gm;
/** A template, a variable, a placeholder for a plugin, or the start of a block. */
const NOT_A_LITERAL = /^[$<|>]|\{\{/;
/** `://user:` and the rest of its line, as far as the next such start. JSON may escape the slashes. */
const AFTER_USER = /(:\\?\/\\?\/([^\s/:"[]*):)([^\n]*?)(?=:\\?\/\\?\/[^\s/:"[]*:|\n|$)/g;
/** The password ends at the last `@` before the next quoted string, or at the ellipsis of a shortened message. */
const PASSWORD = /^[^@]*@(?:(?:(?!", ?")[^@]){0,256}@)*|^[^@\u2026]*\u2026/;
const VARIABLE = String.raw`(\$\(\w+\)|\$\{\w+\}|\$[A-Z_][A-Z\d_]*|\{\{[^{}]+\}\})`;
const REFERENCE = new RegExp(`^${VARIABLE}$`);
const PORT = new RegExp(String.raw`^(\d{1,5}|${VARIABLE})[/?#,;"'\s]`);
/** After a port, an `@` that belongs to another word, a query, a digest or an npm scope starts no host. */
const NO_HOST_FOLLOWS = /^[^@]*(\s|",|[?&;]\w+=|@sha\d+:|\/@)/;

/** Where the passwords of `scheme://user:password@host` lie. One may hold any character, unless it then reads as a port. */
export function urlPasswordsIn(text: string): [start: number, end: number][] {
  if (!text.includes('/')) return [];
  return [...text.matchAll(AFTER_USER)].flatMap(({ 1: before = '', 2: user = '', 3: rest = '', index }) => {
    const password = PASSWORD.exec(rest)?.[0].slice(0, -1);
    if (!password || REFERENCE.test(password.split('@')[0]!)) return [];
    const isHost = /^(localhost|[^@]*\.[^@]*)$/.test(user.slice(0, 253)) || rest[password.length] === '…';
    if (PORT.test(rest) && ((isHost && /^[^?#,;]*\//.test(rest)) || NO_HOST_FOLLOWS.test(rest))) return [];
    const start = index + before.length;
    return [[start, start + password.length]];
  });
}

/** A Secret, also one whose kind is misspelt or missing. */
export function isMeantAsSecret({ apiVersion, kind, data, stringData }: JsonObject): boolean {
  if (typeof apiVersion === 'string' && apiVersion.includes('.')) return false;
  if (stringData !== undefined || (typeof kind === 'string' && /^secrets?$/i.test(kind))) return true;
  if (data === undefined || kind === 'ConfigMap') return false;
  return typeof kind !== 'string' || nearest(kind, ['Secret']) !== undefined;
}

/** The Secrets that a custom resource holds for its operator to create, as Crossplane's Object and SopsSecret do. */
export function embeddedSecrets({ apiVersion, kind, ...fields }: JsonObject): JsonObject[] {
  const search = (value: Json): JsonObject[] => {
    if (typeof value !== 'object' || value === null) return [];
    const isSecret = isObject(value) && (isObject(value.stringData) || (value.kind === 'Secret' && 'data' in value));
    return isSecret ? [value] : Object.values(value).flatMap(search);
  };
  const isCustom = typeof apiVersion === 'string' && apiVersion.includes('.') && kind !== 'CustomResourceDefinition';
  return isCustom ? Object.values(fields).flatMap(search) : [];
}

/** The values and parameters in an Application or ApplicationSet whose names say that they are credentials. */
export function credentialsIn({ apiVersion, kind, spec }: JsonObject): string[] {
  const isApplication = apiVersion === 'argoproj.io/v1alpha1' && (kind === 'Application' || kind === 'ApplicationSet');
  return isApplication ? credentialsUnder('', spec) : [];
}

/** The values at any depth whose key, or whose variable's name, says that they are credentials. */
export function credentialsUnder(key: string, value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => credentialsUnder(key, item));
  if (isObject(value)) {
    const name = typeof value.name === 'string' ? value.name : 'value';
    return Object.entries(value).flatMap(([inner, child]) => credentialsUnder(inner === 'value' ? name : inner, child));
  }
  if (typeof value !== 'string') return [];
  if (CREDENTIAL_KEY.test(key)) return NOT_A_LITERAL.test(value) ? [] : [value];
  if (key !== 'values') return [];
  return [...value.matchAll(YAML_ENTRY)].flatMap(([, inner = '', double, single, plain]) =>
    credentialsUnder(inner, double ?? single ?? plain),
  );
}
