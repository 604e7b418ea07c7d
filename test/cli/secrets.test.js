// One secret at a time: each way of rendering, copying and mistyping it. test/secrets/leaks.test.js combines them.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render } from '../../src/index.ts';
import { Masker } from '../../src/secrets/masker.ts';
import { keelson } from '../support/cli.js';
import { branchOf } from '../support/review.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { anySecret, base64, leakIn, MARK, word } from '../support/secrets.js';

const quoted = JSON.stringify;

const FORMATS = { validate: ['text', 'sarif', 'junit', 'github'], diff: ['text', 'markdown', 'html'] };
FORMATS.review = FORMATS.diff;

const turns = { validate: 0, diff: 0, review: 0 };

/** JSON holds all that the other formats are made from, so they take turns beside it. */
async function expectDiscreet(cwd, command, ...args) {
  for (const format of ['json', FORMATS[command][turns[command]++ % FORMATS[command].length]]) {
    const { stdout, stderr } = await keelson([command, ...args, '-o', format], {
      cwd,
      env: { KEELSON_DEBUG: '1', PATH: process.env.PATH },
    });
    assert.not.match(stderr, /internal error|error: (option|unknown option)/);
    const leak = leakIn(stdout + stderr);
    assert.is(leak, undefined, `${command} -o ${format} leaks ${leak}`);
  }
}

const SCHEMA = `properties:
  pw: {type: string, writeOnly: true}
  size: {type: integer, default: 1}
  db: {properties: {user: {type: string}, pw: {type: string, writeOnly: true}}}
`;
const app = (component) => `version: 1\nnamespace: shop\ncomponents:\n  web:${component}\n`;
const appWith = (values) => app(`\n    template: ./t\n    values:${values}`);
const object = (kind, rest) => `---\napiVersion: v1\nkind: ${kind}\nmetadata: {name: a, namespace: shop}\n${rest}\n`;
const pod = (container) => object('Pod', `spec:\n  containers:\n    - name: a\n      image: a:1\n${container}`);
const ifSet = (text) => `{{#if values.pw}}\n${text}\n{{/if}}`;

const TEMPLATES = [
  object('Secret', `stringData:\n  a: b\n${ifSet('  login: {{values.pw}}')}`),
  object('ConfigMap', `data:\n  a: b\n${ifSet('  login: {{values.pw}}')}`),
  object('ConfigMap', `data:\n  a: b\n{{#with values.pw}}\n  login: {{toBase64 (text "u:" this)}}\n{{/with}}`),
  object('ConfigMap', `immutable: true\ndata:\n  a: b\n${ifSet('  login: {{upper values.pw}}')}`),
  pod(`      env:\n        - {name: A, value: b}\n${ifSet('        - name: LOGIN\n          value: {{values.pw}}')}`),
  pod(`      args:\n        - run\n${ifSet('        - --login\n        - {{values.pw}}')}`),
  pod(`      args:\n        - run\n${ifSet('        - --login={{values.pw}}')}`),
  pod(ifSet('      imagePullPolicy: {{values.pw}}')),
  pod(ifSet('      ports: [{containerPort: 80, name: {{values.pw}} }]')),
  `${ifSet('{{fail "bad " values.pw}}')}\n${object('ConfigMap', '')}`,
];

/** Every case runs, each with secrets of its own. */
function forEach(cases, secret, check) {
  const secrets = fc.sample(secret, { seed: 13, numRuns: cases.length * 2 });
  return cases.reduce(async (previous, it, index) => {
    await previous;
    await check(it, secrets[2 * index], secrets[2 * index + 1]).catch((error) => {
      error.message += `\nin ${typeof it === 'function' ? quoted(it('SECRET')) : it}`;
      throw error;
    });
  }, undefined);
}

function asApplied(it) {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': quoted(it) };
  return quoted({ ...it, metadata: { ...it.metadata, annotations } });
}

async function changeWriteOnly(template, old, fresh) {
  const files = {
    't/values.schema.yaml': SCHEMA,
    't/a.yaml.hbs': template,
    'keelson.yaml': appWith(`\n      pw: ${quoted(old)}`),
  };
  const { path } = branchOf(files);
  const objects = await render({ cwd: path, validate: false }).then(
    (it) => it.objects,
    () => [],
  );
  const live = `${scratch({ 'live.yaml': objects.map(asApplied).join('\n---\n') || object('Service', '') })}/live.yaml`;
  for (const values of [`\n      pw: ${quoted(fresh)}`, ' {size: 2}']) {
    writeFiles(path, { 'keelson.yaml': appWith(values) });
    await expectDiscreet(path, 'validate');
    await expectDiscreet(path, 'diff', '--live', live);
    await expectDiscreet(path, 'review', '--base', 'main');
  }
}

test('a writeOnly value that is changed or removed is hidden on both sides', () =>
  forEach(TEMPLATES, anySecret, changeWriteOnly));

