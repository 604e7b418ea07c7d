import { posix } from 'node:path';
import type { Place } from '../files/repository.ts';
import { isSopsFile, SOPS_FILE, SOPS_HINT } from '../kube/sops.ts';
import { FileError } from '../util/errors.ts';
import { describeType, isObject } from '../util/json.ts';
import { entriesOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { APP_FILE_VERSION } from './app-schema.ts';
import { refuseLaterVersion } from './file-format.ts';
import { invalidAt } from './findings.ts';
import { References } from './references.ts';

export interface AppFolder {
  folder: Place;
  name: string;
}

/** A keelson.yaml, read only as far as is needed to name its environments. */
export interface AppFile {
  readonly folder: Place;
  /** The name of an app that states none. */
  readonly folderName: string;
  readonly document: Sourced;
  readonly environments: ReadonlyMap<string, Sourced>;
  readonly references: References;
}

export function isAppFileName(name: string): boolean {
  return /^keelson\.(ya?ml|json)$/i.test(name);
}

/** The path of a folder's app file, if it is an app. Listing the folder does not count as reading all of it. */
export function findAppFile({ tree, path }: Place): string | undefined {
  const [name, other] = tree.storage.list(tree.realPath(path)).filter(isAppFileName).sort();
  if (other) throw new FileError(`${tree.display(path)} has both ${name} and ${other}`, 'keep one of them');
  return name && posix.join(path, name);
}

export function readAppFile(folder: Place, folderName: string): AppFile {
  const path = findAppFile(folder);
  if (!path) throw new FileError(`${folder.tree.display(folder.path)} has no keelson.yaml`);
  const references = new References();
  const document = references.follow(references.read({ tree: folder.tree, path }), undefined);
  expectClearMap(document, 'an app file');
  refuseLaterVersion(document, APP_FILE_VERSION, 'app files');
  const listed = nodeAt(document, 'environments');
  const section = listed && references.follow(listed, undefined);
  if (section) expectMap(section, 'environments');
  const environments = new Map([...entriesOf(section)].map(([name, { node }]) => [name, node]));
  return { folder, folderName, document, environments, references };
}

/** A map that SOPS has not encrypted. */
export function expectClearMap(document: Sourced, what: string): void {
  if (isSopsFile(document.value)) throw invalidAt(document, 'sops-encrypted', SOPS_FILE, SOPS_HINT);
  expectMap(document, what);
}

/** Nothing at all counts as an empty map. */
export function expectMap(node: Sourced, what: string): void {
  if (node.value === null || isObject(node.value)) return;
  throw invalidAt(node, 'wrong-type', `${what} must be a map, not ${describeType(node.value)}`);
}

/** All environments, or `only` that one. An app without any gives `[undefined]`. */
export function environmentsOf({ environments }: AppFile, only?: string): (string | undefined)[] {
  if (environments.size === 0) return [undefined];
  return [...environments.keys()].filter((name) => only === undefined || name === only);
}
