// keelson holds no keys, so what SOPS encrypted would reach the cluster as ciphertext.
import type { SourceText } from '../files/source-text.ts';
import { warningAt, type Finding } from '../findings/finding.ts';
import { formatPath, valueAt, type FieldPath } from '../util/field-path.ts';
import type { Json } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';
import { locate, type Sourced } from '../yaml/sourced.ts';
import { describeObject, groupOf, isSecret, type KubeObject } from './object.ts';
import type { Output } from './output.ts';

const RULE = 'sops-encrypted';
const CIPHERTEXT = 'ENC[AES256_GCM,data:';
/** Also as a chart may encode it: in a URL, or in base64 at each of its three alignments. */
const IN_ANY_FORM = /ENC(\[|%5B)AES256_GCM(,|%2C)data|RU5DW0FFUzI1Nl9HQ00s|TkNbQUVTMjU2X0dDTSxk|Q1tBRVMyNTZfR0NNLGRh/;
/** sops-secrets-operator decrypts its objects in the cluster. */
const OPERATOR_GROUP = 'isindir.github.com';

export const SOPS_FILE = 'this file is encrypted with SOPS';
export const SOPS_HINT = 'keelson does not decrypt: run sops decrypt first, or see docs/secrets.md';

export function isCiphertext(value: Json | undefined): boolean {
  return typeof value === 'string' && value.includes(CIPHERTEXT);
}

/** Whether SOPS wrote this document. Read as YAML, a dotenv file is one string. */
export function isSopsFile(document: Json): boolean {
  return typeof document === 'string'
    ? document.includes(`sops_mac=${CIPHERTEXT}`)
    : isCiphertext(valueAt(document, ['sops', 'mac']));
}

/** A warning at the first encrypted one of a component's values. A template may encode it beyond recognition. */
export function ciphertextInValues(values: Sourced): Finding[] {
  const path = findPath(values.value, isCiphertext);
  return path ? [warning(values, path, `the value ${formatPath(path)} is SOPS ciphertext`)] : [];
}

/** The same for a file of values. */
export function ciphertextInFile(source: SourceText): Finding[] {
  return isCiphertext(source.text) ? readYaml(source, 'kubectl').documents.flatMap(ciphertextInValues) : [];
}

/** The same for a chart's defaults, if SOPS wrote the whole file. A part of them may be meant for the operator. */
export function encryptedDefaults(source: SourceText): Finding[] {
  const documents = isCiphertext(source.text) ? readYaml(source, 'kubectl').documents : [];
  return documents.filter(({ value }) => isSopsFile(value)).flatMap(ciphertextInValues);
}

/** Adds a warning for each object that holds ciphertext, unless its values have one already. */
export function warnOfCiphertext({ manifests, findings }: Output): Output {
  if (findings.some(({ rule }) => rule === RULE)) return { manifests, findings };
  const warnings = manifests.flatMap((manifest) => {
    const object = manifest.value;
    const path = ciphertextIn(object);
    if (!path || groupOf(object.apiVersion) === OPERATOR_GROUP) return [];
    const message = isSopsFile(object) ? SOPS_FILE : `${formatPath(path)} holds SOPS ciphertext`;
    return { ...warning(manifest, path, message), object: describeObject(object) };
  });
  return { manifests, findings: [...findings, ...warnings] };
}

function ciphertextIn(object: KubeObject): FieldPath | undefined {
  const field = isSecret(object) ? 'data' : 'binaryData';
  const encoded = findPath(object[field], (text) => IN_ANY_FORM.test(Buffer.from(text, 'base64').toString('latin1')));
  return encoded ? [field, ...encoded] : findPath(object, (text) => IN_ANY_FORM.test(text));
}

function findPath(value: Json | undefined, matches: (text: string) => boolean): FieldPath | undefined {
  if (typeof value === 'string') return matches(value) ? [] : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const rest = findPath(value[index], matches);
      if (rest) return [index, ...rest];
    }
    return undefined;
  }
  for (const key in value) {
    const rest = findPath(value[key], matches);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** Without an excerpt, as the line may hold other secrets. */
function warning(root: Sourced, path: FieldPath, message: string): Finding {
  const { file, line, column } = locate(root, path);
  return warningAt({ file, line, column }, RULE, message, SOPS_HINT);
}