const withCopy = (fields, copy) => object('Secret', fields) + object('ConfigMap', `data: {copy: ${quoted(copy)}}`);
const MANIFESTS = [
  (it) => withCopy(`stringData: {a: ${quoted(it)}}`, `before ${it} after`),
  (it) => withCopy(`data: {a: ${base64(it)}}`, quoted({ it })),
  (it) => withCopy(`data: {a: ${base64(it)}}`, `Basic ${base64(`user:${it}`)}`),
  (it) => withCopy(`immutable: true\ndata: {a: ${quoted(it)}}`, it),
  (it) =>
    object('Secret', `stringData: {a: ${quoted(it)}}`) +
    pod(`      workingDir: [${quoted(it)}]\n      restartPolicy: ${quoted(it)}`),
  (it) => object('ConfigMap', `data: {url: ${quoted(`db://app:${it.replaceAll('\n', '')}@db/a`)}}`),
  (it) => object('ConfigMap', `binaryData: {url: ${base64(`db://app:${it.replaceAll('\n', '')}@db/a`)}}`),
  (it) =>
    object('ConfigMap', `data: {key: ${quoted(`-----BEGIN PRIVATE KEY-----\n${it}\n-----END PRIVATE KEY-----`)}}`),
  (it) => object('ConfigMap', `data: {key: ${base64(`-----BEGIN RSA PRIVATE KEY-----\n${it}\n`)}}`),
];

test('a secret in a manifest is hidden wherever it is repeated', () =>
  forEach(MANIFESTS, anySecret, async (manifest, old, fresh) => {
    const { path } = branchOf({ 'keelson.yaml': app(' {manifests: [a.yaml]}'), 'a.yaml': manifest(old) });
    writeFiles(path, { 'a.yaml': manifest(fresh) });
    await expectDiscreet(path, 'validate');
    await expectDiscreet(path, 'diff', '--live', `${scratch({ 'live.yaml': manifest(old) })}/live.yaml`);
    await expectDiscreet(path, 'review', '--base', 'main');
  }));

const SLIPS = [
  'pw:S',
  'pw S',
  'pw=S',
  'pw = S',
  'pw; S',
  'pw:: S',
  'pw :S',
  'wp: S',
  'S',
  '- pw: S',
  '- S',
  'pw: "S',
  "pw: S'",
]
  .concat([
    'pw: S: S',
    'pw:S: S',
    'pw: S,S',
    'pw: *S',
    'pw: !S',
    'pw: |S',
    'pw: @S',
    'pw: [S',
    'pw: {S}',
    'pw: [S]',
    '\tpw: S',
    'pw: "S\\q"',
  ])
  .concat(['pw: S, pw: S', '"pw:S"', 'pw:"S"', 'pw: {$file: a, S}']);
const PLACES = [
  (it) => ({ 'keelson.yaml': appWith(`\n      ${it}`) }),
  (it) => ({ 'keelson.yaml': appWith(`\n      size: 2\n      ${it}`) }),
  (it) => ({ 'keelson.yaml': appWith(`\n      db:\n        ${it}`) }),
  (it) => ({ 'keelson.yaml': appWith(`\n    ${it}`) }),
  (it) => ({ 'keelson.yaml': appWith(` ${it}`) }),
  (it) => ({ 'keelson.yaml': appWith(` {size: x, ${it}}`) }),
  (it) => ({ 'keelson.yaml': app(` {template: ./t, enabled: 3, values: {${it}}}`) }),
  (it) => ({
    'keelson.yaml': `${appWith(' {}')}environments:\n  prod:\n    components:\n      web:\n        values:\n          ${it}\n`,
  }),
  (it) => ({ 'values.yaml': `web:\n  ${it}\n` }),
  (it) => ({ 'a.yaml': object('Secret', `stringData:\n  ${it}`) }),
  (it) => ({ 'a.yaml': object('Secret', `data:\n  ${it}`) }),
  (it) => ({ 'a.yaml': object('Secret', `stringData:\n${it}`) }),
  (it) => ({ 'a.yaml': object('Secret', `stringData: {${it}}`) }),
  (it) => ({ 'a.yaml': `{apiVersion: v1, kind: Secrte, metadata: {name: A}, stringData: {${it}}}` }),
];

for (const place of PLACES) {
  test(`a mistyped secret is hidden in ${quoted(Object.values(place('…'))[0].slice(-50))}`, async () => {
    const words = fc.sample(word, { seed: 13, numRuns: SLIPS.length });
    const cwd = scratch({
      't/values.schema.yaml': SCHEMA,
      't/a.yaml.hbs': TEMPLATES[0],
      'keelson.yaml': appWith(' {}'),
      'live.json': object('Secret', ''),
    });
    const leaks = [];
    for (const [index, slip] of SLIPS.entries()) {
      const files = place(slip.replaceAll('S', words[index]));
      writeFiles(cwd, files);
      const args = files['a.yaml'] ? ['a.yaml'] : files['values.yaml'] ? ['--values', 'values.yaml'] : [];
      const runs = [
        ['validate', ...args],
        ...(files['a.yaml'] ? [['diff', ...args, '--live', 'live.json', '-o', 'json']] : []),
      ];
      for (const run of runs) {
        const { stdout, stderr } = await keelson(run, { cwd });
        const leak = leakIn(stdout + stderr);
        if (leak) leaks.push(`${slip}: ${leak}`);
      }
    }
    assert.equal(leaks, []);
  });
}

for (const [method, broken] of Object.entries({ text: (text) => text, namesWriteOnly: () => false })) {
  test(`the search finds a leak once the masker's ${method} does nothing`, async () => {
    const original = Masker.prototype[method];
    Masker.prototype[method] = broken;
    const outcome = await changeWriteOnly(TEMPLATES[1], `${MARK}-old`, `${MARK}-new`).catch(({ message }) => message);
    Masker.prototype[method] = original;
    assert.match(outcome, 'leaks');
  });
}

test.run();
