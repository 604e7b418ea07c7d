// Keeps a cluster and an Argo CD running on this machine until it is interrupted. Its plugin is this checkout's build.
//
//   npm run argocd -- [--argocd PROGRAM]
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { KEPT_ARGOCD, startArgoCd } from './lib/argocd.ts';
import { requireBinary } from './lib/binaries.ts';

const { values: flags } = parseArgs({ options: { argocd: { type: 'string' } } });
const argocd = await startArgoCd(flags.argocd);
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const folders = [join(argocd.folder, 'bin'), dirname(requireBinary('kubectl'))].map(quoted);
const variables = join(dirname(KEPT_ARGOCD), 'argocd.env');
mkdirSync(dirname(variables), { recursive: true });
writeFileSync(variables, `export KUBECONFIG=${quoted(argocd.kubeconfig)} PATH=${folders.join(':')}:"$PATH"\n`);
writeFileSync(KEPT_ARGOCD, JSON.stringify(argocd), { mode: 0o600 });
process.on('exit', () => [KEPT_ARGOCD, variables].forEach((file) => rmSync(file, { force: true })));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));

console.log(`Argo CD ${argocd.version} is running as process ${process.pid}, with its logs in ${argocd.folder}.
For kubectl and keelson in another terminal: source .cache/argocd.env
Tests use it when KEPT_ARGOCD=true. Ctrl-C stops it, and removes the cluster.`);
setInterval(() => {}, 2 ** 30);
