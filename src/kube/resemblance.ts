// Whether a file that nobody named as a manifest was meant to be one, however it is broken.
import { decodeLeniently } from '../files/decode.ts';
import { SourceText } from '../files/source-text.ts';
import { isError } from '../findings/finding.ts';
import { valueAt } from '../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { readYaml } from '../yaml/read.ts';
import type { Sourced } from '../yaml/sourced.ts';
import { isErrorReply } from './error-reply.ts';
import { groupOf } from './object.ts';

/** Tools whose settings look like Kubernetes objects, but are never sent to a server. */
const TOOL_GROUP =
  /(^|\.)(config\.k8s\.io|config\.kubernetes\.io|kubeadm\.k8s\.io|audit\.k8s\.io|kind\.x-k8s\.io|backstage\.io|eksctl\.io|k3d\.io|(?<!porch\.)kpt\.dev)$|^(skaffold|builtin)$/;
const BUILT_IN_GROUP = /^(v1|apps|batch|policy|autoscaling)$|\.k8s\.io$/;
const MANIFEST_TEXT = [
  /^(apiVersion|kind)\s*:[^]*^(metadata|spec|kind|apiVersion)\s*:/m,
  // The first key of a document, however it is indented or quoted.
  /(^|(^|\n)---)[\s{["']*(api[vV]ersion\b(?!["']?\s*:\s*["']?\d)|kind["']?\s*:\s*["']?[A-Z])/,
  /(^[ \t]{0,4}|[{,] ?)"apiVersion"\s*:\s*"([\w.-]+\/)?v\d/m,
];

/** The top-level fields of built-in kinds that kubectl, which sorts keys, or people write before `kind`. */
const BEFORE_KIND = new Set(
  'aggregationRule allowVolumeExpansion automountServiceAccountToken binaryData data description globalDefault handler imagePullSecrets immutable items stringData type'.split(
    ' ',
  ),
);

const APPLICATION_PARTS = [
  /^(apiVersion: *["']?argoproj\.io\/|kind: *["']?Application)/m,
  /^metadata:/m,
  /\bproject:/,
  /\bdestination:/,
  /\brep(o|o?[_-]?url):/i,
];

const MARKUP = /^\s*<(\?xml|!doctype|html|head|body|h1|a href)\b/i;
/** A sentence, or a program's or a shell's complaint, after any warnings. */
const MESSAGE =
  /^\s*(warning: .*\n)*((error|fatal|panic|(\S*\/)?(ba|z)?sh): +\S+ |curl: \(\d|[a-z]+( [a-z(][^\s:]*){2}|not found\s*$)/i;
/** The logs of Go programs: klog's lines, with which kubectl starts its complaints, and those of helm and argocd. */
const LOG_LINE = /^\s*([EFIW]\d{4} [\d:.]+ +\d+ \S+:\d+\] |(time=\S+ )?level=\w+ msg=|(FATA|ERRO)\[\d+\] )/;
const LONGEST_MESSAGE = 10_000;

export const GARBLED = 'it does not parse, or holds bare text, where a manifest is expected';

/** Nothing but comments, document markers and `null`. */
export function isBlank(text: string): boolean {
  return !/^[ \t]*(?!(---|\.\.\.|null)[ \t]*(#|$))[^\s#]/m.test(text);
}

/** Nothing at all, or the `null` that yq prints for a wrong path. A lone `---` is how many say that they set nothing. */
export function hasLostValues(text: string): boolean {
  return /^((---\s+)?null)?$/.test(text.trim());
}

/** Nothing but dashes, one word such as `null`, or the head of a List. A file of comments is taken to be deliberate. */
export function isCutShort(text: string): boolean {
  if (/^[-\s]*$/.test(text)) return true;
  const start = /^[-\s]*([a-z]+|((apiVersion|kind): *\S+\s+){2}items:)$/i;
  return text.length < LONGEST_MESSAGE && start.test(text.replace(/^[ \t]*#.*/gm, '').trim());
}

const LONGEST_GARBLED = 200_000;

/**
 * It is no YAML or JSON that any tool would read, whatever it says: it does not parse, or a document is bare text.
 * Text with a colon in it is a map, whose first key is a sentence.
 */
export function isGarbled(text: string): boolean {
  const { documents, findings } = readYaml(new SourceText('', text), 'kubectl');
  const isText = ({ value }: Sourced): boolean =>
    isObject(value)
      ? /\S \S+ \S/.test(Object.keys(value)[0] ?? '') && Object.values(value).every((it) => typeof it === 'string')
      : typeof value !== 'object';
  return findings.some(isError) || (!text.startsWith('{') && documents.some(isText));
}

/** JSON with comments and Ansible's vault are no YAML, and are meant so. A lock file is too long to be worth a parse. */
export function isOfAnotherTool(text: string): boolean {
  const hasComments = text.startsWith('{') && /(^|[,{ ])\/[/*]/m.test(text);
  return hasComments || text.startsWith('$ANSIBLE_VAULT') || text.length > LONGEST_GARBLED;
}

/** What git leaves without Git LFS. */
export function isLfsPointer(text: string): boolean {
  return text.startsWith('version https://git-lfs.');
}

/** What git leaves until git-crypt is unlocked. */
export function isLocked(text: string): boolean {
  return text.startsWith('\0GITCRYPT\0');
}

/** By its first bytes, how a file may hold manifests in a form that is not text. */
export function wrappingOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  if (isLocked(start)) return 'encrypted with git-crypt';
  return start.startsWith('\x1f\x8b') ? 'compressed with gzip' : undefined;
}

/** Why a file that lies where a manifest is expected shows no sign of one: a command failed, or it is not unlocked. */
export function whyLost(bytes: Uint8Array): string | undefined {
  const wrapping = wrappingOf(bytes);
  if (wrapping) return `it is ${wrapping}, where a manifest is expected`;
  const text = asciiIn(bytes);
  if (['', 'null'].includes(text.trim()) || isFailedOutput(text))
    return 'it is empty, or holds an error message, where a manifest is expected';
  return !looksLikeManifest(text) && isGarbled(decodeLeniently(bytes)) ? GARBLED : undefined;
}

/** What a command that failed leaves in the YAML or JSON file that was to get its output. */
export function isFailedOutput(text: string): boolean {
  if (isLfsPointer(text) || isErrorReply(text) || MARKUP.test(text.slice(0, 200))) return true;
  if (LOG_LINE.test(text)) return !looksLikeManifest(text);
  if (text.length > LONGEST_MESSAGE || !MESSAGE.test(text) || looksLikeManifest(text)) return false;
  // Settings and translations may start with such a key, but have others.
  const { documents, findings } = readYaml(new SourceText('', text), 'kubectl');
  const isData = ({ value }: Sourced): boolean =>
    isObject(value) &&
    (Object.values(value).some((it) => typeof it !== 'string') ||
      Object.keys(value).filter((key) => !/^warning$/i.test(key)).length > 1);
  return findings.some(isError) || !documents.some(isData);
}

/** For text that does not parse. */
export function looksLikeManifest(text: string): boolean {
  const uncommented = text.replace(/^[ \t]*#.*/gm, '');
  return MANIFEST_TEXT.some((pattern) => pattern.test(uncommented));
}

/** It has every part of an Application, so it is no patch and no values file, whatever its name. */
export function looksLikeWholeApplication(text: string): boolean {
  return APPLICATION_PARTS.every((pattern) => pattern.test(text));
}

/** In nearly every encoding, the words that mark a manifest are ASCII with or without zeros between. */
export function asciiIn(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^\t\r\n -~]/g, '');
}

/** One manifest in a file makes manifests of its other documents, as does a kustomization that lists the file. */
export function meantAsManifests(documents: readonly Sourced[], isListed = false): Sourced[] {
  const candidates = documents.filter(({ value }) => value !== null && !isForAnotherTool(value));
  return isListed || candidates.some(({ value }) => resemblesManifest(value) && !looksLikeSettings(value))
    ? candidates
    : [];
}

/** It says so itself. */
function isForAnotherTool(value: Json): boolean {
  if (!isObject(value)) return false;
  const { apiVersion, kind, metadata } = value;
  if ('$patch' in value) return true;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return false;
  const group = groupOf(apiVersion) || apiVersion;
  const annotations = isObject(metadata) && metadata.annotations;
  const localConfig = isObject(annotations) ? annotations['config.kubernetes.io/local-config'] : undefined;
  // kustomize keeps an object back for any value but false.
  return TOOL_GROUP.test(group) || ![undefined, false, 'false'].some((it) => it === localConfig);
}

/** It has a type, as a kubeconfig has, and none of an object's other parts. Among manifests it is a damaged one. */
function looksLikeSettings(value: Json): boolean {
  if (!isObject(value)) return false;
  const { apiVersion, kind } = value;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return false;
  const group = groupOf(apiVersion) || apiVersion;
  if (['metadata', 'spec', 'items'].some((key) => fieldLike(value, key) !== undefined)) return false;
  return kind === 'Config' || kind === 'Policy' || (!BUILT_IN_GROUP.test(group) && Object.keys(value).length > 2);
}

/** Two signs are enough, so that a manifest that lacks its `kind` or `apiVersion` is still reported. */
function resemblesManifest(value: Json): boolean {
  if (typeof value === 'string') return looksLikeManifest(value);
  if (Array.isArray(value)) return value.some((it) => isObject(it) && it.apiVersion && it.kind && it.metadata);
  if (!isObject(value)) return false;
  if (typeof value.apiVersion === 'string' && typeof value.kind === 'string') return true;
  const [apiVersion, kind, metadata] = ['apiVersion', 'kind', 'metadata'].map((key) => fieldLike(value, key));
  const hasVersion = typeof apiVersion === 'string' && /(^|\/)v\d/.test(apiVersion);
  const hasKind = typeof kind === 'string' && /^[A-Z]/.test(kind);
  const hasName = isObject(metadata) && typeof metadata.name === 'string';
  const hasBody = isObject(value.spec) || (hasName && isObject(value.data));
  const mayComeEarly = (key: string): boolean =>
    key === 'apiVersion' || key === 'kind' || (hasVersion && BEFORE_KIND.has(key));
  const isTruncated = 'apiVersion' in value && Object.keys(value).every(mayComeEarly);
  const isInSpec = (key: string): boolean => valueAt(value, ['spec', key]) !== undefined;
  const lostItsHead = ['project', 'destination'].every(isInSpec) && ['source', 'sources'].some(isInSpec);
  return (
    isTruncated ||
    (lostItsHead && Object.keys(value).length === 1) ||
    [hasVersion, hasKind, hasName, hasBody].filter(Boolean).length >= 2
  );
}

/** The value under a key, or under a misspelling of it. */
function fieldLike(map: JsonObject, key: string): Json | undefined {
  return map[key in map ? key : (nearest(key, Object.keys(map)) ?? key)];
}

/** Another tool's settings, such as Backstage's, only look like objects. */
export function holdsObjects(text: string): boolean {
  if (!looksLikeManifest(text)) return false;
  const { documents, findings } = readYaml(new SourceText('', text), 'kubectl');
  return (
    findings.some(isError) ||
    documents.some(({ value }) => value !== null && !isForAnotherTool(value) && !looksLikeSettings(value))
  );
}
