import { dirname } from 'node:path';
import type { App } from '../app/app.ts';
import { expectClearMap } from '../app/app-file.ts';
import { parseAssignment, type Assignment } from '../app/assignment.ts';
import { API_HINT, isApiName } from '../app/facts.ts';
import type { Overrides } from '../app/values.ts';
import type { Cache } from '../files/cache.ts';
import type { Place } from '../files/repository.ts';
import { SourceText } from '../files/source-text.ts';
import { asInputError, byPosition, InputError, isError, type Finding, type Skipped } from '../findings/finding.ts';
import { unknownRule } from '../findings/rules.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { joinOutputs } from '../kube/output.ts';
import { minorVersionOf } from '../schema/catalog.ts';
import { isCrd, kindsOfCrd } from '../schema/crd.ts';
import { Masker, WITHHELD } from '../secrets/masker.ts';
import { readPlainFile } from '../sources/manifests.ts';
import type { RenderTrace } from '../sources/trace.ts';
import type { Template } from '../template/template.ts';
import { optionError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { stringifyJson } from '../yaml/json-text.ts';
import type { Sourced } from '../yaml/sourced.ts';
import type { CacheOptions, InputOptions } from './options.ts';
import { GivenPaths } from './paths.ts';
import { SchemaLocations } from './schemas/locations.ts';

interface SharedState {
  masker?: Masker;
  cache?: Cache | undefined;
  templates?: Map<string, Promise<Template>>;
  /** The folder that the options' paths are relative to, and whose tree they cannot leave. */
  home?: Place;
  /** Makes the trace that each app's render leaves. */
  newTrace?: () => RenderTrace;
  /** A test case's values, keyed by component. They follow the options'. */
  values?: Sourced | undefined;
}

type ValuesFile = { source: SourceText; folder: Place };

/** What all the apps and files of one command share. */
export class Run {
  readonly options: InputOptions;
  readonly paths: GivenPaths;
  readonly masker: Masker;
  /** Only a command that takes `--no-cache` has one. */
  readonly cache: Cache | undefined;
  readonly templates: Map<string, Promise<Template>>;
  readonly newTrace: SharedState['newTrace'];
  readonly assignments: Assignment[];
  readonly #values: Sourced | undefined;
  #valueFiles: Promise<ValuesFile[]> | undefined;
  #crds: Promise<KubeObject[]> | undefined;
  #crdManifests: Promise<Manifest[]> | undefined;
  #schemas: SchemaLocations | undefined;
  #parent: Run | undefined;
  readonly #skipped = new Map<string, Skipped>();
  readonly #cleanUps: (() => void)[] = [];

  constructor(
    options: InputOptions,
    { masker = new Masker(), templates = new Map(), cache, home, newTrace, values }: SharedState = {},
  ) {
    const malformed = options.apiVersions?.find((api) => !isApiName(api));
    if (malformed !== undefined) throw optionError(`--api-versions: ${malformed} does not name an API`, API_HINT);
    const [unknown] = Object.keys(options.rules ?? {}).flatMap((id) => unknownRule(id) ?? []);
    if (unknown) throw optionError(`--rules: ${unknown.message}`, unknown.hint);
    this.options = options;
    this.masker = masker;
    this.cache = cache;
    this.templates = templates;
    this.newTrace = newTrace;
    this.#values = values;
    this.paths = new GivenPaths(options, home, (file, reason) => this.skip(file, reason));
    this.assignments = (options.set ?? []).map(parseAssignment);
  }

  /** Runs a command, and hides secrets in whatever it throws. */
  static async start<T>(options: InputOptions & CacheOptions, command: (run: Run) => Promise<T>): Promise<T> {
    const { variables = {}, cwd } = options;
    const cache = options.cache ? (await import('../files/cache.ts')).Cache.open(variables, cwd) : undefined;
    const run = new Run(options, { cache });
    try {
      const result = await command(run);
      // A review that has failed already keeps its report.
      if (!(result as { apps?: { error?: unknown }[] } | undefined)?.apps?.some?.(({ error }) => error))
        run.#checkOptions();
      return run.#withSkipped(result);
    } catch (thrown) {
      throw run.#masked(asInputError(thrown));
    } finally {
      for (const cleanUp of run.#cleanUps) cleanUp();
    }
  }

  /** A review would take a mistake in these for a fault of each app, which does not fail one that is guessed. */
  #checkOptions(): void {
    const { kubeVersion, crds = [], policies = [] } = this.options;
    if (kubeVersion !== undefined) minorVersionOf(kubeVersion);
    for (const path of [...crds, ...policies]) this.paths.isFolder(path);
  }

  /** A misspelt `--env` would leave out every app that has environments. */
  expectEnvironment(apps: readonly { environment?: string | undefined }[]): void {
    const { env } = this.options;
    if (env !== undefined && !apps.some(({ environment }) => environment === env))
      this.root.#skipped.set('--env', { reason: `no app has an environment ${env}` });
  }

  /** Names a file that an option gives, and that is of no use. Of several reasons the last is kept. */
  skip(file: string, reason: string): void {
    this.root.#skipped.set(file, { file, reason });
  }

  /** Throws if an option's files have errors, and names those of which a part is lost, as after `>>` without a `---`. */
  expectWhole(findings: readonly Finding[]): void {
    if (findings.some(isError)) throw new InputError(findings);
    const losses = findings.filter(({ rule }) => rule === 'duplicate-key' || rule === 'unknown-tag');
    for (const { file, line, message } of this.report(losses).reverse())
      this.skip(file, `a part of it is lost: in line ${line}, ${message}`);
  }

  /** Options are read wherever they are first needed, so what was wrong with their files is added at the end. */
  #withSkipped<T>(result: T): T {
    if (this.#skipped.size === 0) return result;
    const { skipped } = result as { skipped?: Skipped[] };
    const added = [...this.#skipped.values()].filter(({ file }) => !file || !skipped?.some((it) => it.file === file));
    if (skipped) skipped.push(...added);
    else this.options.onSkipped?.(added);
    return result;
  }

  /** Calls a function when the command ends, however it does. */
  onEnd(cleanUp: () => void): void {
    if (this.#parent) this.#parent.onEnd(cleanUp);
    else this.#cleanUps.push(cleanUp);
  }

  #masked(error: unknown): unknown {
    if (!(error instanceof InputError)) return this.masker.error(error);
    try {
      return new InputError(this.report(error.findings));
    } catch {
      return new Error(WITHHELD);
    }
  }

  /** A run for one part of this one's work. It shares whatever is not given. */
  fork({ options, ...shared }: SharedState & { options?: InputOptions }): Run {
    const fork = new Run(
      { ...this.options, ...options },
      { masker: this.masker, templates: this.templates, cache: this.cache, ...shared },
    );
    fork.#parent = this;
    return fork;
  }

  /** Findings as they may be shown: each once, by file and line, with secrets hidden. */
  report(findings: readonly Finding[]): Finding[] {
    const distinct = new Map(
      findings.map((it) => [[it.file, it.line, it.column, it.object, it.environment, it.message].join('\n'), it]),
    );
    const files = new Map([...new Set(findings.map(({ file }) => file))].map((file, index) => [file, index]));
    return this.masker.findings(
      [...distinct.values()].sort((a, b) => files.get(a.file)! - files.get(b.file)! || byPosition(a, b)),
    );
  }

  async overridesFor({ file: { references }, environment }: App): Promise<Overrides> {
    this.#valueFiles ??= Promise.all(
      [this.options.values ?? []].flat().map((it, index) => this.#readValues(it, index)),
    );
    const files = (await this.#valueFiles).map(({ source, folder }) => {
      const values = references.resolve(references.adopt(source, folder), environment);
      expectClearMap(values, 'a values file');
      return values;
    });
    if (this.#values) files.push(references.resolve(this.#values, environment));
    return { files, assignments: this.assignments };
  }

  /** An object is read as the JSON file that it would be, so that a finding has a line to show. */
  async #readValues(given: JsonObject | string, index: number): Promise<ValuesFile> {
    return typeof given === 'string'
      ? { source: await this.paths.optionFile(given), folder: this.paths.folder(dirname(given)) }
      : { source: new SourceText(`values[${index}]`, stringifyJson(given, 2)), folder: this.paths.folder('.') };
  }

  /** The CRDs that `--crds` names, read once for a run and all its forks. */
  crds(): Promise<KubeObject[]> {
    if (this.#parent) return this.#parent.crds();
    return (this.#crds ??= this.crdManifests().then((manifests) => manifests.map(({ value }) => value)));
  }

  /** The same, with their lines. */
  crdManifests(): Promise<Manifest[]> {
    return this.#parent?.crdManifests() ?? (this.#crdManifests ??= this.#readCrds(this.options.crds ?? []));
  }

  /** The run of the whole command. */
  get root(): Run {
    return this.#parent?.root ?? this;
  }

  /** The same for a run and all its forks. */
  get schemas(): SchemaLocations {
    return this.#parent?.schemas ?? (this.#schemas ??= new SchemaLocations(this.options, this.paths));
  }

  /** Throws an InputError if a file does not parse. */
  async #readCrds(paths: readonly string[]): Promise<Manifest[]> {
    const sources = await Promise.all(paths.map((path) => this.paths.files(path)));
    const outputs = sources.map((files) => joinOutputs(files.map((source) => readPlainFile(source, this.masker))));
    const { manifests, findings } = joinOutputs(outputs);
    this.expectWhole(findings);
    for (const [index, path] of paths.entries()) {
      if (!outputs[index]!.manifests.some(({ value }) => isCrd(value) && kindsOfCrd(value, {}).length > 0))
        this.skip(path, 'it holds no complete CRD');
    }
    return manifests;
  }
}
