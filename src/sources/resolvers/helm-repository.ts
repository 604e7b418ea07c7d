import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, relative } from 'node:path';
import { promisify } from 'node:util';
import { toPosix } from '../../files/disk.ts';
import type { Listed, ListedStorage } from '../../files/listed-storage.ts';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import type { Variables } from '../../files/variables.ts';
import { Unsupported } from '../../util/errors.ts';
import { mapsAt, textAt } from '../../util/field-path.ts';
import { chartFile } from '../helm/chart.ts';

export interface RemoteChart {
  repository: string;
  name: string;
  version: string;
}

/** A chart's files, by their path within it. */
type ChartFiles = ReadonlyMap<string, Listed>;

const TIMEOUT_MS = 60_000;

/** Where a chart is put when it is fetched, beside the repository's files. */
export function placeOfRemote({ name }: RemoteChart, tree: FileTree): Place {
  return { tree, path: posix.join('(fetched)', posix.basename(name)) };
}

/** Fetches each chart once, with the user's own helm, logins and proxy. */
export class RemoteCharts {
  /** Undefined where nothing may be fetched. */
  readonly #variables: Variables | undefined;
  readonly #fetched = new Map<string, Promise<ChartFiles>>();

  constructor(variables: Variables | undefined) {
    this.#variables = variables;
  }

  /** Fetches `remote` to `place`. Without one, it fetches the dependencies that the chart at `place` lacks. */
  async resolve(place: Place, remote?: RemoteChart): Promise<Place> {
    const charts = remote ? new Map([[place.path, remote]]) : missingDependencies(place);
    if (charts.size === 0) return place;
    const storage = place.tree.storage as ListedStorage;
    const added = await Promise.all(
      [...charts].map(async ([folder, chart]) =>
        [...(await this.#fetch(chart))].map(([path, file]) => [`${folder}/${path}`, file] as const),
      ),
    );
    return { ...place, tree: new FileTree(storage.with(added.flat())) };
  }

  #fetch(chart: RemoteChart): Promise<ChartFiles> {
    const key = JSON.stringify(chart);
    if (!this.#fetched.has(key)) this.#fetched.set(key, this.#pull(chart));
    return this.#fetched.get(key)!;
  }

  async #pull({ repository, name, version }: RemoteChart): Promise<ChartFiles> {
    const cannot = (cause: string): Error =>
      new Unsupported(`the chart ${name} ${version} cannot be fetched: ${cause}`);
    if (!this.#variables) throw cannot('the review is offline');
    // Argo CD takes a URL without a scheme for an OCI registry. Any other scheme would run a plugin or read a local file.
    const scheme = /^([\w+]+):\/\//.exec(repository)?.[1] ?? (/^[\w.:-]+(\/|$)/.test(repository) ? 'oci' : undefined);
    if (!['http', 'https', 'oci'].includes(scheme ?? '') || !/^\w[\w./-]*$/.test(name))
      throw cannot('its address is not an HTTP or OCI repository');
    const address =
      scheme === 'oci'
        ? ['--', `oci://${repository.replace(/^oci:\/\/|\/$/g, '')}/${name}`]
        : [`--repo=${repository}`, '--', name];

    const folder = mkdtempSync(join(tmpdir(), 'keelson-chart-'));
    try {
      const args = ['pull', '--untar', ...(version ? [`--version=${version}`] : []), ...address];
      await promisify(execFile)('helm', args, {
        cwd: folder,
        env: this.#variables,
        timeout: TIMEOUT_MS,
        killSignal: 'SIGKILL',
      });
      return filesOfChartIn(folder);
    } catch (error) {
      const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
      throw cannot(
        code === 'ENOENT' ? 'helm is not on PATH' : (/Error: (.{1,300})/.exec(stderr)?.[1] ?? 'helm pull failed'),
      );
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

function filesOfChartIn(folder: string): ChartFiles {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return new Map(
    files.map(({ parentPath, name }) => {
      const bytes = readFileSync(join(parentPath, name));
      const path = toPosix(relative(folder, join(parentPath, name)));
      return [path.slice(path.indexOf('/') + 1), { kind: 'file', read: () => bytes }];
    }),
  );
}

/** What `helm dependency build` would fetch, which Argo CD runs first, by the folder where each belongs. */
function missingDependencies({ tree, path: chart }: Place): Map<string, RemoteChart> {
  const listed = (file: string): RemoteChart[] =>
    mapsAt(chartFile({ tree, path: chart }, file)?.value, 'dependencies').map((it) => ({
      repository: textAt(it, 'repository'),
      name: textAt(it, 'name'),
      version: textAt(it, 'version'),
    }));
  const folder = posix.join(chart, 'charts');
  const vendored =
    tree.kind(folder) === 'folder' ? tree.list(folder).map((name) => name.replace(/-v?\d+\.\d.*\.tgz$/, '')) : [];
  const locked = listed('Chart.lock');
  const missing = [...listed('Chart.yaml'), ...listed('requirements.yaml')]
    .filter(({ name, repository }) => /^(https?|oci):/.test(repository) && !vendored.includes(name))
    .map((wanted) =>
      /^v?\d+\.\d+\.\d+/.test(wanted.version) ? wanted : (locked.find(({ name }) => name === wanted.name) ?? wanted),
    );
  return new Map(missing.map((it) => [posix.join(folder, it.name), it]));
}
