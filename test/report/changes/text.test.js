import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { viewField } from '../../../src/report/changes/lines.ts';
import { changesText } from '../../../src/report/changes/text.ts';
import { painter } from '../../../src/report/style.ts';
import { makeCa } from '../../support/pki.js';
import {
  app,
  AWKWARD,
  change,
  downgrade,
  field,
  rejection,
  reportSaying,
  review,
  rollout,
  update,
} from '../../support/reports.js';
import { text } from '../../support/scratch.js';

const diff = (changes, skipped = []) => changesText({ apps: [app('shop', changes)], skipped }, painter(false), 'Diff');
const shown = (from, to) => viewField(field('x', from, to)).lines.map((line) => `${line.sign} ${line.text}`);
const numbered = (length, prefix = 'line') => Array.from({ length }, (_, index) => `${prefix} ${index}\n`).join('');

test('the end holds what was skipped, what blocks with its fix, and the summary', () => {
  assert.snapshot(
    diff([downgrade, rejection, change('Service', 'web', 'unchanged')], [{ reason: 'cannot list Widgets' }]),
    text`
      ! StatefulSet shop/db
          rejected: spec.serviceName is immutable
          spec.serviceName
            - db
            + db-headless
      ~ StatefulSet shop/controller  [restart, downgrade]
          downgrade (blocks): its version falls from 3.6 to 3.5
          metadata.labels[app.kubernetes.io/version]
            - "3.6"
            + "3.5"

      skipped: cannot list Widgets

      downgrade: StatefulSet shop/controller
        its version falls from 3.6 to 3.5
        help: if this is meant, pass \`--allow downgrade\`, or for a keelson app add to its keelson.yaml:
          allow:
            - {risk: downgrade, object: "StatefulSet/controller", to: "3.5"}

      rejected: StatefulSet shop/db
        spec.serviceName is immutable
        help: restore it, or run \`kubectl delete statefulset db --cascade=orphan\` first

      Diff: 0 to add, 1 to change, 0 to remove, 1 unchanged; 1 rejected, 1 blocking risk, 1 restart, 1 skipped.
    `,
  );
});

test('the allow entry reads back as it was', () => {
  for (const to of ['3.10', ...AWKWARD]) {
    const allow = { risk: 'downgrade', object: 'Role/a:b, c', to };
    const output = diff([{ ...downgrade, riskDetails: [{ ...downgrade.riskDetails[0], allow }] }]);
    assert.equal(parse(/^ +allow:\n.*/m.exec(output)[0]), { allow: [allow] });
  }
});

test('a change is told once, also where only the name differs', () => {
  assert.snapshot(
    diff([rollout('web'), rollout('api'), rollout('db', '1', '2')]),
    text`
      ~ 2 objects, each with its own <name>  [restart, upgrade]
        | Deployment shop/web
        | Deployment shop/api
          spec.template.spec.containers[name=<name>].image
            - <name>:2.3.0
            + <name>:2.4.0
      ~ Deployment shop/db  [restart, upgrade]
          spec.template.spec.containers[name=db].image
            - db:1
            + db:2

      Diff: 0 to add, 3 to change, 0 to remove, 0 unchanged; 3 restarts.
    `,
  );
});

test('a name that the same change holds by chance does not split it', () => {
  const output = diff(['web', 'api', 'db'].map((name) => update('ConfigMap', name, field('data.to', 'web', 'api'))));
  assert.match(output, /^~ 3 objects\n/);
  assert.is(output.match(/data\.to/g).length, 1);
});

test('a field that many objects share is told apart from their other changes, and none is lost', () => {
  const label = field('metadata.labels.chart', 'v1', 'v2');
  const others = [1, 2, 3, 4].map((size) => update('ConfigMap', `c${size}`, label, field('data.size', 0, size)));
  const output = diff([...others, update('Service', 'web', label)]);
  assert.match(output, /^~ 5 objects\n/);
  assert.is(output.match(/labels\.chart/g).length, 1);
  for (const size of [1, 2, 3, 4])
    assert.match(output, `~ ConfigMap shop/c${size}\n    data.size\n      - 0\n      + ${size}\n`);
});

