import { isCelError, isCelList, isCelMap } from '@bufbuild/cel';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { compile } from '../../src/cel/program.ts';
import { loadRuleChecker } from '../../src/cel/rules.ts';
import { canonicalQuantity, parseQuantity } from '../../src/kube/quantity.ts';
import { compileSchema } from '../../src/schema/json-schema.ts';
import { FAILING, GENERATED, TRUE } from '../support/cel-cases.js';
import { clusterSuite, eventually } from '../support/cluster.js';

const text = (format) => ({ type: 'string', maxLength: 64, format });
const integer = { type: 'integer' };
const list = (items, more) => ({ type: 'array', maxItems: 8, items, ...more });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const ruled = (schema, rule, more) => ({ ...schema, 'x-kubernetes-validations': [{ rule, ...more }] });
const set = list(integer, { 'x-kubernetes-list-type': 'set' });
const byName = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };

/** A schema, then values. Each is created, and the first is updated to each. */
const CASES = [
  [ruled(integer, 'self / 2 == 1'), 3, 4],
  [ruled({ type: 'number' }, 'self / 2.0 == 1.5'), 3, 2],
  [ruled({ 'x-kubernetes-int-or-string': true }, "type(self) == int ? self < 5 : self == '5%'"), 1, 7, '5%', '6%'],
  [ruled(text('duration'), "self < duration('25h')"), '1h30m', '1d', '2 days', 'soon'],
  [ruled(text('date-time'), 'self.getFullYear() == 2030'), '2030-01-01T00:00:00Z', '2030-01-01T00:00:00+01:00', '2030'],
  [ruled(text('byte'), 'size(self) == 2'), 'YWI=', 'YWJj', 'YWI'],
  [
    ruled(object({ 'a-b': integer, namespace: integer }), 'self.a__dash__b < self.__namespace__'),
    { 'a-b': 1, namespace: 2 },
    { 'a-b': 2, namespace: 2 },
    {},
  ],
  [ruled(object({ a: { ...integer, nullable: true } }), 'has(self.a)'), { a: 1 }, { a: null }],
  [ruled(object({ a: object({ b: integer }) }), 'self.?a.b.orValue(1) == 1'), {}, { a: {} }, { a: { b: 2 } }],
  [ruled(object({ a: object({ b: integer }) }), 'has(self.?a.b)'), { a: { b: 1 } }, { a: {} }, {}],
  [ruled(object({ a: object({ b: integer }) }), 'self.a.?b == optional.none()'), { a: {} }, { a: { b: 1 } }, {}],
  [
    ruled(object({ 'a-b': text(), c: text() }), "self.?a__dash__b.or(self.?c).orValue('') == '.?'"),
    { c: '.?' },
    { 'a-b': '.?' },
    {},
  ],
  [ruled(list(integer), 'self[?self.size() - 2].orValue(5) == 5'), [], [5, 1], [1, 5]],
  [ruled({ type: 'object', additionalProperties: integer }, "self[?'a-b'].hasValue()"), { 'a-b': 0 }, { a: 0 }],
  [ruled(object({ a: integer }), 'oldSelf.a.orValue(1) == self.a', { optionalOldSelf: true }), { a: 1 }, { a: 2 }],
  [ruled(object({ a: integer }), 'oldSelf.?a.orValue(1) == self.a', { optionalOldSelf: true }), { a: 1 }, { a: 2 }],
  [ruled(set, 'size(self + [2, 3]) == 3'), [1, 2], [2, 1], [1, 4]],
  [
    ruled(
      list(object({ name: text(), size: integer }, { required: ['name'] }), byName),
      '(oldSelf + self).map(it, it.size) == [2]',
    ),
    [{ name: 'a', size: 1 }],
    [{ name: 'a', size: 2 }],
    [{ name: 'b', size: 2 }],
  ],
  [ruled(set, 'self == [1, 2]'), [1, 2], [2, 1], [1, 3]],
  [
    ruled(list(integer), 'self.isSorted() && self.sum() < 9 && self.min() > 0 && self.indexOf(2) == 1'),
    [1, 2],
    [1, 2, 1],
    [1, 2, 7],
    [],
  ],
  [ruled(list(integer), 'sets.contains([1, 2], self) && self.filter(x, x > 1).size() == 1'), [2], [1], [2, 3]],
  [ruled(text(), "self.lowerAscii().split('-')[1].matches('^b+$')"), 'a-B', 'a-c', 'a'],
  [ruled(text(), "quantity(self).add(1).isLessThan(quantity('1Ki'))"), '1k', '1023', '1KB'],
  [
    ruled(text(), "isURL(self) && url(self).getPort() == '80' && url(self).getHostname() == '::1'"),
    'http://[::1]:80/a',
    'http://[::1]',
    'a b',
  ],
  [
    ruled(text(), "isIP(self) && ip.isCanonical(self) && cidr('fd00::/8').containsIP(self) && ip(self).family() == 6"),
    'fd00::1',
    'fd00::01',
    'fe00::1',
    '10.0.0.01',
  ],
  [
    ruled(text(), 'ip(self).isGlobalUnicast()'),
    '10.0.0.1',
    '127.0.0.1',
    '224.0.0.1',
    '255.255.255.255',
    'fe80::1',
    '::',
    '::ffff:10.0.0.1',
  ],
  [
    ruled(text(), "isCIDR(self) && cidr(self) == cidr(self).masked() && cidr('10.0.0.0/8').containsCIDR(self)"),
    '10.1.0.0/16',
    '10.1.0.1/16',
    '10.0.0.0/7',
    '10',
  ],
  [
    ruled(text(), "string(cidr(self).ip()) == '10.0.0.1' && cidr(self).prefixLength() == 8"),
    '10.0.0.1/8',
    '10.0.0.1/9',
  ],
  [
    ruled(text(), "semver(self).isGreaterThan(semver('1.2.0-beta2')) && semver(self).minor() == 2"),
    '1.2.0',
    '1.2.0-beta10',
    '1.2.0-beta2.1',
    '1.2.0-9',
    'v1.2.0',
    '1.3.0',
  ],
  [ruled(text(), '!format.dns1123Label().validate(self).hasValue()'), 'a-b', 'a.b', 'A'],
  [ruled(integer, 'self >= oldSelf'), 2, 1, 3],
  [ruled(integer, 'oldSelf.hasValue() ? self > oldSelf.value() : self == 1', { optionalOldSelf: true }), 1, 0, 2],
  [
    list(object({ name: text(), size: ruled(integer, 'self == oldSelf') }, { required: ['name'] }), byName),
    [{ name: 'a', size: 1 }],
    [
      { name: 'b', size: 2 },
      { name: 'a', size: 1 },
    ],
    [{ name: 'a', size: 2 }],
  ],
  [{ ...integer, format: 'int32' }, 1, 2 ** 31],
  [text('hostname'), 'a.example', 'a-b', 'my-host', '-a', 'a.b1'],
  [text('ipv4'), '127.0.0.1', '127.0.0.01', '127.0.0', '::1'],
  [text('cidr'), '127.0.0.1/8', '127.0.0.0/33', '::1/128'],
  [text('uri'), '/a', 'a', 'a:b', 'http://a b', '/%zz'],
  [text('date'), '2028-02-29', '2030-02-29'],
];

