// The files that a git generator passes over for one slip in their path.
import { posix } from 'node:path';
import { isManifestFileName } from '../../kube/read.ts';
import { isSlipOrCaseOf } from '../../util/suggest.ts';

const WILDCARD = /[*?[]/;

/** Each such file, with the name or the folder that would have it selected. */
export function nearMisses(
  paths: readonly string[],
  patterns: readonly string[],
  isSelected: (path: string) => boolean,
): [file: string, meant: string][] {
  return patterns.filter(isManifestFileName).flatMap((pattern) => {
    const folders = pattern.split('/').filter((it) => !WILDCARD.test(it));
    const name = posix.basename(pattern);
    return paths.flatMap((file): [string, string][] => {
      const steps = file.split('/');
      const meantAt = (step: string, at: number): string | undefined =>
        at === steps.length - 1 ? nameMeant(step, name) : folders.find((it) => isSlipOrCaseOf(step, it));
      for (const [at, step] of steps.entries()) {
        const meant = meantAt(step, at);
        const path = meant && steps.with(at, meant).join('/');
        if (path && isSelected(path) && !isSelected(file) && !paths.includes(path)) return [[file, meant]];
      }
      return [];
    });
  });
}

/** Under `*.json`, a YAML file is no slip: it may be anything. */
function nameMeant(name: string, pattern: string): string | undefined {
  const stem = name.replace(/\.\w*$/, '');
  const wanted = pattern.replace(/^\*(?=\.\w+$)/, () => stem);
  const isOtherFormat = isManifestFileName(name) && name !== pattern && posix.parse(pattern).name === stem;
  return isOtherFormat || isSlipOrCaseOf(name, wanted) ? wanted : undefined;
}
