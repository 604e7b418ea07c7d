// Finds test files, and the template or app that each is for.
import { basename, dirname, posix, resolve } from 'node:path';
import { findAppFile } from '../app/app-file.ts';
import { TEST_FILE_PATH } from '../app/test-file.ts';
import { folderName, type Place } from '../files/repository.ts';
import type { FileTree } from '../files/tree.ts';
import type { Skipped } from '../findings/finding.ts';
import { asciiIn } from '../kube/resemblance.ts';
import { FileError } from '../util/errors.ts';
import { filesBelow } from '../workspace/inputs.ts';
import type { GivenPaths } from '../workspace/paths.ts';

/** One test file. */
export interface Suite {
  file: Place;
  /** The folder above `tests`, and its name. */
  folder: Place;
  name: string;
  isApp: boolean;
}

const IN_TESTS = /(^|\/)tests\/[^/]*test[^/]*\.ya?ml$/i;
const BELOW_TESTS = /^(?:(.*)\/)?tests?\//i;

export function findSuites(path: string, paths: GivenPaths): { suites: Suite[]; skipped: Skipped[] } {
  const isFolder = paths.isFolder(path);
  const absolute = resolve(paths.cwd, path);
  // Opened from the template's or the app's folder, which outside a repository is as far as a tree reaches.
  const depth = isFolder ? Number(basename(absolute) === 'tests') : 2;
  const topPath = depth === 0 ? absolute : depth === 1 ? dirname(absolute) : dirname(dirname(absolute));
  const top = paths.folder(topPath);
  const given = { tree: top.tree, path: posix.join(top.path, ...['tests', basename(absolute)].slice(0, depth)) };
  if (!isFolder && (basename(dirname(absolute)) !== 'tests' || !TEST_FILE_PATH.test(given.path)))
    throw new FileError(`${path} is not a test file`, 'name it tests/NAME.test.yaml, in a template or an app');

  const suites: Suite[] = [];
  const skipped: Skipped[] = [];
  for (const file of isFolder ? filesBelow(given, { intoApps: true }) : [given.path]) {
    const match = BELOW_TESTS.exec(file);
    if (!match && /\.test\.ya?ml$/i.test(file) && holdsCases(top.tree, file))
      skipped.push({ file: top.tree.display(file), reason: 'it is not in a folder named tests' });
    if (!match || !(IN_TESTS.test(file) || holdsCases(top.tree, file))) continue;
    const folder = { tree: top.tree, path: match[1] ?? '.' };
    const isApp = findAppFile(folder) !== undefined;
    const isOwned = isApp || top.tree.list(folder.path).some((name) => /\.ya?ml\.hbs$/i.test(name));
    const skip = (reason: string): number => skipped.push({ file: top.tree.display(file), reason });
    const name = folder.path === top.path ? folderName(topPath) : posix.basename(folder.path);
    if (isOwned && TEST_FILE_PATH.test(file))
      suites.push({ file: { tree: top.tree, path: file }, folder, name, isApp });
    else if (isOwned) skip(`it is not named ${/(^|\/)tests\/[^/]+$/.test(file) ? '' : 'tests/'}NAME.test.yaml`);
    else if (TEST_FILE_PATH.test(file)) skip('the folder above it is no template and no app');
  }
  if (suites.length > 0) return { suites, skipped };
  const [first] = skipped;
  const hint = first
    ? `${first.file} is passed over: ${first.reason}`
    : 'write tests/NAME.test.yaml in a template or an app';
  throw new FileError(`${path} holds no test`, hint);
}

/** Whatever its name and depth. The data that lies among tests has no such keys. */
function holdsCases(tree: FileTree, file: string): boolean {
  if (!/\.(y\w+|json)$/i.test(file) || tree.storage.kind(file) !== 'file') return false;
  const text = asciiIn(tree.readBytes(file));
  return /^(- |\[)/m.test(text) && /(^|[\s{,])"?(expect|fails|snapshot)"?:/.test(text);
}
