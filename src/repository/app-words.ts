import { isManifestFileName } from '../kube/read.ts';
import { FileError } from '../util/errors.ts';
import { append } from '../util/group.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { stringifyJson } from '../yaml/json-text.ts';
import type { DeployedApp } from './deployed-app.ts';
import type { Revision } from './revision.ts';

/** A domain is one word, so that an annotation such as argocd.argoproj.io/hook does not name the namespace argocd. */
export const WORD = /[a-z\d][a-z\d-]*(?:\.[a-z][a-z\d.-]*)?/g;

/** Tells, without a render, whether an app's files or its Application's spec hold a name. */
export class AppWords {
  readonly #revision: Revision;
  readonly #fileHas = memoised((word: string) => memoised((file: string) => this.#search(file, word)));
  #filesBelow: Map<string, string[]> | undefined;

  constructor(revision: Revision) {
    this.#revision = revision;
  }

  has({ plan: { application, dependencies } }: DeployedApp, word: string): boolean {
    if (holds(stringifyJson(application!.value.spec), word)) return true;
    const filesBelow = (this.#filesBelow ??= filesBelowEachPath(this.#revision.files.filter(isManifestFileName)));
    return [...(dependencies?.paths ?? [])].some((path) => filesBelow.get(path)?.some(this.#fileHas(word)));
  }

  #search(file: string, word: string): boolean {
    try {
      return holds(this.#revision.tree().read(file).text, word);
    } catch (error) {
      // The app's render reports such a file.
      if (error instanceof FileError) return false;
      throw error;
    }
  }
}

function holds(text: string, word: string): boolean {
  return text.includes(word) && [...(text.match(WORD) ?? [])].includes(word);
}

function filesBelowEachPath(files: readonly string[]): Map<string, string[]> {
  const below = new Map<string, string[]>();
  for (const file of files) for (const path of withFolders([file])) append(below, path, file);
  return below;
}
