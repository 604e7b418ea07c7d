import { application, configMap, deployment, object } from '../../../../scripts/differential/argocd/manifests.ts';

/** The settings are in the cluster, and for an offline review in the repository too. */
function under(settings, scenario) {
  const copy = configMap('argocd-cm', settings, { metadata: { namespace: 'argocd' } });
  return {
    ...scenario,
    settings,
    a: { 'argocd/app.yaml': application(), 'install/argocd-cm.yaml': copy, ...scenario.a },
  };
}

const account = (name) => object('v1', 'ServiceAccount', name);
const released = (name, release) => configMap(name, {}, { metadata: { labels: { 'example.com/instance': release } } });
const ofRelease = (name, release) =>
  configMap(name, undefined, { metadata: { labels: { 'app.kubernetes.io/instance': release } } });
const TEMPLATE = {
  'app/page/values.schema.yaml': {
    type: 'object',
    properties: { title: { type: 'string' }, colour: { type: 'string' } },
  },
  'app/page/page.yaml.hbs':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: page}\ndata:\n  title: {{values.title}}\n  colour: {{values.colour}}\n  server: "{{cluster.version}}"\n',
};
const appFile = (values) => ({
  version: 1,
  name: '$NAME',
  clusterFacts: 'argocd',
  components: { page: { template: './page', values } },
});

const UNTYPED = { apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: { name: 'a' } }] };

export default [
  under(
    {
      'resource.inclusions': '[{apiGroups: ["", apps], clusters: ["https://kubernetes.*"]}]',
      'resource.exclusions':
        '[{kinds: [ServiceAccount]}, {kinds: [ConfigMap], clusters: ["https://elsewhere.example.com"]}]',
      'resource.customizations.ignoreDifferences.apps_Deployment': 'jqPathExpressions: [.spec.replicas]',
    },
    {
      name: 'kinds are left out, and a field is ignored in all Deployments',
      a: {
        'argocd/app.yaml': application({ syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } }),
        'app/all.yaml': [deployment('api'), account('old'), configMap('theme')],
      },
      b: {
        'app/all.yaml': [
          deployment('api', {}, { spec: { replicas: 5 } }),
          account('new'),
          object('networking.k8s.io/v1', 'NetworkPolicy', 'closed', { spec: { podSelector: {} } }),
          configMap('theme', { colour: 'blue' }),
        ],
      },
      expect: { objects: { 'ConfigMap/theme': 'update' } },
    },
  ),
  ...['label', 'annotation+label'].map((method) =>
    under(
      {
        'application.resourceTrackingMethod': method,
        'application.instanceLabelKey': 'example.com/instance',
        installationID: 'blue',
      },
      {
        name: `tracking by ${method} overwrites the label of a manifest`,
        a: { 'app/all.yaml': [released('theme', 'spring'), configMap('old')] },
        b: { 'app/all.yaml': [released('theme', 'autumn')] },
        expect: { objects: { 'ConfigMap/old': 'delete' } },
      },
    ),
  ),
  under(
    { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': 'argocd.argoproj.io/instance' },
    {
      name: "a chart's instance label changes where Argo CD tracks by another",
      a: { 'app/all.yaml': [ofRelease('changed', 'spring'), ofRelease('dropped', 'spring')] },
      b: { 'app/all.yaml': [ofRelease('changed', 'autumn'), configMap('dropped')] },
      expect: { objects: { 'ConfigMap/changed': 'update', 'ConfigMap/dropped': 'update' } },
    },
  ),
  ...[undefined, {}].map((automated) =>
    under(
      { 'application.resourceTrackingMethod': 'annotation' },
      {
        name: `tracking by annotation does not see a dropped instance label, ${automated ? 'so nothing syncs' : 'which a sync removes'}`,
        a: {
          'argocd/app.yaml': application(automated && { syncPolicy: { automated } }),
          'app/all.yaml': ofRelease('theme', 'spring'),
        },
        b: { 'app/all.yaml': configMap('theme') },
        expect: { objects: automated ? {} : { 'ConfigMap/theme': 'update' } },
      },
    ),
  ),
  {
    name: "the plugin gets the Application's parameters and the cluster's version",
    a: {
      'argocd/app.yaml': application({
        source: { plugin: { name: 'keelson', parameters: [{ name: 'set', array: ['page.colour=green'] }] } },
      }),
      'app/keelson.yaml': appFile({ title: 'Shop', colour: 'red' }),
      ...TEMPLATE,
    },
    b: { 'app/keelson.yaml': appFile({ title: 'Store', colour: 'blue' }) },
    expect: { objects: { 'ConfigMap/page': 'update' } },
  },
  {
    name: "a chart gets the Application's values",
    a: {
      'argocd/app.yaml': application({ source: { helm: { releaseName: 'shop', valuesObject: { colour: 'green' } } } }),
      'app/Chart.yaml': { apiVersion: 'v2', name: 'page', version: '0.1.0' },
      'app/values.yaml': { title: 'Shop', colour: 'red' },
      'app/templates/page.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "{{ .Release.Name }}"}\ndata: {{ toJson .Values }}\n',
    },
    b: { 'app/values.yaml': { title: 'Store', colour: 'blue' } },
    expect: { objects: { 'ConfigMap/shop': 'update' } },
  },
  {
    name: "a kustomization gets the Application's prefix",
    a: {
      'argocd/app.yaml': application({ source: { kustomize: { namePrefix: 'eu-' } } }),
      'app/kustomization.yaml': { resources: ['theme.yaml'] },
      'app/theme.yaml': configMap('theme'),
    },
    b: { 'app/theme.yaml': configMap('theme', { colour: 'blue' }) },
    expect: { objects: { 'ConfigMap/eu-theme': 'update' } },
  },
  {
    name: 'a directory is read without its subfolders and excluded files',
    a: {
      'argocd/app.yaml': application({ source: { directory: { exclude: '*.draft.yaml' } } }),
      'app/theme.yaml': configMap('theme'),
    },
    b: {
      'app/flags.yaml': configMap('flags'),
      'app/next.draft.yaml': configMap('next'),
      'app/old/menu.yaml': configMap('menu'),
    },
    expect: { objects: { 'ConfigMap/flags': 'create' } },
  },
  {
    name: 'a JSON file that is no object stops the whole app',
    a: { 'argocd/app.yaml': application(), 'app/theme.yaml': configMap('theme') },
    b: { 'app/dashboard.json': '{"title": "Orders", "panels": []}' },
    expect: { result: 'Failed', status: 'Unknown' },
  },
  {
    name: 'a values file with a kind stops the whole app',
    a: { 'argocd/app.yaml': application(), 'app/theme.yaml': configMap('theme') },
    b: { 'app/values.yaml': 'kind: DaemonSet\nreplicas: 2\n' },
    ask: ['review --cluster', 'review --offline'],
    expect: { result: 'Failed', status: 'Unknown' },
  },
  {
    name: "a chart's list without types stops the whole app",
    a: {
      'argocd/app.yaml': application(),
      'app/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'app/templates/theme.yaml': configMap('theme'),
    },
    b: { 'app/templates/list.yaml': UNTYPED },
    ask: ['review --cluster', 'review --offline'],
    expect: { result: 'Failed', status: 'Unknown' },
  },
  {
    name: "a list's item without a kind stops the whole app",
    a: { 'argocd/app.yaml': application(), 'app/theme.yaml': configMap('theme') },
    b: { 'app/list.yaml': UNTYPED },
    ask: ['review --cluster', 'review --offline'],
    expect: { result: 'Failed', status: 'Unknown' },
  },
];
