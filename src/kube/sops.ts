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
  const paths = findPaths(values.value, isCiphertext);
  const [path] = paths;
  return path ? [warning(values, path, `the value ${formatPath(path)} is SOPS ciphertext${andMore(paths)}`)] : [];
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

/** Adds a warning for each object that holds ciphertext. Where its values have one already, that one counts the objects. */
export function warnOfCiphertext({ manifests, findings }: Output): Output {
  const warnings = manifests.flatMap((manifest) => {
    const object = manifest.value;
    const paths = ciphertextIn(object);
    const [path] = paths;
    if (!path || groupOf(object.apiVersion) === OPERATOR_GROUP) return [];
    const message = isSopsFile(object) ? SOPS_FILE : `${formatPath(path)} holds SOPS ciphertext`;
    return { ...warning(manifest, path, message + andMore(paths)), object: describeObject(object) };
  });
  if (!findings.some(({ rule }) => rule === RULE)) return { manifests, findings: [...findings, ...warnings] };
  const count = warnings.length > 1 ? `; ${warnings.length} objects hold some` : '';
  return {
    manifests,
    findings: findings.map((it) => (it.rule === RULE ? { ...it, message: it.message + count } : it)),
  };
}

/** With the count, further ciphertext in the same place is a new warning to a review. SOPS's own fields are left out. */
function andMore(paths: readonly FieldPath[]): string {
  const more = paths.slice(1).filter(([first]) => first !== 'sops').length;
  return more > 0 ? `, like ${more} more` : '';
}

function ciphertextIn(object: KubeObject): FieldPath[] {
  const field = isSecret(object) ? 'data' : 'binaryData';
  const encoded = findPaths(object[field], (text) => IN_ANY_FORM.test(Buffer.from(text, 'base64').toString('latin1')));
  const plain = findPaths(object, (text) => IN_ANY_FORM.test(text));
  const paths = [...encoded.map((path) => [field, ...path]), ...plain];
  return [...new Map(paths.map((path) => [formatPath(path), path])).values()];
}

function findPaths(root: Json | undefined, matches: (text: string) => boolean): FieldPath[] {
  const found: FieldPath[] = [];
  const path: (string | number)[] = [];
  const visit = (value: Json | undefined): void => {
    if (typeof value === 'string' && matches(value)) found.push([...path]);
    if (typeof value !== 'object' || value === null) return;
    for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(step);
      visit(child);
      path.pop();
    }
  };
  visit(root);
  return found;
}

/** Without an excerpt, as the line may hold other secrets. */
function warning(root: Sourced, path: FieldPath, message: string): Finding {
  const { file, line, column } = locate(root, path);
  return warningAt({ file, line, column }, RULE, message, SOPS_HINT);
}
