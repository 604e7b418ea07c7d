import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as library from '../../src/index.ts';
import { builtInNames } from '../../src/template/built-in.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { branchOf } from '../support/review.js';
import { scratch, text, writeFiles } from '../support/scratch.js';
import { shop } from '../support/shop.js';

const FILE = 'web/tests/web.test.yaml';
const SNAPSHOT = 'web/tests/snapshots/web/all-of-it.snap';

const run = (cases, ...args) => keelson(['test', ...args], { cwd: shop({ [FILE]: cases }) });

test('the tests of every built-in template pass', async () => {
  const { code, report } = await keelsonJson(['test', 'templates']);
  assert.equal(
    report.cases.filter((it) => !it.passed),
    [],
  );
  assert.is(code, 0);
  assert.equal([...new Set(report.cases.map(({ file }) => file.split('/')[1]))], builtInNames());
});

test('what a case expects of a Secret is hidden under a misspelt field too', async () => {
  const cwd = scratch({
    'keelson.yaml': { version: 1, namespace: 'a', components: { a: { manifests: ['a.json'] } } },
    'a.json': { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { pin: 'a' } },
    'tests/a.test.yaml': '- {name: a, expect: [{object: Secret, field: stringdata.pin, equals: swordfish}]}',
  });
  assert.match((await keelson(['test'], { cwd })).stdout, /expected: +\(hidden\)/);
});

test('each kind of expectation passes when it holds, and fails when it does not', async () => {
  const container = 'object: Deployment/web, field: "spec.template.spec.containers[name=web]';
  const rows = [
    ['object: Deployment/web', 'object: Deployment/api'],
    ['object: deployment/default/web', 'object: Deployment/other/web'],
    ['object: Secret, absent: true', 'object: Deployment, absent: true'],
    ['object: Deployment, field: spec.replicas, equals: 2', 'object: Deployment, field: spec.replicas, equals: "2"'],
    ['object: Deployment, field: spec.paused, absent: true', 'object: Secret, field: data, absent: true'],
    ['object: Deployment, field: spec.replicas, absent: false', 'object: Deployment, field: spec.paused, equals: null'],
    [`${container}.image", contains: "b:"`, `${container}.image", contains: ":2"`],
    [`${container}.args", contains: --fast`, `${container}.args", contains: fast`],
    [`${container}", contains: {image: "web:1"}`, `${container}", equals: {image: "web:1"}`],
  ];
  const cases = rows.flat().map((it, index) => `- {name: c${index}, expect: [{${it}}]}\n`);
  const result = await library.test({ cwd: shop({ [FILE]: cases.join('') }), path: 'web' });
  assert.equal(
    result.cases.map((it) => it.passed),
    rows.flatMap(() => [true, false]),
  );
});

test('what is expected to be absent must be able to exist', async () => {
  const container = 'object: Deployment, field: "spec.template.spec.containers[name=other]';
  const rows = [
    ['object: ingress/web'],
    ['object: Ingress.networking.k8s.io'],
    ['object: ServiceMonitor'],
    ['object: Widget'],
    ['object: ResourceClaim'],
    ['object: Ingres/web', 'did you mean Ingress?'],
    ['object: ServiceMonitr', 'did you mean ServiceMonitor?'],
    ['object: Certificate', 'add a case that renders it, or give its CRD with --crds'],
    ['object: Deployment, field: metadata.labels.anything'],
    ['object: Deployment, field: spec.template.spec.resources'],
    [`${container}.stdin"`],
    [`${container}.stdn"`, 'did you mean stdin?'],
    ['object: Deployment, field: spec.replcas', 'did you mean replicas?'],
    ['object: Deployment, field: spec.containers', 'containers belongs under template.spec'],
  ];
  const cases = rows.map(([it], index) => `- {name: c${index}, kubeVersion: "1.29", expect: [{${it}, absent: true}]}`);
  const cwd = shop({
    'web/values.yaml': (values) => `${values}extra: []\n`,
    'web/more.yaml.hbs': text`
      {{#each values.extra}}
      ---
      {{this}}
      {{/each}}
      {{#if values.host}}
      ---
      apiVersion: monitoring.coreos.com/v1
      kind: ServiceMonitor
      metadata: {name: web}
      {{/if}}
    `,
    [FILE]: `${cases.join('\n')}
- name: renders a kind that only values name
  values: {extra: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}]}
  expect: [{object: Widget}]`,
  });
  const result = await library.test({ cwd, path: 'web' });
  assert.equal(
    result.cases.map(({ passed, failures }) => [passed, failures[0]?.hint]),
    [...rows.map(([, hint]) => [hint === undefined, hint]), [true, undefined]],
  );
});