const schema = object({ spec: object(Object.fromEntries(CASES.map(([field], index) => [`f${index}`, field]))) });
const PROBES = '/apis/test.example/v1/probes';
const probe = (metadata, spec) => ({ apiVersion: 'test.example/v1', kind: 'Probe', metadata, spec });

/** Serves a kind with this schema, and returns its path. */
async function define({ request }, kind, openAPIV3Schema) {
  const plural = `${kind.toLowerCase()}s`;
  const { status, body } = await request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `${plural}.test.example` },
    spec: {
      group: 'test.example',
      scope: 'Cluster',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  });
  assert.is(status, 201, body.message);
  const path = `/apis/test.example/v1/${plural}`;
  await eventually(`${plural} are served`, async () => (await request('GET', path)).status === 200);
  return path;
}

/** A server evaluates the functions of its own release in a stored rule, but takes new rules with them a release later. */
async function editStoredCrd({ etcdUrl }, plural, edit) {
  const key = btoa(`/registry/apiextensions.k8s.io/customresourcedefinitions/${plural}.test.example`);
  const send = async (verb, body) =>
    (await fetch(`${etcdUrl}/v3/kv/${verb}`, { method: 'POST', body: JSON.stringify(body) })).json();
  const stored = JSON.parse(Buffer.from((await send('range', { key })).kvs[0].value, 'base64'));
  edit(stored.spec);
  await send('put', { key, value: Buffer.from(JSON.stringify(stored)).toString('base64') });
}

/** Whether each expression is true, false or an error, to the server and to keelson. */
async function outcomesOf(cluster, kind, expressions) {
  const fields = (value) => Object.fromEntries(expressions.map((it, index) => [`e${index}`, value(it)]));
  const rules = object({ spec: object(fields((it) => ruled(integer, it, { message: 'is false' }))) });
  const path = await define(cluster, kind, object({}));
  await editStoredCrd(cluster, `${kind.toLowerCase()}s`, (spec) => (spec.validation.openAPIV3Schema = rules));
  const value = {
    ...probe(
      { name: 'a' },
      fields(() => 1),
    ),
    kind,
  };
  const causes = await eventually('the rules are in force', async () => {
    const { body } = await cluster.request('POST', `${path}?dryRun=All`, value);
    return body.details?.causes;
  });
  const { problems, skipped } = (await loadRuleChecker(rules))(value);
  const outcome = (complaint) => {
    if (!complaint) return 'true';
    if (/compile error|not checked/.test(complaint)) return complaint;
    return /(?<!evaluating rule: )is false$/.test(complaint) ? 'false' : 'error';
  };
  return expressions.map((expression, index) => {
    const ours = [...problems, ...skipped].find((it) => it.path[1] === `e${index}`);
    const theirs = causes.find((it) => it.field === `spec.e${index}`);
    return { expression, server: outcome(theirs?.message), keelson: outcome(ours?.message ?? ours?.reason) };
  });
}

