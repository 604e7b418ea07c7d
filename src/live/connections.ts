import type { App } from '../app/app.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { parseVersion } from '../kube/version.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { Run } from '../workspace/run.ts';
import { connectFor } from './connect.ts';

export interface Connection {
  cluster: Cluster;
  identity: string;
  kubeVersion: string;
}

/** One connection for each context, however many apps use it. */
export class Connections {
  readonly #open = new Map<string | undefined, Connection>();
  readonly #options: ClusterOptions;
  readonly #run: Run;

  constructor(options: ClusterOptions, run: Run) {
    this.#options = options;
    this.#run = run;
  }

  async for(app: App): Promise<Connection> {
    const context = this.#options.context ?? app.settings.value.context;
    const connection = this.#open.get(context) ?? (await this.#connect(app));
    this.#open.set(context, connection);
    return connection;
  }

  close(): void {
    for (const { cluster } of this.#open.values()) cluster.close();
  }

  async #connect(app: App): Promise<Connection> {
    const cluster = await connectFor([{ app }], this.#options, this.#run);
    try {
      const [identity, version] = await Promise.all([cluster.identity(), cluster.version()]);
      // A vendor's suffix changes with every rebuild, and would compare as a pre-release.
      return { cluster, identity, kubeVersion: parseVersion(version)?.numbers.join('.') ?? version };
    } catch (error) {
      cluster.close();
      throw error;
    }
  }
}