test('an absent name that is a slip fails, and one that no case renders is listed', async () => {
  const field = (path) => `object: Deployment, field: "${path}"`;
  const containers = 'spec.template.spec.containers';
  const rows = [
    ['object: ConfigMap/site'],
    ['object: Secret/anything'],
    ['object: ConfigMap/stie', 'site'],
    ['object: Deployment/defualt/web', 'default/web'],
    ['object: Deployment/web-tls', 'listed'],
    ['object: Deployment/web2', 'listed'],
    [field(`${containers}[name=wbe].stdin`), 'web'],
    [field(`${containers}[name=proxy].stdin`), 'listed'],
    [field(`${containers}[name=proxy]`)],
    [field('metadata.labels[example.com/team]')],
    [field('metadata.labels.example.com/taem'), 'example.com/team'],
    [field('metadata.labels.zone-b')],
  ];
  const other = '{name: b, values: {host: a, labels: {example.com/team: a, zone-a: a}}, expect: [{object: ConfigMap}]}';
  const cases = [...rows.map(([it], index) => `{name: c${index}, expect: [{${it}, absent: true}]}`), other];
  const result = await library.test({ cwd: shop({ [FILE]: cases.map((it) => `- ${it}\n`).join('') }), path: 'web' });
  const outcomeOf = ({ line, passed, failures }) => {
    if (!passed) return /did you mean (.*)\?/.exec(failures[0].hint)[1];
    return result.skipped.some(({ reason }) => reason.includes(`line ${line} `)) ? 'listed' : undefined;
  };
  assert.equal(result.cases.map(outcomeOf), [...rows.map(([, outcome]) => outcome), undefined]);
});

test('a misspelt value does not pass for the failure that a case expects', async () => {
  const cases = ['image', 'images', 'unknown field'].map(
    (it) => `- {name: ${it}, values: {images: null}, fails: ${it}}\n`,
  );
  const result = await library.test({ cwd: shop({ [FILE]: cases.join('') }), path: 'web' });
  assert.equal(
    result.cases.map((it) => it.passed),
    [false, true, true],
  );
});

test("a failure shows what was expected, what was got and the template's line", async () => {
  const { code, stdout } = await run(text`
    - name: scales out
      values: {replicas: 3}
      expect:
        - {object: Deployment/web, field: spec.replicas, equals: 4}
        - {object: Deployment/wbe}
    - name: needs an image
      values: {image: null}
      fails: image
  `);
  assert.is(code, 1);
  assert.is(
    stdout,
    text`
      FAIL web/tests/web.test.yaml (2 cases)

      FAIL scales out
        web/tests/web.test.yaml:4: Deployment default/web: spec.replicas is not as expected
          expected:   4
          got:        3
          written at: web/web.yaml.hbs:10
                      replicas: {{values.replicas}}
        web/tests/web.test.yaml:5: there is no Deployment/wbe
          help:       did you mean Deployment/web?

      Tested 2 cases: 1 passed, 1 failed.
    `,
  );
});

test('output is validated, and an expected failure must be the one that is named', async () => {
  const cases = text`
    - {name: invalid, values: {replicas: -1}, expect: [{object: Deployment}]}
    - {name: invalid as expected, values: {replicas: -1}, fails: spec.replicas}
    - {name: another error, values: {replicsa: 1}, fails: image}
    - {name: only the file has the text, values: {replicas: -1}, fails: web.test}
    - {name: no error, fails: image}
  `;
  const { report } = await keelsonJson(['test'], { cwd: shop({ [FILE]: cases }) });
  assert.equal(
    report.cases.map(({ passed, failures, findings }) => [passed, failures[0]?.message, findings[0]?.field]),
    [
      [false, undefined, 'spec.replicas'],
      [true, undefined, undefined],
      [false, 'no error has the expected text', 'replicsa'],
      [false, 'no error has the expected text', 'spec.replicas'],
      [false, 'it should fail, and there is no error', undefined],
    ],
  );
});

