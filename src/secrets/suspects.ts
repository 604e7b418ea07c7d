// Without a render nobody knows which values end up in a Secret, so all that may be secret by its name is suspect.
import { textAt } from '../util/field-path.ts';
import { isObject, mapValues, type Json } from '../util/json.ts';
import { commentedOut, nestedYaml } from './nested-yaml.ts';
import { flagBefore, isValueKey, labelOf, namesFromOthers } from './parameters.ts';

type Scalar = string | number | bigint;

const SECRET_WORD =
  /secret|passw|pass$|pwd$|passphrase|token|credential|keys?$|dsn$|salt$|webhook.?url|^stringData$|dockerconfigjson/i;
/** These say where a secret is, or belong to a chart that only has "secret" in its name. */
const PUBLIC_KEY = /^existing|secrets?-?(name|ref|path)$|^(image|tag|version|resources|replicas|replicaCount)$/i;
const NAME_IN_TEXT = String.raw`((secret|passw|passphrase|token|credential|key)\w{0,80}|(secret|passw|token|credential)[\w.-]{1,80}|pass|pwd|dsn|salt|webhook.?url)`;
const AFTER_KEY = String.raw`["']?\s*[:=]`;
const BEFORE_VALUE = String.raw`["']?(,|,?\s+(#[^\n]{0,200}\n\s*){0,20})["']?value["']?[:=]|</name>\s*<value>`;
const XML_CONTENT = '>[^<]{1,1024}</';
const LAST_WORD = String.raw`[ \t]+\S{1,1024}$`;
const FLAG = String.raw`(--|(?<![^\s"'])-)[\w.-]{0,80}?${NAME_IN_TEXT}[ \t]+[^\s-]`;
const ASSIGNS_SECRET = new RegExp(
  `${NAME_IN_TEXT}(${AFTER_KEY}|${BEFORE_VALUE}|${XML_CONTENT}|${LAST_WORD})|${FLAG}`,
  'im',
);
const COMMENTED_ENTRY = /#[ \t-]{0,80}([\w.-]{1,200}): +["']?([^\s"']+)/g;
const FIELD_OF_REFERENCE = /^(name|namespace|key|property|optional)$/;
/** Charts name a Secret's keys so, and an error that lacks these words cannot be understood. */
const KEY_OF_SECRET = /^(password|secret|token|username)$/;

export function isSuspectName(name: string): boolean {
  return SECRET_WORD.test(name);
}

/** Such as `redis-password`, `tls.crt` or `postgres`. Under `secretKey` and its like, charts take a name far more often than a secret. */
export function readsAsName(value: string): boolean {
  return /^[a-z_.-]+$/i.test(value) && (isSuspectName(value) || /^[^A-Z]{1,12}$/.test(value));
}

/** Replaces each value that stands under a suspect name, and each text that assigns to one. */
export function replaceSuspects(root: Json, replace: (value: Scalar, isNamed: boolean) => Json): Json {
  const visit = (value: Json, isNamed: boolean, givenName = ''): Json => {
    if (Array.isArray(value)) {
      const names = namesFromOthers(value);
      return value.map((item, at) => visit(item, isNamed || isSuspectName(flagBefore(value, at) ?? ''), names[at]));
    }
    if (isObject(value)) {
      const label = isSuspectName(givenName) ? givenName : labelOf(value, isSuspectName);
      return mapValues(value, (child, key) => {
        if (isReference(key, child)) return child;
        const name = label !== undefined && (isValueKey(key) || /^(string|array|map)$/.test(key)) ? label : key;
        const isData = key === 'stringData' || (key === 'data' && /^secret$/i.test(textAt(value, 'kind')));
        if (isData && isObject(child)) return mapValues(child, (entry) => visit(entry, true));
        // A parameter's name is a path, which counts as the nested keys would.
        const steps = name === key ? [] : name.split(/\.|\[\d+\]/);
        return visit(child, isSuspectBelow(isNamed || isData, name) || steps.reduce(isSuspectBelow, false));
      });
    }
    if (value === null || typeof value === 'boolean') return value;
    return isNamed || ASSIGNS_SECRET.test(String(value)) ? replace(value, isNamed) : value;
  };
  return visit(root, false);
}

function isSuspectBelow(isParentSuspect: boolean, name: string): boolean {
  return !PUBLIC_KEY.test(name) && (isParentSuspect || isSuspectName(name));
}

/** Such as `secretKeyRef`, whose `key` is only a name. */
function isReference(key: string, value: Json): boolean {
  return key.endsWith('Ref') && isObject(value) && Object.keys(value).every((it) => FIELD_OF_REFERENCE.test(it));
}

/** The suspect values, also those in YAML that is held as text. */
export function suspectsIn(root: Json): string[] {
  const [named, texts] = suspectsByKind(root);
  const inTexts = [...new Set(texts)]
    .flatMap((text) => nestedYaml(text, ASSIGNS_SECRET))
    .flatMap(({ text, documents, isPartial }) => [
      ...suspectsByKind([...documents, ...commentedOut(text)])[0],
      ...(isPartial || documents.length === 0 ? [text] : []),
      ...Array.from(text.matchAll(COMMENTED_ENTRY), ([, name, value]) => suspectsByKind({ [name!]: value! })[0]).flat(),
    ]);
  return [...named, ...inTexts].filter((it) => !KEY_OF_SECRET.test(it));
}

function suspectsByKind(root: Json): [named: string[], texts: string[]] {
  const [named, texts]: [string[], string[]] = [[], []];
  replaceSuspects(root, (value, isNamed) => {
    (isNamed ? named : texts).push(String(value));
    return value;
  });
  return [named, texts];
}
