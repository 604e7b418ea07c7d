// A real Argo CD, as plain processes, with keelson as its plugin and a cluster of its own. No pod ever runs.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeObject } from '../../src/kube/object.ts';
import { requester, startApiServer, type ApiServer } from './api-server.ts';
import { requireBinary } from './binaries.ts';
import { freePorts, startDaemons } from './daemons.ts';
import { ObjectClient, until } from './object-client.ts';

export interface ArgoCd extends ApiServer {
  /** Holds a log for each process. */
  folder: string;
  version: string;
}

const ROOT = resolve(import.meta.dirname, '../..');
/** Where `npm run argocd` says how to reach the one that it keeps running. */
export const KEPT_ARGOCD = join(ROOT, '.cache/argocd.json');

const ROLES = ['cmp-server', 'repo-server', 'application-controller', 'applicationset-controller'];
/** Enough for deletions to finish, and for aggregated roles to fill. */
const CONTROLLERS = 'garbagecollector,namespace,pvc-protection,pv-protection,clusterrole-aggregation';
/** Argo CD's own limits suit a machine that does nothing else. */
const PATIENCE_SECONDS = 600;

/** Applications go in the namespace `argocd`. The plugin's guard watches the project `guarded`. */
export async function startArgoCd(program = requireBinary('argocd')): Promise<ArgoCd> {
  const server = await startApiServer();
  await new ObjectClient(server).applyAll(installation());

  const folder = mkdtempSync(join(tmpdir(), 'keelson-argocd-'));
  const env = furnish(folder, program, server);
  const addresses = (await freePorts(7)).map((port) => `127.0.0.1:${port}`);
  const daemons = startDaemons(folder, commands(folder, addresses, server), env);
  const stop = async (): Promise<void> => {
    await Promise.all([daemons.stop(), server.stop()]);
  };
  // The controller opens its metrics port last.
  await until('Argo CD listens', async () => {
    if (daemons.haveExited()) throw new Error(`Argo CD did not start\n${daemons.logs()}`);
    return (await Promise.all(addresses.slice(0, 4).map(listens))).every(Boolean);
  });
  const [, version = ''] = execFileSync(program, ['version', '--client', '--short'], { env, encoding: 'utf8' }).split(
    /[\s+]/,
  );
  return { ...server, folder, version, stop };
}

/** The one that `npm run argocd` keeps running, which `stop` leaves alone. */
export function keptArgoCd(): ArgoCd {
  const access = JSON.parse(readFileSync(KEPT_ARGOCD, 'utf8')) as ArgoCd;
  return { ...access, request: requester(access), stop: async () => {} };
}

/** A PATH with the programs that a render may run. */
export function toolsPath(): string {
  const folders = ['helm', 'kustomize', 'git'].map((name) => dirname(requireBinary(name)));
  return [...folders, dirname(process.execPath), process.env.PATH].join(delimiter);
}