test('a file that could not fail, or is misspelt, is an error', async () => {
  const mistakes = {
    '# nothing yet\n': 'this file has no case',
    'suite: a\ntests: []': 'a test file is a list of cases',
    '- {name: a, values: {replicas: 1}}': 'this case has no expectation',
    '- {name: a, expect: []}': 'this case has no expectation',
    '- {name: a, expect: [{object: A, field: b}]}': 'nothing is expected of b',
    '- {name: a, expect: [{object: A, equals: b}]}': 'equals needs a field',
    '- {name: a, expect: [{object: A, field: b, equal: 1}]}': 'did you mean equals?',
    '- {name: a, fails: b, snapshot: true}': 'has no output to check',
    '- {name: a b, snapshot: true}\n- {name: A-b, snapshot: true}': 'an earlier case has this name',
  };
  for (const [cases, message] of Object.entries(mistakes)) {
    const { code, stdout } = await run(cases);
    assert.equal([code, stdout.includes(message)], [1, true], stdout);
  }
  assert.is((await keelson(['test'], { cwd: shop() })).code, 2);
});

test('a broken template passes no case that expects a failure', async () => {
  const cwd = shop({ [FILE]: '- {name: a, fails: image}', 'web/_names.hbs': '{{let image=values.images}}' });
  const { code, report } = await keelsonJson(['test'], { cwd });
  assert.equal([code, report.cases, report.findings[0].rule], [1, [], 'unknown-name']);
});

test('a snapshot is written by --update alone, holds no secret, and is compared by field', async () => {
  const cwd = shop({ [FILE]: '- {name: All of it!, values: {password: hunter2}, snapshot: true}\n' });
  const again = (...args) => keelson(['test', ...args], { cwd });
  assert.match((await again()).stdout, `${SNAPSHOT} does not exist`);
  assert.match((await again('--update')).stdout, `written ${SNAPSHOT}`);
  const saved = readFileSync(join(cwd, SNAPSHOT), 'utf8');
  assert.not.match(saved, 'hunter2');
  writeFiles(cwd, { [SNAPSHOT]: `\ufeff${saved.replaceAll('\n', '\r\n')}` });
  assert.is((await again()).code, 0);

  writeFiles(cwd, { [FILE]: '- {name: All of it!, values: {tag: "2", host: a}, snapshot: true}\n' });
  const { code, report } = await keelsonJson(['test'], { cwd });
  assert.is(code, 1);
  assert.equal(
    report.cases[0].failures.map(({ message, expected, got, writtenAt }) => [message, expected, got, writtenAt?.line]),
    [
      [
        'Deployment default/web: spec.template.spec.containers[name=web].image differs from the snapshot',
        'web:1',
        'web:2',
        17,
      ],
      ['ConfigMap default/site is not in the snapshot', undefined, undefined, 23],
      ['Secret default/login is in the snapshot, and is not rendered', undefined, undefined, undefined],
    ],
  );

  writeFiles(cwd, { [FILE]: '- {name: invalid, values: {replicas: -1}, snapshot: true}\n' });
  assert.match((await again()).stdout, 'no case uses this snapshot');
  assert.is((await again('--update')).code, 1);
  assert.equal(readdirSync(join(cwd, 'web/tests/snapshots/web')), []);
});

test("an app's case runs in each environment, or in those that it names", async () => {
  const cwd = shop({
    'tests/shop.test.yaml': text`
      - {name: everywhere, expect: [{object: Deployment, field: spec.replicas, equals: 3}]}
      - {name: prod, env: prod, values: {web: {replicas: 7}}, expect: [{object: Deployment/shop/web, field: spec.replicas, equals: 7}]}
      - {name: saved, env: [staging, prod], snapshot: true}
    `,
  });
  const outcomes = async (options) =>
    (await library.test({ cwd, update: true, ...options })).cases.map(
      (it) => `${it.name} ${it.environment} ${it.passed}`,
    );
  assert.equal(await outcomes(), [
    'everywhere staging true',
    'everywhere prod false',
    'prod prod true',
    'saved staging true',
    'saved prod true',
  ]);
  assert.equal(await outcomes({ env: 'staging' }), ['everywhere staging true', 'saved staging true']);
  assert.ok(existsSync(join(cwd, 'tests/snapshots/shop/saved.prod.snap')));
  assert.is((await keelson(['test', '--env', 'prdo'], { cwd })).code, 2);
});

