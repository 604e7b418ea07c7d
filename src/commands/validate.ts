import { validatePaths, type ValidateResult } from '../evaluation/validate.ts';
import type { InputOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';

export interface ValidateOptions extends InputOptions {
  /** Each is an app, a manifest file, a folder of either, or `-`. By default the working folder. */
  paths?: readonly string[] | undefined;
  /** The paths are a commit's changed files: validate the apps that they affect, and those of them that are manifests. */
  changed?: boolean | undefined;
}

export function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return Run.start(options, async (run) => {
    return validatePaths(options.paths ?? [], options.changed ?? false, run);
  });
}
