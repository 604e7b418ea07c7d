import type { FileTree } from '../files/tree.ts';

/** The cases of `keelson test`, in a template's or an app's folder. */
export const TEST_FILE_PATH = /(^|\/)tests\/[^/]+\.test\.ya?ml$/;

/**
 * Whether a file has that name, and is blank or starts as a list does; it need not parse.
 * One that holds objects is a manifest, and leaving it out would have them pruned.
 */
export function isTestFile(path: string, text: string): boolean {
  if (!TEST_FILE_PATH.test(path)) return false;
  const first = /^[ \t\ufeff]*(?!---)([^\s#].*)/m.exec(text)?.[1];
  return first === undefined || /^-(\s|$)/.test(first);
}

/** As `isTestFile`, reading only a file that has the name. */
export function isTestFileIn(tree: FileTree, path: string): boolean {
  return TEST_FILE_PATH.test(path) && isTestFile(path, Buffer.from(tree.readBytes(path)).toString());
}
