import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import type { SourceText } from '../../files/source-text.ts';
import { FileTree } from '../../files/tree.ts';
import { errorAt, isError, warningAt, withoutExcerpt, type Finding, type Problem } from '../../findings/finding.ts';
import { joinOutputs, type Output } from '../../kube/output.ts';
import { emptyFile } from '../../kube/read.ts';
import { isCutShort, isFailedOutput, isGarbled, looksLikeManifest, meantAsManifests } from '../../kube/resemblance.ts';
import type { Masker } from '../../secrets/masker.ts';
import type { JsonnetOptions, JsonnetVariable } from '../../sources/jsonnet/jsonnet.ts';
import { isKustomizationName } from '../../sources/kustomize/kustomization.ts';
import { filesSource, readPlainFile } from '../../sources/manifests.ts';
import { dependenciesOfAll, type Source } from '../../sources/source.ts';
import { hasStraySkipMark, SKIP_MARK, STRAY_SKIP_MARK } from '../../sync/options.ts';
import { unlessUnreadable } from '../../util/errors.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { findingFor, locationOf } from '../../yaml/sourced.ts';
import { globMatcher } from '../../util/glob.ts';
import { isLinkedFolder, notFollowed } from './links.ts';
import { forApplication, type ApplicationContext, type ApplicationSource } from './source.ts';
import { nameNodeOf, sourcesOf } from './spec.ts';
import { envsubst } from './variables.ts';

const NOTHING: Output = { manifests: [], findings: [] };
const TAKEN_FOR_OBJECT: Problem = {
  rule: 'not-a-manifest',
  severity: 'warning',
  path: ['kind'],
  message:
    'in a directory source Argo CD does not build a kustomization, but takes it for an object, and the sync fails',
  hint: "add it to the source's directory.exclude, or let kustomize build the folder",
};

const HAS_KIND: Problem = {
  rule: 'not-a-manifest',
  path: ['kind'],
  message: 'Argo CD takes a file with a kind for an object, and stops syncing the app, since this is none',
  hint: "add it to the source's directory.exclude, or move it",
};

/** The parser's own words are left out, since they may quote a secret. */
const GARBLED_FILE = 'this file does not parse, or holds bare text, so Argo CD passes over it';

const MAX_SIZE = 10_000_000;
const TOO_LARGE =
  'its manifests have more than 10 MB, which Argo CD refuses unless reposerver.max.combined.directory.manifests.size is raised';

const READ_EXTENSION = /\.(ya?ml|json|jsonnet)$/;

/** Follows `findManifests` in Argo CD's repo server. */
export async function directorySource(context: ApplicationContext, folder: Place): Promise<ApplicationSource> {
  const { source, application } = context;
  const isJsonnet = (file: string): boolean => file.endsWith('.jsonnet');
  const filesIn = (place: Place): string[] =>
    selectPaths(place, source).filter((it) => READ_EXTENSION.test(it) && place.tree.kind(it) === 'file');
  const sizes = new Map<string, number>();
  const read = (file: SourceText, masker: Masker): Output => {
    sizes.set(file.name, Buffer.byteLength(file.text));
    return readAsArgocd(file, masker);
  };
  const plain = filesSource(folder, (place) => filesIn(place).filter((it) => !isJsonnet(it)), read);
  const links: string[] = [];
  const all = selectPaths(folder, source, links);
  const selected = all.filter((it) => READ_EXTENSION.test(it));
  const programs = selected.filter((it) => isJsonnet(it) && folder.tree.kind(it) === 'file');
  const unfilled = selected.length === 0 ? emptyAmongSeveral(context, folder) : [];
  const mayBeFolders = isRecursive(source) ? all.filter((it) => !posix.basename(it).includes('.')) : [];
  const findings = [
    ...danglingLinks(folder, [...selected, ...mayBeFolders]),
    ...inUpperCase(folder, all),
    ...links.map((path) => notFollowed({ tree: folder.tree, path })),
    ...unfilled,
  ];
  const parts = [plain, ...(programs.length > 0 ? await jsonnetSources(programs, context, folder) : [])];
  return forApplication(application, {
    dependencies: () => dependenciesOfAll(parts),
    async render(run) {
      const outputs = await Promise.all(parts.map((part) => part.render(run)));
      const size = [...sizes.values()].reduce((sum, it) => sum + it, 0);
      const ofSize =
        size > MAX_SIZE ? [warningAt(locationOf(nameNodeOf(application)), 'not-a-manifest', TOO_LARGE)] : [];
      return joinOutputs([{ manifests: [], findings: [...findings, ...ofSize] }, ...outputs]);
    },
  });
}