test('every deleted object is named', () => {
  const output = diff(
    Array.from({ length: 30 }, (_, index) => change('Pod', `p${index}`, 'delete', { notes: ['gone'] })),
  );
  assert.is(output.match(/Pod shop\/p\d+/g).length, 30);
});

test('a review folds over apps, and lists them by outcome', () => {
  const output = changesText(review(200), painter(false));
  assert.match(output, '~ 200 objects in 200 apps');
  assert.match(output, 'failed: billing\n  values.yaml:3:1: replicas must be a number');
  assert.match(output, 'keelson.yaml, under environments.east');
  assert.match(output, '201 changed: cart, web-0, web-1, web-2, web-3, and 196 more\n');
  assert.match(output, /\nReview of 204 apps: .* 201 restarts, 1 skipped\.\n$/);
});

test('an error that many apps share is said once, with its fix', () => {
  const failed = (name) => {
    const finding = {
      severity: 'error',
      file: 'values.yaml',
      line: 3,
      column: 1,
      message: `${name} needs a port`,
      hint: 'set it',
    };
    return app(name, [], { error: `values.yaml:3:1: ${finding.message}`, findings: [finding] });
  };
  const output = changesText(
    { apps: Array.from({ length: 50 }, (_, index) => failed(`app-${index}`)), skipped: [] },
    painter(false),
  );
  assert.match(output, 'failed: and 42 more\n  <name> needs a port\n  at: values.yaml:3\n  help: set it\n');
  assert.is(output.match(/needs a port/g).length, 1);
});

test('a review has a table of the images that are replaced, added and removed', () => {
  const job = (action, image) =>
    change('Job', action, action, { content: { metadata: {}, spec: { containers: [{ image }] } } });
  const sidecar = update(
    'Pod',
    'db',
    field('spec.containers[name=log]', undefined, { image: `r.example.com:5000/log@sha256:${'a'.repeat(64)}` }),
  );
  const apps = [
    app('a', [rollout('web'), job('create', 'fresh'), sidecar]),
    app('b', [rollout('web'), job('delete', 'old:1')]),
  ];
  assert.match(
    changesText({ apps, skipped: [] }, painter(false)),
    text`
      IMAGE                   FROM   TO                   IN
      fresh                   -      latest               a
      old                     1      -                    b
      r.example.com:5000/log  -      sha256:aaaaaaaaaaaa  a
      web                     2.3.0  2.4.0                a, b
    `,
  );
});

test('what is left out is counted, and what blocks or brings a privilege is never left out', () => {
  const chart = field('spec.template.metadata.labels[helm.sh/chart]', 'a', 'b');
  const opened = change('StatefulSet', 'open', 'create', {
    risks: ['privilege'],
    riskDetails: [{ risk: 'privilege', message: 'it is privileged' }],
  });
  const changes = [
    rejection,
    downgrade,
    opened,
    update('StatefulSet', 'quiet', field('spec.replicas', 1, 2)),
    update('Service', 'labelled', chart, field('spec.ports[0].port', 1, 2)),
    update('Pod', 'web', chart, field('spec.ports', 1, 2), field('spec.portsMore', 1, 2)),
  ];
  const omit = ['StatefulSet', '*labels[helm.sh/chart]', 'Service:spec.ports', 'Pod:spec.ports', 'Job'];
  const output = changesText({ apps: [app('shop', changes)], skipped: [], omit }, painter(false), 'Diff');
  assert.equal(output.match(/(?<=^[!+~] \w+ shop\/)\w+/gm), ['db', 'open', 'controller', 'web']);
  assert.match(output, '~ Pod shop/web\n    spec.portsMore\n');
  assert.match(output, `Left out as asked: 1 object and 4 changed fields (${omit.slice(0, 4).join(', ')}).`);
});

