// Finds the real programs that tests and scripts run: in KUBE_BIN, then on PATH, else installed once from conda-forge.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

/** Each is installed as a whole, into a folder of its name, when one of its programs is first wanted. */
const TOOLSETS = [
  {
    name: 'tools',
    packages: [
      'kubernetes-server=1.34.3',
      'kubernetes-client=1.34.3',
      'etcd',
      'kubernetes-helm',
      'kustomize',
      'actionlint',
    ],
    programs: [
      'kube-apiserver',
      'kube-controller-manager',
      'kube-scheduler',
      'kubectl',
      'etcd',
      'etcdctl',
      'helm',
      'kustomize',
      'actionlint',
    ],
  },
  // Despite the package's name, this one program is every Argo CD server too.
  { name: 'argocd', packages: ['argocd-cli=3.4.3', 'redis-server'], programs: ['argocd', 'redis-server'] },
  { name: 'oras', packages: ['oras'], programs: ['oras'] },
];
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const CHANNEL = ['--override-channels', '-c', 'conda-forge'];
const CACHE = resolve(import.meta.dirname, '../../.cache');

/** The absolute path of a program, or undefined if it is not there and cannot be installed. */
export function findBinary(name: string): string | undefined {
  // A kubectl from elsewhere may be many releases away from the server.
  const server = name === 'kubectl' ? findBinary('kube-apiserver') : undefined;
  const preferred = [server && dirname(server), process.env.KUBE_BIN];
  const found = findIn([...preferred, ...searchPath()], name);
  const toolset = TOOLSETS.find(({ programs }) => programs.includes(name));
  return found ?? (toolset && findIn([installPackages(toolset.name, toolset.packages)], name));
}

/** The same, for a program that nothing can do without. */
export function requireBinary(name: string): string {
  const path = findBinary(name);
  if (path === undefined) throw new Error(howToGet([name]));
  return path;
}

/** What to tell someone who lacks these programs. */
export function howToGet(names: readonly string[]): string {
  const missing = `${names.join(', ')} not found`;
  if (!names.every((name) => TOOLSETS.some(({ programs }) => programs.includes(name))))
    return `${missing}: install what is missing and put it on PATH`;
  return [
    `${missing}: put micromamba, mamba or conda on PATH and run again, or install them yourself:`,
    `  micromamba create -y -p DIR ${CHANNEL.join(' ')} ${TOOLSETS.flatMap(({ packages }) => packages).join(' ')}`,
    '  export KUBE_BIN=DIR/bin',
  ].join('\n');
}

const failedInstalls = new Set<string>();

/** Installs conda-forge packages into `.cache/NAME` unless that exists. Gives its bin folder, or undefined on failure. */
export function installPackages(name: string, packages: readonly string[]): string | undefined {
  const prefix = join(CACHE, name);
  if (!existsSync(prefix) && !failedInstalls.has(name)) install(prefix, packages);
  if (existsSync(prefix)) return join(prefix, 'bin');
  failedInstalls.add(name);
  return undefined;
}

/** Builds the folder aside and renames it, so a process that races or is interrupted never leaves half of one. */
function install(prefix: string, packages: readonly string[]): void {
  const installer = INSTALLERS.map((name) => findIn(searchPath(), name)).find(Boolean);
  if (installer === undefined) return;
  console.error(`installing ${packages.join(' ')} from conda-forge into ${prefix}`);
  mkdirSync(CACHE, { recursive: true });
  const staging = mkdtempSync(join(CACHE, 'installing-'));
  try {
    const staged = join(staging, 'prefix');
    const args = ['create', '--yes', '--quiet', '--prefix', staged, ...CHANNEL, ...packages];
    if (spawnSync(installer, args, { stdio: ['ignore', 'ignore', 'inherit'] }).status === 0) renameSync(staged, prefix);
  } catch (error) {
    if (!existsSync(prefix)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function searchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter);
}

/** The first of these folders' files of that name that can be run. */
export function findIn(folders: readonly (string | undefined)[], name: string): string | undefined {
  return folders.flatMap((folder) => (folder ? [resolve(folder, name)] : [])).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
