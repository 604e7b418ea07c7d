import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { promisify } from 'node:util';
import type { Cache } from '../../files/cache.ts';
import { ListedStorage, type Listed } from '../../files/listed-storage.ts';
import type { Place } from '../../files/repository.ts';
import { temporaryFolder } from '../../files/temporary.ts';
import { FileTree } from '../../files/tree.ts';
import type { Variables } from '../../files/variables.ts';
import { Unsupported } from '../../util/errors.ts';
import { memoised } from '../../util/memoised.ts';
import { sha256 } from '../../util/sha256.ts';
import { openArchive } from '../helm/archive.ts';
import type { RemoteChart } from '../helm/dependencies.ts';
import { onFreeCore } from '../tool/cores.ts';

export type { RemoteChart };

/** An HTTP repository as it is now. */
interface Repository {
  name: string;
  index: Buffer;
  /** A repositories.yaml that names it, unless the user's own does. */
  config?: Buffer;
}

const TIMEOUT_MS = 60_000;
const FETCHED = '(fetched)';

/** Why a chart cannot be had. */
class FetchFailure extends Error {}

/** Where a chart is put when it is fetched, beside the repository's files. */
export function placeOfRemote({ name }: RemoteChart, tree: FileTree): Place {
  return { tree, path: posix.join(FETCHED, posix.basename(name)) };
}

/** Fetches each chart once, with the user's own helm, logins and proxy. */
export class RemoteCharts {
  /** Undefined where nothing may be fetched. */
  readonly #variables: Variables | undefined;
  readonly #archives = new Map<string, Promise<Place>>();
  readonly #repository = memoised((address: string) => this.#readIndex(address));
  #added: Promise<{ name: string; url: string }[]> | undefined;

  constructor(variables: Variables | undefined) {
    this.#variables = variables;
  }

  /** Unpacks a chart at `place`, in a copy of its tree. */
  async resolve(place: Place, remote: RemoteChart, cache?: Cache): Promise<Place> {
    const chart = openArchive(await this.archive(remote, cache));
    const files = chart.walk('.').map((path) => [`${place.path}/${path}`, listed(chart.readBytes(path))] as const);
    return { ...place, tree: new FileTree((place.tree.storage as ListedStorage).with(files)) };
  }

  /** A chart's `.tgz`. Throws Unsupported if it cannot be fetched. */
  archive(chart: RemoteChart, cache?: Cache): Promise<Place> {
    const { repository, name, version } = chart;
    const key = JSON.stringify([repository, name, version]);
    const fetch = async (): Promise<Place> => {
      try {
        const path = `${posix.basename(name)}.tgz`;
        const files = new Map([[path, listed(await this.#fetch(chart, cache))]]);
        return { tree: new FileTree(new ListedStorage(files, new Map(), (it) => posix.join(FETCHED, it))), path };
      } catch (error) {
        if (!(error instanceof FetchFailure)) throw error;
        throw new Unsupported(`the chart ${name} ${version} cannot be fetched: ${error.message}`);
      }
    };
    if (!this.#archives.has(key)) this.#archives.set(key, fetch());
    return this.#archives.get(key)!;
  }

  /** A version may be published again, and a range may move. So a cached chart counts only for the index that listed it. */
  async #fetch(chart: RemoteChart, cache: Cache | undefined): Promise<Uint8Array> {
    const { repository: address, name, version } = chart;
    if (!this.#variables) throw new FetchFailure('--offline forbids it');
    // Argo CD takes a URL without a scheme for an OCI registry. Any other scheme would run a plugin or read a local file.
    const isHttp = /^(https?:\/\/|@|alias:)/.test(address);
    if (!(isHttp || /^(oci:\/\/|[\w.-]+(:\d+)?(\/|$))/.test(address)) || !/^\w[\w./-]*$/.test(name))
      throw new FetchFailure('its address is not an HTTP or OCI repository');
    if (!isHttp) return this.#pull(`oci://${address.replace(/^oci:\/\/|\/$/g, '')}/${name}`, chart);

    const repository = await this.#repository(address.replace(/\/$/, ''));
    const key = ['chart', address, name, version, repository.index];
    const known = cache?.get(key);
    if (known) return known;
    const archive = await this.#pull(`${repository.name}/${name}`, chart, repository);
    if (repository.index.includes(sha256(archive))) cache?.set(key, archive);
    return archive;
  }

  /** Only under the name that `helm repo add` gave it does helm use a repository's login and certificates. */
  async #readIndex(address: string): Promise<Repository> {
    this.#added ??= this.#helm(['repo', 'list', '--output=json']).then(JSON.parse, () => []);
    const added = (await this.#added).find(({ name, url }) =>
      [`@${name}`, `alias:${name}`, url.replace(/\/$/, '')].includes(address),
    );
    if (!added && !address.startsWith('http')) throw new FetchFailure(`helm repo list has no ${address}`);
    return inTemporaryFolder(async (folder) => {
      const name = added?.name ?? 'charts';
      const config = join(folder, 'repositories.yaml');
      const command = added ? ['update', '--', name] : ['add', `--repository-config=${config}`, '--', name, address];
      const said = await this.#helm(['repo', `--repository-cache=${folder}`, ...command]);
      // Helm 3 reports a failed update on stdout, and exits with 0.
      if (!readdirSync(folder).includes(indexFile(name))) throw new FetchFailure(causeIn(said));
      const index = readFileSync(join(folder, indexFile(name)));
      return { name, index, ...(!added && { config: readFileSync(config) }) };
    });
  }

  #pull(reference: string, { version, plainHttp }: RemoteChart, repository?: Repository): Promise<Uint8Array> {
    return inTemporaryFolder(async (folder) => {
      const flags = [`--destination=${folder}`, ...(version ? [`--version=${version}`] : [])];
      if (plainHttp) flags.push('--plain-http');
      if (repository) {
        writeFileSync(join(folder, indexFile(repository.name)), repository.index);
        flags.push(`--repository-cache=${folder}`);
      }
      if (repository?.config) {
        writeFileSync(join(folder, 'repositories.yaml'), repository.config);
        flags.push(`--repository-config=${join(folder, 'repositories.yaml')}`);
      }
      const given = readdirSync(folder);
      await this.#helm(['pull', ...flags, '--', reference]);
      const archive = readdirSync(folder).find((name) => !given.includes(name));
      if (archive === undefined) throw new FetchFailure('helm pull saved nothing');
      return readFileSync(join(folder, archive));
    });
  }

  async #helm(args: readonly string[]): Promise<string> {
    const options = { cwd: tmpdir(), env: this.#variables, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    try {
      return (await onFreeCore(() => promisify(execFile)('helm', args, options))).stdout;
    } catch (error) {
      const { code, killed, stdout = '', stderr = '' } = error as Record<string, string | undefined>;
      if (killed) throw new FetchFailure(`there was no answer in ${TIMEOUT_MS / 1000} s`);
      throw new FetchFailure(code === 'ENOENT' ? 'helm is not on PATH' : causeIn(`${stdout}\n${stderr}`));
    }
  }
}

/** `helm repo update` gives the cause below a line of its own, and only a summary as its error. */
function causeIn(output: string): string {
  return /(?:Unable to get an update.*\n\s*|Error: )(.{1,300})/.exec(output)?.[1] ?? 'helm failed';
}

function indexFile(repository: string): string {
  return `${repository}-index.yaml`;
}

function listed(bytes: Uint8Array): Listed {
  return { kind: 'file', read: () => bytes };
}

async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const { path, remove } = temporaryFolder('keelson-chart-');
  try {
    return await work(path);
  } finally {
    remove();
  }
}
