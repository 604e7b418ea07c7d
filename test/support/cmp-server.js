// Does what Argo CD's cmp-server does with a request, in a root made by image.js, as the plugin.yaml there directs.
// It is for what test/e2e/argocd cannot ask of the real one: the image's files and user, memory, a deadline, announcements.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, lchownSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { kubectlJson } from './kubectl-reader.js';

/** Only root can become another user, and that user must be able to run this Node. */
export const RUNS_AS_999 = spawnSync(process.execPath, ['--version'], { uid: 999, gid: 999 }).status === 0;
const USER = RUNS_AS_999 ? { uid: 999, gid: 999 } : {};
const REVISION = '1234567e8f0a1b2c3d4e5f60718293a4b5c6d7e8';

/** A repository's files as the repo-server sends them. */
export function tarball(folder) {
  return execFileSync('tar', ['-cz', '--exclude=.git', '-C', folder, '.'], { maxBuffer: Infinity });
}

/** `variables` are the sidecar's own, and `bin` is the folder of the image that its PATH adds. */
export function cmpServer(root, { variables = {}, bin, deadline = 59_900 } = {}) {
  const { spec } = parse(readFileSync(join(root, 'home/argocd/cmp-server/config/plugin.yaml'), 'utf8'));
  const PATH = [bin, '/usr/local/bin'].flatMap((folder) => (folder ? join(root, folder) : [])).join(':');
  const sidecar = { PATH, TMPDIR: join(root, 'tmp'), ...variables };

  /** Gives the folder of a new checkout. */
  function unpack(archive) {
    const checkout = join(root, 'tmp/_cmp_server', randomUUID());
    mkdirSync(checkout, { recursive: true });
    chmodSync(join(checkout, '..'), 0o755);
    execFileSync('tar', ['-xz', '-C', checkout], { input: archive });
    resetModes(checkout);
    return checkout;
  }

  async function run({ command, args = [] }, archive, application, given) {
    const checkout = unpack(archive);
    const cwd = join(checkout, application.spec.source.path);
    try {
      return await runCommand([...command, ...args], { cwd, env: { ...sidecar, ...given } }, deadline);
    } finally {
      rmSync(checkout, { recursive: true });
    }
  }

  return {
    unpack,
    /** `{ code, stdout, stderr }`. Argo CD would use stdout only if the code is 0. */
    generate: (archive, application) =>
      run(spec.generate, archive, application, { ...sourceVariables(application), ...buildVariables(application) }),
    parameters: (archive, application) =>
      run(spec.parameters.dynamic, archive, application, sourceVariables(application)),
  };
}

/** The objects in a plugin's output, as kubectl's parser, which is Argo CD's, reads them. */
export function objectsIn(stdout) {
  const json = kubectlJson(stdout.replace(/\n$/, ''));
  if (json === undefined) throw new Error('kubectl cannot read the output');
  const documents = json.split(/^(?=\{)/m).map((document) => JSON.parse(document));
  return documents.flatMap((document) => document.items ?? document);
}

function resetModes(folder) {
  chmodSync(folder, 0o755);
  if (RUNS_AS_999) lchownSync(folder, USER.uid, USER.gid);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) resetModes(path);
    else if (entry.isFile()) chmodSync(path, 0o644);
    if (RUNS_AS_999) lchownSync(path, USER.uid, USER.gid);
  }
}

function sourceVariables({ metadata, spec: { source } }) {
  const parameters = source.plugin.parameters ?? [];
  const flat = parameters.flatMap(({ name, string, array = [], map = {} }) => [
    ...(string === undefined ? [] : [[name, string]]),
    ...[...array.entries(), ...Object.entries(map)].map(([key, value]) => [`${name}_${key}`, value]),
  ]);
  return {
    ARGOCD_APP_NAME: metadata.name,
    ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
    ARGOCD_APP_SOURCE_PATH: source.path,
    ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision,
    ARGOCD_APP_PARAMETERS: JSON.stringify(source.plugin.parameters ?? null),
    ...Object.fromEntries(flat.map(([name, value]) => [`PARAM_${name.toUpperCase().replace(/\W/g, '_')}`, value])),
  };
}

function buildVariables({ spec }) {
  return {
    ARGOCD_APP_NAMESPACE: spec.destination.namespace ?? '',
    ARGOCD_APP_PROJECT_NAME: spec.project,
    ARGOCD_APP_REVISION: REVISION,
    ARGOCD_APP_REVISION_SHORT: REVISION.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: REVISION.slice(0, 8),
    KUBE_VERSION: '1.34.3',
    KUBE_API_VERSIONS: 'apps/v1,apps/v1/Deployment,v1,v1/ConfigMap',
  };
}

/** The command leads a process group of its own, which is killed at the deadline. */
function runCommand([program, ...args], options, deadline) {
  const child = spawn(program, args, { ...options, ...USER, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const timer = setTimeout(() => process.kill(-Number(child.pid), 'SIGKILL'), deadline);
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code: code ?? signal, ...output }));
  }).finally(() => clearTimeout(timer));
}
