// Values that are known for credentials by their names.
import { textAt } from '../util/field-path.ts';
import { isObject, pick, type Json, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { literalsIn } from './jsonnet.ts';
import { looseEntries } from './loose-entries.ts';
import { documentsIn, nestedYaml } from './nested-yaml.ts';
import { flagBefore, isValueKey, pairsAmong, withItems } from './parameters.ts';

/** The endings of names that mark a value as a credential. `bypass`, `proxy_pass` and `maxTokens` do not. */
export const CREDENTIAL = `(?:${[
  'passwords?|passwd|passphrase|(?<!by|com|sur|(?:proxy|cgi|wsgi|grpc)_)pass|pwd',
  'token|(?:(?<![\\w-])|(?:auth|api|access|bearer)[-_]?)tokens',
  '(?:api|access|secret|private|encryption|signing|master|licen[cs]e)[-_]?keys?|secret_key_base',
  '(?:client|api|app|webhook|jwt|cookie|session|signing|hmac|shared)[-_]?secret',
].join('|')})`;
const CREDENTIAL_KEY = new RegExp(String.raw`${CREDENTIAL}(_?\d{1,2}|\[\d+\]|\.value)?$`, 'i');
/** A real key with null removes a chart's default. */
const UNLIKE_A_SETTING = /^(?:\d|[A-Z].*[a-z]|(?:\D*\d+[a-zA-Z]){2})|[^\w./-]/;
const JOINED_ENTRY = new RegExp(`${CREDENTIAL}[:= ](.+)`, 'i');
/** Spares most text a parse. An escape could spell any name. */
const MAY_NAME_CREDENTIAL = new RegExp(String.raw`${CREDENTIAL}(?![a-z])|authorization|\\[xu\n]`, 'i');
/** An entry of JSON, or of a map that is written on one line. */
const INLINE_ENTRY = new RegExp(
  String.raw`${CREDENTIAL}["']?: ?(?:"((?:[^"\\\n]|\\.){1,1024})"|'([^'\n]{1,1024})'|([^\s,{}[\]]{1,1024})(?= ?[,}]))`,
  'gi',
);
/** An assignment amid other text: in a command, a connection string or folded YAML. Shorter values are mostly prose. */
const ASSIGNMENT = new RegExp(
  String.raw`(?:${CREDENTIAL}(?:: |=)|--[\w-]{0,80}?${CREDENTIAL} (?!-))["']?([^\s"';]{8,1024})`,
  'gi',
);
/** A flag is no prose, so a short value counts there, unless it is a word. */
const FLAG_ASSIGNMENT = new RegExp(
  String.raw`(?<!\S)-[\w.-]{0,80}?${CREDENTIAL}=(?![$/]|[a-z,}\]-]*(?![^\s"']))([^\s"']{4,1024})`,
  'gi',
);
/** A quoted value amid other text, which may hold spaces: in HCL or PHP, in a command, or as an XML attribute. */
const QUOTED_ASSIGNMENT = new RegExp(
  String.raw`(?:${CREDENTIAL}(?:(?:["']\]?)? ?=>? ?|(?<=\( ?["'][\w.-]{1,80})["'], ?|["'] value=)|--[\w-]{0,80}?${CREDENTIAL} )(?:"([^"\n]{8,1024})"|'([^'\n]{8,1024})')`,
  'gi',
);
/** An XML element, or a line of a name and a value with only space between. */
const UNMARKED_ENTRY = new RegExp(
  String.raw`${CREDENTIAL}(?:</name>\s{0,80}<value)?>([^<\n]{1,1024})</|^[ \t]{0,200}[\w.-]{0,80}?${CREDENTIAL}[ \t]{1,80}(\S{8,1024})$`,
  'gim',
);
/** The name alone says little: `authorization` also holds modes such as `RBAC`. */
const AUTHORIZATION = /authorization["']?[:= ]{1,3}["']?(?:bearer|basic|token)(?: |%20)([^\s"'$<{][^\s"',}]{7,4096})/gi;
/** `key: value` or `key=value` on a line of its own, also in a comment. */
const ENTRY =
  /^[ \t#-]{0,200}(?:export )?["']?(\w[\w.-]{0,200})["']?(?:[:\uff1a]| {0,80}=)[ \t]*(?:"(.*)"|'(.*)'|([^\s|>&*!].*))/gm;
/** A template, a variable, a reference to one of Argo CD's Secrets, or a placeholder for a plugin. */
export const NOT_A_LITERAL = /^(\$[({].*[)}]|\$[A-Z_][A-Z\d_]*|\$[\w-]+[.:][\w.:-]+|<.*>)$|\{\{[^{}]*\}\}|^\{\{/;

/** The values and parameters in an Application or ApplicationSet, also a misspelt one, whose names say that they are credentials. */
export function credentialsIn(object: JsonObject): string[] {
  // An exported one has its earlier values in its status, and wrong indentation puts them anywhere.
  return isMeantAsApplication(object)
    ? credentialsUnder(
        '',
        pick(object, (key) => key !== 'metadata'),
      )
    : [];
}

/** Those in the Applications that a custom resource holds for its operator to create, and in its patches for Secrets. */
export function credentialsHeldBy(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.values(value).flatMap((child) => {
    if (isObject(child) && isMeantAsApplication(child)) return credentialsIn(child);
    return [...dataInPatchOf(child), ...credentialsHeldBy(child)];
  });
}

export function isMeantAsApplication({ apiVersion, kind }: JsonObject): boolean {
  if (typeof apiVersion !== 'string' || !apiVersion.startsWith('argo') || typeof kind !== 'string') return false;
  return kind.startsWith('Application') || nearest(kind, ['Application', 'ApplicationSet']) !== undefined;
}

/** The values at any depth whose key, or whose variable's name, says that they are credentials. Also inside text. */
export function credentialsUnder(key: string, value: Json | undefined): string[] {
  return named(key, value, (outermost) =>
    // The lines are searched too, since a template may not parse, and a comment is not read.
    nestedYaml(outermost, MAY_NAME_CREDENTIAL).flatMap((it) => [
      ...named('', it.documents),
      ...credentialsOnLines(it.text),
      ...(it.isPartial || it.text.includes('#')
        ? looseEntries(it.text).flatMap(([name, text]) => named(name, text))
        : []),
    ]),
  );
}

function named(key: string, value: Json | undefined, inOtherText?: (text: string) => string[]): string[] {
  if (Array.isArray(value))
    return [...value, ...pairsAmong(value)].flatMap((item, index) =>
      named(flagBefore(value, index) ?? key, item, inOtherText),
    );
  if (isObject(value)) {
    const nameOf = (inner: string): string => {
      // A plugin's parameter has its text under `string`.
      const isValue = isValueKey(inner) || inner === 'string';
      const label = value.name ?? value.key ?? value.path;
      if (isValue && typeof label === 'string' && !CREDENTIAL_KEY.test(key)) return label;
      return isValue || /passwords$/i.test(key) ? key : inner;
    };
    const inside = Object.entries(value).flatMap(([inner, child]) => named(nameOf(inner), child, inOtherText));
    // A variable of Jsonnet may be code, in which the secret stands in quotes.
    if (value.code === true) inside.push(...named('', literalsIn(textAt(value, 'value'), textAt(value, 'name'))));
    return [...inside, ...dataInPatchOf(value)];
  }
  if (value === undefined || value === null || typeof value === 'boolean') return [];
  const text = String(value);
  if (CREDENTIAL_KEY.test(key.replace(/\p{Cf}/gu, '')))
    return NOT_A_LITERAL.test(text) ? defaultsIn(text) : withItems(text);
  return [...(/authorization$/i.test(key) ? authorizationsIn(`${key}: ${text}`) : []), ...(inOtherText?.(text) ?? [])];
}

/** A template is no secret, but what it falls back to is. */
function defaultsIn(template: string): string[] {
  return Array.from(template.matchAll(/\bdefault "([^"]{8,1024})"/g), ([, literal]) => literal!);
}

/** Keys without a value that were meant as a credential, or as its end: `password: {A1b}`, `{password:a}` and `{password: a,4b7c}`. */
export function strayKeysIn(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return [];
  let before = '';
  return Object.entries(value).flatMap(([key, child]) => {
    const isCutOff = CREDENTIAL_KEY.test(before) && UNLIKE_A_SETTING.test(key);
    before = key;
    if (CREDENTIAL_KEY.test(key) && isObject(child) && Object.values(child).every((it) => it === null))
      return Object.keys(child).filter((it) => UNLIKE_A_SETTING.test(it));
    return child === null ? (JOINED_ENTRY.exec(key)?.[1] ?? (isCutOff ? key : [])) : strayKeysIn(child);
  });
}

/** What a patch for a Secret sets. The patch itself need not say that it is for one. */
function dataInPatchOf(entry: Json): string[] {
  if (!isObject(entry) || !isObject(entry.target) || entry.target.kind !== 'Secret') return [];
  const { patch = null } = entry;
  return (typeof patch === 'string' ? documentsIn(patch) : [patch])
    .flat()
    .filter(isObject)
    .flatMap((it) => (/^\/(data|stringData)/.test(textAt(it, 'path')) ? [it.value] : [it.data, it.stringData]))
    .flatMap((it) => (isObject(it) ? Object.values(it) : [it]))
    .filter((it) => typeof it === 'string');
}

function authorizationsIn(text: string): string[] {
  return [...text.matchAll(AUTHORIZATION)].map(([, credential]) => credential!);
}

/** The credentials that a text assigns, whatever its language. */
export function credentialsOnLines(text: string): string[] {
  const whole = [...text.matchAll(ENTRY)].flatMap(([, key = '', double, single, plain]) =>
    named(key, double ?? single ?? plain!.split(' #')[0]),
  );
  const amid = [ASSIGNMENT, FLAG_ASSIGNMENT, QUOTED_ASSIGNMENT, UNMARKED_ENTRY]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, first, second]) => first ?? second!)
    .filter((it) => !NOT_A_LITERAL.test(it))
    // In a list, as `{--password=a,--verbose}`, a comma ends the value.
    .flatMap((it) => [it, ...(/^[^,}]{8,}(?=[,}])/.exec(it) ?? [])]);
  return [...whole, ...amid, ...inlineCredentials(text), ...authorizationsIn(text)];
}

/** The credentials in JSON, or in a map that is written on one line. */
function inlineCredentials(text: string): string[] {
  return [...text.matchAll(INLINE_ENTRY)]
    .map(([, double, single, plain]) => double ?? single ?? plain!)
    .filter((it) => !NOT_A_LITERAL.test(it) && !/^(true|false|null)$/.test(it));
}
