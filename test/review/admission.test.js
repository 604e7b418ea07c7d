import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  blockers,
  cpu,
  deployment,
  enforcing,
  limitRange,
  list,
  namespace,
  PRIVILEGED,
  reasons,
  replicaPolicy,
  settings,
  webhook,
} from '../support/admission.js';
import { keelsonJson } from '../support/cli.js';
import { application, branchOf, reviewChange } from '../support/review.js';

const ELSEWHERE = { destination: { server: 'https://other.example.com', namespace: 'shop' } };

/** An app of policies and one of workloads, and the same workloads on another cluster. */
const repository = (policies, workload) => ({
  'argocd/platform.json': application('platform', { path: 'platform' }),
  'argocd/web.json': application('web', { path: 'web' }),
  'argocd/far.json': application('far', { path: 'web' }, ELSEWHERE),
  'platform/all.json': list(...policies),
  'web/all.json': workload,
});

const blocked = ({ apps }) => apps.filter(({ changes }) => blockers(changes).length > 0).map(({ name }) => name);

test("another app's policies judge a change, on their own cluster only", async () => {
  const review = await reviewChange(repository([enforcing('baseline')], deployment()), {
    'web/all.json': deployment(PRIVILEGED),
  });
  assert.equal([review.code, blocked(review)], [3, ['web']]);
});

for (const [title, before, after] of [
  ["a Namespace's label", [namespace()], [enforcing('baseline')]],
  ['a LimitRange', [limitRange({ max: { cpu: '2' } })], [limitRange({ max: { cpu: '500m' } })]],
]) {
  test(`a change to ${title} reaches the apps that it will meet`, async () => {
    const review = await reviewChange(repository(before, deployment({ ...PRIVILEGED, ...cpu('1') })), {
      'platform/all.json': list(...after),
    });
    assert.equal([review.code, blocked(review)], [3, ['web']]);
    assert.equal(
      review.apps.flatMap(({ findings }) => findings.map(({ rule, file }) => `${rule} ${file}`)),
      ['pods-refused web/all.json'],
    );
  });
}

test('a policy that every app meets adds none of them to the report', async () => {
  const review = await reviewChange(repository([namespace()], deployment()), {
    'platform/all.json': list(enforcing('baseline')),
  });
  assert.equal([review.code, review.summary], [0, ['platform: update Namespace/shop']]);
});

test('a changed parameter warns of the objects whose next change it refuses', async () => {
  const review = await reviewChange(
    repository([replicaPolicy(), settings({ most: '5' })], deployment({}, { replicas: 3 })),
    {
      'platform/all.json': list(replicaPolicy(), settings({ most: '2' })),
    },
  );
  const { findings } = review.apps.find(({ name }) => name === 'web');
  assert.equal(
    [review.code, findings.map(({ severity, rule }) => `${severity} ${rule}`)],
    [0, ['warning validating-policy']],
  );
});

for (const [by, paramRef] of [
  ['name', { name: 'settings' }],
  ['labels', { selector: { matchLabels: { 'example.com/tier': 'gold' } } }],
]) {
  test(`a parameter that is chosen by ${by} may be in an app without policies`, async () => {
    const parameter = (most) => {
      const object = settings({ most });
      return { ...object, metadata: { ...object.metadata, labels: { 'example.com/tier': 'gold' } } };
    };
    const bound = replicaPolicy({ paramRef: { ...paramRef, parameterNotFoundAction: 'Deny' } });
    const base = {
      ...repository([bound], deployment({}, { replicas: 3 })),
      'argocd/tenants.json': application('tenants', { path: 'tenants' }),
      'tenants/all.json': parameter('5'),
    };
    const rulesAfter = async (change) =>
      (await reviewChange(base, change)).apps.find(({ name }) => name === 'web').findings.map(({ rule }) => rule);
    assert.equal(await rulesAfter({ 'tenants/all.json': parameter('2') }), ['validating-policy']);
    assert.equal(await rulesAfter({ 'web/all.json': deployment({}, { replicas: 6 }) }), ['validating-policy']);
  });
}

