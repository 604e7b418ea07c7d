import type { Place } from '../../files/repository.ts';
import type { Manifest } from '../../kube/object.ts';
import { readManifests } from '../../kube/read.ts';
import { slipsAmong } from '../../kube/slips.ts';
import { OBJECT_META, type Bundle } from '../../schema/bundle.ts';
import { targetVersion, type SchemaCatalog } from '../../schema/catalog.ts';
import { isBundle, savedSchemasName } from '../../schema/cluster-bundle.ts';
import { hasReferences, kindOfConverted } from '../../schema/converted.ts';
import type { KindSchema, TypeName } from '../../schema/schema.ts';
import { manifestPaths } from '../../sources/manifests.ts';
import { withoutCredentials } from '../../sources/resolvers/git-address.ts';
import { FileError, Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { isObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { tryParseJson } from '../../yaml/json-text.ts';
import type { CacheOptions, InputOptions, SchemaOptions } from '../options.ts';
import type { GivenPaths } from '../paths.ts';
import { candidatesIn, folderLocation, parseLocation, type Location } from './location.ts';

type Options = InputOptions & SchemaOptions & CacheOptions & { offline?: boolean | undefined };

/** A kind's schema, or why one that may exist could not be had. Beside a schema, `fault` says what it has lost. */
interface Lookup {
  kind?: KindSchema;
  fault?: string;
}

/** Where a run looks for the schemas that neither keelson nor a CRD has: the flags' locations, then the repository's. */
export class SchemaLocations {
  /** The CRDs in which `lookUp` has found a kind. */
  readonly usedCrds = new Set<Manifest>();
  readonly #options: Options;
  readonly #locations: Location[];
  readonly #lookups = new Map<string, Promise<Lookup>>();
  readonly #found = new Map<string, KindSchema>();
  /** A server that failed once is not waited for again. */
  readonly #outages = new Map<Location, Unsupported>();
  readonly #crdsIn = memoised(crdsIn);
  readonly #parseSaved = memoised(tryParseJson);

  constructor(options: Options, paths: GivenPaths) {
    this.#options = options;
    // kubeconform's `default` holds the built-in kinds.
    const given = (options.schemaLocation ?? []).filter((it) => it !== 'default');
    this.#locations = given.map((it) => parseLocation(it, paths));
  }

  addFolder(folder: Place): void {
    this.#locations.push(folderLocation(folder));
  }

  /** A CRD in one of the folders, or else the schema in the first location that has one. */
  async lookUp(type: TypeName, catalog: SchemaCatalog): Promise<Lookup> {
    const key = keyOf(type, catalog);
    if (!this.#lookups.has(key)) this.#lookups.set(key, this.#search(type, catalog));
    const lookup = await this.#lookups.get(key)!;
    if (lookup.kind) this.#found.set(key, lookup.kind);
    return lookup;
  }

  /** What `lookUp` has found for the kind. */
  found(type: TypeName, catalog: SchemaCatalog): KindSchema | undefined {
    return this.#found.get(keyOf(type, catalog));
  }

  /** Adds a line for each schema that was used, since it may be of another release than the cluster's CRD. */
  withAssumptions<Result extends object>(result: Result & { assumptions?: string[] }): Result {
    const lines = Array.from(this.#found.values(), (it) => `the CRD of ${it.kind} matches the schema in ${it.origin}`);
    if (lines.length === 0) return result;
    return { ...result, assumptions: [...(result.assumptions ?? []), ...new Set(lines.sort())] };
  }

  /** The built-in schemas of a version that `lock --save-schemas` saved beside an app, or in a location. */
  savedSchemas(version: string, app: Place | undefined): Bundle | undefined {
    for (const folder of [app, ...this.#locations.map((it) => it.folder)]) {
      const file = folder && read(folder, savedSchemasName(version));
      if (!file) continue;
      const saved = this.#parseSaved(file.text);
      if (isBundle(saved) && saved.serverVersion === `v${version}`) return saved;
      const message = `${file.name} does not hold the schemas of Kubernetes ${version}`;
      throw new FileError(message, 'delete it, and run keelson lock --save-schemas');
    }
    return undefined;
  }

  async #search(type: TypeName, catalog: SchemaCatalog): Promise<Lookup> {
    const defined = this.#definedByCrd(type, catalog);
    if (defined) return defined;
    let fault: string | undefined;
    for (const location of this.#locations) {
      try {
        const kind = await this.#searchIn(location, type, catalog);
        if (kind) return { kind };
      } catch (error) {
        if (!(error instanceof Unsupported)) throw error;
        fault ??= error.message;
      }
    }
    return fault === undefined ? {} : { fault };
  }

  #definedByCrd({ apiVersion, kind }: TypeName, catalog: SchemaCatalog): Lookup | undefined {
    for (const crd of this.#locations.flatMap(this.#crdsIn)) {
      const found =
        textAt(crd.value, 'spec', 'names', 'kind') === kind && catalog.withCrds([crd.value]).find(apiVersion, kind);
      if (!found) continue;
      this.usedCrds.add(crd);
      const fault = slipIn(crd);
      return { kind: { ...found, origin: crd.source.name }, ...(fault && { fault }) };
    }
    return undefined;
  }

  async #searchIn(location: Location, type: TypeName, catalog: SchemaCatalog): Promise<KindSchema | undefined> {
    for (const candidate of candidatesIn(location, type, this.#options.kubeVersion ?? targetVersion(catalog))) {
      const file = location.folder ? read(location.folder, candidate) : await this.#download(location, candidate);
      if (!file) continue;
      const written = tryParseJson(file.text);
      if (!isObject(written) || !(written.properties ?? written.type ?? written.$ref))
        throw new Unsupported(`${file.name} is not a JSON Schema of an object`);
      const kind = kindOfConverted(type, written, catalog.definition(OBJECT_META), file.name);
      if (hasReferences(kind)) throw new Unsupported(`${file.name} has a $ref, and only standalone schemas are read`);
      return kind;
    }
    return undefined;
  }

  async #download(location: Location, url: string): Promise<{ name: string; text: string } | undefined> {
    if (this.#options.offline) throw new Unsupported('--offline downloads none');
    if (this.#outages.has(location)) throw this.#outages.get(location)!;
    const name = withoutCredentials(url);
    try {
      const text = await (await import('./download.ts')).downloadSchema(url, this.#options);
      return text === undefined ? undefined : { name, text };
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.#outages.set(location, new Unsupported(`cannot download ${name}: ${error.message}`));
      throw this.#outages.get(location)!;
    }
  }
}

/** Only YAML is looked at, since a catalog has thousands of JSON files. */
function crdsIn({ folder, isWhole }: Location): Manifest[] {
  const paths = folder && isWhole ? manifestPaths(folder).filter((path) => !path.endsWith('.json')) : [];
  const sources = paths.map((path) => folder!.tree.read(path));
  return sources
    .filter(({ text }) => text.includes('CustomResourceDefinition'))
    .flatMap((source) => readManifests(source).manifests);
}

/** A repeated key or a tag, with which a part of the schema is lost. */
function slipIn({ source, start, end }: Manifest): string | undefined {
  const [first, last] = [source.locate(start).line, source.locate(end).line];
  const slip = slipsAmong(readManifests(source).findings).find(({ line }) => line >= first && line <= last);
  return slip && `its CRD may not check all that it should: in line ${slip.line} of ${source.name}, ${slip.message}`;
}

function keyOf({ apiVersion, kind }: TypeName, catalog: SchemaCatalog): string {
  return `${targetVersion(catalog)}/${apiVersion}/${kind}`;
}

function read({ tree, path }: Place, name: string): { name: string; text: string } | undefined {
  const file = tree.join(path, name);
  return tree.kind(file) === 'file' ? tree.read(file) : undefined;
}
