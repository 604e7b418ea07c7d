import { existsSync, readFileSync } from 'node:fs';
import { DiskStorage } from '../files/disk.ts';
import { packagePath } from '../files/package.ts';
import type { Place } from '../files/repository.ts';
import { FileTree } from '../files/tree.ts';
import { didYouMean } from '../util/suggest.ts';
import type { SyntaxTrees } from './handlebars.ts';

const PREFIX = 'built-in:';

class BuiltInStorage extends DiskStorage {
  override display(path: string): string {
    return PREFIX + path;
  }
}

const root = packagePath('templates');
const tree = new FileTree(new BuiltInStorage(root, root));

/** The folder `route` holds `route@1`; a later version would be the folder `route@2`. */
export function builtInNames(): string[] {
  return tree.list('.').filter((name) => tree.kind(name) === 'folder');
}

export function findBuiltIn(name: string): Place | undefined {
  const folder = name.replace(/@1$/, '');
  return builtInNames().includes(folder) ? { tree, path: folder } : undefined;
}

export function suggestBuiltIn(name: string): string {
  const names = builtInNames();
  const bare = name.replace(/@\d+$/, '');
  if (names.includes(bare)) return `did you mean ${bare}@1? a later version needs a newer keelson`;
  return didYouMean(bare, names) ?? `the built-in ones are ${names.join(', ')}; a folder is written ./${name}`;
}

/** A bare name is a built-in template, and anything else a folder. */
export function namesFolder(template: string): boolean {
  return template.startsWith('.') || template.includes('/');
}

export function isBuiltInTree(other: FileTree): boolean {
  return other === tree;
}

export function isBuiltInFile(file: string): boolean {
  return file.startsWith(PREFIX);
}

/** Parsing the built-in templates would take longer than rendering them, so scripts/build/templates.ts does it. */
export function prebuiltSyntaxTrees(folder: string): SyntaxTrees {
  const file = packagePath(`dist/templates/${folder}.json`);
  return new Map(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : []);
}
