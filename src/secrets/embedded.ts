// Secrets inside other objects, and inside YAML that an object holds as text.
import { mapsAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, mapsIn, mapValues, pick, type Json, type JsonObject } from '../util/json.ts';
import { tryParseJson } from '../yaml/json-text.ts';
import { NOT_A_LITERAL } from './credential-names.ts';
import { HIDDEN } from './hidden.ts';
import { commentedIn } from './loose-entries.ts';
import { nestedYaml } from './nested-yaml.ts';

/** kubectl takes its flags anywhere, and a command may go on in the next line. */
const PATCHES_SECRET = /\bpatch[\s\\]{1,80}(?:-\S{1,80}(?: [^\s\\-]\S{0,80})?[\s\\]{1,80}){0,4}secrets?\b/;
const MENTIONS_SECRET = new RegExp(
  String.raw`\bstringData["']? ?:|\bkind["']? ?:\s{0,8}["']?[Ss]ecret(List)?\b|\bpath\\?["']? ?: ?\\?["']?/(data|stringData)\b|${PATCHES_SECRET.source}`,
);
const NAMES_SECRET_KIND = /\bkind"?:\s{0,8}["']?Secret\b/;
const SECTION = /^(string)?data$/i;
const PUBLIC_IN_SECRET = new Set(['apiVersion', 'kind', 'metadata', 'name', 'type', 'immutable']);
/** A string that a template's action prints, unlike the name of a template that it includes. */
const PRINTED_LITERAL =
  /(?:\{\{-?|\bdefault|\bb64enc|\bquote|(?<=\b(?:ternary|coalesce)\b[^{}|]{0,200})(?= )) {0,8}["`]([^"`]+)["`]/g;
/** A value may hold braces too, as `${USER}` does, or another section. */
const INLINE_SECTION =
  /\b(stringData|data)["']? ?: ?\{(?!\{)(?=((?:[^{}]{0,65536}\{[^{}]{0,4096}\}){0,64}[^{}]{0,65536})\})/g;
const JSON_PATCH = /\[\s{0,80}\{\s{0,80}"(?:op|path|value)"[^[\]]{1,65536}\]/g;
const OPERATION =
  /\bpath["']?: ?["']?(\/(?:data|stringData)\/[\w.~-]{1,253})["']?,?\s{0,80}["']?value["']?: ?(?:"([^"\n]*)"|'([^'\n]*)'|([^\n,}]+))/g;
const INLINE_VALUE = /: ?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,]+))/g;
const BASE64 = /^(?=.{8})[A-Za-z\d+/]+={0,2}$/;

/**
 * The Secrets that a custom resource holds for its operator to create, as Crossplane's Object and SopsSecret do.
 * Any object may be one itself: through a wrong `apiVersion`, or a forgotten `---` after a Secret.
 */
export function embeddedSecrets(object: JsonObject): JsonObject[] {
  const { kind, data } = object;
  const isCustom = isCustomResource(object);
  // OpenShift's Template may still be written without its group.
  const inner = isCustom || kind === 'Template' ? Object.values(object).flatMap(secretsIn) : [];
  if (kind === 'SopsSecret') return [...new Set([...inner, ...mapsAt(object, 'spec', 'secretTemplates')])];
  const hasSecretData = kind !== 'ConfigMap' && isObject(data) && Object.values(data).some(isBase64);
  return (isCustom && isSecret(object)) || (hasSecretData && kind !== 'Secret') ? [object, ...inner] : inner;
}

/** Whether it may be one, and so may hold any map. */
export function isCustomResource({ apiVersion, kind }: JsonObject): boolean {
  return typeof apiVersion === 'string' && apiVersion.includes('.') && kind !== 'CustomResourceDefinition';
}

/** The Secrets in a text such as a patch, an Application's `helm.values` or a ConfigMap of manifests. */
export function secretsInText(outermost: string): JsonObject[] {
  return nestedYaml(outermost, MENTIONS_SECRET).flatMap(({ text, documents, isPartial }) => [
    ...secretsIn(documents),
    ...documents.flatMap((it) => (Array.isArray(it) ? it.flatMap((operation) => patchedIn(operation)) : [])),
    ...[...(isPartial ? text.split(/^---/m) : []), ...commentedIn(text)].flatMap(secretsByIndentation),
    ...inlineSecrets(text.replaceAll('\\"', '"')),
    ...(isPartial || documents.length === 0 ? patchedAmidText(text.replaceAll('\\"', '"')) : []),
  ]);
}

export function secretsIn(value: Json): JsonObject[] {
  if (typeof value !== 'object' || value === null) return [];
  if (isObject(value) && value.kind === 'SecretList') return mapsAt(value, 'items');
  return isObject(value) && isSecret(value) ? [value] : Object.values(value).flatMap(secretsIn);
}

function isSecret(object: JsonObject): boolean {
  return isObject(object.stringData) || (hasSecretKind(object) && Object.keys(object).some((key) => SECTION.test(key)));
}

function hasSecretKind({ kind }: JsonObject): boolean {
  return typeof kind === 'string' && /^secret$/i.test(kind);
}

/** Its data, without what the operator reads beside it. An empty section may have lost its entries to wrong indentation. */
export function sectionsOf(secret: JsonObject): JsonObject {
  const sections = pick(secret, (key) => SECTION.test(key));
  const hasStrays = hasSecretKind(secret) && Object.values(sections).includes(null);
  return hasStrays ? pick(secret, (key) => !PUBLIC_IN_SECRET.has(key) && key !== 'namespace') : sections;
}

/** A template, or broken YAML, still shows what stands beside or below `stringData:`, or a Secret's `data:`. */
function secretsByIndentation(document: string): JsonObject[] {
  const section = NAMES_SECRET_KIND.test(document)
    ? /^([\s-]*)"?(?:stringData|data)"?:(.*)/
    : /^([\s-]*)"?stringData"?:(.*)/;
  const lines: string[] = [];
  let indent = Infinity;
  for (const line of document.split('\n')) {
    const start = section.exec(line);
    if (line.search(/\S/) > indent) lines.push(line);
    else if (start) {
      indent = start[1]!.length;
      lines.push(start[2]!);
    } else if (!/^\s*($|#|\{[{%])/.test(line)) indent = Infinity;
  }
  const values = lines.flatMap((line) => [
    ...line.replace(/^\s*["']?[\w.-]+["']?:(?=\s|$)/, '').split(/\{\{[^{}]*\}\}/),
    ...Array.from(line.matchAll(PRINTED_LITERAL), ([, literal]) => literal!),
  ]);
  return lines.length > 0 ? [{ stringData: values.map((it) => it.trim().replace(/^["']|["'],?$/g, '')) }] : [];
}

/** Data in braces may stand amid any text, such as a script that runs `kubectl patch`. */
function inlineSecrets(text: string): JsonObject[] {
  const isSecretText = NAMES_SECRET_KIND.test(text) || PATCHES_SECRET.test(text);
  return Array.from(text.matchAll(INLINE_SECTION), ([, section, entries]): JsonObject => {
    const values = Array.from(
      entries!.matchAll(INLINE_VALUE),
      ([, double, single, plain]) => double ?? single ?? plain!,
    );
    const literals = values.filter((it) => !NOT_A_LITERAL.test(it));
    return section === 'data' ? { data: isSecretText ? literals.filter(isBase64) : [] } : { stringData: literals };
  });
}

function patchedAmidText(text: string): JsonObject[] {
  const parsed = (text.match(JSON_PATCH) ?? []).flatMap((it) => mapsIn(tryParseJson(it)));
  // A variable without quotes keeps a patch from parsing.
  const matched = Array.from(text.matchAll(OPERATION), ([, path, double, single, plain]) => ({
    path: path!,
    value: double ?? single ?? plain!.trim(),
  }));
  return [...parsed, ...matched].flatMap((it) => patchedIn(it, (value) => !NOT_A_LITERAL.test(value)));
}

function isBase64(value: Json): boolean {
  return typeof value === 'string' && value.length % 4 === 0 && BASE64.test(value);
}

/** A JSON patch does not name its target, so only base64 tells a Secret's `data` from a ConfigMap's. */
function patchedIn(operation: Json, counts: (value: string) => boolean = () => true): JsonObject[] {
  if (!isObject(operation) || typeof operation.path !== 'string') return [];
  const given = isObject(operation.value) ? Object.values(operation.value) : [operation.value ?? null];
  const values = given.filter((it) => typeof it !== 'string' || counts(it));
  const section = operation.path.split('/')[1];
  if (section === 'stringData') return [{ stringData: values }];
  return section === 'data' ? [{ data: values.filter(isBase64) }] : [];
}

/** Each of these Secrets keeps its keys, and loses every value, however short. */
export function withoutValuesOf(secrets: ReadonlySet<Json>, value: Json): Json {
  if (Array.isArray(value)) return value.map((item) => withoutValuesOf(secrets, item));
  if (!isObject(value)) return value;
  if (!secrets.has(value)) return mapValues(value, (child) => withoutValuesOf(secrets, child));
  return mapValues(value, (child, key) => {
    if (PUBLIC_IN_SECRET.has(key)) return child;
    return isObject(child) ? mapValues(child, () => HIDDEN) : HIDDEN;
  });
}

/** Whether a field of `object` is in the data of one of these Secrets. */
export function isInSecretData(secrets: ReadonlySet<Json | undefined>, object: JsonObject, path: FieldPath): boolean {
  return path.some(
    (step, depth) => (step === 'data' || step === 'stringData') && secrets.has(valueAt(object, path.slice(0, depth))),
  );
}
