// .helmignore, as helm's `ignore.Rules` reads it.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { FileError } from '../../util/errors.ts';
import { memoised } from '../../util/memoised.ts';

type Rule = (path: string, name: string, isFolder: boolean) => boolean;

const IGNORE_FILE = '.helmignore';
const DEFAULT_RULE = 'templates/.?*';
const TOKEN = /\[\^?(?:\\.|[^\]\\])+\]|\\.|./gsu;

/**
 * The files that helm loads from a chart's folder, or from `only` these names in it.
 * What it ignores is not opened, so it may be a link to anywhere.
 */
export function loadedFiles(folder: Place, only?: readonly string[]): string[] {
  const { tree } = folder;
  const isIgnored = ignoredIn(folder);
  if (!only) return tree.walk(folder.path, isIgnored);
  return only
    .map((name) => posix.join(folder.path, name))
    .filter((path) => !isIgnored(path) && tree.kind(path))
    .flatMap((path) => (tree.kind(path) === 'folder' ? tree.walk(path, isIgnored) : path));
}

function ignoredIn({ tree, path: folder }: Place): (path: string) => boolean {
  const ignoreFile = posix.join(folder, IGNORE_FILE);
  const text = tree.kind(ignoreFile) === 'file' ? Buffer.from(tree.readBytes(ignoreFile)).toString() : '';
  const rules = [...text.split('\n'), DEFAULT_RULE]
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => ruleOf(line, tree.display(ignoreFile)));
  const start = ignoreFile.length - IGNORE_FILE.length;
  return (path) => {
    const [inChart, name] = [path.slice(start), posix.basename(path)];
    const [asFile, asFolder] = [false, true].map((isFolder) => rules.some((it) => it(inChart, name, isFolder)));
    if (asFile === asFolder) return asFile!;
    try {
      return tree.kind(path) === 'folder' ? asFolder! : asFile!;
    } catch (error) {
      // It is a link out of the repository, of which only the rule says what it leads to.
      if (error instanceof FileError) return true;
      throw error;
    }
  };
}

/** Unlike git's, a rule with `!` ignores everything that it does not match. */
function ruleOf(line: string, file: string): Rule {
  const [, negated, rooted, glob = '', onlyFolders] = /^(!)?(\/)?(.*?)(\/)?$/s.exec(line)!;
  const pattern = line.includes('**') ? undefined : patternOf(glob);
  if (!pattern) throw new FileError(`helm does not accept the pattern ${line} in ${file}`, 'it knows *, ? and [a-z]');
  const isWholePath = rooted !== undefined || glob.includes('/');
  return (path, name, isFolder) => ((isFolder || !onlyFolders) && pattern.test(isWholePath ? path : name)) === !negated;
}

/** Go's `filepath.Match`, which takes the first fit of what lies between two stars, and so never backtracks. */
const patternOf = memoised((glob: string): RegExp | undefined => {
  const chunks = [''];
  for (const token of glob.match(TOKEN) ?? []) {
    if (token === '[' || token === '\\') return undefined;
    if (token === '*') chunks.push('');
    else chunks.push(chunks.pop()! + sourceOf(token));
  }
  const rest = chunks
    .slice(1)
    .map((chunk, index, { length }) => (index === length - 1 ? `[^/]*${chunk}` : `(?=([^/]*?${chunk}))\\${index + 1}`));
  return new RegExp(`^${chunks[0]}${rest.join('')}$`, 'u');
});

function sourceOf(token: string): string {
  const literal = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  if (token === '?') return '[^/]';
  if (!token.startsWith('[')) return literal(token.replace(/^\\/, ''));
  const [, negated, body] = /^\[(\^?)(.*)\]$/s.exec(token)!;
  const ranges = [...body!.matchAll(/\\?(.)(?:-\\?(.))?/gsu)].filter(([, low, high = low]) => low! <= high!);
  return `[${negated}${ranges.map(([, low, high = low]) => `${literal(low!)}-${literal(high!)}`).join('')}]`;
}
