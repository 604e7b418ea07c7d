// Charts, kustomizations and folders, which Argo CD renders by itself and keelson must render alike.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { keelson } from '../../../../scripts/differential/argocd/ask.ts';
import { application, configMap, deployment } from '../../../../scripts/differential/argocd/manifests.ts';
import { fromPointer, valueAt } from '../../../../src/util/field-path.ts';
import { scratch } from '../../../support/scratch.js';

const LIVE = ['diff', 'review --cluster'];
const THEME = { 'ConfigMap/theme': 'update' };
const [red, blue] = ['red', 'blue'].map((colour) => configMap('theme', { colour }));
const CHART = { apiVersion: 'v2', name: 'page', version: '0.1.0' };
const page = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: page}\ndata: ${data}\n`;

/** Each value that a prediction shows must be the one that Argo CD wrote. */
function showsRealValues({ predictions, after }) {
  for (const [question, { changes }] of Object.entries(predictions)) {
    const shown = changes.flatMap(({ kind, name, fields }) => {
      const real = after.find((it) => it.kind === kind && it.metadata.name === name);
      return real ? fields.map(({ pointer, to }) => [to, valueAt(real, fromPointer(pointer, real))]) : [];
    });
    assert.ok(shown.length > 0, question);
    for (const [to, real] of shown) assert.equal(to, real, question);
  }
}

const kustomized = (objects) => ({
  'argocd/app.yaml': application(),
  'app/kustomization.yaml': { resources: ['all.yaml'] },
  'app/all.yaml': objects,
});
const editing = (kustomize) => ({ 'argocd/app.yaml': application({ source: { kustomize } }) });

function building(options) {
  const settings = { 'kustomize.buildOptions': options };
  const copy = configMap('argocd-cm', settings, { metadata: { namespace: 'argocd' } });
  return { settings, a: { ...kustomized([red]), 'install/argocd-cm.yaml': copy } };
}

/** The files that `render --output-dir app` writes for these objects. */
async function rendered(objects) {
  const cwd = scratch({ 'all.json': { apiVersion: 'v1', kind: 'List', items: objects } });
  const { code, stderr } = await keelson(['render', 'all.json', '--output-dir', 'app'], cwd, {});
  assert.is(code, 0, stderr);
  const paths = readdirSync(join(cwd, 'app')).map((name) => `app/${name}`);
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path), 'utf8')]));
}

const watching = (paths) => ({
  a: {
    'argocd/app.yaml': application({}, { annotations: { 'argocd.argoproj.io/manifest-generate-paths': paths } }),
    'app/kustomization.yaml': { resources: ['../base'] },
    'base/kustomization.yaml': { resources: ['theme.yaml'] },
    'base/theme.yaml': red,
  },
  b: { 'base/theme.yaml': blue },
  ask: ['review --cluster', 'review --offline'],
});

export default [
  {
    name: "a chart sees the cluster's version and kinds",
    a: { 'argocd/app.yaml': application(), 'app/Chart.yaml': CHART, 'app/templates/page.yaml': page('{title: Shop}') },
    b: {
      'app/templates/page.yaml': page(`
  title: Shop
  server: {{ .Capabilities.KubeVersion.Version }}
  jobs: "{{ .Capabilities.APIVersions.Has "batch/v1/CronJob" }}"
  apps: "{{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1" }}"
  mesh: "{{ .Capabilities.APIVersions.Has "networking.istio.io/v1" }}"`),
    },
    ask: LIVE,
    expect: { objects: { 'ConfigMap/page': 'update' } },
    check: showsRealValues,
  },
  {
    name: "a kustomization's images and annotations take Argo CD's variables",
    a: kustomized([deployment('web')]),
    b: editing({
      images: ['registry.example.com/shop:for-$ARGOCD_APP_NAME'],
      commonAnnotations: { 'example.com/folder': '${ARGOCD_APP_SOURCE_PATH}' },
      commonAnnotationsEnvsubst: true,
    }),
    expect: { objects: { 'Deployment/web': 'update' } },
    check: showsRealValues,
  },
  {
    name: 'ignoreMissingComponents takes the components that exist',
    a: kustomized([red]),
    b: {
      ...editing({ components: ['../parts/tracing', '../parts/flags'], ignoreMissingComponents: true }),
      'parts/flags/kustomization.yaml': {
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        resources: ['flags.yaml'],
      },
      'parts/flags/flags.yaml': configMap('flags'),
    },
    expect: { objects: { 'ConfigMap/flags': 'create' } },
  },
  {
    name: 'build options let a kustomization inflate a chart and read a file outside its folder',
    ...building('--enable-helm --load-restrictor LoadRestrictionsNone'),
    b: {
      'app/kustomization.yaml': {
        resources: ['../common/theme.yaml'],
        helmCharts: [{ name: 'page', releaseName: 'shop', valuesInline: { title: 'Store' } }],
      },
      'common/theme.yaml': blue,
      'app/charts/page/Chart.yaml': CHART,
      'app/charts/page/values.yaml': { title: 'Shop' },
      'app/charts/page/templates/page.yaml': page('{{ toJson .Values }}'),
    },
    expect: { objects: { ...THEME, 'ConfigMap/page': 'create' } },
    check: showsRealValues,
  },
  {
    name: 'by default a kustomization cannot read a file outside its folder',
    a: kustomized([red]),
    b: { 'app/kustomization.yaml': { resources: ['../common/theme.yaml'] }, 'common/theme.yaml': blue },
    expect: { result: 'Failed', status: 'Unknown' },
  },
  {
    name: "Jsonnet gets the Application's variables",
    needs: 'jsonnet',
    a: {
      'argocd/app.yaml': application({
        source: { directory: { jsonnet: { extVars: [{ name: 'owner', value: '$ARGOCD_APP_NAME' }] } } },
      }),
      'app/theme.jsonnet': JSON.stringify(red),
    },
    b: { 'app/theme.jsonnet': `${JSON.stringify(red)} + { data+: { owner: std.extVar('owner') } }` },
    expect: { objects: THEME },
    check: showsRealValues,
  },
  {
    name: 'a rendered folder is read whole, though an object mentions the mark that skips a file',
    a: { 'argocd/app.yaml': application(), ...(await rendered([red])) },
    b: await rendered([blue, configMap('advice', { text: 'Add +argocd:skip-file-rendering to a values file.' })]),
    expect: { objects: { ...THEME, 'ConfigMap/advice': 'create' } },
  },
  {
    name: 'manifest-generate-paths lets a change to a listed base through',
    ...watching('.;../base'),
    expect: { objects: THEME },
  },
  {
    name: 'manifest-generate-paths hides a change to a base that it does not list',
    ...watching('.'),
    warnsInstead: 'application-mismatch',
  },
  {
    name: 'a directory follows a link to a file, and none to a folder',
    a: { 'argocd/app.yaml': application({ source: { directory: { recurse: true } } }), 'app/theme.yaml': red },
    b: {
      'shared/flags.yaml': configMap('flags'),
      'shared/more/page.yaml': configMap('page'),
      'app/flags.yaml': { linkTo: '../shared/flags.yaml' },
      'app/more': { linkTo: '../shared/more' },
    },
    ask: ['review --cluster', 'review --offline'],
    expect: { objects: { 'ConfigMap/flags': 'create' } },
  },
  ...[
    ['gives nothing', {}, 'delete'],
    ['is built if the source names its tool', { kustomize: { commonAnnotations: { a: 'b' } } }, 'update'],
  ].map(([outcome, settings, effect]) => ({
    name: `a path that is a link to a kustomization ${outcome}`,
    a: kustomized([red]),
    b: { 'argocd/app.yaml': application({ source: { path: 'link', ...settings } }), link: { linkTo: 'app' } },
    ask: ['review --cluster', 'review --offline'],
    expect: { objects: { 'ConfigMap/theme': effect } },
  })),
];