async function jsonnetSources(programs: string[], context: ApplicationContext, folder: Place): Promise<Source[]> {
  const { jsonnetSource } = await import('../../sources/jsonnet/jsonnet.ts');
  const options = jsonnetOptions(context, folder);
  return programs.map((path) => jsonnetSource({ tree: folder.tree, path }, options));
}

/** The other sources' objects hide that it has none. One with a `ref` or a filter may be meant to have none. */
function emptyAmongSeveral({ source, application }: ApplicationContext, { tree, path }: Place): Finding[] {
  const isFiltered = ['include', 'exclude'].some((key) => textAt(source, 'directory', key));
  if (sourcesOf(application.value).length < 2 || textAt(source, 'ref') || isFiltered) return [];
  const message = `the source ${tree.display(path)} holds no manifest`;
  const hint = 'correct its path, or set directory.recurse if they lie in folders below it';
  return [warningAt(locationOf(nameNodeOf(application)), 'not-a-manifest', message, hint)];
}

function danglingLinks({ tree }: Place, paths: string[]): Finding[] {
  const message = 'this link leads to no file, so Argo CD passes over it';
  return paths
    .filter((path) => tree.kind(path) === undefined)
    .map((path) => ({ file: tree.display(path), line: 1, column: 1 }))
    .map((start) => warningAt(start, 'not-a-manifest', message, 'correct its target, or delete it'));
}

function inUpperCase(folder: Place, paths: string[]): Finding[] {
  const message = 'Argo CD passes over a file whose extension is not in lower case';
  return paths
    .filter((path) => /\.(YA?ML|Ya?ml|JSON|Json)$/.test(path))
    .map((path) => ({ file: folder.tree.display(path), line: 1, column: 1 }))
    .map((start) => warningAt(start, 'not-a-manifest', message, 'rename it'));
}

/** Follows Argo CD's `makeJsonnetVM`. A library's path starts at the root of the repository. */
function jsonnetOptions(context: ApplicationContext, folder: Place): JsonnetOptions {
  const jsonnet = valueAt(context.source, ['directory', 'jsonnet']);
  const variables = (key: string): JsonnetVariable[] =>
    mapsAt(jsonnet, key).map((it) => ({
      name: textAt(it, 'name'),
      value: envsubst(textAt(it, 'value'), context),
      isCode: it.code === true,
    }));
  return {
    at: nameNodeOf(context.application),
    extVars: variables('extVars'),
    tlas: variables('tlas'),
    libraries: [folder.path, ...textsAt(jsonnet, 'libs')],
  };
}

function isRecursive(source: JsonObject): boolean {
  return valueAt(source, ['directory', 'recurse']) === true;
}

/** Those that `include`, `exclude` and `recurse` allow, with any extension. `links` gets the linked folders that are passed over. */
function selectPaths({ tree, path: folder }: Place, source: JsonObject, links: string[] = []): string[] {
  const [include, exclude] = ['include', 'exclude'].map((key) => {
    const glob = textAt(source, 'directory', key);
    return glob ? globMatcher(glob, { crossesFolders: true }) : undefined;
  });
  const isSelected = (file: string): boolean => {
    const name = posix.relative(`/${folder}`, `/${file}`);
    return !exclude?.(name) && (include?.(name) ?? true);
  };
  // Looking at a file in the source's own tree would count it as read.
  const isLeftOut = (path: string): boolean => !isSelected(path) && new FileTree(tree.storage).kind(path) === 'file';
  const isLinked = (path: string): boolean => {
    if (!isLinkedFolder({ tree, path })) return false;
    const below = unlessUnreadable(() => new FileTree(tree.storage).walk(path));
    if (below?.some((it) => isSelected(it) && READ_EXTENSION.test(it)) ?? true) links.push(path);
    return true;
  };
  const all = isRecursive(source)
    ? tree.walk(folder, (path) => isLeftOut(path) || isLinked(path))
    : tree.list(folder).map((name) => posix.join(folder, name));
  return all.filter(isSelected);
}

