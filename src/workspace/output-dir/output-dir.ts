import { realpathSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { isAppFileName } from '../../app/app-file.ts';
import { diskTree, systemCause, toPosix, type DiskStorage } from '../../files/disk.ts';
import type { Place } from '../../files/repository.ts';
import { asOnlyWriter, isWritten, missingFolders, writeFiles, type FileContent } from '../../files/write.ts';
import type { KubeObject } from '../../kube/object.ts';
import { writeManifests } from '../../kube/write.ts';
import { SKIP_MARK } from '../../sync/options.ts';
import { FileError } from '../../util/errors.ts';
import { writeJson } from '../../yaml/json-text.ts';
import { dependenciesOf } from '../dependencies.ts';
import { appsAmong, filesBelow } from '../inputs.ts';
import { GivenPaths } from '../paths.ts';
import { fileStems } from './file-names.ts';
import { INDEX, indexText, readIndex } from './index-file.ts';

export interface OutputDirOptions {
  cwd: string;
  /** What was rendered. */
  path: string;
  outputDir: string;
  output: 'yaml' | 'json';
}

interface OutputFolder extends Place {
  /** By file name. Undefined for a folder that is no longer an output, and so loses its index too. */
  texts: ReadonlyMap<string, string> | undefined;
}

export interface OutputPlan {
  /** What to write, the index first: should the process be killed, no file of ours is left unlisted. */
  writes: FileContent[];
  removals: Place[];
  /** How many objects have a file that is right already. */
  unchanged: number;
}

/** Returns a function that writes a file for each object. Nothing changes until it is called. */
export async function prepareOutputDir(
  objects: readonly KubeObject[],
  options: OutputDirOptions,
): Promise<() => OutputPlan> {
  const folder = openFolder(options);
  await refuseInputFolder(folder, options);
  return writerOf([{ ...folder, texts: textsOf(objects, options.output) }]);
}

/** The text of each object's file, by the file's name. */
export function textsOf(objects: readonly KubeObject[], format: OutputDirOptions['output']): Map<string, string> {
  return new Map(fileStems(objects).map((stem, at) => [`${stem}.${format}`, textOf(objects[at]!, format)]));
}

/** Returns a function that writes all of these folders, or none. */
export function writerOf(folders: readonly OutputFolder[]): () => OutputPlan {
  const planAll = (): OutputPlan => {
    const plans = folders.map(planFolder);
    return {
      writes: plans.flatMap(({ writes }) => writes),
      removals: plans.flatMap(({ removals }) => removals),
      unchanged: plans.reduce((sum, { unchanged }) => sum + unchanged, 0),
    };
  };
  return () => {
    // A folder that is right already may be read-only.
    const preview = planAll();
    if (preview.writes.length + preview.removals.length === 0) return preview;
    const indexes = folders.map(({ tree, path }) => ({ tree, path: posix.join(path, INDEX) }));
    return asOnlyWriter(indexes, () => {
      const plan = planAll();
      writeFiles(plan.writes, plan.removals);
      return plan;
    });
  };
}

/** The writes and removals after which a folder holds its texts. */
function planFolder({ texts, ...folder }: OutputFolder): OutputPlan {
  const { tree } = folder;
  const placeOf = (name: string): Place => ({ tree, path: posix.join(folder.path, name) });
  // A link is never ours, even under one of our names: writing to it would change its target.
  const own = new Set(readIndex(folder).filter((name) => tree.storage.kind(placeOf(name).path) === 'file'));
  if (!texts) return { writes: [], removals: [...own, INDEX].map(placeOf), unchanged: 0 };

  const present = tree.kind(folder.path) ? tree.list(folder.path) : [];
  const inTheWay = present.filter((name) => !own.has(name) && texts.has(name.toLowerCase()));
  if (inTheWay.length > 0) {
    throw new FileError(
      `keelson will not replace what it did not write: ${inTheWay.map((name) => tree.display(placeOf(name).path)).join(', ')}`,
      `move that away, or restore ${tree.display(placeOf(INDEX).path)} if it was lost`,
    );
  }

  const index = { ...placeOf(INDEX), text: indexText([...texts.keys()]) };
  const changed = [...texts].map(([name, text]) => ({ ...placeOf(name), text })).filter((file) => !isWritten(file));
  return {
    writes: isWritten(index) ? changed : [index, ...changed],
    removals: [...own].filter((name) => !texts.has(name)).map(placeOf),
    unchanged: texts.size - changed.length,
  };
}

function textOf(object: KubeObject, format: OutputDirOptions['output']): string {
  const yaml = format === 'yaml' ? writeManifests([object]) : undefined;
  if (yaml !== undefined && !yaml.includes(SKIP_MARK)) return yaml;
  // Argo CD would prune the object. JSON is YAML too, and can spell the mark with an escape.
  return `${writeJson(object, 2).replaceAll(SKIP_MARK, `\\u002b${SKIP_MARK.slice(1)}`)}\n`;
}

/** The folder, which may lie anywhere, in a tree whose root is the nearest part of its path that exists. */
export function openFolder({ cwd, outputDir }: Pick<OutputDirOptions, 'cwd' | 'outputDir'>): Place {
  // An unset shell variable must not mean the working folder.
  if (outputDir === '') throw new FileError('--output-dir names no folder');
  const absolute = resolve(cwd, outputDir);
  let folder: Place;
  try {
    const [missing] = missingFolders(absolute);
    const root = missing ? dirname(missing) : absolute;
    folder = { tree: diskTree(realpathSync(root), realpathSync(cwd)), path: toPosix(relative(root, absolute)) || '.' };
  } catch (error) {
    throw new FileError(`cannot write ${outputDir}: ${systemCause(error)}`);
  }
  if (folder.tree.kind('.') !== 'folder') throw new FileError(`${folder.tree.display('.')} is not a folder`);
  return folder;
}

/** The next render would read such a folder's files as input. */
async function refuseInputFolder(output: Place, { cwd, path, outputDir }: OutputDirOptions): Promise<void> {
  const paths = new GivenPaths({ cwd });
  const isFolder = paths.isFolder(path);
  if (!isFolder && !isAppFileName(basename(path))) return;
  const given = resolve(cwd, isFolder ? path : dirname(path));
  const top = paths.folder(given);
  const target = toPosix(relative(rootOf(top), join(rootOf(output), output.path))) || '.';
  if (target.split('/')[0] === '..') return;
  const apps = appsAmong(filesBelow(top, { intoApps: false }), top, basename(given));
  const dependencies = await Promise.all(apps.map((app) => dependenciesOf(app)));
  if (target === top.path || dependencies.some((it) => it.includes(target))) {
    throw new FileError(`${outputDir} is among the inputs of this render`, 'give the output a folder of its own');
  }
}

function rootOf({ tree }: Place): string {
  return (tree.storage as DiskStorage).root;
}
