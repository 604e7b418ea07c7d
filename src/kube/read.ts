import type { SourceText } from '../files/source-text.ts';
import { errorAt, MAX_FINDINGS, warningAt, withoutExcerpt, type Finding } from '../findings/finding.ts';
import { describeType, isObject, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { readYaml } from '../yaml/read.ts';
import { findingFor, itemsOf, locationOf, nodeAt, sourced, withNodeAt, type Sourced } from '../yaml/sourced.ts';
import type { Manifest } from './object.ts';
import type { Output } from './output.ts';
import { isCiphertext, isSopsFile, SOPS_FILE, SOPS_HINT } from './sops.ts';

const RULE = 'not-a-manifest';
const NESTED_LIST = 'a list of objects cannot hold another';
const LIST_FIELDS = ['apiVersion', 'kind', 'metadata', 'items'];
const EXAMPLES = { apiVersion: 'apps/v1', kind: 'Deployment' };

/** The objects in a YAML or JSON file, as kubectl reads them. */
export function readManifests(source: SourceText): Output {
  const { documents, findings } = readYaml(source, 'kubectl');
  const result: Output = { manifests: [], findings: [...findings, ...markBelowComment(source)] };
  for (const document of documents) if (document.value !== null) collect(document, result);
  return result;
}

/** A header that is put above a file from Windows leaves its byte-order mark there, which keelson drops and kubectl does not. */
export function markBelowComment(source: SourceText): Finding[] {
  const header = source.text.includes('\ufeff') && /^#.*\n+(?=\ufeff\w)/m.exec(source.text);
  if (!header) return [];
  const location = withoutExcerpt(source.locate(header.index + header[0].length));
  const message = 'kubectl takes a byte-order mark below a comment for a part of this key';
  return [warningAt(location, 'yaml-syntax', message, 'type the key again')];
}

/** The objects in a document: itself, or its items if it is a list of objects. */
export function toManifests(document: Sourced): Output {
  const result: Output = { manifests: [], findings: [] };
  if (document.value !== null) collect(document, result);
  return result;
}

/** A file that a failed command has emptied would have its objects pruned. */
export function emptyFile(file: string, message = 'this file holds no object'): Finding {
  return warningAt({ file, line: 1, column: 1 }, RULE, message, 'restore its content, or delete it');
}

/** Whether a document is one complete object, which is the common case. */
function isManifest(document: Sourced): document is Manifest {
  const { value } = document;
  if (!isObject(value)) return false;
  const { apiVersion, kind, metadata, items } = value;
  const isTyped = typeof apiVersion === 'string' && apiVersion !== '' && typeof kind === 'string' && kind !== '';
  return isTyped && kind !== 'List' && items === undefined && isObject(metadata);
}

function collect(node: Sourced, result: Output): void {
  // A file with an error is not rendered, so stopping loses no object.
  if (result.findings.length >= MAX_FINDINGS && result.findings.at(-1)!.rule === RULE) return;
  const { value } = node;
  // One whose type is in clear text is still an object, which an operator may decrypt.
  if (isSopsFile(value) && (!isManifest(node) || isCiphertext(node.value.kind)))
    return void result.findings.push(errorAt(locationOf(node), RULE, SOPS_FILE, SOPS_HINT));
  if (isManifest(node)) return void result.manifests.push(node);
  if (!isObject(value)) {
    const hint = Array.isArray(value)
      ? 'separate objects with ---, or make them the items of a List'
      : 'an object has the keys apiVersion, kind and metadata';
    const message = `expected a Kubernetes object, but found ${describeType(value)}`;
    result.findings.push(errorAt(locationOf(node), RULE, message, hint));
    return;
  }

  const object = node as Sourced<JsonObject>;
  const findings = [
    checkTypeField(object, 'apiVersion'),
    checkTypeField(object, 'kind'),
    checkMetadata(object),
    checkItems(object),
  ].filter((finding) => finding !== undefined);
  if (findings.length > 0) {
    result.findings.push(...findings);
  } else if (isList(node)) {
    result.findings.push(...besideItems(object));
    for (const item of itemsOf(nodeAt(node, 'items'))) {
      if (!isList(item)) collect(withTypeOf(node, item), result);
      else result.findings.push(errorAt(locationOf(item), RULE, NESTED_LIST, 'move its items into the outer list'));
    }
  } else {
    result.manifests.push((value.metadata ? node : withNodeAt(node, ['metadata'], sourced({}, node))) as Manifest);
  }
}

/** Whatever its kind, kubectl and Argo CD replace an object that has `items` with those items. */
function isList({ value }: Sourced): boolean {
  if (!isObject(value)) return false;
  if (value.kind === 'List' || Array.isArray(value.items)) return true;
  return value.items === null && value.spec === undefined && value.status === undefined;
}

function besideItems(list: Sourced<JsonObject>): Finding[] {
  const key = Object.keys(list.value).find((it) => !LIST_FIELDS.includes(it));
  if (key === undefined) return [];
  const message = 'only the items of a list are applied, so this field is dropped';
  const hint = 'check its indentation';
  return [findingFor(list, { rule: RULE, severity: 'warning', path: [key], part: 'key', message, hint })];
}

const typedByList = new WeakSet<JsonObject>();

/** The API server leaves the type out of the items of a `PodList`. */
function withTypeOf(list: Sourced, item: Sourced): Sourced {
  if (!isObject(item.value) || item.value.kind || item.value.apiVersion) return item;
  const kind = nodeAt(list, 'kind') as Sourced<string>;
  if (kind.value === 'List') return item;
  const versioned = withNodeAt(item, ['apiVersion'], nodeAt(list, 'apiVersion')!);
  const typed = withNodeAt(versioned, ['kind'], sourced(kind.value.replace(/List$/, ''), kind));
  typedByList.add(typed.value as JsonObject);
  return typed;
}

/** Whether the object was written without a type, and has its list's. */
export function isTypedByList({ value }: Manifest): boolean {
  return typedByList.has(value);
}

function checkTypeField(node: Sourced<JsonObject>, field: keyof typeof EXAMPLES): Finding | undefined {
  const value = node.value[field];
  if (typeof value === 'string' && value !== '') return undefined;
  const hint = `write it as in ${field}: ${EXAMPLES[field]}`;
  if (value !== undefined) {
    const message =
      value === null || value === '' ? `${field} is empty` : `${field} must be a string, not ${describeType(value)}`;
    return findingFor(node, { rule: RULE, path: [field], message, hint });
  }
  const message = `the object has no ${field}`;
  const misspelt = nearest(field, Object.keys(node.value));
  return misspelt === undefined
    ? findingFor(node, { rule: RULE, path: [], message, hint })
    : findingFor(node, { rule: RULE, path: [misspelt], part: 'key', message, hint: `did you mean ${field}?` });
}

function checkMetadata(node: Sourced<JsonObject>): Finding | undefined {
  const metadata = node.value.metadata ?? {};
  if (isObject(metadata)) return undefined;
  const message = `metadata must be a map, not ${describeType(metadata)}`;
  return findingFor(node, { rule: RULE, path: ['metadata'], message, hint: 'write it as in metadata: {name: web}' });
}

function checkItems(node: Sourced<JsonObject>): Finding | undefined {
  const { items, kind } = node.value;
  if (items === null || Array.isArray(items)) return undefined;
  if (items === undefined && kind !== 'List') return undefined;
  const message = items === undefined ? 'the List has no items' : `items must be a list, not ${describeType(items)}`;
  return findingFor(node, { rule: RULE, path: ['items'], message, hint: 'list the objects under items' });
}

export function isManifestFileName(name: string): boolean {
  return /\.(ya?ml|json)$/i.test(name);
}
