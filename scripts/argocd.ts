// Keeps a cluster and an Argo CD running on this machine until it is interrupted. Its plugin is this checkout's build.
//
//   npm run argocd -- [--argocd PROGRAM]
import { rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { KEPT_ARGOCD, startArgoCd } from './lib/argocd.ts';
import { requireBinary } from './lib/binaries.ts';

const { values: flags } = parseArgs({ options: { argocd: { type: 'string' } } });
const argocd = await startArgoCd(flags.argocd);
writeFileSync(KEPT_ARGOCD, JSON.stringify(argocd), { mode: 0o600 });
process.on('exit', () => rmSync(KEPT_ARGOCD, { force: true }));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));

console.log(`Argo CD is running as process ${process.pid}, with its logs in ${argocd.folder}. In another terminal:

  export KUBECONFIG=${argocd.kubeconfig} PATH=${argocd.folder}/bin:${dirname(requireBinary('kubectl'))}:$PATH

Tests use it when KEPT_ARGOCD=true. Ctrl-C stops it, and removes the cluster.`);
setInterval(() => {}, 2 ** 30);