function commands(folder: string, addresses: string[], { kubeconfig }: ApiServer): [string, ...string[]][] {
  const [redis, repo, repoMetrics, metrics, setMetrics, probe, webhook] = addresses;
  const role = (name: string): string => join(folder, 'bin', `argocd-${name}`);
  const repoClient = ['--repo-server-plaintext', `--repo-server-timeout-seconds=${PATIENCE_SECONDS}`];
  return [
    [requireBinary('redis-server'), '--bind', '127.0.0.1', '--port', portOf(redis!), '--save', '', '--dir', folder],
    [
      requireBinary('kube-controller-manager'),
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${CONTROLLERS}`,
      '--leader-elect=false',
      '--secure-port=0',
      '--kube-api-qps=500',
    ],
    [role('cmp-server'), `--config-dir-path=${folder}`],
    [
      role('repo-server'),
      '--address=127.0.0.1',
      `--port=${portOf(repo!)}`,
      '--metrics-address=127.0.0.1',
      `--metrics-port=${portOf(repoMetrics!)}`,
      '--disable-tls',
      `--redis=${redis}`,
    ],
    [
      role('application-controller'),
      // The one listener that is not on loopback alone: NewApplicationController fixes its address at 0.0.0.0,
      // and the controller exits if it cannot listen. It serves counters and a health check, and takes no input.
      `--metrics-port=${portOf(metrics!)}`,
      `--redis=${redis}`,
      `--repo-server=${repo}`,
      ...repoClient,
    ],
    [
      role('applicationset-controller'),
      `--argocd-repo-server=${repo}`,
      ...repoClient,
      `--metrics-addr=${setMetrics}`,
      `--probe-addr=${probe}`,
      `--webhook-addr=${webhook}`,
    ],
  ];
}

/** Writes what the processes read, and gives their environment. */
function furnish(folder: string, program: string, server: ApiServer): NodeJS.ProcessEnv {
  const at = (name: string): string => join(folder, name);
  for (const name of ['bin', 'plugins', 'tmp']) mkdirSync(at(name));
  // The program takes its role from the name that it is run by.
  for (const name of ROLES) symlinkSync(resolve(program), at(`bin/argocd-${name}`));
  symlinkSync(join(ROOT, 'dist/cli/keelson.js'), at('bin/keelson'));
  copyFileSync(join(ROOT, 'deploy/plugin.yaml'), at('plugin.yaml'));

  const kubeconfig = JSON.parse(readFileSync(server.kubeconfig, 'utf8')) as { contexts: { context: object }[] };
  for (const { context } of kubeconfig.contexts) Object.assign(context, { namespace: 'argocd' });
  writeFileSync(at('kubeconfig'), JSON.stringify(kubeconfig));
  const projects = { guarded: [{ context: 'reader', namespaces: ['*'] }] };
  writeFileSync(at('guard.json'), JSON.stringify({ kubeconfig: server.kubeconfig, projects }));

  return {
    PATH: [at('bin'), toolsPath()].join(delimiter),
    HOME: folder,
    TMPDIR: at('tmp'),
    GOGC: '400',
    KUBECONFIG: at('kubeconfig'),
    // https://kubernetes.default.svc then means the cluster of KUBECONFIG.
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_PLUGINSOCKFILEPATH: at('plugins'),
    ARGOCD_ASK_PASS_SOCK: at('ask-pass.sock'),
    ARGOCD_TLS_DATA_PATH: at('tls'),
    ARGOCD_SSH_DATA_PATH: at('ssh'),
    ARGOCD_SYNC_WAVE_DELAY: '0',
    ARGOCD_EXEC_TIMEOUT: `${PATIENCE_SECONDS}s`,
    KEELSON_TIMEOUT: String(PATIENCE_SECONDS),
    KEELSON_GUARD: at('guard.json'),
  };
}

function installation(): KubeObject[] {
  const partOf = { namespace: 'argocd', labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  const stringData = { 'server.secretkey': randomUUID() };
  return [
    definition('Application', {}),
    definition('AppProject', {}),
    definition('ApplicationSet', { status: {} }),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm', ...partOf } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'argocd-secret', ...partOf }, stringData },
    ...['default', 'guarded'].map((name) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AppProject',
      metadata: { name, namespace: 'argocd' },
      spec: {
        sourceRepos: ['*'],
        destinations: [{ server: '*', namespace: '*' }],
        clusterResourceWhitelist: [{ group: '*', kind: '*' }],
      },
    })),
  ];
}

/** Argo CD needs its kinds to be served, and no schema for them. */
function definition(kind: string, subresources: Record<string, Record<string, never>>): KubeObject {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.argoproj.io` },
    spec: {
      group: 'argoproj.io',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1alpha1', served: true, storage: true, subresources, schema }],
    },
  };
}

function portOf(address: string): string {
  return address.split(':')[1]!;
}

function listens(address: string): Promise<boolean> {
  return new Promise((answer) => {
    const socket = connect(Number(portOf(address)), '127.0.0.1', () => answer(Boolean(socket.destroy())));
    socket.on('error', () => answer(false));
  });
}