/** Argo CD ignores YAML that holds no objects, unless the file mentions apiVersion, kind and metadata. It never ignores JSON. */
function readAsArgocd(file: SourceText, masker: Masker): Output {
  if (hasStraySkipMark(file.text))
    return {
      manifests: [],
      findings: [warningAt({ file: file.name, line: 1, column: 1 }, 'not-a-manifest', STRAY_SKIP_MARK)],
    };
  if (file.text.includes(SKIP_MARK)) return NOTHING;
  if (file.name.endsWith('.json')) return readJson(file, masker);
  const hasKeys = ['apiVersion', 'kind', 'metadata'].every((key) => new RegExp(`${key}"?:`).test(file.text));
  if (isCutShort(file.text) || (!hasKeys && isFailedOutput(file.text)))
    return { manifests: [], findings: [emptyFile(file.name)] };
  const output = readPlainFile(file, masker);
  if (isKustomizationName(file.name) && output.manifests.length > 0)
    return { ...output, findings: [...output.findings, findingFor(output.manifests[0]!, TAKEN_FOR_OBJECT)] };
  if (isKustomizationName(file.name) && !hasKeys && !/^kind\b/m.test(file.text))
    return { manifests: [], findings: [notBuilt(file.name)] };
  const wasMeant = output.manifests.length > 0 || hasKeys;
  if (wasMeant || !output.findings.some(isError)) return output;
  const { documents, findings } = readYaml(file, 'kubectl');
  const meant = meantAsManifests(documents);
  const first = documents.find(({ value }) => value !== null);
  if (meant.length === 0 && first && textAt(first.value, 'kind') && !findings.some(isError))
    return { manifests: [], findings: [withoutExcerpt(findingFor(first, HAS_KIND))] };
  if (meant.length === 0 && !(findings.some(isError) && looksLikeManifest(file.text)))
    return isGarbled(file.text) ? { manifests: [], findings: [emptyFile(file.name, GARBLED_FILE)] } : NOTHING;
  // It takes whatever has a kind for an object.
  if (meant.some(({ value }) => textAt(value, 'kind'))) return output;
  const warnings = output.findings.map((it) => ({
    ...it,
    severity: 'warning' as const,
    message: `${it.message}, so Argo CD passes over ${posix.basename(file.name)}`,
  }));
  return { manifests: [], findings: warnings };
}

function notBuilt(file: string): Finding {
  const message = 'in a directory source Argo CD does not build a kustomization, and passes over this one';
  return warningAt({ file, line: 1, column: 1 }, 'not-a-manifest', message, TAKEN_FOR_OBJECT.hint);
}

/** Argo CD decodes one JSON value, where kubectl also takes none, several, or YAML. */
function readJson(file: SourceText, masker: Masker): Output {
  const output = readPlainFile(file, masker);
  if (output.findings.some(isError)) return output;
  try {
    return JSON.parse(file.text) === null ? { manifests: [], findings: [emptyFile(file.name)] } : output;
  } catch {
    const start = { file: file.name, line: 1, column: 1 };
    const message = 'Argo CD fails on a .json file that does not hold exactly one JSON object';
    const hint = output.manifests.length > 0 ? 'write it as a .yaml file' : 'restore its content, or delete it';
    return { manifests: [], findings: [errorAt(start, 'not-a-manifest', message, hint)] };
  }
}
