import * as assert from 'uvu/assert';
import { builtInNames } from '../../src/template/built-in.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

const test = clusterSuite('init', (cluster) => cluster.installCrds());

for (const template of builtInNames()) {
  test(`${template}: a new cluster takes the new app, and ejecting changes no byte`, async ({ cluster }) => {
    const renders = [];
    for (const flags of [[], ['--eject']]) {
      const cwd = scratch();
      const started = await keelson(['init', `my-${template}`, '--template', template, ...flags], { cwd });
      assert.is(started.code, 0, started.stderr);
      renders.push(await keelson(['render', `my-${template}`], { cwd }));
    }
    const [{ code, stdout, stderr }, ejected] = renders;
    assert.is(code, 0, stderr);
    assert.is(ejected.stdout, stdout);
    assert.not.match(stderr, 'warning');
    assert.not.match(stdout, 'keelson/partial');
    assert.match(stdout, /^kind: (?!Namespace)/m);

    cluster.apply(stdout);
    const { report } = await keelsonJson(['status', '-', '--kubeconfig', cluster.kubeconfig], { input: stdout });
    assert.equal(
      report.objects.filter(({ health }) => health === 'Missing'),
      [],
    );
  });
}

test.run();
