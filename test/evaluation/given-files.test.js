import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelsonJson } from '../support/cli.js';
import { configMap } from '../support/review.js';
import { scratch, text } from '../support/scratch.js';

/** What a cluster adds to an object. */
const DUMPED =
  'uid: 0b0e7c0e-6b0a-4b0e-9d0e-0b0e7c0e6b0a, resourceVersion: "7", creationTimestamp: "2024-01-01T00:00:00Z"';
const NAMESPACE = text`
  apiVersion: v1
  kind: Namespace
  metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}, ${DUMPED}}
  status: {phase: Active}
`;
const POLICY = text`
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: a, ${DUMPED}}
  spec:
    matchConstraints:
      resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    validations: [{expression: "true"}]
  ---
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: a}
  spec: {policyName: a, validationActions: [Deny]}
`;
const CRD = text`
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com, ${DUMPED}}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema: {type: object, required: [size], properties: {size: {type: integer}}}
  status: {storedVersions: [v1], acceptedNames: {kind: Widget, plural: widgets}, conditions: null}
`;
const WIDGET = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nsize: 1\n';

async function reasons(args, flag, given) {
  const objects = flag === '--crds' ? WIDGET : configMap('a');
  const cwd = scratch({ 'a.yaml': objects, 'live.yaml': configMap('b'), 'given.yaml': given });
  const { report } = await keelsonJson([...args, 'a.yaml', flag, 'given.yaml'], { cwd });
  return report.skipped.filter(({ file }) => file === 'given.yaml').map(({ reason }) => reason);
}

for (const [flag, sound, right, wrong] of [
  ['--policies', NAMESPACE, 'restricted', 'restriced'],
  ['--policies', POLICY, 'CREATE', 'create'],
  ['--crds', CRD, 'required', 'requried'],
  ['--crds', CRD, 'integer', 'int'],
]) {
  for (const args of [['validate'], ['diff', '--live', 'live.yaml']]) {
    test(`${args[0]} names a ${flag} file with ${wrong} for ${right}`, async () => {
      assert.equal(await reasons(args, flag, `${sound}---\n${sound}`), []);
      const [reason] = await reasons(args, flag, sound.replace(right, wrong));
      assert.match(reason ?? '', /^line \d+ may not have the effect that is meant/);
    });
  }
}

for (const [args, flag, sound] of [
  [['validate'], '--policies', NAMESPACE],
  [['validate'], '--crds', CRD],
  [['diff'], '--live', NAMESPACE],
]) {
  test(`a ${flag} file that was joined without --- is named`, async () => {
    assert.match((await reasons(args, flag, sound + sound)).join(), /^a part of it is lost: in line \d+, the key/);
  });
}

test('a --policies file that judges nothing is named', async () => {
  assert.match((await reasons(['validate'], '--policies', POLICY.split('---')[0])).join(), /^no binding/);
  assert.equal(await reasons(['validate'], '--policies', WIDGET), ['it holds no policy']);
});

test('one page of a list is not taken for the whole cluster', async () => {
  const page = `{apiVersion: v1, kind: List, metadata: {continue: next}, items: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]}`;
  assert.match((await reasons(['diff'], '--live', page)).join(), 'one page of a longer list');
  assert.equal(await reasons(['diff'], '--live', page.replace('next', '""')), []);
});

test('live state that holds different copies of an object is named', async () => {
  assert.match((await reasons(['diff'], '--live', `${configMap('a')}---\n${configMap('a', 'b')}`)).join(), 'copies');
  assert.equal(await reasons(['diff'], '--live', `${NAMESPACE}---\n${NAMESPACE.replace('"7"', '"8"')}`), []);
  const leaving = configMap('a').replace('metadata:', 'metadata:\n  deletionTimestamp: "2030-01-01T00:00:00Z"');
  assert.match((await reasons(['diff'], '--live', `${leaving}---\n${configMap('a')}`)).join(), 'copies');
});

test('a status that the server would store is named if it differs', async () => {
  const version = { name: 'v1', served: true, storage: true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { status: { type: 'string' } } } };
  const flag = (status) => ({ apiVersion: 'a.test/v1', kind: 'Flag', metadata: { name: 'a', namespace: 'a' }, status });
  const skips = async (status, subresources) => {
    const names = { kind: 'Flag', plural: 'flags' };
    const spec = { group: 'a.test', scope: 'Namespaced', names, versions: [{ ...version, schema, subresources }] };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'flags.a.test' },
      spec,
    };
    const cwd = scratch({
      'a.json': flag(status),
      'live.json': { apiVersion: 'v1', kind: 'List', items: [crd, flag('a')] },
    });
    return (await keelsonJson(['diff', 'a.json', '--live', 'live.json'], { cwd })).report.skipped.length;
  };
  assert.equal([await skips('b'), await skips('a'), await skips('b', { status: {} })], [1, 0, 0]);
});

test('two environments that render nothing are not said to be the same', async () => {
  const components = { a: { template: 'route@1', values: { service: 'a', host: 'a.test', termination: 'edge' } } };
  const app = { version: 1, namespace: 'a', apiVersions: [], components, environments: { a: {}, b: {} } };
  const cwd = scratch({ 'keelson.yaml': app });
  const { report } = await keelsonJson(['diff', '.', '--env', 'a', '--against-env', 'b'], { cwd });
  assert.equal(
    report.skipped.map(({ reason }) => reason),
    ['it renders no object'],
  );
});

test.run();
