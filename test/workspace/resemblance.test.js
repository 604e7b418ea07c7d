import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const skippedFor = async (text) =>
  (await validate({ cwd: scratch({ 'a.yaml': configMap('a'), 'b.yaml': text }) })).skipped.map(({ file }) => file);

test('a manifest whose extension is nearly right is named, and no other file', async () => {
  const files = Object.fromEntries(['a.yaml', 'b.yamll', 'c.md'].map((name) => [name, configMap('a')]));
  const { skipped } = await validate({ cwd: scratch({ ...files, 'd.yamll': 'a: b\n' }) });
  assert.equal(skipped, [{ file: 'b.yamll', reason: 'a file with this extension is not read; did you mean .yaml?' }]);
});

for (const text of [
  'Error: INSTALLATION FAILED: chart "web" not found\n',
  'Error: repo web not found\n',
  'Error: parse error at (web/templates/a.yaml:3): unexpected EOF\n\nUse --debug flag to render out invalid YAML\n',
  'WARNING: Kubernetes configuration file is group-readable.\nError: repo web not found\n',
  'Error from server (NotFound): deployments.apps "web" not found\n',
  'error: You must be logged in to the server (Unauthorized)\n',
  'The connection to the server localhost:8080 was refused - did you specify the right host or port?\n',
  'Unable to connect to the server: EOF\n',
  'bash: line 1: helm: command not found\n',
  'curl: (6) Could not resolve host\n',
  '<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>AccessDenied</Code></Error>',
  '404 page not found\n',
  '403 Forbidden',
  '<a href="https://example.com/v2/install.yaml">Found</a>.\n',
  '{"message":"404 Project Not Found"}',
  '{"message":"API rate limit exceeded","documentation_url":"https://example.com"}',
  '{"errors":[{"status":404,"message":"File not found."}]}',
  'error code: 1020',
  'null\n',
  'secret/db created (dry run)\n',
  'NAME   DATA   AGE\nc      1      3d\n',
  '../shared/b.yaml',
  configMap('b').replace(/(\w+):/g, '\x1b[36m$1\x1b[0m:'),
  'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nImportError: no module\n',
]) {
  test(`a file in a folder that holds ${JSON.stringify(text.slice(0, 40))} is named`, async () => {
    assert.equal(await skippedFor(text), ['b.yaml']);
    const files = { 'a.json': application('a', { path: 'a' }), 'a/a.yaml': configMap('a'), 'a/b.yaml': text };
    const { stdout } = await keelson(['apps', 'validate'], { cwd: branchOf(files).path });
    assert.match(stdout, /a\/b\.yaml[^]*0 errors, 1 warning/);
  });
}

for (const text of [
  'error: Something went wrong\nretry: Try again\n',
  'error:\n  title: Not found\n',
  'errors: none at all\n',
  'curl: 8.5.0\n',
  'refresh: every ten minutes\n',
  '{"message":"hello"}',
  '{"message":"Not found","locale":"en"}',
  '404: missing.html\n500: broken.html\n',
  '<<: {a: b}\n',
  '{\n  // A comment: it is JSON for TypeScript.\n  "a": 1,\n}',
  '{"Sign in now": "Anmelden"}',
  '$ANSIBLE_VAULT;1.1;AES256\n6338\n',
]) {
  test(`${JSON.stringify(text)} is taken for another tool's data`, async () => {
    assert.equal(await skippedFor(text), []);
  });
}

for (const [name, content] of [
  ['a manifest cut off within its first word', '# web\n---\napiVer'],
  [
    "kubectl's log of a failure",
    'E0102 09:09:17.847621   19842 memcache.go:265] "Unhandled Error" err="no group list: timeout"\n' +
      'Error from server (ServiceUnavailable): the server is unable to handle the request\n',
  ],
  ["helm's log of a failure", 'level=WARN msg="no cache: a"\nError: no such chart\n'],
  ['a gzip file', gzipSync(configMap('b'))],
  ['a git-crypt file', Buffer.from('\0GITCRYPT\0\xff\xfe', 'latin1')],
]) {
  test(`${name} is named`, async () => assert.equal(await skippedFor(content), ['b.yaml']));
}

test("a garbled file is another tool's if it is hidden, or lies beside no manifest", async () => {
  const files = { 'a.yaml': configMap('a'), '.b.json': '// b\n{', 'c/vault.yaml': '$ANSIBLE_VAULT;1.1;AES256\n6338\n' };
  assert.equal((await validate({ cwd: scratch(files) })).skipped, []);
});

test("kubectl's output is a manifest, although it is cut off before its kind", async () => {
  const cut = {
    'a.yaml': 'apiVersion: v1\ndata:\n  a: b\n',
    'b.yaml': 'apiVersion: v1\nitems:\n- kind: A\n',
    'c.yaml': 'apiVersion: v1\nstringData:\n  a: b\n',
  };
  const { findings } = await validate({
    cwd: scratch({ ...cut, 'values.yaml': 'kind: DaemonSet\n', 'index.yaml': 'apiVersion: v1\nentries: {}\n' }),
  });
  assert.equal(
    findings.map(({ file }) => file),
    Object.keys(cut),
  );
});

test("a document that looks like a tool's settings is judged only among manifests", async () => {
  const settings = 'apiVersion: v1\nkind: Config\n';
  const files = { 'a.yaml': `${configMap('a')}---\n${settings}`, 'kubeconfig.yaml': settings };
  const { findings, skipped } = await validate({ cwd: scratch(files) });
  assert.equal([...new Set([...findings, ...skipped].map(({ file }) => file))], ['a.yaml']);
});

test('an empty file in a hidden folder is named only beside manifests', async () => {
  const cwd = scratch({ '.argocd/a.yaml': configMap('a'), '.argocd/b.yaml': '', '.github/b.yaml': '' });
  assert.equal(
    (await validate({ cwd })).skipped.map(({ file }) => file),
    ['.argocd/b.yaml'],
  );
});

test('a patch that holds an error message is named', async () => {
  const files = { 'kustomization.yaml': 'resources: [a.yaml]\npatches: [{path: p.yaml}]', 'p.yaml': '404: Not Found' };
  const { skipped } = await validate({ cwd: scratch({ ...files, 'a.yaml': configMap('a') }) });
  assert.match(skipped.find(({ file }) => file === 'p.yaml').reason, 'an error message');
});

test('an object is local to kustomize unless its annotation is false', async () => {
  const objectsWith = async (value) => {
    const metadata = { name: 'b', annotations: { 'config.kubernetes.io/local-config': value } };
    const files = {
      'a.yaml': configMap('a'),
      'b.yaml': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata }),
    };
    return (await validate({ cwd: scratch(files) })).objects;
  };
  assert.equal([await objectsWith('true'), await objectsWith('false')], [1, 2]);
});

test.run();