test('a policy that the same change lifts refuses nothing', async () => {
  const review = await reviewChange(repository([enforcing('baseline')], deployment()), {
    'platform/all.json': list(namespace()),
    'web/all.json': deployment(PRIVILEGED),
  });
  assert.is(review.code, 0);
});

test("an Application's managed namespace has its level", async () => {
  const managing = (level) =>
    application(
      'web',
      { path: 'web' },
      {
        syncPolicy: {
          syncOptions: ['CreateNamespace=true'],
          managedNamespaceMetadata: { labels: enforcing(level).metadata.labels },
        },
      },
    );
  const review = await reviewChange(
    { 'argocd/web.json': managing('privileged'), 'web/all.json': deployment(PRIVILEGED) },
    { 'argocd/web.json': managing('baseline') },
  );
  assert.equal(blocked(review), ['web']);
});

test("another app's webhook is named", async () => {
  const review = await reviewChange(repository([webhook('Validating', 'pods')], deployment()), {
    'web/all.json': deployment({ image: 'web:2' }),
  });
  assert.equal(reasons(review), ['ValidatingWebhookConfiguration hook was not evaluated: only the server can call it']);
});

test('apps validate judges an app by the policies of those that were not asked for', async () => {
  const { path: cwd } = branchOf(repository([enforcing('baseline')], deployment(PRIVILEGED)));
  const rulesOf = async (name) =>
    (await keelsonJson(['apps', 'validate', name], { cwd, env: { PATH: process.env.PATH } })).report.findings.map(
      ({ rule }) => rule,
    );
  assert.equal([await rulesOf('web'), await rulesOf('far')], [['pods-refused'], []]);
});

test("a policy's change names a remote app with the reason, and not a broken one or one in another namespace", async () => {
  const remote = { chart: 'db', repoURL: 'https://charts.example.com' };
  const elsewhere = { destination: { name: 'in-cluster', namespace: 'other' } };
  const files = {
    ...repository([namespace()], deployment()),
    'argocd/db.json': application('db', remote),
    'argocd/broken.json': application('broken', { path: 'gone' }),
    'argocd/other.json': application('other', remote, elsewhere),
  };
  const argocd = { ...enforcing('baseline'), metadata: { ...enforcing('baseline').metadata, name: 'argocd' } };
  const { skipped } = await reviewChange(
    files,
    { 'platform/all.json': list(enforcing('baseline'), argocd) },
    '--offline',
  );
  assert.equal(
    skipped.map(({ object }) => object),
    ['db'],
  );
  assert.match(skipped[0].reason, 'a policy or CRD that may apply to it, but');
});

test("an app that does not render is not named for another namespace's policies", async () => {
  const own = { ...enforcing('baseline'), metadata: { ...enforcing('baseline').metadata, name: 'data' } };
  const sources = [{ chart: 'db', repoURL: 'https://charts.example.com' }, { path: 'db' }];
  const files = {
    ...repository([], deployment()),
    'argocd/db.json': application('db', sources, { destination: { name: 'in-cluster', namespace: 'data' } }),
    'db/namespace.json': own,
  };
  assert.equal((await reviewChange(files, { 'web/all.json': deployment(cpu('1')) }, '--offline')).skipped, []);
});

test('apps validate does not take a parameter for missing that an app without policies may hold', async () => {
  const { path: cwd } = branchOf({
    ...repository([namespace(), replicaPolicy()], deployment()),
    'argocd/other.json': application('other', { path: 'other' }),
    'other/all.json': settings({}, 'other'),
  });
  const { code, report } = await keelsonJson(['apps', 'validate', 'web'], { cwd, env: { PATH: process.env.PATH } });
  assert.is(code, 0);
  assert.match(reasons(report).join(), 'its parameter, the ConfigMap settings, is not known');
});

test.run();
