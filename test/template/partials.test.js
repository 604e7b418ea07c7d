import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { repository } from '../support/git.js';
import { appOf, template, templates } from '../support/published.js';
import { scratch } from '../support/scratch.js';

const APP = { 'keelson.yaml': appOf({ web: { template: './web' } }) };
const render = (files) => keelson(['render'], { cwd: scratch({ ...APP, ...templates('red'), ...files }) });

test('a name in a shared partial is looked for beside that partial', async () => {
  assert.match((await render({ 'web/_team.hbs': 'team: own\n' })).stdout, 'team: platform');
});

test('a path may be quoted, lead to a subfolder or lead back', async () => {
  const { stdout } = await render({
    ...template('web', 'red', '{{> "parts/my labels"}}'),
    'web/parts/_my labels.yaml.hbs': '{{> ../names}}\nlabels:\n  team: {{team}}\n',
    'web/_names.hbs': '{{let team="own"}}\n',
  });
  assert.match(stdout, 'team: own');
});

for (const [title, files, expected] of [
  ['is absent', template('web', 'red', '{{> ../common/none}}'), /config.yaml.hbs:5[^]*\.\.\/common\/_none.hbs/],
  ['is above the repository', template('web', 'red', '{{> ../../common/labels}}'), 'no partial ../../common/labels'],
  ["misspells its caller's value", { 'common/_team.hbs': 'a: {{values.color}}\n' }, /_team.hbs:1[^]*colour/],
  ['lies in a subfolder, uncalled', { 'web/parts/_a.hbs': '' }, 'never rendered'],
]) {
  test(`it is an error if a shared partial ${title}`, async () => {
    const { code, stderr } = await render(files);
    assert.is(code, 1);
    assert.match(stderr, expected);
  });
}

test('an app depends on the shared partials that its template calls', async () => {
  const { path: cwd } = repository({ ...APP, ...templates('red'), 'common/_team.hbs': 'team: "not a label"\n' });
  const rules = async (file) =>
    (await keelsonJson(['validate', '--changed', file], { cwd })).report.findings.map(({ rule }) => rule);
  assert.equal([await rules('common/_team.hbs'), await rules('common/_unused.hbs')], [['label'], []]);
});

test('a changed shared partial is checked in the templates that call it, although no app uses them', async () => {
  const { path: cwd } = repository({ ...templates('red'), 'common/_team.hbs': 'team: {{values.color}}\n' });
  const codeFor = async (file) => (await keelson(['validate', '--changed', file], { cwd })).code;
  assert.equal([await codeFor('common/_team.hbs'), await codeFor('common/_unused.hbs')], [1, 0]);
});

test.run();
