// The files from which git generators take their parameters.
import { isManifestFileName } from '../kube/read.ts';
import type { Deployment } from '../repository/deployment.ts';
import type { Revision } from '../repository/revision.ts';
import { documentsIn } from '../secrets/nested-yaml.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';

/** Undefined for a file that cannot be read, or that lies in another repository. */
export function parametersIn(file: string, revision: Revision): Json | undefined {
  if (!revision.storage.files.has(file)) return undefined;
  return unlessUnreadable(() => documentsIn(revision.tree().read(file).text)[0]);
}

/** Matches a file that has the same keys as one of them, and so was likely meant as one. */
export function generatorFileMatcher({ apps, revision, skipped }: Deployment): (file: string) => boolean {
  const keysOf = (file: string): string => {
    const parameters = parametersIn(file, revision);
    return isObject(parameters) ? Object.keys(parameters).sort().join('\n') : '';
  };
  let known: Set<string> | undefined;
  return (file) => {
    // A near miss is named already.
    if (!isManifestFileName(file) || skipped.some((it) => it.file === revision.storage.display(file))) return false;
    known ??= new Set(
      [...new Set(apps.flatMap(({ generatedFrom = [] }) => generatedFrom))].map(keysOf).filter(Boolean),
    );
    return known.size > 0 && known.has(keysOf(file));
  };
}
