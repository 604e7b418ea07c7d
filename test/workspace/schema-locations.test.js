import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LAST_APPLIED } from '../../src/kube/last-applied.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { application, branchOf, reviewChange } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { crd, object } from '../support/validation.js';

const closed = (properties, more) => ({ type: 'object', properties, additionalProperties: false, ...more });
/** As kubeconform's converter writes it. */
const SCHEMA = {
  type: 'object',
  properties: {
    metadata: { type: 'object' },
    spec: closed(
      {
        size: { type: 'integer', maximum: 9 },
        mode: { type: 'string', default: 'fast', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] },
        port: { oneOf: [{ type: 'string' }, { type: 'integer' }] },
        note: { type: ['string', 'null'] },
        extra: closed({ a: { type: 'string' } }, { 'x-kubernetes-preserve-unknown-fields': true }),
        free: { type: 'object' },
      },
      { required: ['mode'] },
    ),
  },
};
const PATH_IN_CATALOG = 'example.com/widget_v1.json';
const TEMPLATE = '{{.Group}}/{{ .ResourceKind }}_{{.ResourceAPIVersion}}.json';
const widget = (spec, more) => object('example.com/v1', 'Widget', { spec, metadata: { namespace: 'shop' }, ...more });
const messagesOf = ({ findings }) => findings.map(({ message }) => message).join('\n');
const reasonsOf = ({ skipped }) => skipped.map(({ reason }) => reason).join('\n');

async function validate(files, flags, env) {
  const cwd = scratch({ 'w.json': widget({ size: 10 }), ...files });
  return (await keelsonJson(['validate', 'w.json', ...flags], { cwd, env })).report;
}

/** A catalog on loopback. `reply` gives the status and body for a path. */
async function catalogServer(
  reply = (path) => (path === `/${PATH_IN_CATALOG}` ? [200, JSON.stringify(SCHEMA)] : [404]),
) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    const [status, body] = reply(url);
    response.writeHead(status).end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const env = { PATH: process.env.PATH, KEELSON_CACHE_DIR: scratch() };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, env };
}

test("reads each of kubeconform's layouts, and names the schema in its verdict", async () => {
  for (const [location, file] of [
    ['schemas', PATH_IN_CATALOG],
    ['schemas', 'widget_v1.json'],
    ['schemas/', 'master-standalone-strict/widget-example-v1.json'],
    ['schemas', 'v1.33.2-standalone/widget-example-v1.json'],
    [`schemas/${TEMPLATE}`, PATH_IN_CATALOG],
    ['schemas/crd-{{.ResourceKind}}{{.KindSuffix}}.json', 'crd-widget-example-v1.json'],
  ]) {
    const flags = ['--schema-location', 'default', '--schema-location', location, '--kube-version', '1.33.2'];
    const report = await validate({ [`schemas/${file}`]: `\ufeff${JSON.stringify(SCHEMA)}` }, flags);
    assert.match(messagesOf(report), `(by the schema in schemas/${file})`);
    assert.equal(report.assumptions, [`the CRD of Widget matches the schema in schemas/${file}`]);
    assert.equal(report.skipped, []);
  }
});

test('takes what the CRD would take, and refuses unknown fields', async () => {
  const fieldsOf = async (value) =>
    (await validate({ 'w.json': value, 's/widget_v1.json': SCHEMA }, ['--schema-location', 's'])).findings.map(
      ({ field }) => field,
    );
  const spec = { size: null, port: 80, note: null, extra: { b: 1 }, free: { c: 1 } };
  assert.equal(await fieldsOf(widget(spec, { status: { d: 1 } })), []);
  assert.equal(await fieldsOf(widget({ sise: 1 }, { spce: {} })), ['spec.sise', 'spce']);
});

test('a real CRD outranks a catalog, even for a version that it does not serve', async () => {
  const judge = (version) =>
    validate({ 's/widget_v1.json': SCHEMA, 'crd.json': crd('Widget', { size: { type: 'integer' } }, { version }) }, [
      '--schema-location=s',
      '--crds=crd.json',
    ]);
  assert.equal(await judge({}), { objects: 1, findings: [], skipped: [] });
  assert.is(messagesOf(await judge({ name: 'v2' })), 'the CRD of Widget does not serve example.com/v1');
});

test('a CRD in a folder outranks the schemas of every location', async () => {
  const files = { 's/widget_v1.json': SCHEMA, 't/a/crds.yaml': crd('Widget', { size: { type: 'string' } }) };
  const report = await validate(files, ['--schema-location=s', '--schema-location=t']);
  assert.match(messagesOf(report), /^size must be a string.*by the schema in t\/a\/crds.yaml\)$/);
});

test('a skip says how to get a schema, or what is wrong with the one that is there', async () => {
  assert.match(reasonsOf(await validate({}, [])), /no schema for example.com\/v1; .*--crds.*--schema-location/);
  const reasonFor = async (content) =>
    reasonsOf(await validate({ 's/widget_v1.json': content }, ['--schema-location=s']));
  assert.match(await reasonFor('<html>'), 's/widget_v1.json is not a JSON Schema');
  assert.match(await reasonFor({ properties: { spec: { $ref: 'other.json' } } }), 'has a $ref');
});

