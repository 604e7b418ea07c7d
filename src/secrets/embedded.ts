// Secrets inside other objects, and inside YAML that an object holds as text.
import { SourceText } from '../files/source-text.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';

const MENTIONS_SECRET = /\bstringData["']?:|\bkind["']?:\s{0,8}["']?Secret\b|\bpath["']?: ?["']?\/(data|stringData)\b/;
const BASE64 = /^(?=.{8})[A-Za-z\d+/]+={0,2}$/;

/** The Secrets that a custom resource holds for its operator to create, as Crossplane's Object and SopsSecret do. */
export function embeddedSecrets({ apiVersion, kind, ...fields }: JsonObject): JsonObject[] {
  const isCustom = typeof apiVersion === 'string' && apiVersion.includes('.') && kind !== 'CustomResourceDefinition';
  // OpenShift's Template may still be written without its group.
  return isCustom || kind === 'Template' ? Object.values(fields).flatMap(secretsIn) : [];
}

/** The Secrets in a text such as a patch, an Application's `helm.values` or a ConfigMap of manifests. */
export function secretsInText(text: string): JsonObject[] {
  if (!MENTIONS_SECRET.test(text)) return [];
  return documentsIn(text).flatMap((it) => [...secretsIn(it), ...(Array.isArray(it) ? it.flatMap(patchedIn) : [])]);
}

export function documentsIn(text: string): Json[] {
  return readYaml(new SourceText('', text), 'kubectl').documents.map(({ value }) => value);
}

function secretsIn(value: Json): JsonObject[] {
  if (typeof value !== 'object' || value === null) return [];
  const isSecret = isObject(value) && (isObject(value.stringData) || (value.kind === 'Secret' && 'data' in value));
  return isSecret ? [value] : Object.values(value).flatMap(secretsIn);
}

/** A JSON patch does not name its target, so only base64 tells a Secret's `data` from a ConfigMap's. */
function patchedIn(operation: Json): JsonObject[] {
  if (!isObject(operation) || typeof operation.path !== 'string') return [];
  const values = isObject(operation.value) ? Object.values(operation.value) : [operation.value ?? null];
  const isBase64 = (it: Json): boolean => typeof it === 'string' && it.length % 4 === 0 && BASE64.test(it);
  const section = operation.path.split('/')[1];
  if (section === 'stringData') return [{ stringData: values }];
  return section === 'data' ? [{ data: values.filter(isBase64) }] : [];
}