test('text is compared by line, with a little context', () => {
  assert.equal(shown(numbered(20), numbered(20).replace('line 9', 'nine')), [
    '… 7 unchanged lines',
    '  line 7',
    '  line 8',
    '- line 9',
    '+ nine',
    '  line 10',
    '  line 11',
    '… 8 unchanged lines',
  ]);
});

test('a text with too many edits to align is shown as replaced', () => {
  const lines = shown(numbered(20_000), numbered(20_000, 'row'));
  assert.equal([lines.length, lines[19_999], lines[20_000]], [40_000, '- line 19999', '+ row 0']);
});

test('a long line is cut to what surrounds the difference', () => {
  const [long, near] = ['x'.repeat(5000), 'x'.repeat(40)];
  assert.equal(shown(`${long}1${long}`, `${long}2${long}`), [`- …${near}1${near}…`, `+ …${near}2${near}…`]);
});

for (const [from, to, expected] of [
  ['80', 80, ['- "80"', '+ 80']],
  ['true', true, ['- "true"', '+ true']],
  ['', null, ['- ""', '+ null']],
  ['a', 'a ', ['- a', '+ "a "']],
  ['a', 'a\n', ['- a', '+ "a\\n"']],
  ['a b', 'a\u00a0b', ['- a b', '+ a\\u00a0b']],
  ['a\nb', 'a \nb', ['- a', '+ a·', '  b']],
  ['a\n b', 'a\n\tb', ['  a', '-  b', '+ →b']],
  ['a\nb', 'a\r\nb', ['- a', '+ a\\r', '  b']],
  ['a\nb\n', 'a\nb', ['  a', '  b', '+ \\ no line break at the end']],
  ['a: 1\nb: 2', { a: 1, b: 2 }, ['- "a: 1\\nb: 2"', '+ a: 1', '+ b: 2']],
  ['a\n→', 'a\n\t', ['- "a\\n→"', '+ "a\\n\\t"']],
  [2n ** 60n, 2n ** 60n + 1n, ['- 1152921504606846976', '+ 1152921504606846977']],
]) {
  test(`two sides that look alike are told apart: ${expected.join(' ')}`, () =>
    assert.equal(shown(from, to), expected));
}

test('certificates are shown by subject and expiry, plain or in base64', () => {
  const [old, fresh] = ['/CN=old', '/CN=new'].map((subject) => makeCa({ subject }).cert);
  const line = (sign, name) => `${sign} certificate CN=${name}, expires \\d{4}-\\d\\d-\\d\\d, SHA-256 \\w{12}`;
  for (const encode of [String, btoa]) {
    assert.match(
      shown(encode(old), encode(old + fresh)).join('\n'),
      new RegExp(`^${line(' ', 'old')}\n${line('\\+', 'new')}$`),
    );
  }
  assert.match(shown(undefined, { caBundle: btoa(old) })[0], 'certificate CN=old');
  assert.is(viewField(field('x', old, `${old}\n`)).remark, 'the same certificates, written differently');
  assert.ok(shown(`${old}mode: a\n`, `${old}mode: b\n`).includes('+ mode: b'));
});

test('no text drives the terminal', () => {
  assert.not.match(changesText(reportSaying(AWKWARD.join('')), painter(false)), /(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
});

test('hooks that a sync only creates again take one line', () => {
  const message = 'it is a hook with the delete policy BeforeHookCreation, so it is deleted and created again';
  const recreated = { risks: ['recreate'], riskDetails: [{ risk: 'recreate', message, blocks: false }] };
  const changes = [
    change('Job', 'migrate', 'update', recreated),
    change('Job', 'seed', 'update', { ...recreated, fields: [field('spec.parallelism', 1, 2)] }),
  ];
  const printed = changesText({ apps: [app('web', changes)], skipped: [] }, painter(false));
  assert.match(printed, '1 unchanged hook is created again, as on every sync: Job/migrate.');
  assert.match(printed, '~ Job shop/seed');
  assert.not.match(printed, '~ Job shop/migrate');
  assert.match(printed, '1 to change, 0 to remove, 1 unchanged');
});

test.run();
