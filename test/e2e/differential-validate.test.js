// A short run of `npm run differential:validate`.
import * as assert from 'uvu/assert';
import { compareVerdicts } from '../../scripts/differential/compare.ts';
import { loadCorpus } from '../../scripts/differential/corpus.ts';
import { countOf, describeCauses, summarize } from '../../scripts/differential/report.ts';
import { installCrds, keelsonFindings, serverRefusal } from '../../scripts/differential/verdicts.ts';
import { clusterSuite } from '../support/cluster.js';

const corpus = loadCorpus();
const test = clusterSuite('differential validate', (cluster) => installCrds(cluster, corpus));

test('the server and keelson find nothing wrong with the corpus', async ({ cluster }) => {
  const complaints = [];
  for (const { object, kind } of corpus.samples) {
    const findings = await keelsonFindings(object, corpus.catalog);
    const refusal = await serverRefusal(cluster, object, kind);
    complaints.push(...findings.filter(({ rule }) => rule !== 'deprecated-api'), ...(refusal ? [refusal] : []));
  }
  assert.equal(
    complaints.map(({ message }) => message),
    [],
  );
});

test('on mutants, keelson raises no false alarm and catches nearly every refusal', async ({ cluster }) => {
  const trials = await compareVerdicts(cluster, corpus, 1, 1500);
  assert.equal(describeCauses(trials, 'false alarm'), []);
  const [caught, missed] = [countOf(trials, 'caught'), countOf(trials, 'missed')];
  assert.ok(caught > 500 && countOf(trials, 'accepted') > 300, summarize(trials));
  assert.ok(missed < caught * 0.02, [summarize(trials), ...describeCauses(trials, 'missed')].join('\n'));
});

test.run();