test('refuses a location that is mistyped, and a folder outside the repository', async () => {
  const fails = async (files, flags, pattern) => {
    const { code, stdout, stderr } = await keelson(['validate', 'w.json', ...flags], {
      cwd: branchOf({ 'w.json': widget({}), ...files }).path,
    });
    assert.is.not(code, 0);
    assert.match(stdout + stderr, pattern);
  };
  await fails({}, ['--schema-location=nowhere'], 'cannot read nowhere');
  await fails({}, [`--schema-location=nowhere/${TEMPLATE}`], 'cannot read nowhere');
  await fails({}, ['--schema-location={{.ResourceKnd}}.json'], 'did you mean .ResourceKind');
  await fails({ 'keelson.repo.yaml': 'version: 1\nschemas: ../other' }, [], 'outside the repository');
  await fails({ 'keelson.repo.yaml': 'version: 1\nschemas: https://127.0.0.1:1' }, [], 'there is no folder');
});

test('downloads a schema once, remembers what a catalog lacks, and shows no login', async () => {
  const { url, requests, env } = await catalogServer();
  const others = [object('example.com/v1', 'Gadget'), object('example.com/v1', '../Gadget'), object('v1', 'ConfigMap')];
  const files = { 'w.json': { apiVersion: 'v1', kind: 'List', items: [widget({ size: 10 }), ...others] } };
  const flags = [`--schema-location=${url.replace('//', '//me:hunter2@')}/${TEMPLATE}`];
  const first = await validate(files, flags, env);
  assert.match(messagesOf(first), `by the schema in ${url}/${PATH_IN_CATALOG}`);
  assert.not.match(JSON.stringify(first), 'hunter2');
  assert.equal(await validate(files, flags, env), first);
  assert.equal(requests, [`/${PATH_IN_CATALOG}`, '/example.com/gadget_v1.json']);
});

test('a failed download is named and not kept, and the next location is tried', async () => {
  const { url, requests, env } = await catalogServer(() => [503]);
  assert.match(reasonsOf(await validate({}, [`--schema-location=${url}`], env)), /cannot download .*503/);
  const report = await validate(
    { 's/widget_v1.json': SCHEMA },
    [`--schema-location=${url}`, '--schema-location=s'],
    env,
  );
  assert.match(messagesOf(report), 'by the schema in s/');
  assert.is(requests.length, 2);
});

test('diff judges an update as the server would', async () => {
  const stored = widget({ size: 10, mode: 'fast' });
  const live = { ...stored, metadata: { ...stored.metadata, annotations: { [LAST_APPLIED]: JSON.stringify(stored) } } };
  const changeTo = async (spec) => {
    const files = { 'keelson.repo.yaml': 'version: 1\nschemas: s', 's/widget_v1.json': SCHEMA };
    const { path } = branchOf({ ...files, 'w.json': widget({ ...stored.spec, ...spec }), 'live.json': live });
    const { report } = await keelsonJson(['diff', 'w.json', '--live', 'live.json'], { cwd: path });
    assert.is(report.assumptions.length, 1);
    return report.changes[0];
  };
  assert.is((await changeTo({ port: 80 })).action, 'update');
  assert.match((await changeTo({ size: 11 })).reason, 'by the schema in s/widget_v1.json');
  assert.match((await changeTo({ mode: 'slow' })).reason, 'self == oldSelf');
});

const DEPLOYED = { 'argo/web.json': application('web', { path: 'web' }), 'web/w.json': widget({ size: 1 }) };
const TOO_LARGE = { 'web/w.json': widget({ size: 10 }) };

test("review uses the repository's folder, or a URL unless it is offline", async () => {
  const folder = { 'keelson.repo.yaml': 'version: 1\nschemas: s', [`s/${PATH_IN_CATALOG}`]: SCHEMA };
  const { url, requests } = await catalogServer();
  for (const [files, ...flags] of [[folder], [{}, `--schema-location=${url}`]]) {
    const { code, apps, assumptions } = await reviewChange({ ...DEPLOYED, ...files }, TOO_LARGE, ...flags);
    assert.is(code, 3);
    assert.match(messagesOf(apps[0]), 'by the schema in');
    assert.match(assumptions.at(-1), PATH_IN_CATALOG);
  }
  const offline = await reviewChange(DEPLOYED, TOO_LARGE, `--schema-location=${url}`, '--offline');
  assert.match(reasonsOf(offline), '--offline');
  assert.is(requests.length, 1);
});

test('apps validate uses a catalog, and no render does', async () => {
  const { url, requests, env } = await catalogServer();
  const { path: cwd } = branchOf({ ...DEPLOYED, ...TOO_LARGE });
  const { render } = await import('../../src/index.ts');
  await render({ cwd, path: 'web', schemaLocation: [url], variables: env });
  assert.equal(requests, []);
  const { code, report } = await keelsonJson(['apps', 'validate', `--schema-location=${url}`], { cwd, env });
  assert.is(code, 1);
  assert.match(messagesOf(report), `by the schema in ${url}`);
});

test.run();
