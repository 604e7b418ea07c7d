import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { validatePaths, type Exclusion, type ValidateResult } from '../evaluation/validate.ts';
import { toPosix } from '../files/disk.ts';
import { repositoryRoot } from '../files/repository.ts';
import { REPOSITORY_FILE } from '../repository/file-schema.ts';
import type { InputOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';

export interface ValidateOptions extends InputOptions {
  /** Each is an app, a manifest file, a folder of either, or `-`. By default the working folder. */
  paths?: readonly string[] | undefined;
  /** The paths are a commit's changed files: validate the apps that they affect, and those of them that are manifests. */
  changed?: boolean | undefined;
  /** Globs for the files and folders to leave out, from the working folder. The repository file adds its own. */
  exclude?: readonly string[] | undefined;
  /** The repository file, if it is not keelson.repo.yaml at the top. */
  config?: string | undefined;
}

export function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return Run.start(options, async (run) => {
    return validatePaths(options.paths ?? [], options.changed ?? false, run, await exclusionOf(options, run));
  });
}

/** Undefined in the usual case that nothing is excluded, which loads no more code. */
async function exclusionOf({ exclude = [], config }: ValidateOptions, run: Run): Promise<Exclusion | undefined> {
  const cwd = realpathSync(run.paths.cwd);
  const top = repositoryRoot(cwd, cwd);
  if (exclude.length === 0 && config === undefined && !existsSync(join(top, REPOSITORY_FILE))) return undefined;
  const { excluder, parseRepositoryFile, readRepositoryFile } = await import('../repository/file.ts');
  const file = await (config === undefined
    ? readRepositoryFile(run.paths.folder('.').tree)
    : parseRepositoryFile(await run.paths.optionFile(config)));
  const [byFlag, byFile] = [excluder(exclude), excluder(file?.exclude ?? [])];
  return (path) => {
    const from = (folder: string): string => toPosix(relative(folder, resolve(cwd, path)));
    return byFlag(from(cwd)) || (!from(top).startsWith('../') && byFile(from(top)));
  };
}
