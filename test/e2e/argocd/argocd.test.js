// Every scenario in scenarios/ is played on one real Argo CD: see scripts/differential/argocd/scenario.ts.
// `expect` is what Argo CD must do, by default a sync that succeeds and writes nothing, and keelson must predict it.
// `check(played)` may assert more.
//
//   SCENARIO=REGEX     plays only those whose "file: name" matches
//   KEPT_ARGOCD=true   uses the Argo CD that `npm run argocd` keeps running
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as assert from 'uvu/assert';
import { missesOf, outcomeOf } from '../../../scripts/differential/argocd/judge.ts';
import { playAll } from '../../../scripts/differential/argocd/play.ts';
import { keptArgoCd, startArgoCd } from '../../../scripts/lib/argocd.ts';
import { suiteNeeding } from '../../support/binaries.js';

const PROGRAMS = ['argocd', 'redis-server', 'etcd', 'kube-apiserver', 'kube-controller-manager', 'helm', 'kustomize'];
const test = suiteNeeding('Argo CD', ...PROGRAMS);

const all = [];
for (const file of readdirSync(join(import.meta.dirname, 'scenarios')).sort()) {
  const topic = basename(file, '.js');
  const { default: listed } = await import(`./scenarios/${topic}.js`);
  all.push(...listed.map((scenario) => ({ ...scenario, name: `${topic}: ${scenario.name}` })));
}
const scenarios = all.filter(({ name }) => new RegExp(process.env.SCENARIO ?? '').test(name));

let argocd;
let plays;
async function start() {
  argocd = process.env.KEPT_ARGOCD === 'true' ? keptArgoCd() : await startArgoCd();
  return playAll(argocd, scenarios);
}
test.after(() => argocd?.stop());

for (const scenario of scenarios) {
  test(scenario.name, async () => {
    const played = await (await (plays ??= start())).get(scenario);
    const expected = { result: 'Succeeded', objects: {}, status: 'Synced', ...scenario.expect };
    const messages = played.syncs.map(({ message }) => message).join('; ');
    assert.equal(outcomeOf(played), expected, `Argo CD did something else: ${messages}`);
    const misses = missesOf(played).map(({ question, message }) => `${question}: ${message}`);
    assert.ok(misses.length === 0, misses.join('\n'));
    await scenario.check?.(played);
  });
}

test.run();
