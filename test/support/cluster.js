import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startApiServer } from '../../scripts/lib/api-server.ts';
import { binary, suiteNeeding } from './binaries.js';
import { scratch } from './scratch.js';

const OWN_CRDS = join(import.meta.dirname, 'crds');
const UPSTREAM_CRDS = resolve(import.meta.dirname, '../../../shared/crds');

/** Our small CRDs, each named after the CRD that it stands in for. */
export const ownCrdFiles = readdirSync(OWN_CRDS)
  .sort()
  .map((name) => join(OWN_CRDS, name));

/** What `installCrds` installs: the upstream file where there is one, else ours. */
export const crdFiles = ownCrdFiles.map((own) => [own.replace(OWN_CRDS, UPSTREAM_CRDS), own].find(existsSync));

// Logged on arrival, so a request is in the log before its sender has the reply.
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }],
};

/**
 * A uvu suite whose tests share one cluster and get `{ cluster }`, with whatever `setUp(cluster)` returns.
 * `options` are those of `startCluster`.
 */
export function clusterSuite(title, setUp, options) {
  const test = suiteNeeding(title, 'etcd', 'kube-apiserver', 'kubectl');
  let failure;
  test.before(async (context) => {
    try {
      context.cluster = await startCluster(options);
      Object.assign(context, await setUp?.(context.cluster));
    } catch (error) {
      failure = error instanceof Error ? error : new Error(String(error));
    }
  });
  // uvu swallows what `before` throws, but fails a test whose `before.each` throws.
  test.before.each(() => {
    if (failure) throw failure;
  });
  test.after(({ cluster }) => cluster?.stop());
  return test;
}

/**
 * Starts etcd and kube-apiserver; `options` are `{ bin, caFile, flags }`. Adds to what `startApiServer` gives.
 * `kubectl`, `apply` and `auditLog` are synchronous; `request`, `installCrds` and `stop` are not.
 */
export async function startCluster({ flags = [], ...options } = {}) {
  const folder = scratch({ 'policy.json': AUDIT_POLICY });
  const auditFile = join(folder, 'audit.log');
  const auditFlags = [`--audit-policy-file=${join(folder, 'policy.json')}`, `--audit-log-path=${auditFile}`];
  const server = await startApiServer({ ...options, flags: [...auditFlags, ...flags] });

  /** Runs kubectl as admin, unless the arguments name another context. */
  function kubectl(args, { input } = {}) {
    const env = { ...process.env, KUBECONFIG: server.kubeconfig, KUBECACHEDIR: join(folder, 'cache'), KUBERC: 'off' };
    const result = spawnSync(binary('kubectl'), args, { input, env, encoding: 'utf8', maxBuffer: Infinity });
    if (result.status === null) throw result.error ?? new Error(`kubectl was ended by ${result.signal}`);
    return { code: result.status, stdout: result.stdout, stderr: result.stderr };
  }

  function kubectlOrThrow(args, options) {
    const result = kubectl(args, options);
    if (result.code !== 0) throw new Error(`kubectl ${args.join(' ')} failed:\n${result.stderr}`);
    return result;
  }

  return {
    ...server,
    kubectl,

    /** `kubectl apply` of YAML text, one object or a list of them, with any further flags. Throws if it is refused. */
    apply(manifests, applyFlags = []) {
      const asList = () => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [manifests].flat() });
      const input = typeof manifests === 'string' ? manifests : asList();
      return kubectlOrThrow(['apply', ...applyFlags, '-f', '-'], { input });
    },

    /** An audit event (`verb`, `requestURI`, `user.username`, `userAgent`, `objectRef`) for each request so far. */
    auditLog() {
      const lines = readFileSync(auditFile, 'utf8').split('\n').slice(0, -1);
      return lines.map((line) => JSON.parse(line));
    },

    async installCrds(files = crdFiles) {
      kubectlOrThrow(['apply', '--server-side', ...files.flatMap((file) => ['-f', file])]);
      await eventually('every CRD is served', () => servesEveryCrd(server));
    },
  };
}

/** Waits until `check` gives something truthy, and returns that. */
export async function eventually(what, check) {
  for (let attempt = 0; attempt < 600; attempt++) {
    const result = await check();
    if (result) return result;
    await sleep(100);
  }
  throw new Error(`gave up waiting until ${what}`);
}

async function servesEveryCrd({ request }) {
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  const crds = await request('GET', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
  const discovery = await request('GET', '/apis', undefined, { accept });
  const served = discovery.body.items.flatMap(({ metadata, versions }) =>
    versions.flatMap(({ resources = [] }) => resources.map(({ resource }) => `${resource}.${metadata.name}`)),
  );
  return crds.body.items.every(({ metadata }) => served.includes(metadata.name));
}
