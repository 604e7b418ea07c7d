import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { Cache } from '../../src/files/cache.ts';
import { packArchive } from '../../src/sources/helm/archive.ts';
import { helmSource } from '../../src/sources/helm/helm.ts';
import { Sandbox, ToolFailure } from '../../src/sources/tool/sandbox.ts';
import { stabilityOf } from '../../src/sources/tool/stability.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap } from '../support/review.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { AT, chartYaml, toolContext, treeOf } from '../support/tools.js';

const test = suiteNeeding('cached tool output', 'helm');

/** The real helm behind a script that notes each command, and that can claim another version. */
function watchedHelm() {
  const folder = scratch({ log: '', version: '1' });
  const script = `#!/bin/sh\n[ "$1" = version ] && exec /bin/cat ${folder}/version\necho "$1" >> ${folder}/log\nexec ${binary('helm')} "$@"\n`;
  writeFileSync(join(folder, 'helm'), script, { mode: 0o755 });
  const cacheFolder = join(scratch(), 'cache');
  return {
    folder,
    cacheFolder,
    /** The context of a new command. */
    context: () => toolContext('helm', { variables: { PATH: folder }, cache: new Cache(cacheFolder) }),
    /** The commands since the last call. */
    ran() {
      const commands = readFileSync(join(folder, 'log'), 'utf8').split('\n').slice(0, -1);
      writeFileSync(join(folder, 'log'), '');
      return commands;
    },
  };
}

const chart = (value) => ({
  'web/Chart.yaml': chartYaml('web'),
  'web/templates/map.yaml': configMap('a', `"${value}"`),
});

async function valueOf(files, context, options) {
  const source = helmSource({ tree: treeOf(files), path: 'web' }, { at: AT, releaseName: 'web', ...options });
  return (await source.render(context)).manifests[0]?.value.data.key;
}

test("helm runs again only if a file, a flag or helm's version differs", async () => {
  const helm = watchedHelm();
  const files = { ...chart('{{ .Release.Namespace }} {{ .Values.a }} {{ .Files.Get `f` }}'), 'web/f': 'one' };
  const run = async (more, options) => [await valueOf({ ...files, ...more }, helm.context(), options), ...helm.ran()];
  assert.equal(await run(), ['default  one', 'template']);
  assert.equal(await run(), ['default  one']);
  assert.equal(await run({ 'web/f': 'two' }), ['default  two', 'template']);
  assert.equal(await run({}, { values: { a: 1 } }), ['default 1 one', 'template']);
  assert.equal(await run({}, { namespace: 'shop' }), ['shop  one', 'template']);
  writeFiles(helm.folder, { version: '2' });
  assert.equal(await run(), ['default  one', 'template']);
});

test('within one command, a stable chart runs once, and a random one differs each time, cached or not', async () => {
  const helm = watchedHelm();
  const twice = (files, context = helm.context()) => Promise.all([valueOf(files, context), valueOf(files, context)]);
  assert.equal([await twice(chart('same')), helm.ran()], [['same', 'same'], ['template']]);
  for (const runs of [2, 0]) {
    const [first, second] = await twice(chart('{{ randAlpha 20 }}'));
    assert.is.not(first, second);
    assert.is(helm.ran().length, runs);
  }
});

test('a chart that reads the clock, and a failure, are never kept', async () => {
  const helm = watchedHelm();
  for (const files of [chart('{{ now | date `2006` }}'), chart('{{ fail `no` }}')]) {
    await valueOf(files, helm.context());
    await valueOf(files, helm.context());
    assert.equal(helm.ran(), ['template', 'template']);
  }
});

test("a failure that is known to be the input's is kept, and thrown again", async () => {
  const helm = watchedHelm();
  const run = () =>
    Sandbox.use(helm.context(), (sandbox) => {
      for (const [path, text] of Object.entries(chart('{{ fail `no way` }}'))) sandbox.write(path, text);
      return sandbox.run('helm', ['template', './web'], '.', (message) => message.includes('no way'));
    }).catch((error) => error);
  const [first, second] = [await run(), await run()];
  assert.instance(second, ToolFailure);
  assert.equal([second.message, helm.ran()], [first.message, ['template']]);
});

test('a cached run happens after all if a later one needs what it wrote', async () => {
  const helm = watchedHelm();
  const run = (name) =>
    Sandbox.use(helm.context(), async (sandbox) => {
      sandbox.write('web/Chart.yaml', chartYaml('web'));
      await sandbox.run('helm', ['package', 'web']);
      await sandbox.run('helm', ['template', name, './web-1.0.0.tgz']);
      return helm.ran();
    });
  assert.equal(
    [await run('a'), await run('a'), await run('b')],
    [['package', 'template'], [], ['package', 'template']],
  );
});

test('calls are found in templates, in values and in archives, but not in prose', () => {
  const inArchive = (content) => packArchive([['charts/a.tgz', Buffer.from(content)]]);
  for (const [input, expected] of [
    ['now {{ .Values.now }} {{ $date }} {{ fail "it is now gone" }} {{/* now */}}', 'stable'],
    ['{{ .Values.a | default (randAlphaNum 5) }}', 'random'],
    ['{{ range keys .Values }}', 'random'],
    ['{{- printf "}}"\n now -}}', 'timed'],
    ['{{ tpl "{{ now }}" . }}', 'timed'],
    [String.raw`a: "{{ printf \"%s\"\nnow \"x\" }}"`, 'timed'],
    [inArchive(inArchive('{{ .Values.a }}')), 'stable'],
    [inArchive(inArchive('{{ genCA "a" 1 }}')), 'random'],
    [inArchive('text').subarray(0, 20), 'timed'],
  ])
    assert.is(stabilityOf([input]), expected, String(input));
});

test('a review says the same with an empty, a warm, a shared and no cache, which holds no secret', async () => {
  const helm = watchedHelm();
  const secret = `apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: hunter2-hunter2, b: "{{ randAlpha 9 }}"}\n`;
  const repo = branchOf({
    'app.json': application('web', { path: 'web' }),
    ...chart('old'),
    'web/templates/s.yaml': secret,
  });
  writeFiles(repo.path, chart('new'));
  const env = { PATH: [helm.folder, dirname(process.execPath)].join(delimiter), KEELSON_CACHE_DIR: helm.cacheFolder };
  const review = (...flags) => keelson(['review', '--base', 'main', ...flags], { cwd: repo.path, env });

  const expected = await review('--no-cache');
  assert.match(expected.stdout, /1 to change/);
  const app = scratch({ 'keelson.yaml': 'version: 1\ncomponents: {web: {helm: {chart: ./web}}}', ...chart('a') });
  for (const command of [['render'], ['argocd', 'generate']])
    assert.is((await keelson(command, { cwd: app, env })).code, 0);
  assert.is((await keelson(['apps', 'render'], { cwd: repo.path, env })).code, 0);
  assert.not.ok(existsSync(helm.cacheFolder));

  assert.equal(await Promise.all([review(), review()]), [expected, expected]);
  helm.ran();
  assert.equal([await review(), helm.ran()], [expected, []]);
  for (const name of readdirSync(join(helm.cacheFolder, 'v1')))
    assert.not.ok(readFileSync(join(helm.cacheFolder, 'v1', name)).includes('hunter2'));
});

test.run();