const test = clusterSuite('schemas and rules, judged by the server', (cluster) => define(cluster, 'Probe', schema));

test("each function of Kubernetes' library gives the server's result", async ({ cluster }) => {
  const outcomes = await outcomesOf(cluster, 'Fact', [...TRUE, ...FAILING]);
  const wrong = outcomes.filter(({ expression, server, keelson }) => {
    const expected = TRUE.includes(expression) ? 'true' : 'error';
    return server !== expected || keelson !== expected;
  });
  assert.equal(wrong, []);
});

test('generated patterns, URLs, names, versions and quantities give the same results', async ({ cluster }) => {
  const expressions = GENERATED.flatMap(([parts, expressionOf]) =>
    fc.sample(fc.tuple(...parts.map((part) => fc.constantFrom(...part))), { seed: 1, numRuns: 150 }).map(expressionOf),
  );
  // The server is asked whether keelson's result is its own.
  const claims = [...new Set(expressions)].map((expression) => {
    const result = compile(expression).run({}, { left: Infinity });
    return isCelError(result) ? `size([${expression}]) == 1` : `${expression} == ${asLiteral(result)}`;
  });
  const outcomes = await outcomesOf(cluster, 'Claim', claims);
  assert.equal(
    outcomes.filter(({ server, keelson }) => server !== keelson || server === 'false'),
    [],
  );
  assert.ok(outcomes.filter(({ server }) => server === 'true').length > claims.length / 2);
});

function asLiteral(value) {
  if (isCelList(value)) return `[${Array.from(value, asLiteral).join()}]`;
  if (isCelMap(value)) return `{${Array.from(value, (entry) => entry.map(asLiteral).join(':')).join()}}`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

test('creates and updates get the verdict of the server', async ({ cluster: { request } }) => {
  const [checkSchema, checkRules] = await Promise.all([compileSchema(schema), loadRuleChecker(schema)]);
  const disagreements = [];
  function compare({ status, body }, value, old) {
    assert.ok([200, 201, 422].includes(status), body.message);
    const { problems, skipped } =
      checkSchema(value).length > 0 ? { problems: checkSchema(value), skipped: [] } : checkRules(value, old);
    if (skipped.length > 0 || problems.length > 0 !== (status === 422)) {
      disagreements.push(JSON.stringify([value.spec, old?.spec, body.message, problems, skipped]));
    }
  }
  for (const [index, [, ...values]] of CASES.entries()) {
    const name = `f${index}`;
    const { body: old } = await request('POST', PROBES, probe({ name }, { [name]: values[0] }));
    for (const value of values) {
      const created = probe({ name: 'new' }, { [name]: value });
      compare(await request('POST', `${PROBES}?dryRun=All`, created), created);
      const updated = probe(old.metadata, created.spec);
      compare(await request('PUT', `${PROBES}/${name}?dryRun=All`, updated), updated, old);
    }
  }
  assert.equal(disagreements, []);
});

test('quantities are refused and stored as by the server', async ({ cluster: { request } }) => {
  const parts = [
    ['', '', '+', '-'],
    ['', '0', '1', '08', '1000', '1024', '12345678901234567890'],
    ['', '', '.', '.5', '.500', '.0000000001'],
    ['', 'n', 'm', 'k', 'E', 'Ki', 'Gi', 'Ei', 'e3', 'E-2', 'e+4', 'K', 'MB', ' '],
  ];
  const texts = fc.sample(fc.tuple(...parts.map((part) => fc.constantFrom(...part))), { seed: 1, numRuns: 300 });
  const disagreements = [];
  for (const sizeLimit of texts.map((it) => it.join(''))) {
    // An ephemeral volume's limit is not rounded, as a container's resources are.
    const spec = { containers: [{ name: 'a', image: 'a' }], volumes: [{ name: 'a', emptyDir: { sizeLimit } }] };
    const { status, body } = await request('POST', '/api/v1/namespaces/default/podtemplates?dryRun=All', {
      metadata: { name: 'a' },
      template: { spec },
    });
    const quantity = parseQuantity(sizeLimit);
    const ours = quantity && (quantity.coefficient < 0n ? 'negative' : canonicalQuantity(quantity));
    const theirs = status === 422 ? 'negative' : body.template?.spec.volumes[0].emptyDir.sizeLimit;
    if (ours !== theirs) disagreements.push(`${sizeLimit}: ${ours}, not ${theirs}`);
  }
  assert.equal(disagreements, []);
});

test.run();
