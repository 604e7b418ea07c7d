// Renders an Application with helm or kustomize alone. None of keelson's code for sources or YAML is used.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import type { KubeObject } from '../../src/kube/object.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../src/util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../src/util/json.ts';
import { memoised } from '../../src/util/memoised.ts';

/** `unchecked` where the tools cannot be run without the network, or on what this script does not imitate. */
export type PlainResult = { objects: KubeObject[] } | { failure: string } | { unchecked: string };

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const WRAPPED_OPTIONS = ['namePrefix', 'nameSuffix', 'namespace', 'patches', 'commonLabels', 'commonAnnotations'];

/** The tools, in a checkout that they may write to. */
export class PlainTools {
  /** The wall time of `helm template` and `kustomize build` so far. */
  renderingMs = 0;
  readonly #root: string;
  readonly #isHere: (url: string) => boolean;
  readonly #results = new Map<string, PlainResult>();

  constructor(root: string, isHere: (url: string) => boolean) {
    this.#root = root;
    this.#isHere = (url) => url === '.' || isHere(url);
  }

  /** The files and folders that an Application may read, erring on the side of too many. */
  inputsOf(application: KubeObject): string[] {
    return sourcesOf(application).flatMap((source) => [
      ...(this.#isLocal(source) ? this.inputsAt(folderOf(source)) : []),
      ...valueFilesOf(source),
    ]);
  }

  /** A chart's folder and its file:// dependencies, or each path that is written anywhere in a kustomization. */
  readonly inputsAt = memoised((folder: string): string[] => {
    const paths = new Set([folder]);
    for (const path of paths) for (const named of this.#pathsNamedIn(path)) paths.add(named);
    return [...paths].map((path) => this.#kustomizationIn(path) ?? path);
  });

  render(application: KubeObject, again = false): PlainResult {
    const sources = sourcesOf(application).filter((source) => source.path || source.chart);
    const results = sources.map((source) => {
      const key = JSON.stringify([
        source,
        source.helm || !this.#kustomizationIn(folderOf(source)) ? application : null,
      ]);
      if (again || !this.#results.has(key)) this.#results.set(key, this.#renderSource(source, application));
      return this.#results.get(key)!;
    });
    return (
      results.find((it) => !('objects' in it)) ?? {
        objects: results.flatMap((it) => ('objects' in it ? it.objects : [])),
      }
    );
  }

  has(path: string): boolean {
    return existsSync(join(this.#root, path));
  }

  #renderSource(source: JsonObject, application: KubeObject): PlainResult {
    if (!this.#isLocal(source)) return { unchecked: 'its source needs the network' };
    if (/^([0-9a-f]{7,40}|v?\d+\..*)$/.test(textAt(source, 'targetRevision'))) return { unchecked: 'it is pinned' };
    if (source.plugin) return { unchecked: 'it uses a plugin' };
    const folder = folderOf(source);
    if (!this.has(folder)) return { failure: `${folder} does not exist` };
    // Argo CD drops a `directory` that says nothing, such as `recurse: false`.
    const isDirectory = isObject(source.directory) && Object.values(source.directory).some(Boolean);
    if (!isDirectory && this.#kustomizationIn(folder)) return this.#kustomize(folder, source);
    if (!isDirectory && this.has(`${folder}/Chart.yaml`)) return this.#helm(folder, source, application);
    return this.#directory(folder, source);
  }

  #helm(folder: string, source: JsonObject, application: KubeObject): PlainResult {
    const charts = this.inputsAt(folder).filter((path) => this.has(`${path}/Chart.yaml`));
    for (const chart of charts.toReversed()) {
      const vendored = this.has(`${chart}/charts`) ? readdirSync(join(this.#root, chart, 'charts')) : [];
      const missing = mapsAt(this.#read(`${chart}/Chart.yaml`)[0], 'dependencies').filter(
        (it) => !vendored.some((name) => name.startsWith(textAt(it, 'name'))),
      );
      if (missing.length === 0) continue;
      const repositories = mapsAt(this.#read(`${chart}/Chart.yaml`)[0], 'dependencies').map((it) =>
        textAt(it, 'repository'),
      );
      if (repositories.some((url) => url && !url.startsWith('file://')))
        return { unchecked: 'a dependency needs the network' };
      const built = this.#run('helm', ['dependency', 'update', '--skip-refresh', chart], false);
      if (!('objects' in built)) return built;
    }
    const inline = valueAt(source, ['helm', 'valuesObject']);
    const valueFiles = valueFilesOf(source).filter(
      (it) => this.has(it) || !valueAt(source, ['helm', 'ignoreMissingValueFiles']),
    );
    if (valueFiles.some((file) => file.includes('://'))) return { unchecked: 'a value file needs the network' };
    writeFileSync(join(this.#root, '.inline.yaml'), inline ? JSON.stringify(inline) : textAt(source, 'helm', 'values'));
    return this.#run('helm', [
      'template',
      textAt(source, 'helm', 'releaseName') || application.metadata.name!,
      `./${folder}`,
      `--namespace=${textAt(application, 'spec', 'destination', 'namespace') || 'default'}`,
      '--include-crds',
      ...[...valueFiles, '.inline.yaml'].map((file) => `--values=./${file}`),
      ...mapsAt(source, 'helm', 'parameters').map(
        (it) =>
          `--set${it.forceString ? '-string' : ''}=${textAt(it, 'name')}=${textAt(it, 'value').replaceAll(',', '\\,')}`,
      ),
    ]);
  }

  /** What needs the network or a plugin is taken out first, so the rest can still be compared. */
  #kustomize(folder: string, { kustomize }: JsonObject): PlainResult {
    const options = isObject(kustomize) ? kustomize : {};
    const other = Object.keys(options).find((key) => key !== 'version' && !WRAPPED_OPTIONS.includes(key));
    if (other) return { unchecked: `it sets kustomize.${other}` };
    let isPartial = false;
    for (const file of this.inputsAt(folder).filter((path) => KUSTOMIZATIONS.includes(posix.basename(path)))) {
      const [written] = this.#read(file);
      if (!isObject(written)) continue;
      const { generators, helmCharts, helmChartInflationGenerator, ...kept } = written;
      let isCut = Boolean(generators ?? helmCharts ?? helmChartInflationGenerator);
      for (const key of ['resources', 'bases', 'components'].filter((it) => kept[it])) {
        const local = textsAt(kept, key).filter(
          (path) => this.has(posix.join(posix.dirname(file), path)) || !/:|^[\w-]+(\.[\w-]+)+\//.test(path),
        );
        isCut ||= local.length < textsAt(kept, key).length;
        kept[key] = local;
      }
      if (isCut)
        writeFileSync(join(this.#root, file), `# cut\n${stringify({ resources: [], ...kept }, { version: '1.1' })}`);
      const text = readFileSync(join(this.#root, file), 'utf8');
      if (/^\s*(- )?(path: *|- )["']?https?:/m.test(text)) return { unchecked: 'an input needs the network' };
      isPartial ||= text.startsWith('# cut');
    }
    const { version: _, ...edits } = options;
    mkdirSync(join(this.#root, '.wrapper'), { recursive: true });
    writeFileSync(
      join(this.#root, '.wrapper/kustomization.yaml'),
      JSON.stringify({ ...edits, resources: [`../${folder}`] }),
    );
    const target = Object.keys(edits).length > 0 ? '.wrapper' : `./${folder}`;
    const result = this.#run('kustomize', ['build', '--load-restrictor=LoadRestrictionsNone', target]);
    return isPartial && 'failure' in result
      ? { unchecked: 'it does not build without the network or a plugin' }
      : result;
  }

  #directory(folder: string, source: JsonObject): PlainResult {
    const [include, exclude] = ['include', 'exclude'].map((key) => textAt(source, 'directory', key));
    const matches = (name: string, glob: string): boolean =>
      posix.matchesGlob(name, glob) || posix.matchesGlob(name, `**/${glob}`);
    const names = readdirSync(join(this.#root, folder), {
      recursive: valueAt(source, ['directory', 'recurse']) === true,
      encoding: 'utf8',
    }).filter((name) => (!include || matches(name, include)) && !(exclude && matches(name, exclude)));
    if (names.some((name) => name.endsWith('.jsonnet'))) return { unchecked: 'it is Jsonnet' };
    return {
      objects: objectsIn(
        names.filter((name) => /\.(ya?ml|json)$/.test(name)).flatMap((name) => this.#read(`${folder}/${name}`)),
      ),
    };
  }

  readonly #pathsNamedIn = memoised((path: string): string[] => {
    const file = this.#kustomizationIn(path) ?? (this.has(`${path}/Chart.yaml`) ? `${path}/Chart.yaml` : undefined);
    const document = file ? this.#read(file)[0] : undefined;
    const named = file?.endsWith('Chart.yaml')
      ? textsIn(document).filter((text) => text.startsWith('file://'))
      : textsIn(document).filter((text) => /^[\w.=/@-]{2,200}$/.test(text));
    return named
      .map((text) => posix.join(path, text.replace(/^file:\/\/|^[^=]*=/, '')).replace(/\/$/, ''))
      .filter((it) => !it.startsWith('..') && this.has(it));
  });

  readonly #kustomizationIn = memoised((folder: string): string | undefined =>
    KUSTOMIZATIONS.map((name) => posix.join(folder, name)).find((file) => this.has(file)),
  );

  #isLocal(source: JsonObject): boolean {
    return !source.chart && Boolean(source.path) && this.#isHere(textAt(source, 'repoURL'));
  }

  #read(file: string): Json[] {
    const path = join(this.#root, file);
    return statSync(path).isFile() ? parse(readFileSync(path, 'utf8')) : [];
  }

  #run(tool: string, args: string[], printsObjects = true): PlainResult {
    const env = { PATH: process.env.PATH, HOME: join(this.#root, '.home') };
    const started = performance.now();
    const { error, status, stdout, stderr } = spawnSync(tool, args, {
      cwd: this.#root,
      env,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (printsObjects) this.renderingMs += performance.now() - started;
    if (error) throw error;
    if (status !== 0) return { failure: /^Error: .*/m.exec(stderr)?.[0] ?? stderr.trim() };
    return { objects: printsObjects ? objectsIn(parse(stdout)) : [] };
  }
}

function parse(text: string): Json[] {
  const options = { schema: 'core', merge: true, uniqueKeys: false, logLevel: 'silent' } as const;
  return parseAllDocuments(text, options).map((it) => it.toJS({ maxAliasCount: -1 }) as Json);
}

function objectsIn(documents: readonly Json[]): KubeObject[] {
  return documents
    .flatMap((it) => (textAt(it, 'kind').endsWith('List') ? mapsAt(it, 'items') : [it]))
    .filter((it): it is KubeObject => isObject(it) && Boolean(it.kind && it.metadata));
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function sourcesOf(application: KubeObject): JsonObject[] {
  const several = mapsAt(application, 'spec', 'sources');
  return several.length > 0 ? several : [valueAt(application, ['spec', 'source']) as JsonObject];
}

function folderOf(source: JsonObject): string {
  return posix.join('.', textAt(source, 'path')).replace(/\/$/, '');
}

function valueFilesOf(source: JsonObject): string[] {
  return textsAt(source, 'helm', 'valueFiles').map((file) => {
    if (file.includes('://')) return file;
    return /^(\$\w+)?\//.test(file) ? file.replace(/^(\$\w+)?\//, '') : posix.join(folderOf(source), file);
  });
}
