// Files that are passed over for a slip in their name. Whatever picks files by name asks here about the rest.
import { posix } from 'node:path';
import type { Place } from '../files/repository.ts';
import { absentSubmodules } from '../files/submodules.ts';
import { FileTree } from '../files/tree.ts';
import { warningAt, type Finding, type Skipped } from '../findings/finding.ts';
import { isManifestFileName } from '../kube/read.ts';
import { asciiIn, holdsObjects } from '../kube/resemblance.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { isSlipOf, nearest } from '../util/suggest.ts';
import { isAppFileName } from './app-file.ts';

export type PassedOver = Required<Pick<Skipped, 'file' | 'reason'>>;

interface Kind {
  /** The name or the extension that this name nearly has. */
  meant(name: string, path: string): string | undefined | false;
  /** Whether the content bears that out. */
  fits?(text: string): boolean;
  /** Beside a file with one of these names, it is a variant that is kept on purpose. */
  unlessBeside?: readonly string[];
}

const APP_FILE: Kind = {
  meant: (name) =>
    /^ke|son\./i.test(name) && !isAppFileName(name) && nearest(name, ['keelson.yaml', 'keelson.yml', 'keelson.json']),
  fits: (text) => /^\W*components"?:/m.test(text),
};

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const KUSTOMIZATION_FIELD = /^(resources|bases|components|patches\w*|images|helmCharts|\w+Generator):/m;

const KINDS: Kind[] = [
  {
    meant: (name) =>
      /^[kc]/i.test(name) &&
      !KUSTOMIZATIONS.includes(name) &&
      isSlipOfName(name.replace(/^[kc]ustomi[sz]ation(\.|$)/i, 'kustomization$1'), 'kustomization') &&
      'kustomization.yaml',
    fits: (text) => KUSTOMIZATION_FIELD.test(text),
    unlessBeside: KUSTOMIZATIONS,
  },
  {
    meant: (name, path) =>
      name === path &&
      name !== 'keelson.repo.yaml' &&
      isSlipOfName(name.replace(/^\.|(?<=repo)sitory/g, '').replace(/[-_]/, '.'), 'keelson.repo') &&
      'keelson.repo.yaml',
    fits: (text) => /^\W*version"?:/m.test(text),
    unlessBeside: ['keelson.repo.yaml'],
  },
  {
    meant: (name) => /^c/i.test(name) && name !== 'Chart.yaml' && isSlipOfName(name, 'chart') && 'Chart.yaml',
    // A generator's settings may name a chart and its version too, but have no apiVersion.
    fits: (text) => /^apiVersion: *["']?v[12]\b/m.test(text) && /^name:/m.test(text) && !/^kind:/m.test(text),
    unlessBeside: ['Chart.yaml'],
  },
  APP_FILE,
  { meant: (name) => /\.ya?ml\.(?!hbs$)\w+$/i.test(name) && nearest(posix.extname(name), ['.hbs']) },
  { meant: (name) => /\.j\w+$/i.test(name) && nearest(posix.extname(name), ['.jsonnet']) },
  { meant: (name) => /^values(\.schema)?\.\w+$/.test(name) && dataExtensionLike(name) },
  { meant: dataExtensionLike, fits: holdsObjects },
];

/** `.yaml.off` and `.bak` are how people switch a file off, and are not near enough. */
function dataExtensionLike(name: string): string | undefined | false {
  return (
    !isManifestFileName(name) && !name.endsWith('.xml') && nearest(posix.extname(name), ['.yaml', '.yml', '.json'])
  );
}

/** Whether a name is `stem`, give or take its case and one slip, with an extension like that of YAML or JSON, or none. */
export function isSlipOfName(name: string, stem: string): boolean {
  const own = stemOf(name).toLowerCase();
  return own === stem || isSlipOf(own, stem);
}

export function stemOf(name: string): string {
  return isManifestFileName(name) || dataExtensionLike(name) ? posix.parse(name).name : name;
}

/** Reads nothing, and so is the first test for many files. */
export function hasDoubtfulName(path: string): boolean {
  const name = posix.basename(path);
  return KINDS.some((kind) => kind.meant(name, path));
}

export function nearlyNamesApp(path: string): boolean {
  return Boolean(APP_FILE.meant(posix.basename(path), path));
}

export function whyMisnamed(tree: FileTree, path: string): string | undefined {
  for (const kind of KINDS) {
    const meant = kind.meant(posix.basename(path), path);
    if (
      meant &&
      !kind.unlessBeside?.some((name) => isBeside(tree, path, name)) &&
      (!kind.fits || kind.fits(textOf(tree, path)))
    )
      return notRead(meant);
  }
  return undefined;
}

export function notRead(meant: string): string {
  return `a file with this ${meant.startsWith('.') ? 'extension' : 'name'} is not read; did you mean ${meant}?`;
}

export function misnamedAmong(tree: FileTree, paths: readonly string[]): PassedOver[] {
  return paths.flatMap((path) => {
    const reason = whyMisnamed(tree, path);
    return reason ? { file: tree.display(path), reason } : [];
  });
}

/** What a search for the manifests below a folder misses: misnamed files, and submodules that are not checked out. */
export function passedOverIn({ tree: { storage }, path }: Place): PassedOver[] {
  const tree = new FileTree(storage);
  return [...misnamedAmong(tree, tree.walk(path)), ...absentSubmodules(tree)];
}

/** For a render, which has findings and no skips. */
export function asWarnings(passedOver: readonly PassedOver[]): Finding[] {
  return passedOver.map(({ file, reason }) => warningAt({ file, line: 1, column: 1 }, 'path', reason));
}

function isBeside({ storage }: FileTree, path: string, name: string): boolean {
  // A listing tells names apart by their case, on any file system.
  return new FileTree(storage).list(posix.dirname(path)).includes(name);
}

function textOf(tree: FileTree, path: string): string {
  return unlessUnreadable(() => asciiIn(tree.readBytes(path))) ?? '';
}
