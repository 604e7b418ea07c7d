// An API server migrates nothing: pointed at another store, it starts healthy and finds no objects.
import type { KubeObject } from '../../kube/object.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { apiServerIn, containersOf, flagItems, flagValues, runs, type Container } from './containers.ts';
import { blocking } from './blocking.ts';
import { describeStore, etcdStore, isSameStore, kineStore, type Store } from './store.ts';

const LOCAL = /^(unixs?:|localhost\b|127\.|\[::1\])/;

interface StorageConfig {
  main: Store;
  /** Shared by all the stores. A kine that runs on its own has none. */
  prefix: string | undefined;
  /** By `GROUP/RESOURCE`. */
  overrides: ReadonlyMap<string, Store>;
}

export function datastoreMoves({ before, after }: Prediction): RiskDetail[] {
  const [old, next] = [storageOf(before), storageOf(after)];
  if (!old || !next) return [];
  const moves: RiskDetail[] = [];
  const add = (subject: string, from: string, to: string, label = ''): void => {
    const message = `${subject} from ${from} to ${to}, and nothing copies the data`;
    moves.push(blocking('data-loss', after, message, label + to));
  };
  if (!isSameStore(old.main, next.main))
    add('the datastore changes', describeStore(old.main), describeStore(next.main));
  if (old.prefix && next.prefix && old.prefix !== next.prefix) {
    add('the key prefix changes', old.prefix, next.prefix, 'prefix=');
  }
  for (const resource of new Set([...old.overrides.keys(), ...next.overrides.keys()])) {
    const [from, to] = [storeFor(resource, old), storeFor(resource, next)];
    if (!isSameStore(from, to)) add(`${resource} moves`, describeStore(from), describeStore(to), `${resource}=`);
  }
  return moves;
}

function storeFor(resource: string, { main, overrides }: StorageConfig): Store {
  return overrides.get(resource) ?? overrides.get(resource.replace(/\/.*/, '/*')) ?? main;
}

function storageOf(object: KubeObject): StorageConfig | undefined {
  const containers = containersOf(object);
  const server = apiServerIn(containers);
  const kine = kineIn(containers);
  if (!server) return kine && { main: kine, prefix: undefined, overrides: new Map() };
  const etcd = etcdStore(flagItems(server, 'etcd-servers'));
  const overrides = flagItems(server, 'etcd-servers-overrides').map((entry): [string, Store] => {
    const [resource = '', urls = ''] = entry.split('#');
    return [resource, etcdStore(urls.split(';'))];
  });
  const prefix = flagValues(server, 'etcd-prefix').at(-1) ?? 'registry';
  return {
    main: kine && etcd.members.every((member) => LOCAL.test(member)) ? kine : etcd,
    prefix: `/${prefix.split('/').filter(Boolean).join('/')}`,
    overrides: new Map(overrides),
  };
}

function kineIn(containers: readonly Container[]): Store | undefined {
  const kine = containers.find((it) => runs(it, 'kine', 'endpoint'));
  return kine && kineStore(flagValues(kine, 'endpoint').at(-1) ?? kine.env.get('KINE_ENDPOINT') ?? '');
}