test('--coverage lists the branches that no case takes', async () => {
  const cases =
    '- {name: a, values: {host: a}, expect: [{object: ConfigMap}]}\n- {name: b, expect: [{object: Deployment}]}';
  assert.match(
    (await run(cases, '--coverage')).stdout,
    text`
      web/web.yaml.hbs:19  never true:  (eq values.tag "latest")
      web/web.yaml.hbs:28  never true:  values.password
      Coverage: 4 of 6 branches taken.
    `,
  );
});

test('JUnit has a case for each, with its text escaped', async () => {
  const { stdout } = await run(
    '- {name: a <b>, expect: [{object: Secret}]}\n- {name: c, expect: [{object: Deployment}]}',
    '-o',
    'junit',
  );
  assert.match(stdout, '<testsuites name="keelson test" tests="2" failures="1" errors="0" skipped="0">');
  assert.match(stdout, 'name="a &lt;b&gt;"><failure message="there is no Secret">');
});

test('a path may be the tests folder or one file, from anywhere, and values may come from a file', async () => {
  const cwd = shop({
    [FILE]:
      '- {name: a, values: {$yaml: big.yaml}, expect: [{object: Deployment/web, field: spec.replicas, equals: 9}]}',
    'web/tests/big.yaml': 'replicas: 9\n',
  });
  for (const [folder, path] of [
    ['.', FILE],
    ['web', '.'],
    ['web', 'tests'],
    ['web/tests', 'web.test.yaml'],
  ]) {
    const { code, stdout, stderr } = await keelson(['test', path], { cwd: join(cwd, folder) });
    assert.is(code, 0, stdout + stderr);
  }
});

test('the template that init starts passes its test', async () => {
  const cwd = scratch();
  await keelson(['init', 'shop', '--new-template', 'web'], { cwd });
  assert.match((await keelson(['test', '--strict'], { cwd })).stdout, '1 passed, 0 failed');
});

test('validate, render and review take neither tests nor snapshots for manifests', async () => {
  const object = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;
  const { path: cwd } = branchOf({
    'app/keelson.yaml': 'version: 1\nnamespace: a\ncomponents: {all: {manifests: [.]}}\n',
    'app/tests/real.test.yaml': object('real'),
    'web/values.yaml': '',
    'web/a.yaml.hbs': object('a'),
  });
  const cases = '- name: a\n  snapshot: true\n';
  writeFiles(cwd, { 'app/tests/values.test.yaml': cases, 'web/tests/values.test.yaml': cases });
  assert.is((await keelson(['test', 'web', '--update'], { cwd })).code, 0);
  assert.is((await keelson(['test', 'app/tests/values.test.yaml', '--update'], { cwd })).code, 0);
  writeFiles(cwd, { 'web/tests/empty.test.yaml': '' });

  const changed = ['--changed', 'app/tests/values.test.yaml', 'web/tests/snapshots/values/a.snap'];
  for (const args of [[], changed]) {
    const { report } = await keelsonJson(['validate', ...args], { cwd });
    assert.equal(report, { objects: 1, findings: [], skipped: [] });
  }
  assert.is((await keelson(['validate', 'web/tests/values.test.yaml'], { cwd })).code, 0);
  assert.is((await keelsonJson(['render', 'app'], { cwd })).report.items.length, 1);
  const { code, report } = await keelsonJson(['review', '--base', 'main', '--strict', '--no-cache'], { cwd });
  const changes = report.apps.flatMap((it) => it.changes).filter(({ action }) => action !== 'unchanged');
  assert.equal([code, changes, report.unreviewed], [0, [], []]);
});

test.run();
