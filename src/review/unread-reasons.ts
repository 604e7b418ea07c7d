// Why no app reads a file, in words that tell a slip from a file that is meant to lie idle.
import { sourcesOf } from '../argocd/sources/spec.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Deployment } from '../repository/deployment.ts';
import { Kustomizations } from '../repository/kustomizations.ts';
import { foldersOf, valueFilesOf } from '../repository/plans.ts';
import { isApplication } from '../sync/application.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';

export class UnreadReasons {
  readonly #deployment: Deployment;
  readonly #inputs: ReadonlySet<string>;
  readonly #kustomizations: Kustomizations;
  #undeployed: Map<string, string> | undefined;

  /** `inputs` are the files that some app reads. */
  constructor(deployment: Deployment, inputs: ReadonlySet<string>) {
    this.#deployment = deployment;
    this.#inputs = inputs;
    this.#kustomizations = new Kustomizations(deployment.revision.tree());
  }

  of(file: string): string {
    const { inferred } = this.#deployment;
    const sample = inferred?.samples.find((folder) => file.startsWith(`${folder}/`));
    if (sample) return `${sample} is assumed not to be deployed`;
    const places = [...withFolders([file])];
    const cause = inferred?.leftOut.get(file) ?? this.#undeployedReader(places) ?? this.#unlisted(places);
    return cause ?? (inferred ? 'no app that was found reads it' : 'no app reads it');
  }

  /** The kustomization that an app builds does not list a file that lies beside it. */
  #unlisted(places: readonly string[]): string | undefined {
    const above = places.flatMap((folder) => this.#kustomizations.at(folder) ?? []);
    const built = above.find(({ file }) => this.#inputs.has(file));
    if (built?.commentedOut.some((path) => places.includes(path))) return `it is commented out in ${built.file}`;
    return built && built === above[0] && built.file.includes('/') ? `${built.file} does not list it` : undefined;
  }

  #undeployedReader(places: readonly string[]): string | undefined {
    const readers = (this.#undeployed ??= this.#findUndeployed());
    const definition = places.map((place) => readers.get(place)).find(Boolean);
    return definition && `no app reads it: the Application in ${definition} would, but is not deployed`;
  }

  /** By each path that such an Application would read, its file. */
  #findUndeployed(): Map<string, string> {
    const { fileIndex, apps } = this.#deployment;
    const deployed = new Set(apps.map(({ definedIn }) => definedIn));
    const undeployed = fileIndex.definitions.filter(({ file }) => !deployed.has(file) && !this.#inputs.has(file));
    return new Map(
      undeployed.flatMap((definitions) =>
        objectsOf(definitions)
          .filter(isApplication)
          .flatMap((application) => this.#pathsOf(application))
          .filter((path) => path !== '.' && !this.#inputs.has(path))
          .map((path) => [path, definitions.file] as const),
      ),
    );
  }

  #pathsOf(application: KubeObject): string[] {
    const { identity } = this.#deployment;
    return [
      ...foldersOf(application, identity).flatMap((folder) => this.#kustomizations.readBy(folder)),
      ...sourcesOf(application).flatMap((source) => valueFilesOf(source, application, identity)),
    ];
  }
}
